package runtime

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

// A Reconciler is a kind bound to the shared reconciler; see [Bind].
type Reconciler interface {
	file() string
	source() *catalog.Source
}

// A Kind binds a descriptor to the shared reconciler, and takes the kind's hooks,
// each of which may be nil. O is the Go type of its status.atProvider.
type Kind[O any] struct {
	// ConnectionDetails returns more keys for the connection Secret.
	// Attributes holds the whole state, sensitive values too, by Terraform name.
	ConnectionDetails func(observed *O, attributes map[string]any) (map[string][]byte, error)
	// ExternalName returns the external name of a resource.
	ExternalName func(observed *O) (string, error)
	// ImportID returns the ID with which the provider imports the resource that has an external name.
	// Parameters holds the spec's values that are not secret, by Terraform name.
	ImportID func(externalName string, parameters map[string]any) (string, error)

	name, descriptor string
}

// Bind returns the reconciler for a kind. Name is the kind's descriptor file,
// relative to the reconcilers folder, and descriptor its content, which is
// decoded on first use.
func Bind[O any](name, descriptor string) *Kind[O] {
	return &Kind[O]{name: name, descriptor: descriptor}
}

func (k *Kind[O]) file() string { return k.name }

func (k *Kind[O]) source() *catalog.Source {
	hooks := lifecycle.Hooks{ImportID: k.ImportID}
	if k.ExternalName != nil {
		hooks.ExternalName = func(t *lifecycle.Type, state cty.Value) (string, error) {
			observed, err := observation[O](t, state)
			if err != nil {
				return "", err
			}
			return k.ExternalName(observed)
		}
	}
	if k.ConnectionDetails != nil {
		hooks.ConnectionDetails = func(t *lifecycle.Type, state cty.Value) (map[string][]byte, error) {
			observed, err := observation[O](t, state)
			if err != nil {
				return nil, err
			}
			return k.ConnectionDetails(observed, value.Encoder{View: value.Terraform}.Object(t.Body, state))
		}
	}
	return &catalog.Source{Read: func() ([]byte, error) { return []byte(k.descriptor), nil }, Hooks: hooks}
}

func observation[O any](t *lifecycle.Type, state cty.Value) (*O, error) {
	data, err := json.Marshal(value.Encoder{View: value.Status}.Object(t.Body, state))
	if err != nil {
		return nil, err
	}
	observed := new(O)
	return observed, json.Unmarshal(data, observed)
}
