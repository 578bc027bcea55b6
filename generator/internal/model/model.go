// Package model decides a provider's API. Every choice has up to three sources,
// strongest first: the config, the API that was last published, and the default rules.
package model

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/docs"
	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// API is a provider's API, as every emitter reads it and the lock pins it.
type API struct {
	Descriptor *schema.Descriptor
	// Kinds are in the order of Descriptor.Kinds.
	Kinds []*schema.Kind
	Style Style
	// KindChoices and FieldChoices say what the config chose. Such a choice is
	// not pinned: it goes back to its default when the override is removed.
	KindChoices  map[naming.Key]Choices
	FieldChoices map[*schema.Field]Choices
	// FormerNames holds the Terraform name that a renamed field has in the published API.
	FormerNames map[*schema.Field]string
	// Pages holds the docs of the kinds that have any.
	Pages map[naming.Key]*docs.Page
	// References counts the fields that have one.
	References int
	// Warnings are for the user.
	Warnings []string
}

// Style holds the settings that switch whole sets of defaults. Changing one releases the pins that it made.
type Style struct {
	Naming       string
	SingleLists  bool
	NoInferences bool
}

// Choices is a set of things that the config chose for a kind or a field.
type Choices uint16

// The things that the config can choose.
const (
	ChoseGroup Choices = 1 << iota
	ChoseKind
	ChosePlural
	ChoseVersion
	ChoseExternalName
	ChoseName
	ChosePresence
	ChoseSecret
	ChoseShape
	ChoseReference
)

// Has reports whether c includes any of other.
func (c Choices) Has(other Choices) bool { return c&other != 0 }

// New returns an API without kinds.
func New(d *schema.Descriptor) *API {
	return &API{
		Descriptor:   d,
		KindChoices:  map[naming.Key]Choices{},
		FieldChoices: map[*schema.Field]Choices{},
		FormerNames:  map[*schema.Field]string{},
		Pages:        map[naming.Key]*docs.Page{},
	}
}

// KeyOf returns the key of a kind.
func KeyOf(n schema.Names) naming.Key {
	return naming.Key{Resource: n.Resource, DataSource: n.DataSource}
}

// ParseKey reads TYPE or data.TYPE, and returns what follows a further dot.
func ParseKey(text string) (key naming.Key, rest string) {
	text, key.DataSource = strings.CutPrefix(text, config.DataPrefix)
	key.Resource, rest, _ = strings.Cut(text, ".")
	return key, rest
}

// ByKey indexes the kinds.
func (a *API) ByKey() map[naming.Key]*schema.Kind {
	kinds := make(map[naming.Key]*schema.Kind, len(a.Kinds))
	for _, k := range a.Kinds {
		kinds[KeyOf(k.Names)] = k
	}
	return kinds
}

// Successor returns the field of object that the published field with the given name became, or nil.
func (a *API) Successor(object *schema.Type, name string) *schema.Field {
	if f := object.Field(name); f != nil {
		return f
	}
	if i := slices.IndexFunc(object.Fields, func(f *schema.Field) bool { return a.FormerNames[f] == name }); i >= 0 {
		return object.Fields[i]
	}
	return nil
}

// Upstream returns the provider's schema for a key, or nil.
func Upstream(p *schema.Provider, key naming.Key) *schema.Resource {
	if key.DataSource {
		return p.DataSources[key.Resource]
	}
	return p.Resources[key.Resource]
}

// Input is what an API is made from.
type Input struct {
	Provider *schema.Provider
	Config   *config.Config
	// Docs is the provider's registry docs, or nil.
	Docs *docs.Folder
	// Published is the API in the lock, or nil.
	Published *API
}

// A builder holds the state of one [Build].
type builder struct {
	Input
	api       *API
	kinds     map[naming.Key]*schema.Kind
	published map[naming.Key]*schema.Kind
	inferred  map[naming.Key]infer.References
	// sites are the fields that could have a reference.
	sites     []site
	jsonNames map[string]string
	errs      []error
}

// Build decides the API. Mistakes in the config are reported together, as
// [config.Error] values; the API returned with them does without those
// overrides, and is nil only if the kinds could not be named.
func Build(in Input) (*API, error) {
	b := &builder{Input: in, api: New(Describe(in.Config)), jsonNames: map[string]string{}}
	b.api.Style = Style{
		SingleLists:  in.Config.SingleBlocks == config.ShapeList,
		NoInferences: in.Config.InferReferences != nil && !*in.Config.InferReferences,
	}
	if in.Config.Naming != config.NamingDefault {
		b.api.Style.Naming = in.Config.Naming
	}
	if b.Published == nil {
		b.Published = New(&schema.Descriptor{})
	}
	b.published = b.Published.ByKey()

	b.checkMatches()
	if err := b.selectKinds(); err != nil {
		return nil, errors.Join(append(b.errs, err)...)
	}
	b.kinds = b.api.ByKey()
	b.study()
	b.publishSettings()
	for _, k := range b.api.Kinds {
		b.publishKind(k)
	}
	b.linkReferences()
	for _, k := range b.api.Kinds {
		if b.serveVersions(k); len(k.Versions) > 0 {
			b.api.Descriptor.Converted = append(b.api.Descriptor.Converted, k.File())
		}
	}
	return b.api, errors.Join(b.errs...)
}

func (b *builder) fail(line int, format string, args ...any) {
	if len(b.errs) < config.MaxErrors {
		b.errs = append(b.errs, config.Errorf(line, format, args...))
	}
}

// Describe returns what the config alone says of a provider's descriptor.
func Describe(c *config.Config) *schema.Descriptor {
	root := cmp.Or(c.Group, c.Provider.Name+".crossplane.io")
	first, rest, _ := strings.Cut(root, ".")
	return &schema.Descriptor{
		Format: schema.DescriptorFormat,
		Name:   c.Provider.Name, Source: c.Provider.Source, Version: c.Provider.Version, Binary: c.Provider.Binary,
		Root: root, NamespacedRoot: cmp.Or(c.NamespacedGroup, first+".m."+rest),
	}
}
