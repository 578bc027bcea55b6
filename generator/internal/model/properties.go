package model

import (
	"cmp"

	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
)

// nameProperties names the fields of one object. Configured and pinned names
// come first, then the fields' own, and last those derived from them: a real
// field role_ref keeps roleRef unless a reference was published under it.
func (t *tree) nameProperties(sites []site) {
	for i := range sites {
		s := &sites[i]
		if s.omitted {
			continue
		}
		s.JSON = t.reserve(s, s.override.value.Name, s.pinned.Has(ChoseName), func() string { return s.old.JSON })
		if s.Secret() && s.Configurable() && !s.NoSpec {
			s.SecretRef = t.reserve(s, s.override.value.SecretRef, s.keepsDerived(ChoseSecret), func() string { return s.old.SecretRef })
		} else if !removesReference(s.reference.value) {
			ref, selector := s.fixedReferenceNames()
			t.reserve(s, ref, false, nil)
			t.reserve(s, selector, false, nil)
		}
	}
	for i := range sites {
		if s := &sites[i]; !s.omitted && s.JSON == "" {
			s.JSON = s.names.Claim(t.jsonName(s.Name))
		}
	}
	for i := range sites {
		s := &sites[i]
		// Only an override can say that such a setting is always secret, or never.
		either := t.settings && s.override.value.Sensitive == nil && infer.Credential(s.path, s.Field)
		if (s.Secret() || either) && s.InSpec() && s.SecretRef == "" {
			s.SecretRef = s.names.Claim(s.JSON + "SecretRef")
		}
	}
}

// reserve takes the configured name, or else the pinned one, and returns it. There may be neither.
func (t *tree) reserve(s *site, name string, isPinned bool, pinned func() string) string {
	if name == "" && isPinned {
		name = pinned()
	}
	if name == "" {
		return ""
	}
	if s.names[name] {
		t.fail(cmp.Or(s.override.line, s.reference.line), "%s.%s cannot have the name %s, which a field beside it has", s.owner, s.path, name)
	}
	return s.names.Claim(name)
}

// keepsDerived reports whether a name that follows from the field's own stays as it was published.
func (s *site) keepsDerived(c Choices) bool {
	if name := s.override.value.Name; name != "" {
		return s.pinned.Has(c) && name == s.old.JSON
	}
	return s.pinned.Has(c) && s.pinned.Has(ChoseName)
}

// fixedReferenceNames returns the configured or pinned names of a reference's properties, where it has any.
func (s *site) fixedReferenceNames() (ref, selector string) {
	ref, selector = s.reference.value.Ref, s.reference.value.Selector
	if s.keepsDerived(ChoseReference) && s.old.Reference != nil {
		return cmp.Or(ref, s.old.Reference.Ref), cmp.Or(selector, s.old.Reference.Selector)
	}
	return ref, selector
}

// jsonName remembers [naming.JSON], since a cloud repeats few names many times.
func (b *builder) jsonName(name string) string {
	if b.jsonNames[name] == "" {
		b.jsonNames[name] = naming.JSON(name)
	}
	return b.jsonNames[name]
}
