package xpkg

import (
	"context"
	"fmt"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// An image is a member for one target.
type image struct {
	manifest v1.Descriptor
	config   v1.Descriptor
	layers   []layer
	// large are the layers that [ShareLayers] leaves out.
	large []v1.Hash
}

func (b *build) addMember(ctx context.Context, m member, shared []sharedLayers, share bool) (*Package, error) {
	own, err := b.addOwnLayers(ctx, m)
	if err != nil {
		return nil, err
	}
	pkg := &Package{Name: m.name, Version: b.Version, File: filepath.Join(b.Out, m.name+extension)}
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	for i, target := range b.Targets {
		img, err := b.addImage(m, target, shared[i], own)
		if err != nil {
			return nil, err
		}
		name := m.name + extension
		if i > 0 {
			name = filepath.Join(archDir(target.Arch), name)
		}
		if err := b.out.addArchive(ctx, name, img, share); err != nil {
			return nil, err
		}
		pkg.images, index.Manifests = append(pkg.images, img), append(index.Manifests, img.manifest)
	}
	if pkg.top = index.Manifests[0]; len(b.Targets) > 1 {
		pkg.top, err = b.out.addJSON(index.MediaType, index)
	}
	pkg.Digest = pkg.top.Digest.String()
	return pkg, err
}

// addOwnLayers adds the layers that only m has, package.yaml last. They serve every target.
func (b *build) addOwnLayers(ctx context.Context, m member) ([]layer, error) {
	var layers []layer
	if !b.Compiled {
		files, err := b.project.descriptors(m)
		if err != nil {
			return nil, err
		}
		descriptors, err := b.out.addLayer(ctx, files)
		if err != nil {
			return nil, err
		}
		layers = append(layers, descriptors)
	}
	stream, err := b.project.stream(m, &b.Options)
	if err != nil {
		return nil, err
	}
	last, err := b.out.addLayer(ctx, []file{{path: streamPath, data: stream}})
	last.Annotations = map[string]string{baseAnnotation: "base"}
	return append(layers, last), err
}

func (b *build) addImage(m member, target Target, shared sharedLayers, own []layer) (*image, error) {
	img := &image{layers: []layer{shared.base, shared.controller}, large: []v1.Hash{shared.controller.Digest}}
	// The flags are in the entry point, since a DeploymentRuntimeConfig's args replace the command.
	entrypoint := []string{controllerPath}
	if !b.Compiled {
		// The stock controller is ramjet, and the image's root is as much of the project as it needs.
		entrypoint = append(entrypoint, "run", "/")
	}
	// The config package needs the plugin too, to check settings.
	if shared.plugin != nil {
		img.layers, img.large = append(img.layers, *shared.plugin), append(img.large, shared.plugin.Digest)
		entrypoint = append(entrypoint, "--provider-binary="+target.pluginInImage())
	}
	img.layers = append(img.layers, own...)

	config := v1.ConfigFile{OS: "linux", Architecture: target.Arch, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		User:       fmt.Sprintf("%d:%d", userID, userID),
		Entrypoint: append(entrypoint, m.flags()...),
		Env:        []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + homePath},
		WorkingDir: "/",
		// The Crossplane CLI finds package.yaml by this label, not by the annotation.
		Labels: map[string]string{baseAnnotation + ":" + own[len(own)-1].Digest.String(): "base"},
	}}
	// Docker's media types are those that readers of an .xpkg assume, so the file and the pushed image have one digest.
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.DockerManifestSchema2}
	for _, l := range img.layers {
		config.RootFS.DiffIDs, manifest.Layers = append(config.RootFS.DiffIDs, l.diffID), append(manifest.Layers, l.Descriptor)
	}
	var err error
	if img.config, err = b.out.addJSON(types.DockerConfigJSON, config); err != nil {
		return nil, err
	}
	manifest.Config = img.config
	img.manifest, err = b.out.addJSON(manifest.MediaType, manifest)
	img.manifest.Platform = config.Platform()
	return img, err
}
