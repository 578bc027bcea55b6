package xpkg

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"
)

const (
	// placeholderRegistry cannot resolve, so a dependency on it never installs a stranger's package.
	placeholderRegistry = "registry.invalid/unset"
	// maxCopies is the most bytes that [AutoLayers] spends on further copies of shared layers.
	maxCopies = 4 << 30
	// baseAnnotation marks the layer with package.yaml.
	baseAnnotation = "io.crossplane.xpkg"
)

// A Package is a built member.
type Package struct {
	Name    string
	Version string
	// Digest is that of the image, or of the index if there are several targets.
	Digest string
	// File is the .xpkg of the first target.
	File string

	top    v1.Descriptor
	images []*image
}

// Build writes a project's packages: one .xpkg file for each member and target,
// in a folder that is also an OCI image layout of them all. After an error the
// folder holds the packages that it held before.
func Build(ctx context.Context, opts Options) ([]*Package, error) {
	b, err := newBuild(opts)
	if err != nil {
		return nil, err
	}
	if len(b.Targets) == 0 {
		return nil, errors.New("there is no platform to build for")
	}
	if b.out, err = openFolder(b.Out); err != nil {
		return nil, err
	}
	defer b.out.close()

	shared := make([]sharedLayers, len(b.Targets))
	for i, target := range b.Targets {
		fmt.Fprintf(b.Progress, "Compressing the programs for linux/%s\n", target.Arch)
		if shared[i], err = b.addShared(ctx, target); err != nil {
			return nil, err
		}
	}
	share := b.decideSharing(shared)
	packages := make([]*Package, len(b.members))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, m := range b.members {
		group.Go(func() (err error) {
			if packages[i], err = b.addMember(ctx, m, shared, share); err != nil {
				return fmt.Errorf("cannot build %s: %w", m.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := b.out.commit(b.project.descriptor.Name, packages, len(b.Groups) == 0); err != nil {
		return nil, err
	}
	if opts.Registry == "" && len(packages) > 1 {
		fmt.Fprintf(b.Progress, "No registry is set, so the members depend on %s/%s, which Crossplane cannot pull. Pass --registry or --push before you publish them.\n",
			placeholderRegistry, packages[0].Name)
	}
	return packages, nil
}

// sharedLayers are the layers that all members have for one target.
type sharedLayers struct {
	base, controller layer
	plugin           *layer
}

func (b *build) addShared(ctx context.Context, target Target) (shared sharedLayers, err error) {
	// The plugin's libraries go with the plugin, so that its layer outlives a new controller.
	addProgram := func(executable string, files []file) (layer, error) {
		system, err := systemFiles(executable, target.Arch, b.Sysroot)
		if err != nil {
			return layer{}, err
		}
		if len(system) > 0 {
			fmt.Fprintf(b.Progress, "%s is dynamically linked, so the image takes its loader and libraries from %s, and its digest depends on them.\n",
				filepath.Base(executable), filepath.Dir(system[0].source))
		}
		return b.out.addLayer(ctx, append(files, system...))
	}
	if shared.base, err = b.out.addLayer(ctx, b.base); err != nil {
		return shared, err
	}
	shared.controller, err = addProgram(target.Controller, []file{{path: controllerPath, source: target.Controller, mode: 0o755}})
	if err != nil || target.Plugin == "" {
		return shared, err
	}
	files, err := target.pluginFiles()
	if err != nil {
		return shared, err
	}
	plugin, err := addProgram(target.Plugin, files)
	shared.plugin = &plugin
	return shared, err
}

func (b *build) decideSharing(shared []sharedLayers) bool {
	var copies int64
	for _, s := range shared {
		copies += s.controller.Size
		if s.plugin != nil {
			copies += s.plugin.Size
		}
	}
	copies *= int64(len(b.members) - 1)
	if b.Layers != AutoLayers || copies <= maxCopies {
		return b.Layers == ShareLayers
	}
	fmt.Fprintf(b.Progress, "Complete .xpkg files would take %.0f GB, so the controller and the plugin are stored once, in %s, and the files refer to them. "+
		"Publish with --push; for complete files, choose members with --groups or pass --layers=%s.\n",
		float64(copies)/1e9, filepath.Join(b.Out, blobsDir), EmbedLayers)
	return true
}
