package crd

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:generate go run ./sharedgen

// sharedYAML maps each [shape.SharedType] to the schema that controller-tools derives for it.
//
//go:embed zz_shared.yaml
var sharedYAML []byte

// A sharedSchema is the schema of a shared type, as lines of YAML.
type sharedSchema struct {
	description string
	// body is all but the description, which a property may replace.
	body []string
	// properties and required are what a struct gains by inlining the type.
	properties, required []string
}

var sharedSchemas = sync.OnceValue(func() map[string]*sharedSchema {
	var all map[string]map[string]any
	mustEmbed(yaml.Unmarshal(sharedYAML, &all))
	schemas := make(map[string]*sharedSchema, len(all))
	for name, s := range all {
		description, _ := s["description"].(string)
		delete(s, "description")
		schemas[name] = &sharedSchema{description: description, body: yamlLines(s), properties: yamlLines(s["properties"])}
		required, _ := s["required"].([]any)
		for _, r := range required {
			schemas[name].required = append(schemas[name].required, fmt.Sprint(r))
		}
	}
	return schemas
})

func yamlLines(v any) []string {
	var out strings.Builder
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	enc.CompactSeqIndent()
	mustEmbed(enc.Encode(v))
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

// mustEmbed panics on an error that only a broken build can cause.
func mustEmbed(err error) {
	if err != nil {
		panic("zz_shared.yaml: " + err.Error())
	}
}

func (w *writer) shared(depth int, s *sharedSchema, description string) {
	w.pair(depth, "description", cmp.Or(description, s.description))
	w.lines(depth, s.body)
}

func (w *writer) lines(depth int, lines []string) {
	for _, l := range lines {
		if l == "" {
			w.line(0)
		} else {
			w.line(depth, l)
		}
	}
}
