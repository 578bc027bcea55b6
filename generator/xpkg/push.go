package xpkg

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"
)

const parallelPushes = 4

// Push sends packages that [Build] wrote to dir to REGISTRY/ORGANIZATION/NAME:VERSION,
// with the credentials that Docker and Podman use. A shared layer is uploaded
// once, and mounted into the other members' repositories.
func Push(ctx context.Context, dir, registry string, packages []*Package, progress io.Writer) error {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return err
	}
	client, err := remote.NewPusher(remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithUserAgent("ramjet"))
	if err != nil {
		return err
	}
	p := &pusher{client: client, index: index, registry: registry, progress: progress, holders: map[v1.Hash]name.Reference{}}

	// No member may appear before the config package that it depends on, and
	// the first member brings the plugin's layer for the rest.
	first := min(2, len(packages))
	for _, pkg := range packages[:first] {
		if err := p.push(ctx, pkg); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelPushes)
	for _, pkg := range packages[first:] {
		group.Go(func() error { return p.push(ctx, pkg) })
	}
	return group.Wait()
}

type pusher struct {
	client   *remote.Pusher
	index    v1.ImageIndex
	registry string

	mu       sync.Mutex
	progress io.Writer
	// holders names an image in the registry for each layer that was pushed.
	holders map[v1.Hash]name.Reference
}

func (p *pusher) push(ctx context.Context, pkg *Package) error {
	repo, err := repository(p.registry, pkg.Name)
	if err != nil {
		return err
	}
	tag := repo.Tag(pkg.Version)
	if err := p.send(ctx, pkg, tag); err != nil {
		return fmt.Errorf("cannot push %s: %w", tag, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, img := range pkg.images {
		for _, l := range img.layers {
			if p.holders[l.Digest] == nil {
				p.holders[l.Digest] = tag
			}
		}
	}
	fmt.Fprintln(p.progress, "Pushed", tag)
	return nil
}

func (p *pusher) send(ctx context.Context, pkg *Package, tag name.Tag) (err error) {
	var top remote.Taggable
	parent := p.index
	if len(pkg.images) == 1 {
		top, err = p.index.Image(pkg.top.Digest)
	} else if parent, err = p.index.ImageIndex(pkg.top.Digest); err == nil {
		top = parent
	}
	if err != nil {
		return err
	}
	for _, img := range pkg.images {
		if err := p.mount(ctx, parent, img, tag.Repository); err != nil {
			return err
		}
	}
	return p.client.Push(ctx, tag, top)
}

// mount links the layers that the registry already has into repo. A registry that cannot gets an upload.
func (p *pusher) mount(ctx context.Context, parent v1.ImageIndex, img *image, repo name.Repository) error {
	stored, err := parent.Image(img.manifest.Digest)
	if err != nil {
		return err
	}
	for _, l := range img.layers {
		p.mu.Lock()
		holder := p.holders[l.Digest]
		p.mu.Unlock()
		if holder == nil {
			continue
		}
		blob, err := stored.LayerByDigest(l.Digest)
		if err != nil {
			return err
		}
		if err := p.client.Upload(ctx, repo, &remote.MountableLayer{Layer: blob, Reference: holder}); err != nil {
			return err
		}
	}
	return nil
}
