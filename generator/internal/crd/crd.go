// Package crd renders custom resource definitions as YAML.
package crd

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/generator/internal/yamltext"
	"github.com/ramjet-io/ramjet/schema"
)

// Dir is the folder of a project that holds the CRDs.
const Dir = "package/crds"

// File returns the path of a resource's CRD within a project.
func File(r *shape.Resource) string { return path.Join(Dir, r.Group+"_"+r.Plural+".yaml") }

// Append appends the CRD of a resource of the given provider to out.
func Append(out []byte, provider string, r *shape.Resource) []byte {
	w := &writer{out: out}
	w.pair(0, "apiVersion", "apiextensions.k8s.io/v1")
	w.pair(0, "kind", "CustomResourceDefinition")
	w.line(0, "metadata:")
	if r.Terraform != "" {
		w.line(1, "annotations:")
		w.pair(2, schema.ResourceAnnotation, r.Terraform)
	}
	w.pair(1, "name", r.Plural+"."+r.Group)
	w.line(0, "spec:")
	if len(r.Versions) > 1 {
		w.conversion(provider)
	}
	w.pair(1, "group", r.Group)
	w.line(1, "names:")
	w.list(2, "categories", r.Categories)
	w.pair(2, "kind", r.Kind)
	w.pair(2, "listKind", r.Kind+"List")
	w.pair(2, "plural", r.Plural)
	w.pair(2, "singular", strings.ToLower(r.Kind))
	w.pair(1, "scope", r.Scope())
	w.line(1, "versions:")
	for _, v := range r.Versions {
		w.version(r, v)
	}
	return w.out
}

// A writer prints YAML in block style. Depth counts steps of two spaces.
type writer struct{ out []byte }

const spaces = "                                                                "

func (w *writer) line(depth int, parts ...string) {
	for n := 2 * depth; n > 0; n -= len(spaces) {
		w.out = append(w.out, spaces[:min(n, len(spaces))]...)
	}
	for _, p := range parts {
		w.out = append(w.out, p...)
	}
	w.out = append(w.out, '\n')
}

// pair prints a string, unless it is empty.
func (w *writer) pair(depth int, key, value string) {
	if value != "" {
		w.line(depth, key, ": ", yamltext.Scalar(value))
	}
}

// limit prints a number, unless it is 0.
func (w *writer) limit(depth int, key string, n int) {
	if n > 0 {
		w.line(depth, key, ": ", strconv.Itoa(n))
	}
}

func (w *writer) list(depth int, key string, items []string) {
	if len(items) > 0 {
		w.line(depth, key, ":")
	}
	for _, item := range items {
		w.line(depth, "- ", yamltext.Scalar(item))
	}
}

// conversion names a service, as the API server demands. Crossplane replaces it with the provider's own.
func (w *writer) conversion(provider string) {
	w.line(1, "conversion:")
	w.pair(2, "strategy", "Webhook")
	w.line(2, "webhook:")
	w.line(3, "clientConfig:")
	w.line(4, "service:")
	w.pair(5, "name", "provider-"+provider)
	w.pair(5, "namespace", "crossplane-system")
	w.line(5, "path: /convert")
	w.list(3, "conversionReviewVersions", []string{"v1"})
}

func (w *writer) version(r *shape.Resource, v shape.Version) {
	w.line(1, "- additionalPrinterColumns:")
	for _, c := range r.Columns {
		w.pair(2, "- jsonPath", c.Path)
		w.pair(3, "name", c.Name)
		w.pair(3, "type", c.Type)
	}
	if v.Warning != "" {
		w.line(2, "deprecated: true")
		w.pair(2, "deprecationWarning", v.Warning)
	}
	w.pair(2, "name", v.Name)
	w.line(2, "schema:")
	w.line(3, "openAPIV3Schema:")
	w.schema(4, shape.Prop{Type: v.Root})
	w.line(2, "served: true")
	w.line(2, "storage: ", strconv.FormatBool(v.Storage))
	if r.HasStatus {
		w.line(2, "subresources:")
		w.line(3, "status: {}")
	} else {
		w.line(2, "subresources: {}")
	}
}

var scalarTypes = map[shape.Kind]string{shape.String: "string", shape.Bool: "boolean", shape.Integer: "integer"}

// schema prints the schema of a property's value.
func (w *writer) schema(depth int, p shape.Prop) {
	n := p.Type
	if n.Kind == shape.Shared {
		w.shared(depth, sharedSchemas()[n.Shared.String()], p.Description)
		return
	}
	if p.Description == "" {
		p.Description = n.Doc
	}
	w.pair(depth, "description", p.Description)
	switch n.Kind {
	case shape.Array:
		w.line(depth, "items:")
		w.schema(depth+1, shape.Prop{Type: n.Elem})
		w.limit(depth, "maxItems", p.MaxItems)
		w.limit(depth, "minItems", p.MinItems)
		w.line(depth, "type: array")
	case shape.Map:
		w.line(depth, "additionalProperties:")
		w.schema(depth+1, shape.Prop{Type: n.Elem})
		w.line(depth, "type: object")
	case shape.Struct:
		w.object(depth, n)
	case shape.Integer:
		w.line(depth, "format: int64")
		fallthrough
	default:
		w.line(depth, "type: ", scalarTypes[n.Kind])
	}
	if p.Set {
		w.line(depth, "x-kubernetes-list-type: set")
	}
	if p.Granular {
		w.line(depth, "x-kubernetes-map-type: granular")
	}
}

func (w *writer) object(depth int, n *shape.Node) {
	if len(n.Props) > 0 {
		w.line(depth, "properties:")
	}
	var required []string
	for _, p := range n.Props {
		if p.JSON == "" {
			inlined := sharedSchemas()[p.Type.Shared.String()]
			w.lines(depth+1, inlined.properties)
			required = append(required, inlined.required...)
			continue
		}
		w.line(depth+1, yamltext.Scalar(p.JSON), ":")
		w.schema(depth+2, p)
		if p.Presence == shape.Required {
			required = append(required, p.JSON)
		}
	}
	slices.Sort(required)
	w.list(depth, "required", required)
	w.line(depth, "type: object")
	if len(n.Rules) > 0 {
		w.line(depth, "x-kubernetes-validations:")
	}
	for _, r := range n.Rules {
		w.pair(depth, "- message", r.Message)
		w.pair(depth+1, "rule", r.Rule)
	}
}
