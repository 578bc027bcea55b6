package generator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/crd"
	"github.com/ramjet-io/ramjet/generator/internal/diff"
	"github.com/ramjet-io/ramjet/generator/internal/docs"
	"github.com/ramjet-io/ramjet/generator/internal/lock"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/generator/internal/output"
	"github.com/ramjet-io/ramjet/generator/internal/parallel"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	stepLoad  = "Reading the schema"
	stepModel = "Laying out the API"
	stepEmit  = "Generating kinds"
)

// ErrBreaking marks an upstream release with breaking changes that the config does not settle.
var ErrBreaking = errors.New("breaking changes to the published API are not settled in " + config.File + "; nothing was changed")

// Report is how the API differs from the one in the lock.
type Report = diff.Report

// A Result says what was done, or in a dry run what would be.
type Result struct {
	Descriptor *schema.Descriptor
	// Report has no changes if no API had been published.
	Report *Report
	// References counts the fields that have one.
	References int
	// Written and Removed are sorted paths within the project, of Files in all.
	Written, Removed []string
	Files            int
	Warnings         []string
}

// Generate brings the project's files up to date with its config. An error
// changes nothing, and comes with a result if the APIs could be compared.
func Generate(ctx context.Context, opts Options, dryRun bool) (*Result, error) {
	return (&run{Options: opts}).do(ctx, dryRun)
}

// Upgrade is [Generate] for another release, which it writes into the config.
// Target gets the config's provider and returns the one to move to.
func Upgrade(ctx context.Context, opts Options, target func(Provider) (Provider, error), dryRun bool) (*Result, error) {
	return (&run{Options: opts, target: target}).do(ctx, dryRun)
}

// A run is one pass from a project's config to its files.
type run struct {
	Options
	// target is nil unless the run is an upgrade.
	target func(Provider) (Provider, error)

	configText []byte
	config     *config.Config
	// locked is what ramjet.lock holds, and zero if there is none.
	locked   lock.Lock
	upstream *Upstream
	release  Release
}

func (r *run) do(ctx context.Context, dryRun bool) (*Result, error) {
	out, err := output.Begin(ctx, r.Dir, dryRun)
	if errors.Is(err, fs.ErrNotExist) {
		err = errNoProject(r.Dir)
	}
	if err != nil {
		return nil, err
	}
	defer out.Close()
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	old := *r.config
	r.config.Provider, r.config.Go.RamjetSource = r.upstream.Provider, cmp.Or(r.Checkout, old.Go.RamjetSource)

	r.progress(stepModel, 0, 0)
	api, result, err := r.model()
	if err != nil {
		return result, err
	}
	if err := r.rewriteConfig(&old, out); err != nil {
		return nil, err
	}
	var g errgroup.Group
	g.Go(func() error { return emit(ctx, &r.Options, r.config, api, out) })
	out.Add(lock.File, output.Edited, (&lock.Lock{Provider: r.release, API: api}).Encode())
	if err := g.Wait(); err != nil {
		return nil, err
	}
	plan, err := out.Commit(generatedFolders)
	if err != nil {
		return nil, err
	}
	result.Written, result.Removed, result.Files = plan.Write, plan.Remove, plan.Files
	return result, nil
}

// load reads the config, the lock and the upstream release.
func (r *run) load(ctx context.Context) (err error) {
	if r.configText, r.config, err = readConfig(r.Dir); err != nil {
		return err
	}
	req := Request{Dir: r.Dir, Provider: r.config.Provider}
	lockText, err := readLock(r.Dir)
	switch {
	case err != nil:
	case r.target != nil:
		req.Provider, err = r.target(req.Provider)
	case lockText != nil:
		req.Locked, err = lock.DecodeProvider(lockText)
	}
	if err != nil {
		return err
	}

	r.progress(stepLoad, 0, 0)
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		r.upstream, err = r.Load(ctx, req)
		return err
	})
	g.Go(func() error {
		if lockText == nil {
			return nil
		}
		l, err := lock.Decode(lockText)
		if err == nil {
			r.locked = *l
		}
		return err
	})
	if err := g.Wait(); err != nil {
		return err
	}
	r.identify()
	return nil
}

// identify settles which release was loaded, keeping what the lock knows of the same one.
func (r *run) identify() {
	p, was := &r.upstream.Provider, r.locked.Provider
	p.Name = r.config.Provider.Name
	digest := lock.Digest(r.upstream.Schema)
	// A schema file does not say which version it is of.
	if old := r.config.Provider; p.Version == "" && p.Binary == "" && digest == was.Schema {
		p.Version, p.Binary = old.Version, old.Binary
	}
	r.release = Release{Source: p.Source, Version: p.Version, Schema: digest, Hashes: map[string][]string{}}

	same := was.Source == p.Source && was.Version == p.Version && (was.Schema == "" || was.Schema == digest)
	for platform, hashes := range r.upstream.Hashes {
		locked := was.Hashes[platform]
		same = same && (locked == nil || slices.ContainsFunc(hashes, func(h string) bool { return slices.Contains(locked, h) }))
	}
	if same {
		maps.Copy(r.release.Hashes, was.Hashes)
	}
	for platform, hashes := range r.upstream.Hashes {
		for _, hash := range hashes {
			if known := r.release.Hashes[platform]; !slices.Contains(known, hash) {
				r.release.Hashes[platform] = append(known, hash)
			}
		}
	}
}

// model decides the API and compares it with the published one.
func (r *run) model() (*model.API, *Result, error) {
	in := model.Input{Provider: r.upstream.Schema, Config: r.config, Published: r.locked.API}
	result := &Result{}
	if r.config.Docs != "" {
		var err error
		if in.Docs, err = docs.Open(resolve(r.Dir, r.config.Docs), in.Provider); err != nil {
			return nil, nil, config.Errorf(0, "docs: %v", err)
		}
		if in.Docs.Len() == 0 {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s has no page for any of the provider's types", r.config.Docs))
		}
	}
	api, mistakes := model.Build(in)
	if api == nil {
		return nil, nil, mistakes
	}
	result.Descriptor, result.References = api.Descriptor, api.References
	result.Warnings = append(result.Warnings, api.Warnings...)
	report := &Report{Provider: api.Descriptor.Name, From: r.locked.Provider.Version, To: r.release.Version}
	if result.Report = report; in.Published != nil {
		report.Changes = diff.Compare(in.Published, api, in.Provider)
		for _, a := range diff.Accept(report.Changes, r.config.Accept) {
			result.Warnings = append(result.Warnings, config.Errorf(a.Line, "%s accepts no pending change: remove it, or it may let a later one through", a.Value).Error())
		}
		// Overrides of what upstream has removed are mistakes too, which the report explains.
		if report.Blocking() > 0 {
			return nil, result, errors.Join(mistakes, ErrBreaking)
		}
	}
	if mistakes != nil {
		return nil, nil, mistakes
	}
	return api, result, parallel.Each(len(api.Kinds), func(i int, scratch *[]byte) error {
		return crd.Fit(api.Descriptor, api.Kinds[i], scratch)
	})
}

// rewriteConfig puts the command's arguments into ramjet.yaml, where they differ from old.
func (r *run) rewriteConfig(old *config.Config, out *output.Change) (err error) {
	text := r.configText
	if r.target != nil {
		text, err = config.SetProvider(text, old.Provider, r.config.Provider)
	}
	if checkout := r.config.Go.RamjetSource; err == nil && checkout != old.Go.RamjetSource {
		text, err = config.Set(text, "go", "ramjetSource", checkout)
	}
	if err == nil && !slices.Equal(text, r.configText) {
		out.Add(config.File, output.Edited, text)
	}
	return err
}
