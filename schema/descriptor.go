package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	// DescriptorFormat is the version of the descriptor files.
	DescriptorFormat = 1
	// DescriptorDir is the folder of a project that holds descriptors and reconcilers.
	DescriptorDir = "reconcilers"
	// DescriptorFile is the provider's descriptor within DescriptorDir.
	DescriptorFile = "zz_provider.json"
	// ConfigVersion is the API version of the ProviderConfig kinds.
	ConfigVersion = "v1beta1"
	// ResourceAnnotation names the Terraform type on each managed-resource CRD.
	ResourceAnnotation = "ramjet.io/resource"
)

// Scope is where a kind's objects live. Every kind exists in both.
type Scope int

// The scopes.
const (
	Namespaced Scope = iota
	Cluster
)

// Scopes lists both scopes.
func Scopes() []Scope { return []Scope{Namespaced, Cluster} }

func (s Scope) String() string {
	if s == Cluster {
		return "cluster"
	}
	return "namespaced"
}

// A Descriptor describes a generated provider and indexes its kinds.
type Descriptor struct {
	Format int `json:"format"`
	// Name is the Terraform provider's short name, such as aws.
	Name string `json:"name"`
	// Source and Version identify the upstream release, where known.
	Source  string `json:"source,omitempty"`
	Version string `json:"version,omitempty"`
	// Binary is the plugin's path from ramjet.yaml, absolute or relative to the project.
	Binary string `json:"binary,omitempty"`
	// Root and NamespacedRoot are the API groups of the ProviderConfig kinds, and end every other group.
	Root           string `json:"root"`
	NamespacedRoot string `json:"namespacedRoot"`
	// Config is the provider's settings, as spec.config has them.
	Config *Type   `json:"config"`
	Kinds  []Names `json:"kinds"`
	// Converted has the [Names.File] of each kind with [Kind.Versions], so that finding them decodes no kind.
	Converted []string `json:"converted,omitempty"`
}

// Converts reports whether a kind serves several API versions.
func (d *Descriptor) Converts(n Names) bool { return slices.Contains(d.Converted, n.File()) }

// APIGroup returns the full API group for a short one. The empty short group is the root.
func (d *Descriptor) APIGroup(scope Scope, group string) string {
	root := d.NamespacedRoot
	if scope == Cluster {
		root = d.Root
	}
	if group == "" {
		return root
	}
	return group + "." + root
}

// Names identifies a kind.
type Names struct {
	// Resource is the Terraform type.
	Resource   string `json:"resource"`
	DataSource bool   `json:"dataSource,omitempty"`
	// Group is the short API group, such as ec2; empty in a provider with one group.
	Group string `json:"group,omitempty"`
	// Version is the API version that is stored and reconciled.
	Version string `json:"version"`
	Kind    string `json:"kind"`
	Plural  string `json:"plural"`
	// Package is the family member that serves the kind, such as
	// provider-aws-ec2. It is empty where the provider is a single package.
	Package string `json:"package,omitempty"`
}

// GroupName returns the short group as a command line names it, where the root group is ".".
func (n Names) GroupName() string { return cmp.Or(n.Group, ".") }

// File returns the path of the kind's descriptor within DescriptorDir.
func (n Names) File() string {
	return path.Join(n.Group, "zz_"+strings.ToLower(n.Kind)+".kind.json")
}

// A Kind is all that the runtime needs to reconcile one managed-resource kind.
type Kind struct {
	Names
	ExternalName ExternalName `json:"externalName,omitzero"`
	// Lookups holds the bodies of the data sources that the external name's template reads.
	Lookups map[string]*Type `json:"lookups,omitempty"`
	// RepeatableCreate says that creating twice leaves nothing behind, as for a
	// random password, so that an interrupted create is simply run again.
	RepeatableCreate bool `json:"repeatableCreate,omitempty"`
	// ConnectionKeys maps extra connection keys to a [Template] over the resource's attributes.
	ConnectionKeys map[string]string `json:"connectionKeys,omitempty"`
	Timeouts       Timeouts          `json:"timeouts,omitzero"`
	// Schema has each field's API filled in.
	Schema *Resource `json:"schema"`
	// List is the type of the filters for listing, or nil if the type cannot be listed.
	List *Type `json:"list,omitempty"`
	// Versions are the other API versions that the CRD serves.
	Versions []*Version `json:"versions,omitempty"`
}

// ExternalName says what crossplane.io/external-name holds. The zero value
// means the provider's id, or the identity where there is no id.
type ExternalName struct {
	// Field is the top-level attribute whose value is the external name. If it
	// is not in the spec, the external name sets it, and starts as metadata.name.
	Field string `json:"field,omitempty"`
	// Prefix is what Field has before the external name, such as alias/.
	Prefix string `json:"prefix,omitempty"`
	// Template is a [Template] for the import ID, over .external_name,
	// .parameters.NAME, .setup.configuration.NAME and .data.TYPE.NAME. Without a
	// Field, the ID is also the external name, and cannot use data sources.
	Template string `json:"template,omitempty"`
}

// FieldValue returns what Field holds for an external name, which may have the prefix already.
func (n ExternalName) FieldValue(name string) string {
	return n.Prefix + strings.TrimPrefix(name, n.Prefix)
}

// Timeouts are a kind's default limits, in Go's duration syntax.
type Timeouts struct {
	Create string `json:"create,omitempty"`
	Read   string `json:"read,omitempty"`
	Update string `json:"update,omitempty"`
	Delete string `json:"delete,omitempty"`
}

// DecodeDescriptor reads a provider's descriptor.
func DecodeDescriptor(data []byte) (*Descriptor, error) {
	var d Descriptor
	if err := json.Unmarshal(data, &d); err != nil {
		return nil, err
	}
	if d.Format != DescriptorFormat || d.Config == nil {
		return nil, fmt.Errorf("the descriptor has format %d and this runtime reads %d: run ramjet generate", d.Format, DescriptorFormat)
	}
	if err := d.Config.checkBody(); err != nil {
		return nil, damaged(err)
	}
	return &d, nil
}

// DecodeKind reads a kind's descriptor.
func DecodeKind(data []byte) (*Kind, error) {
	var k Kind
	if err := json.Unmarshal(data, &k); err != nil {
		return nil, err
	}
	if k.Schema == nil || k.Schema.Body == nil {
		return nil, errors.New("the descriptor has no schema: run ramjet generate")
	}
	bodies := []*Type{k.Schema.Body}
	if k.Schema.Identity != nil {
		bodies = append(bodies, k.Schema.Identity.Body)
	}
	if k.List != nil {
		bodies = append(bodies, k.List)
	}
	for _, v := range k.Versions {
		if v == nil {
			return nil, damaged(errors.New("a version is null"))
		}
		bodies = append(bodies, v.Body)
	}
	for _, body := range bodies {
		if err := body.checkBody(); err != nil {
			return nil, damaged(err)
		}
	}
	return &k, nil
}

func damaged(err error) error {
	return fmt.Errorf("the descriptor is damaged: %w: run ramjet generate", err)
}
