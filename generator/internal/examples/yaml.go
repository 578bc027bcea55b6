package examples

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/yamltext"
)

// An object is a mapping in the order in which it is printed. Its values are
// strings, bools, json.Numbers, objects and []any of those.
type object []member

type member struct {
	key   string
	value any
}

func encode(documents []object) []byte {
	var out bytes.Buffer
	for i, document := range documents {
		if i > 0 {
			out.WriteString("---\n")
		}
		writeObject(&out, document, "", "")
	}
	return out.Bytes()
}

// writeObject starts its first line with lead, and the others with indent.
func writeObject(out *bytes.Buffer, o object, lead, indent string) {
	for _, m := range o {
		out.WriteString(lead + yamltext.Scalar(m.key) + ":")
		writeValue(out, m.value, indent+"  ")
		lead = indent
	}
}

// writeValue continues a line that ends in a colon or a dash.
func writeValue(out *bytes.Buffer, value any, indent string) {
	switch v := value.(type) {
	case object:
		if len(v) == 0 {
			out.WriteString(" {}")
		}
		out.WriteByte('\n')
		writeObject(out, v, indent, indent)
	case []any:
		if len(v) == 0 {
			out.WriteString(" []")
		}
		out.WriteByte('\n')
		for _, item := range v {
			if o, ok := item.(object); ok && len(o) > 0 {
				writeObject(out, o, indent+"- ", indent+"  ")
				continue
			}
			out.WriteString(indent + "-")
			writeValue(out, item, indent+"  ")
		}
	case string:
		if !isBlockText(v) {
			out.WriteString(" " + yamltext.Scalar(v) + "\n")
			return
		}
		out.WriteString(" |\n")
		for line := range strings.Lines(v) {
			if line != "\n" {
				out.WriteString(indent)
			}
			out.WriteString(line)
		}
	default:
		fmt.Fprintln(out, "", v)
	}
}

// isBlockText reports whether s is lines that a literal block gives back exactly.
func isBlockText(s string) bool {
	return strings.HasSuffix(s, "\n") && !strings.HasSuffix(s, "\n\n") && !strings.Contains(s, " \n") && s[0] > ' ' &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') })
}
