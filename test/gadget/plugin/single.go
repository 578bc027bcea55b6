package main

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

const resource, block = "gadget_item", "versioning"

// A singleBlock shows the versioning list as an object, as a move to the plugin framework would. The SDK cannot declare that.
type singleBlock struct {
	tfprotov5.ProviderServer
	shown *tfprotov5.Schema
	// inner and outer are the resource's types with the list and with the object.
	inner, outer tftypes.Object
}

func withSingleBlock(p *schema.Provider) singleBlock {
	s := singleBlock{ProviderServer: p.GRPCProvider(), shown: p.ResourcesMap[resource].ProtoSchema(context.Background())()}
	s.inner = s.shown.ValueType().(tftypes.Object)
	versioning := s.shown.Block.BlockTypes[0]
	versioning.Nesting, versioning.MaxItems = tfprotov5.SchemaNestedBlockNestingModeSingle, 0
	s.outer = s.shown.ValueType().(tftypes.Object)
	return s
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parts[T any](v tftypes.Value) T {
	parts := new(T)
	return *must(parts, v.As(parts))
}

func reshape(from, to tftypes.Object, change func(tftypes.Value) any, values []**tfprotov5.DynamicValue) {
	for _, dv := range values {
		if *dv == nil || must((*dv).IsNull()) {
			continue
		}
		attrs := parts[map[string]tftypes.Value](must((*dv).Unmarshal(from)))
		attrs[block] = tftypes.NewValue(to.AttributeTypes[block], change(attrs[block]))
		*dv = new(must(tfprotov5.NewDynamicValue(to, tftypes.NewValue(to, attrs))))
	}
}

func (s singleBlock) in(values ...**tfprotov5.DynamicValue) {
	reshape(s.outer, s.inner, func(object tftypes.Value) any {
		if object.IsNull() {
			return []tftypes.Value{}
		}
		return []tftypes.Value{object}
	}, values)
}

func (s singleBlock) out(values ...**tfprotov5.DynamicValue) {
	reshape(s.inner, s.outer, func(list tftypes.Value) any {
		if items := parts[[]tftypes.Value](list); len(items) > 0 {
			return parts[map[string]tftypes.Value](items[0])
		}
		return nil
	}, values)
}

func (s singleBlock) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp := must(s.ProviderServer.GetProviderSchema(ctx, req))
	resp.ResourceSchemas[resource] = s.shown
	return resp, nil
}

func (s singleBlock) ValidateResourceTypeConfig(ctx context.Context, req *tfprotov5.ValidateResourceTypeConfigRequest) (*tfprotov5.ValidateResourceTypeConfigResponse, error) {
	s.in(&req.Config)
	return s.ProviderServer.ValidateResourceTypeConfig(ctx, req)
}

func (s singleBlock) UpgradeResourceState(ctx context.Context, req *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	state := map[string]any{}
	if object, ok := must(state, json.Unmarshal(req.RawState.JSON, &state))[block].(map[string]any); ok {
		state[block] = []any{object}
	}
	req.RawState.JSON = must(json.Marshal(state))
	resp := must(s.ProviderServer.UpgradeResourceState(ctx, req))
	s.out(&resp.UpgradedState)
	return resp, nil
}

func (s singleBlock) ReadResource(ctx context.Context, req *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	s.in(&req.CurrentState)
	resp := must(s.ProviderServer.ReadResource(ctx, req))
	s.out(&resp.NewState)
	return resp, nil
}

func (s singleBlock) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	s.in(&req.Config, &req.PriorState, &req.ProposedNewState)
	resp := must(s.ProviderServer.PlanResourceChange(ctx, req))
	s.out(&resp.PlannedState)
	return resp, nil
}

func (s singleBlock) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	s.in(&req.Config, &req.PriorState, &req.PlannedState)
	resp := must(s.ProviderServer.ApplyResourceChange(ctx, req))
	s.out(&resp.NewState)
	return resp, nil
}
