package lifecycle

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

var (
	errNullPlan = errors.New("the provider planned to remove the resource")
	errNoState  = errors.New("the provider reported success but returned no state")
)

// Apply carries out a create or an update. Along with an error it returns
// whatever is known to exist, which the caller must record.
func (r Resource) Apply(ctx context.Context, p *Plan) (*Object, error) {
	planned, err := r.encode(p.Planned)
	if err != nil {
		return p.Prior, err
	}
	obj, err := r.apply(ctx, r.orNothing(p.Prior), planned, p.config, p.response)
	switch {
	case obj == nil && err == nil:
		return p.Prior, &plugin.LostError{Err: errNoState}
	case obj == nil:
		return p.Prior, err
	case err == nil || p.Prior == nil:
		return obj, err
	}
	// After a failed update the SDK reports the desired values as if they had been
	// set. Those that cannot be read back, such as passwords, would never be tried again.
	undone := map[string]cty.Value{}
	for _, c := range p.Changes {
		if f := r.Body.Field(c.Path[0]); f.Configurable() && f.Name != "id" && !c.Consequence() {
			undone[f.Name] = p.Prior.Value.GetAttr(f.Name)
		}
	}
	obj, packErr := r.Pack(value.With(obj.Value, undone), obj.Packed)
	return obj, errors.Join(err, packErr)
}

// Destroy deletes the resource. Along with an error it returns what is left.
func (r Resource) Destroy(ctx context.Context, obj *Object) (*Object, error) {
	null := r.orNothing(nil).state()
	plan := &wire.PlanResourceChange_Response{PlannedPrivate: obj.Private, PlannedIdentity: obj.identity()}
	if r.Provider.PlansDestroy() {
		planned, err := r.plan(ctx, obj, null, null)
		if err != nil {
			return obj, err
		}
		plan.PlannedPrivate = planned.GetPlannedPrivate()
	}
	left, err := r.apply(ctx, obj, null, null, plan)
	switch {
	case err != nil && left == nil:
		return obj, err
	case err == nil && left != nil:
		return left, errors.New("the provider reported success but the resource still exists")
	default:
		return left, err
	}
}

func (r Resource) apply(ctx context.Context, prior *Object, planned, config *wire.DynamicValue, plan *wire.PlanResourceChange_Response) (*Object, error) {
	if err := r.guard(prior); err != nil {
		return nil, err
	}
	var resp wire.ApplyResourceChange_Response
	req := &wire.ApplyResourceChange_Request{
		TypeName: r.Resource, PriorState: prior.state(), PlannedState: planned, Config: config,
		PlannedPrivate: plan.GetPlannedPrivate(), PlannedIdentity: plan.GetPlannedIdentity(),
	}
	err := r.explain(plugin.Do(ctx, r.Provider, plugin.ApplyChange, req, &resp), false)
	obj, decodeErr := r.ObjectOf(resp.GetNewState(), resp.GetPrivate(), resp.GetNewIdentity())
	if decodeErr != nil {
		return nil, &plugin.LostError{Err: errors.Join(err, decodeErr)}
	}
	return obj, err
}
