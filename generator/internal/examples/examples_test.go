package examples

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/ramjet-io/ramjet/generator/internal/docs"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

var queueKey = naming.Key{Resource: "p_queue"}

func field(name string, kind schema.TypeKind, required bool) *schema.Field {
	return &schema.Field{Name: name, API: schema.API{JSON: naming.JSON(name)}, Required: required, Optional: !required, Type: schema.Type{Kind: kind}}
}

func writer() *Writer {
	kind := func(resource, name string, fields ...*schema.Field) *schema.Kind {
		return &schema.Kind{Names: schema.Names{Resource: resource, Version: "v1", Kind: name}, Schema: &schema.Resource{Body: schema.ObjectOf(fields...)}}
	}
	keyName := field("name", schema.String, true)
	keyName.NoSpec = true
	key := kind("p_key", "Key", keyName, field("size", schema.Number, false))
	key.ExternalName.Field = "name"

	keyID, password, retry := field("key_id", schema.String, true), field("password", schema.String, true), field("retry", schema.List, false)
	keyID.Reference = &schema.Reference{Ref: "keyIdRef", Targets: []schema.Target{{Names: key.Names}}}
	password.Sensitive, password.SecretRef = true, "passwordSecretRef"
	retry.Single, retry.Elem = true, schema.ObjectOf(field("limit", schema.Number, true), field("mode", schema.String, true))
	retry.Elem.Field("mode").Description = "Valid values are `FAST` and `SLOW`."
	queue := kind("p_queue", "Queue", keyID, password, retry, field("port", schema.Number, true), field("depth", schema.Number, false), field("label", schema.String, false))
	return NewWriter(&schema.Descriptor{Name: "p", Root: "p.io", NamespacedRoot: "p.m.io"}, map[naming.Key]*schema.Kind{queueKey: queue, {Resource: "p_key"}: key})
}

func TestMinimalExample(t *testing.T) {
	w := writer()
	want := `apiVersion: p.io/v1
kind: Queue
metadata:
  name: example
spec:
  forProvider:
    keyIdRef:
      name: example
    passwordSecretRef:
      name: example-queue
      namespace: crossplane-system
      key: password
    port: 443
---
apiVersion: v1
kind: Secret
metadata:
  name: example-queue
  namespace: crossplane-system
stringData:
  password: REPLACE_ME
`
	if diff := cmp.Diff(want, string(w.Kind(w.kinds[queueKey], schema.Cluster, nil))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func fromDocs(hcl string) string {
	w := writer()
	page, _ := docs.Parse(queueKey, "```\n"+hcl+"\n```")
	return string(w.Kind(w.kinds[queueKey], schema.Namespaced, page))
}

const documented = `
resource "p_key" "unused" {}
resource "p_key" "Main_Key" { name = "Main Key" }
resource "p_queue" "jobs" {
  key_id   = p_key.Main_Key.id
  depth    = p_key.Main_Key.size
  password = "hunter2"
  port     = "8080"
  label    = true
  removed  = 1
  retry { limit = 3 }
}`

func TestExampleFromDocs(t *testing.T) {
	want := `apiVersion: p.m.io/v1
kind: Queue
metadata:
  name: jobs
  namespace: default
spec:
  forProvider:
    keyIdRef:
      name: main-key
    label: "true"
    passwordSecretRef:
      name: jobs-queue
      key: password
    port: 8080
    retry:
      limit: 3
      mode: FAST
  valuesFrom:
    - toField: depth
      resourceFieldRef:
        apiVersion: p.m.io/v1
        kind: Key
        name: main-key
        fieldPath: status.atProvider.size
---
apiVersion: v1
kind: Secret
metadata:
  name: jobs-queue
  namespace: default
stringData:
  password: REPLACE_ME
---
apiVersion: p.m.io/v1
kind: Key
metadata:
  name: main-key
  namespace: default
  annotations:
    crossplane.io/external-name: Main Key
spec:
  forProvider: {}
`
	if diff := cmp.Diff(want, fromDocs(documented)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzExampleIsYAML(f *testing.F) {
	f.Add(documented)
	f.Add(`resource "p_queue" "" { retry = [[{ mode = { a = 1 } }], 2] }`)
	f.Fuzz(func(t *testing.T, hcl string) {
		for document := range strings.SplitSeq(fromDocs(hcl), "\n---\n") {
			var manifest struct{ Kind string }
			if err := yaml.Unmarshal([]byte(document), &manifest); err != nil || manifest.Kind == "" {
				t.Errorf("got error %v for:\n%s", err, document)
			}
		}
	})
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"", "no", "a: b", "a\n---\nb\n", "#a\n\n b\n", " a\n", "\n", "1e3", "${x}", "\x00\u2028"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
		data := encode([]object{{{"one", text}, {"many", []any{text, object{{"one", text}}}}}})
		var got map[string]any
		if err := yaml.Unmarshal(data, &got); err != nil {
			t.Fatalf("%v in:\n%s", err, data)
		}
		if diff := cmp.Diff(map[string]any{"one": text, "many": []any{text, map[string]any{"one": text}}}, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
