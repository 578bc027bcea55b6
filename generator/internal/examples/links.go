package examples

import (
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/docs"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/schema"
)

// maxValuesFrom is the limit of spec.valuesFrom.
const maxValuesFrom = 64

// reference returns the value of f's Ref property, or nil if given is not
// made of links to f's targets. A required field with no value refers to the
// default target's minimal example.
func (c *converter) reference(f *schema.Field, given any) any {
	if f.Reference == nil {
		return nil
	}
	items, isList := given.([]any)
	if !isList {
		items = []any{given}
	}
	var refs []any
	var links []docs.Link
	for _, item := range items {
		link, isLink := item.(docs.Link)
		i := slices.IndexFunc(f.Reference.Targets, func(t schema.Target) bool { return model.KeyOf(t.Names) == link.Key })
		switch {
		case given == nil:
			refs = append(refs, object{{"name", defaultName}})
		case !isLink || i < 0:
			return nil
		case i == 0:
			refs = append(refs, object{{"name", objectName(link.Name)}})
		default:
			target := f.Reference.Targets[i]
			refs = append(refs, object{{"kind", qualifiedKind(target, f.Reference.Targets)}, {"name", objectName(link.Name)}})
		}
		links = append(links, link)
	}
	for _, link := range links {
		c.include(link.Address)
	}
	switch {
	case len(refs) == 0:
		return nil
	case model.IsList(f):
		return refs
	default:
		return refs[0]
	}
}

// qualifiedKind names a target as briefly as tells it from the others.
func qualifiedKind(target schema.Target, all []schema.Target) string {
	if target.Group != "" && slices.ContainsFunc(all, func(t schema.Target) bool { return t.Kind == target.Kind && t.Names != target.Names }) {
		return target.Kind + "." + target.Group
	}
	return target.Kind
}

// takeFrom adds an entry to valuesFrom for a link that no reference covers, and reports whether it could.
func (c *converter) takeFrom(f *schema.Field, given any, path string) bool {
	const longestPath = 256
	link, isLink := given.(docs.Link)
	if !isLink || f.Listed || len(c.valuesFrom) == maxValuesFrom || len(path) > longestPath || c.kinds[link.Key] == nil {
		return false
	}
	// Admission waives a required field for valuesFrom only at the top, or for a whole block.
	if f.Required && strings.Contains(path, ".") {
		return false
	}
	target, ok := model.TargetOf(c.kinds[link.Key], link.Attribute)
	if !ok {
		return false
	}
	c.include(link.Address)
	c.valuesFrom = append(c.valuesFrom, object{{"toField", path}, {"resourceFieldRef", object{
		{"apiVersion", c.apiVersion(target.Names)}, {"kind", target.Kind}, {"name", objectName(link.Name)},
		{"fieldPath", "status.atProvider." + target.Path},
	}}})
	return true
}
