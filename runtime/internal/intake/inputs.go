package intake

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/minimal"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// The limits of spec.valuesFrom.
	maxValuesFrom = 64
	maxToField    = 256
	// minGenerated keeps short secrets, which other values equal by chance, from hiding those.
	minGenerated = 12
)

// outputs returns the secrets in state that only the provider can have made.
func outputs(body *schema.Type, v cty.Value) []string {
	var texts []string
	value.VisitSecrets(body, v, func(_ value.Path, f *schema.Field, v cty.Value) {
		if !f.Configurable() {
			value.Leaves(v, func(text string) { texts = append(texts, text) })
		}
	})
	return texts
}

func (b *batch) noteGenerated(body *schema.Type, v cty.Value) {
	for _, text := range outputs(body, v) {
		if len(text) >= minGenerated {
			b.generated[text] = true
		}
	}
}

// privatePaths returns the places that hold secrets although the schema does not say so.
func (b *batch) privatePaths(f *found) []value.Path {
	body := f.resource.Body
	paths := slices.Clone(f.sensitive)
	if slices.ContainsFunc(paths, func(p value.Path) bool { return len(p) == 0 }) {
		for _, field := range body.Fields {
			paths = append(paths, value.Path{field.Name})
		}
	}
	if len(b.generated) > 0 {
		value.Visit(body, f.object.Value, func(path value.Path, field *schema.Field, v cty.Value) bool {
			if field.Innermost().Kind != schema.Object {
				repeats := false
				value.Leaves(v, func(text string) { repeats = repeats || b.generated[text] })
				if repeats {
					paths = append(paths, path)
				}
			}
			return !field.Secret()
		})
	}
	return slices.DeleteFunc(paths, func(p value.Path) bool {
		fields := p.Fields(body)
		return len(fields) == 0 || slices.ContainsFunc(fields, (*schema.Field).Secret)
	})
}

// inputs moves one object's secret values into Secrets.
type inputs struct {
	Options
	owner   *entry
	secrets []*corev1.Secret
	// shared is the Secret for values that take a key each.
	shared *corev1.Secret
}

// secretName has the Terraform type in it, since the objects of all providers share a namespace.
func (e *entry) secretName(purpose string) string {
	return e.name + "." + slug(e.kind.Resource) + "." + purpose
}

func (in *inputs) newSecret(purpose string) *corev1.Secret {
	s := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: in.secretNamespace(), Name: in.owner.secretName(purpose)}, Data: map[string][]byte{}}
	in.secrets = append(in.secrets, s)
	return s
}

// key stores manifest data as a Secret's key holds it, and returns the reference to it.
func (in *inputs) key(name string, t *schema.Type, data any) map[string]any {
	if in.shared == nil {
		in.shared = in.newSecret("inputs")
	}
	key := value.SecretKey(strings.TrimSuffix(name, "]"))
	if in.shared.Data[key] != nil {
		// No field's name starts with a dash.
		key = value.SecretKey("-" + strconv.Itoa(len(in.shared.Data)) + "." + name)
	}
	in.shared.Data[key] = payload(t, data)
	ref := in.secretRef(in.shared.Name)
	ref["key"] = key
	return ref
}

func payload(t *schema.Type, data any) []byte {
	if text, ok := data.(string); ok && t.Kind != schema.Dynamic {
		return append([]byte{}, text...)
	}
	// Manifest data always marshals.
	text, _ := json.Marshal(data)
	return text
}

var whole = value.Encoder{View: value.Whole}

// secretField returns the reference that stands for a secret field.
func (in *inputs) secretField(f *schema.Field, v cty.Value) any {
	_, data := whole.Field(f, v)
	if data == nil {
		return nil
	}
	switch f.SecretShape() {
	case schema.SecretKeys:
		refs := []any{}
		if !f.Kind.Scalar() {
			data = unlisted(f, data)
		}
		for i, item := range data.([]any) {
			refs = append(refs, in.key(f.JSON+"."+strconv.Itoa(i), f.Innermost(), item))
		}
		return refs
	case schema.WholeSecret:
		s := in.newSecret("inputs-" + strconv.Itoa(len(in.secrets)+1))
		for key, item := range unlisted(f, data).(map[string]any) {
			s.Data[key] = payload(f.Elem, item)
		}
		return in.secretRef(s.Name)
	default:
		return in.key(f.JSON, held(f), unlisted(f, data))
	}
}

// held returns the type of what a single key holds for a field.
func held(f *schema.Field) *schema.Type {
	if f.Single {
		return f.Elem
	}
	return &f.Type
}

// unlisted returns a field's data as a single key holds it.
func unlisted(f *schema.Field, data any) any {
	if list, ok := data.([]any); ok && f.Listed && f.Kind != schema.Dynamic && f.Kind != schema.Tuple {
		return list[0]
	}
	return data
}

// fill puts the parameters into a spec.
func (in *inputs) fill(spec map[string]any, body *schema.Type, reduced minimal.Result, private []value.Path) {
	config := reduced.Config
	// A secret map whose keys no Secret can have goes into one key as JSON.
	value.VisitSecrets(body, config, func(path value.Path, f *schema.Field, v cty.Value) {
		if f.SecretShape() != schema.WholeSecret {
			return
		}
		for key := range v.AsValueMap() {
			if len(validation.IsConfigMapKey(key)) > 0 {
				private = append(private, path)
				return
			}
		}
	})
	var sources []any
	for _, path := range fillable(body, config, private) {
		fields := path.Fields(body)
		data := whole.At(body, path, path.Get(config))
		config = path.Replace(config, func(v cty.Value) cty.Value { return cty.NullVal(v.Type()) })
		if data == nil || slices.Contains(reduced.Initial, fields[0]) || slices.ContainsFunc(fields, func(f *schema.Field) bool { return !f.InSpec() }) {
			continue
		}
		last, name := fields[len(fields)-1], toField(body, path)
		t := last.Innermost()
		if path[len(path)-1] == last.Name {
			t, data = held(last), unlisted(last, data)
		}
		sources = append(sources, map[string]any{"toField": name, "secretKeyRef": in.key(name, t, data)})
	}
	if sources != nil {
		spec["valuesFrom"] = sources
	}

	enforced, initial := value.Encoder{Secret: in.secretField}.Object(body, config), map[string]any{}
	dropEmptyBlocks(body, enforced)
	for _, f := range reduced.Initial {
		if name := value.SpecName(f); enforced[name] != nil {
			initial[name] = enforced[name]
			delete(enforced, name)
		}
	}
	if spec["forProvider"] = enforced; len(initial) > 0 {
		spec["initProvider"] = initial
	}
}

func dropEmptyBlocks(body *schema.Type, data map[string]any) {
	// The visit never fails.
	_ = manifest.EachField(body, data, func(f *schema.Field, parent map[string]any) error {
		list, isList := parent[f.JSON].([]any)
		entries, isMap := parent[f.JSON].(map[string]any)
		if f.IsBlock() && (isList && len(list) == 0 || isMap && f.Kind == schema.Map && len(entries) == 0) {
			delete(parent, f.JSON)
		}
		return nil
	})
}

func toField(body *schema.Type, path value.Path) string {
	name := path.Name(body)
	fields := path.Fields(body)
	last := fields[len(fields)-1]
	if last.Secret() {
		return strings.TrimSuffix(name, last.SecretRef) + last.JSON
	}
	if last.Listed {
		return strings.TrimSuffix(name, "[0]")
	}
	return name
}

// fillable widens the paths that config sets to ones that spec.valuesFrom can fill, none inside another.
func fillable(body *schema.Type, config cty.Value, private []value.Path) []value.Path {
	var paths []value.Path
	for _, path := range private {
		path = path[:reach(body, path)]
		for len(path) > 1 && !spellable(body, path) {
			path = path[:reach(body, path[:len(path)-1])]
		}
		if !path.Get(config).IsNull() {
			paths = append(paths, path)
		}
	}
	if paths = outermost(paths); len(paths) > maxValuesFrom {
		for i := range paths {
			paths[i] = paths[i][:1]
		}
	}
	return outermost(paths)
}

func outermost(paths []value.Path) []value.Path {
	slices.SortFunc(paths, slices.Compare)
	var kept []value.Path
	for _, path := range paths {
		if len(kept) == 0 || !path.HasPrefix(kept[len(kept)-1]) {
			kept = append(kept, path)
		}
	}
	return kept
}

// reach returns how many steps of path lead to a field or a map's entry that keeps its place when it is taken out.
func reach(t *schema.Type, path value.Path) int {
	steps := 0
	for i, step := range path {
		if t == nil || t.Kind != schema.Object && t.Kind != schema.Map && t.Kind != schema.List {
			break
		}
		keyed := t.Kind != schema.List
		var f *schema.Field
		if t, f = value.Step(t, step); keyed && t != nil {
			steps = i + 1
		}
		if f != nil && f.Listed {
			break
		}
	}
	return steps
}

func spellable(body *schema.Type, path value.Path) bool {
	name := toField(body, path)
	_, back, err := manifest.SpecPath(body, name)
	return err == nil && len(name) <= maxToField && slices.Equal(back, path)
}
