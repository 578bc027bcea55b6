package lifecycle

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"pgregory.net/rapid"

	st "github.com/ramjet-io/ramjet/runtime/internal/schematest"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
	"github.com/ramjet-io/ramjet/schema"
)

// A sample is one value as a user writes it, and as the state file and the
// status must then show it. All three are drawn together, without the code under test.
type sample struct{ spec, state, status any }

// An unordered is a set, whose items may come in any order.
type unordered []any

// A drawer draws samples. In clear mode it is inside a Secret's payload.
type drawer struct {
	t       *rapid.T
	secrets map[string]any
	clear   bool
}

func (d drawer) object(t *schema.Type, blank bool) sample {
	spec, stored, status := map[string]any{}, map[string]any{}, map[string]any{}
	for _, f := range t.Fields {
		s := d.absent(f)
		if !blank && f.InSpec() && st.Pick(d.t, true, true, true, false) {
			inner := d
			inner.clear = d.clear || f.Secret()
			s = inner.field(f)
		}
		stored[f.Name] = s.state
		if s.status != nil && !f.Secret() {
			status[f.JSON] = s.status
		}
		if s.spec != nil && f.Secret() && !d.clear {
			name := fmt.Sprint("secret-", len(d.secrets))
			d.secrets[name], spec[f.SecretRef] = s.spec, name
		} else if s.spec != nil {
			spec[f.JSON] = s.spec
		}
	}
	return sample{spec, stored, status}
}

func (d drawer) absent(f *schema.Field) (s sample) {
	switch {
	case f.Form == schema.GroupBlock:
		s = d.object(&f.Type, true)
	case f.Form == schema.Block && f.Kind == schema.Map:
		s = sample{state: map[string]any{}, status: map[string]any{}}
	case f.Form == schema.Block && f.Single:
		s = sample{state: []any{}}
	case f.Form == schema.Block && f.Kind.Sequence():
		s = sample{state: []any{}, status: []any{}}
	}
	if s.spec = nil; f.Listed && s.status != nil {
		s.status = []any{s.status}
	}
	return s
}

func (d drawer) field(f *schema.Field) sample {
	if f.Single {
		s := d.value(f.Elem, f.As)
		return sample{s.spec, []any{s.state}, s.status}
	}
	s := d.value(&f.Type, f.As)
	if f.Listed {
		return sample{[]any{s.spec}, s.state, []any{s.status}}
	}
	return s
}

func (d drawer) value(t *schema.Type, as schema.TypeKind) sample {
	switch t.Kind {
	case schema.Object:
		return d.object(t, false)
	case schema.List, schema.Set, schema.Tuple:
		return d.array(t, as)
	case schema.Map:
		spec, stored, status := map[string]any{}, map[string]any{}, map[string]any{}
		for range st.Pick(d.t, 1, 0, 3) {
			key, s := st.Text(d.t), d.value(t.Elem, as)
			spec[key], stored[key], status[key] = s.spec, s.state, s.status
		}
		return sample{spec, stored, status}
	case schema.Dynamic:
		v := st.JSON(d.t, 2)
		return sample{v, typed(v), v}
	}
	v := st.Scalar(d.t, t.Kind)
	if as == schema.String {
		return sample{fmt.Sprint(v), v, fmt.Sprint(v)}
	}
	return sample{v, v, v}
}

func (d drawer) array(t *schema.Type, as schema.TypeKind) sample {
	elems := t.Elems
	if t.Elem != nil {
		elems = slices.Repeat([]*schema.Type{t.Elem}, st.Pick(d.t, 1, 0, 3))
	}
	spec, stored, status := []any{}, []any{}, []any{}
	for _, elem := range elems {
		s := d.value(elem, as)
		if spec = append(spec, s.spec); t.Kind != schema.Set || !slices.ContainsFunc(stored, func(x any) bool { return matches(x, plain(s.state)) }) {
			stored, status = append(stored, s.state), append(status, s.status)
		}
	}
	if t.Kind != schema.Set {
		return sample{spec, stored, status}
	}
	if len(spec) > 0 && st.Pick(d.t, false, true) {
		spec = append(spec, spec[0])
	}
	return sample{append([]any{}, rapid.Permutation(spec).Draw(d.t, "order")...), unordered(stored), unordered(status)}
}

// typed returns a dynamic value as a state file has it: beside its type.
func typed(v any) any {
	var typeOf func(any) any
	typeOf = func(v any) any {
		switch v := v.(type) {
		case nil:
			return "dynamic"
		case string:
			return "string"
		case bool:
			return "bool"
		case []any:
			elems := []any{}
			for _, e := range v {
				elems = append(elems, typeOf(e))
			}
			return []any{"tuple", elems}
		case map[string]any:
			attrs := map[string]any{}
			for key, e := range v {
				attrs[key] = typeOf(e)
			}
			return []any{"object", attrs}
		default:
			return "number"
		}
	}
	return map[string]any{"value": v, "type": typeOf(v)}
}

// plain returns data after a trip through JSON text.
func plain(data any) any {
	text, err := json.Marshal(data)
	if err == nil {
		data, err = value.ParseJSON(text)
	}
	if err != nil {
		panic(err)
	}
	return data
}

func matches(want, got any) bool {
	list, isList := got.([]any)
	switch want := want.(type) {
	case map[string]any:
		entries, ok := got.(map[string]any)
		return ok && maps.EqualFunc(want, entries, matches)
	case []any:
		return isList && slices.EqualFunc(want, list, matches)
	case unordered:
		left := slices.Clone(list)
		for _, item := range want {
			i := slices.IndexFunc(left, func(x any) bool { return matches(item, x) })
			if i < 0 {
				return false
			}
			left = slices.Delete(left, i, i+1)
		}
		return isList && len(left) == 0
	default:
		return want == got
	}
}

func TestValuesSurviveFromManifestToStatus(t *testing.T) {
	st.Check(t, 2000, func(t *rapid.T) {
		check := func(step string, err error) {
			if err != nil {
				t.Fatalf("%s: %v", step, err)
			}
		}
		descriptor, err := json.Marshal(schema.Kind{Schema: &schema.Resource{Body: st.Body(t)}})
		check("encode the descriptor", err)
		t.Logf("descriptor: %s", descriptor)
		kind, err := NewType(descriptor, Hooks{})
		check("decode the descriptor", err)
		d := drawer{t: t, secrets: map[string]any{}}
		want := d.object(kind.Body, false)

		decoder := value.Decoder{Secret: func(_ *schema.Field, ref any) (any, error) {
			return value.Resolved{JSON: plain(d.secrets[ref.(string)])}, nil
		}}
		config, err := decoder.Decode(kind.Body, kind.Cty, plain(want.spec))
		check("decode the manifest", err)
		sent, err := kind.encode(value.Propose(kind.Body, cty.NullVal(kind.Cty), config))
		check("send to the provider", err)
		created, err := kind.ObjectOf(sent, nil, nil)
		check("receive from the provider", err)

		instance, err := kind.Store(created)
		check("store", err)
		secret, err := (&state.File{Instance: instance}).Encode()
		check("write the state file", err)
		file, err := state.Decode(secret, "")
		check("read the state file", err)
		if got := plain(file.Attributes); !matches(want.state, got) {
			t.Fatalf("state (-want +got):\n%s", cmp.Diff(plain(want.state), got))
		}

		loaded, err := kind.ObjectOf(&wire.DynamicValue{Json: file.Attributes}, nil, nil)
		check("load", err)
		status := plain(value.Encoder{View: value.Status}.Object(kind.Body, loaded.Value))
		if !matches(want.status, status) {
			t.Fatalf("status (-want +got):\n%s", cmp.Diff(plain(want.status), status))
		}
		if changes := value.Diff(kind.Body, loaded.Value, value.Propose(kind.Body, loaded.Value, config)); len(changes) > 0 {
			t.Fatalf("the same manifest would change %s", strings.Join(changes[0].Path, "."))
		}

		rebuilt, err := value.Decoder{View: value.Status}.Decode(kind.Body, kind.Cty, status)
		check("decode the status", err)
		public, err := ctyjson.Marshal(value.WithoutSecrets(kind.Body, loaded.Value), kind.Cty)
		check("encode the public state", err)
		if got, _ := ctyjson.Marshal(rebuilt, kind.Cty); string(got) != string(public) {
			t.Fatalf("state rebuilt from the status:\n%s\nwant:\n%s", got, public)
		}
	})
}
