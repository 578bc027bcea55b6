package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

// Limits on a number, far beyond real use, that keep arithmetic on it cheap.
const (
	maxNumberLength   = 1000
	maxBinaryExponent = 4096
)

// Manifest data may hold these in place of JSON. No manifest can spell them.
type (
	// Raw is text from a Secret or ConfigMap: a scalar as it stands, anything else as JSON.
	Raw string
	// Resolved is JSON that was looked up, and so may fill a secret field.
	Resolved struct{ JSON any }
	// Unknown is a value that is not known yet.
	Unknown struct{}
)

// A Decoder turns manifest data into Terraform values.
type Decoder struct {
	View View
	// Secret returns the data that a secret field's reference stands for. Only the Spec view needs it.
	Secret func(f *schema.Field, ref any) (any, error)
}

// A FieldError says which field of a manifest is at fault.
type FieldError struct {
	// Path is relative to what was decoded, and starts with a dot or a bracket.
	Path string
	Err  error
}

func (e *FieldError) Error() string { return strings.TrimPrefix(e.Path, ".") + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// At puts a step, such as ".name" or "[0]", before the path of err.
func At(step string, err error) error {
	if inner, ok := err.(*FieldError); ok { //nolint:errorlint // A wrapped one has other text around it.
		return &FieldError{Path: step + inner.Path, Err: inner.Err}
	}
	return &FieldError{Path: step, Err: err}
}

// Decode converts data of type t, whose wire type is ty.
func (d Decoder) Decode(t *schema.Type, ty cty.Type, data any) (cty.Value, error) {
	switch in := data.(type) {
	case nil:
		return cty.NullVal(ty), nil
	case Unknown:
		return cty.UnknownVal(ty), nil
	case Resolved:
		return d.clear().Decode(t, ty, in.JSON)
	case Raw:
		parsed, err := in.parse(t.Kind)
		if err != nil {
			return cty.NilVal, err
		}
		return d.clear().Decode(t, ty, parsed)
	}
	switch t.Kind {
	case schema.Object:
		return d.object(t, ty, data)
	case schema.List, schema.Set, schema.Tuple:
		return d.array(t, ty, data)
	case schema.Map:
		elems, err := decodeEntries(data, func(e any) (cty.Value, error) { return d.Decode(t.Elem, ty.ElementType(), e) })
		if err != nil {
			return cty.NilVal, err
		}
		return mapping(ty, elems)
	case schema.Dynamic:
		return dynamic(data, 0)
	default:
		return scalar(t.Kind, data)
	}
}

// clear returns the decoder for data that was looked up, whose secret fields are in the clear.
func (d Decoder) clear() Decoder {
	if d.View == Terraform {
		return d
	}
	return Decoder{View: Whole}
}

func (r Raw) parse(kind schema.TypeKind) (any, error) {
	switch {
	case !utf8.ValidString(string(r)):
		return nil, errors.New("the value is binary, and Terraform takes only UTF-8 text: store it encoded")
	case kind.Scalar():
		return string(r), nil
	}
	parsed, err := ParseJSON([]byte(r))
	if err != nil && kind == schema.Dynamic {
		return string(r), nil
	}
	return parsed, err
}

func (d Decoder) object(t *schema.Type, ty cty.Type, data any) (cty.Value, error) {
	in, ok := data.(map[string]any)
	if !ok {
		return cty.NilVal, mismatch("an object", data)
	}
	attrs := make(map[string]cty.Value, len(t.Fields))
	used := 0
	for _, f := range t.Fields {
		for _, name := range d.properties(f) {
			if _, ok := in[name]; ok && name != "" {
				used++
			}
		}
		v, name, err := d.field(f, ty.AttributeType(f.Name), in)
		if err != nil {
			return cty.NilVal, At("."+name, err)
		}
		attrs[f.Name] = v
	}
	// Status may have been written for another version of the provider.
	if used < len(in) && d.View != Status {
		return cty.NilVal, d.unknownProperty(t, in)
	}
	return cty.ObjectVal(attrs), nil
}

// properties returns the names under which an object may mention f; some are empty.
func (d Decoder) properties(f *schema.Field) [4]string {
	names := [4]string{d.View.name(f)}
	if d.View == Spec && f.InSpec() {
		names[1] = f.SecretRef
		if f.Reference != nil {
			names[2], names[3] = f.Reference.Ref, f.Reference.Selector
		}
	}
	return names
}

func (d Decoder) unknownProperty(t *schema.Type, in map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(in)) {
		known := func(f *schema.Field) bool {
			names := d.properties(f)
			return name != "" && slices.Contains(names[:], name)
		}
		if slices.ContainsFunc(t.Fields, known) {
			continue
		}
		for _, f := range t.Fields {
			if right := d.View.name(f); right != "" && (name == f.Name || strings.EqualFold(name, f.JSON)) {
				return At("."+name, fmt.Errorf("unknown field; did you mean %s?", right))
			}
		}
		return At("."+name, errors.New("unknown field"))
	}
	return errors.New("unknown field")
}

// field decodes f from its parent object, and returns the property that it read.
func (d Decoder) field(f *schema.Field, ty cty.Type, parent map[string]any) (cty.Value, string, error) {
	name := d.View.name(f)
	if name == "" {
		return Absent(f, ty), name, nil
	}
	data := parent[name]
	if d.View == Spec && (f.Secret() || f.SecretRef != "" && parent[f.SecretRef] != nil) {
		switch data.(type) {
		case Raw, Resolved, Unknown:
		case nil:
			if name = f.SecretRef; parent[name] != nil {
				var err error
				if data, err = d.Secret(f, parent[name]); err != nil {
					return cty.NilVal, name, err
				}
			}
		default:
			if !f.Secret() {
				return cty.NilVal, name, fmt.Errorf("%s is set too: keep one of them", f.SecretRef)
			}
			return cty.NilVal, name, fmt.Errorf("the value is secret: use %s", f.SecretRef)
		}
	}
	v, err := d.reshaped(f, ty, data)
	return v, name, err
}

// reshaped decodes a field's own data, undoing how it is published.
func (d Decoder) reshaped(f *schema.Field, ty cty.Type, data any) (cty.Value, error) {
	single := f.Single && d.View != Terraform
	switch in := data.(type) {
	case nil:
		return Absent(f, ty), nil
	case Unknown:
		return cty.UnknownVal(ty), nil
	case Resolved:
		return d.clear().reshaped(f, ty, in.JSON)
	case Raw:
		kind := f.Kind
		if single {
			kind = f.Elem.Kind
		}
		parsed, err := in.parse(kind)
		if err != nil {
			return cty.NilVal, err
		}
		return d.clear().reshaped(f, ty, parsed)
	}

	// Terraform's own JSON syntax takes a block as an object or as a list of one.
	lenient := d.View == Terraform && f.Innermost().Kind == schema.Object
	list, isList := data.([]any)
	switch {
	case single && (!isList || takesList(f.Elem.Kind)), lenient && !isList && f.Kind.Sequence():
		elem, err := d.Decode(f.Elem, ty.ElementType(), data)
		if err != nil {
			return cty.NilVal, err
		}
		return sequence(ty, []cty.Value{elem})
	case isList && (f.Listed && d.View != Terraform || lenient && f.Kind == schema.Object):
		if len(list) == 0 {
			return Absent(f, ty), nil
		}
		if len(list) > 1 {
			return cty.NilVal, errors.New("at most one item is allowed")
		}
		data = list[0]
	case isList && f.MaxItems > 0 && len(list) > f.MaxItems:
		return cty.NilVal, fmt.Errorf("at most %d items are allowed", f.MaxItems)
	}
	return d.Decode(&f.Type, ty, data)
}

func takesList(kind schema.TypeKind) bool {
	return kind.Sequence() || kind == schema.Tuple || kind == schema.Dynamic
}

func (d Decoder) array(t *schema.Type, ty cty.Type, data any) (cty.Value, error) {
	in, ok := data.([]any)
	if !ok {
		return cty.NilVal, mismatch("a list", data)
	}
	if t.Kind == schema.Tuple && len(in) != len(t.Elems) {
		return cty.NilVal, fmt.Errorf("exactly %d items are needed", len(t.Elems))
	}
	elems, err := decodeItems(in, func(i int, e any) (cty.Value, error) {
		if t.Kind == schema.Tuple {
			return d.Decode(t.Elems[i], ty.TupleElementType(i), e)
		}
		return d.Decode(t.Elem, ty.ElementType(), e)
	})
	switch {
	case err != nil:
		return cty.NilVal, err
	case t.Kind == schema.Tuple:
		return cty.TupleVal(elems), nil
	default:
		return sequence(ty, elems)
	}
}

func decodeItems(in []any, decode func(int, any) (cty.Value, error)) ([]cty.Value, error) {
	elems := make([]cty.Value, len(in))
	for i, e := range in {
		var err error
		if elems[i], err = decode(i, e); err != nil {
			return nil, At("["+strconv.Itoa(i)+"]", err)
		}
	}
	return elems, nil
}

func decodeEntries(data any, decode func(any) (cty.Value, error)) (map[string]cty.Value, error) {
	in, ok := data.(map[string]any)
	if !ok {
		return nil, mismatch("a map", data)
	}
	elems := make(map[string]cty.Value, len(in))
	for _, key := range slices.Sorted(maps.Keys(in)) {
		var err error
		if elems[key], err = decode(in[key]); err != nil {
			return nil, At(keyStep(key), err)
		}
	}
	return elems, nil
}

// dynamic gives JSON the types that Terraform's jsondecode gives it.
func dynamic(data any, depth int) (cty.Value, error) {
	if depth > schema.MaxDepth {
		return cty.NilVal, fmt.Errorf("nested more than %d levels deep", schema.MaxDepth)
	}
	switch in := data.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case Unknown:
		return cty.DynamicVal, nil
	case Resolved:
		return dynamic(in.JSON, depth)
	case Raw:
		return cty.StringVal(string(in)), nil
	case string:
		return cty.StringVal(in), nil
	case bool:
		return cty.BoolVal(in), nil
	case json.Number:
		return scalar(schema.Number, in)
	case []any:
		elems, err := decodeItems(in, func(_ int, e any) (cty.Value, error) { return dynamic(e, depth+1) })
		return cty.TupleVal(elems), err
	default:
		attrs, err := decodeEntries(data, func(e any) (cty.Value, error) { return dynamic(e, depth+1) })
		return cty.ObjectVal(attrs), err
	}
}

// scalar converts between scalars wherever Terraform would.
func scalar(kind schema.TypeKind, data any) (cty.Value, error) {
	var text string
	switch in := data.(type) {
	case string:
		text = in
	case json.Number:
		text = string(in)
	case bool:
		text = strconv.FormatBool(in)
	default:
		return cty.NilVal, mismatch("a "+string(kind), data)
	}
	if kind == schema.String {
		return cty.StringVal(text), nil
	}
	text = strings.TrimSpace(text)
	if kind == schema.Bool {
		b, err := strconv.ParseBool(text)
		if err != nil {
			return cty.NilVal, errors.New("true or false is needed")
		}
		return cty.BoolVal(b), nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return cty.NumberIntVal(n), nil
	}
	if len(text) <= maxNumberLength {
		if v, err := cty.ParseNumberVal(text); err == nil && !v.AsBigFloat().IsInf() {
			if exp := v.AsBigFloat().MantExp(nil); max(exp, -exp) <= maxBinaryExponent {
				return v, nil
			}
		}
	}
	return cty.NilVal, errors.New("a finite number of sensible size is needed")
}

func mismatch(want string, data any) error {
	got := "a scalar"
	switch data.(type) {
	case []any:
		got = "a list"
	case map[string]any:
		got = "an object"
	}
	return fmt.Errorf("%s is needed, not %s", want, got)
}
