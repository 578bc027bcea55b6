package conversion

import (
	"encoding/json"
	"testing"

	k8sjson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"

	st "github.com/ramjet-io/ramjet/runtime/internal/schematest"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// earlier draws a version from which body may have evolved. A faithful one only publishes the same values differently.
func earlier(t *rapid.T, name string, body *schema.Type, faithful bool) *schema.Version {
	v := &schema.Version{Name: name, Body: body.Clone(), Renamed: map[string]string{}}
	var change func(object *schema.Type, prefix string)
	change = func(object *schema.Type, prefix string) {
		var fields []*schema.Field
		for _, f := range object.Fields {
			if st.Pick(t, false, false, true) {
				v.Renamed[prefix+"old_"+f.Name] = f.Name
				f.Name, f.JSON, f.SecretRef = "old_"+f.Name, "old"+f.JSON, "old"+f.SecretRef
			}
			// Where lists nest, the table does not say which of them is the one that changed.
			if simple := !f.Secret() && !isArray(elemOf(&f.Type)) && f.Kind != schema.Tuple && f.Innermost().Kind != schema.Dynamic; simple && st.Pick(t, false, true) {
				if f.Kind.Sequence() {
					f.Single = !f.Single && !faithful
				} else {
					f.Listed = !f.Listed
				}
			}
			if inner := f.Innermost(); inner.Kind.Scalar() && inner.Kind != schema.String && faithful {
				f.As = st.Pick(t, f.As, schema.String)
			}
			switch inner := f.Innermost(); {
			case faithful || st.Pick(t, true, true, false):
			case inner.Kind.Scalar():
				inner.Kind, f.As = st.Pick(t, schema.String, schema.Number, schema.Bool), ""
			case st.Pick(t, true, false):
				f.Type, f.Form, f.Single = *st.Pick(t, st.String, st.Dynamic, st.Map(st.Number), st.List(st.String)), schema.Attribute, false
			default:
				continue
			}
			change(f.Innermost(), prefix+f.Name+".")
			fields = append(fields, f)
		}
		if !faithful && object.Kind == schema.Object && st.Pick(t, false, true) {
			fields = append(fields, st.Field("removed", st.List(st.String)))
		}
		object.Fields = schema.ObjectOf(fields...).Fields
	}
	change(v.Body, "")
	return v
}

// manifest draws the data of a spec or a status.
func manifest(t *rapid.T, ty *schema.Type, as schema.TypeKind, status bool) any {
	switch {
	case ty.Kind == schema.Dynamic:
		return st.JSON(t, 2)
	case ty.Kind == schema.String && as == "":
		return st.Pick(t, st.Text(t), "007", "1.50", "TRUE")
	case ty.Kind.Scalar() && as == schema.String:
		return text(st.Scalar(t, ty.Kind))
	case ty.Kind.Scalar():
		return st.Scalar(t, ty.Kind)
	}
	list, entries := []any{}, map[string]any{}
	for _, elem := range ty.Elems {
		list = append(list, manifest(t, elem, as, status))
	}
	for i := st.Pick(t, 1, 0, 3); i > 0 && ty.Elem != nil; i-- {
		item := manifest(t, ty.Elem, as, status)
		list, entries[st.Text(t)] = append(list, item), item
	}
	for _, f := range ty.Fields {
		switch {
		case status && !f.InStatus(), !status && !f.InSpec(), st.Pick(t, false, false, false, true):
		case f.Secret() && f.SecretShape() == schema.SecretKeys:
			entries[f.SecretRef] = []any{map[string]any{"name": "a"}, map[string]any{"name": "b"}}
		case f.Secret():
			entries[f.SecretRef] = map[string]any{"name": "a"}
		case f.Listed:
			entries[f.JSON] = []any{manifest(t, &f.Type, f.As, status)}
		default:
			entries[f.JSON] = manifest(t, published(f), f.As, status)
		}
	}
	if isArray(ty) {
		return list
	}
	return entries
}

// served returns an object as the API server passes it on, which respells its numbers.
func served(t *rapid.T, obj map[string]any) map[string]any {
	var decoded map[string]any
	if err := k8sjson.Unmarshal([]byte(text(obj)), &decoded); err != nil {
		t.Fatal(err)
	}
	return parse(t, text(decoded))
}

func objectOf(t *rapid.T, body *schema.Type) map[string]any {
	return served(t, map[string]any{
		"metadata": map[string]any{"name": "n"},
		"spec":     map[string]any{"forProvider": manifest(t, body, "", false), "initProvider": manifest(t, body, "", false)},
		"status":   map[string]any{"atProvider": manifest(t, body, "", true)},
	})
}

// conforms reports whether the API server would keep all of data.
func conforms(ty *schema.Type, as schema.TypeKind, data any) bool {
	all := ty.Kind == schema.Dynamic || ty.Kind == schema.Tuple
	if as != "" && ty.Kind.Scalar() {
		ty = &schema.Type{Kind: as}
	}
	switch data := data.(type) {
	case string:
		return all || ty.Kind == schema.String
	case bool:
		return all || ty.Kind == schema.Bool
	case json.Number:
		return all || ty.Kind == schema.Number
	case []any:
		ok := ty.Kind.Sequence()
		for _, item := range data {
			ok = ok && conforms(ty.Elem, as, item)
		}
		return all || ok
	case map[string]any:
		ok := ty.Kind == schema.Map || ty.Kind == schema.Object
		for name, item := range data {
			if f := value.FieldNamed(ty, name); f != nil {
				ok = ok && (f.Secret() && name == f.SecretRef || !f.Secret() && conforms(published(f), f.As, item))
			} else {
				ok = ok && ty.Kind == schema.Map && conforms(ty.Elem, as, item)
			}
		}
		return all || ok
	}
	return all
}

func TestRoundTripsLoseNothing(t *testing.T) {
	st.Check(t, 1500, func(t *rapid.T) {
		body := st.Body(t)
		kind := &schema.Kind{Names: schema.Names{Version: "v3"}, Schema: &schema.Resource{Body: body}}
		kind.Versions = []*schema.Version{earlier(t, "v1", body, false), earlier(t, "v2", body, false)}
		t.Logf("kind: %s", text(kind))
		bodies := map[string]*schema.Type{"v1": kind.Versions[0].Body, "v2": kind.Versions[1].Body, "v3": body}
		route := []string{st.Pick(t, "v1", "v3"), st.Pick(t, "v3", "v2", "v1"), st.Pick(t, "v2", "v3", "v1")}
		original := objectOf(t, bodies[route[0]])
		obj := original
		for i, to := range []string{route[1], route[2], route[0]} {
			obj = served(t, converted(t, kind, obj, route[i], to))
			t.Logf("as %s: %s", to, text(obj))
			for _, s := range sections {
				if !conforms(bodies[to], "", child(obj, s.parent)[s.name]) {
					t.Fatalf("%s does not fit %s", s.name, to)
				}
			}
		}
		expect(t, obj, original)
	})
}

// Losing everything and carrying it in the annotation would pass the test above.
func TestAConvertedSpecMeansTheSameToTerraform(t *testing.T) {
	st.Check(t, 1500, func(t *rapid.T) {
		body := st.Body(t)
		v1 := earlier(t, "v1", body, true)
		kind := &schema.Kind{Names: schema.Names{Version: "v2"}, Schema: &schema.Resource{Body: body}, Versions: []*schema.Version{v1}}
		t.Logf("kind: %s", text(kind))
		stored := objectOf(t, body)
		old := converted(t, kind, stored, "v2", "v1")

		// With its Terraform names restored, the earlier body decodes to the same type.
		var restore func(object *schema.Type, prefix string)
		same := v1.Body.Clone()
		restore = func(object *schema.Type, prefix string) {
			for _, f := range object.Fields {
				restore(f.Innermost(), prefix+f.Name+".")
				f.Name = v1.Counterpart(prefix + f.Name)
				f.MaxItems = 0
			}
		}
		restore(same, "")
		decoder := value.Decoder{Secret: func(*schema.Field, any) (any, error) { return nil, nil }}
		want, wantErr := decoder.Decode(body, body.Cty(), parametersOf(stored))
		got, err := decoder.Decode(same, body.Cty(), parametersOf(old))
		if err != nil || wantErr != nil || !got.RawEquals(want) {
			t.Fatalf("%s became %s: %v, %v", text(parametersOf(stored)), text(parametersOf(old)), wantErr, err)
		}
	})
}
