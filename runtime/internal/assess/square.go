package assess

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

// maxRounds bounds late initialisation, where filling one field can bring another to light.
const maxRounds = 6

// square makes imported state and the spec agree wherever neither says anything
// that the other contradicts, so that taking a resource over changes nothing.
func (a *Assessment) square(ctx context.Context, d *manifest.Desired) (*manifest.Desired, error) {
	adopted := a.File.Origin == state.Adopted
	var err error
	if adopted && a.Policy.ShouldLateInitialize() {
		if d, err = a.lateInitialize(ctx, d); err != nil {
			return nil, err
		}
	}
	if err := a.validate(ctx, d.Config); err != nil {
		return nil, err
	}
	if err := a.assumeUnreadable(ctx, d); err != nil {
		return nil, err
	}
	// An interrupted create may not have got as far as sending them.
	if a.File.Attempt == "" {
		a.assumeApplied(a.Config(d))
	}
	a.Amend(func(f *state.File) { f.Origin = "" })
	return d, nil
}

// assumeUnreadable fills the gaps that import leaves, where the backend cannot
// say and an update could not help: defaults, and values that force replacement.
func (a *Assessment) assumeUnreadable(ctx context.Context, d *manifest.Desired) error {
	config := a.Config(d)
	plan, err := a.Resource.Plan(ctx, a.Current, config)
	if err != nil {
		return err
	}
	v, assumed := a.Current.Value, false
	for _, c := range plan.Changes {
		_, unset := c.Path.Unset(a.Resource.Body, config)
		if c.Before.IsNull() && c.After.IsWhollyKnown() && (unset || plan.Forces(c)) {
			v, assumed = c.Path.Replace(v, func(cty.Value) cty.Value { return c.After }), true
		}
	}
	if !assumed {
		return nil
	}
	// Another read puts back whatever the backend does know.
	seed, err := a.Resource.Pack(v, a.Current.Packed)
	if err != nil {
		return err
	}
	obj, err := a.Resource.Read(ctx, seed)
	if obj == nil {
		return err
	}
	return a.Record(obj, *a.File)
}

// lateInitialize copies into the spec the values that a plan would otherwise change, and no others.
func (a *Assessment) lateInitialize(ctx context.Context, d *manifest.Desired) (*manifest.Desired, error) {
	var tried []value.Path
	for range maxRounds {
		gaps := value.Missing(a.Resource.Body, d.Config)
		if len(gaps) == 0 {
			config := a.Config(d)
			plan, err := a.Resource.Plan(ctx, a.Current, config)
			if err != nil {
				return nil, err
			}
			gaps = a.gaps(plan, config)
		}
		progress := false
		for _, path := range gaps {
			if slices.ContainsFunc(tried, func(p value.Path) bool { return slices.Equal(p, path) }) {
				continue
			}
			tried, progress = append(tried, path), true
			filled, err := a.fill(ctx, d, path)
			if err != nil {
				return nil, err
			}
			if filled != nil {
				d = filled
			} else {
				a.Amend(func(f *state.File) { f.Keep = append(slices.Clip(f.Keep), path) })
			}
		}
		if !progress {
			break
		}
	}
	a.desired = d
	return d, nil
}

// gaps returns the places that a plan changes only because the configuration is silent about them.
func (a *Assessment) gaps(plan *lifecycle.Plan, config cty.Value) []value.Path {
	var gaps []value.Path
	for _, c := range plan.Changes {
		if path, unset := c.Path.Unset(a.Resource.Body, config); unset && !c.Before.IsNull() && !c.Consequence() && c.Field.Configurable() {
			gaps = append(gaps, path)
		}
	}
	return gaps
}

// fill adds the resource's value at path to the spec. It returns nil if no valid spec can hold it.
func (a *Assessment) fill(ctx context.Context, d *manifest.Desired, path value.Path) (*manifest.Desired, error) {
	body := a.Resource.Body
	steps, err := value.SplitPath(path.Name(body))
	data := value.Encoder{View: value.Spec}.At(body, path, path.Get(a.Current.Value))
	text, _ := json.Marshal(data)
	if err != nil || data == nil || a.Secrets.Echoed(string(text)) {
		return nil, nil //nolint:nilerr // A key that no path can spell is kept in the state instead.
	}
	// Providers check nothing while a required value is missing, and the spec may be wrong for other reasons.
	checkable := len(value.Missing(body, d.Config)) == 0
	if checkable {
		if err := a.validate(ctx, d.Config); err != nil {
			return nil, err
		}
	}
	// SDK state has zero values where nothing is set, and validation refuses some of them.
	for _, candidate := range []any{prune(data, false), prune(data, true)} {
		spec := a.Object.Spec.ForProvider
		if a.LateInitialized != nil {
			spec, _ = json.Marshal(a.LateInitialized)
		}
		forProvider, err := value.ParseObject(spec)
		if err != nil {
			return nil, err
		}
		if _, err := manifest.Put(body, forProvider, steps, candidate); err != nil {
			return nil, nil //nolint:nilerr // The spec has no place for the value.
		}
		trial := a.Object.Copy()
		trial.Spec.ForProvider, _ = json.Marshal(forProvider)
		filled, err := a.build(ctx, trial)
		if err == nil && checkable {
			err = a.validate(ctx, filled.Config)
		}
		if err == nil {
			a.LateInitialized = forProvider
			return filled, nil
		}
		if reason.Of(err) != reason.InvalidSpec {
			return nil, err
		}
	}
	return nil, nil
}

// prune drops the empty strings and collections inside objects, and with zeros also false and 0.
func prune(data any, zeros bool) any {
	switch in := data.(type) {
	case []any:
		out := make([]any, len(in))
		for i, item := range in {
			out[i] = prune(item, zeros)
		}
		return out
	case map[string]any:
		out := map[string]any{}
		for key, item := range in {
			list, isList := item.([]any)
			if item != "" && (!isList || len(list) > 0) && (!zeros || item != false && item != json.Number("0")) {
				out[key] = prune(item, zeros)
			}
		}
		return out
	default:
		return data
	}
}
