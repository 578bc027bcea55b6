package examples

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/docs"
	"github.com/ramjet-io/ramjet/schema"
)

// maxValues bounds one manifest where minimum lengths multiply down a schema.
const maxValues = 5000

// A converter turns the Terraform values of one block into a spec. It drops
// what the schema does not take, and makes up what it requires.
type converter struct {
	*file
	secret     *secret
	valuesFrom []any
	budget     int
}

// object converts the values of an object type, which stands at the given path in forProvider.
func (c *converter) object(t *schema.Type, values map[string]any, path string) object {
	out := object{}
	for _, f := range t.Fields {
		value, given := values[f.Name]
		if !f.InSpec() || !given && !f.Required {
			continue
		}
		at := strings.TrimPrefix(path+"."+f.JSON, ".")
		if f.Secret() {
			out = append(out, member{f.SecretRef, c.secret.reference(f)})
		} else if ref := c.reference(f, value); ref != nil {
			out = append(out, member{f.Reference.Ref, ref})
		} else if c.takeFrom(f, value, at) {
			continue
		} else if v := c.field(f, value, at); v != nil {
			out = append(out, member{f.JSON, v})
		}
	}
	return out
}

// field returns nil for an optional field whose value does not fit.
func (c *converter) field(f *schema.Field, given any, path string) any {
	t := &f.Type
	if f.Single {
		t = t.Elem
	}
	if f.Listed {
		t = &schema.Type{Kind: schema.List, Elem: t}
	}
	if given != nil {
		if v := c.value(f, t, given, path); v != nil {
			return v
		}
	}
	if !f.Required {
		return nil
	}
	return c.invent(f, t, path, 0)
}

// value converts given to t, which is f's type or one inside it, or returns nil.
func (c *converter) value(f *schema.Field, t *schema.Type, given any, path string) any {
	items, isList := given.([]any)
	if isList && len(items) > 0 && (t.Kind == schema.Object || t.Kind == schema.Map || t.Kind.Scalar()) {
		given = items[0]
	}
	members, isObject := given.(map[string]any)
	switch {
	case t.Kind.Scalar():
		return scalar(publishedKind(f, t), given)
	case t.Kind.Sequence() && isList:
		return c.list(f, t, items, path)
	case t.Kind.Sequence():
		return c.list(f, t, []any{given}, path)
	case t.Kind == schema.Object && isObject:
		return c.object(t, members, path)
	case t.Kind == schema.Map && isObject:
		out := object{}
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if v := c.value(f, t.Elem, members[key], path+"["+key+"]"); v != nil {
				out = append(out, member{key, v})
			}
		}
		return out
	case t.Kind == schema.Dynamic, t.Kind == schema.Tuple && isList:
		return dynamic(given)
	default:
		return nil
	}
}

func (c *converter) list(f *schema.Field, t *schema.Type, items []any, path string) any {
	least, most := limits(f, t)
	out := []any{}
	for _, item := range items[:min(len(items), most)] {
		v := c.value(f, t.Elem, item, fmt.Sprintf("%s[%d]", path, len(out)))
		if repeated := t.Kind == schema.Set && t.Elem.Kind.Scalar() && slices.Contains(out, v); v != nil && !repeated {
			out = append(out, v)
		}
	}
	if len(out) == 0 && len(items) > 0 {
		return nil
	}
	for len(out) < least && c.budget > 0 {
		out = append(out, c.invent(f, t.Elem, fmt.Sprintf("%s[%d]", path, len(out)), len(out)))
	}
	return out
}

// limits returns the lengths that the list t of field f may have.
func limits(f *schema.Field, t *schema.Type) (least, most int) {
	switch {
	case f.Listed && t.Elem == &f.Type:
		return 0, 1
	case t != &f.Type:
		return 0, maxValues
	case f.MaxItems == 0:
		return f.MinItems, maxValues
	default:
		return f.MinItems, f.MaxItems
	}
}

// invent makes up the nth of several values of type t.
func (c *converter) invent(f *schema.Field, t *schema.Type, path string, n int) any {
	c.budget--
	switch t.Kind {
	case schema.String, schema.Number, schema.Bool:
		return sample(f, publishedKind(f, t), n)
	case schema.List, schema.Set:
		least, _ := limits(f, t)
		out := []any{}
		for len(out) == 0 || len(out) < least && c.budget > 0 {
			out = append(out, c.invent(f, t.Elem, fmt.Sprintf("%s[%d]", path, len(out)), len(out)))
		}
		return out
	case schema.Map:
		return object{{defaultName, c.invent(f, t.Elem, path+"."+defaultName, 0)}}
	case schema.Object:
		return c.object(t, nil, path)
	case schema.Tuple:
		return []any{}
	default:
		return object{}
	}
}

func publishedKind(f *schema.Field, t *schema.Type) schema.TypeKind {
	if f.As != "" {
		return f.As
	}
	return t.Kind
}

var decimal = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// scalar converts as Terraform does, or returns nil.
func scalar(kind schema.TypeKind, given any) any {
	var text string
	switch v := given.(type) {
	case string:
		text = v
	case json.Number:
		text = v.String()
	case bool:
		text = strconv.FormatBool(v)
	case docs.Link:
		text = v.Placeholder()
	default:
		return nil
	}
	switch {
	case kind == schema.String:
		return text
	case kind == schema.Number && decimal.MatchString(text):
		return json.Number(text)
	case kind == schema.Bool && (text == "true" || text == "false"):
		return text == "true"
	default:
		return nil
	}
}

// dynamic converts a value that has no schema.
func dynamic(given any) any {
	switch v := given.(type) {
	case docs.Link:
		return v.Placeholder()
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = dynamic(item)
		}
		return out
	case map[string]any:
		out := object{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out = append(out, member{key, dynamic(v[key])})
		}
		return out
	default:
		return v
	}
}
