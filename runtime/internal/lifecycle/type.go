// Package lifecycle takes a resource through the plugin protocol as Terraform's
// core does: upgrade, read, import, validate, plan, apply and destroy. It knows
// nothing of Kubernetes.
package lifecycle

import (
	"fmt"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
	"github.com/ramjet-io/ramjet/schema"
)

// A Type is a kind's descriptor, made ready for use.
type Type struct {
	*schema.Kind
	Body *schema.Type
	// Cty is the wire type of Body.
	Cty   cty.Type
	Hooks Hooks

	identityType cty.Type
	idTemplate   *schema.Template
	// idField is the attribute that the provider was seen to use as id, or "" if it makes ids up.
	idField atomic.Pointer[string]
}

// Hooks are a compiled provider's own functions for a kind. Each may be nil.
type Hooks struct {
	ExternalName      func(t *Type, attributes cty.Value) (string, error)
	ImportID          func(externalName string, parameters map[string]any) (string, error)
	ConnectionDetails func(t *Type, attributes cty.Value) (map[string][]byte, error)
}

// NewType decodes a kind's descriptor.
func NewType(descriptor []byte, hooks Hooks) (*Type, error) {
	kind, err := schema.DecodeKind(descriptor)
	if err != nil {
		return nil, err
	}
	t := &Type{Kind: kind, Body: kind.Schema.Body, Cty: kind.Schema.Body.Cty(), Hooks: hooks}
	if identity := kind.Schema.Identity; identity != nil {
		t.identityType = identity.Body.Cty()
	}
	if text := kind.ExternalName.Template; text != "" {
		if t.idTemplate, err = schema.ParseTemplate(text); err != nil {
			return nil, fmt.Errorf("%s: external name: %w", kind.Resource, err)
		}
	}
	return t, nil
}

// A Provider is a configured plugin.
type Provider interface {
	plugin.Caller
	PlansDestroy() bool
}

// A Resource is a type together with the plugin that serves it.
type Resource struct {
	*Type
	Provider Provider
	// Guard, if set, must accept a state before the provider may read, plan or destroy with it.
	Guard func(state cty.Value) error
}

func (r Resource) guard(obj *Object) error {
	if r.Guard == nil || obj.Value.IsNull() {
		return nil
	}
	return r.Guard(obj.Value)
}

// An Object is a resource's state, in the current schema. It is never changed.
type Object struct {
	Value cty.Value
	Packed
}

// Packed is an [Object] as the protocol carries it, in a tenth of the memory.
type Packed struct {
	Attributes, Private, Identity []byte
}

// Pack returns the object with attributes v and the rest of like.
func (t *Type) Pack(v cty.Value, like Packed) (*Object, error) {
	var err error
	like.Attributes, err = msgpack.Marshal(v, t.Cty)
	return &Object{Value: v, Packed: like}, err
}

// Unpack is the inverse of [Type.Pack].
func (t *Type) Unpack(p Packed) (*Object, error) {
	v, err := msgpack.Unmarshal(p.Attributes, t.Cty)
	return &Object{Value: v, Packed: p}, err
}

// Store returns the object as a state file holds it.
func (t *Type) Store(obj *Object) (state.Instance, error) {
	attributes, err := ctyjson.Marshal(obj.Value, t.Cty)
	if err != nil {
		return state.Instance{}, fmt.Errorf("cannot encode the state: %w", err)
	}
	stored := state.Instance{SchemaVersion: t.Schema.Version, Attributes: attributes, Private: obj.Private}
	if identity := t.IdentityOf(obj.Identity); !identity.IsNull() {
		stored.IdentityVersion = t.Schema.Identity.Version
		stored.Identity, err = ctyjson.Marshal(identity, t.identityType)
	}
	return stored, err
}

// IdentityOf decodes an identity. It is null if there is none, or the descriptor has no schema for it.
func (t *Type) IdentityOf(packed []byte) cty.Value {
	if len(packed) > 0 && t.Schema.Identity != nil {
		if v, err := msgpack.Unmarshal(packed, t.identityType); err == nil {
			return cty.UnknownAsNull(v)
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (t *Type) decode(dv *wire.DynamicValue) (v cty.Value, err error) {
	switch {
	case len(dv.GetMsgpack()) > 0:
		v, err = msgpack.Unmarshal(dv.GetMsgpack(), t.Cty)
	case len(dv.GetJson()) > 0:
		v, err = ctyjson.Unmarshal(dv.GetJson(), t.Cty)
	default:
		return cty.NullVal(t.Cty), nil
	}
	if err != nil {
		return cty.NilVal, fmt.Errorf("the provider's %s does not fit the schema that the kind was generated from: %w", t.Resource, err)
	}
	return value.Normalize(t.Body, v), nil
}

// ObjectOf turns state from a response into an object, or nil if it is null.
func (t *Type) ObjectOf(dv *wire.DynamicValue, private []byte, identity *wire.ResourceIdentityData) (*Object, error) {
	v, err := t.decode(dv)
	if err != nil || v.IsNull() {
		return nil, err
	}
	// A failed apply leaves unknown whatever it did not get to.
	if !v.IsWhollyKnown() {
		if v = value.Normalize(t.Body, cty.UnknownAsNull(v)); v.IsNull() {
			return nil, nil
		}
	}
	return t.Pack(v, Packed{Private: private, Identity: identity.GetIdentityData().GetMsgpack()})
}

func (t *Type) encode(v cty.Value) (*wire.DynamicValue, error) {
	data, err := msgpack.Marshal(v, t.Cty)
	return &wire.DynamicValue{Msgpack: data}, err
}

func (p Packed) state() *wire.DynamicValue { return &wire.DynamicValue{Msgpack: p.Attributes} }

func (p Packed) identity() *wire.ResourceIdentityData {
	if len(p.Identity) == 0 {
		return nil
	}
	return &wire.ResourceIdentityData{IdentityData: &wire.DynamicValue{Msgpack: p.Identity}}
}

// msgpackNil is how the protocol says that there is no object.
var msgpackNil = []byte{0xc0}

// orNothing returns obj, or for nil an object that is null.
func (t *Type) orNothing(obj *Object) *Object {
	if obj == nil {
		return &Object{Value: cty.NullVal(t.Cty), Packed: Packed{Attributes: msgpackNil}}
	}
	return obj
}
