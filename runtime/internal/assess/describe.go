package assess

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

const (
	maxShownChanges = 100
	maxShownValue   = 200
)

// A Change is one changed field of a plan, fit to be shown.
type Change struct {
	// Field is the path in the manifest.
	Field string `json:"field"`
	// Before and After are manifest data, or nil where unset, sensitive or unknown.
	Before any `json:"before,omitempty"`
	After  any `json:"after,omitempty"`
	// Unknown says that the new value, or a part of it, is known only afterwards.
	Unknown           bool `json:"unknown,omitempty"`
	Sensitive         bool `json:"sensitive,omitempty"`
	ForcesReplacement bool `json:"forcesReplacement,omitempty"`
}

// Describe returns a plan's changes in the manifest's terms, without secret values.
func (a *Assessment) Describe(plan *lifecycle.Plan) []Change {
	body := a.Resource.Body
	private := a.privatePaths()
	encoder := value.Encoder{View: value.Status, Hide: a.hidden().Echoed}
	changes := make([]Change, 0, len(plan.Changes))
	for _, c := range plan.Changes {
		shown := Change{Field: a.Resource.FieldName(c.Path), Unknown: !c.After.IsWhollyKnown(), ForcesReplacement: plan.Forces(c)}
		shown.Sensitive = c.Field.Secret() || slices.ContainsFunc(private, func(p value.Path) bool { return c.Path.HasPrefix(p) || p.HasPrefix(c.Path) })
		if !shown.Sensitive {
			shown.Before, shown.After = encoder.At(body, c.Path, c.Before), encoder.At(body, c.Path, c.After)
			hiddenSide := func(data any, v cty.Value) bool { return data == nil && v.Type() == cty.String && !value.Empty(v) }
			shown.Sensitive = c.Field.InStatus() && (hiddenSide(shown.Before, c.Before) || hiddenSide(shown.After, c.After))
		}
		changes = append(changes, shown)
	}
	return changes
}

// String returns the change on one line, with long values cut short.
func (c Change) String() string {
	side := func(data any, unknown bool) string {
		switch {
		case unknown && data == nil:
			return "(known after apply)"
		case c.Sensitive:
			return value.Mask
		case data == nil:
			return "(unset)"
		}
		// Manifest data always marshals.
		text, _ := json.Marshal(data)
		if runes := []rune(string(text)); len(runes) > maxShownValue {
			return string(runes[:maxShownValue]) + "..."
		}
		return string(text)
	}
	line := fmt.Sprintf("%s: %s -> %s", c.Field, side(c.Before, false), side(c.After, c.Unknown))
	if c.ForcesReplacement {
		line += " (forces replacement)"
	}
	return line
}

// ForApproval returns a plan as status shows it. Its id changes with any value
// in it, and with secrets, which stand for the versions of the Secrets that were read.
func (a *Assessment) ForApproval(plan *lifecycle.Plan, secrets string) *apis.Plan {
	changes := a.Describe(plan)
	// Changes hold only manifest data, which always marshals.
	exact, _ := json.Marshal([]any{a.Object.UID, plan.Action, changes, secrets})
	sum := sha256.Sum256(exact)
	shown := &apis.Plan{ID: hex.EncodeToString(sum[:6]), Action: string(plan.Action)}
	for _, c := range changes[:min(len(changes), maxShownChanges)] {
		shown.Changes = append(shown.Changes, c.String())
	}
	if more := len(changes) - maxShownChanges; more > 0 {
		shown.Changes = append(shown.Changes, fmt.Sprintf("and %d more: see ramjet plan", more))
	}
	return shown
}
