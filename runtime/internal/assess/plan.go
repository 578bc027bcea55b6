package assess

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// Plan returns what would make the external resource match the object. It may
// also amend File and set LateInitialized.
func (a *Assessment) Plan(ctx context.Context) (*lifecycle.Plan, error) {
	unchanged := &lifecycle.Plan{Action: lifecycle.NoChange, Prior: a.Current}
	if a.Resource.DataSource || a.Current == nil && !a.Policy.ShouldCreate() {
		return unchanged, nil
	}
	d, err := a.Desired(ctx)
	if err != nil {
		return nil, err
	}
	if a.Current == nil {
		return a.PlanCreate(ctx)
	}
	managing := a.Policy.ShouldUpdate() || a.Policy.ShouldLateInitialize()
	if a.File.Origin != "" && managing {
		if d, err = a.square(ctx, d); err != nil {
			return nil, err
		}
	}
	if !a.Policy.ShouldUpdate() {
		return a.compare(ctx, d, unchanged)
	}
	if err := a.validate(ctx, d.Config); err != nil {
		return nil, err
	}
	plan, err := a.planUpdate(ctx, d)
	if err != nil {
		return nil, err
	}
	if a.File.Renaming != nil && plan.Action == lifecycle.NoChange {
		a.Amend(func(f *state.File) { f.Renaming = nil })
	}
	if a.File.Tainted && a.MayReplace() {
		plan.Action = lifecycle.Replace
	} else if a.File.Tainted && plan.Action == lifecycle.NoChange {
		a.Amend(func(f *state.File) { f.Tainted = false })
	}
	return plan, nil
}

// PlanCreate plans the resource from nothing.
func (a *Assessment) PlanCreate(ctx context.Context) (*lifecycle.Plan, error) {
	d, err := a.Desired(ctx)
	if err != nil {
		return nil, err
	}
	if d.Incomplete != nil {
		return nil, d.Incomplete
	}
	if err := a.validate(ctx, d.Config); err != nil {
		return nil, err
	}
	return a.Resource.Plan(ctx, nil, d.Config)
}

// Fingerprint identifies the configuration that was last found valid.
func (a *Assessment) Fingerprint() string { return a.Memo.valid }

func (a *Assessment) validate(ctx context.Context, config cty.Value) error {
	packed, err := msgpack.Marshal(config, a.Resource.Cty)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(packed)
	if digest := string(sum[:]); digest != a.Memo.valid {
		if err := a.Resource.Validate(ctx, config); err != nil {
			return err
		}
		a.Memo.valid = digest
	}
	return nil
}

// Config returns the configuration for the current resource, with the values that are to be left alone.
func (a *Assessment) Config(d *manifest.Desired) cty.Value {
	config := d.For(a.Resource.Body, a.Current.Value)
	for _, path := range a.File.Keep {
		if at, unset := value.Path(path).Unset(a.Resource.Body, config); unset && len(at) == len(path) {
			config = value.Keep(a.Resource.Body, config, a.Current.Value, path)
		}
	}
	return config
}

func (a *Assessment) planUpdate(ctx context.Context, d *manifest.Desired) (*lifecycle.Plan, error) {
	config := a.Config(d)
	// Time limits live only in state. Left to differ, they would cost a call to the backend.
	if f := a.Resource.Body.Field(manifest.TimeoutsField); f != nil && !f.InSpec() {
		want, have := config.GetAttr(f.Name), a.Current.Value.GetAttr(f.Name)
		if !want.RawEquals(have) && f.Configurable() {
			if err := a.revise(value.With(a.Current.Value, map[string]cty.Value{f.Name: want})); err != nil {
				return nil, err
			}
		}
	}
	return a.planWriteOnly(ctx, config)
}

// revise changes the current state without asking the provider.
func (a *Assessment) revise(v cty.Value) error {
	obj, err := a.Resource.Pack(v, a.Current.Packed)
	if err != nil {
		return err
	}
	return a.Record(obj, *a.File)
}

// compare finds the fields in which a resource that may not be updated differs from what its spec sets.
func (a *Assessment) compare(ctx context.Context, d *manifest.Desired, unchanged *lifecycle.Plan) (*lifecycle.Plan, error) {
	set := func(name string) bool {
		_, unset := value.Path{name}.Unset(a.Resource.Body, d.Config)
		return !unset && a.Resource.Body.Field(name).InSpec()
	}
	if !slices.ContainsFunc(a.Resource.Body.Fields, func(f *schema.Field) bool { return set(f.Name) }) {
		return unchanged, nil
	}
	plan, err := a.Resource.Plan(ctx, a.Current, a.withRequired(a.Config(d)))
	if lifecycle.Refused(err) {
		// A spec for observing need not be a valid configuration.
		return unchanged, nil
	}
	if err != nil {
		return nil, err
	}
	plan.Changes = slices.DeleteFunc(plan.Changes, func(c value.Change) bool {
		return c.Consequence() || !set(c.Path[0]) || c.Before.IsNull() && len(c.Path) == 1 && a.File.Origin != ""
	})
	if len(plan.Changes) == 0 {
		return unchanged, nil
	}
	return plan, nil
}

// withRequired returns config with the required values that it lacks taken from the resource.
func (a *Assessment) withRequired(config cty.Value) cty.Value {
	for _, path := range value.Missing(a.Resource.Body, config) {
		config = value.Keep(a.Resource.Body, config, a.Current.Value, path)
	}
	return config
}

// MayReplace reports whether the object allows its resource to be destroyed and created again.
func (a *Assessment) MayReplace() bool {
	return a.Object.Lifecycle().Replacement == apis.ReplacementAllow && a.Policy.ShouldCreate() && a.Policy.ShouldDelete()
}

// Refusal returns why a plan must not be applied, or nil.
func (a *Assessment) Refusal(plan *lifecycle.Plan) error {
	if plan.Action != lifecycle.Replace || a.MayReplace() {
		return nil
	}
	forcing := slices.DeleteFunc(slices.Clone(plan.Changes), func(c value.Change) bool { return !plan.Forces(c) })
	if causes := slices.DeleteFunc(slices.Clone(forcing), value.Change.Consequence); len(causes) > 0 {
		forcing = causes
	}
	for _, path := range plan.Replaces {
		if len(forcing) == 0 {
			forcing = append(forcing, value.Change{Path: path})
		}
	}
	return reason.ReplacementRefused.Errorf("changing %s would destroy the resource and create it again. Undo the change, "+
		"or set spec.lifecycle.replacement to Allow, with policies that allow Create and Delete", list(a.names(forcing)))
}

// Differences names the fields that a plan changes.
func (a *Assessment) Differences(plan *lifecycle.Plan) string { return list(a.names(plan.Causes())) }

const maxListed = 20

func list(names []string) string {
	if len(names) > maxListed {
		names = append(names[:maxListed:maxListed], "and more")
	}
	return strings.Join(names, ", ")
}
