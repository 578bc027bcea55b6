package gocode

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/schema"
)

// A catalog numbers the distinct structs of one kind and version, across its
// scopes, so that identical ones are declared once. Kinds share none: a type's
// name would then depend on which other kinds are generated.
type catalog struct {
	ids        map[*shape.Node]int
	signatures map[string]int
	buf        []byte
}

func newCatalog() *catalog {
	return &catalog{ids: map[*shape.Node]int{}, signatures: map[string]int{}}
}

// add numbers every struct within n.
func (c *catalog) add(n *shape.Node) {
	if n = innermost(n); n.Kind != shape.Struct || c.ids[n] != 0 {
		return
	}
	for _, p := range n.Props {
		c.add(p.Type)
	}
	// Two structs are the same if they print the same, with numbers for the names of those inside.
	c.buf = appendFields(append(c.buf[:0], n.Name...), n, func(inner *shape.Node) string {
		if inner.Kind == shape.Shared {
			return inner.Shared.String()
		}
		return strconv.Itoa(c.ids[inner])
	})
	if c.signatures[string(c.buf)] == 0 {
		c.signatures[string(c.buf)] = len(c.signatures) + 1
	}
	c.ids[n] = c.signatures[string(c.buf)]
}

func innermost(n *shape.Node) *shape.Node {
	for n.Elem != nil {
		n = n.Elem
	}
	return n
}

// A declaration is a struct with its name.
type declaration struct {
	name string
	node *shape.Node
	// path holds the Go names of the fields that first lead to it, below the nearest named struct.
	path   []string
	status bool
}

// declare names the structs within root, shallowest first. It does not look
// inside those that elsewhere already has.
func (c *catalog) declare(root *shape.Node, elsewhere map[int]string) (list []declaration, names map[int]string) {
	names = map[int]string{c.ids[root]: root.Name}
	taken := naming.Namespace{}
	list = []declaration{{name: root.Name, node: root}}
	for i := 0; i < len(list); i++ {
		parent := list[i]
		if elsewhere[c.ids[parent.node]] != "" {
			continue
		}
		for _, p := range parent.node.Props {
			n := innermost(p.Type)
			id := c.ids[n]
			if n.Kind != shape.Struct || names[id] != "" || n.Name == "" && elsewhere[id] != "" {
				continue
			}
			d := declaration{name: n.Name, node: n, status: parent.status || parent.node == root && p.JSON == "status"}
			if d.name == "" {
				d.path = append(slices.Clip(parent.path), p.Go)
				d.name = nestedName(root.Name, d, taken)
			}
			list, names[id] = append(list, d), d.name
		}
	}
	return list, names
}

// nestedName returns the kind and the shortest free end of the struct's path.
// No kind has an underscore, so the name cannot collide with another kind's.
func nestedName(kind string, d declaration, taken naming.Namespace) string {
	var name string
	if d.status {
		name = "Observation"
	}
	for _, step := range slices.Backward(d.path) {
		if name = step + name; !taken[name] {
			break
		}
	}
	return kind + "_" + taken.Claim(name)
}

// appendFields prints the body of a struct. A blank line between fields leaves gofmt nothing to align.
func appendFields(out []byte, n *shape.Node, nameOf func(*shape.Node) string) []byte {
	if len(n.Props) == 0 {
		return append(out, "struct{}\n"...)
	}
	out = append(out, "struct {"...)
	for _, p := range n.Props {
		out = appendMarkers(append(out, '\n'), p)
		out = append(out, '\t')
		if p.Go != "" {
			out = append(append(out, p.Go...), ' ')
		}
		pointer := p.Presence == shape.Optional && p.JSON != "" && p.Type.Elem == nil
		if pointer {
			out = append(out, '*')
		}
		out = append(appendType(out, p.Type, nameOf), " `json:\""...)
		out = append(out, p.JSON...)
		switch {
		case p.JSON == "":
			out = append(out, ",inline"...)
		case pointer:
			out = append(out, ",omitempty"...)
		case p.Presence != shape.Required:
			out = append(out, ",omitzero"...) // An empty list or map is not an absent one.
		}
		out = append(out, "\"`\n"...)
	}
	return append(out, "}\n"...)
}

func appendMarkers(out []byte, p shape.Prop) []byte {
	if p.Description != "" {
		out = append(append(append(out, "\t// "...), p.Description...), '\n')
	}
	if p.MinItems > 0 {
		out = fmt.Appendf(out, "\t// +kubebuilder:validation:MinItems=%d\n", p.MinItems)
	}
	if p.MaxItems > 0 {
		out = fmt.Appendf(out, "\t// +kubebuilder:validation:MaxItems=%d\n", p.MaxItems)
	}
	if p.Set {
		out = append(out, "\t// +listType=set\n"...)
	}
	if p.Granular {
		out = append(out, "\t// +mapType=granular\n"...)
	}
	return out
}

func appendType(out []byte, n *shape.Node, nameOf func(*shape.Node) string) []byte {
	switch n.Kind {
	case shape.String:
		return append(out, "string"...)
	case shape.Bool:
		return append(out, "bool"...)
	case shape.Integer:
		return append(out, "int64"...)
	case shape.Array:
		return appendType(append(out, "[]"...), n.Elem, nameOf)
	case shape.Map:
		return appendType(append(out, "map[string]"...), n.Elem, nameOf)
	default:
		return append(out, nameOf(n)...)
	}
}

// appendRootMarkers prints what controller-tools needs to derive the rest of a CRD.
func appendRootMarkers(out []byte, r *shape.Resource, v shape.Version) []byte {
	marker := func(applies bool, format string, args ...any) {
		if applies {
			out = fmt.Appendf(out, "// +kubebuilder:"+format+"\n", args...)
		}
	}
	marker(true, "object:root=true")
	marker(true, "resource:path=%q,scope=%s,categories={%s}", r.Plural, r.Scope(), strings.Join(r.Categories, ","))
	marker(r.HasStatus, "subresource:status")
	marker(v.Storage, "storageversion")
	marker(v.Warning != "", "deprecatedversion:warning=%q", v.Warning)
	marker(r.Terraform != "", "metadata:annotations=%q", schema.ResourceAnnotation+"="+r.Terraform)
	for _, c := range r.Columns {
		marker(true, "printcolumn:name=%q,type=%q,JSONPath=%q", c.Name, c.Type, c.Path)
	}
	return out
}
