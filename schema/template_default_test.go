package schema

import (
	"errors"
	"testing"
)

func TestTemplateDefault(t *testing.T) {
	lookup := func(path []string) (string, error) {
		if path[0] == "set" {
			return "a b", nil
		}
		return "", errors.New("not set")
	}
	for text, want := range map[string]string{
		`{{ .set | default "x" }}`:               "a b",
		`{{ .unset | default "/" }}`:             "/",
		`<{{ .unset | default "" }}>`:            "<>",
		`{{ .unset | default .set | urlquery }}`: "a%20b",
		`{{ .unset | default .other }}`:          "",
	} {
		template, err := ParseTemplate(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := template.Render(lookup); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q and error %v, want %q", text, got, err, want)
		}
	}
}
