package examples

import (
	"slices"

	"github.com/ramjet-io/ramjet/schema"
)

// secretValue stands in every Secret, whatever the docs have there: a sample
// password that works is likely to be left in place.
const secretValue = "REPLACE_ME"

// A secret collects the sensitive values of one object.
type secret struct {
	name  string
	scope schema.Scope
	keys  []string
	// wholes names the further Secrets that stand for maps.
	wholes []string
}

func newSecret(name string, scope schema.Scope) *secret { return &secret{name: name, scope: scope} }

// reference returns the value of f's SecretRef property.
func (s *secret) reference(f *schema.Field) any {
	if f.SecretShape() == schema.WholeSecret {
		name := s.name + "-" + objectName(f.JSON)
		s.wholes = append(s.wholes, name)
		return s.locate(name)
	}
	s.keys = append(s.keys, f.JSON)
	ref := append(s.locate(s.name), member{"key", f.JSON})
	if f.SecretShape() == schema.SecretKeys {
		return []any{ref}
	}
	return ref
}

func (s *secret) locate(name string) object {
	if s.scope == schema.Cluster {
		return object{{"name", name}, {"namespace", systemNamespace}}
	}
	return object{{"name", name}}
}

func (s *secret) manifests() []object {
	var out []object
	add := func(name string, keys ...string) {
		meta, data := metadata(name, schema.Namespaced), object{}
		if s.scope == schema.Cluster {
			meta = s.locate(name)
		}
		for _, key := range keys {
			data = append(data, member{key, secretValue})
		}
		out = append(out, object{{"apiVersion", "v1"}, {"kind", "Secret"}, {"metadata", meta}, {"stringData", data}})
	}
	if len(s.keys) > 0 {
		add(s.name, slices.Compact(slices.Sorted(slices.Values(s.keys)))...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.wholes))) {
		add(name, defaultName)
	}
	return out
}
