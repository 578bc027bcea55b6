package lifecycle

import (
	"errors"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

// A terraformPath is a word such as rule.0.from_port in a provider's message.
var terraformPath = regexp.MustCompile(`[a-z][a-z0-9_]*(?:\.[a-z0-9_]+)*`)

// FieldName returns the manifest's name for a path.
func (t *Type) FieldName(path value.Path) string {
	if f := t.Body.Field(path[0]); f != nil {
		switch {
		case f.Name == t.ExternalName.Field && !f.InSpec():
			return "the external name"
		case f.Name == "timeouts" && f.JSON == "":
			return "spec.lifecycle.timeouts"
		case !f.InSpec():
			return "status.atProvider." + path.Name(t.Body)
		}
	}
	return "spec.forProvider." + path.Name(t.Body)
}

// explain puts the manifest's paths before a provider's diagnostics. With rename,
// it also respells the attributes in their text, which is safe only for messages
// that are about configuration and not from a backend.
func (t *Type) explain(err error, rename bool) error {
	diags, ok := errors.AsType[plugin.DiagnosticErrors](err)
	if !ok {
		return err
	}
	lines := make([]string, len(diags))
	for i, d := range diags {
		if lines[i] = plugin.Text(d); rename {
			lines[i] = terraformPath.ReplaceAllStringFunc(lines[i], t.respell)
		}
		if path := pathOf(d.GetAttribute()); len(path) > 0 {
			lines[i] = t.FieldName(path) + ": " + lines[i]
		}
	}
	return &providerError{text: strings.Join(lines, "; "), diags: diags}
}

func (t *Type) respell(word string) string {
	path := value.Path(strings.Split(word, "."))
	if !strings.Contains(word, "_") || t.Body.Field(path[0]) == nil {
		return word
	}
	return path.Name(t.Body)
}

type providerError struct {
	text  string
	diags plugin.DiagnosticErrors
}

func (e *providerError) Error() string { return e.text }
func (e *providerError) Unwrap() error { return e.diags }

// Refused reports whether err is the provider's own answer, and not a failure to get one.
func Refused(err error) bool {
	_, ok := errors.AsType[plugin.DiagnosticErrors](err)
	return ok
}

func (t *Type) invalid(err error) error {
	if !Refused(err) {
		return err
	}
	return reason.InvalidSpec.Errorf("%w", t.explain(err, true))
}

// checkRequired does the checks that providers leave to Terraform's core.
func (t *Type) checkRequired(config cty.Value) error {
	var missing []string
	for _, path := range value.Missing(t.Body, config) {
		missing = append(missing, t.FieldName(path))
	}
	if len(missing) == 0 {
		return nil
	}
	return reason.InvalidSpec.Errorf("required but not set: %s", strings.Join(missing, ", "))
}
