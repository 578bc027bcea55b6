package tfstate

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ramjet-io/ramjet/runtime/internal/schematest"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

const sample = `{"version": 4, "serial": 3, "resources": [{"module": "module.a[\"x.y\"]", "mode": "managed", "type": "t_a", "name": "n",
	"provider": "provider[\"example.org/a/t\"].west", "instances": [{"index_key": 0, "attributes": {"id": "hunter2"}, "private": "AA==",
	"sensitive_attributes": [[{"type": "get_attr", "value": "tags"}, {"type": "index", "value": {"value": "k", "type": "string"}}]]}]}]}`

func TestParseNamesTheCause(t *testing.T) {
	for input, want := range map[string]string{
		" \n":                        "empty",
		sample[:100]:                 "truncated",
		"{\n\"version\": hunter2}":   "line 2: invalid JSON",
		sample + sample:              "line 3: invalid JSON",
		`[]`:                         "not a Terraform state",
		`{"resources": []}`:          "not a Terraform state",
		`{"version": 3}`:             "Terraform 0.13",
		`{"version": 5}`:             "version 5",
		`{"encrypted_data": "AA=="}`: "tofu state pull",
		`{"format_version": "1.0"}`:  "show -json",
		`{"version":3,"backend":{}}`: "backend",
		strings.Replace(sample, `"AA=="`, `"hunter2!"`, 1):                             "base64",
		strings.Replace(sample, `"index_key": 0`, `"index_key": 0.5`, 1):               "index_key",
		strings.Replace(sample, `"name": "n"`, `"name": 1`, 1):                         "resources.name has the wrong type",
		strings.Replace(sample, `[{"index_key"`, `[{"index_key": 0}, {"index_key"`, 1): `module.a["x.y"].t_a.n[0] appears twice`,
		`{"version": 4,}`: "line 1: invalid JSON",
		strings.Replace(sample, "managed", "Managed", 1):                    `unknown mode "Managed"`,
		strings.Replace(sample, `"index_key": 0`, `"status": "Tainted"`, 1): `unknown status "Tainted"`,
		`{"version": 4, "resources": [null]}`:                               "resources[0]",
		`{"version": 4, "outputs": ` + strings.Repeat("[", 20_000):          "line 1: invalid JSON",
	} {
		if _, err := Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %q", input, err, want)
		}
	}
}

func TestAddressesSurviveAsText(t *testing.T) {
	schematest.Check(t, 300, func(t *rapid.T) {
		key := func() any { return schematest.Pick[any](t, nil, 7, schematest.Text(t), `a"].module.b["${c}`) }
		var modules []string
		for range rapid.IntRange(0, 2).Draw(t, "depth") {
			modules = append(modules, "module.m-1"+keyText(key()))
		}
		a := Address{Module: strings.Join(modules, "."), Mode: Managed, Type: "t_a", Name: "module", Key: key()}
		if back, err := ParseAddress(a.String()); err != nil || back != a {
			t.Fatalf("%s came back as %#v, %v", a, back, err)
		}
		if want := strings.Repeat("module.m-1.", len(modules)) + "t_a.module"; a.Block() != want {
			t.Fatalf("the block of %s is %s", a, a.Block())
		}
	})
}

func TestParseProvider(t *testing.T) {
	for text, want := range map[string]Provider{
		`provider["h/n/aws"]`:                     {"h/n/aws", nil},
		`provider["h/n/aws"].west`:                {"h/n/aws", []string{"west"}},
		`provider["h/n/aws"].region["eu-west-1"]`: {"h/n/aws", []string{"region", "eu-west-1"}},
		`module.a.module.b.provider["h/n/aws"]`:   {"h/n/aws", []string{"a", "b"}},
		`provider.aws.west`:                       {"aws", []string{"west"}},
	} {
		if got, err := ParseProvider(text); err != nil || !cmp.Equal(got, want) || PerInstance(text) != strings.Contains(text, "region") {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestSensitivePathsSurvive(t *testing.T) {
	rule := schema.ObjectOf(schematest.Field("tags", schematest.Map(schematest.String)))
	body := schema.ObjectOf(schematest.Field("rule block", schematest.List(rule)), schematest.Field("set", schematest.Set(rule)))
	raw, err := EncodeSensitive(body, []value.Path{{"rule", "1", "tags", "2"}, {"set", "0", "tags"}})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := SensitivePaths(raw); err != nil || !slices.EqualFunc(got, []value.Path{{"rule", "1", "tags", "2"}, {"set"}}, slices.Equal) {
		t.Errorf("%s gave %v, %v", raw, got, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`module.a[1].t.n["k"]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if a, err := ParseAddress(string(data)); err == nil {
			if back, err := ParseAddress(a.String()); err != nil || back != a {
				t.Errorf("%s came back as %s, %v", a, back, err)
			}
		}
		state, err := Parse(data)
		if err != nil {
			return
		}
		for _, r := range state.Resources {
			_, _ = ParseProvider(r.Provider)
			for _, in := range r.Instances {
				_, _ = SensitivePaths(in.Sensitive)
			}
		}
		if text, err := state.Encode(); err != nil || !json.Valid(text) {
			t.Errorf("it cannot be written again: %v", err)
		}
	})
}
