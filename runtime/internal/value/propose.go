package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

// Propose merges configuration with prior state into what a provider plans
// from: configuration wins, and computed fields that it leaves unset keep their
// prior values.
func Propose(t *schema.Type, prior, config cty.Value) cty.Value {
	if !present(prior) || Empty(config) {
		return config
	}
	switch t.Kind {
	case schema.Object:
		attrs := make(map[string]cty.Value, len(t.Fields))
		for _, f := range t.Fields {
			attrs[f.Name] = proposeField(f, prior.GetAttr(f.Name), config.GetAttr(f.Name))
		}
		return cty.ObjectVal(attrs)
	case schema.Set:
		// Elements have no keys, so each takes the first prior one that it could have become.
		unpaired := prior.AsValueSlice()
		return mapElements(config, func(_ string, elem cty.Value) cty.Value {
			i := slices.IndexFunc(unpaired, func(p cty.Value) bool { return derives(t.Elem, p, elem) })
			if i < 0 {
				return elem
			}
			paired := unpaired[i]
			unpaired = slices.Delete(unpaired, i, i+1)
			return Propose(t.Elem, paired, elem)
		})
	default:
		return mapElements(config, func(key string, elem cty.Value) cty.Value {
			paired, _ := element(prior, key)
			return Propose(t.Elem, paired, elem)
		})
	}
}

func proposeField(f *schema.Field, prior, config cty.Value) cty.Value {
	switch {
	case f.Computed && config.IsNull():
		// Values that only configuration can have put there show that it was removed from it.
		if f.Form == schema.NestedAttribute && f.Optional && holdsConfigured(&f.Type, prior) {
			return config
		}
		return prior
	case f.Form == schema.Attribute:
		return config
	default:
		return Propose(&f.Type, prior, config)
	}
}

func holdsConfigured(t *schema.Type, v cty.Value) bool {
	found := false
	MapFields(t, v, func(f *schema.Field, v cty.Value) cty.Value {
		found = found || !v.IsNull() && (!f.Computed || f.Form == schema.NestedAttribute && holdsConfigured(&f.Type, v))
		return v
	})
	return found
}

// derives reports whether prior differs from config only in what a provider may compute.
func derives(t *schema.Type, prior, config cty.Value) bool {
	switch {
	case !present(prior) || !present(config) || t.Kind == schema.Set:
		return prior.RawEquals(config)
	case t.Kind == schema.Object:
		return !slices.ContainsFunc(t.Fields, func(f *schema.Field) bool {
			p, c := prior.GetAttr(f.Name), config.GetAttr(f.Name)
			if f.Computed && c.IsNull() {
				return false
			}
			if f.Form == schema.Attribute {
				return !p.RawEquals(c)
			}
			return !derives(&f.Type, p, c)
		})
	}
	same := prior.LengthInt() == config.LengthInt()
	Elements(config, func(key string, c cty.Value) {
		p, ok := element(prior, key)
		same = same && ok && derives(t.Elem, p, c)
	})
	return same
}

// Normalize makes a value from a provider fit for state or a plan. SDK providers
// return null for absent blocks, and may return write-only values.
func Normalize(t *schema.Type, v cty.Value) cty.Value {
	if !slices.ContainsFunc(t.Innermost().Fields, func(f *schema.Field) bool { return f.Form != schema.Attribute || f.WriteOnly }) {
		return v
	}
	return MapFields(t, v, func(f *schema.Field, v cty.Value) cty.Value {
		switch {
		case f.WriteOnly:
			return nullFor(f, v)
		case v.IsNull():
			return Absent(f, v.Type())
		default:
			return Normalize(&f.Type, v)
		}
	})
}

// AsConfig returns a value from state without the parts that configuration cannot set.
func AsConfig(t *schema.Type, v cty.Value) cty.Value {
	return MapFields(t, v, func(f *schema.Field, v cty.Value) cty.Value {
		switch {
		case !f.Configurable():
			return nullFor(f, v)
		case f.Form == schema.Attribute:
			return v
		default:
			return AsConfig(&f.Type, v)
		}
	})
}

// Keep returns config with prior's value at path, like Terraform's ignore_changes.
func Keep(t *schema.Type, config, prior cty.Value, path Path) cty.Value {
	if len(path) == 0 {
		return AsConfig(t, prior)
	}
	step, rest := path[0], path[1:]
	switch {
	case !config.IsKnown():
		return config
	case t.Kind == schema.Object && present(config):
		f := t.Field(step)
		old, now := Attr(prior, step), Attr(config, step)
		if f == nil || !present(prior) || !f.Configurable() || f.WriteOnly || f.Computed && now.IsNull() {
			return config
		}
		return With(config, map[string]cty.Value{step: Keep(&f.Type, now, old, rest)})
	case t.Kind == schema.Map && len(rest) == 0:
		return keepKey(t, config, prior, step)
	case t.Elem == nil:
		if old := path.Get(prior); !old.IsNull() {
			return path.Replace(config, func(cty.Value) cty.Value { return old })
		}
		return config
	case t.Kind == schema.Set && (Empty(config) || Empty(prior) || config.LengthInt() > 1 || prior.LengthInt() > 1):
		// Only a lone element of a set can be paired with its prior self.
		return config
	}
	return mapElements(config, func(key string, elem cty.Value) cty.Value {
		if old, ok := element(prior, key); ok && (step == key || step == Wildcard) {
			return Keep(t.Elem, elem, old, rest)
		}
		return elem
	})
}

// keepKey makes a map's key as it is in prior, where it may also be absent.
func keepKey(t *schema.Type, config, prior cty.Value, key string) cty.Value {
	if key == Wildcard {
		return AsConfig(t, prior)
	}
	elems := map[string]cty.Value{}
	Elements(config, func(k string, e cty.Value) { elems[k] = e })
	if old, ok := element(prior, key); ok {
		elems[key] = AsConfig(t.Elem, old)
	} else if delete(elems, key); len(elems) == 0 && (config.IsNull() || prior.IsNull()) {
		return cty.NullVal(config.Type())
	}
	if kept, err := mapping(config.Type(), elems); err == nil {
		return kept
	}
	return config
}

// Overlay returns base with every field that top sets. Objects are merged; other values are replaced.
func Overlay(t *schema.Type, base, top cty.Value) cty.Value {
	switch {
	case !present(top):
		return base
	case !present(base):
		return top
	case t.Kind == schema.Object:
		return MapFields(t, base, func(f *schema.Field, v cty.Value) cty.Value {
			if over := top.GetAttr(f.Name); !f.IsBlock() || !Empty(over) {
				return Overlay(&f.Type, v, over)
			}
			return v
		})
	case t.Elem != nil && t.Elem.Kind == schema.Object && (t.Kind != schema.Set || base.LengthInt() == 1 && top.LengthInt() == 1):
		return mapElements(top, func(key string, elem cty.Value) cty.Value {
			if under, ok := element(base, key); ok {
				return Overlay(t.Elem, under, elem)
			}
			return elem
		})
	default:
		return top
	}
}

// Missing returns the required fields that a configuration leaves unset, and the blocks with too few items.
func Missing(t *schema.Type, config cty.Value) []Path {
	var paths []Path
	objects(nil, t, config, func(path Path, f *schema.Field, v cty.Value) bool {
		counted := f.Elem != nil && present(v) && v.Length().IsKnown()
		if f.Required && v.IsNull() || counted && v.LengthInt() < f.MinItems {
			paths = append(paths, path.Child(f.Name))
		}
		absentGroup := f.Form == schema.GroupBlock && present(v) && v.RawEquals(Blank(&f.Type, v.Type()))
		return f.Form != schema.Attribute && !absentGroup
	})
	return paths
}
