package manual

import (
	"strings"

	"github.com/ramjet-io/ramjet/internal/text"
)

// oneLine replaces line breaks and control characters with spaces.
func oneLine(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if !text.Printable(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(s, " ")))
}

// code returns s as a code span that is safe in a table.
func code(s string) string {
	return "`" + inCode.Replace(oneLine(s)) + "`"
}

// inCode also parts a backslash from a pipe, whose own it would undo.
var inCode = strings.NewReplacer("`", "'", `\|`, `\ \|`, "|", `\|`)

// escape returns s as one line that renders as the text that it is. Only code
// spans keep their meaning, since descriptions use them for names and values.
func escape(s string) string {
	if s == "" {
		return ""
	}
	var out strings.Builder
	rest := strings.ReplaceAll(oneLine(s), "``", "`")
	// Digits and a dot or a bracket would start a list.
	if digits := len(rest) - len(strings.TrimLeft(rest, "0123456789")); digits < len(rest) && strings.ContainsAny(rest[digits:digits+1], "#+-=.)") {
		out.WriteString(rest[:digits] + `\`)
		rest = rest[digits:]
	}
	for {
		i := strings.IndexAny(rest, "`\\*_[]<>|&~$")
		if i < 0 {
			return out.String() + rest
		}
		out.WriteString(rest[:i])
		special := rest[i : i+1]
		rest = rest[i+1:]
		if special == "`" {
			if span, after, closed := strings.Cut(rest, "`"); closed && strings.TrimSpace(span) != "" && !strings.HasPrefix(after, "`") {
				out.WriteString(code(span))
				rest = after
				continue
			}
		}
		out.WriteString(`\` + special)
	}
}
