package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// What follows serves the commands that look at state with no backend at hand.

// Inspect reads state, and asks the provider, which need not be configured, only if that is in
// an older schema. The result is for looking at, not for sending. No error quotes the state.
func (r Resource) Inspect(ctx context.Context, stored state.Instance) (*Object, error) {
	misfit := fmt.Errorf("it has schema version %d, not %d", stored.SchemaVersion, r.Schema.Version)
	if stored.SchemaVersion == r.Schema.Version {
		obj, err := r.decodeStored(stored)
		if err == nil {
			return obj, nil
		}
		misfit = err
	}
	stored.Identity = nil
	obj, err := r.Load(ctx, stored)
	if Refused(err) {
		return nil, fmt.Errorf("%w, and the provider cannot upgrade it", misfit)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", misfit, err)
	}
	return obj, nil
}

func (t *Type) decodeStored(stored state.Instance) (obj *Object, err error) {
	defer func() {
		// cty panics on a collection whose dynamic elements differ in type.
		if recover() != nil {
			obj, err = nil, errors.New("its attributes do not fit the schema")
		}
	}()
	v, err := ctyjson.Unmarshal(stored.Attributes, t.Cty)
	if err != nil || v.IsNull() {
		// The decoder's message may quote a value.
		at, _ := errors.AsType[cty.PathError](err)
		for _, step := range at.Path {
			if attribute, ok := step.(cty.GetAttrStep); ok {
				return nil, fmt.Errorf("its attribute %s does not fit the schema", attribute.Name)
			}
		}
		return nil, errors.New("its attributes do not fit the schema")
	}
	return &Object{Value: value.Normalize(t.Body, v), Packed: Packed{Private: stored.Private, Identity: t.packIdentity(stored)}}, nil
}

// packIdentity returns a stored identity as providers take it. One that does not fit the schema is left for the next read to supply.
func (t *Type) packIdentity(stored state.Instance) (packed []byte) {
	if t.Schema.Identity != nil && stored.Identity != nil {
		if identity, err := ctyjson.Unmarshal(stored.Identity, t.identityType); err == nil {
			packed, _ = msgpack.Marshal(identity, t.identityType)
		}
	}
	return packed
}

// Diagnose returns the provider's errors and warnings about a configuration.
func (r Resource) Diagnose(ctx context.Context, config cty.Value) ([]*wire.Diagnostic, error) {
	encoded, err := r.encode(config)
	if err != nil {
		return nil, err
	}
	var resp wire.ValidateResourceConfig_Response
	req := &wire.ValidateResourceConfig_Request{TypeName: r.Resource, Config: encoded, ClientCapabilities: plugin.Capabilities()}
	err = r.Provider.Call(ctx, plugin.ValidateResource, req, &resp)
	return resp.GetDiagnostics(), err
}

// IsPlace reports whether a top-level attribute says where a resource lives.
func IsPlace(name string) bool { return slices.Contains(placeFields, name) }

// Legacy reports whether the plan is from the SDK, which does not tell zero from unset.
func (p *Plan) Legacy() bool { return p.response.GetLegacyTypeSystem() }

// Immutable reports whether the provider says that changing a path needs replacement. The SDK says so even for a create.
func (p *Plan) Immutable(path value.Path) bool {
	return slices.ContainsFunc(p.response.GetRequiresReplace(), func(a *wire.AttributePath) bool { return slices.Equal(pathOf(a), path) })
}
