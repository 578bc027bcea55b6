package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// maxRenamePairs bounds the guessing where an object has been replaced whole.
const maxRenamePairs = 1 << 16

// guessRenames pairs removed fields with the added ones that look like them under another name.
func guessRenames(removed, added []*schema.Field) map[*schema.Field]*schema.Field {
	if len(removed)*len(added) > maxRenamePairs {
		return nil
	}
	type pair struct {
		was, now *schema.Field
		score    float64
	}
	var pairs []pair
	for _, was := range removed {
		for _, now := range added {
			if now.Configurable() != was.Configurable() || now.Secret() != was.Secret() || mapping(place{}, formOf(was), now) == nil {
				continue
			}
			// An optional field is too often added for reasons of its own, unless nothing else changed.
			onlyHeir := len(removed) == 1 && (len(added) == 1 || was.Required) && was.Required == now.Required && terraformType(was) == terraformType(now)
			if score := likeness(was.Name, now.Name); score > 0 || onlyHeir {
				pairs = append(pairs, pair{was, now, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	renames, taken := map[*schema.Field]*schema.Field{}, map[*schema.Field]bool{}
	for _, p := range pairs {
		if renames[p.was] == nil && !taken[p.now] {
			renames[p.was], taken[p.now] = p.now, true
		}
	}
	return renames
}

// likeness is the share of words that two names have in common, or 0 unless
// that is half of them or all of one name's.
func likeness(a, b string) float64 {
	words := func(name string) []string {
		return strings.Split(strings.TrimSuffix(strings.ReplaceAll(name+"_", "s_", "_"), "_"), "_")
	}
	first, second := words(a), words(b)
	if strings.Join(first, "") == strings.Join(second, "") {
		return 1
	}
	common := len(slices.DeleteFunc(slices.Clone(first), func(w string) bool { return !slices.Contains(second, w) }))
	share := float64(common) / float64(len(first)+len(second)-common)
	if share < 0.5 && common < min(len(first), len(second)) {
		return 0
	}
	return share
}
