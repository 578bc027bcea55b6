package schema

// A Provider is everything that one Terraform provider declares.
type Provider struct {
	// Source is the registry address, where the loader knows it.
	Source string
	// Config is the object type of the provider's own settings.
	Config      *Type
	Resources   map[string]*Resource
	DataSources map[string]*Resource
	// Lists holds the filters of the resource types that can be listed.
	Lists map[string]*Resource
}

// A Resource is the schema of a resource type or a data source.
type Resource struct {
	Version int64 `json:"version,omitempty"`
	// Identity is nil for a type that has none.
	Identity *Identity `json:"identity,omitempty"`
	// Body is an object type.
	Body *Type `json:"body"`

	Description string `json:"-"`
	Deprecated  bool   `json:"-"`
}

// An Identity is the set of attributes that names a resource in its backend.
type Identity struct {
	Version int64 `json:"version,omitempty"`
	// Body is an object type whose required fields are those that import needs.
	Body *Type `json:"body"`
}
