// Package minimal finds the least configuration that describes a resource's state.
//
// Schemas hide defaults, conflicts and what cannot change, so it asks the provider:
// once for each type and shape of state, not for each resource.
package minimal

import (
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// A Reducer remembers what providers have told it. The zero value is ready, and is not for concurrent use.
type Reducer struct {
	// Full also keeps the optional values that the provider may have chosen.
	Full bool

	types map[*lifecycle.Type]*knowledge
}

// A Result is the configuration for one resource.
type Result struct {
	Config cty.Value
	// Initial are the top-level fields that are worth recording but must not be
	// enforced, since other resources may have put their values there.
	Initial []*schema.Field
	// Problem says why the provider will refuse Config. It may quote a secret.
	Problem error
}

// Reduce returns the configuration for state. The resource's provider need not be configured, and may fail every call.
func (r *Reducer) Reduce(ctx context.Context, resource lifecycle.Resource, state cty.Value) Result {
	k := r.types[resource.Type]
	if k == nil {
		if r.types == nil {
			r.types = map[*lifecycle.Type]*knowledge{}
		}
		k = &knowledge{facts: map[*schema.Field]*fact{}, shapes: map[string]*repair{}}
		r.types[resource.Type] = k
	}
	reduce := func(flips map[choice]bool) *reduction {
		p := &reduction{Type: resource.Type, knowledge: k, full: r.Full, state: state, flips: flips}
		p.config = p.within(resource.Body, state, true)
		return p
	}
	p := reduce(nil)
	if len(p.unasked) > 0 {
		k.probe(ctx, resource, state, p.unasked)
		p = reduce(nil)
	}
	shape := p.shape()
	fix := k.shapes[shape]
	if fix == nil {
		fix = mend(ctx, resource, p, reduce)
		k.shapes[shape] = fix
	}
	if len(fix.flips) > 0 {
		p = reduce(fix.flips)
	}
	return Result{Config: p.config, Initial: p.initial, Problem: fix.problem(ctx, resource, p.config)}
}

// A verdict is what becomes of a value.
type verdict byte

const (
	omit verdict = iota
	keep
	record
)

// A choice is the optional values of one field that are decided together.
type choice struct {
	field   *schema.Field
	zero    bool
	verdict verdict
}

// A reduction is one pass over one resource's state.
type reduction struct {
	*lifecycle.Type
	*knowledge
	full  bool
	state cty.Value
	// flips are the choices to reverse.
	flips map[choice]bool

	config  cty.Value
	initial []*schema.Field
	choices []choice
	// unasked are the fields met that the provider has yet to be asked about.
	unasked []*schema.Field
}

func (p *reduction) shape() string {
	var out strings.Builder
	for _, c := range p.choices {
		out.WriteString(c.field.Name)
		out.WriteByte(byte(c.verdict))
		if c.zero {
			out.WriteByte(0)
		}
	}
	return out.String()
}

func (p *reduction) within(t *schema.Type, v cty.Value, top bool) cty.Value {
	return value.MapFields(t, v, func(f *schema.Field, v cty.Value) cty.Value {
		if v.IsNull() || !f.Configurable() || f.WriteOnly || f.IsBlock() && value.Empty(v) || top && f.Name == "id" && f.Computed {
			return value.Absent(f, v.Type())
		}
		if !f.Required && (!top || f != p.NameField()) {
			switch p.decide(f, v, top) {
			case omit:
				return value.Absent(f, v.Type())
			case record:
				p.initial = append(p.initial, f)
			case keep:
			}
		}
		// Only the SDK takes an attribute's members apart.
		if f.Secret() || f.Form == schema.Attribute && !p.legacy {
			return v
		}
		return p.within(&f.Type, v, false)
	})
}

func (p *reduction) decide(f *schema.Field, v cty.Value, top bool) verdict {
	known := p.facts[f]
	if known == nil {
		known, p.unasked = &fact{}, append(p.unasked, f)
	}
	c := choice{field: f, zero: isZero(v)}
	c.verdict = p.prefer(c, known, v, top)
	if !slices.Contains(p.choices, c) {
		p.choices = append(p.choices, c)
	}
	if p.flips[c] {
		return keepIf(c.verdict == omit)
	}
	return c.verdict
}

func keepIf(condition bool) verdict {
	if condition {
		return keep
	}
	return omit
}

func (p *reduction) prefer(c choice, known *fact, v cty.Value, top bool) verdict {
	f := c.field
	switch {
	case top && !c.zero && lifecycle.IsPlace(f.Name):
		return keep
	case known.hasDefault(f, p.legacy):
		return keepIf(!value.Equal(v, known.unset))
	case !known.computed(f) && !known.learned():
		// False and 0 may be what overrides a default.
		return keepIf(!value.Empty(v))
	case !known.computed(f):
		return keepIf(!c.zero || !p.legacy)
	// What remains the provider computes if it is unset, and keeps as it is.
	case c.zero || isHollow(v) || f.Secret() || f.Kind == schema.Map && strings.HasSuffix(f.Name, "_all"):
		return omit
	case p.full || !top || known.immutable || p.identifies(f, v) || !known.learned() && f.Kind.Scalar():
		return keep
	case f.InSpec() && (f.Reference != nil || f.Innermost().Kind == schema.Object):
		return record
	default:
		return omit
	}
}

func (p *reduction) identifies(f *schema.Field, v cty.Value) bool {
	identity := p.Schema.Identity
	return f.Name == "name" || f.Name == p.ExternalName.Field || identity != nil && identity.Body.Field(f.Name) != nil ||
		v.RawEquals(value.Attr(p.state, "id"))
}

// isHollow reports whether v has no value at any depth. In a spec, such a block would draw the provider's defaults.
func isHollow(v cty.Value) bool {
	hollow := true
	value.Leaves(v, func(string) { hollow = false })
	return hollow
}

func isZero(v cty.Value) bool {
	return value.Empty(v) || v.RawEquals(cty.False) || v.Type() == cty.Number && v.AsBigFloat().Sign() == 0
}
