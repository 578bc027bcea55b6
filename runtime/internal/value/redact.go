package value

import (
	"cmp"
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
		return len(secret) >= minEcho && len(text) >= minEcho && slices.ContainsFunc(spellings(secret), func(spelling string) bool {
			return strings.Contains(text, spelling)
		})
	})
}

// Redact masks the secrets in text, however they are quoted or encoded.
func (s *Secrets) Redact(text string) string {
	var all []string
	for _, secret := range s.texts {
		for _, part := range parts(secret) {
			all = append(all, spellings(part)...)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(all))
	for _, spelling := range all {
		if strings.Contains(text, spelling) {
			pairs = append(pairs, spelling, Mask)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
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
	return []string{
		secret, inner(strconv.Quote(secret)), inner(string(asJSON)), url.QueryEscape(secret), url.PathEscape(secret),
		base64.RawStdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	}
}
