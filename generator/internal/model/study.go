package model

import (
	"github.com/ramjet-io/ramjet/generator/internal/docs"
	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/generator/internal/parallel"
	"github.com/ramjet-io/ramjet/schema"
)

// findings is what the docs and the default rules say of one kind.
type findings struct {
	page       *docs.Page
	references infer.References
	warning    error
}

// study gives each kind a body of its own, and applies the docs and inference to it.
func (b *builder) study() {
	var catalog *infer.Catalog
	if !b.api.Style.NoInferences {
		catalog = infer.NewCatalog(b.Provider.Resources)
	}
	all := make([]findings, len(b.api.Kinds))
	_ = parallel.Each(len(all), func(i int, _ *[]byte) error { // Nothing fails.
		all[i] = b.studyKind(b.api.Kinds[i], catalog)
		return nil
	})
	b.inferred = make(map[naming.Key]infer.References, len(all))
	for i, found := range all {
		key := KeyOf(b.api.Kinds[i].Names)
		b.api.Pages[key], b.inferred[key] = found.page, found.references
		if found.warning != nil {
			b.api.Warnings = append(b.api.Warnings, found.warning.Error())
		}
	}
}

func (b *builder) studyKind(k *schema.Kind, catalog *infer.Catalog) (found findings) {
	key, body := KeyOf(k.Names), k.Schema.Body.Clone()
	k.Schema.Body = body
	if b.Docs != nil {
		found.page, found.warning = b.Docs.Read(key)
	}
	var documented infer.References
	if found.page != nil {
		found.page.Describe(k.Schema)
		documented = found.page.References()
	}
	if catalog != nil {
		found.references = catalog.References(key, body, documented)
	}
	markClusterOnly(body, func(path []*schema.Field) infer.Reach { return infer.FieldReach(body, path) })
	return found
}

func markClusterOnly(body *schema.Type, reach func(path []*schema.Field) infer.Reach) {
	body.Walk(func(path []*schema.Field) bool {
		f := path[len(path)-1]
		r := reach(path)
		f.ClusterOnly, f.MaybeFile = r == infer.ReachAlways, r == infer.ReachIfLocal
		return !f.ClusterOnly
	})
}
