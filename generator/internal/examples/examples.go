// Package examples writes manifests that the API server accepts: from an
// example in the provider's docs where there is one, else from the schema alone.
package examples

import (
	"path"
	"regexp"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/docs"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// defaultName is that of every minimal example, so that their references meet.
	defaultName = "example"
	// namespace holds the namespaced objects, and systemNamespace the Secrets of the others.
	namespace       = "default"
	systemNamespace = "crossplane-system"
)

// File returns the path of a kind's example within a project.
func File(n schema.Names, scope schema.Scope) string {
	return path.Join("examples", scope.String(), n.Group, strings.ToLower(n.Kind)+".yaml")
}

// A Writer makes the examples of one provider. It is safe for concurrent use.
type Writer struct {
	descriptor *schema.Descriptor
	kinds      map[naming.Key]*schema.Kind
}

// NewWriter returns a writer for a provider with the given kinds.
func NewWriter(d *schema.Descriptor, kinds map[naming.Key]*schema.Kind) *Writer {
	return &Writer{d, kinds}
}

// Kind returns the YAML of a kind's example, followed by the resources and
// Secrets that it needs. Page may be nil.
func (w *Writer) Kind(k *schema.Kind, scope schema.Scope, page *docs.Page) []byte {
	key := naming.Key{Resource: k.Resource, DataSource: k.DataSource}
	f := &file{Writer: w, scope: scope, included: map[docs.Address]bool{}}
	first := &docs.Block{Address: docs.Address{Key: key, Name: defaultName}}
	if page != nil && len(page.Examples) > 0 {
		f.example = page.Examples[0]
		first = f.example.Find(key)
	}
	f.included[first.Address], f.queue = true, []*docs.Block{first}
	var documents []object
	for i := 0; i < len(f.queue); i++ { //nolint:intrange // The queue grows.
		documents = append(documents, f.manifests(f.queue[i])...)
	}
	return encode(documents)
}

// A file is one example in the making.
type file struct {
	*Writer
	scope   schema.Scope
	example docs.Example
	// queue holds the blocks to convert, in the order in which they were first needed.
	queue    []*docs.Block
	included map[docs.Address]bool
}

// include adds a linked block to the file, if the example declares it.
func (f *file) include(address docs.Address) {
	for i := range f.example {
		if b := &f.example[i]; b.Address == address && !f.included[address] {
			f.included[address], f.queue = true, append(f.queue, b)
		}
	}
}

// manifests converts a block into a managed resource and, if it needs one, a Secret.
func (f *file) manifests(b *docs.Block) []object {
	k, name := f.kinds[b.Key], objectName(b.Name)
	c := &converter{file: f, secret: newSecret(objectName(name+"-"+k.Kind), f.scope), budget: maxValues}
	spec := object{{"forProvider", c.object(k.Schema.Body, b.Values, "")}}
	if len(c.valuesFrom) > 0 {
		spec = append(spec, member{"valuesFrom", c.valuesFrom})
	}
	meta := metadata(name, f.scope)
	if field := k.Schema.Body.Field(k.ExternalName.Field); field != nil && !field.InSpec() {
		if external, ok := b.Values[field.Name].(string); ok && external != name {
			meta = append(meta, member{"annotations", object{{"crossplane.io/external-name", external}}})
		}
	}
	resource := object{{"apiVersion", f.apiVersion(k.Names)}, {"kind", k.Kind}, {"metadata", meta}, {"spec", spec}}
	return append([]object{resource}, c.secret.manifests()...)
}

func (f *file) apiVersion(n schema.Names) string {
	return f.descriptor.APIGroup(f.scope, n.Group) + "/" + n.Version
}

func metadata(name string, scope schema.Scope) object {
	if scope == schema.Cluster {
		return object{{"name", name}}
	}
	return object{{"name", name}, {"namespace", namespace}}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName turns a Terraform label into a Kubernetes name.
func objectName(label string) string {
	const longest = 63
	name := notInName.ReplaceAllString(strings.ToLower(label), "-")
	if name = strings.Trim(name[:min(len(name), longest)], "-"); name == "" {
		return defaultName
	}
	return name
}
