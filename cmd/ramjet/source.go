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
	"github.com/ramjet-io/ramjet/internal/progress"
	"github.com/ramjet-io/ramjet/internal/registry"
	"github.com/ramjet-io/ramjet/internal/text"
	"github.com/ramjet-io/ramjet/runtime"
	"github.com/ramjet-io/ramjet/schema"
)

// sourceFlags name an upstream release, for init and upgrade.
type sourceFlags struct {
	address, mirror, binary, schema string
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "provider", "", "the Terraform provider's registry address as `SOURCE[@VERSION]`, such as hashicorp/aws@6.46.0")
	cmd.Flags().StringVar(&f.mirror, mirrorFlag, "", "get it from this `FOLDER or URL`, not from its registry; saved in ramjet.yaml")
	cmd.Flags().StringVar(&f.binary, "binary", "", "the Terraform provider's plugin `FILE`")
	cmd.Flags().StringVar(&f.schema, "schema", "", "a `FILE` with the output of \"providers schema -json\"")
}

// provider returns the provider section for the project in dir, whose present one is old.
func (f *sourceFlags) provider(dir string, old generator.Provider) (generator.Provider, error) {
	p := old
	var errs [4]error
	if isURL(f.mirror) {
		p.Mirror = f.mirror
	} else if f.mirror != "" {
		p.Mirror, errs[0] = generator.ConfigPath(dir, f.mirror)
	}
	if f.address == "" && f.binary == "" && f.schema == "" {
		// A constraint that was written into the config still holds.
		if old.Binary == "" && old.Schema == "" && registry.IsVersion(old.Version) {
			p.Version = "" // The newest.
		}
		return p, errs[0]
	}
	p.Version = ""
	p.Binary, errs[1] = generator.ConfigPath(dir, f.binary)
	p.Schema, errs[2] = generator.ConfigPath(dir, f.schema)
	if f.address != "" {
		errs[3] = f.setAddress(&p)
	}
	return p, errors.Join(errs[:]...)
}

func (f *sourceFlags) setAddress(p *generator.Provider) error {
	wanted, err := registry.ParseRequirement(f.address)
	if err != nil {
		return fmt.Errorf("--provider: %w", err)
	}
	p.Source, p.Version = wanted.Source.String(), wanted.Constraint
	if (f.binary != "" || f.schema != "") && p.Version != "" && !registry.IsVersion(p.Version) {
		return fmt.Errorf("with --binary or --schema, --provider only says what the file is, and %q is no exact version", p.Version)
	}
	return nil
}

// A loader reads upstream releases for one command.
type loader struct {
	cmd     *cobra.Command
	display *progress.Display
}

// load is the [generator.Loader] of every command.
func (l loader) load(ctx context.Context, req generator.Request) (*generator.Upstream, error) {
	up := &generator.Upstream{Provider: req.Provider}
	p := &up.Provider
	if m := pluginName.FindStringSubmatch(filepath.Base(p.Binary)); m != nil {
		p.Name, p.Version = cmp.Or(p.Name, m[1]), cmp.Or(m[2], p.Version)
	}
	if p.Schema != "" {
		return up, loadSchemaFile(req, up)
	}
	from, err := newPlugins(l.cmd, req)
	switch {
	case err != nil:
		return nil, err
	case p.Binary != "":
		return up, loadBinary(ctx, from, up)
	case p.Source != "":
		return up, l.loadRelease(ctx, from, up)
	default:
		return nil, errors.New("the provider needs a source, a binary or a schema: pass --provider, --binary or --schema")
	}
}

func (l loader) loadRelease(ctx context.Context, from *plugins, up *generator.Upstream) error {
	resume := l.display.Pause() // A download has a display of its own.
	release, pkg, err := from.install(ctx, plugincache.Platform)
	resume()
	if err != nil {
		return err
	}
	p := &up.Provider
	p.Name, p.Version, up.Hashes = cmp.Or(p.Name, release.Source.Type), release.Version, release.Hashes
	up.Schema, err = runtime.ReadSchema(ctx, pkg.Binary)
	return err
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

func loadBinary(ctx context.Context, from *plugins, up *generator.Upstream) error {
	// A locked plugin is checked before it runs. Any other is hashed meanwhile, which takes a second for a cloud.
	binary, err := from.verify(from.configured(), plugincache.Platform)
	if err != nil {
		return err
	}
	var g errgroup.Group
	if up.Hashes = from.Locked.Hashes; !from.locks(plugincache.Platform) {
		g.Go(func() error {
			hash, err := from.client.HashBinary(binary)
			up.Hashes = map[string][]string{plugincache.Platform: {hash}}
			return err
		})
	}
	up.Schema, err = runtime.ReadSchema(ctx, binary)
	return cmp.Or(err, g.Wait())
}
