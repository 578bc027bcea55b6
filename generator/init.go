package generator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/gomodule"
	"github.com/ramjet-io/ramjet/generator/internal/lock"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/generator/internal/output"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/templates"
)

// Init starts a project for a provider, under the given root API group or the
// default one. It keeps any file that is already there, and writes nothing on an error.
func Init(ctx context.Context, opts Options, p Provider, group string) (*Upstream, error) {
	for _, name := range []string{config.File, lock.File} {
		if _, err := os.Lstat(filepath.Join(opts.Dir, name)); err == nil {
			return nil, fmt.Errorf("%s already exists: use ramjet upgrade to move the project to another release", filepath.Join(opts.Dir, name))
		}
	}
	if group != "" && !config.Conforms("domain", group) {
		return nil, fmt.Errorf("the group %q is not a lower-case domain name, such as aws.example.org", group)
	}
	if opts.Checkout != "" {
		if err := gomodule.CheckCheckout(opts.Dir, opts.Checkout); err != nil {
			return nil, err
		}
	}
	opts.progress(stepLoad, 0, 0)
	up, err := opts.Load(ctx, Request{Dir: opts.Dir, Provider: p})
	if err != nil {
		return nil, err
	}
	if up.Provider.Name, err = providerName(up); err != nil {
		return nil, err
	}
	files, err := scaffold(up, group, opts.Checkout)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(opts.Dir, 0o755); err != nil {
		return nil, err
	}
	change, err := output.Begin(ctx, opts.Dir, false)
	if err != nil {
		return nil, err
	}
	defer change.Close()
	for name, data := range files {
		change.Add(name, output.Seed, data)
	}
	if err := emitConfigSchema(change); err != nil {
		return nil, err
	}
	_, err = change.Commit(nil)
	return up, err
}

func scaffold(up *Upstream, group, checkout string) (map[string][]byte, error) {
	files, err := render(model.Describe(&config.Config{Provider: up.Provider, Group: group}))
	if err != nil {
		return nil, err
	}
	settings, err := config.SetProvider(files[config.File], Provider{}, up.Provider)
	if err == nil && checkout != "" {
		settings, err = config.Set(settings, "go", "ramjetSource", checkout)
	}
	files[config.File] = settings
	if len(up.Hashes) > 0 {
		files[lock.File] = (&lock.Lock{Provider: Release{Source: up.Provider.Source, Version: up.Provider.Version, Hashes: up.Hashes}}).Encode()
	}
	return files, err
}

func render(d *schema.Descriptor) (map[string][]byte, error) {
	return templates.Render(templates.Project{Name: d.Name, Group: d.Root, NamespacedGroup: d.NamespacedRoot})
}

// providerName returns the name that the loader found, or else the prefix of the provider's types.
func providerName(up *Upstream) (string, error) {
	types := slices.Concat(slices.Sorted(maps.Keys(up.Schema.Resources)), slices.Sorted(maps.Keys(up.Schema.DataSources)))
	if len(types) == 0 {
		return "", fmt.Errorf("%s has no resource types and no data sources", cmp.Or(up.Provider.Schema, up.Provider.Binary, up.Provider.Source))
	}
	prefix, _, _ := strings.Cut(types[len(types)/2], "_")
	for _, name := range []string{up.Provider.Name, prefix} {
		if name = strings.ReplaceAll(strings.ToLower(name), "_", "-"); config.Conforms("provider", name) {
			return name, nil
		}
	}
	return "", fmt.Errorf("%q cannot be the provider's name in an API group", cmp.Or(up.Provider.Name, prefix))
}
