package custody

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/minimal"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

// An inspector reads stored state without reaching a backend.
type inspector struct {
	*workspace.Workspace
	providers map[*workspace.Project]*minimal.Offline
}

func newInspector(w *workspace.Workspace) *inspector {
	in := &inspector{Workspace: w, providers: map[*workspace.Project]*minimal.Offline{}}
	for _, p := range w.Projects {
		in.providers[p] = &minimal.Offline{Launch: p.Launch}
	}
	return in
}

func (in *inspector) close() {
	for _, p := range in.providers {
		p.Close()
	}
}

// inspect returns an assessment whose current resource is the stored one.
func (in *inspector) inspect(ctx context.Context, m workspace.Managed) (*assess.Assessment, error) {
	a, err := in.Assess(ctx, m, in)
	if err != nil {
		return nil, err
	}
	if !a.Stored.Exists() {
		return nil, errors.New("it has no state: nothing is created or adopted yet, or its state Secret is lost")
	}
	a.Resource.Provider, a.File = in.providers[m.Kind.Project], a.Stored
	a.Current, err = a.Resource.Inspect(ctx, a.Stored.Instance)
	return a, err
}

// Show returns the state of objects as manifest data, with every secret masked.
func Show(ctx context.Context, w *workspace.Workspace, objects []workspace.Managed) ([]map[string]any, error) {
	in := newInspector(w)
	defer in.close()
	var all []map[string]any
	for _, m := range objects {
		a, err := in.inspect(ctx, m)
		if err != nil {
			return nil, blame(m, err)
		}
		// State can be shown without its ProviderConfig, whose secrets it then cannot be searched for.
		_ = w.Configure(ctx, m, a)
		attributes, err := masked(ctx, a)
		if err != nil {
			return nil, blame(m, err)
		}
		f := a.Stored
		shown := map[string]any{
			"object": m.String(), "resource": f.Resource, "externalName": f.ExternalName, "secret": w.StateRef(m).String(),
			"schemaVersion": json.Number(strconv.FormatInt(f.SchemaVersion, 10)), "tainted": f.Tainted, "values": attributes,
		}
		if f.ProviderVersion != "" {
			shown["providerVersion"] = f.ProviderVersion
		}
		all = append(all, shown)
	}
	return all, nil
}

// masked returns what status shows, with a mask wherever that leaves a secret out.
func masked(ctx context.Context, a *assess.Assessment) (map[string]any, error) {
	shown, safe := a.Status(ctx)
	if !safe {
		// The controller wrote this while it could still read the inputs.
		var err error
		if shown, err = value.ParseObject(a.Object.Status.AtProvider); err != nil {
			return nil, err
		}
	}
	body := a.Resource.Body
	paths := manifest.PrivatePaths(body, a.Object)
	value.VisitSecrets(body, a.Current.Value, func(path value.Path, _ *schema.Field, _ cty.Value) { paths = append(paths, path) })
	for _, path := range paths {
		mask(a.Resource.Type, shown, path)
	}
	return shown, nil
}

func mask(t *lifecycle.Type, data any, path value.Path) {
	steps, err := value.SplitPath(path.Name(t.Body))
	if err != nil {
		return
	}
	fields := path.Fields(t.Body)
	if f := fields[len(fields)-1]; f.Secret() && f.JSON != "" {
		steps[len(steps)-1] = f.JSON
	}
	for i, step := range steps {
		switch in := data.(type) {
		case map[string]any:
			if i == len(steps)-1 {
				in[step] = value.Mask
			}
			data = in[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index >= len(in) {
				return
			}
			data = in[index]
		}
	}
}
