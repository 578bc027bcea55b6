package minimal

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// maxProblems bounds the calls for a shape that cannot be made valid.
const maxProblems = 50

// clash matches the complaints that depend on which fields are set, and not on their values.
var clash = regexp.MustCompile(`(?i)conflict|only one of|cannot be specified|invalid (attribute )?combination`)

// A repair makes the configurations of one shape valid.
type repair struct {
	flips map[choice]bool
	// checks counts how many more resources get to hear why it does not.
	checks int
}

func (fix *repair) problem(ctx context.Context, r lifecycle.Resource, config cty.Value) error {
	if fix.checks == 0 {
		return nil
	}
	fix.checks--
	return r.Validate(ctx, config)
}

// A score counts a provider's complaints.
type score struct{ errors, clashes, warnings int }

func judge(ctx context.Context, r lifecycle.Resource, config cty.Value) (s score, answered bool) {
	diagnostics, err := r.Diagnose(ctx, config)
	for _, d := range diagnostics {
		if d.GetSeverity() == wire.Diagnostic_WARNING {
			s.warnings++
		} else if s.errors++; clash.MatchString(plugin.Text(d)) {
			s.clashes++
		}
	}
	return s, err == nil
}

// mend reverses one choice after another for as long as that leaves the provider less to complain of.
func mend(ctx context.Context, r lifecycle.Resource, p *reduction, reduce func(map[choice]bool) *reduction) *repair {
	best, answered := judge(ctx, r, p.config)
	fix := &repair{flips: map[choice]bool{}}
	// Of two names for one thing, the later is the derived one: name and name_prefix.
	candidates := slices.Clone(p.choices)
	slices.Reverse(candidates)
	slices.SortStableFunc(candidates, func(a, b choice) int { return p.cost(a) - p.cost(b) })
	for progress := answered; progress && best != (score{}); {
		progress = false
		for _, c := range candidates {
			cost := p.cost(c)
			if fix.flips[c] || best.errors == 0 && (cost > dropComputed || best.warnings == 0) {
				continue
			}
			trial := maps.Clone(fix.flips)
			trial[c] = true
			s, answered := judge(ctx, r, reduce(trial).config)
			better := s.errors < best.errors || cost <= dropComputed && s.errors == best.errors && s.warnings < best.warnings
			if answered && better && (cost != dropGiven || s.clashes < best.clashes) {
				fix.flips, best, progress = trial, s, true
			}
		}
	}
	if best.errors > 0 {
		// A person has to supply something, and an empty value in its place would pass for the real one.
		maps.DeleteFunc(fix.flips, func(c choice, _ bool) bool { return p.cost(c) == addZero && c.field.Secret() })
	}
	if best.errors > 0 || len(value.Missing(r.Body, p.config)) > 0 {
		fix.checks = maxProblems
	}
	return fix
}

// The ways to reverse a choice, the most harmless first.
const (
	dropZero = iota
	dropComputed
	add
	addZero
	dropGiven
)

func (p *reduction) cost(c choice) int {
	known := p.facts[c.field]
	if known == nil {
		known = &fact{}
	}
	switch {
	case c.verdict == omit && c.zero:
		return addZero
	case c.verdict == omit:
		return add
	case known.hasDefault(c.field, p.legacy):
		return dropGiven
	case c.zero:
		return dropZero
	case known.computed(c.field) || c.field.IsBlock() && !known.learned():
		return dropComputed
	default:
		return dropGiven
	}
}
