// Package config reads ramjet.yaml. The structs are the one definition of the
// format: the strict decoder and the published JSON Schema both follow their tags.
package config

import (
	"iter"
	"path"
	"strings"
)

// File is the config's name within a project.
const File = "ramjet.yaml"

// Values of the enumerated settings.
const (
	NamingDefault = "auto"
	ShapeObject   = "object"
	ShapeList     = "list"
	// NoReference stands in place of a target to remove an inferred reference.
	NoReference = "none"
	// DataPrefix marks a data source wherever resource types can be named too.
	DataPrefix = "data."
)

// Config is a project's ramjet.yaml.
type Config struct {
	Provider        Provider          `yaml:"provider" required:"true" doc:"The Terraform provider, and where its schema comes from."`
	Group           string            `yaml:"group" form:"domain" doc:"The root API group of cluster-scoped kinds. The default is NAME.crossplane.io."`
	NamespacedGroup string            `yaml:"namespacedGroup" form:"domain" doc:"The root API group of namespaced kinds. The default puts m after the first label of group."`
	Go              Go                `yaml:"go" doc:"The generated Go module."`
	Package         Package           `yaml:"package" doc:"How the provider is split into Crossplane packages."`
	Naming          string            `yaml:"naming" enum:"auto,flat,services,upjet" doc:"The default groups and kinds: flat is one group, services a group per service, auto chooses by size, upjet follows Upjet."`
	SingleBlocks    string            `yaml:"singleBlocks" enum:"object,list" doc:"How a block of at most one item appears. The default is object."`
	InferReferences *bool             `yaml:"inferReferences" doc:"Whether to infer references. The default is true."`
	Docs            string            `yaml:"docs" doc:"A folder of the provider's registry docs, for descriptions and examples."`
	Include         []Text            `yaml:"include" doc:"The resource types to generate, as names or patterns. The default is all."`
	Exclude         []Text            `yaml:"exclude" doc:"Resource types to leave out, as names or patterns."`
	ProviderConfig  ProviderConfig    `yaml:"providerConfig" doc:"Overrides for spec.config of the ProviderConfig kinds."`
	Resources       Entries[Resource] `yaml:"resources" doc:"Overrides by resource type or pattern. Patterns apply in order, then the exact name."`
	DataSources     Entries[Resource] `yaml:"dataSources" doc:"The data sources to generate as read-only kinds, by name or pattern, with their overrides."`
	Accept          []Text            `yaml:"accept" doc:"Breaking changes to let through, as ramjet upgrade names them."`
}

// Provider says where the schema and the plugin come from.
type Provider struct {
	Name    string `yaml:"name" required:"true" form:"provider" doc:"The provider's short name, such as aws."`
	Source  string `yaml:"source" doc:"The registry address, such as hashicorp/aws."`
	Version string `yaml:"version" doc:"The upstream version."`
	Mirror  string `yaml:"mirror" doc:"A folder or URL that serves the provider in place of its registry."`
	Binary  string `yaml:"binary" doc:"The plugin's path, absolute or relative to the project."`
	Schema  string `yaml:"schema" doc:"A file with the output of providers schema -json. It is read in place of the plugin."`
}

// Go configures the generated module.
type Go struct {
	Module       string `yaml:"module" doc:"The module path. The default is that of go.mod, or example.com/provider-NAME."`
	RamjetSource string `yaml:"ramjetSource" doc:"A checkout of Ramjet to build against, in place of the copy in third_party/ramjet."`
}

// Package configures the provider's Crossplane packages.
type Package struct {
	Family *bool `yaml:"family" doc:"Whether each API group is a package of its own. The default is true from 150 resource types."`
}

// ProviderConfig overrides the provider's own settings.
type ProviderConfig struct {
	Fields Entries[Field] `yaml:"fields" doc:"Overrides by dotted Terraform path or pattern."`
}

// Resource overrides one or more resource types or data sources.
type Resource struct {
	Group            *string            `yaml:"group" form:"group" doc:"The short API group, such as ec2. Empty is the root group."`
	Kind             string             `yaml:"kind" form:"kind" doc:"The kind."`
	Plural           string             `yaml:"plural" form:"plural" doc:"The plural."`
	Version          string             `yaml:"version" form:"version" doc:"The API version that is stored and reconciled. The default is v1alpha1."`
	AlsoServe        []Text             `yaml:"alsoServe" form:"version" doc:"Earlier API versions to keep serving, as ramjet.lock has them."`
	ExternalName     *ExternalName      `yaml:"externalName" doc:"What the external name holds. The default is the provider's id."`
	RepeatableCreate *bool              `yaml:"repeatableCreate" doc:"Whether creating twice leaves nothing behind, so that an interrupted create is run again."`
	ConnectionKeys   Entries[string]    `yaml:"connectionKeys" doc:"Extra connection keys, each a template over Terraform attributes."`
	Timeouts         Timeouts           `yaml:"timeouts" doc:"Default limits for operations."`
	Fields           Entries[Field]     `yaml:"fields" doc:"Overrides by dotted Terraform path or pattern."`
	References       Entries[Reference] `yaml:"references" doc:"References by dotted Terraform path or pattern."`
}

// ExternalName configures [schema.ExternalName].
type ExternalName struct {
	Field      string `yaml:"field" doc:"The top-level attribute that holds the external name. It leaves the spec, and starts as metadata.name."`
	KeepInSpec bool   `yaml:"keepInSpec" doc:"Keeps field in the spec, so that the external name follows it."`
	Prefix     string `yaml:"prefix" doc:"What field has before the external name, such as alias/."`
	Template   string `yaml:"template" doc:"The import ID, over .external_name, .parameters.NAME, .setup.configuration.NAME and .data.TYPE.NAME."`
}

// Timeouts configures [schema.Timeouts].
type Timeouts struct {
	Create string `yaml:"create" form:"duration" doc:"The limit for a create, such as 90m."`
	Read   string `yaml:"read" form:"duration" doc:"The limit for a read."`
	Update string `yaml:"update" form:"duration" doc:"The limit for an update."`
	Delete string `yaml:"delete" form:"duration" doc:"The limit for a delete."`
}

// Field overrides one or more fields.
type Field struct {
	Name        string `yaml:"name" form:"property" doc:"The name in manifests."`
	Omit        *bool  `yaml:"omit" doc:"Leaves the field out of spec and status."`
	StatusOnly  *bool  `yaml:"statusOnly" doc:"Leaves the field out of the spec."`
	Sensitive   *bool  `yaml:"sensitive" doc:"Takes the value from a Secret and keeps it out of status."`
	SecretRef   string `yaml:"secretRef" form:"property" doc:"The name of the Secret reference. It implies sensitive."`
	ClusterOnly *bool  `yaml:"clusterOnly" doc:"Refuses the field under a namespaced ProviderConfig. False lifts the default rule."`
	Shape       string `yaml:"shape" enum:"object,list" doc:"Publishes a list as its one item, or a single value as a list."`
	Type        string `yaml:"type" enum:"string,number,bool" doc:"Publishes the field's scalars as another type."`
	RenamedFrom string `yaml:"renamedFrom" doc:"The Terraform name that the field had in the version before."`
	Description string `yaml:"description" doc:"Replaces the description."`
}

// Reference configures a field's reference. A target alone is short for {to: TARGET}.
type Reference struct {
	To       []Text `yaml:"to" short:"true" doc:"The targets: TYPE for its external name, TYPE.attribute, data.TYPE.attribute, or none. The default is what inference finds."`
	Ref      string `yaml:"ref" form:"property" doc:"The name of the reference property."`
	Selector string `yaml:"selector" form:"property" doc:"The name of the selector property."`
	Prefix   string `yaml:"prefix" doc:"Text to put before the target's value, such as integrations/."`
}

// Text is a string that knows its line.
type Text struct {
	Value string
	Line  int
}

// IsPattern reports whether t has a wildcard.
func (t Text) IsPattern() bool { return strings.ContainsAny(t.Value, "*?[") }

// Matches reports whether name is t, where * stands for any text, dots included.
func (t Text) Matches(name string) bool {
	if !t.IsPattern() {
		return t.Value == name
	}
	ok, _ := path.Match(t.Value, name) // A malformed pattern matches nothing, which is reported.
	return ok
}

// An Entry is one key of a mapping, with its value.
type Entry[T any] struct {
	Key   Text
	Value T
}

// Entries is a mapping in the file's order.
type Entries[T any] []Entry[T]

// Matching yields the entries that apply to name, weakest first: patterns in
// order, then the exact name.
func (es Entries[T]) Matching(name string) iter.Seq[*Entry[T]] {
	return func(yield func(*Entry[T]) bool) {
		var exact *Entry[T]
		for i := range es {
			switch e := &es[i]; {
			case e.Key.Value == name:
				exact = e
			case e.Key.Matches(name) && !yield(e):
				return
			}
		}
		if exact != nil {
			yield(exact)
		}
	}
}
