package schema

import (
	"errors"
	"fmt"
)

// checkBody verifies that a type read from a descriptor is an object, and holds
// what all code that walks it takes for granted.
func (t *Type) checkBody() error {
	if t == nil || t.Kind != Object {
		return errors.New("a body is not an object")
	}
	return t.check(0)
}

func (t *Type) check(depth int) error {
	if t == nil {
		return errors.New("a type is missing")
	}
	// A level of blocks is a collection and an object.
	if depth > 2*MaxDepth+2 {
		return fmt.Errorf("nested more than %d levels deep", MaxDepth)
	}
	collection := t.Kind.Sequence() || t.Kind == Map
	switch {
	case !collection && !t.Kind.Scalar() && t.Kind != Dynamic && t.Kind != Tuple && t.Kind != Object:
		return fmt.Errorf("unknown type %q", t.Kind)
	case t.Elem != nil && !collection, len(t.Elems) > 0 && t.Kind != Tuple, len(t.Fields) > 0 && t.Kind != Object:
		return fmt.Errorf("a %s has the parts of another type", t.Kind)
	case collection:
		return t.Elem.check(depth + 1)
	}
	for _, e := range t.Elems {
		if err := e.check(depth + 1); err != nil {
			return err
		}
	}
	for i, f := range t.Fields {
		if f == nil || i > 0 && t.Fields[i-1].Name >= f.Name {
			return errors.New("fields are missing, repeated or out of order")
		}
		if err := f.checkField(depth + 1); err != nil {
			return inField(f.Name, err)
		}
	}
	return nil
}

func (f *Field) checkField(depth int) error {
	if err := f.check(depth); err != nil {
		return err
	}
	nested := f.Kind == Object || f.Form != GroupBlock && f.Elem != nil && f.Elem.Kind == Object
	switch {
	case f.Form != Attribute && !nested:
		return fmt.Errorf("its form is %s but it holds no object", f.Form)
	case f.Single && !f.Kind.Sequence():
		return fmt.Errorf("a %s cannot be published as its one element", f.Kind)
	case f.As != "" && !f.As.Scalar():
		return fmt.Errorf("a scalar cannot be published as a %s", f.As)
	case f.Reference != nil && len(f.Reference.Targets) == 0:
		return errors.New("its reference has no target")
	}
	return nil
}
