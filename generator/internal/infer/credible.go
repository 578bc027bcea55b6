package infer

import "slices"

// fits reports whether k has what the field asks for.
func (c *Catalog) fits(m *mention, k *kind) bool {
	// The first object of a kind could never be made if it required another.
	if slices.Equal(k.words, m.source.words) && (m.suffix == "" || m.borrowed || m.field.Required && !m.nested) {
		return false
	}
	// An application's owners are the inline form of application_owner.
	if m.source.contains(k) && (m.borrowed || m.suffix == "" && m.field.Kind.Sequence() && m.field.Computed) {
		return false
	}
	// A kind such as user_groups manages the very list that the field is.
	if last := k.spelled[len(k.spelled)-1]; m.field.Kind.Sequence() && singular(last) != last {
		return false
	}
	return c.attribute(m, k) != ""
}

// credible reports whether there is enough evidence to offer c at all.
// Dominant says that no other kind comes close.
func (m *mention) credible(c candidate, dominant bool) bool {
	specific := c.matched > 1 || c.named && c.kind.serviceWords < len(c.kind.words) || c.mentioned > 0 || !everyday[m.subject[len(m.subject)-1]]
	switch {
	case m.suffix == "":
		return m.credibleBare(c, specific, dominant) && !m.says(saysChoice)
	case m.borrowed && m.suffix == "name":
		// Most blocks with a name are naming themselves.
		return c.plain && specific && !c.sibling
	case c.plain:
		return specific || c.covers || c.sibling || m.suffix != "name"
	case c.sibling:
		return c.missing <= 2 && (c.covers || specific && c.matched+c.mentioned > 1)
	case c.named || c.matched > 1:
		return c.missing <= 1
	case c.missing > 0:
		return false
	case c.kind.fame >= famous:
		return specific || m.suffix != "name"
	case globalIdentifiers[m.suffix] && c.kind.fame >= 1:
		return dominant
	default:
		return dominant && specific && m.suffix != "name" && c.kind.use > 0
	}
}

// credibleBare is stricter, since nothing in a name like network says that it identifies anything.
func (m *mention) credibleBare(c candidate, specific, dominant bool) bool {
	switch {
	case c.plain && (c.covers && (specific || !m.nested) || c.matched > 1 || c.named && specific):
		return true
	case c.missing > 0:
		return c.sibling && c.covers && c.missing == 1 && m.field.Required && !m.nested
	default:
		return specific && (c.kind.fame >= famous || dominant && c.covers && c.kind.use >= famous)
	}
}
