package value

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

// An Encoder turns Terraform values into manifest data. Null and unknown fields
// are left out, and empty ones kept. A CRD cannot hold a null element, so those
// are dropped, except inside tuples and dynamic values.
type Encoder struct {
	View View
	// Secret returns the reference that stands for a secret field in the Spec
	// view. Without it, or if it returns nil, the field is left out.
	Secret func(f *schema.Field, v cty.Value) any
	// Hide, if set, says which strings to leave out.
	Hide func(string) bool
}

// Object converts a value of the object type t.
func (e Encoder) Object(t *schema.Type, v cty.Value) map[string]any {
	out := make(map[string]any, len(t.Fields))
	if !present(v) {
		return out
	}
	for _, f := range t.Fields {
		if name, data := e.Field(f, v.GetAttr(f.Name)); data != nil {
			out[name] = data
		}
	}
	return out
}

// Field returns the property and data for a field's value. The data is nil if the view leaves it out.
func (e Encoder) Field(f *schema.Field, v cty.Value) (string, any) {
	name := e.View.name(f)
	switch {
	case name == "" || !present(v):
		return name, nil
	case e.View == Terraform:
		return name, e.encode(&f.Type, "", v)
	case e.View == Spec && f.Secret():
		if e.Secret == nil {
			return f.SecretRef, nil
		}
		return f.SecretRef, e.Secret(f, v)
	}
	data := e.encode(&f.Type, f.As, v)
	if list, ok := data.([]any); ok && f.Single {
		if len(list) == 0 {
			return name, nil
		}
		return name, list[0]
	}
	if f.Listed && data != nil {
		return name, []any{data}
	}
	return name, data
}

var dynamicType = &schema.Type{Kind: schema.Dynamic}

func (e Encoder) encode(t *schema.Type, as schema.TypeKind, v cty.Value) any {
	if !present(v) {
		return nil
	}
	if t.Kind == schema.Object {
		return e.Object(t, v)
	}
	if !v.CanIterateElements() {
		return e.scalar(as, v)
	}

	elem, keepNulls := t.Elem, t.Elem == nil
	if keepNulls {
		elem = dynamicType
	}
	if v.Type().IsMapType() || v.Type().IsObjectType() {
		out := make(map[string]any, v.LengthInt())
		Elements(v, func(key string, x cty.Value) {
			if data := e.encode(elem, as, x); data != nil || keepNulls {
				out[key] = data
			}
		})
		return out
	}
	out := make([]any, 0, v.LengthInt())
	Elements(v, func(_ string, x cty.Value) {
		if t.Kind == schema.Tuple {
			elem = t.Elems[len(out)]
		}
		if data := e.encode(elem, as, x); data != nil || keepNulls {
			out = append(out, data)
		}
	})
	return out
}

func (e Encoder) scalar(as schema.TypeKind, v cty.Value) any {
	text, _ := Text(v)
	if e.Hide != nil && v.Type() == cty.String && e.Hide(text) {
		return nil
	}
	if as != "" {
		var err error
		// A value that does not fit the published type cannot be shown.
		if v, err = scalar(as, text); err != nil {
			return nil
		}
		text, _ = Text(v)
	}
	switch {
	case v.Type() == cty.Bool:
		return v.True()
	case v.Type() == cty.String:
		return text
	}
	// Kubernetes cannot parse a number beyond the range of a float64.
	if _, err := strconv.ParseFloat(text, 64); err != nil || v.AsBigFloat().IsInf() {
		return nil
	}
	return json.Number(text)
}

// At returns the data for a value that stands at path below t, or nil if the view leaves it out.
func (e Encoder) At(t *schema.Type, path Path, v cty.Value) any {
	var f *schema.Field
	for _, step := range path {
		next, field := Step(t, step)
		if next == nil || field != nil && (e.View.name(field) == "" || e.View == Spec && field.Secret()) {
			return nil
		}
		t, f = next, cmp.Or(field, f)
	}
	if f == nil {
		return e.encode(t, "", v)
	}
	if t != &f.Type {
		return e.encode(t, f.As, v)
	}
	_, data := e.Field(f, v)
	return data
}
