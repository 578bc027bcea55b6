package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// EachField calls fn for every spec field of every object in manifest data of type t, whether it is set or not.
func EachField(t *schema.Type, data any, fn func(f *schema.Field, parent map[string]any) error) error {
	if len(t.Innermost().Fields) == 0 {
		return nil
	}
	switch in := data.(type) {
	case []any:
		elem := t
		if t.Kind.Sequence() {
			elem = t.Elem
		}
		for i, item := range in {
			if err := EachField(elem, item, fn); err != nil {
				return value.At("["+strconv.Itoa(i)+"]", err)
			}
		}
	case map[string]any:
		if t.Kind.Sequence() {
			return EachField(t.Elem, in, fn)
		}
		if t.Kind == schema.Map {
			for _, key := range slices.Sorted(maps.Keys(in)) {
				if err := EachField(t.Elem, in[key], fn); err != nil {
					return value.At("["+key+"]", err)
				}
			}
		}
		for _, f := range t.Fields {
			if !f.InSpec() {
				continue
			}
			if err := fn(f, in); err != nil {
				return err
			}
			if err := EachField(&f.Type, in[f.JSON], fn); err != nil {
				return value.At("."+f.JSON, err)
			}
		}
	}
	return nil
}

// Put returns data with v at the steps of a manifest path below t. It makes the
// objects on the way, and may add one item to the end of a list.
func Put(t *schema.Type, data any, steps []string, v any) (any, error) {
	if len(steps) == 0 {
		return v, nil
	}
	step := steps[0]
	index, notIndex := strconv.Atoi(step)
	list, isList := data.([]any)
	entries, isMap := data.(map[string]any)
	if data != nil && !isList && !isMap {
		return nil, errors.New("a part of the path is already set to a single value")
	}

	keyed := t.Kind == schema.Map || isMap && t.Kind == schema.Dynamic
	if notIndex == nil && !keyed {
		if isMap || index < 0 || index > len(list) {
			return nil, fmt.Errorf("there is no item %d, nor one just before it", index)
		}
		if index == len(list) {
			list = append(list, nil)
		}
		if t.Elem != nil {
			t = t.Elem
		} else if index < len(t.Elems) {
			t = t.Elems[index]
		}
		var err error
		list[index], err = Put(t, list[index], steps[1:], v)
		return list, err
	}

	if t.Kind.Sequence() {
		t = t.Elem
	}
	switch {
	case isList:
		return nil, fmt.Errorf("%s follows a list, so an index such as [0] is needed before it", step)
	case t.Kind == schema.Object:
		f := value.FieldNamed(t, step)
		if f == nil || !f.InSpec() {
			return nil, fmt.Errorf("forProvider has no field %s there", step)
		}
		step, t = f.JSON, &f.Type
	case t.Kind == schema.Map:
		t = t.Elem
	}
	if entries == nil {
		entries = map[string]any{}
	}
	var err error
	entries[step], err = Put(t, entries[step], steps[1:], v)
	return entries, err
}

// mergeInit fills the gaps in data from initProvider's, and returns the paths that it filled.
func mergeInit(t *schema.Type, data, initial any, path value.Path) []value.Path {
	var filled []value.Path
	switch in := data.(type) {
	case []any:
		from, _ := initial.([]any)
		for i := range min(len(in), len(from)) {
			if t.Kind.Sequence() {
				filled = append(filled, mergeInit(t.Elem, in[i], from[i], path.Child(strconv.Itoa(i)))...)
			} else {
				filled = append(filled, mergeInit(t, in[i], from[i], path)...)
			}
		}
	case map[string]any:
		from, _ := initial.(map[string]any)
		if t.Kind.Sequence() {
			return mergeInit(t.Elem, in, from, path.Child("0"))
		}
		for _, key := range slices.Sorted(maps.Keys(from)) {
			step, elem, set := key, t, in[key] != nil
			if t.Kind == schema.Map {
				elem = t.Elem
			} else if t.Kind == schema.Object {
				f := value.FieldNamed(t, key)
				if f == nil {
					// A reference, already resolved, or a mistake that decoding will name.
					in[key] = from[key]
					continue
				}
				if step, elem = f.Name, &f.Type; f.Secret() && (in[f.JSON] != nil || in[f.SecretRef] != nil) {
					continue
				}
			}
			if set {
				filled = append(filled, mergeInit(elem, in[key], from[key], path.Child(step))...)
			} else {
				in[key] = from[key]
				filled = append(filled, path.Child(step))
			}
		}
	}
	return filled
}
