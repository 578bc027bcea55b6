package infer

import (
	"cmp"
	"regexp"
	"strings"
)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// singular undoes the regular plurals. It need not be right, only the same for
// a word and its plural.
func singular(word string) string {
	switch {
	case len(word) <= 3 && word != "ids", strings.HasSuffix(word, "ss"), strings.HasSuffix(word, "us"), strings.HasSuffix(word, "ias"):
		return word
	case strings.HasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "xes"), strings.HasSuffix(word, "iases"):
		return word[:len(word)-2]
	default:
		return strings.TrimSuffix(word, "s")
	}
}

var shortForms = map[string]string{"application": "app", "configuration": "config", "repository": "repo", "organization": "org"}

// stems returns the words in the form in which they are compared.
func stems(words []string) []string {
	out := make([]string, len(words))
	for i, w := range words {
		w = singular(w)
		out[i] = cmp.Or(shortForms[w], w)
	}
	return out
}

// fieldWords returns at least one word, and none that is empty.
func fieldWords(name string) []string {
	if words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' }); len(words) > 0 {
		return stems(words)
	}
	return []string{"_"}
}

func initials(words []string) string {
	b := make([]byte, len(words))
	for i, w := range words {
		b[i] = w[0]
	}
	return string(b)
}

var version = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

func isVersion(word string) bool { return word[0] == 'v' && version.MatchString(word) }

// spells reports whether some consecutive words, run together, are word, so
// that secrets_manager spells secretsmanager.
func spells(words []string, word string) bool {
	for i := range words {
		rest := word
		for _, w := range words[i:] {
			after, ok := strings.CutPrefix(rest, w)
			if !ok {
				break
			}
			if after == "" {
				return true
			}
			if rest = after; len(after) > 1 && after[0] == 's' && spells(words[i+1:], after[1:]) {
				return true
			}
		}
	}
	return false
}
