package intake

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/minimal"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/schematest"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

func TestNamesAreValidUniqueAndIndependentOfOrder(t *testing.T) {
	labels := rapid.OneOf(rapid.StringMatching(`[ab][-_.]?[aB]?`), rapid.StringMatching(`a{60,66}`), rapid.String())
	schematest.Check(t, 300, func(t *rapid.T) {
		var claims []claim
		for i, label := range rapid.SliceOf(labels).Draw(t, "labels") {
			claims = append(claims, claim{key: fmt.Sprint(i), label: label})
		}
		names := assignNames(claims)
		for i, name := range names {
			if problems := validation.IsDNS1123Label(name); problems != nil || slices.Index(names, name) != i {
				t.Fatalf("%q of %q is taken or invalid: %v", name, names, problems)
			}
		}
		slices.Reverse(claims)
		reversed := assignNames(claims)
		if slices.Reverse(reversed); !slices.Equal(names, reversed) {
			t.Fatalf("%q, and in reverse %q", names, reversed)
		}
	})
}

func TestReferencesCloseNoCycle(t *testing.T) {
	kind := &workspace.Kind{Kind: &catalog.Kind{}}
	field := schematest.Field("peer_id", schematest.String)
	field.Reference = &schema.Reference{Ref: "peerIdRef", Targets: []schema.Target{{}}}
	ring := []*entry{{kind: kind, name: "a"}, {kind: kind, name: "b"}, {kind: kind, name: "c"}}
	for i, e := range ring {
		e.spec = map[string]any{"peerId": "id"}
		e.links = []*link{{field: field, parent: e.spec, targets: []*entry{ring[(i+1)%len(ring)]}}}
	}
	var got []any
	for _, e := range ring {
		e.settle()
		got = append(got, e.spec)
	}
	if want := "[map[peerIdRef:map[name:b]] map[peerIdRef:map[name:c]] map[peerId:id]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// drawData draws Terraform JSON in which every string is different, so that each can be looked for.
func drawData(t *rapid.T, ty *schema.Type, texts *int) any {
	switch ty.Kind {
	case schema.String, schema.Dynamic:
		*texts++
		return fmt.Sprintf("<%d>", *texts)
	case schema.Number, schema.Bool:
		return schematest.Pick[any](t, "0", "1")
	case schema.Tuple:
		items := []any{}
		for _, elem := range ty.Elems {
			items = append(items, drawData(t, elem, texts))
		}
		return items
	case schema.Object:
		entries := map[string]any{}
		for _, f := range ty.Fields {
			if !f.Configurable() || f.As != "" || rapid.IntRange(0, 3).Draw(t, "set") == 0 {
				continue
			}
			data := drawData(t, &f.Type, texts)
			if entries[f.Name] = data; f.Single {
				entries[f.Name] = data.([]any)[:1]
			}
		}
		return entries
	case schema.Map:
		return map[string]any{"a": drawData(t, ty.Elem, texts), schematest.Pick(t, "b", "x.y/z", "0", "]", "*", ""): drawData(t, ty.Elem, texts)}
	default:
		return []any{drawData(t, ty.Elem, texts), drawData(t, ty.Elem, texts)}
	}
}

// The runtime must read from a manifest and its Secrets the very configuration that they were made from.
func TestManifestsHoldTheConfigurationAndNoSecret(t *testing.T) {
	schematest.Check(t, 1000, func(r *rapid.T) {
		body := schematest.Body(r)
		kind := &lifecycle.Type{Kind: &schema.Kind{}, Body: body, Cty: body.Cty()}
		config, err := value.Decoder{View: value.Terraform}.Decode(body, kind.Cty, drawData(r, body, new(int)))
		if err != nil {
			r.Fatal(err)
		}
		var private []value.Path
		var secrets []string
		value.Visit(body, config, func(path value.Path, f *schema.Field, v cty.Value) bool {
			if !f.Secret() && f.Configurable() && rapid.IntRange(0, 4).Draw(r, "private") == 0 {
				if v.Type().IsMapType() && !value.Empty(v) {
					value.Elements(v, func(key string, elem cty.Value) { private, v = append(private, path.Child(key)), elem })
				} else {
					private = append(private, path)
				}
			} else if !f.Secret() {
				return true
			}
			value.Leaves(v, func(text string) { secrets = append(secrets, text) })
			return false
		})

		in := &inputs{Options: Options{Namespace: "ns"}, owner: &entry{name: "a", kind: &workspace.Kind{Kind: &catalog.Kind{Names: schema.Names{Resource: "t"}}}}}
		spec := map[string]any{}
		in.fill(spec, body, minimal.Result{Config: config}, private)
		text, err := document.Encode(map[string]any{"apiVersion": "v1", "kind": "A", "metadata": map[string]any{"namespace": "ns"}, "spec": spec})
		if err != nil {
			r.Fatal(err)
		}
		for _, secret := range secrets {
			if strings.HasPrefix(secret, "<") && bytes.Contains(text, []byte(secret)) {
				r.Fatalf("%s is in\n%s", secret, text)
			}
		}
		for _, s := range in.secrets {
			for key := range s.Data {
				if problems := validation.IsConfigMapKey(key); problems != nil {
					r.Fatalf("key %q: %v", key, problems)
				}
			}
			encoded, _ := document.EncodeSecret(s)
			text = append(text, encoded...)
		}

		objects, err := document.Parse("file", text)
		if err != nil {
			r.Fatal(err)
		}
		var w workspace.Workspace
		var obj object.Managed
		if err := json.Unmarshal(w.Add(objects)[0].JSON, &obj); err != nil {
			r.Fatal(err)
		}
		parameters, _ := manifest.ParametersOf(&obj)
		desired, err := manifest.Builder{Sources: &w}.Desired(t.Context(), kind, &obj, parameters)
		if err != nil {
			r.Fatalf("%v in\n%s", err, text)
		}
		if changes := value.Diff(body, config, desired.Config); changes != nil {
			r.Fatalf("%v: %#v became %#v in\n%s", changes[0].Path, changes[0].Before, changes[0].After, text)
		}
	})
}
