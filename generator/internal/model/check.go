package model

import (
	"maps"
	"slices"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/suggest"
	"github.com/ramjet-io/ramjet/schema"
)

// checkMatches reports every name and pattern that matches nothing. It looks at
// the whole schema, so that narrowing include does not make overrides wrong.
func (b *builder) checkMatches() {
	c, p := b.Config, b.Provider
	if d := b.api.Descriptor; d.Root == d.NamespacedRoot {
		b.fail(0, "group and namespacedGroup are both %s, and each scope needs its own", d.Root)
	}
	for _, pattern := range slices.Concat(c.Include, c.Exclude) {
		b.matchTypes(pattern, p.Resources, "resource type")
	}
	for _, e := range c.ProviderConfig.Fields {
		b.matchField(e.Key, "the provider's settings", []*schema.Type{p.Config})
	}
	b.checkOverrides(c.Resources, p.Resources, "resource type")
	b.checkOverrides(c.DataSources, p.DataSources, "data source")
}

func (b *builder) checkOverrides(entries config.Entries[config.Resource], all map[string]*schema.Resource, noun string) {
	for _, e := range entries {
		bodies := b.matchTypes(e.Key, all, noun)
		if bodies == nil {
			continue
		}
		for _, f := range e.Value.Fields {
			b.matchField(f.Key, e.Key.Value, bodies)
		}
		for _, r := range e.Value.References {
			b.matchField(r.Key, e.Key.Value, bodies)
			for _, to := range r.Value.To {
				b.checkTarget(to, len(r.Value.To))
			}
		}
	}
}

// matchTypes returns the bodies of the types that pattern matches.
func (b *builder) matchTypes(pattern config.Text, all map[string]*schema.Resource, noun string) []*schema.Type {
	if r := all[pattern.Value]; r != nil {
		return []*schema.Type{r.Body}
	}
	var bodies []*schema.Type
	for name, r := range all {
		if pattern.Matches(name) {
			bodies = append(bodies, r.Body)
		}
	}
	if bodies == nil && len(b.errs) < config.MaxErrors {
		b.fail(pattern.Line, "%s matches no %s%s", pattern.Value, noun, suggest.Hint(pattern.Value, maps.Keys(all)))
	}
	return bodies
}

func (b *builder) matchField(pattern config.Text, owner string, bodies []*schema.Type) {
	if len(b.errs) >= config.MaxErrors || slices.ContainsFunc(bodies, func(t *schema.Type) bool { return t.Find(pattern.Value) != nil }) {
		return
	}
	paths := map[string]bool{}
	for _, body := range bodies {
		found := false
		body.Walk(func(fields []*schema.Field) bool {
			path := schema.PathOf(fields)
			paths[path] = true
			found = found || pattern.Matches(path)
			return !found
		})
		if found {
			return
		}
	}
	b.fail(pattern.Line, "%s matches no field of %s%s", pattern.Value, owner, suggest.Hint(pattern.Value, maps.Keys(paths)))
}

func (b *builder) checkTarget(to config.Text, targets int) {
	if to.Value == config.NoReference {
		if targets > 1 {
			b.fail(to.Line, "%s cannot stand beside other targets", config.NoReference)
		}
		return
	}
	key, path := ParseKey(to.Value)
	all, noun := b.Provider.Resources, "resource type"
	if key.DataSource {
		all, noun = b.Provider.DataSources, "data source"
	}
	if to.IsPattern() {
		b.fail(to.Line, "the target %s cannot be a pattern", to.Value)
		return
	}
	if bodies := b.matchTypes(config.Text{Value: key.Resource, Line: to.Line}, all, noun); bodies != nil && path != "" {
		b.matchField(config.Text{Value: path, Line: to.Line}, key.String(), bodies)
	}
}
