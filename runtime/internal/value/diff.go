package value

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

// A Change is one place where two values differ.
type Change struct {
	Path          Path
	Before, After cty.Value
	// Type is the type at Path, and Field the nearest field on the way there.
	Type  *schema.Type
	Field *schema.Field
}

// Consequence reports whether the change only follows from others: the provider computes the value anew.
func (c Change) Consequence() bool { return c.Field.Computed && !c.After.IsKnown() }

// Diff lists where two objects of type t differ, as deep as elements can be
// paired. It does not look into secret fields.
func Diff(t *schema.Type, before, after cty.Value) []Change {
	var d differ
	d.fields(nil, t, before, after)
	return d.changes
}

type differ struct{ changes []Change }

func (d *differ) fields(path Path, t *schema.Type, before, after cty.Value) {
	for _, f := range t.Fields {
		b, a := Attr(before, f.Name), Attr(after, f.Name)
		// An absent block of an absent object is no change.
		if f.IsBlock() && Empty(b) && Empty(a) && a.IsKnown() {
			continue
		}
		d.diff(Change{Path: path.Child(f.Name), Before: b, After: a, Type: &f.Type, Field: f})
	}
}

func (d *differ) diff(c Change) {
	if Equal(c.Before, c.After) {
		return
	}
	found := len(d.changes)
	if !c.Field.Secret() && pairable(c.Before, c.After) {
		d.descend(c)
	}
	if len(d.changes) == found {
		d.changes = append(d.changes, c)
	}
}

func pairable(before, after cty.Value) bool {
	if !present(before) || !present(after) || !before.CanIterateElements() || !after.CanIterateElements() {
		return false
	}
	keyed := func(v cty.Value) bool { return v.Type().IsMapType() || v.Type().IsObjectType() }
	switch {
	case keyed(before) || keyed(after):
		return keyed(before) && keyed(after)
	case before.Type().IsSetType():
		return before.LengthInt() == 1 && after.LengthInt() == 1 && before.Type().ElementType().IsObjectType()
	default:
		return before.LengthInt() == after.LengthInt()
	}
}

func (d *differ) descend(c Change) {
	if c.Type.Kind == schema.Object {
		d.fields(c.Path, c.Type, c.Before, c.After)
		return
	}
	if c.Type.Kind == schema.Tuple {
		return
	}
	elem := c.Type.Elem
	if elem == nil {
		elem = dynamicType
	}
	keys := map[string]bool{}
	for _, v := range []cty.Value{c.Before, c.After} {
		Elements(v, func(key string, _ cty.Value) { keys[key] = true })
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		step := Path{key}
		d.diff(Change{Path: c.Path.Child(key), Before: step.Get(c.Before), After: step.Get(c.After), Type: elem, Field: c.Field})
	}
}
