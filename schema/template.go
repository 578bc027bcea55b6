package schema

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// A Template is text with placeholders such as {{ .user }},
// {{ .hosts.0.name | urlquery }} or {{ .path | default "/" }}, where the default
// may be a path too. It has no loops or calls, because tenants write templates
// that a shared controller renders.
type Template struct {
	parts []templatePart
}

type templatePart struct {
	text   string
	path   []string
	filter func(string) string
	// otherPath or otherText stands in for a value that is not set.
	otherPath []string
	otherText *string
}

var (
	placeholder = regexp.MustCompile(`^\s*((?:\.[\w-]+)+)\s*(?:\|\s*default\s+("[^"]*"|(?:\.[\w-]+)+)\s*)?(?:\|\s*(\w+)\s*)?$`)

	templateFilters = map[string]func(string) string{
		"":         func(s string) string { return s },
		"urlquery": func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") },
		"base64":   func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	}
)

// ParseTemplate parses text as a [Template].
func ParseTemplate(text string) (*Template, error) {
	var t Template
	for {
		before, rest, found := strings.Cut(text, "{{")
		if !found {
			t.parts = append(t.parts, templatePart{text: before})
			return &t, nil
		}
		inside, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return nil, errors.New("a {{ is never closed")
		}
		m := placeholder.FindStringSubmatch(inside)
		if m == nil {
			return nil, fmt.Errorf("{{%s}} is not a placeholder like {{ .name }}", inside)
		}
		filter, ok := templateFilters[m[3]]
		if !ok {
			return nil, fmt.Errorf("unknown filter %q: use urlquery, base64, or default with a value", m[3])
		}
		part := templatePart{text: before, path: strings.Split(m[1][1:], "."), filter: filter}
		if path, isPath := strings.CutPrefix(m[2], "."); isPath {
			part.otherPath = strings.Split(path, ".")
		} else if m[2] != "" {
			part.otherText = new(strings.Trim(m[2], `"`))
		}
		t.parts = append(t.parts, part)
		text = after
	}
}

// Paths returns the steps of each placeholder.
func (t *Template) Paths() [][]string {
	var paths [][]string
	for _, p := range t.parts {
		if p.path != nil {
			paths = append(paths, p.path)
		}
		if p.otherPath != nil {
			paths = append(paths, p.otherPath)
		}
	}
	return paths
}

// Render fills each placeholder with what lookup returns for its steps.
func (t *Template) Render(lookup func(path []string) (string, error)) (string, error) {
	var out strings.Builder
	for _, p := range t.parts {
		out.WriteString(p.text)
		if p.path == nil {
			continue
		}
		v, err := lookup(p.path)
		switch unset := err != nil || v == ""; {
		case unset && p.otherText != nil:
			v, err = *p.otherText, nil
		case unset && p.otherPath != nil:
			v, err = lookup(p.otherPath)
		}
		if err != nil {
			return "", fmt.Errorf("{{ .%s }}: %w", strings.Join(p.path, "."), err)
		}
		out.WriteString(p.filter(v))
	}
	return out.String(), nil
}
