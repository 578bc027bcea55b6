package infer

import (
	"slices"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// A Target is a value that a field may take from another resource.
type Target struct {
	// Resource is the Terraform type.
	Resource string
	// Attribute is the dotted Terraform path of the value, such as id or arn.
	Attribute string
}

// References maps the dotted Terraform paths of fields to their targets, the default first.
type References map[string][]Target

// References infers what the fields of a resource type or data source refer
// to. Body may have descriptions that the catalog lacks. Documented
// holds the references that its examples make, if any.
func (c *Catalog) References(key naming.Key, body *schema.Type, documented References) References {
	source := c.kinds[key.Resource]
	if source == nil || key.DataSource {
		source = c.newKind(key.Resource, body)
	}
	refs := References{}
	eachMention(source, body, func(path []*schema.Field, m *mention) {
		if targets := c.targets(m); targets != nil {
			refs[schema.PathOf(path)] = targets
		}
	})
	for path, targets := range documented {
		if f := body.Find(path); f != nil && referable(f) {
			if merged := c.merge(targets, refs[path]); merged != nil {
				refs[path] = merged
			}
		}
	}
	return refs
}

func (c *Catalog) targets(m *mention) []Target {
	candidates := c.candidates(m)
	if c.namesItself(m, candidates) {
		return nil
	}
	var targets []Target
	for _, k := range c.rank(m, candidates) {
		targets = append(targets, Target{k.name, c.attribute(m, k)})
	}
	if targets == nil {
		return c.exporter(m)
	}
	return targets
}

// merge puts documented targets before inferred ones, since an example shows
// for certain which attribute fits. Examples also borrow a value from whatever
// has it at hand, such as a bucket's name from its policy; those come last.
func (c *Catalog) merge(documented, inferred []Target) []Target {
	var direct, borrowed []Target
	for _, t := range documented {
		switch k := c.kinds[t.Resource]; {
		case k == nil || !k.has(t.Attribute):
		case slices.ContainsFunc(inferred, func(i Target) bool { return i.Resource == t.Resource }), !c.borrows(k, t.Attribute):
			direct = append(direct, t)
		default:
			borrowed = append(borrowed, t)
		}
	}
	if direct == nil && inferred == nil {
		direct = borrowed
	}
	var merged []Target
	for _, t := range slices.Concat(direct, inferred) {
		if len(merged) < maxTargets && !slices.ContainsFunc(merged, func(m Target) bool { return m.Resource == t.Resource }) {
			merged = append(merged, t)
		}
	}
	return merged
}

// borrows reports whether k's attribute is an input that names something other than k.
func (c *Catalog) borrows(k *kind, attribute string) bool {
	input := k.body.Field(attribute)
	if input == nil || attribute == "id" || !input.Configurable() {
		return false
	}
	m := readMention(k, []*schema.Field{input})
	return m != nil && c.targets(m) != nil || attribute != "name" && c.ubiquitous[attribute]
}
