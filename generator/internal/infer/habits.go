package infer

import (
	"math"

	"github.com/ramjet-io/ramjet/schema"
)

const (
	// shortIDShare is the share of kinds with an ID attribute named after
	// themselves from which that counts as the provider's convention.
	shortIDShare = 0.1
	// ubiquitousShare is the share of kinds from which an attribute places
	// resources rather than names them, if at least minUbiquitous have it.
	ubiquitousShare = 0.3
	minUbiquitous   = 10
	// pathShare is the share of mentions asking for a full name from which the rest are taken to mean one.
	pathShare = 0.25
)

// learnAttributes finds the provider's conventions for identifiers.
func (c *Catalog) learnAttributes(kinds []*kind) {
	counts := map[string]int{}
	for _, k := range kinds {
		for _, f := range k.body.Fields {
			counts[f.Name]++
		}
	}
	for name, n := range counts {
		if n >= minUbiquitous && float64(n) >= ubiquitousShare*float64(len(kinds)) {
			c.ubiquitous[name] = true
		}
	}
	withShortID := 0
	for _, k := range kinds {
		if c.ownAttribute(k, "id") != "" {
			withShortID++
		}
	}
	c.shortIDs = float64(withShortID) >= shortIDShare*float64(len(kinds))
}

// A tally counts the mentions of one kind.
type tally struct {
	users    map[*kind]bool
	services map[string]bool
	// all and paths count every mention; foreign and arns those from other services.
	all, paths, foreign, arns int
}

// learnMentions counts the references that names alone make plain. They tell
// which role is meant by role_arn: the one that other services spell out most.
func (c *Catalog) learnMentions(kinds []*kind) {
	tallies := make(map[*kind]*tally, len(kinds))
	for _, k := range kinds {
		tallies[k] = &tally{users: map[*kind]bool{}, services: map[string]bool{}}
	}
	for _, source := range kinds {
		eachMention(source, source.body, func(_ []*schema.Field, m *mention) {
			for _, cand := range c.candidates(m) {
				if cand.kind != source && (cand.plain || cand.named && cand.missing == 1) {
					tallies[cand.kind].add(m, cand)
				}
			}
		})
	}
	for _, k := range kinds {
		t := tallies[k]
		k.fame, k.use = math.Log2(1+float64(len(t.services))), math.Log2(1+float64(len(t.users)))
		k.byARN = k.fame >= famous && 2*t.arns > t.foreign
		k.byPath = t.paths > 0 && float64(t.paths) >= pathShare*float64(t.all)
		if leader := c.leaders[k.service]; k.service != "" && k.use > 0 && (leader == nil || k.fame+k.use > leader.fame+leader.use) {
			c.leaders[k.service] = k
		}
	}
}

func (t *tally) add(m *mention, c candidate) {
	t.all++
	if m.says(saysPath) {
		t.paths++
	}
	if !c.plain {
		return
	}
	t.users[m.source] = true
	if m.suffix != "" && c.kind.service != m.source.service {
		t.services[m.source.service] = true
		t.foreign++
		if m.suffix == "arn" {
			t.arns++
		}
	}
}
