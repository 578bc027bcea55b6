package value

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

const (
	// Mask stands for a secret value in text.
	Mask = "(sensitive)"
	// Shorter secrets occur in text by chance, so masking them would garble it and give them away.
	minRedacted = 4
	// minEcho is the same for values, where a false match hides a field.
	minEcho = 8
)

// Secrets is a set of values that must not be shown. The zero value is empty.
type Secrets struct {
	texts []string
}

// Add puts text in the set.
func (s *Secrets) Add(text string) {
	text = strings.TrimSpace(text)
	if len(text) < minRedacted || slices.Contains(s.texts, text) {
		return
	}
	s.texts = append(s.texts, text)
}

// AddCredential is [Secrets.Add] for text that may be a header's value, such as "Bearer TOKEN".
// A media type, which errors often name, is no secret.
func (s *Secrets) AddCredential(text string) {
	if strings.HasPrefix(text, "application/") || strings.HasPrefix(text, "text/") {
		return
	}
	s.Add(text)
	if words := strings.Fields(text); len(words) == 2 && len(words[1]) >= minEcho {
		s.Add(words[1])
	}
}

// AddFrom puts the secret strings of a Terraform value in the set.
func (s *Secrets) AddFrom(t *schema.Type, v cty.Value) {
	VisitSecrets(t, v, func(_ Path, _ *schema.Field, v cty.Value) {
		if v.Type() != cty.Bool {
			Leaves(v, s.Add)
		}
	})
}

// AddAll puts every value of other in the set.
func (s *Secrets) AddAll(other Secrets) {
	for _, text := range other.texts {
		s.Add(text)
	}
}

// Without returns the set less the values that stand in public anyway.
func (s *Secrets) Without(public string) Secrets {
	return Secrets{texts: slices.DeleteFunc(slices.Clone(s.texts), func(text string) bool { return strings.Contains(public, text) })}
}

// Echoed reports whether text holds one of the secrets, as a provider's echo of a request may.
func (s *Secrets) Echoed(text string) bool {
	return slices.ContainsFunc(s.texts, func(secret string) bool {
		return len(secret) >= minEcho && len(text) >= len(secret) && slices.ContainsFunc(spellings(secret), func(spelling string) bool {
			return strings.Contains(text, spelling)
		})
	})
}

// Empty reports whether the set holds nothing.
func (s *Secrets) Empty() bool { return len(s.texts) == 0 }

// Parts returns the lines of the secrets, and the strings in those that are JSON.
func (s *Secrets) Parts() Secrets {
	var all Secrets
	for _, secret := range s.texts {
		all.texts = append(all.texts, parts(secret)[1:]...)
	}
	return all
}

// Quoted reports whether text is one of the secrets, or has it as a JSON string.
func (s *Secrets) Quoted(text string) bool {
	return slices.ContainsFunc(s.texts, func(secret string) bool {
		if len(text) <= len(secret) {
			return text == secret
		}
		// A string always marshals.
		asJSON, _ := json.Marshal(secret)
		return strings.Contains(text, string(asJSON)) || strings.Contains(text, strconv.Quote(secret))
	})
}

// Redact masks the secrets in text, however they are quoted or encoded.
func (s *Secrets) Redact(text string) string {
	// Secrets may overlap, so all are found before any is replaced.
	var hidden []bool
	for _, secret := range s.texts {
		for _, part := range parts(secret) {
			for _, spelling := range spellings(part) {
				hidden = mark(hidden, text, spelling)
			}
		}
	}
	if hidden == nil {
		return text
	}
	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(Mask)
		}
	}
	return out.String()
}

// mark sets the places in hidden, which it makes on first use, where text has word.
func mark(hidden []bool, text, word string) []bool {
	for end := 0; ; {
		i := strings.Index(text[end:], word)
		if i < 0 {
			return hidden
		}
		if hidden == nil {
			hidden = make([]bool, len(text))
		}
		end += i
		for range len(word) {
			hidden[end] = true
			end++
		}
	}
}

// parts returns a secret with its lines, or its strings if it is JSON, since providers quote those alone.
func parts(secret string) []string {
	out := []string{secret}
	add := func(part string) {
		if part = strings.TrimSpace(part); len(part) >= minEcho && part != secret {
			out = append(out, part)
		}
	}
	for line := range strings.Lines(secret) {
		add(line)
	}
	if data, err := ParseJSON([]byte(secret)); err == nil {
		if v, err := dynamic(data, 0); err == nil {
			Leaves(v, add)
		}
	}
	return out
}

func spellings(secret string) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	// A string always marshals.
	asJSON, _ := json.Marshal(secret)
	all := []string{secret, inner(strconv.Quote(secret)), inner(string(asJSON)), url.QueryEscape(secret), url.PathEscape(secret)}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(secret)))
		// Within longer text, such as user:password, a secret starts at any of three
		// offsets, and shares its first and last characters with its neighbours.
		for offset := 0; offset < 3 && len(secret) >= minEcho; offset++ {
			encoded := encoding.EncodeToString(append(make([]byte, offset), secret...))
			all = append(all, encoded[(8*offset+5)/6:8*(offset+len(secret))/6])
		}
	}
	return all
}
