package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/schema"
)

// A place is where a field is.
type place struct {
	// spec and status are its paths in a manifest, and empty where it is not shown.
	spec, status string
	// attribute is its dotted Terraform path.
	attribute string
	// secretOutput is the path that it would have in status, for a field that only connection details show.
	secretOutput string
}

func (p place) field() string { return cmp.Or(p.spec, p.status, p.secretOutput) }

// of returns the place of a field of the object at p.
func (p place) of(f *schema.Field) place {
	at := place{attribute: strings.TrimPrefix(p.attribute+"."+f.Name, ".")}
	switch {
	case p.spec == "" || !f.InSpec():
	case f.Secret():
		at.spec = p.spec + "." + f.SecretRef
	default:
		at.spec = p.spec + "." + f.JSON
	}
	switch {
	case p.status == "" || f.JSON == "":
	case f.Secret():
		at.secretOutput = p.status + "." + f.JSON
	case f.InStatus():
		at.status = p.status + "." + f.JSON
	}
	return at
}

func (c *comparison) object(parent place, old, next *schema.Type) {
	kept := make(map[*schema.Field]bool, len(old.Fields))
	var removed, added []*schema.Field
	for _, was := range old.Fields {
		now := c.next.Successor(next, was.Name)
		switch {
		case parent.of(was).field() == "":
		case now == nil:
			removed = append(removed, was)
		default:
			kept[now] = true
			c.field(parent, was, now)
		}
	}
	for _, now := range next.Fields {
		if !kept[now] && parent.of(now).field() != "" {
			added = append(added, now)
		}
	}
	renames := guessRenames(removed, added)
	for _, was := range removed {
		change := c.breaks(parent.of(was), Removed, false, "the field is removed")
		if now := renames[was]; now != nil {
			change.Message += ", perhaps renamed to " + now.JSON
			change.Mapping = mapping(parent.of(now), formOf(was), now)
			change.Mapping.RenamedFrom = was.Name
		}
	}
	for _, now := range added {
		if at := parent.of(now); now.Required && at.spec != "" {
			c.breaks(at, Required, false, "new required field")
		} else {
			c.add(at, Additive, Added, "new field")
		}
	}
}

func (c *comparison) field(parent place, was, now *schema.Field) {
	at, next := parent.of(was), parent.of(now)
	at.attribute = next.attribute
	if next.field() == "" {
		c.breaks(at, Removed, now.JSON == "" || now.Configurable(), "the field is removed")
		return
	}
	if now.Deprecated && !was.Deprecated {
		c.add(at, Deprecating, Deprecated, "the field is deprecated")
	}
	if was.Secret() != now.Secret() {
		c.secrecy(at, next, now)
		return
	}
	switch {
	case was.JSON != now.JSON || at.spec != "" && next.spec != "" && at.spec != next.spec:
		c.breaks(at, Renamed, true, "the field is now %s", next.field())
	case was.Name != now.Name:
		c.add(at, Additive, Mapped, "%s is now %s upstream, and keeps its name here", was.Name, now.Name)
	}
	c.access(at, next, was, now)
	if next.spec == "" {
		at.spec = ""
	}
	c.form(at, was, now)
	if at.spec != "" {
		c.reference(at, was, now)
	}
	if a, b := was.Innermost(), now.Innermost(); !was.Secret() && a.Kind == schema.Object && b.Kind == schema.Object {
		c.object(at, a, b)
	}
}

func (c *comparison) secrecy(at, next place, now *schema.Field) {
	chosen := c.next.FieldChoices[now].Has(model.ChoseSecret)
	switch {
	case !now.Secret():
		c.breaks(at, Sensitive, true, "the field is no longer sensitive")
	case next.spec != "":
		c.breaks(at, Sensitive, chosen, "the field is now sensitive: it leaves status and is set by %s", now.SecretRef)
	default:
		c.breaks(at, Sensitive, chosen, "the field is now sensitive: it leaves status")
	}
}

// access compares whether manifests may and must set a field.
func (c *comparison) access(at, next place, was, now *schema.Field) {
	switch {
	case at.spec != "" && next.spec == "":
		c.breaks(at, ReadOnly, now.Configurable(), "the field is now read-only")
	case next.spec == "":
	case now.Required && (!was.Required || at.spec == ""):
		c.breaks(next, Required, was.Required, "the field is now required")
	case at.spec == "":
		c.add(next, Additive, Relaxed, "the field can now be set")
	case was.Required && !now.Required:
		c.add(at, Additive, Relaxed, "the field is now optional")
	}
}

// A form is a field's value as manifests have it: containers, outermost first, around a leaf.
type form struct {
	containers []schema.TypeKind
	leaf       schema.TypeKind
}

func formOf(f *schema.Field) form {
	var out form
	t := &f.Type
	if f.Listed {
		out.containers = append(out.containers, schema.List)
	} else if f.Single {
		t = t.Elem
	}
	for ; t.Elem != nil; t = t.Elem {
		if t.Kind == schema.Map {
			out.containers = append(out.containers, schema.Map)
		} else {
			out.containers = append(out.containers, schema.List)
		}
	}
	out.leaf = cmp.Or(f.As, t.Kind)
	return out
}

func (f form) String() string {
	text := string(f.leaf)
	for _, c := range slices.Backward(f.containers) {
		text = string(c) + " of " + text
	}
	return text
}

// terraformType spells what upstream alone decides of a field's form.
func terraformType(f *schema.Field) string {
	var kinds []string
	for t := &f.Type; t != nil; t = t.Elem {
		kinds = append(kinds, string(t.Kind))
	}
	if f.MaxItems == 1 {
		kinds[0] = "single-item " + kinds[0]
	}
	return strings.Join(kinds, " of ")
}

func (c *comparison) form(at place, was, now *schema.Field) {
	a, b := formOf(was), formOf(now)
	sameUpstream := terraformType(was) == terraformType(now)
	sameNesting := slices.Equal(a.containers, b.containers)
	switch {
	case sameNesting && a.leaf == b.leaf:
		before := len(c.changes)
		if at.spec != "" {
			c.limits(at, was, now)
		}
		if !sameUpstream && len(c.changes) == before {
			c.add(at, Additive, Mapped, "the upstream type changes from %s to %s, and manifests stay as they are", terraformType(was), terraformType(now))
		}
	case b.leaf == schema.Dynamic && len(b.containers) == 0 && !was.Secret():
		c.add(at, Additive, Relaxed, "the field now takes any value")
	case sameNesting:
		c.breaks(at, Retyped, sameUpstream, "the type changes from %s to %s", a, b).Mapping = mapping(at, a, now)
	default:
		c.breaks(at, Nesting, sameUpstream, "the shape changes from %s to %s", a, b).Mapping = mapping(at, a, now)
	}
}

// mapping returns the override that gives a field the wanted form, or nil if none does.
func mapping(at place, want form, f *schema.Field) *Mapping {
	m, mapped := &Mapping{Attribute: at.attribute}, *f
	if have := formOf(f); want.leaf != have.leaf && want.leaf.Scalar() && have.leaf.Scalar() {
		m.Type, mapped.As = string(want.leaf), want.leaf
	}
	switch have := formOf(f); {
	case len(want.containers) < len(have.containers):
		m.Shape, mapped.Single, mapped.Listed = config.ShapeObject, f.Kind.Sequence(), false
	case len(want.containers) > len(have.containers):
		m.Shape, mapped.Single, mapped.Listed = config.ShapeList, false, !f.Kind.Sequence()
	}
	if formOf(&mapped).String() != want.String() {
		return nil
	}
	return m
}

// limits compares what the API server demands of two values of the same form.
func (c *comparison) limits(at place, was, now *schema.Field) {
	if model.IsInteger(now) && !model.IsInteger(was) && now.As == "" && !now.Secret() {
		c.breaks(at, Retyped, false, "the number must now be whole")
	}
	if !model.IsList(now) {
		return
	}
	most := func(f *schema.Field) int {
		if f.Listed {
			return 1
		}
		return f.MaxItems
	}
	if n := most(now); n > 0 && (most(was) == 0 || n < most(was)) {
		c.breaks(at, Limit, now.Listed, "the list now takes at most %d", n)
	}
	// A first item is reported as the field being required.
	if now.MinItems > max(was.MinItems, 1) || now.MinItems > was.MinItems && was.Required == now.Required {
		c.breaks(at, Limit, false, "the list now needs at least %d", now.MinItems)
	}
	if now.Kind == schema.Set && was.Kind == schema.List && now.Elem.Kind.Scalar() && !now.Secret() {
		c.breaks(at, Retyped, false, "the list is now a set, which refuses repeated items")
	}
}

func (c *comparison) reference(at place, was, now *schema.Field) {
	old, next := was.Reference, now.Reference
	if old == nil {
		if next != nil {
			c.add(at, Additive, Added, "new reference %s to %s", next.Ref, next.Targets[0].Kind)
		}
		return
	}
	if next != nil && (old.Ref != next.Ref || old.Selector != next.Selector) {
		c.breaks(at, Renamed, true, "%s and %s are now %s and %s", old.Ref, old.Selector, next.Ref, next.Selector)
	}
	for i, t := range old.Targets {
		key := model.KeyOf(t.Names)
		followed, exists := c.next.Follow(t, c.oldKinds[key], c.nextKinds[key])
		if exists && next != nil && next.Prefix == old.Prefix && (next.Targets[0] == followed || i > 0 && slices.Contains(next.Targets, followed)) {
			continue
		}
		deselected := c.nextKinds[key] == nil && model.Upstream(c.upstream, key) != nil
		chosen := exists && formOf(now).leaf.Scalar() || deselected
		c.breaks(at, Reference, chosen, "%s no longer refers to %s as it did", old.Ref, key)
	}
}
