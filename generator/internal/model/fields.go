package model

import (
	"cmp"
	"slices"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// rules are the overrides under one entry of resources.
type rules[T any] struct {
	entries config.Entries[T]
	// broad says that the entry is a pattern.
	broad bool
}

// An override is what the config says of one field.
type override[T any] struct {
	value T
	// line is that of the strongest entry, or 0 if there is none.
	line int
	// broad overrides come from patterns alone, and pass over fields that they do not suit.
	broad bool
}

func lookup[T any](all []rules[T], path string, merge func(strong, weak T) T) override[T] {
	o := override[T]{broad: true}
	for _, r := range all {
		for e := range r.entries.Matching(path) {
			o = override[T]{merge(e.Value, o.value), e.Key.Line, o.broad && (r.broad || e.Key.IsPattern())}
		}
	}
	return o
}

func mergeFields(strong, weak config.Field) config.Field {
	return config.Field{
		Name: cmp.Or(strong.Name, weak.Name), Omit: cmp.Or(strong.Omit, weak.Omit),
		StatusOnly: cmp.Or(strong.StatusOnly, weak.StatusOnly), Sensitive: cmp.Or(strong.Sensitive, weak.Sensitive),
		SecretRef: cmp.Or(strong.SecretRef, weak.SecretRef), ClusterOnly: cmp.Or(strong.ClusterOnly, weak.ClusterOnly),
		Shape: cmp.Or(strong.Shape, weak.Shape), Type: cmp.Or(strong.Type, weak.Type),
		RenamedFrom: cmp.Or(strong.RenamedFrom, weak.RenamedFrom), Description: cmp.Or(strong.Description, weak.Description),
	}
}

func mergeReferences(strong, weak config.Reference) config.Reference {
	if strong.To == nil {
		strong.To = weak.To
	}
	return config.Reference{
		To: strong.To, Ref: cmp.Or(strong.Ref, weak.Ref), Selector: cmp.Or(strong.Selector, weak.Selector),
		Prefix: cmp.Or(strong.Prefix, weak.Prefix),
	}
}

// A tree fills in the API of every field of one kind, or of the provider's settings.
type tree struct {
	*builder
	owner string
	// kind is nil for settings and list filters.
	kind       *schema.Kind
	settings   bool
	fields     []rules[config.Field]
	references []rules[config.Reference]
	// nameField is the top-level field that the external name sets.
	nameField string
	// newVersion says that the API version is new, so that shapes start afresh.
	newVersion bool
}

// A site is a field with everything that decides its API.
type site struct {
	*schema.Field
	owner, path string
	override    override[config.Field]
	reference   override[config.Reference]
	// old is the field in the published API, or nil; pinned is what of it still holds.
	old     *schema.Field
	pinned  Choices
	omitted bool
	// inferred is what the default rules say that the field refers to.
	inferred []infer.Target
	// names holds the property names that are taken in the field's object.
	names naming.Namespace
}

// publish decides the fields inside typ, which was published as old. Visible
// says whether manifests can set them by name.
func (t *tree) publish(typ, old *schema.Type, prefix string, visible bool) {
	object := typ.Innermost()
	for _, elem := range object.Elems {
		t.publish(elem, nil, prefix, false)
	}
	if len(object.Fields) == 0 {
		return
	}
	sites := make([]site, len(object.Fields))
	names := make(naming.Namespace, len(sites))
	for i, f := range object.Fields {
		s := &sites[i]
		*s = site{Field: f, owner: t.owner, path: prefix + f.Name, names: names}
		s.override = lookup(t.fields, s.path, mergeFields)
		s.reference = lookup(t.references, s.path, mergeReferences)
		t.findPublished(s, object, old)
		t.decide(s, prefix == "", visible)
	}
	t.nameProperties(sites)
	for _, s := range sites {
		settable := visible && s.InSpec() && !s.Secret()
		if settable && t.kind != nil && (s.Kind.Scalar() || s.Kind.Sequence() && s.Elem.Kind.Scalar()) {
			s.inferred = t.inferred[KeyOf(t.kind.Names)][s.path]
			if s.inferred != nil || s.reference.line != 0 || s.old != nil && s.old.Reference != nil {
				t.sites = append(t.sites, s)
			}
		} else if !s.reference.broad && !removesReference(s.reference.value) {
			t.fail(s.reference.line, "%s.%s cannot have a reference: it must be in the spec, not sensitive, and a scalar or a list of scalars", s.owner, s.path)
		}
		var inner *schema.Type
		if s.old != nil {
			inner = &s.old.Type
		}
		if in := s.Innermost(); len(in.Fields)+len(in.Elems) > 0 {
			t.publish(in, inner, s.path+".", settable)
		}
	}
}

// findPublished sets s.old and s.pinned.
func (t *tree) findPublished(s *site, object, old *schema.Type) {
	former := s.override.value.RenamedFrom
	if former != "" && object.Field(former) != nil {
		t.refuse(s, "is not renamed from %s, which the provider still has", former)
		return
	}
	if old == nil {
		return
	}
	old = old.Innermost()
	pinnable := ChoseName | ChosePresence | ChoseSecret | ChoseShape | ChoseReference
	if s.old = old.Field(s.Name); s.old == nil && former != "" {
		if s.old = old.Field(former); s.old == nil {
			t.refuse(s, "is not renamed from %s, which was never published%s", former, fieldHint(old, former))
			return
		}
		t.api.FormerNames[s.Field] = former
		if t.newVersion {
			pinnable = ChosePresence | ChoseSecret
		}
	}
	if s.old == nil {
		return
	}
	restyled := t.newVersion || t.Published.Style.SingleLists != t.api.Style.SingleLists
	s.pinned = pinnable &^ t.Published.FieldChoices[s.old] &^ choice(restyled, ChoseShape) &^
		choice(t.api.Style.NoInferences, ChoseReference)
}

// refuse reports an override that does not suit its field.
func (t *tree) refuse(s *site, format string, args ...any) {
	if !s.override.broad {
		t.fail(s.override.line, "%s.%s "+format, append([]any{s.owner, s.path}, args...)...)
	}
}

// decide settles everything about a field but its names and its reference.
func (t *tree) decide(s *site, top, visible bool) {
	o := s.override.value
	s.Description = cmp.Or(o.Description, s.Description)
	if o.ClusterOnly != nil {
		s.ClusterOnly, s.MaybeFile = *o.ClusterOnly, false
	}
	chose := t.decidePresence(s, top, visible) | t.decideSecret(s, top) | t.decideShape(s) |
		choice(o.Name != "", ChoseName) | choice(s.reference.line != 0, ChoseReference)
	if chose != 0 {
		t.api.FieldChoices[s.Field] = chose
	}
}

func (t *tree) decidePresence(s *site, top, visible bool) Choices {
	// Credentials may supply a setting, and a hidden block needs none of its fields.
	needed := s.Required && !t.settings && visible
	switch {
	case needed:
	case s.pinned.Has(ChosePresence):
		s.omitted, s.NoSpec = s.old.JSON == "", s.old.NoSpec
	case top && t.kind != nil:
		s.omitted = isTimeouts(s.Field)
		s.NoSpec = s.Name == "id" && s.Optional && !t.kind.DataSource
	}
	isName := top && s.Name == t.nameField
	s.NoSpec = s.NoSpec || isName

	o := s.override.value
	if needed && !isName && (isSet(o.Omit) || isSet(o.StatusOnly)) {
		t.refuse(s, "is required, so it cannot leave the spec unless it is externalName.field")
		return 0
	}
	if o.Omit != nil {
		s.omitted = *o.Omit
	}
	if o.StatusOnly != nil {
		s.NoSpec = *o.StatusOnly
	}
	return choice(isName || o.Omit != nil || o.StatusOnly != nil, ChosePresence)
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// isTimeouts reports whether f is the block that spec.lifecycle.timeouts replaces.
func isTimeouts(f *schema.Field) bool {
	operations := []string{"create", "read", "update", "delete", "default"}
	return f.Name == "timeouts" && f.Kind == schema.Object &&
		!slices.ContainsFunc(f.Fields, func(op *schema.Field) bool { return !slices.Contains(operations, op.Name) })
}

func (t *tree) decideSecret(s *site, top bool) Choices {
	switch {
	case s.Secret():
	case s.pinned.Has(ChoseSecret):
		s.Sensitive = s.old.Secret()
	default:
		s.Sensitive = infer.SecretOutput(s.Field)
	}
	o := s.override.value
	if o.Sensitive == nil && o.SecretRef == "" {
		return 0
	}
	sensitive := o.Sensitive == nil || *o.Sensitive
	switch {
	case !sensitive && s.WriteOnly:
		t.refuse(s, "is write-only, so it always comes from a Secret")
	case sensitive && top && t.kind != nil && s.Name == t.kind.ExternalName.Field:
		t.refuse(s, "is the external name, so it cannot be sensitive")
	default:
		s.Sensitive = sensitive
		return ChoseSecret
	}
	return 0
}

func (t *tree) decideShape(s *site) Choices {
	if s.Kind.Sequence() && s.MaxItems == 1 && s.Elem.Kind == schema.Object {
		s.Single = !t.api.Style.SingleLists
		if s.pinned.Has(ChoseShape) {
			s.Single = !IsList(s.old)
		}
	}
	// Server-side apply drops a set once it is emptied, which will not do where unset means something else.
	// Once published that way it stays so, since manifests may repeat an item.
	if s.Kind == schema.Set && s.Elem.Kind.Scalar() && s.Configurable() {
		s.Atomic = s.Required || s.Computed || s.old != nil && s.old.Atomic
	}
	o := s.override.value
	if o.Shape != "" {
		s.Single = o.Shape == config.ShapeObject && s.Kind.Sequence()
		s.Listed = o.Shape == config.ShapeList && !s.Kind.Sequence()
	}
	switch as, kind := schema.TypeKind(o.Type), s.Innermost().Kind; {
	case as == "" || as == kind:
	case kind.Scalar():
		s.As = as
	default:
		t.refuse(s, "holds no strings, numbers or bools, so it cannot have type %s", as)
	}
	return choice(o.Shape != "", ChoseShape)
}

// IsList reports whether manifests show f as a list.
func IsList(f *schema.Field) bool { return f.Listed || f.Kind.Sequence() && !f.Single }

// IsInteger reports whether f's numbers are known to be whole.
func IsInteger(f *schema.Field) bool { return f.Hints != nil && f.Hints.Integer }
