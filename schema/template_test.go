package schema

import (
	"errors"
	"strings"
	"testing"
)

// templateCases maps a template to its result, or to its error.
var templateCases = map[string]string{
	"":                               "",
	"${a} }} {a}":                    "${a} }} {a}",
	"{{.a}}:{{ .hosts.0.a-b }}":      "a {{b}}:hosts/0/a-b {{b}}",
	"{{ .a | urlquery }}":            "a%20%7B%7Bb%7D%7D",
	"{{ .a|base64 }}":                "YSB7e2J9fQ==",
	"{{ .missing }}":                 "{{ .missing }}: no such value",
	"{{ .a ":                         "a {{ is never closed",
	"{{ range .a }}":                 "{{ range .a }} is not a placeholder like {{ .name }}",
	"{{ .a | exec }}":                `unknown filter "exec": use urlquery, base64, or default with a value`,
	"{{ .a | base64 | urlquery }}\n": "{{ .a | base64 | urlquery }} is not a placeholder like {{ .name }}",
}

func TestTemplate(t *testing.T) {
	for text, want := range templateCases {
		got := ""
		template, err := ParseTemplate(text)
		if err == nil {
			got, err = template.Render(func(path []string) (string, error) {
				if path[0] == "missing" {
					return "", errors.New("no such value")
				}
				return strings.Join(path, "/") + " {{b}}", nil
			})
		}
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for text := range templateCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		template, err := ParseTemplate(text)
		if err != nil {
			return
		}
		lookups := 0
		got, err := template.Render(func([]string) (string, error) { lookups++; return "", nil })
		if err != nil || lookups != len(template.Paths()) || len(got) > len(text) || lookups == 0 && got != text {
			t.Errorf("got %q after %d lookups, %v", got, lookups, err)
		}
	})
}
