package sdkv2

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
	"github.com/ramjet-io/ramjet/schema"
)

// WriteSchema writes a provider's schema to a file for `ramjet init --schema` and
// `ramjet upgrade --schema`, with the [schema.Hints] that the plugin protocol
// hides. Source is the provider's address, such as acme/widget.
func WriteSchema(file, source string, p *sdk.Provider) error {
	if source == "" {
		return errors.New("the provider's source is needed, such as acme/widget")
	}
	if err := p.InternalValidate(); err != nil {
		return fmt.Errorf("the provider is invalid: %w", err)
	}
	c := newConn(p)
	defer c.Close()
	described, err := plugin.ReadSchema(context.Background(), c)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(schema.File{
		FormatVersion: "1.0", Providers: map[string]*tfjson.ProviderSchema{source: described},
		Hints: hintsOf(p.ResourcesMap), DataSourceHints: hintsOf(p.DataSourcesMap),
	}, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(data, '\n'), 0o644)
}

func (s server) schemas(ctx context.Context, resp *wire.GetProviderSchema_Response) error {
	out, err := s.GetProviderSchema(ctx, &tfprotov5.GetProviderSchemaRequest{})
	if err == nil {
		resp.Provider, resp.Diagnostics = schemaOut(out.Provider), diagnosticsOut(out.Diagnostics)
		resp.ResourceSchemas, resp.DataSourceSchemas = schemasOut(out.ResourceSchemas), schemasOut(out.DataSourceSchemas)
	}
	return err
}

func (s server) identitySchemas(ctx context.Context, resp *wire.GetResourceIdentitySchemas_Response) error {
	out, err := s.GetResourceIdentitySchemas(ctx, &tfprotov5.GetResourceIdentitySchemasRequest{})
	if err != nil {
		return err
	}
	resp.IdentitySchemas, resp.Diagnostics = map[string]*wire.ResourceIdentitySchema{}, diagnosticsOut(out.Diagnostics)
	for name, in := range out.IdentitySchemas {
		identity := &wire.ResourceIdentitySchema{Version: in.Version}
		for _, a := range in.IdentityAttributes {
			identity.IdentityAttributes = append(identity.IdentityAttributes, &wire.ResourceIdentitySchema_IdentityAttribute{
				Name: a.Name, Type: typeOut(a.Type), RequiredForImport: a.RequiredForImport, OptionalForImport: a.OptionalForImport,
			})
		}
		resp.IdentitySchemas[name] = identity
	}
	return nil
}

func schemasOut(in map[string]*tfprotov5.Schema) map[string]*wire.Schema {
	out := make(map[string]*wire.Schema, len(in))
	for name, s := range in {
		out[name] = schemaOut(s)
	}
	return out
}

func schemaOut(s *tfprotov5.Schema) *wire.Schema {
	return &wire.Schema{Version: s.Version, Block: blockOut(s.Block)}
}

func blockOut(b *tfprotov5.SchemaBlock) *wire.Schema_Block {
	out := &wire.Schema_Block{Description: b.Description, Deprecated: b.Deprecated}
	for _, a := range b.Attributes {
		out.Attributes = append(out.Attributes, &wire.Schema_Attribute{
			Name: a.Name, Type: typeOut(a.Type), Description: a.Description, Deprecated: a.Deprecated,
			Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
		})
	}
	for _, n := range b.BlockTypes {
		out.BlockTypes = append(out.BlockTypes, &wire.Schema_NestedBlock{
			TypeName: n.TypeName, Block: blockOut(n.Block), Nesting: wire.Schema_NestedBlock_NestingMode(n.Nesting), MinItems: n.MinItems, MaxItems: n.MaxItems,
		})
	}
	return out
}

func typeOut(t tftypes.Type) []byte {
	// Every type marshals, and the reader would refuse an empty expression.
	expression, _ := json.Marshal(t)
	return expression
}
