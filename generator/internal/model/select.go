package model

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// typeName is what a type's name must be to stand in comments, markers and the lock.
var typeName = regexp.MustCompile(`^[\pL\pN_-]{1,255}$`)

// overrides yields the config's entries for a type, weakest first.
func (b *builder) overrides(key naming.Key) iter.Seq[*config.Entry[config.Resource]] {
	if key.DataSource {
		return b.Config.DataSources.Matching(key.Resource)
	}
	return b.Config.Resources.Matching(key.Resource)
}

func (b *builder) selected(key naming.Key) bool {
	if key.DataSource {
		return len(slices.Collect(b.overrides(key))) > 0
	}
	matches := func(t config.Text) bool { return t.Matches(key.Resource) }
	return (len(b.Config.Include) == 0 || slices.ContainsFunc(b.Config.Include, matches)) && !slices.ContainsFunc(b.Config.Exclude, matches)
}

// selectKinds names every type, so that no name depends on the selection, and
// starts a kind for each selected one.
func (b *builder) selectKinds() error {
	req := naming.Request{
		Style:       naming.Style(b.api.Style.Naming),
		Resources:   slices.Sorted(maps.Keys(b.Provider.Resources)),
		DataSources: slices.Sorted(maps.Keys(b.Provider.DataSources)),
		Chosen:      map[naming.Key]naming.Choice{},
	}
	var keys []naming.Key
	for _, r := range req.Resources {
		keys = append(keys, naming.Key{Resource: r})
	}
	for _, d := range req.DataSources {
		keys = append(keys, naming.Key{Resource: d, DataSource: true})
	}
	for _, key := range keys {
		req.Chosen[key] = b.chooseNames(key)
	}
	names, err := naming.Assign(req)
	if err != nil {
		return fmt.Errorf("%s: %w", config.File, err)
	}
	family := len(req.Resources) >= naming.LargeProvider && b.api.Style.Naming != string(naming.Flat)
	if chosen := b.Config.Package.Family; chosen != nil {
		family = *chosen
	}
	for _, key := range keys {
		if !b.selected(key) {
			continue
		}
		if !typeName.MatchString(key.Resource) {
			return fmt.Errorf("the schema has a type named %.200q, which is no Terraform identifier", key.Resource)
		}
		resource := *Upstream(b.Provider, key)
		k := &schema.Kind{Names: names[key], Schema: &resource}
		if family {
			k.Package = strings.TrimSuffix("provider-"+b.api.Descriptor.Name+"-"+k.Group, "-")
		}
		if list := b.Provider.Lists[key.Resource]; list != nil && !key.DataSource {
			k.List = list.Body.Clone()
		}
		b.api.Kinds = append(b.api.Kinds, k)
		b.api.Descriptor.Kinds = append(b.api.Descriptor.Kinds, k.Names)
	}
	switch {
	case len(b.api.Kinds) > 0:
		return nil
	case len(req.Resources) == 0:
		return config.Errorf(0, `the provider has no resource types; to generate its data sources, add dataSources: {"*": {}}`)
	default:
		return config.Errorf(0, "include and exclude leave no resource type to generate")
	}
}

// chooseNames returns what the config and the published API settle of a type's names.
func (b *builder) chooseNames(key naming.Key) naming.Choice {
	var c naming.Choice
	for e := range b.overrides(key) {
		o := e.Value
		if o.Group != nil && naming.SpecialFolder(*o.Group) {
			b.fail(e.Key.Line, "%s: the group cannot be %s, because Go treats a folder of that name specially", key, *o.Group)
		}
		c = naming.Choice{Group: cmp.Or(o.Group, c.Group), Kind: cmp.Or(o.Kind, c.Kind), Plural: cmp.Or(o.Plural, c.Plural), Version: cmp.Or(o.Version, c.Version)}
	}
	b.api.KindChoices[key] = choice(c.Group != nil, ChoseGroup) | choice(c.Kind != "", ChoseKind) |
		choice(c.Plural != "", ChosePlural) | choice(c.Version != "", ChoseVersion)

	old := b.published[key]
	if old == nil {
		return c
	}
	released := b.Published.KindChoices[key] | choice(b.Published.Style.Naming != b.api.Style.Naming, ChoseGroup|ChoseKind|ChosePlural)
	if c.Group == nil && !released.Has(ChoseGroup) {
		c.Group = &old.Group
	}
	if c.Kind == "" && !released.Has(ChoseKind) {
		c.Kind = old.Kind
	}
	if c.Plural == "" && !released.Has(ChosePlural) && c.Kind == old.Kind {
		c.Plural = old.Plural
	}
	if c.Version == "" && !released.Has(ChoseVersion) {
		c.Version = old.Version
	}
	return c
}

func choice(made bool, c Choices) Choices {
	if made {
		return c
	}
	return 0
}
