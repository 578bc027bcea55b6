package minimal

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// knowledge is what a provider has said about one type.
type knowledge struct {
	// facts has every field that was asked about, also in vain.
	facts  map[*schema.Field]*fact
	shapes map[string]*repair
	// legacy says that the type is written with the SDK, which takes zero for unset.
	legacy bool
	// mute says that the provider gives no answer to a plan.
	mute bool
}

// A fact is what a plan to create a resource shows of a field that it does not set.
type fact struct {
	unset     cty.Value
	immutable bool
}

func (k *fact) learned() bool { return k.unset != cty.NilVal }

// computed also knows the SDK's computed blocks, which no schema shows.
func (k *fact) computed(f *schema.Field) bool { return f.Computed || k.learned() && !k.unset.IsKnown() }

func (k *fact) hasDefault(f *schema.Field, legacy bool) bool {
	if !k.learned() || k.unset.IsNull() || !k.unset.IsWhollyKnown() || f.IsBlock() {
		return false
	}
	// The SDK allows no default on a computed field, so such a value is derived from others.
	return !legacy || !f.Computed && !isZero(k.unset)
}

// attempts pick the optional values that a probe sets, from none to all.
var attempts = []func(f *schema.Field, v cty.Value) bool{
	func(*schema.Field, cty.Value) bool { return false },
	func(f *schema.Field, _ cty.Value) bool { return f.Form != schema.Attribute },
	func(f *schema.Field, v cty.Value) bool { return !f.IsBlock() && !f.Computed && !isZero(v) },
	func(f *schema.Field, v cty.Value) bool { return !f.Computed && !isZero(v) },
	func(_ *schema.Field, v cty.Value) bool { return !isZero(v) },
}

// probe plans to create the resource with as little set as the provider accepts, until it knows the wanted fields.
func (k *knowledge) probe(ctx context.Context, r lifecycle.Resource, state cty.Value, wanted []*schema.Field) {
	unknown := func(f *schema.Field) bool { return k.facts[f] == nil }
	for _, sets := range attempts {
		if k.mute || !slices.ContainsFunc(wanted, unknown) {
			break
		}
		config := skeleton(r.Body, state, sets)
		plan, err := r.Plan(ctx, nil, config)
		if k.mute = err != nil && !lifecycle.Refused(err); err == nil {
			k.legacy = plan.Legacy()
			k.learn(r.Body, nil, config, plan)
		}
	}
	for _, f := range wanted {
		if unknown(f) {
			k.facts[f] = &fact{}
		}
	}
}

// skeleton returns the required values of state, and the optional ones that sets picks.
func skeleton(t *schema.Type, state cty.Value, sets func(*schema.Field, cty.Value) bool) cty.Value {
	return value.MapFields(t, state, func(f *schema.Field, v cty.Value) cty.Value {
		place := lifecycle.IsPlace(f.Name) && !value.Empty(v)
		switch {
		case v.IsNull() || !f.Configurable() || f.Name == "id" && f.Computed || !f.Required && !place && !sets(f, v):
			return value.Absent(f, v.Type())
		case f.Form == schema.Attribute:
			return v
		default:
			return skeleton(&f.Type, v, sets)
		}
	})
}

func (k *knowledge) learn(t *schema.Type, at value.Path, config cty.Value, plan *lifecycle.Plan) {
	planned := at.Get(plan.Planned)
	switch {
	case value.Empty(config) || value.Empty(planned):
	case t.Kind == schema.List || t.Kind == schema.Set && config.LengthInt() == 1 && planned.LengthInt() == 1:
		k.learn(t.Elem, at.Child("0"), value.Path{"0"}.Get(config), plan)
	default:
		for _, f := range t.Fields {
			path, given := at.Child(f.Name), config.GetAttr(f.Name)
			switch unset := given.IsNull() || f.IsBlock() && value.Empty(given); {
			case unset && k.facts[f] == nil:
				k.facts[f] = &fact{unset: planned.GetAttr(f.Name), immutable: !f.IsBlock() && plan.Immutable(path)}
			case !unset && f.Form != schema.Attribute:
				k.learn(&f.Type, path, given, plan)
			}
		}
	}
}
