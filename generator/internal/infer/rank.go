package infer

import (
	"cmp"
	"slices"
	"strings"
)

// A candidate is a kind that a mention may mean.
type candidate struct {
	kind *kind
	// matched is how many of the subject's last words end the kind's name.
	matched int
	// covers says that they are the whole subject, with no qualifier like source_ left over.
	covers bool
	// mentioned counts the kind's other words that the field or its blocks have,
	// and missing those that neither they nor the source's name have.
	mentioned, missing int
	// sibling says that the kind is of the source's service, and named that the field spells its service.
	sibling, named bool
	// plain says that nothing about the name is left to guess.
	plain bool
	score float64
}

// The weights of the evidence for a candidate.
const (
	perMatchedWord   = 3.0
	perPlainWord     = 6.0
	perMentionedWord = 3.0
	perMissingWord   = -2.5
	perSharedWord    = -0.5
	forSibling       = 8.0
	forNamedService  = 9.0
	forNoService     = 1.0
	forContainer     = 2.0
	perFame          = 0.8
	perUse           = 0.3
)

const (
	// famous is the fame of a kind that seven other services spell out.
	famous = 3.0
	// alternativeGap is how far behind the best a candidate may be and still be offered.
	alternativeGap = 3.5
	maxTargets     = 4
)

// candidates returns the kinds whose names end like the mention's subject.
func (c *Catalog) candidates(m *mention) []candidate {
	var found []candidate
	seen := map[*kind]bool{}
	for i := range m.subject {
		phrase := strings.Join(m.subject[i:], "")
		tails := c.byTail[phrase]
		// A kind can end in an identifier, as domain_name does.
		if m.suffix != "" && !m.borrowed {
			tails = slices.Concat(tails, c.byTail[phrase+m.suffix])
		}
		for _, t := range tails {
			if !seen[t.kind] {
				seen[t.kind] = true
				found = append(found, c.weigh(m, t, len(m.subject)-i))
			}
		}
	}
	return found
}

func (c *Catalog) weigh(m *mention, t tail, matched int) candidate {
	k, source := t.kind, m.source
	cand := candidate{kind: k, matched: matched, covers: matched == len(m.subject)}
	rest := k.words[:len(k.words)-t.words]
	service := rest[:min(k.serviceWords, len(rest))]
	context := slices.Concat(m.blocks, m.subject[:len(m.subject)-matched])
	cand.sibling = k.service != "" && k.service == source.service || k.contains(source)
	cand.named = k.service != "" && (len(service) == 0 || spells(context, strings.Join(service, "")))
	for _, w := range rest[len(service):] {
		switch {
		case spells(context, w):
			cand.mentioned++
		case slices.Contains(source.words, w):
			cand.score += perSharedWord
		default:
			cand.missing++
			// Among a gateway's attachments, the one to a well-known kind is the usual one.
			if named := c.byName[w]; len(named) > 0 && named[0].fame >= famous {
				cand.score++
			}
		}
	}
	// Half of a name like key_vault is not that name.
	if !cand.sibling && !cand.named && k.serviceWords == len(k.words) {
		cand.missing += len(service)
	}
	cand.plain = cand.missing == 0 && (cand.sibling || cand.named || k.service == "")
	cand.score += cand.evidence(source, len(service) > 0)
	return cand
}

func (c candidate) evidence(source *kind, serviceApart bool) float64 {
	k := c.kind
	perWord := perMatchedWord
	if c.plain {
		perWord = perPlainWord
	}
	score := perWord*float64(c.matched-1) + perMentionedWord*float64(c.mentioned) + perMissingWord*float64(c.missing) + perFame*k.fame + perUse*k.use
	switch {
	case c.named && serviceApart:
		score += forNamedService
	case c.named || k.service == "":
		score += forNoService
	}
	if c.sibling {
		score += forSibling
	}
	if k.contains(source) {
		score += forContainer
	}
	return score
}

// rank returns the kinds that a mention means, the likeliest first.
func (c *Catalog) rank(m *mention, all []candidate) []*kind {
	all = slices.DeleteFunc(all, func(cand candidate) bool { return !c.fits(m, cand.kind) })
	all = dropPartial(all)
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(m.versionGap(a.kind), m.versionGap(b.kind)),
			cmp.Compare(len(a.kind.name), len(b.kind.name)), cmp.Compare(a.kind.name, b.kind.name))
	})
	var kinds []*kind
	var best candidate
	for i, cand := range all {
		dominant := i == 0 && (len(all) == 1 || cand.score-all[1].score >= 1)
		switch {
		case !m.credible(cand, dominant):
		case kinds == nil:
			kinds, best = []*kind{cand.kind}, cand
		case best.score-cand.score <= alternativeGap && cand.kind != m.source:
			kinds = append(kinds, cand.kind)
		}
	}
	if kinds == nil || len(kinds) > 2*maxTargets && !best.plain {
		return c.implied(m)
	}
	return kinds[:min(len(kinds), maxTargets)]
}

// dropPartial drops the kinds that account for less of the subject than one
// that is spelled out: a customer_gateway is not the source's own vpn_gateway.
func dropPartial(all []candidate) []candidate {
	longest := 0
	for _, c := range all {
		if c.plain || c.missing == 0 && c.kind.use >= 1 {
			longest = max(longest, c.matched)
		}
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return c.matched < longest })
}

// versionGap prefers the source's own version of a kind, then any explicit one.
func (m *mention) versionGap(k *kind) int {
	switch k.version {
	case m.source.version:
		return 0
	case "":
		return 2
	default:
		return 1
	}
}

// namesItself reports whether the field holds the source's own name, as bucket does in a bucket.
func (c *Catalog) namesItself(m *mention, all []candidate) bool {
	// Where the backend hands out the IDs, one that must be given is another resource's.
	foreign := globalIdentifiers[m.suffix] || m.suffix == "id" && m.field.Required && !c.shortIDs
	return !m.nested && !m.field.Kind.Sequence() && !foreign &&
		slices.ContainsFunc(all, func(c candidate) bool { return c.kind == m.source && c.covers })
}
