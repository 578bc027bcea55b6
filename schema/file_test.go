package schema

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const everyShape = `{"format_version":"1.0","provider_schemas":{"registry.opentofu.org/acme/shop":{
	"provider":{"block":{"attributes":{"token":{"type":"string","required":true,"sensitive":true}}}},
	"resource_identity_schemas":{"shop_cart":{"version":2,"attributes":{"id":{"type":"string","required_for_import":true}}}},
	"data_source_schemas":{"shop_cart":{"block":{"attributes":{"count":{"type":"number","computed":true}}}}},
	"resource_schemas":{"shop_cart":{"version":3,"block":{
		"attributes":{
			"anything":{"type":"dynamic","optional":true},
			"key_wo":{"type":"string","optional":true,"write_only":true},
			"logins":{"type":["list",["object",{"password":"string"}]],"computed":true},
			"pair":{"type":["tuple",["bool",["map",["set","number"]]]],"required":true},
			"routes":{"nested_type":{"nesting_mode":"map","attributes":{"to":{"type":"string","required":true}}},"optional":true}},
		"block_types":{
			"item":{"nesting_mode":"set","min_items":1,"max_items":9,"block":{"block_types":{"note":{"nesting_mode":"single","block":{}}}}},
			"options":{"nesting_mode":"group","block":{}}}}}}}},
	"ramjet_hints":{"shop_cart":{"logins.password":{"sensitive":true},"gone":{"forceNew":true},"pair":null}},
	"ramjet_data_source_hints":{"shop_cart":{"count":{"integer":true}}}}`

func TestParseJSON(t *testing.T) {
	p, err := ParseJSON([]byte(everyShape), "")
	if err != nil {
		t.Fatal(err)
	}
	text := Type{Kind: String}
	want := &Resource{
		Version:  3,
		Identity: &Identity{Version: 2, Body: ObjectOf(&Field{Name: "id", Required: true, Type: text})},
		Body: ObjectOf(
			&Field{Name: "anything", Optional: true, Type: Type{Kind: Dynamic}},
			&Field{Name: "key_wo", Optional: true, WriteOnly: true, Type: text},
			&Field{Name: "logins", Computed: true, Type: Type{Kind: List, Elem: ObjectOf(
				&Field{Name: "password", Computed: true, Sensitive: true, Hints: &Hints{Sensitive: true}, Type: text})}},
			&Field{Name: "pair", Required: true, Type: Type{Kind: Tuple, Elems: []*Type{
				{Kind: Bool}, {Kind: Map, Elem: &Type{Kind: Set, Elem: &Type{Kind: Number}}}}}},
			&Field{Name: "routes", Form: NestedAttribute, Optional: true, Type: Type{Kind: Map, Elem: ObjectOf(
				&Field{Name: "to", Required: true, Type: text})}},
			&Field{Name: "item", Form: Block, Required: true, MinItems: 1, MaxItems: 9, Type: Type{Kind: Set, Elem: ObjectOf(
				&Field{Name: "note", Form: Block, Optional: true, Type: *ObjectOf()})}},
			&Field{Name: "options", Form: GroupBlock, Optional: true, Type: *ObjectOf()},
		),
	}
	got := p.Resources["shop_cart"]
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !p.Config.Field("token").Secret() || !p.DataSources["shop_cart"].Body.Field("count").Hints.Integer {
		t.Error("the settings or the data source lost a trait")
	}

	clone := got.Body.Clone()
	var paths []string
	clone.Walk(func(path []*Field) bool {
		f := path[len(path)-1]
		paths, f.JSON = append(paths, PathOf(path)), "changed"
		return f.Name != "routes"
	})
	if walked := strings.Join(paths, " "); walked != "anything item item.note key_wo logins logins.password options pair routes" {
		t.Errorf("walked %s", walked)
	}
	if !cmp.Equal(want, got) {
		t.Error("changing a clone changed the original")
	}
}

func TestParseJSONPicksAProvider(t *testing.T) {
	const file = `{"format_version":"1.0","provider_schemas":{"a.io/acme/shop":{},"a.io/other/shop":{},"a.io/acme/workshop":{}}}`
	for source, want := range map[string]string{
		"workshop":       "a.io/acme/workshop",
		"b.io/acme/shop": "a.io/acme/shop",
		"shop":           "the file holds several providers, so give the source of one: a.io/acme/shop, a.io/other/shop",
		"mall":           "the file has no provider mall, only a.io/acme/shop, a.io/acme/workshop, a.io/other/shop",
	} {
		if p, err := ParseJSON([]byte(file), source); err != nil && err.Error() != want || err == nil && p.Source != want {
			t.Errorf("%s: got %v, %v; want %s", source, p, err, want)
		}
	}
}

func withBlock(block string) string {
	return `{"format_version":"1.0","provider_schemas":{"a":{"resource_schemas":{"a_b":{"block":` + block + `}}}}}`
}

func withType(expression string) string {
	return withBlock(`{"block_types":{"x":{"nesting_mode":"list","block":{"attributes":{"y":{"type":` + expression + `}}}}}}`)
}

var badFiles = map[string]string{
	" \n":                      "the file is empty",
	everyShape[:200]:           "the file is truncated",
	"{\n\n  oops":              "line 3: invalid JSON",
	`[]`:                       "not the output of",
	`{"version":4}`:            "not the output of",
	`{"format_version":"9.0"}`: "not the output of",
	`{"format_version":"1.0"}`: "holds no provider",
	`{"format_version":"1.0","provider_schemas":{"a":null}}`:           "has no schema",
	withBlock(`{"attributes":{"x":null}}`):                             "resource a_b: field x: it has no schema",
	withBlock(`{"attributes":{"x":{}}}`):                               "resource a_b: field x: it has no type",
	withBlock(`{"block_types":{"x":{"nesting_mode":"z","block":{}}}}`): `field x: unknown nesting mode "z"`,
	withType(`"text"`):              "invalid primitive type",
	withType(`["object",{},["z"]]`): "invalid attribute type",
	withType(strings.Repeat(`["list",`, 200) + `"bool"` + strings.Repeat("]", 200)): "field x.y: the type is nested more than 128",
}

func TestParseJSONRefuses(t *testing.T) {
	for file, want := range badFiles {
		if _, err := ParseJSON([]byte(file), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s: got %v, want %s", file, err, want)
		}
	}
}

func FuzzParseJSON(f *testing.F) {
	f.Add(everyShape)
	for file := range badFiles {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		p, err := ParseJSON([]byte(file), "")
		if err != nil {
			return
		}
		for _, r := range p.Resources {
			descriptor, err := json.Marshal(Kind{Schema: r})
			if err != nil {
				t.Fatal(err)
			}
			if k, err := DecodeKind(descriptor); err != nil || !k.Schema.Body.Cty().Equals(r.Body.Cty()) {
				t.Errorf("the descriptor %s has another type, or %v", descriptor, err)
			}
		}
	})
}
