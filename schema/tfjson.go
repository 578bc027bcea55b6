package schema

import (
	"errors"
	"fmt"
	"math"

	tfjson "github.com/hashicorp/terraform-json"
)

// FromJSON builds the model from terraform-json's types. Every loader goes through it.
func FromJSON(in *tfjson.ProviderSchema) (*Provider, error) {
	if in == nil {
		return nil, errors.New("the provider has no schema")
	}
	config, err := resourceOf(in.ConfigSchema)
	if err != nil {
		return nil, fmt.Errorf("provider settings: %w", err)
	}
	p := &Provider{Config: config.Body}
	if p.Resources, err = resourcesOf("resource", in.ResourceSchemas); err != nil {
		return nil, err
	}
	if p.DataSources, err = resourcesOf("data source", in.DataSourceSchemas); err != nil {
		return nil, err
	}
	if p.Lists, err = resourcesOf("list", in.ListResourceSchemas); err != nil {
		return nil, err
	}
	for name, identity := range in.ResourceIdentitySchemas {
		if r := p.Resources[name]; r != nil && identity != nil && len(identity.Attributes) > 0 {
			if r.Identity, err = identityOf(identity); err != nil {
				return nil, fmt.Errorf("resource %s: identity: %w", name, err)
			}
		}
	}
	return p, nil
}

func resourcesOf(noun string, in map[string]*tfjson.Schema) (map[string]*Resource, error) {
	out := make(map[string]*Resource, len(in))
	for name, s := range in {
		r, err := resourceOf(s)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", noun, name, err)
		}
		out[name] = r
	}
	return out, nil
}

func resourceOf(in *tfjson.Schema) (*Resource, error) {
	if in == nil || in.Block == nil {
		return &Resource{Body: ObjectOf()}, nil
	}
	body, err := objectOf(in.Block.Attributes, in.Block.NestedBlocks, 0)
	return &Resource{
		Version:     int64(min(in.Version, math.MaxInt64)),
		Body:        body,
		Description: in.Block.Description,
		Deprecated:  in.Block.Deprecated,
	}, err
}

func identityOf(in *tfjson.IdentitySchema) (*Identity, error) {
	attrs := make(map[string]*tfjson.SchemaAttribute, len(in.Attributes))
	for name, a := range in.Attributes {
		attrs[name] = nil
		if a != nil {
			attrs[name] = &tfjson.SchemaAttribute{AttributeType: a.IdentityType, Required: a.RequiredForImport, Optional: !a.RequiredForImport}
		}
	}
	body, err := objectOf(attrs, nil, 0)
	return &Identity{Version: int64(min(in.Version, math.MaxInt64)), Body: body}, err
}

// A fieldError gathers the path to a faulty field as it travels up.
type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string { return fmt.Sprintf("field %s: %v", e.path, e.err) }

func inField(name string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{path: name + "." + inner.path, err: inner.err}
	}
	return &fieldError{path: name, err: err}
}

func objectOf(attrs map[string]*tfjson.SchemaAttribute, blocks map[string]*tfjson.SchemaBlockType, depth int) (*Type, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("nested more than %d levels deep", MaxDepth)
	}
	var fields []*Field
	for name, a := range attrs {
		f, err := attributeOf(name, a, depth)
		if err != nil {
			return nil, inField(name, err)
		}
		fields = append(fields, f)
	}
	for name, b := range blocks {
		if _, both := attrs[name]; both {
			return nil, inField(name, errors.New("it is both an attribute and a block"))
		}
		f, err := blockOf(name, b, depth)
		if err != nil {
			return nil, inField(name, err)
		}
		fields = append(fields, f)
	}
	return ObjectOf(fields...), nil
}

func attributeOf(name string, a *tfjson.SchemaAttribute, depth int) (*Field, error) {
	if a == nil {
		return nil, errors.New("it has no schema")
	}
	f := &Field{
		Name: name, Description: a.Description, Deprecated: a.Deprecated,
		Required: a.Required, Optional: a.Optional, Computed: a.Computed,
		Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
	}
	if n := a.AttributeNestedType; n != nil {
		f.Form = NestedAttribute
		object, err := objectOf(n.Attributes, nil, depth+1)
		if err != nil {
			return nil, err
		}
		return f, f.nest(object, n.NestingMode, n.MinItems, n.MaxItems)
	}
	t, err := typeOf(a.AttributeType, f.Configurable(), depth)
	if err != nil {
		return nil, err
	}
	f.Type = *t
	return f, nil
}

func blockOf(name string, b *tfjson.SchemaBlockType, depth int) (*Field, error) {
	if b == nil || b.Block == nil {
		return nil, errors.New("it has no schema")
	}
	f := &Field{
		Name: name, Form: Block, Description: b.Block.Description, Deprecated: b.Block.Deprecated,
		Required: b.MinItems > 0, Optional: b.MinItems == 0,
	}
	if b.NestingMode == tfjson.SchemaNestingModeGroup {
		f.Form = GroupBlock
	}
	object, err := objectOf(b.Block.Attributes, b.Block.NestedBlocks, depth+1)
	if err != nil {
		return nil, err
	}
	return f, f.nest(object, b.NestingMode, b.MinItems, b.MaxItems)
}

func (f *Field) nest(object *Type, mode tfjson.SchemaNestingMode, minItems, maxItems uint64) error {
	switch mode {
	case tfjson.SchemaNestingModeSingle, tfjson.SchemaNestingModeGroup:
		f.Type = *object
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet, tfjson.SchemaNestingModeMap:
		f.Type = Type{Kind: TypeKind(mode), Elem: object}
		f.MinItems, f.MaxItems = int(min(minItems, math.MaxInt32)), int(min(maxItems, math.MaxInt32))
	default:
		return fmt.Errorf("unknown nesting mode %q", mode)
	}
	return nil
}
