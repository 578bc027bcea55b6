package conversion

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// A patch turns what a round trip leaves of some data, its base, back into that
// data. Applied to a base that has been edited since, it keeps the edits.
type patch struct {
	// Fields patch the properties of an object.
	Fields map[string]*patch `json:"fields,omitempty"`
	// Items has an entry for each item of a list, and More the items that followed them.
	Items []item `json:"items,omitempty"`
	More  []any  `json:"more,omitempty"`
	// Otherwise Value, which may be nil, replaces a base with the digest Was.
	Was   string `json:"was,omitempty"`
	Value any    `json:"value,omitempty"`
}

// An item is known by its digest, so that its patch follows it when the list is reordered.
type item struct {
	Was   string `json:"was"`
	Patch *patch `json:"patch,omitempty"`
}

// digest is empty for nil.
func digest(data any) string {
	if data == nil {
		return ""
	}
	// What came from JSON always marshals.
	text, _ := json.Marshal(data)
	sum := sha256.Sum256(text)
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

// diff returns the patch from base to whole, or nil if they are the same.
func diff(base, whole any) *patch {
	switch base := base.(type) {
	case map[string]any:
		if whole, ok := whole.(map[string]any); ok && !holdsNull(whole) {
			return diffObjects(base, whole)
		}
	case []any:
		if whole, ok := whole.([]any); ok && len(base) <= len(whole) {
			return diffLists(base, whole)
		}
	}
	if reflect.DeepEqual(base, whole) {
		return nil
	}
	return &patch{Was: digest(base), Value: whole}
}

// holdsNull reports whether an object has a null, as a dynamic value may. Patches take nil for absent.
func holdsNull(entries map[string]any) bool {
	for _, data := range entries {
		if data == nil {
			return true
		}
	}
	return false
}

func diffObjects(base, whole map[string]any) *patch {
	fields := map[string]*patch{}
	for name, data := range whole {
		if p := diff(base[name], data); p != nil {
			fields[name] = p
		}
	}
	for name, data := range base {
		if whole[name] == nil && data != nil {
			fields[name] = &patch{Was: digest(data)}
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return &patch{Fields: fields}
}

func diffLists(base, whole []any) *patch {
	p := &patch{Items: make([]item, len(base)), More: whole[len(base):]}
	for i := range base {
		p.Items[i].Patch = diff(base[i], whole[i])
	}
	if !slices.ContainsFunc(p.Items, func(it item) bool { return it.Patch != nil }) {
		if p.Items = nil; len(p.More) == 0 {
			return nil
		}
	}
	for i := range p.Items {
		p.Items[i].Was = digest(base[i])
	}
	return p
}

// apply returns the patched data, and leaves data itself as it is.
func (p *patch) apply(data any) any {
	entries, isMap := data.(map[string]any)
	list, isList := data.([]any)
	switch {
	case p == nil:
	case p.Fields != nil:
		if isMap {
			return p.applyToObject(entries)
		}
	case p.Items != nil || p.More != nil:
		if isList {
			return append(p.applyToItems(list), p.More...)
		}
	case p.Was == digest(data):
		return p.Value
	}
	return data
}

func (p *patch) applyToObject(entries map[string]any) map[string]any {
	entries = maps.Clone(entries)
	for name, field := range p.Fields {
		if entries[name] = field.apply(entries[name]); entries[name] == nil {
			delete(entries, name)
		}
	}
	return entries
}

func (p *patch) applyToItems(list []any) []any {
	out := slices.Clone(list)
	if len(p.Items) == 0 {
		return out
	}
	unclaimed := map[string][]int{}
	for i, it := range p.Items {
		unclaimed[it.Was] = append(unclaimed[it.Was], i)
	}
	claimed := make([]bool, len(p.Items))
	var edited []int
	for i, data := range list {
		was := digest(data)
		if same := unclaimed[was]; len(same) > 0 {
			out[i], claimed[same[0]], unclaimed[was] = p.Items[same[0]].Patch.apply(data), true, same[1:]
		} else {
			edited = append(edited, i)
		}
	}
	// Any other item is taken for an edit of the one that stood in its place.
	for _, i := range edited {
		if i < len(p.Items) && !claimed[i] {
			out[i] = p.Items[i].Patch.apply(list[i])
		}
	}
	return out
}
