package docs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// Describe fills in the descriptions that r lacks. The caller owns r and its body.
func (p *Page) Describe(r *schema.Resource) {
	r.Description = cmp.Or(r.Description, p.summary)
	// Recursive schemas meet the same entry thousands of times.
	texts := map[*entry]string{}
	r.Body.Walk(func(path []*schema.Field) bool {
		f := path[len(path)-1]
		if f.Description != "" {
			return true
		}
		if e := p.entryFor(r.Body, path); e != nil {
			if _, ok := texts[e]; !ok {
				texts[e] = plainText(e.lines)
			}
			f.Description = texts[e]
		}
		return true
	})
}

// How well an entry's place on the page suits a field, worst first.
const (
	elsewhere = iota
	// unplaced is an entry under a heading that names no block of the schema.
	unplaced
	similarBlock
	sameBlock
	samePath
)

// entryFor returns the bullet that describes the field at path, or nil.
func (p *Page) entryFor(body *schema.Type, path []*schema.Field) *entry {
	entries := p.entries[path[len(path)-1].Name]
	var best *entry
	bestFit := elsewhere
	for _, e := range entries {
		if fit := e.fit(body, path); fit > bestFit {
			best, bestFit = e, fit
		}
	}
	// A wrong description is worse than none, so a loose match must be the
	// only one, and a block with its own list borrows from no other.
	if bestFit == unplaced && (len(entries) > 1 || best.owners != nil && len(path) > 1 && p.blocks[squash(path[len(path)-2].Name)]) {
		return nil
	}
	return best
}

func (e *entry) fit(body *schema.Type, path []*schema.Field) int {
	if len(path) == 1 {
		switch {
		case e.owners == nil:
			return samePath
		case slices.ContainsFunc(e.owners, func(owner string) bool { return body.Find(owner) != nil }):
			return elsewhere
		default:
			return unplaced
		}
	}
	if e.owners == nil {
		if body.Field(e.name) != nil {
			return elsewhere
		}
		return unplaced
	}
	fit, block := unplaced, squash(path[len(path)-2].Name)
	for _, owner := range e.owners {
		last := blockName(owner)
		switch {
		case last == block && strings.Contains(owner, ".") && owner == schema.PathOf(path[:len(path)-1]):
			return samePath
		case last == block && !strings.Contains(owner, "."):
			fit = max(fit, sameBlock)
		case last != "" && (strings.HasSuffix(last, block) || strings.HasPrefix(last, block) || strings.HasSuffix(block, last) || strings.HasPrefix(block, last)):
			fit = max(fit, similarBlock)
		}
	}
	return fit
}

// blockName returns the squashed last step of an owner.
func blockName(owner string) string { return squash(owner[strings.LastIndex(owner, ".")+1:]) }

// squash makes "Cache Behaviors" and cache_behavior the same.
func squash(name string) string {
	return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(name, "_", "")), "s")
}

// maxDescription keeps CRDs small where a page has an essay in a bullet.
const maxDescription = 1000

var (
	link = regexp.MustCompile(`\[([^\[\]]*)\](\([^()]*\)|\[[^\[\]]*\])`)
	// qualifiers repeat the schema: (Optional, Forces new resource), (Block List, Max: 1).
	qualifiers = regexp.MustCompile(`^(\x60?\((?i:required|optional|computed|deprecated|updatable|output|beta|sensitive|forces? ?new|string|number|int|bool|block|attributes|list|set|map|object|dynamic)[^()]*\)\x60?[\s:.-]*)+`)
	// pointer sends the reader to another part of the page.
	pointer = regexp.MustCompile(`(?i)(^|\.)\s*\(?(see|detailed|documented|defined|described|structure|fields documented)\b[^.]{0,80}\b(below|above)\b[^.]{0,40}(\.|$)|\s*\(see below[^()]*\)`)
)

// plainText joins a bullet's lines into a description that stands on its own.
func plainText(lines []string) string {
	s := strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	if len(s) > 2*maxDescription {
		s = s[:2*maxDescription]
	}
	if strings.Contains(s, "]") {
		s = link.ReplaceAllString(s, "$1")
	}
	s = qualifiers.ReplaceAllString(s, "")
	if strings.Contains(s, "below") || strings.Contains(s, "above") {
		s = pointer.ReplaceAllString(s, "$1")
	}
	s = strings.TrimSpace(strings.ReplaceAll(s, "**", ""))
	if len(s) > maxDescription {
		s = s[:maxDescription]
		if end := strings.LastIndex(s, ". "); end > 0 {
			s = s[:end+1]
		}
	}
	return strings.ToValidUTF8(s, "")
}
