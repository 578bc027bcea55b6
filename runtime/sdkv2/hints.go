package sdkv2

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ramjet-io/ramjet/schema"
)

// hintsOf returns the hints of each resource, by dotted path.
func hintsOf(resources map[string]*sdk.Resource) map[string]map[string]*schema.Hints {
	all := map[string]map[string]*schema.Hints{}
	for name, r := range resources {
		hints := map[string]*schema.Hints{}
		if collectHints(hints, "", r); len(hints) > 0 {
			all[name] = hints
		}
	}
	return all
}

func collectHints(hints map[string]*schema.Hints, prefix string, r *sdk.Resource) {
	for name, s := range r.SchemaMap() {
		path, leaf := prefix+name, innermost(s)
		nested, isObject := leaf.Elem.(*sdk.Resource)
		if isObject {
			collectHints(hints, path+".", nested)
		}
		h := &schema.Hints{
			// Where the provider takes two spellings for one value, only its plan knows what changes.
			ForceNew:  s.ForceNew && literal(s) && literal(leaf),
			Integer:   leaf.Type == sdk.TypeInt || leaf.Elem == sdk.TypeInt,
			Sensitive: s.Sensitive && prefix != "" && !isObject,
		}
		// A DefaultFunc is left out, since it would put this machine's environment in the file.
		if s.Default != nil && !s.Sensitive {
			// A default that is no JSON goes unmentioned.
			h.Default, _ = json.Marshal(s.Default)
		}
		rivals := slices.DeleteFunc(slices.Concat(s.ConflictsWith, s.ExactlyOneOf), func(rival string) bool { return withoutIndexes(rival) == path })
		h.ConflictsWith = slices.Compact(slices.Sorted(slices.Values(rivals)))
		if h.ForceNew || h.Integer || h.Sensitive || h.Default != nil || h.ConflictsWith != nil {
			hints[path] = h
		}
	}
}

// innermost looks through collections, as far as one that holds objects.
func innermost(s *sdk.Schema) *sdk.Schema {
	if elem, ok := s.Elem.(*sdk.Schema); ok {
		return innermost(elem)
	}
	return s
}

// literal reports whether the provider compares a field's values as they are written.
func literal(s *sdk.Schema) bool { return s.DiffSuppressFunc == nil && s.StateFunc == nil }

func withoutIndexes(path string) string { return strings.ReplaceAll(path, ".0.", ".") }
