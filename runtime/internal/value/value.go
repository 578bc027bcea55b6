// Package value converts between manifests and Terraform values, and does for
// values what Terraform's core does around a plan.
//
// Manifest data is JSON as [ParseJSON] returns it, with numbers kept as text.
// No error from this package holds a value, since any value may be secret.
package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/ramjet-io/ramjet/schema"
)

// A View is a part of the API, with its own choice and spelling of fields.
type View int

// The views.
const (
	// Spec has the configurable fields, with Secret references for secret ones.
	Spec View = iota
	// Status has the fields that are not secret.
	Status
	// Whole has every published field in the clear, as a Secret's JSON payload does.
	Whole
	// Terraform has every field in the clear, in Terraform's names and shapes.
	Terraform
)

// name returns the property that holds f's value, or "" if the view has none.
func (v View) name(f *schema.Field) string {
	switch {
	case v == Terraform:
		return f.Name
	case v == Spec && !f.InSpec(), v == Status && !f.InStatus():
		return ""
	default:
		return f.JSON
	}
}

// ParseJSON decodes one JSON value, keeping every digit of its numbers.
func ParseJSON(data []byte) (any, error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var v any
	if err := dec.Decode(&v); err != nil {
		// The decoder's own message quotes the input.
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("invalid JSON at byte %d", syntax.Offset)
		}
		return nil, errors.New("empty or truncated JSON")
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return v, nil
}

// ParseObject is [ParseJSON] for an object. Nothing and null give an empty one.
func ParseObject(data []byte) (map[string]any, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return map[string]any{}, nil
	}
	v, err := ParseJSON(data)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case nil:
		return map[string]any{}, nil
	case map[string]any:
		return v, nil
	default:
		return nil, errors.New("not a JSON object")
	}
}

// Absent returns what configuration holds for a field of type ty that is not set.
func Absent(f *schema.Field, ty cty.Type) cty.Value {
	switch {
	case f.Form == schema.GroupBlock:
		return Blank(&f.Type, ty)
	case f.Form == schema.Block && f.Elem != nil:
		return empty(ty)
	default:
		return cty.NullVal(ty)
	}
}

// nullFor returns the null that replaces a field's value. A dynamic field's null
// has no type, or the provider would take the field as set.
func nullFor(f *schema.Field, v cty.Value) cty.Value {
	if f.Kind == schema.Dynamic {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return cty.NullVal(v.Type())
}

// Blank returns the object in which no field is set.
func Blank(t *schema.Type, ty cty.Type) cty.Value {
	attrs := make(map[string]cty.Value, len(t.Fields))
	for _, f := range t.Fields {
		attrs[f.Name] = Absent(f, ty.AttributeType(f.Name))
	}
	return cty.ObjectVal(attrs)
}

func empty(ty cty.Type) cty.Value {
	switch {
	case ty.IsListType():
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetValEmpty(ty.ElementType())
	default:
		return cty.MapValEmpty(ty.ElementType())
	}
}

// present reports whether v is known and not null, so that it can be looked into.
func present(v cty.Value) bool { return v != cty.NilVal && v.IsKnown() && !v.IsNull() }

// Empty reports whether v is unknown, null, an empty string or an empty collection.
// SDK providers use all of them for "not set".
func Empty(v cty.Value) bool {
	switch {
	case !present(v):
		return true
	case v.Type() == cty.String:
		return v.AsString() == ""
	default:
		return v.Type().IsCollectionType() && v.LengthInt() == 0
	}
}

// Equal reports whether a and b are wholly known and the same.
func Equal(a, b cty.Value) bool {
	eq := a.Equals(b)
	return eq.IsKnown() && eq.True()
}

// Text returns a scalar as text. It reports false for anything else, and for null.
func Text(v cty.Value) (string, bool) {
	switch {
	case !present(v):
		return "", false
	case v.Type() == cty.String:
		return v.AsString(), true
	case v.Type() == cty.Number:
		return v.AsBigFloat().Text('f', -1), true
	case v.Type() == cty.Bool:
		return strconv.FormatBool(v.True()), true
	default:
		return "", false
	}
}

// Attr returns an object's attribute, or null if there is no such object or attribute.
func Attr(v cty.Value, name string) cty.Value {
	if !present(v) || !v.Type().IsObjectType() || !v.Type().HasAttribute(name) {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return v.GetAttr(name)
}

// With returns an object with some attributes replaced.
func With(object cty.Value, changes map[string]cty.Value) cty.Value {
	if len(changes) == 0 {
		return object
	}
	attrs := object.AsValueMap()
	maps.Copy(attrs, changes)
	return cty.ObjectVal(attrs)
}

var errMixedTypes = errors.New("its elements must all have the same type")

// sequence builds the list or set of type ty.
func sequence(ty cty.Type, elems []cty.Value) (cty.Value, error) {
	switch {
	case len(elems) == 0:
		return empty(ty), nil
	case ty.IsListType() && cty.CanListVal(elems):
		return cty.ListVal(elems), nil
	case ty.IsSetType() && cty.CanSetVal(elems):
		return cty.SetVal(elems), nil
	default:
		return unify(cty.TupleVal(elems), ty)
	}
}

// mapping builds the map of type ty.
func mapping(ty cty.Type, elems map[string]cty.Value) (cty.Value, error) {
	switch {
	case len(elems) == 0:
		return empty(ty), nil
	case cty.CanMapVal(elems):
		return cty.MapVal(elems), nil
	default:
		return unify(cty.ObjectVal(elems), ty)
	}
}

// unify finds one type for elements that are dynamic inside, as Terraform does.
func unify(v cty.Value, ty cty.Type) (out cty.Value, err error) {
	defer func() {
		// cty panics on some mixes of null and typed elements.
		if recover() != nil {
			out, err = cty.NilVal, errMixedTypes
		}
	}()
	if out, err = convert.Convert(v, ty); err != nil {
		return cty.NilVal, errMixedTypes
	}
	return out, nil
}

// mapElements rebuilds a collection from fn of each element. The key of a set's
// element is its position. If the results do not fit together, v is returned.
func mapElements(v cty.Value, fn func(key string, elem cty.Value) cty.Value) cty.Value {
	if Empty(v) {
		return v
	}
	var out cty.Value
	var err error
	if v.Type().IsMapType() {
		elems := v.AsValueMap()
		for key, e := range elems {
			elems[key] = fn(key, e)
		}
		out, err = mapping(v.Type(), elems)
	} else {
		elems := v.AsValueSlice()
		for i, e := range elems {
			elems[i] = fn(strconv.Itoa(i), e)
		}
		out, err = sequence(v.Type(), elems)
	}
	if err != nil {
		return v
	}
	return out
}

// MapFields rebuilds each object in v, which has type t, from fn of its fields.
func MapFields(t *schema.Type, v cty.Value, fn func(f *schema.Field, v cty.Value) cty.Value) cty.Value {
	switch {
	case !present(v) || len(t.Innermost().Fields) == 0:
		return v
	case t.Elem != nil:
		return mapElements(v, func(_ string, e cty.Value) cty.Value { return MapFields(t.Elem, e, fn) })
	}
	attrs := make(map[string]cty.Value, len(t.Fields))
	for _, f := range t.Fields {
		attrs[f.Name] = fn(f, v.GetAttr(f.Name))
	}
	return cty.ObjectVal(attrs)
}

// element returns the element of a collection or tuple with a key as [mapElements] gives them.
func element(v cty.Value, key string) (cty.Value, bool) {
	if !present(v) {
		return cty.NilVal, false
	}
	ty := v.Type()
	switch {
	case ty.IsObjectType():
		return Attr(v, key), ty.HasAttribute(key)
	case ty.IsMapType():
		if k := cty.StringVal(key); v.HasIndex(k).True() {
			return v.Index(k), true
		}
	case v.CanIterateElements():
		i, err := strconv.Atoi(key)
		if err != nil || i < 0 || i >= v.LengthInt() {
			break
		}
		if ty.IsSetType() {
			return v.AsValueSlice()[i], true
		}
		return v.Index(cty.NumberIntVal(int64(i))), true
	}
	return cty.NilVal, false
}

// Elements calls fn for each element of a collection, tuple or object, with a key as [mapElements] gives them.
func Elements(v cty.Value, fn func(key string, elem cty.Value)) {
	if !present(v) || !v.CanIterateElements() {
		return
	}
	keyed := v.Type().IsMapType() || v.Type().IsObjectType()
	for i, it := 0, v.ElementIterator(); it.Next(); i++ {
		k, e := it.Element()
		if keyed {
			fn(k.AsString(), e)
		} else {
			fn(strconv.Itoa(i), e)
		}
	}
}
