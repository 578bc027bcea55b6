// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agext/levenshtein"
)

// maxLength keeps the quadratic comparison away from text that is no name.
const maxLength = 512

var separators = strings.NewReplacer("_", "", "-", "")

// Closest returns the candidate nearest to name, or "" if none is near.
// Case and word separators do not count, so vpcId finds vpc_id.
func Closest(name string, candidates iter.Seq[string]) string {
	if len(name) > maxLength {
		return ""
	}
	want := fold(name)
	best, limit := "", max(2, len(want)/3)
	for c := range candidates {
		have := fold(c)
		d := levenshtein.Distance(want, have, nil)
		if len(want) > 2 && strings.HasSuffix(have, want) {
			d = min(d, 2) // A forgotten prefix.
		}
		if d < limit || d == limit && (best == "" || c < best) {
			best, limit = c, d
		}
	}
	return best
}

// Hint returns "; did you mean X?" for the [Closest] candidate, or "".
func Hint(name string, candidates iter.Seq[string]) string {
	if best := Closest(name, candidates); best != "" {
		return fmt.Sprintf("; did you mean %s?", best)
	}
	return ""
}

func fold(s string) string { return strings.ToLower(separators.Replace(s)) }
