package conversion

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// placeholderPath finds the path in each placeholder of a [schema.Template].
var placeholderPath = regexp.MustCompile(`\{\{\s*(?:\.[\w-]+)+`)

// A translation returns a text that names fields as the other side of a hop has it.
type translation func(hop, string) string

// eachText replaces the texts in a spec that name fields.
func eachText(spec map[string]any, replace func(text string, translate translation) string) {
	replaced := func(data any, translate translation) any {
		if text, ok := data.(string); ok {
			return replace(text, translate)
		}
		return data
	}
	lifecycle, _ := spec["lifecycle"].(map[string]any)
	ignored, _ := lifecycle["ignoreChanges"].([]any)
	for i, path := range ignored {
		ignored[i] = replaced(path, hop.path)
	}
	sources, _ := spec["valuesFrom"].([]any)
	for _, source := range sources {
		if source, _ := source.(map[string]any); source["toField"] != nil {
			source["toField"] = replaced(source["toField"], hop.path)
		}
	}
	keys, _ := spec["connectionKeys"].(map[string]any)
	for key, template := range keys {
		keys[key] = replaced(template, hop.template)
	}
}

func (h hop) path(text string) string {
	steps, err := value.SplitPath(text)
	if err != nil {
		return text
	}
	steps = value.TrimSpecPrefix(h.root().from, steps)
	translated := h.steps(steps)
	if slices.Equal(steps, translated) {
		return text
	}
	return value.JoinPath(translated)
}

func (h hop) template(text string) string {
	return placeholderPath.ReplaceAllStringFunc(text, func(opening string) string {
		braces, path, _ := strings.Cut(opening, ".")
		return braces + "." + strings.Join(h.steps(strings.Split(path, ".")), ".")
	})
}

// steps translates a path. One that leads nowhere on the other side stays as it is, for the controller to report.
func (h hop) steps(steps []string) []string {
	var out []string
	at := h.root()
	for rest := steps; len(rest) > 0; {
		if at.from.Kind == schema.Map && at.to.Kind == schema.Map || at.from.Kind.Sequence() && at.to.Kind.Sequence() {
			out, rest, at.from, at.to = append(out, rest[0]), rest[1:], at.from.Elem, at.to.Elem
			continue
		}
		if at.from.Kind != schema.Object || at.to.Kind != schema.Object {
			return append(out, rest...)
		}
		f := value.FieldNamed(at.from, rest[0])
		if f == nil {
			return steps
		}
		g, prefix := h.counterpart(at, f)
		if g == nil {
			return steps
		}
		name := rest[0]
		if value.FieldNamed(at.to, name) != g {
			name = cmp.Or(g.JSON, g.Name)
		}
		out, rest, at = append(out, name), rest[1:], place{published(f), published(g), prefix}
		switch fromList, toList := at.from.Kind.Sequence(), at.to.Kind.Sequence(); {
		case len(rest) == 0 || fromList == toList:
		case toList:
			out, at.to = append(out, "0"), at.to.Elem
		case rest[0] != "0" && rest[0] != value.Wildcard:
			return steps
		default:
			rest, at.from = rest[1:], at.from.Elem
		}
	}
	return out
}
