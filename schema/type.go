package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// MaxDepth is the deepest nesting that a schema or a value may have. The
// deepest real schemas reach about 20.
const MaxDepth = 128

// TypeKind tells the families of Terraform types apart.
type TypeKind string

// The kinds of type.
const (
	String  TypeKind = "string"
	Number  TypeKind = "number"
	Bool    TypeKind = "bool"
	Dynamic TypeKind = "dynamic"
	List    TypeKind = "list"
	Set     TypeKind = "set"
	Map     TypeKind = "map"
	Tuple   TypeKind = "tuple"
	Object  TypeKind = "object"
)

// Scalar reports whether k is a string, number or bool.
func (k TypeKind) Scalar() bool { return k == String || k == Number || k == Bool }

// Sequence reports whether k is a list or set.
func (k TypeKind) Sequence() bool { return k == List || k == Set }

// A Type is the shape of a value. A block in list mode is a list of objects,
// and one in single mode is an object.
type Type struct {
	Kind TypeKind `json:"type"`
	// Elem is the element type of a list, set or map.
	Elem *Type `json:"elem,omitempty"`
	// Elems are the element types of a tuple.
	Elems []*Type `json:"elems,omitempty"`
	// Fields are the fields of an object, sorted by name.
	Fields []*Field `json:"fields,omitempty"`
}

// ObjectOf returns the object type with the given fields, which it sorts.
func ObjectOf(fields ...*Field) *Type {
	slices.SortFunc(fields, func(a, b *Field) int { return strings.Compare(a.Name, b.Name) })
	return &Type{Kind: Object, Fields: fields}
}

// Innermost returns the type inside any lists, sets and maps.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// Field returns the object's field with the given Terraform name, or nil.
func (t *Type) Field(name string) *Field {
	i, ok := slices.BinarySearchFunc(t.Fields, name, func(f *Field, name string) int { return strings.Compare(f.Name, name) })
	if !ok {
		return nil
	}
	return t.Fields[i]
}

// Find returns the field at a dotted path of Terraform names, looking through
// collections, or nil.
func (t *Type) Find(path string) *Field {
	var f *Field
	for name := range strings.SplitSeq(path, ".") {
		if f = t.Innermost().Field(name); f == nil {
			return nil
		}
		t = &f.Type
	}
	return f
}

// Walk visits every field below t, parents first, with the fields that lead to
// it, itself last. Returning false skips the field's children. The path is
// only valid during the call.
func (t *Type) Walk(visit func(path []*Field) bool) {
	t.walk(make([]*Field, 0, 16), visit)
}

func (t *Type) walk(path []*Field, visit func([]*Field) bool) {
	t = t.Innermost()
	for _, e := range t.Elems {
		e.walk(path, visit)
	}
	for _, f := range t.Fields {
		if p := append(path, f); visit(p) { //nolint:gocritic // Siblings share the backing array on purpose.
			f.walk(p, visit)
		}
	}
}

// PathOf joins the Terraform names of a path from [Type.Walk] with dots.
func PathOf(path []*Field) string {
	names := make([]string, len(path))
	for i, f := range path {
		names[i] = f.Name
	}
	return strings.Join(names, ".")
}

// Clone returns a copy whose types and fields can be changed freely.
func (t *Type) Clone() *Type {
	c := t.clone()
	return &c
}

func (t *Type) clone() Type {
	c := Type{Kind: t.Kind}
	if t.Elem != nil {
		c.Elem = t.Elem.Clone()
	}
	for _, e := range t.Elems {
		c.Elems = append(c.Elems, e.Clone())
	}
	if t.Fields != nil {
		fields := make([]Field, len(t.Fields))
		c.Fields = make([]*Field, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = *f
			fields[i].Type = f.clone()
			c.Fields[i] = &fields[i]
		}
	}
	return c
}

// Cty returns the type that values have on the wire. It builds the whole type,
// so callers keep the result.
func (t *Type) Cty() cty.Type {
	switch t.Kind {
	case String:
		return cty.String
	case Number:
		return cty.Number
	case Bool:
		return cty.Bool
	case List:
		return cty.List(t.Elem.Cty())
	case Set:
		return cty.Set(t.Elem.Cty())
	case Map:
		return cty.Map(t.Elem.Cty())
	case Tuple:
		elems := make([]cty.Type, len(t.Elems))
		for i, e := range t.Elems {
			elems[i] = e.Cty()
		}
		return cty.Tuple(elems)
	case Object:
		attrs := make(map[string]cty.Type, len(t.Fields))
		for _, f := range t.Fields {
			attrs[f.Name] = f.Cty()
		}
		return cty.Object(attrs)
	default:
		return cty.DynamicPseudoType
	}
}

// typeOf converts an attribute's type. Members of object types are optional
// where the attribute is configurable, and computed otherwise.
func typeOf(ty cty.Type, configurable bool, depth int) (*Type, error) {
	switch {
	case depth > MaxDepth:
		return nil, fmt.Errorf("the type is nested more than %d levels deep", MaxDepth)
	case ty == cty.NilType:
		return nil, errors.New("it has no type")
	case ty == cty.String:
		return &Type{Kind: String}, nil
	case ty == cty.Number:
		return &Type{Kind: Number}, nil
	case ty == cty.Bool:
		return &Type{Kind: Bool}, nil
	case ty.IsCollectionType():
		kind := Map
		if ty.IsListType() {
			kind = List
		} else if ty.IsSetType() {
			kind = Set
		}
		elem, err := typeOf(ty.ElementType(), configurable, depth+1)
		return &Type{Kind: kind, Elem: elem}, err
	case ty.IsTupleType():
		t := &Type{Kind: Tuple}
		for _, e := range ty.TupleElementTypes() {
			elem, err := typeOf(e, configurable, depth+1)
			if err != nil {
				return nil, err
			}
			t.Elems = append(t.Elems, elem)
		}
		return t, nil
	case ty.IsObjectType():
		t := &Type{Kind: Object}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			member, err := typeOf(ty.AttributeType(name), configurable, depth+1)
			if err != nil {
				return nil, err
			}
			t.Fields = append(t.Fields, &Field{Name: name, Type: *member, Optional: configurable, Computed: !configurable})
		}
		return t, nil
	default:
		return &Type{Kind: Dynamic}, nil
	}
}
