package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// placeFields say where a resource lives rather than which it is. Import takes
// them from the provider's settings, but a resource may set its own.
var placeFields = []string{"region", "zone", "location", "project", "namespace"}

// A Locator says how to import one resource. It holds nothing secret.
type Locator struct {
	ID       string            `json:"id,omitempty"`
	Identity map[string]string `json:"identity,omitempty"`
	// Place holds the resource's own values for placeFields.
	Place map[string]string `json:"place,omitempty"`
	// Field, if set, must have the value Name in the resource that is found.
	Field string `json:"field,omitempty"`
	Name  string `json:"name,omitempty"`
	// Guess says that the provider may not take Name as the id at all, so that finding nothing proves nothing.
	Guess bool `json:"guess,omitempty"`
}

func (t *Type) texts(attributes cty.Value, names []string) map[string]string {
	var out map[string]string
	for _, name := range names {
		if text := t.public(attributes, name); text != "" {
			if out == nil {
				out = map[string]string{}
			}
			out[name] = text
		}
	}
	return out
}

// identityIn returns the identity that attributes spell out, or nil if they lack a required part.
func (t *Type) identityIn(attributes cty.Value) map[string]string {
	var names []string
	complete := false
	for _, f := range t.identityFields() {
		if f.Required && t.public(attributes, f.Name) == "" {
			return nil
		}
		names, complete = append(names, f.Name), complete || f.Required
	}
	if !complete {
		return nil
	}
	return t.texts(attributes, names)
}

// Locate returns how to import the resource with an external name, given its configuration.
func (t *Type) Locate(externalName string, config, settings cty.Value) (*Locator, error) {
	l := &Locator{ID: externalName, Place: t.texts(config, placeFields)}
	field := t.ExternalName.Field
	if t.Body.Field(field) != nil {
		l.Field, l.Name = field, t.ExternalName.FieldValue(externalName)
	}
	var err error
	switch {
	case t.Hooks.ImportID != nil:
		l.ID, err = t.Hooks.ImportID(externalName, value.Encoder{View: value.Terraform}.Object(t.Body, value.WithoutSecrets(t.Body, config)))
	case l.Field != "" && t.idTemplate != nil:
		l.ID, err = t.renderID(externalName, config, settings)
	case l.Field != "":
		l.ID = l.Name
		l.Identity = t.identityIn(value.With(config, map[string]cty.Value{field: cty.StringVal(l.Name)}))
	case t.idTemplate == nil && t.Body.Field("id") == nil:
		l.Identity = t.parseIdentity(externalName)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot build the import ID: %w", err)
	}
	return l, nil
}

// Predict returns how the resource that a plan creates could be found afterwards, or nil if only the reply will tell.
func (t *Type) Predict(planned, settings cty.Value) *Locator {
	if name := t.public(planned, t.ExternalName.Field); name != "" {
		if l, err := t.Locate(strings.TrimPrefix(name, t.ExternalName.Prefix), planned, settings); err == nil {
			return l
		}
	}
	l := &Locator{ID: t.ID(planned), Identity: t.identityIn(planned), Place: t.texts(planned, placeFields)}
	if t.idTemplate != nil && t.ExternalName.Field == "" {
		l.ID, _ = t.renderID("", planned, settings)
	}
	field, learned := t.likelyIDField()
	switch {
	case l.Identity["name"] != "":
		l.Field, l.Name = "name", l.Identity["name"]
	case l.ID != "" || l.Identity != nil:
	case t.public(planned, field) == "":
		return nil
	default:
		l.Field, l.Name, l.Guess = field, t.public(planned, field), !learned
		l.ID = l.Name
	}
	return l
}

// likelyIDField returns the attribute that may serve as id, and whether it has been seen to.
func (t *Type) likelyIDField() (string, bool) {
	if seen := t.idField.Load(); seen != nil {
		return *seen, true
	}
	words := strings.Split(t.Resource, "_")
	noun := words[len(words)-1]
	for _, name := range []string{"name", noun + "_name", noun, "path", "identifier"} {
		if f := t.Body.Field(name); f != nil && f.Configurable() {
			return name, false
		}
	}
	return "", false
}

// Proves reports whether finding nothing with l shows that the resource does not exist.
func (t *Type) Proves(l *Locator) bool {
	field, learned := t.likelyIDField()
	return !l.Guess || learned && field == l.Field
}

// Learn notes from a real resource whether the provider uses an attribute as id.
// One resource that says no outweighs all that say yes.
func (t *Type) Learn(attributes cty.Value) {
	field, _ := t.likelyIDField()
	name, id := t.public(attributes, field), t.ID(attributes)
	switch {
	case name == "" || id == "":
	case name == id:
		t.idField.CompareAndSwap(nil, &field)
	default:
		t.idField.Store(new(""))
	}
}

// Import returns the provider's stub for a resource, which a read must confirm, or nil if there is none.
func (r Resource) Import(ctx context.Context, l *Locator) (*Object, error) {
	req := &wire.ImportResourceState_Request{TypeName: r.Resource, Id: l.ID, ClientCapabilities: plugin.Capabilities()}
	if l.Identity != nil && r.Schema.Identity != nil {
		data := map[string]any{}
		for _, f := range r.identityFields() {
			for _, from := range []map[string]string{l.Place, l.Identity} {
				if text, ok := from[f.Name]; ok {
					data[f.Name] = text
				}
			}
		}
		identity, err := value.Decoder{View: value.Terraform}.Decode(r.Schema.Identity.Body, r.identityType, data)
		if err != nil {
			return nil, fmt.Errorf("identity: %w", err)
		}
		packed, err := msgpack.Marshal(identity, r.identityType)
		if err != nil {
			return nil, err
		}
		req.Id, req.Identity = "", Packed{Identity: packed}.identity()
	}
	var resp wire.ImportResourceState_Response
	if err := plugin.Do(ctx, r.Provider, plugin.ImportState, req, &resp); err != nil {
		return nil, r.explain(err, false)
	}
	// Some providers also return the resource's children.
	i := slices.IndexFunc(resp.GetImportedResources(), func(stub *wire.ImportResourceState_ImportedResource) bool {
		return stub.GetTypeName() == r.Resource
	})
	if i < 0 {
		return nil, nil
	}
	imported := resp.GetImportedResources()[i]
	stub, err := r.ObjectOf(imported.GetState(), imported.GetPrivate(), imported.GetIdentity())
	if stub == nil {
		return nil, err
	}
	moved := map[string]cty.Value{}
	for name, place := range l.Place {
		if value.Attr(stub.Value, name).Type() == cty.String && r.public(stub.Value, name) != place {
			moved[name] = cty.StringVal(place)
		}
	}
	if len(moved) == 0 {
		return stub, nil
	}
	// The stub's identity names the wrong place.
	return r.Pack(value.With(stub.Value, moved), Packed{Private: stub.Private})
}

// ErrOtherResource says that an import found a resource with another name than the one sought.
var ErrOtherResource = errors.New("the import ID leads to a resource with another name")

// Find imports and reads a resource. It returns nil if there is none.
func (r Resource) Find(ctx context.Context, l *Locator) (*Object, error) {
	stub, err := r.Import(ctx, l)
	if stub == nil {
		return nil, err
	}
	obj, err := r.Read(ctx, stub)
	if obj == nil {
		return nil, err
	}
	// Providers may normalise a name, as Vault does with a trailing slash.
	name := r.public(obj.Value, l.Field)
	if name != "" && !strings.EqualFold(strings.Trim(name, "/."), strings.Trim(l.Name, "/.")) || l.Guess && r.ID(obj.Value) != l.Name {
		return nil, ErrOtherResource
	}
	return obj, nil
}
