package preview

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/fatih/color"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

const notYetKnown = "(known after apply)"

type printer struct {
	bytes.Buffer
	colored bool
}

func (p *printer) line(style color.Attribute, format string, args ...any) {
	// Keys and messages come from backends, and must not steer the terminal.
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	if p.colored && style != color.Reset {
		paint := color.New(style)
		paint.EnableColor()
		text = paint.Sprint(text)
	}
	p.WriteString(text + "\n")
}

// Text returns the report for a person.
func (r *Report) Text(colored bool) []byte {
	p := &printer{colored: colored}
	for _, resource := range r.Resources {
		p.resource(resource)
	}
	s := r.Summary
	summary := fmt.Sprintf("Plan: %d to create, %d to update, %d to replace, %d unchanged", s.Create, s.Update, s.Replace, s.NoChange)
	if s.Failed > 0 {
		summary += fmt.Sprintf(", %d failed", s.Failed)
	}
	p.line(color.Bold, "\n%s.", summary)
	return p.Bytes()
}

func (p *printer) resource(r *Resource) {
	switch r.Action {
	case lifecycle.Create:
		p.line(color.FgGreen, "+ %s: create", r.title)
	case lifecycle.Update:
		p.line(color.FgYellow, "~ %s: update", r.title)
	case lifecycle.Replace:
		p.line(color.FgRed, "-/+ %s: replace", r.title)
	case lifecycle.NoChange:
		p.line(color.Faint, "= %s: no change", r.title)
	default:
		p.line(color.FgRed, "! %s: cannot be planned\n    %s", r.title, r.Error)
	}
	for _, c := range r.Changes {
		// That a new resource's outputs are not known goes without saying.
		if r.Action != lifecycle.Create || !c.Unknown || !strings.HasPrefix(c.Field, "status.") {
			p.change(c, r.Action == lifecycle.Create)
		}
	}
	for _, c := range r.Drift {
		p.line(color.Reset, "    only observed: %s is %s, and the spec has %s", c.Field, side(c, c.Before, false), side(c, c.After, c.Unknown))
	}
	if r.Refused != "" {
		p.line(color.FgRed, "    refused: %s", r.Refused)
	}
	for _, note := range r.Notes {
		p.line(color.Reset, "    note: %s", note)
	}
}

func (p *printer) change(c assess.Change, create bool) {
	before, after, forces := side(c, c.Before, false), side(c, c.After, c.Unknown), ""
	if c.ForcesReplacement {
		forces = " (forces replacement)"
	}
	switch {
	case create || c.Before == nil && !c.Sensitive:
		p.line(color.FgGreen, "    + %s: %s%s", c.Field, after, forces)
	case c.After == nil && !c.Unknown && !c.Sensitive:
		p.line(color.FgRed, "    - %s: %s%s", c.Field, before, forces)
	default:
		p.line(color.FgYellow, "    ~ %s: %s -> %s%s", c.Field, before, after, forces)
	}
}

// side spells one side of a change in full, unlike [assess.Change.String], which must fit into a status.
func side(c assess.Change, data any, unknown bool) string {
	switch {
	case unknown && data == nil:
		return notYetKnown
	case c.Sensitive:
		return value.Mask
	case data == nil:
		return "(unset)"
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	// Manifest data always marshals.
	_ = encoder.Encode(data)
	if text := strings.TrimSpace(out.String()); !unknown {
		return text
	}
	return strings.TrimSpace(out.String()) + " (partly known after apply)"
}
