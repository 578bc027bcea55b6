// Package shape lays a kind out as the tree of properties that its manifests
// have. The Go types and the CRD are two renderings of that one tree, which is
// what keeps them in agreement.
package shape

import (
	"strings"

	"github.com/ramjet-io/ramjet/internal/text"
	"github.com/ramjet-io/ramjet/schema"
)

// Kind tells the families of nodes apart.
type Kind int

// The kinds of node.
const (
	String Kind = iota
	Bool
	Integer
	Array
	Map
	Struct
	Shared
)

// A Node is the type of a property.
type Node struct {
	Kind   Kind
	Elem   *Node
	Shared SharedType
	// Name and Doc are set for the structs that every kind has, such as its spec.
	Name, Doc string
	Props     []Prop
	Rules     []Rule
}

// A Prop is a property of a struct.
type Prop struct {
	// JSON is empty for a shared type whose properties are inlined.
	JSON string
	// Go is empty for an embedded type.
	Go          string
	Description string
	Type        *Node
	Presence    Presence
	// MinItems and MaxItems limit an array, unless they are 0.
	MinItems, MaxItems int
	// Set and Granular let server-side apply merge an array or a map item by item.
	Set, Granular bool
}

// Presence says whether a property may be left out, and how Go shows that.
type Presence int

// The presences.
const (
	// Optional properties are nil when absent.
	Optional Presence = iota
	// Zeroed properties are zero when absent.
	Zeroed
	Required
)

// A Rule is a CEL validation.
type Rule struct{ Rule, Message string }

// A Column is shown by kubectl get.
type Column struct{ Name, Type, Path string }

// A Resource is a custom resource in one scope.
type Resource struct {
	// Group is the full API group, and ShortGroup what it adds to the root.
	Group, ShortGroup string
	Kind, Plural      string
	// Root says under which root group the resource is, and Namespaced where its objects live.
	Root       schema.Scope
	Namespaced bool
	// Terraform is the type of a managed resource, and empty for the ProviderConfig kinds.
	Terraform  string
	Categories []string
	Columns    []Column
	HasStatus  bool
	// Versions are sorted by name.
	Versions []Version
}

// Scope returns where the resource's objects live, as a CRD spells it.
func (r *Resource) Scope() string {
	if r.Namespaced {
		return "Namespaced"
	}
	return "Cluster"
}

// A Version is one API version of a [Resource].
type Version struct {
	Name    string
	Storage bool
	// Warning is set for a deprecated version.
	Warning string
	Root    *Node
}

// maxDescription keeps one runaway description from filling a CRD.
const maxDescription = 4000

// prose makes one line of a description that reads the same as a Go comment and in a CRD.
func prose(line string) string {
	if !isTidy(line) {
		line = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(line, " "), func(r rune) bool { return !text.Printable(r) || r == ' ' }), " ")
	}
	if len(line) > maxDescription {
		line = strings.ToValidUTF8(line[:maxDescription], "") + "..."
	}
	// controller-tools takes comments that start so for markers or private notes.
	for _, prefix := range []string{"+", "TODO", "---"} {
		if strings.HasPrefix(line, prefix) {
			return "Note: " + line
		}
	}
	return line
}

// isTidy reports whether text is single-spaced printable ASCII, as most descriptions are.
func isTidy(text string) bool {
	last := byte(' ')
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == ' ' && last == ' ' {
			return false
		}
		last = text[i]
	}
	return last != ' ' || text == ""
}
