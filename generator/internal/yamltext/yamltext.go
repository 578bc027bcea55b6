// Package yamltext quotes scalars for the YAML that the generator prints line
// by line. A YAML encoder would take most of the time for a whole cloud.
package yamltext

import (
	"strconv"
	"strings"
)

// Scalar returns s as a scalar that YAML 1.1 and 1.2 both read back as that
// string, as a key or a value in block style.
func Scalar(s string) string {
	if isPlain(s) {
		return s
	}
	// YAML has every escape that Go writes.
	return strconv.Quote(strings.ToValidUTF8(s, "\uFFFD"))
}

func isPlain(s string) bool {
	if s == "" || s[0]|0x20 < 'a' || s[0]|0x20 > 'z' || s[len(s)-1] == ' ' || s[len(s)-1] == ':' {
		return false
	}
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '#' || c == ':' && s[i+1] == ' ' {
			return false
		}
	}
	if len(s) > len("false") {
		return true
	}
	switch strings.ToLower(s) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return false
	}
	return true
}
