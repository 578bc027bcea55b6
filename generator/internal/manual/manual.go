// Package manual writes the reference pages of a provider's API, in Markdown.
package manual

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/examples"
	"github.com/ramjet-io/ramjet/schema"
)

// Paths within a project.
const (
	IndexFile  = "docs/reference.md"
	ConfigFile = pagesDir + "/providerconfig.md"
	pagesDir   = "docs/reference"
)

// File returns the path of a kind's page within a project.
func File(n schema.Names) string { return path.Join(pagesDir, n.Group, strings.ToLower(n.Kind)+".md") }

// link returns a link from one file of a project to another.
func link(text, from, to string) string {
	dir := strings.Split(path.Dir(from), "/")
	for len(dir) > 0 && strings.HasPrefix(to, dir[0]+"/") {
		to, dir = to[len(dir[0])+1:], dir[1:]
	}
	return "[" + text + "](" + strings.Repeat("../", len(dir)) + to + ")"
}

// Index returns the page that lists the kinds by group.
func Index(d *schema.Descriptor) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# %s API reference\n\n", escape(d.Name))
	fmt.Fprintf(&out, "Every kind is namespaced under `%s` and cluster-scoped under `%s`. %s says how to reach the backend.\n",
		d.NamespacedRoot, d.Root, link("ProviderConfig", IndexFile, ConfigFile))
	groups := map[string][]schema.Names{}
	for _, n := range d.Kinds {
		groups[n.Group] = append(groups[n.Group], n)
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(&out, "\n## %s\n\n| Kind | Version | Terraform type |\n|---|---|---|\n", d.APIGroup(schema.Namespaced, group))
		for _, n := range slices.SortedFunc(slices.Values(groups[group]), func(a, b schema.Names) int { return cmp.Compare(a.Kind, b.Kind) }) {
			fmt.Fprintf(&out, "| %s | %s | %s |\n", link(n.Kind, IndexFile, File(n)), n.Version, terraformType(n))
		}
	}
	return out.Bytes()
}

func terraformType(n schema.Names) string {
	if n.DataSource {
		return code("data." + n.Resource)
	}
	return code(n.Resource)
}

// Config returns the page of the ProviderConfig kinds.
func Config(d *schema.Descriptor) []byte {
	p := &page{file: ConfigFile, settings: true}
	p.printf("# ProviderConfig\n\n| Kind | API version | Serves |\n|---|---|---|\n")
	p.printf("| ProviderConfig | `%s/%s` | The resources of its own namespace |\n", d.NamespacedRoot, schema.ConfigVersion)
	p.printf("| ClusterProviderConfig | `%s/%s` | Resources in any namespace |\n", d.NamespacedRoot, schema.ConfigVersion)
	p.printf("| ProviderConfig | `%s/%s` | Cluster-scoped resources |\n\n", d.Root, schema.ConfigVersion)
	p.printf("Settings stand in `spec.config`, or as a JSON object with Terraform's names where `spec.credentials` points. " +
		"A namespaced ProviderConfig cannot use those marked cluster only.\n")
	p.tables(d.Config)
	return p.out.Bytes()
}

// Kind returns the page of a managed-resource kind.
func Kind(d *schema.Descriptor, k *schema.Kind) []byte {
	p := &page{file: File(k.Names)}
	p.printf("# %s\n\n", k.Kind)
	if k.Schema.Deprecated {
		p.printf("**Deprecated.**\n\n")
	}
	if description := escape(k.Schema.Description); description != "" {
		p.printf("%s\n\n", description)
	}
	p.printf("| Scope | API version | Example |\n|---|---|---|\n")
	for _, scope := range schema.Scopes() {
		example := examples.File(k.Names, scope)
		p.printf("| %s | `%s/%s` | %s |\n", scope, d.APIGroup(scope, k.Group), k.Version, link(path.Base(example), p.file, example))
	}
	p.printf("\nThe Terraform type is %s. %s\n\n", terraformType(k.Names), externalName(k))
	p.printf("Inputs stand in `spec.forProvider`. `status.atProvider` shows every field that is not sensitive.\n")
	p.tables(k.Schema.Body)
	if len(k.ConnectionKeys) > 0 {
		p.printf("\n## Extra connection keys\n\n| Key | Value |\n|---|---|\n")
		for _, key := range slices.Sorted(maps.Keys(k.ConnectionKeys)) {
			p.printf("| %s | %s |\n", code(key), code(k.ConnectionKeys[key]))
		}
	}
	return p.out.Bytes()
}

func externalName(k *schema.Kind) string {
	f := k.Schema.Body.Field(k.ExternalName.Field)
	switch {
	case k.DataSource:
		return "The kind only reads."
	case f == nil:
		return "The external name is the provider's ID."
	case f.Configurable() && !f.InSpec():
		return "The external name sets " + code(f.Name) + ", and starts as `metadata.name`."
	default:
		return "The external name is the value of " + code(f.Name) + "."
	}
}
