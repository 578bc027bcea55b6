package intake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

// An export is a value that a reference can take from a resource.
type export struct {
	kind *workspace.Kind
	// path is a [schema.Target.Path].
	path, text string
	// config is the resource's ProviderConfig, or empty to stand for any.
	config string
}

type exportPath struct {
	name string
	path value.Path
}

// A link is a field that can take its values from other resources.
type link struct {
	field  *schema.Field
	parent map[string]any
	// initial says that the field is in initProvider.
	initial bool
	targets []*entry
}

type visit byte

const (
	unvisited visit = iota
	visiting
	visited
)

func (b *batch) noteLinks(e *entry, t *lifecycle.Type) {
	for _, block := range []string{"forProvider", "initProvider"} {
		// The visit never fails.
		_ = manifest.EachField(t.Body, e.spec[block], func(f *schema.Field, parent map[string]any) error {
			if f.Reference != nil && parent[f.JSON] != nil {
				e.links = append(e.links, &link{field: f, parent: parent, initial: block == "initProvider"})
			}
			return nil
		})
	}
}

// wantReferences notes which values of each other the kinds refer to. Call it before the first add.
func (b *batch) wantReferences(types map[*workspace.Kind]*lifecycle.Type) {
	for kind, t := range types {
		t.Body.Walk(func(fields []*schema.Field) bool {
			f := fields[len(fields)-1]
			if f.Reference == nil {
				return true
			}
			for _, target := range f.Reference.Targets {
				to := kind.Project.Resource(target.Resource)
				if types[to] == nil || target.Path == "" || slices.ContainsFunc(b.paths[to], func(p exportPath) bool { return p.name == target.Path }) {
					continue
				}
				if path, err := value.Resolve(types[to].Body, strings.Split(target.Path, ".")); err == nil {
					b.paths[to] = append(b.paths[to], exportPath{target.Path, path})
				}
			}
			return true
		})
	}
}

func (b *batch) noteExports(e *entry, t *lifecycle.Type, v cty.Value, private []value.Path) {
	note := func(path, text string) {
		for _, config := range []string{"", e.config} {
			if key := (export{e.kind, path, text, config}); text != "" {
				b.exports[key] = append(b.exports[key], e)
			}
		}
	}
	note("", e.annotations[meta.AnnotationKeyExternalName])
	for _, p := range b.paths[e.kind] {
		// Status does not show what comes from a Secret, nor an id that is one.
		if text, _ := value.Text(p.path.Get(v)); !slices.ContainsFunc(private, p.path.HasPrefix) && (p.path[0] != "id" || t.ID(v) != "") {
			note(p.name, text)
		}
	}
}

// link replaces values by references wherever it is certain which resources they come from.
func (b *batch) link() {
	for _, e := range b.entries {
		for _, l := range e.links {
			l.targets = b.targets(e, l)
		}
	}
	for _, e := range b.entries {
		e.settle()
	}
}

// settle writes an entry's references, less those that close a cycle: each of its objects would wait for the next.
func (e *entry) settle() {
	if e.visit != unvisited {
		return
	}
	e.visit = visiting
	for _, l := range e.links {
		if len(l.targets) == 0 || slices.ContainsFunc(l.targets, func(target *entry) bool { return target.visit == visiting }) {
			continue
		}
		for _, target := range l.targets {
			target.settle()
		}
		l.write()
	}
	e.visit, e.links = visited, nil
}

func (l *link) write() {
	refs := make([]any, len(l.targets))
	for i, target := range l.targets {
		ref := map[string]any{"name": target.name}
		if refs[i] = ref; target.kind.Names != l.field.Reference.Targets[0].Names {
			ref["kind"] = strings.TrimSuffix(target.kind.Kind.Kind+"."+target.kind.Group, ".")
		}
	}
	if _, many := l.parent[l.field.JSON].([]any); many {
		l.parent[l.field.Reference.Ref] = refs
	} else {
		l.parent[l.field.Reference.Ref] = refs[0]
	}
	delete(l.parent, l.field.JSON)
}

// targets returns the resource for each of a link's values, or nil unless all have one.
func (b *batch) targets(from *entry, l *link) []*entry {
	values, many := l.parent[l.field.JSON].([]any)
	if !many {
		values = []any{l.parent[l.field.JSON]}
	}
	var targets []*entry
	seen := make(map[*entry]bool, len(values))
	for _, data := range values {
		target := b.target(from, l, fmt.Sprint(data))
		// References drop repeated values.
		if target == nil || seen[target] {
			return nil
		}
		targets, seen[target] = append(targets, target), true
	}
	return targets
}

// maxNamesakes bounds the search among resources that share a value, which then says little.
const maxNamesakes = 64

func (b *batch) target(from *entry, l *link, text string) *entry {
	var depended, alike []*entry
	for _, t := range l.field.Reference.Targets {
		key := export{from.kind.Project.Resource(t.Resource), t.Path, text, from.config}
		// Names are unique only within an account, so another account's takes a dependency as evidence.
		namesakes, near := b.exports[key], true
		if key.config = ""; namesakes == nil {
			namesakes, near = b.exports[key], false
		}
		if t.DataSource || len(namesakes) > maxNamesakes {
			continue
		}
		for _, e := range namesakes {
			switch {
			case e == from:
			case slices.Contains(from.dependencies, e.block):
				depended = append(depended, e)
			case near && !l.initial:
				alike = append(alike, e)
			}
		}
	}
	if depended == nil {
		depended = alike
	}
	// Of several kinds the first is the likeliest; within one there is no telling.
	if len(depended) == 0 || len(depended) > 1 && depended[0].kind == depended[1].kind {
		return nil
	}
	return depended[0]
}
