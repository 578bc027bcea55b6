package gocode

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/schema"
)

// namespacedAlias is how a cluster-scoped package imports the types that have no scope.
const namespacedAlias = "namespaced"

// Types emits the types and methods of one kind. Scopes holds its resource
// under each root group that has it, the namespaced one first; the second
// reuses every type of the first that holds no reference.
func (m Module) Types(scopes ...*shape.Resource) {
	for i, version := range scopes[0].Versions {
		c := newCatalog()
		var earlier map[int]string
		for _, r := range scopes {
			v := r.Versions[i]
			c.add(v.Root)
			f := typesFile{
				catalog: c, earlier: earlier,
				twin:    m.importPath(apiDir(schema.Namespaced, r.ShortGroup, version.Name)),
				imports: map[string]string{shape.Meta.Path: shape.Meta.Alias},
			}
			name := path.Join(apiDir(r.Root, r.ShortGroup, v.Name), naming.GoFile(r.Kind, "types"))
			m.Emit(name, f.render(r, v))
			earlier = f.names
		}
	}
}

// A typesFile is the Go file of one kind, scope and version.
type typesFile struct {
	*catalog
	// names are the structs of this file, and earlier those of the package at twin, by number.
	names, earlier map[int]string
	twin           string
	// imports maps paths to aliases.
	imports map[string]string
}

func (f *typesFile) nameOf(n *shape.Node) string {
	if n.Kind == shape.Shared {
		f.imports[n.Shared.Path] = n.Shared.Alias
		return n.Shared.String()
	}
	if name := f.names[f.ids[n]]; name != "" {
		return name
	}
	return f.imported(n)
}

func (f *typesFile) imported(n *shape.Node) string {
	f.imports[f.twin] = namespacedAlias
	return namespacedAlias + "." + f.earlier[f.ids[n]]
}

func (f *typesFile) render(r *shape.Resource, v shape.Version) []byte {
	var list []declaration
	list, f.names = f.declare(v.Root, f.earlier)
	body := make([]byte, 0, 8<<10)
	for i, d := range list {
		body = append(body, '\n')
		if i == 0 {
			body = append(appendRootMarkers(body, r, v), '\n')
		}
		for _, rule := range d.node.Rules {
			body = fmt.Appendf(body, "// +kubebuilder:validation:XValidation:rule=%q,message=%q\n", rule.Rule, rule.Message)
		}
		if len(d.node.Rules) > 0 {
			body = append(body, '\n')
		}
		if d.node.Doc != "" {
			body = fmt.Appendf(body, "// %s\n", d.node.Doc)
		}
		if f.earlier[f.ids[d.node]] != "" {
			body = fmt.Appendf(body, "type %s = %s\n", d.name, f.imported(d.node))
		} else {
			body = appendFields(fmt.Appendf(body, "type %s ", d.name), d.node, f.nameOf)
		}
	}

	methods := stencilFor(r)
	maps.Copy(f.imports, methods.imports)
	out := fmt.Appendf(make([]byte, 0, len(body)+2*len(methods.code)), "package %s\n\nimport (\n", v.Name)
	for _, p := range slices.Sorted(maps.Keys(f.imports)) {
		out = fmt.Appendf(out, "\t%s %q\n", f.imports[p], p)
	}
	out = append(append(out, ")\n"...), body...)
	return append(out, strings.ReplaceAll(methods.code, placeholder, r.Kind)...)
}
