package value

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	st "github.com/ramjet-io/ramjet/runtime/internal/schematest"
	"github.com/ramjet-io/ramjet/schema"
)

var (
	rule = schema.ObjectOf(st.Field("from_port required", st.Number), st.Field("rule_id computed", st.String), st.Field("token sensitive", st.String))

	server = schema.ObjectOf(
		st.Field("id readonly", st.String),
		st.Field("name", st.String),
		st.Field("size", st.Number),
		st.Field("zone computed", st.String),
		st.Field("enabled", st.Bool),
		st.Field("port as=string", st.Number),
		st.Field("code as=number", st.String),
		st.Field("alias listed", st.String),
		st.Field("vpc_id ref", st.String),
		st.Field("legacy hidden", st.String),
		st.Field("tags", st.Map(st.String)),
		st.Field("groups", st.Set(st.String)),
		st.Field("anything", st.Dynamic),
		st.Field("mixed", st.List(st.Dynamic)),
		st.Field("pair", &schema.Type{Kind: schema.Tuple, Elems: []*schema.Type{st.String, st.Number}}),
		st.Field("password sensitive", st.String),
		st.Field("pin sensitive", st.Number),
		st.Field("keys sensitive", st.List(st.String)),
		st.Field("data sensitive", st.Map(st.String)),
		st.Field("logins sensitive", st.List(schema.ObjectOf(st.Field("user_name", st.String)))),
		st.Field("key_wo writeonly", st.String),
		st.Field("rule block", st.List(rule)),
		st.Field("ingress block", st.Set(rule)),
		st.Field("listener block single", st.List(rule)),
		st.Field("routes nested", st.Map(rule)),
		st.Field("health nested computed", rule),
		st.Field("options group", rule),
	)
)

// stateOf returns a server from JSON in Terraform's names, in which "?" is unknown.
func stateOf(t testing.TB, text string) cty.Value {
	t.Helper()
	v, err := Decoder{View: Terraform}.Decode(server, server.Cty(), withUnknowns(parse(t, text)))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func parse(t testing.TB, text string) any {
	t.Helper()
	data, err := ParseJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return data
}

func withUnknowns(data any) any {
	switch in := data.(type) {
	case []any:
		for i := range in {
			in[i] = withUnknowns(in[i])
		}
	case map[string]any:
		for key := range in {
			in[key] = withUnknowns(in[key])
		}
	case string:
		if in == "?" {
			return Unknown{}
		}
	}
	return data
}

func expectState(t *testing.T, got cty.Value, want string) {
	t.Helper()
	if !got.RawEquals(stateOf(t, want)) {
		text, _ := json.Marshal(Encoder{View: Terraform}.Object(server, got))
		t.Errorf("got %s\nwant %s", text, want)
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func pathOf(dotted string) Path { return strings.Split(dotted, ".") }

func dotted(paths ...Path) string {
	texts := make([]string, len(paths))
	for i, p := range paths {
		texts[i] = strings.Join(p, ".")
	}
	return strings.Join(texts, " ")
}
