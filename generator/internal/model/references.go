package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// linkReferences gives each field that can have one its reference. It runs
// after every kind has its field names, which targets are spelled in.
func (b *builder) linkReferences() {
	unselected := 0
	for i := range b.sites {
		s := &b.sites[i]
		var targets []schema.Target
		switch o := s.reference.value; {
		case removesReference(o):
		case len(o.To) > 0:
			targets = b.configuredTargets(s)
			if len(targets) == 0 {
				unselected++
			}
		case s.pinned.Has(ChoseReference) && s.old.Reference != nil:
			targets = b.pinnedTargets(s.old.Reference.Targets)
		default:
			targets = b.inferredTargets(s)
			if len(targets) == 0 && !s.reference.broad {
				b.fail(s.reference.line, "%s.%s: no target is inferred, so the reference needs to", s.owner, s.path)
			}
		}
		if len(targets) > 0 {
			s.Reference = s.nameReference(targets)
			b.api.References++
		}
	}
	if unselected > 0 {
		b.api.Warnings = append(b.api.Warnings, fmt.Sprintf("%d configured references are left out, because their targets are not generated", unselected))
	}
}

func removesReference(r config.Reference) bool {
	return len(r.To) > 0 && r.To[0].Value == config.NoReference
}

// inferredTargets returns the targets that the default rules give a field.
func (b *builder) inferredTargets(s *site) []schema.Target {
	var targets []schema.Target
	for _, to := range s.inferred {
		if k := b.kinds[naming.Key{Resource: to.Resource}]; k != nil {
			if t, ok := attributeTarget(k, to.Attribute); ok {
				targets = append(targets, t)
			}
		}
	}
	return targets
}

// attributeTarget is [TargetOf], but uses the external name where that is the attribute.
func attributeTarget(k *schema.Kind, path string) (schema.Target, bool) {
	if path == nameAttribute(k) && k.ExternalName.Prefix == "" {
		path = ""
	}
	return TargetOf(k, path)
}

// nameAttribute returns the attribute that a kind's external name equals, if there is one.
func nameAttribute(k *schema.Kind) string {
	if k.ExternalName == (schema.ExternalName{}) && !k.DataSource && k.Schema.Body.Field("id") != nil {
		return "id"
	}
	return k.ExternalName.Field
}

func (s *site) nameReference(targets []schema.Target) *schema.Reference {
	r := &schema.Reference{Targets: targets, Prefix: s.reference.value.Prefix}
	r.Ref, r.Selector = s.fixedReferenceNames()
	ref, selector := naming.Ref(s.JSON, IsList(s.Field))
	if r.Ref == "" {
		r.Ref = s.names.Claim(ref)
	}
	if r.Selector == "" {
		r.Selector = s.names.Claim(selector)
	}
	return r
}

func (b *builder) configuredTargets(s *site) []schema.Target {
	var targets []schema.Target
	for _, to := range s.reference.value.To {
		key, path := ParseKey(to.Value)
		k := b.kinds[key]
		if k == nil || path != "" && k.Schema.Body.Find(path) == nil {
			continue // It is not selected, or checkMatches has reported it.
		}
		target, ok := TargetOf(k, path)
		switch {
		case !ok:
			b.fail(to.Line, "%s.%s cannot refer to %s: it must be in status.atProvider, not sensitive, and not inside a list", s.owner, s.path, to.Value)
		case slices.ContainsFunc(targets, func(t schema.Target) bool { return t.Names == k.Names }):
			b.fail(to.Line, "%s.%s refers to %s twice", s.owner, s.path, key)
		default:
			targets = append(targets, target)
		}
	}
	return targets
}

// TargetOf returns the target for a dotted Terraform path of a kind, or for its
// external name if path is empty. It fails if status does not show the value.
func TargetOf(k *schema.Kind, path string) (schema.Target, bool) {
	var steps []string
	for object := k.Schema.Body; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, ".")
		f := object.Field(name)
		if f == nil || !f.InStatus() || path != "" && (IsList(f) || f.Kind == schema.Map) {
			return schema.Target{}, false
		}
		steps, object = append(steps, f.JSON), f.Innermost()
	}
	return schema.Target{Names: k.Names, Path: strings.Join(steps, ".")}, true
}

// pinnedTargets returns the published targets that still exist, under their present names.
func (b *builder) pinnedTargets(published []schema.Target) []schema.Target {
	var targets []schema.Target
	for _, old := range published {
		if t, ok := b.api.Follow(old, b.published[KeyOf(old.Names)], b.kinds[KeyOf(old.Names)]); ok {
			targets = append(targets, t)
		}
	}
	return targets
}

// Follow returns what a published target, whose kind was old and is now k, has become.
func (a *API) Follow(target schema.Target, old, k *schema.Kind) (schema.Target, bool) {
	if old == nil || k == nil {
		return schema.Target{}, false
	}
	if target.Path == "" && old.ExternalName != k.ExternalName {
		// The field must go on getting the value that it got.
		return attributeTarget(k, nameAttribute(old))
	}
	var path []string
	was, now := old.Schema.Body, k.Schema.Body
	for step := range strings.FieldsFuncSeq(target.Path, func(r rune) bool { return r == '.' }) {
		i := slices.IndexFunc(was.Fields, func(f *schema.Field) bool { return f.JSON == step })
		if i < 0 {
			return schema.Target{}, false
		}
		f := a.Successor(now, was.Fields[i].Name)
		if f == nil {
			return schema.Target{}, false
		}
		path, was, now = append(path, f.Name), was.Fields[i].Innermost(), f.Innermost()
	}
	return TargetOf(k, strings.Join(path, "."))
}
