package xpkg

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/mod/semver"
)

// Layers says whether each .xpkg file holds its own copy of the large layers.
type Layers string

// The choices of [Layers].
const (
	// AutoLayers embeds them unless the copies would be very large.
	AutoLayers Layers = "auto"
	// EmbedLayers makes every file complete.
	EmbedLayers Layers = "embed"
	// ShareLayers leaves them in the output folder's blobs.
	ShareLayers Layers = "share"
)

// Options say what to build.
type Options struct {
	// Dir is a generated project, and Out the folder for its packages.
	Dir, Out string
	// Registry is where the packages will be published, as REGISTRY/ORGANIZATION.
	// A family's members name their config package by it.
	Registry string
	// Version is the packages' tag. The default is the upstream version.
	Version string
	// Annotations are added to each package's metadata.
	Annotations map[string]string
	// Groups, if any, limits a family to its config package and the members with these groups.
	Groups []string
	// Targets are the platforms. The first one's files lie in Out, the others' in a folder each.
	Targets []Target
	// Compiled says that the controllers are the project's own, not the stock one.
	Compiled bool
	// Sysroot holds the libraries for dynamically linked programs. The default is /.
	Sysroot string
	// Certificates are CA certificates in PEM, trusted beside the public ones.
	Certificates []byte
	Layers       Layers
	Progress     io.Writer
}

// A Target is the programs for Linux on one architecture.
type Target struct {
	Arch       string
	Controller string
	// Plugin is empty if the controller links the provider in.
	Plugin string
	// PluginDir, if set, holds the plugin and files that go with it.
	PluginDir string
}

// Check returns an error if the options that do not concern targets are wrong,
// so that a caller can learn it before it downloads or compiles anything.
func (opts Options) Check() error {
	_, err := newBuild(opts)
	return err
}

type build struct {
	Options
	project *project
	members []member
	base    []file
	out     *folder
}

func newBuild(opts Options) (*build, error) {
	p, err := openProject(opts.Dir)
	if err != nil {
		return nil, err
	}
	b := &build{Options: opts, project: p}
	if b.members, err = members(p.descriptor, opts.Groups); err != nil {
		return nil, err
	}
	b.Version = "v" + strings.TrimPrefix(cmp.Or(opts.Version, p.descriptor.Version, "0.1.0"), "v")
	if semver.Canonical(b.Version) != b.Version {
		return nil, fmt.Errorf("the version %q is not of the form v1.2.3 or v1.2.3-rc.1, which Crossplane needs of a tag", b.Version)
	}
	b.Registry = strings.TrimSuffix(cmp.Or(opts.Registry, placeholderRegistry), "/")
	if _, err := repository(b.Registry, b.members[0].name); err != nil {
		return nil, err
	}
	if b.Layers = cmp.Or(b.Layers, AutoLayers); !slices.Contains([]Layers{AutoLayers, EmbedLayers, ShareLayers}, b.Layers) {
		return nil, fmt.Errorf("layers can be %s, %s or %s, not %q", AutoLayers, EmbedLayers, ShareLayers, b.Layers)
	}
	if b.Sysroot, err = filepath.Abs(cmp.Or(b.Sysroot, "/")); err == nil {
		b.Sysroot, err = filepath.EvalSymlinks(b.Sysroot)
	}
	if err != nil {
		return nil, err
	}
	if b.Progress == nil {
		b.Progress = io.Discard
	}
	b.base, err = baseFiles(opts.Certificates)
	return b, err
}

// CheckRegistry returns an error unless packages can be published under registry.
func CheckRegistry(registry string) error {
	_, err := repository(registry, "provider")
	return err
}

func repository(registry, member string) (name.Repository, error) {
	repo, err := name.NewRepository(strings.TrimSuffix(registry, "/")+"/"+member, name.StrictValidation)
	if err != nil || strings.Contains(registry, "//") {
		return repo, fmt.Errorf("%q is not of the form REGISTRY/ORGANIZATION, such as ghcr.io/acme, with no scheme, package name or tag", registry)
	}
	return repo, nil
}
