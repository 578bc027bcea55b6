package conversion

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	st "github.com/ramjet-io/ramjet/runtime/internal/schematest"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// bucket is stored as v2. Since v1, fields were renamed, reshaped, retyped, added and removed.
var bucket = &schema.Kind{
	Names: schema.Names{Kind: "Bucket", Version: "v2"},
	Schema: &schema.Resource{Body: schema.ObjectOf(
		st.Field("display_name", st.String),
		st.Field("size", st.Number),
		st.Field("added", st.String),
		st.Field("token sensitive", st.String),
		st.Field("keys sensitive", st.List(st.String)),
		st.Field("vpc_ids ref", st.Set(st.String)),
		st.Field("versioning block", schema.ObjectOf(st.Field("active", st.Bool))),
		st.Field("rule block", st.List(schema.ObjectOf(st.Field("id", st.String), st.Field("days", st.Number)))),
	)},
	Versions: []*schema.Version{{
		Name:    "v1",
		Renamed: map[string]string{"title": "display_name", "key": "keys", "vpc_id": "vpc_ids", "versioning.enabled": "active"},
		Body: schema.ObjectOf(
			st.Field("title", st.String),
			st.Field("size", st.String),
			st.Field("removed", st.String),
			st.Field("token sensitive", st.String),
			st.Field("key sensitive", st.String),
			st.Field("vpc_id ref", st.String),
			st.Field("versioning block", st.List(schema.ObjectOf(st.Field("enabled", st.String)))),
			st.Field("rule block", st.List(schema.ObjectOf(st.Field("id", st.String)))),
		),
	}},
}

type fataler interface{ Fatalf(string, ...any) }

func parse(t fataler, text string) map[string]any {
	obj, err := value.ParseObject([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return obj
}

func text(data any) string {
	out, _ := json.Marshal(data)
	return string(out)
}

func withParameters(t fataler, parameters string) map[string]any {
	return parse(t, `{"metadata":{"name":"b"},"spec":{"forProvider":`+parameters+`}}`)
}

// converted returns a converted copy.
func converted(t fataler, kind *schema.Kind, obj map[string]any, from, to string) map[string]any {
	obj = parse(t, text(obj))
	if err := Convert(kind, obj, from, to); err != nil {
		t.Fatalf("%v", err)
	}
	return parse(t, text(obj))
}

func expect(t fataler, got, want any) {
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func parametersOf(obj map[string]any) map[string]any { return child(child(obj, "spec"), "forProvider") }

func annotationOf(obj map[string]any) string {
	text, _ := child(child(obj, "metadata"), "annotations")[Annotation].(string)
	return text
}

func check(kind *schema.Kind, obj map[string]any) error {
	return Check(kind, map[string]string{Annotation: annotationOf(obj)}, parametersOf(obj), nil)
}

func TestWhatBothVersionsHoldNeedsNoAnnotation(t *testing.T) {
	for v1, v2 := range map[string]string{
		`{"title":"t"}`:                       `{"displayName":"t"}`,
		`{"size":"9007199254740993"}`:         `{"size":9007199254740993}`,
		`{"versioning":[{"enabled":"true"}]}`: `{"versioning":{"active":true}}`,
		`{"rule":[]}`:                         `{"rule":[]}`,
		`{"keySecretRef":{"name":"s"}}`:       `{"keysSecretRef":[{"name":"s"}]}`,
		`{"vpcId":"v","vpcIdRef":{"name":"n"},"vpcIdSelector":{}}`: `{"vpcIds":["v"],"vpcIdsRef":[{"name":"n"}],"vpcIdsSelector":{}}`,
	} {
		expect(t, converted(t, bucket, withParameters(t, v1), "v1", "v2"), withParameters(t, v2))
		expect(t, converted(t, bucket, withParameters(t, v2), "v2", "v1"), withParameters(t, v1))
	}
}

func TestWhatTheStoredVersionCannotHold(t *testing.T) {
	for v1, want := range map[string]struct{ v2, unfit string }{
		`{"removed":"r"}`:                      {`{}`, ""},
		`{"versioning":[]}`:                    {`{}`, ""},
		`{"size":"1.50"}`:                      {`{"size":1.5}`, ""},
		`{"size":"large"}`:                     {`{}`, "spec.forProvider.size,"},
		`{"size":"123456789012345678901"}`:     {`{}`, "spec.forProvider.size,"},
		`{"versioning":[{},{"enabled":"1"}]}`:  {`{"versioning":{}}`, "spec.forProvider.versioning[1],"},
		`{"vpcIdRef":{"name":"n","kind":"X"}}`: {`{}`, "spec.forProvider.vpcIdRef,"},
	} {
		stored := converted(t, bucket, withParameters(t, v1), "v1", "v2")
		expect(t, parametersOf(stored), parse(t, want.v2))
		expect(t, converted(t, bucket, stored, "v2", "v1"), withParameters(t, v1))
		if err := check(bucket, stored); (err == nil) != (want.unfit == "") || err != nil && !strings.HasPrefix(err.Error(), want.unfit) {
			t.Errorf("%s: got %v, want %q", v1, err, want.unfit)
		}
	}
}

func TestSettingAnUnfitFieldInTheStoredVersionSettlesIt(t *testing.T) {
	stored := converted(t, bucket, withParameters(t, `{"size":"large"}`), "v1", "v2")
	parametersOf(stored)["size"] = json.Number("7")
	expect(t, check(bucket, stored), nil)
	expect(t, converted(t, bucket, stored, "v2", "v1"), withParameters(t, `{"size":"7"}`))
}

func TestEditsInAnEarlierVersionKeepWhatItCannotShow(t *testing.T) {
	const rules = `{"rule":[{"id":"a","days":1},{"id":"b","days":2}]}`
	for name, c := range map[string]struct{ stored, edited, want string }{
		"another field":    {`{"added":"a","displayName":"d"}`, `{"title":"t"}`, `{"added":"a","displayName":"t"}`},
		"the first of two": {`{"vpcIds":["a","b"]}`, `{"vpcId":"c"}`, `{"vpcIds":["c","b"]}`},
		"unset":            {`{"vpcIds":["a","b"]}`, `{}`, `{}`},
		"reordered":        {rules, `{"rule":[{"id":"b"},{"id":"a"}]}`, `{"rule":[{"id":"b","days":2},{"id":"a","days":1}]}`},
		"one removed":      {rules, `{"rule":[{"id":"b"}]}`, `{"rule":[{"id":"b","days":2}]}`},
		"one inserted":     {rules, `{"rule":[{"id":"c"},{"id":"a"},{"id":"b"}]}`, `{"rule":[{"id":"c"},{"id":"a","days":1},{"id":"b","days":2}]}`},
		"one edited":       {rules, `{"rule":[{"id":"a"},{"id":"c"}]}`, `{"rule":[{"id":"a","days":1},{"id":"c","days":2}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			old := converted(t, bucket, withParameters(t, c.stored), "v2", "v1")
			child(old, "spec")["forProvider"] = parse(t, c.edited)
			expect(t, converted(t, bucket, old, "v1", "v2"), withParameters(t, c.want))
		})
	}
}

func TestTextsThatNameFieldsAreTranslated(t *testing.T) {
	spec := func(ignored, toField, template string) map[string]any {
		return parse(t, fmt.Sprintf(`{"metadata":{},"spec":{"lifecycle":{"ignoreChanges":[%q]},"valuesFrom":[{"toField":%q}],"connectionKeys":{"k":%q}}}`,
			ignored, toField, template))
	}
	v1 := spec("spec.forProvider.title", "versioning[0].enabled", "{{ .title | base64 }}:{{.versioning.0.enabled}} .title {{ .removed }}")
	v2 := spec("displayName", "versioning.active", "{{ .displayName | base64 }}:{{.versioning.active}} .title {{ .removed }}")
	stored := converted(t, bucket, v1, "v1", "v2")
	expect(t, stored["spec"], v2["spec"])
	expect(t, converted(t, bucket, stored, "v2", "v1"), v1)
	same := spec("rule[*].id", "size", "{{ .rule.0.id }}")
	expect(t, converted(t, bucket, same, "v1", "v2"), same)
}

func TestAFieldThatTurnedSecretLeavesTheStatus(t *testing.T) {
	stored := converted(t, bucket, parse(t, `{"status":{"atProvider":{"token":"hunter2","title":"t"}}}`), "v1", "v2")
	expect(t, stored, parse(t, `{"metadata":{},"status":{"atProvider":{"displayName":"t"}}}`))
}

func TestTooMuchForAnAnnotation(t *testing.T) {
	large := `{"removed":"` + strings.Repeat("x", 300<<10) + `"}`
	stored := converted(t, bucket, parse(t, `{"spec":{"forProvider":{"removed":"r"}},"status":{"atProvider":`+large+`}}`), "v1", "v2")
	expect(t, parametersOf(converted(t, bucket, stored, "v2", "v1")), parse(t, `{"removed":"r"}`))
	if err := Convert(bucket, withParameters(t, large), "v1", "v2"); err == nil {
		t.Error("a part of the spec was dropped")
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(`{"size":"x","versioning":[{},{}],"vpcIdRef":[1]}`, "garbled")
	f.Add(`{"rule":[{"id":"a"}],"keySecretRef":[]}`, `{"v2":{"sections":{"forProvider":{"fields":{"rule":{"items":[{"was":""}],"more":[1]},"x":null}}}}}`)
	f.Add(`{}`, `{"v2":{"sections":{"forProvider":{"value":"text"}}}}`)
	f.Fuzz(func(t *testing.T, parameters, annotation string) {
		data, err := value.ParseObject([]byte(parameters))
		if err != nil {
			return
		}
		for from, to := range map[string]string{"v1": "v2", "v2": "v1"} {
			obj := withParameters(t, text(data))
			child(obj, "metadata")["annotations"] = map[string]any{Annotation: annotation}
			_ = check(bucket, obj)
			if err := Convert(bucket, obj, from, to); err != nil {
				continue
			}
			if _, ok := child(obj, "spec")["forProvider"].(map[string]any); !ok {
				t.Errorf("forProvider is no object: %s", text(obj))
			}
		}
	})
}
