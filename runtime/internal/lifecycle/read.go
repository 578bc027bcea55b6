package lifecycle

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// Load passes stored state through the provider's upgraders.
func (r Resource) Load(ctx context.Context, stored state.Instance) (*Object, error) {
	if stored.SchemaVersion > r.Schema.Version {
		return nil, reason.StateUnreadable.Errorf("the state has schema version %d, from a newer provider than this one, which has %d: run the newer provider again",
			stored.SchemaVersion, r.Schema.Version)
	}
	var resp wire.UpgradeResourceState_Response
	req := &wire.UpgradeResourceState_Request{TypeName: r.Resource, Version: stored.SchemaVersion, RawState: &wire.RawState{Json: stored.Attributes}}
	if err := plugin.Do(ctx, r.Provider, plugin.UpgradeState, req, &resp); err != nil {
		return nil, fmt.Errorf("cannot upgrade the state: %w", err)
	}
	identity, err := r.loadIdentity(ctx, stored)
	if err != nil {
		return nil, err
	}
	obj, err := r.ObjectOf(resp.GetUpgradedState(), stored.Private, identity)
	if obj == nil && err == nil {
		return nil, reason.StateUnreadable.Errorf("the provider upgraded the state to nothing")
	}
	return obj, err
}

func (r Resource) loadIdentity(ctx context.Context, stored state.Instance) (*wire.ResourceIdentityData, error) {
	if stored.Identity == nil || r.Schema.Identity == nil {
		return nil, nil
	}
	if stored.IdentityVersion > r.Schema.Identity.Version {
		return nil, reason.StateUnreadable.Errorf("the state has identity version %d, from a newer provider than this one, which has %d: run the newer provider again",
			stored.IdentityVersion, r.Schema.Identity.Version)
	}
	// The Framework refuses to upgrade an identity that is current.
	if stored.IdentityVersion == r.Schema.Identity.Version {
		return Packed{Identity: r.packIdentity(stored)}.identity(), nil
	}
	var resp wire.UpgradeResourceIdentity_Response
	req := &wire.UpgradeResourceIdentity_Request{TypeName: r.Resource, Version: stored.IdentityVersion, RawIdentity: &wire.RawState{Json: stored.Identity}}
	if err := plugin.Do(ctx, r.Provider, plugin.UpgradeIdentity, req, &resp); err != nil {
		return nil, fmt.Errorf("cannot upgrade the identity: %w", err)
	}
	return resp.GetUpgradedIdentity(), nil
}

// Read refreshes an object from the backend. It returns nil if the resource is gone, and prior itself if nothing changed.
func (r Resource) Read(ctx context.Context, prior *Object) (*Object, error) {
	if err := r.guard(prior); err != nil {
		return nil, err
	}
	var resp wire.ReadResource_Response
	req := &wire.ReadResource_Request{
		TypeName: r.Resource, CurrentState: prior.state(), Private: prior.Private, CurrentIdentity: prior.identity(),
		ClientCapabilities: plugin.Capabilities(),
	}
	if err := plugin.Do(ctx, r.Provider, plugin.ReadResource, req, &resp); err != nil {
		return nil, r.explain(err, false)
	}
	if resp.GetDeferred() != nil {
		return nil, errDeferred
	}
	identity := resp.GetNewIdentity()
	if identity == nil {
		identity = prior.identity()
	}
	sameExtras := bytes.Equal(resp.GetPrivate(), prior.Private) && bytes.Equal(identity.GetIdentityData().GetMsgpack(), prior.Identity)
	if sameExtras && bytes.Equal(resp.GetNewState().GetMsgpack(), prior.Attributes) {
		return prior, nil
	}
	obj, err := r.ObjectOf(resp.GetNewState(), resp.GetPrivate(), identity)
	if obj != nil && sameExtras && bytes.Equal(obj.Attributes, prior.Attributes) {
		return prior, nil
	}
	return obj, err
}

var errDeferred = errors.New("the provider deferred the operation, which Ramjet does not allow")

// ReadData validates and reads a data source.
func (r Resource) ReadData(ctx context.Context, config cty.Value) (*Object, error) {
	encoded, err := r.encode(config)
	if err != nil {
		return nil, err
	}
	validate := &wire.ValidateDataResourceConfig_Request{TypeName: r.Resource, Config: encoded}
	if err := plugin.Do(ctx, r.Provider, plugin.ValidateDataSource, validate, &wire.ValidateDataResourceConfig_Response{}); err != nil {
		return nil, r.invalid(err)
	}
	var resp wire.ReadDataSource_Response
	req := &wire.ReadDataSource_Request{TypeName: r.Resource, Config: encoded, ClientCapabilities: plugin.Capabilities()}
	if err := plugin.Do(ctx, r.Provider, plugin.ReadDataSource, req, &resp); err != nil {
		return nil, r.explain(err, false)
	}
	return r.ObjectOf(resp.GetState(), nil, nil)
}
