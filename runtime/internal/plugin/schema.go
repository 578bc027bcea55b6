package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// ReadSchema asks a provider for its schema.
func ReadSchema(ctx context.Context, c Caller) (*tfjson.ProviderSchema, error) {
	var resp wire.GetProviderSchema_Response
	if err := Do(ctx, c, GetSchema, &wire.GetProviderSchema_Request{}, &resp); err != nil {
		return nil, err
	}
	var identities wire.GetResourceIdentitySchemas_Response
	err := Do(ctx, c, GetIdentitySchemas, &wire.GetResourceIdentitySchemas_Request{}, &identities)
	if err != nil && !errors.Is(err, ErrUnsupported) {
		return nil, err
	}

	r := schemaReader{types: map[string]cty.Type{}}
	out := &tfjson.ProviderSchema{
		ConfigSchema:            r.schema(resp.GetProvider()),
		ResourceSchemas:         r.schemas(resp.GetResourceSchemas()),
		DataSourceSchemas:       r.schemas(resp.GetDataSourceSchemas()),
		ListResourceSchemas:     r.schemas(resp.GetListResourceSchemas()),
		ResourceIdentitySchemas: map[string]*tfjson.IdentitySchema{},
	}
	for name, identity := range identities.GetIdentitySchemas() {
		attrs := map[string]*tfjson.IdentityAttribute{}
		for _, a := range identity.GetIdentityAttributes() {
			attrs[a.GetName()] = &tfjson.IdentityAttribute{
				IdentityType: r.attributeType(a.GetName(), a.GetType()), RequiredForImport: a.GetRequiredForImport(), OptionalForImport: a.GetOptionalForImport(),
			}
		}
		out.ResourceIdentitySchemas[name] = &tfjson.IdentitySchema{Version: unsigned(identity.GetVersion()), Attributes: attrs}
	}
	return out, r.err
}

// A schemaReader converts the protocol's schemas, and keeps the first error.
type schemaReader struct {
	// types spares parsing the same few type expressions 100,000 times.
	types map[string]cty.Type
	err   error
}

func (r *schemaReader) schemas(in map[string]*wire.Schema) map[string]*tfjson.Schema {
	out := make(map[string]*tfjson.Schema, len(in))
	for name, s := range in {
		out[name] = r.schema(s)
	}
	return out
}

func (r *schemaReader) schema(s *wire.Schema) *tfjson.Schema {
	return &tfjson.Schema{Version: unsigned(s.GetVersion()), Block: r.block(s.GetBlock())}
}

func (r *schemaReader) block(b *wire.Schema_Block) *tfjson.SchemaBlock {
	out := &tfjson.SchemaBlock{
		Attributes:   r.attributes(b.GetAttributes()),
		NestedBlocks: make(map[string]*tfjson.SchemaBlockType, len(b.GetBlockTypes())),
		Description:  b.GetDescription(),
		Deprecated:   b.GetDeprecated(),
	}
	for _, n := range b.GetBlockTypes() {
		out.NestedBlocks[n.GetTypeName()] = &tfjson.SchemaBlockType{
			NestingMode: nestingMode(n.GetNesting()),
			Block:       r.block(n.GetBlock()),
			MinItems:    unsigned(n.GetMinItems()),
			MaxItems:    unsigned(n.GetMaxItems()),
		}
	}
	return out
}

func (r *schemaReader) attributes(in []*wire.Schema_Attribute) map[string]*tfjson.SchemaAttribute {
	out := make(map[string]*tfjson.SchemaAttribute, len(in))
	for _, a := range in {
		attr := &tfjson.SchemaAttribute{
			Description: a.GetDescription(), Deprecated: a.GetDeprecated(),
			Required: a.GetRequired(), Optional: a.GetOptional(), Computed: a.GetComputed(),
			Sensitive: a.GetSensitive(), WriteOnly: a.GetWriteOnly() || writeOnlyInProtocol5(a),
		}
		if n := a.GetNestedType(); n != nil {
			attr.AttributeNestedType = &tfjson.SchemaNestedAttributeType{NestingMode: nestingMode(n.GetNesting()), Attributes: r.attributes(n.GetAttributes())}
		} else {
			attr.AttributeType = r.attributeType(a.GetName(), a.GetType())
		}
		out[a.GetName()] = attr
	}
	return out
}

func (r *schemaReader) attributeType(name string, expression []byte) cty.Type {
	ty, ok := r.types[string(expression)]
	if !ok {
		if err := ty.UnmarshalJSON(expression); err != nil && r.err == nil {
			r.err = fmt.Errorf("attribute %s: %w", name, err)
		}
		r.types[string(expression)] = ty
	}
	return ty
}

// writeOnlyInProtocol5 reads field 10, a bool in protocol 5. Protocol 6 has a
// message there, so the decoder leaves it among the unknown fields.
func writeOnlyInProtocol5(a *wire.Schema_Attribute) bool {
	for rest := a.ProtoReflect().GetUnknown(); len(rest) > 0; {
		number, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			break
		}
		if number == 10 && kind == protowire.VarintType {
			return rest[size-1] != 0
		}
		rest = rest[size:]
	}
	return false
}

func nestingMode(mode fmt.Stringer) tfjson.SchemaNestingMode {
	return tfjson.SchemaNestingMode(strings.ToLower(mode.String()))
}

func unsigned(n int64) uint64 { return uint64(max(n, 0)) }
