package config

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const head = "provider: {name: acme, binary: b}\n"

var mistakes = map[string]string{
	"":                                  "the file is empty",
	"# Only a comment.\n---\n":          "the file is empty",
	"- a":                               "must be a mapping",
	"group: a.b":                        "needs provider",
	"provider: {name: acme}":            "needs a source, a binary or a schema",
	"provider: {name: Acme, binary: b}": `name is "Acme" and must be a provider's name`,
	"provider:\n\tname: acme":           "indent with spaces",
	"```yaml\n" + head + "```":          "code fence",
	"provider:\n  name:\u00a0acme\n  binary: b":                       "no-break space",
	head + "resorces: {}":                                             `ramjet.yaml:2: the file has no setting "resorces"; did you mean resources?`,
	head + "include: [*_a]":                                           "needs quotes",
	head + "include: [a, ~]":                                          "an item of include is empty",
	head + "naming: flatt":                                            "must be one of: auto, flat",
	head + "inferReferences: 'false'":                                 "true or false, without quotes",
	head + "group: a.b\ngroup: c.d":                                   "ramjet.yaml:3: group is already set at line 2",
	head + "---\ngroup: a.b":                                          "ramjet.yaml:3: a second YAML document",
	head + "resources: {a: {kind: a}}":                                "must be a name such as SecurityGroup",
	head + "resources: {a: {version: 1}}":                             "must be an API version",
	head + "resources: &r {<<: *r}":                                   "nested more than",
	head + "resources:\n  a:\n    connectionKeys:\n      k: {{ .x }}": "ramjet.yaml:5: k must be text; quote a value",
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got the error %v, want one with %q", text, err, want)
		}
	}
}

func TestShortFormsAndMerges(t *testing.T) {
	c, err := Parse([]byte(`---
provider: {name: acme, source: a/b, version: 1.10}
include: one
resources:
  a: &shared {group: g, kind: A, references: {x: target}}
  b: {<<: *shared, kind: B}
---
`))
	if err != nil {
		t.Fatal(err)
	}
	b := c.Resources[1].Value
	got := fmt.Sprintln(c.Provider.Version, c.Include, *b.Group, b.Kind, b.References[0].Value.To)
	if want := "1.10 [{one 3}] g B [{target 5}]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAliasesAreBounded(t *testing.T) {
	var text strings.Builder
	text.WriteString(head + "resources:\n  r0: &a0 {kind: A}\n")
	for i := range 12 {
		fmt.Fprintf(&text, "  r%d: &a%[1]d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	if _, err := Parse([]byte(text.String())); err == nil || !strings.Contains(err.Error(), "aliases expand") {
		t.Errorf("got the error %v", err)
	}
}

func TestSetProvider(t *testing.T) {
	next := Provider{Name: "acme", Version: "2.0", Schema: "a b: #c"}
	for text, want := range map[string]string{
		"# Top.\nprovider:\n    name: acme\n    version: 1.0 # Why.\n    binary: b\n\n# Below.\ninclude:   [a]": "# Top.\nprovider:\n    name: acme\n    version: \"2.0\" # Why.\n    schema: \"a b: #c\"\n\n# Below.\ninclude:   [a]\n",
		"provider:\r\n  name: acme\r\n  binary: b\r\n":                                                          "provider:\r\n  name: acme\r\n  version: \"2.0\"\r\n  schema: \"a b: #c\"\r\n",
		"# Top.\nprovider: {name: acme, binary: b}\ninclude: a\n":                                               "# Top.\nprovider: {name: acme, version: \"2.0\", schema: 'a b: #c'}\ninclude: a\n",
		"provider:\n  binary: >-\n    b\n  name: acme\n":                                                        "provider:\n  name: acme\n  version: \"2.0\"\n  schema: \"a b: #c\"\n",
	} {
		old, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		got, err := SetProvider([]byte(text), old.Provider, next)
		if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
			t.Errorf("%q: got the error %v and the difference:\n%s", text, err, diff)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range mistakes {
		f.Add(text, "1.0")
	}
	f.Add("provider:\n  name: a\n  binary: &b c # d\ndocs: *b\n", "e\nf")
	f.Add("provider:\n  <<: {name: a, binary: b}\n", "")
	f.Fuzz(func(t *testing.T, text, binary string) {
		c, err := Parse([]byte(text))
		if err != nil {
			return
		}
		next := c.Provider
		next.Binary, next.Source = strings.ToValidUTF8(binary, ""), "a/b"
		edited, err := SetProvider([]byte(text), c.Provider, next)
		if err != nil {
			return
		}
		if after, err := Parse(edited); err != nil || after.Provider != next || after.Docs != c.Docs {
			t.Errorf("the edited config is %q, with the error %v", edited, err)
		}
	})
}

// TestEverySettingIsDocumented keeps the JSON Schema and the manual in step with the structs.
func TestEverySettingIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	published, err := JSONSchema("")
	if err != nil || !json.Valid(published) {
		t.Fatal(err)
	}
	for _, v := range []any{Config{}, Provider{}, Go{}, Package{}, ProviderConfig{}, Resource{}, ExternalName{}, Timeouts{}, Field{}, Reference{}} {
		for f := range reflect.TypeOf(v).Fields() {
			name := f.Tag.Get("yaml")
			if f.Tag.Get("doc") == "" || !strings.Contains(string(published), `"`+name+`": {`) || !strings.Contains(string(manual), name+"`") {
				t.Errorf("%T.%s is missing from the JSON Schema or docs/config.md", v, name)
			}
		}
	}
}
