package sdkv2

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/protobuf/proto"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// A server answers the protocol's messages with the SDK's own implementation of it.
type server struct {
	*sdk.GRPCProviderServer
	provider *sdk.Provider
}

// serve fills resp, whose type must go with req's.
func (s server) serve(ctx context.Context, req, resp proto.Message) error {
	switch resp := resp.(type) {
	case *wire.GetMetadata_Response:
		resp.ServerCapabilities = &wire.ServerCapabilities{GetProviderSchemaOptional: true}
		return nil
	case *wire.GetProviderSchema_Response:
		return s.schemas(ctx, resp)
	case *wire.GetResourceIdentitySchemas_Response:
		return s.identitySchemas(ctx, resp)
	case *wire.ValidateProviderConfig_Response:
		return s.validateProvider(ctx, req.(*wire.ValidateProviderConfig_Request), resp)
	case *wire.ConfigureProvider_Response:
		return s.configure(ctx, req.(*wire.ConfigureProvider_Request), resp)
	case *wire.ValidateResourceConfig_Response:
		return s.validate(ctx, req.(*wire.ValidateResourceConfig_Request), resp)
	case *wire.ValidateDataResourceConfig_Response:
		return s.validateData(ctx, req.(*wire.ValidateDataResourceConfig_Request), resp)
	case *wire.UpgradeResourceState_Response:
		return s.upgrade(ctx, req.(*wire.UpgradeResourceState_Request), resp)
	case *wire.UpgradeResourceIdentity_Response:
		return s.upgradeIdentity(ctx, req.(*wire.UpgradeResourceIdentity_Request), resp)
	case *wire.ReadResource_Response:
		return s.read(ctx, req.(*wire.ReadResource_Request), resp)
	case *wire.ReadDataSource_Response:
		return s.readData(ctx, req.(*wire.ReadDataSource_Request), resp)
	case *wire.PlanResourceChange_Response:
		return s.plan(ctx, req.(*wire.PlanResourceChange_Request), resp)
	case *wire.ApplyResourceChange_Response:
		return s.apply(ctx, req.(*wire.ApplyResourceChange_Request), resp)
	case *wire.ImportResourceState_Response:
		return s.importState(ctx, req.(*wire.ImportResourceState_Request), resp)
	default:
		return plugin.ErrUnsupported
	}
}

func (s server) validateProvider(ctx context.Context, req *wire.ValidateProviderConfig_Request, resp *wire.ValidateProviderConfig_Response) error {
	// The SDK would also build and check the schema of every resource, as WriteSchema has done.
	settings := *s.provider
	settings.ResourcesMap, settings.DataSourcesMap = nil, nil
	out, err := sdk.NewGRPCProviderServer(&settings).PrepareProviderConfig(ctx, &tfprotov5.PrepareProviderConfigRequest{Config: valueIn(req.GetConfig())})
	if err == nil {
		resp.Diagnostics = diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) configure(ctx context.Context, req *wire.ConfigureProvider_Request, resp *wire.ConfigureProvider_Response) error {
	out, err := s.ConfigureProvider(ctx, &tfprotov5.ConfigureProviderRequest{TerraformVersion: req.GetTerraformVersion(), Config: valueIn(req.GetConfig())})
	if err == nil {
		resp.Diagnostics = diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) validate(ctx context.Context, req *wire.ValidateResourceConfig_Request, resp *wire.ValidateResourceConfig_Response) error {
	out, err := s.ValidateResourceTypeConfig(ctx, &tfprotov5.ValidateResourceTypeConfigRequest{
		TypeName: req.GetTypeName(), Config: valueIn(req.GetConfig()),
		ClientCapabilities: &tfprotov5.ValidateResourceTypeConfigClientCapabilities{WriteOnlyAttributesAllowed: req.GetClientCapabilities().GetWriteOnlyAttributesAllowed()},
	})
	if err == nil {
		resp.Diagnostics = diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) validateData(ctx context.Context, req *wire.ValidateDataResourceConfig_Request, resp *wire.ValidateDataResourceConfig_Response) error {
	out, err := s.ValidateDataSourceConfig(ctx, &tfprotov5.ValidateDataSourceConfigRequest{TypeName: req.GetTypeName(), Config: valueIn(req.GetConfig())})
	if err == nil {
		resp.Diagnostics = diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) upgrade(ctx context.Context, req *wire.UpgradeResourceState_Request, resp *wire.UpgradeResourceState_Response) error {
	out, err := s.UpgradeResourceState(ctx, &tfprotov5.UpgradeResourceStateRequest{
		TypeName: req.GetTypeName(), Version: req.GetVersion(), RawState: rawIn(req.GetRawState()),
	})
	if err == nil {
		resp.UpgradedState, resp.Diagnostics = valueOut(out.UpgradedState), diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) upgradeIdentity(ctx context.Context, req *wire.UpgradeResourceIdentity_Request, resp *wire.UpgradeResourceIdentity_Response) error {
	out, err := s.UpgradeResourceIdentity(ctx, &tfprotov5.UpgradeResourceIdentityRequest{
		TypeName: req.GetTypeName(), Version: req.GetVersion(), RawIdentity: rawIn(req.GetRawIdentity()),
	})
	if err == nil {
		resp.UpgradedIdentity, resp.Diagnostics = identityOut(out.UpgradedIdentity), diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) read(ctx context.Context, req *wire.ReadResource_Request, resp *wire.ReadResource_Response) error {
	out, err := s.ReadResource(ctx, &tfprotov5.ReadResourceRequest{
		TypeName: req.GetTypeName(), CurrentState: valueIn(req.GetCurrentState()),
		Private: req.GetPrivate(), CurrentIdentity: identityIn(req.GetCurrentIdentity()),
	})
	if err == nil {
		resp.NewState, resp.Private, resp.NewIdentity = valueOut(out.NewState), out.Private, identityOut(out.NewIdentity)
		resp.Diagnostics = diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) readData(ctx context.Context, req *wire.ReadDataSource_Request, resp *wire.ReadDataSource_Response) error {
	out, err := s.ReadDataSource(ctx, &tfprotov5.ReadDataSourceRequest{TypeName: req.GetTypeName(), Config: valueIn(req.GetConfig())})
	if err == nil {
		resp.State, resp.Diagnostics = valueOut(out.State), diagnosticsOut(out.Diagnostics)
	}
	return err
}

func (s server) plan(ctx context.Context, req *wire.PlanResourceChange_Request, resp *wire.PlanResourceChange_Response) error {
	out, err := s.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{
		TypeName: req.GetTypeName(), Config: valueIn(req.GetConfig()), ProposedNewState: valueIn(req.GetProposedNewState()),
		PriorState: valueIn(req.GetPriorState()), PriorPrivate: req.GetPriorPrivate(), PriorIdentity: identityIn(req.GetPriorIdentity()),
	})
	if err != nil {
		return err
	}
	resp.PlannedState, resp.PlannedPrivate, resp.PlannedIdentity = valueOut(out.PlannedState), out.PlannedPrivate, identityOut(out.PlannedIdentity)
	resp.Diagnostics, resp.LegacyTypeSystem = diagnosticsOut(out.Diagnostics), true
	for _, path := range out.RequiresReplace {
		resp.RequiresReplace = append(resp.RequiresReplace, pathOut(path))
	}
	return nil
}

func (s server) apply(ctx context.Context, req *wire.ApplyResourceChange_Request, resp *wire.ApplyResourceChange_Response) error {
	out, err := s.ApplyResourceChange(ctx, &tfprotov5.ApplyResourceChangeRequest{
		TypeName: req.GetTypeName(), Config: valueIn(req.GetConfig()), PriorState: valueIn(req.GetPriorState()),
		PlannedState: valueIn(req.GetPlannedState()), PlannedPrivate: req.GetPlannedPrivate(), PlannedIdentity: identityIn(req.GetPlannedIdentity()),
	})
	if err == nil {
		resp.NewState, resp.Private, resp.NewIdentity = valueOut(out.NewState), out.Private, identityOut(out.NewIdentity)
		resp.Diagnostics, resp.LegacyTypeSystem = diagnosticsOut(out.Diagnostics), true
	}
	return err
}

func (s server) importState(ctx context.Context, req *wire.ImportResourceState_Request, resp *wire.ImportResourceState_Response) error {
	out, err := s.ImportResourceState(ctx, &tfprotov5.ImportResourceStateRequest{TypeName: req.GetTypeName(), ID: req.GetId(), Identity: identityIn(req.GetIdentity())})
	if err != nil {
		return err
	}
	resp.Diagnostics = diagnosticsOut(out.Diagnostics)
	for _, r := range out.ImportedResources {
		resp.ImportedResources = append(resp.ImportedResources, &wire.ImportResourceState_ImportedResource{
			TypeName: r.TypeName, State: valueOut(r.State), Private: r.Private, Identity: identityOut(r.Identity),
		})
	}
	return nil
}
