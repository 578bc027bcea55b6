package lifecycle

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
	"github.com/ramjet-io/ramjet/schema"
)

// An Action is what a plan does.
type Action string

// The actions.
const (
	NoChange Action = "no-op"
	Create   Action = "create"
	Update   Action = "update"
	Replace  Action = "replace"
)

// A Plan is a provider's answer to a configuration.
type Plan struct {
	Action Action
	// Prior is nil for a create.
	Prior           *Object
	Config, Planned cty.Value
	Changes         []value.Change
	// Replaces are the changed paths that cannot be updated in place.
	Replaces []value.Path

	config   *wire.DynamicValue
	response *wire.PlanResourceChange_Response
}

// Forces reports whether a change is one that needs replacement.
func (p *Plan) Forces(c value.Change) bool {
	return slices.ContainsFunc(p.Replaces, func(path value.Path) bool { return c.Path.HasPrefix(path) || path.HasPrefix(c.Path) })
}

// Causes returns the changes that do not merely follow from others, or all if there are no such.
func (p *Plan) Causes() []value.Change {
	if causes := slices.DeleteFunc(slices.Clone(p.Changes), value.Change.Consequence); len(causes) > 0 {
		return causes
	}
	return p.Changes
}

// Validate has the provider check a configuration.
func (r Resource) Validate(ctx context.Context, config cty.Value) error {
	if err := r.checkRequired(config); err != nil {
		return err
	}
	encoded, err := r.encode(config)
	if err != nil {
		return err
	}
	req := &wire.ValidateResourceConfig_Request{TypeName: r.Resource, Config: encoded, ClientCapabilities: plugin.Capabilities()}
	return r.invalid(plugin.Do(ctx, r.Provider, plugin.ValidateResource, req, &wire.ValidateResourceConfig_Response{}))
}

// Plan asks the provider how to get from prior, which is nil for a create, to config.
func (r Resource) Plan(ctx context.Context, prior *Object, config cty.Value) (*Plan, error) {
	from := r.orNothing(prior)
	proposed, err := r.encode(value.Propose(r.Body, from.Value, config))
	if err != nil {
		return nil, err
	}
	p := &Plan{Action: NoChange, Prior: prior, Config: config, Planned: from.Value}
	if p.config, err = r.encode(config); err != nil {
		return nil, err
	}
	if p.response, err = r.plan(ctx, from, proposed, p.config); err != nil {
		return nil, err
	}
	if prior != nil && len(p.response.GetRequiresReplace()) == 0 && bytes.Equal(p.response.GetPlannedState().GetMsgpack(), prior.Attributes) {
		return p, nil
	}
	if p.Planned, err = r.decode(p.response.GetPlannedState()); err != nil {
		return nil, err
	}
	if p.Planned.IsNull() {
		return nil, errNullPlan
	}
	p.Changes = value.Diff(r.Body, from.Value, p.Planned)
	if prior == nil {
		p.Action = Create
		return p, nil
	}
	for _, attribute := range p.response.GetRequiresReplace() {
		// Providers also list attributes that would need replacement had they changed.
		path := pathOf(attribute)
		if before, after := path.Get(prior.Value), path.Get(p.Planned); !value.Equal(before, after) || r.writeOnly(path) {
			p.Replaces = append(p.Replaces, path)
		}
	}
	switch {
	case len(p.Replaces) > 0:
		p.Action = Replace
	case len(p.Changes) > 0:
		p.Action = Update
	}
	return p, nil
}

func (r Resource) plan(ctx context.Context, prior *Object, proposed, config *wire.DynamicValue) (*wire.PlanResourceChange_Response, error) {
	if err := r.guard(prior); err != nil {
		return nil, err
	}
	var resp wire.PlanResourceChange_Response
	req := &wire.PlanResourceChange_Request{
		TypeName: r.Resource, PriorState: prior.state(), PriorPrivate: prior.Private, PriorIdentity: prior.identity(),
		ProposedNewState: proposed, Config: config, ClientCapabilities: plugin.Capabilities(),
	}
	if err := plugin.Do(ctx, r.Provider, plugin.PlanChange, req, &resp); err != nil {
		return nil, r.explain(err, true)
	}
	if resp.GetDeferred() != nil {
		return nil, errDeferred
	}
	return &resp, nil
}

func (t *Type) writeOnly(path value.Path) bool {
	return slices.ContainsFunc(path.Fields(t.Body), func(f *schema.Field) bool { return f.WriteOnly })
}

func pathOf(attribute *wire.AttributePath) value.Path {
	var path value.Path
	for _, step := range attribute.GetSteps() {
		switch s := step.GetSelector().(type) {
		case *wire.AttributePath_Step_AttributeName:
			path = append(path, s.AttributeName)
		case *wire.AttributePath_Step_ElementKeyString:
			path = append(path, s.ElementKeyString)
		case *wire.AttributePath_Step_ElementKeyInt:
			path = append(path, strconv.FormatInt(s.ElementKeyInt, 10))
		}
	}
	return path
}
