package intake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/minimal"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/tfstate"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// maxErrors is how many faults of one state are reported.
	maxErrors = 20
	// maxOrigin stays well within what the annotations of an object may hold.
	maxOrigin = 100 << 10
)

// An Import takes resources from a Terraform state. It reaches neither a backend nor a cluster.
type Import struct {
	Options
	Projects workspace.Projects
	// Configs maps provider aliases to names of ProviderConfigs. The empty alias is the default configuration.
	Configs map[string]string
	// Targets and Excludes are addresses of modules, resources or instances. No targets means all.
	Targets, Excludes []string
}

// A source is one instance in a state.
type source struct {
	*tfstate.Instance
	address  tfstate.Address
	kind     *workspace.Kind
	resource lifecycle.Resource
	// provider is the address of its configuration.
	provider, config, name string
	// skip says why it is left out.
	skip string
}

// Run converts a state, which it uses up. It fails as a whole if any chosen instance cannot be read.
func (im Import) Run(ctx context.Context, file *tfstate.State) (*Result, error) {
	b := newBatch(im.Options)
	sources, err := im.choose(file, b)
	if err != nil {
		return nil, err
	}
	providers := map[*workspace.Project]*minimal.Offline{}
	for _, p := range im.Projects {
		providers[p] = &minimal.Offline{Launch: p.Launch}
		defer providers[p].Close()
	}
	types, generates := map[*workspace.Kind]*lifecycle.Type{}, map[*workspace.Kind]bool{}
	for _, s := range sources {
		if types[s.kind] == nil {
			if types[s.kind], err = s.kind.Type(); err != nil {
				return nil, err
			}
			generates[s.kind] = hasOutputs(types[s.kind].Body)
		}
		if s.resource = (lifecycle.Resource{Type: types[s.kind], Provider: providers[s.kind.Project]}); !generates[s.kind] {
			continue
		}
		// Its failure is reported below.
		if obj, _, err := s.decode(ctx); err == nil {
			b.noteGenerated(s.resource.Body, obj.Value)
		}
	}
	b.wantReferences(types)

	var errs []error
	for i, s := range sources {
		// Sources are in order of type, so only one plugin need be in memory at a time.
		if last := sources[max(i-1, 0)].kind.Project; last != s.kind.Project {
			providers[last].Close()
		}
		f, err := s.found(ctx)
		if err == nil && errs == nil {
			err = b.add(ctx, f)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if s.Attributes = nil; err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", s.address, err))
		}
		if len(errs) == maxErrors {
			break
		}
	}
	if errs != nil {
		return nil, errors.Join(append(errs, errors.New("nothing was imported; to go on without a resource, pass --exclude ADDRESS"))...)
	}
	for _, p := range im.Projects {
		if err := providers[p].Err; err != nil {
			b.Warnings = append(b.Warnings, Note{"provider " + p.Descriptor.Name, "without its plugin, specs are not validated, and are longer than they need be: " + err.Error()})
		}
	}
	return b.finish()
}

func hasOutputs(body *schema.Type) bool {
	has := false
	body.Walk(func(path []*schema.Field) bool {
		f := path[len(path)-1]
		has = has || f.Secret() && !f.Configurable()
		return !has
	})
	return has
}

// choose names the instances, and returns those to import by type and name.
func (im Import) choose(file *tfstate.State, b *batch) ([]*source, error) {
	var sources []*source
	var claims []claim
	used := map[string]bool{}
	for _, r := range file.Resources {
		for _, in := range r.Instances {
			s, err := im.classify(r, in, used)
			if err != nil {
				return nil, err
			}
			address := s.address.String()
			if s.skip != "" {
				b.Skipped = append(b.Skipped, Note{strings.TrimSpace(address + " " + in.Deposed), s.skip})
			}
			// What is left out for now still counts, so that names are the same in a later import.
			if s.kind != nil && in.Deposed == "" {
				words := s.address.Words()
				lossy := slices.ContainsFunc(words, func(w string) bool { return slug(w) != strings.ReplaceAll(w, "_", "-") || w == "" })
				sources, claims = append(sources, s), append(claims, claim{group: r.Type, key: address, label: strings.Join(words, "."), ambiguous: lossy})
			}
		}
	}
	for _, pattern := range slices.Concat(im.Targets, im.Excludes) {
		if !used[pattern] {
			return nil, fmt.Errorf("nothing in it has the address %s", pattern)
		}
	}
	for i, name := range assignNames(claims) {
		sources[i].name = name
	}
	sources = slices.DeleteFunc(sources, func(s *source) bool { return s.skip != "" })
	slices.SortFunc(sources, func(a, b *source) int {
		return cmp.Or(strings.Compare(a.address.Type, b.address.Type), strings.Compare(a.name, b.name))
	})
	return sources, nil
}

func (im Import) classify(r *tfstate.Resource, in *tfstate.Instance, used map[string]bool) (*source, error) {
	address, err := r.Address(in)
	if err != nil {
		return nil, err
	}
	s := &source{Instance: in, address: address, provider: cmp.Or(in.Provider, r.Provider)}
	provider, err := tfstate.ParseProvider(s.provider)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	alias := strings.Join(provider.Words, ".")
	s.config = cmp.Or(im.Configs[alias], slug(alias), object.DefaultConfig)
	project := im.Projects.ForSource(provider.Source)
	if project != nil && r.Mode == tfstate.Managed {
		s.kind = project.Resource(r.Type)
	}
	targeted, excluded := within(address, im.Targets, used), within(address, im.Excludes, used)
	switch {
	case excluded || !targeted && len(im.Targets) > 0:
		s.skip = "left out by --target or --exclude"
	case r.Mode != tfstate.Managed:
		s.skip = "a data source, which manages nothing"
	case project == nil:
		s.skip = "of another provider, " + provider.Source
	case s.kind == nil:
		s.skip = "the project has no kind for " + r.Type + ": see include and exclude in ramjet.yaml"
	case in.Deposed != "":
		s.skip = "deposed: a replacement left it behind, and the next apply destroys it"
	case in.Status == tfstate.Tainted:
		s.skip = "tainted: apply to replace it, or untaint it, and import again"
	}
	return s, nil
}

// within reports whether an address is, or lies inside, one of patterns, and marks those as used.
func within(address tfstate.Address, patterns []string, used map[string]bool) bool {
	matched := false
	for _, pattern := range patterns {
		if rest, ok := strings.CutPrefix(address.String(), pattern); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			matched, used[pattern] = true, true
		}
	}
	return matched
}

func (s *source) found(ctx context.Context) (*found, error) {
	obj, instance, err := s.decode(ctx)
	if err != nil {
		return nil, err
	}
	sensitive, err := tfstate.SensitivePaths(s.Sensitive)
	if err != nil {
		return nil, err
	}
	from := tfstate.Origin{Provider: s.provider, CreateBeforeDestroy: s.CreateBeforeDestroy}
	if len(sensitive) > 0 && len(s.Sensitive) < maxOrigin {
		from.Sensitive = s.Sensitive
	}
	origin, err := json.Marshal(from)
	subject := s.address.String()
	return &found{
		kind: s.kind, resource: s.resource, subject: subject, name: s.name, config: s.config,
		object: obj, instance: instance, sensitive: sensitive, block: s.address.Block(), dependencies: s.Dependencies,
		annotations:      map[string]string{tfstate.AddressAnnotation: subject},
		stateAnnotations: map[string]string{tfstate.OriginAnnotation: string(origin)},
	}, err
}

// decode returns the instance in the current schema, and the state to store. That is the
// instance as it stands, even if it is old, since the controller upgrades it with the provider's settings.
func (s *source) decode(ctx context.Context) (*lifecycle.Object, state.Instance, error) {
	r := s.resource
	stored := state.Instance{SchemaVersion: s.SchemaVersion, Attributes: s.Attributes, Private: s.Private, Identity: s.Identity, IdentityVersion: s.IdentityVersion}
	switch {
	case s.SchemaVersion > r.Schema.Version:
		return nil, stored, fmt.Errorf("it has schema version %d and the project's provider has %d: run ramjet upgrade to the version that wrote the state", s.SchemaVersion, r.Schema.Version)
	case s.Flat != nil && s.Attributes == nil:
		return s.decodeFlat(ctx)
	case len(s.Attributes) == 0 || s.Attributes[0] != '{':
		return nil, stored, errors.New("it has no attributes")
	}
	obj, err := r.Inspect(ctx, stored)
	return obj, stored, err
}

func (s *source) decodeFlat(ctx context.Context) (*lifecycle.Object, state.Instance, error) {
	var resp wire.UpgradeResourceState_Response
	req := &wire.UpgradeResourceState_Request{TypeName: s.address.Type, Version: s.SchemaVersion, RawState: &wire.RawState{Flatmap: s.Flat}}
	if plugin.Do(ctx, s.resource.Provider, plugin.UpgradeState, req, &resp) == nil {
		if obj, _ := s.resource.ObjectOf(resp.GetUpgradedState(), s.Private, nil); obj != nil {
			stored, err := s.resource.Store(obj)
			return obj, stored, err
		}
	}
	return nil, state.Instance{}, errors.New("its attributes are in the flat form of Terraform 0.11, which the provider did not upgrade; run `apply -refresh-only` first")
}
