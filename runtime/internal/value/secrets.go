package value

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

const (
	connectionPrefix = "attribute"
	maxSecretKey     = 253
)

// Visit calls fn for each field in v that is not null, parents first. Returning false skips the field's children.
func Visit(t *schema.Type, v cty.Value, fn func(path Path, f *schema.Field, v cty.Value) bool) {
	objects(nil, t, v, func(parent Path, f *schema.Field, v cty.Value) bool {
		return !v.IsNull() && fn(parent.Child(f.Name), f, v)
	})
}

// objects calls fn for every field of every object in v, with the path of that object.
func objects(path Path, t *schema.Type, v cty.Value, fn func(parent Path, f *schema.Field, v cty.Value) bool) {
	switch {
	case !present(v):
	case t.Elem != nil:
		Elements(v, func(key string, e cty.Value) { objects(path.Child(key), t.Elem, e, fn) })
	default:
		for _, f := range t.Fields {
			if x := v.GetAttr(f.Name); fn(path, f, x) && len(f.Innermost().Fields) > 0 {
				objects(path.Child(f.Name), &f.Type, x, fn)
			}
		}
	}
}

// VisitSecrets calls fn for each secret field in v that is not empty.
func VisitSecrets(t *schema.Type, v cty.Value, fn func(path Path, f *schema.Field, v cty.Value)) {
	Visit(t, v, func(path Path, f *schema.Field, v cty.Value) bool {
		if f.Secret() && !Empty(v) {
			fn(path, f, v)
		}
		return !f.Secret()
	})
}

// VisitStrings calls fn for each string in v that is not empty.
func VisitStrings(v cty.Value, fn func(path Path, text string)) { visitStrings(nil, v, fn) }

func visitStrings(path Path, v cty.Value, fn func(Path, string)) {
	if v.Type() == cty.String && !Empty(v) {
		fn(path, v.AsString())
	}
	Elements(v, func(step string, e cty.Value) { visitStrings(path.Child(step), e, fn) })
}

// Leaves calls fn with the text of each scalar in v that is not empty.
func Leaves(v cty.Value, fn func(text string)) { leaves("", v, func(_, text string) { fn(text) }) }

func leaves(key string, v cty.Value, fn func(key, text string)) {
	if text, ok := Text(v); ok && text != "" {
		fn(key, text)
	}
	Elements(v, func(step string, e cty.Value) { leaves(key+"."+step, e, fn) })
}

// ConnectionDetails returns the secret values in v under the keys that Upjet gives them.
func ConnectionDetails(t *schema.Type, v cty.Value) map[string][]byte {
	details := map[string][]byte{}
	VisitSecrets(t, v, func(path Path, f *schema.Field, v cty.Value) {
		key := connectionKey(path, f)
		if f.Kind == schema.Dynamic && v.CanIterateElements() {
			// Manifest data always marshals.
			details[SecretKey(key)], _ = json.Marshal(Encoder{}.encode(dynamicType, "", v))
			return
		}
		leaves(key, v, func(key, text string) { details[SecretKey(key)] = []byte(text) })
	})
	return details
}

func connectionKey(path Path, f *schema.Field) string {
	key := connectionPrefix + "." + strings.Join(path, ".")
	if f.Elem != nil {
		return strings.TrimSuffix(key, "s")
	}
	return key
}

// SecretKey makes key fit for a Secret.
func SecretKey(key string) string {
	key = strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, key)
	return key[:min(len(key), maxSecretKey)]
}

// FillSecrets is the inverse of [ConnectionDetails]: it returns v with the secret fields that details has.
func FillSecrets(t *schema.Type, v cty.Value, details map[string][]byte) cty.Value {
	return fillSecrets(nil, t, v, details)
}

func fillSecrets(path Path, t *schema.Type, v cty.Value, details map[string][]byte) cty.Value {
	if t.Elem != nil && len(t.Innermost().Fields) > 0 {
		// The order of a set depends on the very values that are missing.
		if t.Kind == schema.Set && !Empty(v) && v.LengthInt() > 1 {
			return v
		}
		return mapElements(v, func(key string, e cty.Value) cty.Value { return fillSecrets(path.Child(key), t.Elem, e, details) })
	}
	return MapFields(t, v, func(f *schema.Field, v cty.Value) cty.Value {
		if !f.Sensitive || f.WriteOnly {
			return fillSecrets(path.Child(f.Name), &f.Type, v, details)
		}
		if data := gather(SecretKey(connectionKey(path.Child(f.Name), f)), &f.Type, details); data != nil {
			if filled, err := (Decoder{View: Terraform}).Decode(&f.Type, f.Cty(), data); err == nil {
				return filled
			}
		}
		return v
	})
}

// gather collects the details at and below key into data of type t, or nil.
func gather(key string, t *schema.Type, details map[string][]byte) any {
	if t.Kind.Scalar() || t.Kind == schema.Dynamic {
		if text, ok := details[key]; ok {
			return Raw(text)
		}
		return nil
	}
	found := map[string]any{}
	for _, f := range t.Fields {
		if data := gather(key+"."+f.Name, &f.Type, details); data != nil {
			found[f.Name] = data
		}
	}
	for detail := range details {
		step, ok := strings.CutPrefix(detail, key+".")
		if !ok || t.Elem == nil {
			continue
		}
		if !t.Elem.Kind.Scalar() {
			step, _, _ = strings.Cut(step, ".")
		}
		if _, done := found[step]; !done {
			found[step] = gather(key+"."+step, t.Elem, details)
		}
	}
	if len(found) == 0 {
		return nil
	}
	if !t.Kind.Sequence() {
		return found
	}
	position := func(step string) int { i, _ := strconv.Atoi(step); return i }
	var list []any
	for _, step := range slices.SortedFunc(maps.Keys(found), func(a, b string) int { return position(a) - position(b) }) {
		list = append(list, found[step])
	}
	return list
}

// WithoutSecrets returns v with its secret fields null.
func WithoutSecrets(t *schema.Type, v cty.Value) cty.Value {
	return MapFields(t, v, func(f *schema.Field, v cty.Value) cty.Value {
		if f.Secret() {
			return nullFor(f, v)
		}
		return WithoutSecrets(&f.Type, v)
	})
}
