package manifest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// References and selectors of both scopes decode into the widest ones.
type (
	reference = apis.NamespacedKindReference
	selector  = apis.NamespacedKindSelector
)

// Parameters are an object's forProvider and initProvider, as manifest data.
type Parameters struct {
	For, Init map[string]any
}

// ParametersOf parses an object's parameters.
func ParametersOf(obj *object.Managed) (p Parameters, err error) {
	if p.For, err = value.ParseObject(obj.Spec.ForProvider); err != nil {
		return p, blame("spec.forProvider", err)
	}
	p.Init, err = value.ParseObject(obj.Spec.InitProvider)
	return p, blame("spec.initProvider", err)
}

// ResolveReferences writes into p the values that its references and selectors
// lead to, as Crossplane does: once, unless their policy says always. It reports
// whether that changed p.
func (b Builder) ResolveReferences(ctx context.Context, body *schema.Type, obj *object.Managed, p Parameters) (bool, error) {
	r := resolver{Builder: b, obj: obj}
	resolve := func(f *schema.Field, parent map[string]any) error {
		if f.Reference == nil || parent[f.Reference.Ref] == nil && parent[f.Reference.Selector] == nil {
			return nil
		}
		err := r.field(ctx, f, parent)
		if b.Preview && errors.Is(err, errNotReady) {
			parent[f.JSON] = value.Unknown{}
			return nil
		}
		return err
	}
	if err := EachField(body, p.For, resolve); err != nil {
		return false, blame("spec.forProvider", err)
	}
	err := EachField(body, p.Init, resolve)
	return r.changed, blame("spec.initProvider", err)
}

type resolver struct {
	Builder
	obj     *object.Managed
	changed bool
}

func (r *resolver) set(parent map[string]any, key string, data any) {
	if !reflect.DeepEqual(parent[key], data) {
		parent[key], r.changed = data, true
	}
}

func (r *resolver) field(ctx context.Context, f *schema.Field, parent map[string]any) error {
	names := f.Reference
	many := f.Kind.Sequence() && !f.Single || f.Listed
	given := parent[names.Ref]
	if _, isList := given.([]any); given != nil && !isList {
		given = []any{given}
	}
	refs, err := convert[[]reference](given)
	if err != nil {
		return value.At("."+names.Ref, err)
	}
	sel, err := convert[*selector](parent[names.Selector])
	if err != nil {
		return value.At("."+names.Selector, err)
	}

	reselect := sel != nil && sel.Policy.IsResolvePolicyAlways()
	always := reselect || slices.ContainsFunc(refs, func(ref reference) bool { return ref.Policy.IsResolvePolicyAlways() })
	if list, isList := parent[f.JSON].([]any); !always && parent[f.JSON] != nil && (!isList || len(list) > 0) {
		return nil
	}

	property := names.Ref
	selected := sel != nil && (len(refs) == 0 || reselect)
	if selected {
		property = names.Selector
		if refs, err = r.selectTargets(ctx, f, *sel, many); err != nil {
			return value.At("."+property, err)
		}
	}
	var values []any
	for _, ref := range refs {
		v, err := r.follow(ctx, f, ref)
		if errors.Is(err, errNotReady) && (ref.Policy.IsResolutionPolicyOptional() || selected && sel.Policy.IsResolutionPolicyOptional()) {
			continue
		}
		if err != nil {
			return value.At("."+property, err)
		}
		if !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	if len(values) == 0 {
		return nil
	}
	pick := func(list []any) any {
		if many {
			return list
		}
		return list[0]
	}
	r.set(parent, f.JSON, pick(values))
	if selected {
		written, err := convert[[]any](refs)
		r.set(parent, names.Ref, pick(written))
		return err
	}
	return nil
}

// target returns the kind that a reference means, and its collection.
func (r *resolver) target(f *schema.Field, kind, namespace string) (schema.Target, kube.Ref, error) {
	var known []string
	for _, t := range f.Reference.Targets {
		in := kube.Ref{Resource: object.ResourceOf(r.Descriptor, r.obj.Scope(), t.Names), Namespace: r.obj.Namespace}
		if namespace != "" && r.obj.Scope() == schema.Namespaced {
			in.Namespace = namespace
		}
		if kind == "" || kind == t.Kind || kind == t.Kind+"."+t.Group || kind == t.Kind+"."+in.Group {
			return t, in, nil
		}
		known = append(known, t.Kind+"."+in.Group)
	}
	return schema.Target{}, kube.Ref{}, fmt.Errorf("kind is %q, and must be one of %s", kind, strings.Join(known, ", "))
}

func unreadable(t schema.Target, err error) error {
	if _, ok := errors.AsType[*lookup.NotServedError](err); !ok {
		return unavailable(fmt.Errorf("cannot read the %s: %w", t.Kind, err))
	}
	if t.Package == "" {
		return waiting("%v: install or activate that CRD", err)
	}
	return waiting("%v: install the package %s, and activate that kind", err, t.Package)
}

func (r *resolver) selectTargets(ctx context.Context, f *schema.Field, sel selector, many bool) ([]reference, error) {
	t, in, err := r.target(f, sel.Kind, sel.Namespace)
	if err != nil {
		return nil, err
	}
	matches, err := r.Sources.Select(ctx, in, sel.MatchLabels)
	if err != nil {
		return nil, unreadable(t, err)
	}
	var refs []reference
	for _, m := range matches {
		foreign := sel.MatchControllerRef != nil && *sel.MatchControllerRef && !meta.HaveSameController(r.obj, m)
		if !foreign && m.DeletionTimestamp == nil && (m.UID != r.obj.UID || m.UID == "") {
			refs = append(refs, reference{NamespacedReference: xpv2.NamespacedReference{Name: m.Name, Namespace: sel.Namespace}, TargetKind: sel.TargetKind})
		}
	}
	if len(refs) == 0 && !sel.Policy.IsResolutionPolicyOptional() {
		return nil, waiting("no %s matches", t.Kind)
	}
	slices.SortFunc(refs, func(a, b reference) int { return strings.Compare(a.Name, b.Name) })
	if !many {
		refs = refs[:min(len(refs), 1)]
	}
	return refs, nil
}

// follow returns the scalar that one reference leads to, typed as f is published.
func (r *resolver) follow(ctx context.Context, f *schema.Field, ref reference) (any, error) {
	t, at, err := r.target(f, ref.Kind, ref.Namespace)
	if err != nil {
		return nil, err
	}
	at.Name = ref.Name
	m, err := r.Sources.Managed(ctx, at)
	if err != nil {
		return nil, unreadable(t, err)
	}
	if err := ready(m, t.Kind, at); err != nil {
		return nil, err
	}
	var data any = meta.GetExternalName(m)
	if t.Path != "" {
		if data, err = fieldOf(m, "status.atProvider."+t.Path); err != nil {
			return nil, err
		}
	}
	if data == "" {
		return nil, waiting("%s %s has no value to refer to yet", t.Kind, at)
	}
	if prefix := f.Reference.Prefix; prefix != "" {
		data = fmt.Sprint(prefix, data)
	}
	leaf := &schema.Field{API: schema.API{JSON: f.JSON, As: f.As}, Optional: true, Type: *f.Innermost()}
	v, err := value.Decoder{View: value.Whole}.Decode(&leaf.Type, leaf.Cty(), data)
	if err == nil && v.Type() != cty.String && v.Type() != cty.Number && v.Type() != cty.Bool {
		err = errors.New("a scalar is needed")
	}
	if err != nil {
		return nil, fmt.Errorf("the value of %s %s does not fit: %w", t.Kind, at, err)
	}
	_, data = value.Encoder{View: value.Whole}.Field(leaf, v)
	return data, nil
}

func ready(m *object.Managed, kind string, at kube.Ref) error {
	if m == nil {
		return waiting("%s %s does not exist", kind, at)
	}
	if !m.Is(xpv2.TypeReady) {
		return waiting("%s %s is not ready", kind, at)
	}
	return nil
}
