package schema

import "encoding/json"

// Form says how a field is declared, which decides how it is planned and what
// stands for it when it is absent.
type Form string

// The forms of a field.
const (
	// Attribute is planned as one value. Members of its object types have this form too.
	Attribute Form = ""
	// NestedAttribute holds attributes that are planned one by one. Absent, it is null.
	NestedAttribute Form = "nested"
	// Block is null when absent if it is single, and empty otherwise.
	Block Form = "block"
	// GroupBlock is a single block that is an object of nulls when absent.
	GroupBlock Form = "group"
)

// A Field is an attribute, a block or a member of an object type.
type Field struct {
	// Name is the Terraform name.
	Name string `json:"name"`
	API
	Form Form `json:"form,omitempty"`

	// A block is required if it has MinItems, and optional otherwise.
	Required  bool `json:"required,omitempty"`
	Optional  bool `json:"optional,omitempty"`
	Computed  bool `json:"computed,omitempty"`
	Sensitive bool `json:"sensitive,omitempty"`
	WriteOnly bool `json:"writeOnly,omitempty"`
	MinItems  int  `json:"minItems,omitempty"`
	MaxItems  int  `json:"maxItems,omitempty"`

	// Descriptors leave out the rest, which only the generator needs.

	Description string `json:"-"`
	Deprecated  bool   `json:"-"`
	// Hints is set only when the schema was loaded from Go.
	Hints *Hints `json:"-"`

	Type
}

// Hints holds what an SDKv2 Go schema knows and the protocol hides.
type Hints struct {
	ForceNew bool `json:"forceNew,omitempty"`
	// Integer says that the field's numbers are whole.
	Integer bool            `json:"integer,omitempty"`
	Default json.RawMessage `json:"default,omitempty"`
	// ConflictsWith lists dotted Terraform paths from the resource's root.
	ConflictsWith []string `json:"conflictsWith,omitempty"`
	// Sensitive marks a member of an object type, where the protocol has no place
	// to say so. Loading copies it to [Field.Sensitive].
	Sensitive bool `json:"sensitive,omitempty"`
}

// API is how a field appears in manifests. It is zero in a provider's schema.
type API struct {
	// JSON is the name in manifests. A field without one is omitted from both spec and status.
	JSON     string `json:"json,omitempty"`
	NoSpec   bool   `json:"noSpec,omitempty"`
	NoStatus bool   `json:"noStatus,omitempty"`
	// SecretRef is the property that stands in the spec for a secret field; see [Field.SecretShape].
	// A setting that is not secret but looks like a credential has one too, and takes either property.
	SecretRef string `json:"secretRef,omitempty"`
	// Single publishes a list or set of at most one element as that element.
	Single bool `json:"single,omitempty"`
	// Listed publishes a value as a list of at most one.
	Listed bool `json:"listed,omitempty"`
	// Atomic publishes a set of scalars as a plain list, which server-side apply replaces whole.
	Atomic bool `json:"-"`
	// As publishes the field's scalars as another kind of scalar.
	As TypeKind `json:"as,omitempty"`
	// Opaque says that the CRD and the Go types take any JSON here. The runtime
	// still reads it by the names below, and validates it.
	Opaque    bool       `json:"opaque,omitempty"`
	Reference *Reference `json:"reference,omitempty"`
	// ClusterOnly marks a field that runs commands, reads the controller's files
	// or uses its identity. It is refused under a namespaced ProviderConfig.
	ClusterOnly bool `json:"clusterOnly,omitempty"`
	// MaybeFile marks a field that is refused there only if its value names one of the controller's files.
	MaybeFile bool `json:"maybeFile,omitempty"`
}

// A Reference lets a field take its value from another managed resource.
type Reference struct {
	// Ref and Selector are the properties beside the field. Ref is an array where the field is.
	Ref      string `json:"ref"`
	Selector string `json:"selector"`
	// Targets are the kinds it may point at; the first is the default.
	Targets []Target `json:"targets"`
	// Prefix is put before the target's value, as in integrations/ID.
	Prefix string `json:"prefix,omitempty"`
}

// A Target is one kind that a reference may point at.
type Target struct {
	Names
	// Path is the value's dotted path below status.atProvider, in manifest
	// names. Empty means the external name.
	Path string `json:"path,omitempty"`
}

// IsBlock reports whether f is a block in any nesting mode.
func (f *Field) IsBlock() bool { return f.Form == Block || f.Form == GroupBlock }

// Configurable reports whether Terraform configuration can set f.
func (f *Field) Configurable() bool { return f.Required || f.Optional }

// Secret reports whether f's value may appear only in Secrets.
func (f *Field) Secret() bool { return f.Sensitive || f.WriteOnly }

// InSpec reports whether manifests can set f: by [API.SecretRef] if it is secret, else by [API.JSON].
func (f *Field) InSpec() bool { return f.JSON != "" && !f.NoSpec && f.Configurable() }

// InStatus reports whether status.atProvider shows f.
func (f *Field) InStatus() bool { return f.JSON != "" && !f.NoStatus && !f.Secret() }

// SecretShape is the shape of the reference that stands for a secret field.
type SecretShape int

// The shapes of a Secret reference. Cluster-scoped ones also have a namespace.
const (
	// SecretKey is {name, key}. The key holds a scalar as text and anything else as JSON.
	SecretKey SecretShape = iota
	// SecretKeys is an array of {name, key}, for a list or set of scalars.
	SecretKeys
	// WholeSecret is {name}, for a map of scalars.
	WholeSecret
)

// SecretShape returns the shape of f's [API.SecretRef].
func (f *Field) SecretShape() SecretShape {
	switch {
	case f.Listed && f.Kind.Scalar():
		return SecretKeys
	case f.Single || f.Elem == nil || !f.Elem.Kind.Scalar():
		return SecretKey
	case f.Kind == Map:
		return WholeSecret
	default:
		return SecretKeys
	}
}
