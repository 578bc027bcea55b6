package model

import (
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// serveVersions carries the versions that alsoServe names over from the published API.
func (b *builder) serveVersions(k *schema.Kind) {
	key := KeyOf(k.Names)
	var wanted []config.Text
	broad := false
	for e := range b.overrides(key) {
		if e.Value.AlsoServe != nil {
			wanted, broad = e.Value.AlsoServe, e.Key.IsPattern()
		}
	}
	var published []*schema.Version
	old := b.published[key]
	if old != nil {
		published = append(slices.Clone(old.Versions), &schema.Version{Name: old.Version, Body: old.Schema.Body})
	}
	for _, name := range wanted {
		named := func(v *schema.Version) bool { return v.Name == name.Value }
		switch i := slices.IndexFunc(published, named); {
		case slices.ContainsFunc(k.Versions, named):
		case i >= 0 && name.Value != k.Version:
			v := &schema.Version{Name: name.Value, Body: published[i].Body.Clone(), Renamed: map[string]string{}}
			b.align(v, published[i], v.Body, k.Schema.Body, "")
			k.Versions = append(k.Versions, v)
		case broad:
		case name.Value == k.Version:
			b.fail(name.Line, "%s: %s is the stored version; set version to a newer one to serve both", key, name.Value)
		default:
			b.fail(name.Line, "%s: cannot serve %s, which ramjet.lock does not have", key, name.Value)
		}
	}
	slices.SortFunc(k.Versions, func(a, b *schema.Version) int { return strings.Compare(a.Name, b.Name) })
}

// align ties the fields of object, in version v, to their counterparts in
// stored, which may be nil. Was is the version as it was published.
func (b *builder) align(v, was *schema.Version, object, stored *schema.Type, prefix string) {
	for _, f := range object.Fields {
		path := prefix + f.Name
		var now *schema.Field
		name := was.Counterpart(path)
		if stored != nil {
			now = b.api.Successor(stored, name)
		}
		var inner *schema.Type
		if now != nil {
			name, inner, f.Description = now.Name, now.Innermost(), now.Description
			if now.Secret() && !f.Secret() {
				hide(f, object)
			}
		}
		if name != f.Name {
			v.Renamed[path] = name
		}
		if f.Reference != nil {
			f.Reference = b.renamedReference(*f.Reference)
		}
		b.align(v, was, f.Innermost(), inner, path+".")
	}
}

// hide turns a field of an earlier version into a secret, so that no version shows it.
func hide(f *schema.Field, object *schema.Type) {
	f.Sensitive, f.Reference = true, nil
	if !f.InSpec() {
		return
	}
	names := naming.Namespace{}
	for _, sibling := range object.Fields {
		names[sibling.JSON], names[sibling.SecretRef] = true, true
		if r := sibling.Reference; r != nil {
			names[r.Ref], names[r.Selector] = true, true
		}
	}
	f.SecretRef = names.Claim(f.JSON + "SecretRef")
}

// renamedReference returns r with the targets that still exist, or nil if none does.
func (b *builder) renamedReference(r schema.Reference) *schema.Reference {
	if r.Targets = b.pinnedTargets(r.Targets); len(r.Targets) == 0 {
		return nil
	}
	return &r
}
