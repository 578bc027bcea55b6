package infer

import (
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// A hint is what a field's description says that it holds.
type hint uint8

const (
	saysARN hint = 1 << iota
	saysName
	saysID
	saysEmail
	// saysPath is a full name such as projects/{project}/topics/{topic}, or a link.
	saysPath
	// saysChoice is one of a fixed set of values.
	saysChoice
)

var hintPhrases = map[hint][]string{
	saysARN:    {" arn ", " arns "},
	saysName:   {" name ", " names "},
	saysID:     {" id ", " ids ", " ocid "},
	saysEmail:  {" email "},
	saysPath:   {"s/ ", "projects/", " url", " uri", " self link", " selflink", "full resource name", "relative resource name", "fully qualified", " full name", " full path"},
	saysChoice: {"valid values", "possible values", "allowed values", "must be one of", "can be one of"},
}

func readHints(description string) hint {
	if description == "" {
		return 0
	}
	// What follows a link to the docs is not about the value.
	description, _, _ = strings.Cut(description, "More info")
	text := " " + strings.Map(func(r rune) rune {
		if r == '/' || r >= 'a' && r <= 'z' {
			return r
		}
		return ' '
	}, strings.ToLower(description)) + " "
	var found hint
	for h, phrases := range hintPhrases {
		if slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) }) {
			found |= h
		}
	}
	return found
}

// says reports whether the field's description has the hint.
func (m *mention) says(h hint) bool {
	if !m.hintsRead {
		m.hints, m.hintsRead = readHints(m.field.Description), true
	}
	return m.hints&h != 0
}

// attribute returns the attribute of k that the mention asks for, or "" if k has none.
func (c *Catalog) attribute(m *mention, k *kind) string {
	switch m.suffix {
	case "":
		return c.bareAttribute(m, k)
	case "id":
		if c.shortIDs && !m.says(saysPath) {
			return k.first(c.ownAttribute(k, "id"), "id")
		}
		return k.first("id", c.ownAttribute(k, "id"))
	case "identifier":
		return k.first(c.ownAttribute(k, "identifier"), "identifier", "id")
	case "name":
		if m.wantsPath(k) {
			return "id"
		}
		return k.first(c.ownAttribute(k, "name"), "name", metadataName, k.spelled[len(k.spelled)-1]+"name", c.ownAttribute(k, ""), c.ownAttribute(k, "identifier"))
	case "link":
		return k.first("self_link")
	case "ocid":
		return k.first("ocid", "id")
	default:
		return k.first(m.suffix, c.ownAttribute(k, m.suffix))
	}
}

// wantsPath reports whether the field takes k's full name, which is its id.
// Other services follow the habit of those that say so.
func (m *mention) wantsPath(k *kind) bool {
	return k.byPath && k.has("id") && k.has("name") && (m.says(saysPath) || k.service != m.source.service)
}

// bareAttribute guesses what a field such as network holds of its target.
func (c *Catalog) bareAttribute(m *mention, k *kind) string {
	twin, shortID := c.ownAttribute(k, ""), c.ownAttribute(k, "id")
	switch {
	case k.has("arn") && (m.says(saysARN) || k.byARN && k.service != m.source.service && !m.says(saysName)):
		return "arn"
	case k.has("email") && (m.says(saysEmail) || !k.body.Field("email").Configurable() && !m.says(saysPath|saysID)):
		return "email"
	case k.has(metadataName) && !k.has("name"):
		return metadataName
	case k.has("id") && (m.says(saysPath) || m.wantsPath(k)):
		return "id"
	case twin != "" && !k.has("name"):
		return twin
	case c.shortIDs && shortID != "" && k.body.Field(shortID).Required:
		return shortID
	case k.has("name") && k.body.Field("name").Required && !m.says(saysID):
		return "name"
	default:
		return k.first("id", "name", c.ownAttribute(k, "name"), shortID)
	}
}

// ownAttribute returns the attribute that is named after k itself and ends
// with suffix, such as a stage's stage_name, or "" if it has none.
func (c *Catalog) ownAttribute(k *kind, suffix string) string {
	for i := range k.spelled {
		name := strings.Join(k.spelled[i:], "_")
		if suffix != "" {
			name += "_" + suffix
		}
		// A compartment's compartment_id is its parent's, as everything else's is.
		// Nobody chooses their own ARN either.
		if k.has(name) && !c.ubiquitous[name] && (!globalIdentifiers[suffix] || !k.body.Field(name).Configurable()) {
			return name
		}
	}
	return ""
}

// metadataName is where resources in the style of Kubernetes keep their name.
const metadataName = "metadata.name"

// has reports whether k has an attribute that a reference can read.
func (k *kind) has(attribute string) bool {
	f := k.body.Field(attribute)
	if attribute == metadataName {
		if block := k.body.Field("metadata"); block != nil && (block.Kind == schema.Object || block.MaxItems == 1) {
			f = k.body.Find(metadataName)
		}
	}
	return f != nil && readable(f)
}

// first returns the first of the attributes that k has, or "".
func (k *kind) first(attributes ...string) string {
	if i := slices.IndexFunc(attributes, k.has); i >= 0 {
		return attributes[i]
	}
	return ""
}
