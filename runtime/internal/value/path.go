package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/schema"
)

// Wildcard is the step that stands for every element of a collection.
const Wildcard = "*"

// A Path leads into a Terraform value: attribute names, map keys, and positions in lists and sets.
type Path []string

// Child returns the path one step further, sharing nothing with p.
func (p Path) Child(step string) Path { return append(slices.Clip(p), step) }

// Get returns the value at p, or null if there is none.
func (p Path) Get(v cty.Value) cty.Value {
	for _, step := range p {
		if v != cty.NilVal && !v.IsKnown() {
			return cty.DynamicVal
		}
		var ok bool
		if v, ok = element(v, step); !ok {
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return v
}

// Replace returns v with fn of the value at p in its place. If p leads nowhere, v is returned.
func (p Path) Replace(v cty.Value, fn func(cty.Value) cty.Value) cty.Value {
	if len(p) == 0 {
		return fn(v)
	}
	child, ok := element(v, p[0])
	switch {
	case !ok:
		return v
	case v.Type().IsObjectType():
		return With(v, map[string]cty.Value{p[0]: p[1:].Replace(child, fn)})
	case v.Type().IsTupleType():
		elems := v.AsValueSlice()
		i, _ := strconv.Atoi(p[0])
		elems[i] = p[1:].Replace(child, fn)
		return cty.TupleVal(elems)
	}
	return mapElements(v, func(key string, e cty.Value) cty.Value {
		if key == p[0] {
			return p[1:].Replace(e, fn)
		}
		return e
	})
}

// HasPrefix reports whether p is prefix or leads below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Name spells p as a manifest does, such as rule[0].fromPort. It stops at a
// secret field, whose keys may be secret too, and where p leaves the schema.
func (p Path) Name(t *schema.Type) string {
	var out strings.Builder
	var last *schema.Field
	for _, step := range p {
		single := last != nil && last.Single
		last = nil
		switch t.Kind {
		case schema.Object:
			if last = t.Field(step); last == nil {
				return strings.TrimPrefix(out.String(), ".")
			}
			out.WriteString("." + SpecName(last))
			if last.Secret() {
				return strings.TrimPrefix(out.String(), ".")
			}
			if t = &last.Type; last.Listed {
				out.WriteString("[0]")
			}
		case schema.List, schema.Set:
			if t = t.Elem; !single {
				out.WriteString("[" + step + "]")
			}
		case schema.Map:
			t = t.Elem
			out.WriteString(keyStep(step))
		default:
			t = dynamicType
			out.WriteString(keyStep(step))
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

// SpecName returns the property by which users know a field.
func SpecName(f *schema.Field) string {
	switch {
	case f.Secret() && f.SecretRef != "":
		return f.SecretRef
	case f.JSON != "":
		return f.JSON
	default:
		return f.Name
	}
}

func keyStep(key string) string {
	if _, err := strconv.Atoi(key); err == nil || key == Wildcard || strings.ContainsAny(key, ".[]") {
		return "[" + key + "]"
	}
	return "." + key
}

// SplitPath splits a manifest path, such as rule[0].port or tags[example.org/team], into steps.
func SplitPath(text string) ([]string, error) {
	segments, err := fieldpath.Parse(text)
	if err != nil {
		return nil, err
	}
	if len(segments) == 0 || len(segments) > schema.MaxDepth {
		return nil, errors.New("the path is empty or too long")
	}
	steps := make([]string, len(segments))
	for i, s := range segments {
		if steps[i] = s.Field; s.Type == fieldpath.SegmentIndex {
			steps[i] = strconv.FormatUint(uint64(s.Index), 10)
		}
	}
	return steps, nil
}

// JoinPath is the inverse of [SplitPath].
func JoinPath(steps []string) string {
	var out strings.Builder
	for _, step := range steps {
		out.WriteString(keyStep(step))
	}
	return strings.TrimPrefix(out.String(), ".")
}

// TrimSpecPrefix returns the steps of a path into forProvider without that prefix, which is optional.
func TrimSpecPrefix(body *schema.Type, steps []string) []string {
	for _, prefix := range []string{"spec", "forProvider"} {
		if len(steps) > 1 && steps[0] == prefix && (steps[1] == "forProvider" || FieldNamed(body, prefix) == nil) {
			steps = steps[1:]
		}
	}
	return steps
}

// Resolve turns the steps of a manifest path below t into a [Path]. Fields may also go by their Terraform names.
func Resolve(t *schema.Type, steps []string) (Path, error) {
	var path Path
	for i := 0; i < len(steps); i++ {
		step := steps[i]
		switch t.Kind {
		case schema.Object:
			f := FieldNamed(t, step)
			if f == nil {
				return nil, fmt.Errorf("there is no field %s", step)
			}
			path, t = append(path, f.Name), &f.Type
			indexed := i+1 < len(steps) && isIndex(steps[i+1])
			if f.Single && !indexed && i+1 < len(steps) {
				path, t = append(path, "0"), f.Elem
			} else if f.Listed && indexed {
				i++
			}
		case schema.List, schema.Set:
			if !isIndex(step) {
				return nil, fmt.Errorf("%s follows a list, so an index such as [0] is needed before it", step)
			}
			path, t = append(path, step), t.Elem
		case schema.Map:
			path, t = append(path, step), t.Elem
		case schema.Tuple, schema.Dynamic:
			path, t = append(path, step), dynamicType
		default:
			return nil, fmt.Errorf("%s follows a %s, which has no parts", step, t.Kind)
		}
	}
	return path, nil
}

// FieldNamed returns the object's field that goes by name in manifests or else in Terraform, or nil.
func FieldNamed(t *schema.Type, name string) *schema.Field {
	for _, f := range t.Fields {
		if name != "" && (f.JSON == name || f.SecretRef == name) {
			return f
		}
	}
	return t.Field(name)
}

func isIndex(step string) bool {
	_, err := strconv.ParseUint(step, 10, 31)
	return err == nil || step == Wildcard
}

// Step returns the type one step below t, and the field if the step names one. The type is nil if there is no such step.
func Step(t *schema.Type, step string) (*schema.Type, *schema.Field) {
	switch {
	case t.Elem != nil:
		return t.Elem, nil
	case t.Kind == schema.Dynamic || t.Kind == schema.Tuple:
		return dynamicType, nil
	}
	if f := t.Field(step); f != nil {
		return &f.Type, f
	}
	return nil, nil
}

// Fields returns the fields that p leads through, as far as t has them.
func (p Path) Fields(t *schema.Type) []*schema.Field {
	var fields []*schema.Field
	for _, step := range p {
		var f *schema.Field
		if t, f = Step(t, step); t == nil {
			break
		}
		if f != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

// UpToSet cuts p short at the first set, whose elements keep no position.
func (p Path) UpToSet(t *schema.Type) Path {
	for i, step := range p {
		if t == nil || t.Kind == schema.Set {
			return p[:i]
		}
		t, _ = Step(t, step)
	}
	return p
}

// Unset returns the shortest part of p at which a configuration sets nothing, if there is one.
func (p Path) Unset(t *schema.Type, config cty.Value) (Path, bool) {
	for i, step := range p {
		var f *schema.Field
		if t, f = Step(t, step); t == nil {
			break
		}
		if config = p[i : i+1].Get(config); config.IsNull() || f != nil && f.IsBlock() && config.IsKnown() && Empty(config) {
			return p[:i+1], true
		}
	}
	return nil, false
}
