package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/internal/plugincache"
	"github.com/ramjet-io/ramjet/internal/registry"
	"github.com/ramjet-io/ramjet/internal/text"
	"github.com/ramjet-io/ramjet/runtime"
	"github.com/ramjet-io/ramjet/schema"
)

// sourceFlags name an upstream release, for init and upgrade.
type sourceFlags struct {
	binary, schema string
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.binary, "binary", "", "the Terraform provider's plugin `FILE`")
	cmd.Flags().StringVar(&f.schema, "schema", "", "a `FILE` with the output of \"providers schema -json\"")
}

// provider returns the provider section for the project in dir, whose present one is old.
func (f *sourceFlags) provider(dir string, old generator.Provider) (generator.Provider, error) {
	if *f == (sourceFlags{}) {
		if old.Binary == "" && old.Schema == "" {
			old.Version = "" // The newest.
		}
		return old, nil
	}
	p := generator.Provider{Name: old.Name, Source: old.Source, Mirror: old.Mirror}
	var errs [2]error
	p.Binary, errs[0] = generator.ConfigPath(dir, f.binary)
	p.Schema, errs[1] = generator.ConfigPath(dir, f.schema)
	return p, errors.Join(errs[:]...)
}

// loadUpstream is the [generator.Loader] of every command.
func loadUpstream(ctx context.Context, req generator.Request) (*generator.Upstream, error) {
	up := &generator.Upstream{Provider: req.Provider}
	p := &up.Provider
	if m := pluginName.FindStringSubmatch(filepath.Base(p.Binary)); m != nil {
		p.Name, p.Version = cmp.Or(p.Name, m[1]), cmp.Or(m[2], p.Version)
	}
	switch {
	case p.Schema != "":
		return up, loadSchemaFile(req, up)
	case p.Binary != "":
		return up, loadBinary(ctx, req, up)
	default:
		return nil, errors.New("the provider needs a binary or a schema: pass --binary or --schema")
	}
}

// pluginName matches the file names of released plugins, and captures the provider's name and version.
var pluginName = regexp.MustCompile(`^terraform-provider-([a-z0-9-]+)(?:_v?(\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+?)?))?(?:_x\d)?(?:\.exe)?$`)

func loadSchemaFile(req generator.Request, up *generator.Upstream) error {
	p, file := &up.Provider, req.Path(req.Provider.Schema)
	data, err := text.ReadFile(file, schema.MaxFileSize)
	if err != nil {
		return fmt.Errorf("cannot read the schema: %w", err)
	}
	if up.Schema, err = schema.ParseJSON(data, p.Source); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	p.Name = cmp.Or(p.Name, path.Base(up.Schema.Source))
	return nil
}

func loadBinary(ctx context.Context, req generator.Request, up *generator.Upstream) error {
	binary, err := filepath.Abs(req.Path(req.Provider.Binary))
	if err != nil {
		return err
	}
	client, err := registry.New(registry.Options{})
	if err != nil {
		return err
	}
	// A locked plugin is checked before it runs. Any other is hashed meanwhile, which takes a second for a cloud.
	var g errgroup.Group
	if locked := req.Locked.Hashes; locked[plugincache.Platform] == nil {
		g.Go(func() error {
			hash, err := client.HashBinary(binary)
			up.Hashes = map[string][]string{plugincache.Platform: {hash}}
			return err
		})
	} else if err := client.VerifyBinary(binary, locked, plugincache.Platform); errors.Is(err, registry.ErrLockMismatch) {
		return fmt.Errorf("%w; to move to it, run ramjet upgrade", err)
	} else if err != nil {
		return fmt.Errorf("cannot read the provider binary: %w", err)
	} else {
		up.Hashes = locked
	}
	up.Schema, err = runtime.ReadSchema(ctx, binary)
	return cmp.Or(err, g.Wait())
}
