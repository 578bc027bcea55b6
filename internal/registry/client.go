package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/internal/plugincache"
)

// Options configure a [Client]. The zero value uses each source's own registry and the user's cache.
type Options struct {
	// Mirror is a folder or a URL that serves every source, in place of its registry.
	Mirror string
	// CacheDir defaults to [plugincache.Root].
	CacheDir string
	// Progress gets a few lines for each download.
	Progress io.Writer
	// Transport defaults to [http.DefaultTransport].
	Transport http.RoundTripper
}

// A Client installs providers. Many clients, in many processes, can share one cache.
type Client struct {
	cache    *cache
	web      *web
	mirror   origin
	progress io.Writer
}

// A Release is one version of a provider, as a lock file pins it.
type Release struct {
	Source  Source
	Version string
	Hashes  Hashes
}

func (r Release) String() string { return r.Source.String() + " " + r.Version }

// An origin is a registry or a mirror.
type origin interface {
	fmt.Stringer
	versions(ctx context.Context, source Source) ([]string, error)
	locate(ctx context.Context, source Source, version, platform string) (*offer, error)
}

// An offer says where one package is: at a URL, in an archive or in a folder.
type offer struct {
	remote  *resource
	archive string
	dir     string
	// hashes are those that the origin states, for every platform it has.
	hashes Hashes
	// trust says what vouches for them.
	trust string
}

// New returns a client. It touches neither the network nor the cache.
func New(opts Options) (*Client, error) {
	root := opts.CacheDir
	if root == "" {
		var err error
		if root, err = plugincache.Root(); err != nil {
			return nil, err
		}
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	c := &Client{cache: &cache{root: root, settleTime: settleTime}, web: newWeb(opts.Transport), progress: opts.Progress}
	if c.progress == nil {
		c.progress = io.Discard
	}
	var err error
	switch mirror := strings.TrimPrefix(opts.Mirror, "file://"); {
	case strings.Contains(mirror, "://"):
		c.mirror, err = newNetworkMirror(c.web, mirror)
	case mirror != "":
		c.mirror, err = newFolderMirror(c.cache, mirror)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Client) origin(source Source) origin {
	if c.mirror != nil {
		return c.mirror
	}
	return &registry{web: c.web, host: source.hosts()[0]}
}

// Resolve picks the newest version that meets req, and installs it for this
// platform. The release has hashes for every platform that its origin knows.
func (c *Client) Resolve(ctx context.Context, req Requirement) (Release, *Package, error) {
	from := c.origin(req.Source)
	release := Release{Source: req.Source}
	versions, err := from.versions(ctx, req.Source)
	if err == nil {
		release.Version, err = req.newest(versions)
	}
	if err != nil {
		return Release{}, nil, fmt.Errorf("cannot find %s in %s: %w", req.Source, from, err)
	}
	pkg, hashes, err := c.fetch(ctx, from, release, plugincache.Platform)
	if err != nil {
		return Release{}, nil, err
	}
	release.Hashes = hashes
	return release, pkg, nil
}

// Install returns a locked release's package for a platform. It refuses one that does not match the release's hashes.
func (c *Client) Install(ctx context.Context, release Release, platform string) (*Package, error) {
	if _, err := parseVersion(release.Version); err != nil {
		return nil, fmt.Errorf("the lock of %s: %w", release.Source, err)
	}
	if err := release.Hashes.require(platform); err != nil {
		return nil, err
	}
	if pkg := c.cache.find(release.Hashes[platform], c.link(release, platform), release.Source.Type); pkg != nil {
		c.publish(release, platform, pkg)
		return pkg, nil
	}
	pkg, _, err := c.fetch(ctx, c.origin(release.Source), release, platform)
	return pkg, err
}

// HashBinary returns the hash that locks a plugin given as a file.
func (c *Client) HashBinary(path string) (string, error) {
	sum, err := c.cache.fileSum(path)
	return binaryScheme + sum, err
}

// VerifyBinary returns an error unless the file is the plugin that hashes lock for the platform.
func (c *Client) VerifyBinary(path string, hashes Hashes, platform string) error {
	if err := hashes.require(platform); err != nil {
		return err
	}
	want := withScheme(hashes[platform], binaryScheme)
	if len(want) == 0 {
		return fmt.Errorf("cannot check %s: for %s the lock has hashes of the whole package only, so give the package in a mirror", path, platform)
	}
	got, err := c.HashBinary(path)
	if err == nil && !slices.Contains(want, got) {
		err = fmt.Errorf("%s %w: it has the hash %s, not %s", path, ErrLockMismatch, got, strings.Join(want, " or "))
	}
	return err
}

var (
	// ErrLockMismatch marks a plugin that is not the locked one.
	ErrLockMismatch = errors.New("does not match the lock")
	// ErrPlatformNotLocked marks a platform that the lock has no hash for.
	ErrPlatformNotLocked = errors.New("the lock has no hash for the platform")
)

func (h Hashes) require(platform string) error {
	if len(h[platform]) == 0 || !platformName.MatchString(platform) {
		return fmt.Errorf("%w %s (it has %s)", ErrPlatformNotLocked, platform, list(h.Platforms()))
	}
	return nil
}

func list(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func (c *Client) link(release Release, platform string) string {
	return plugincache.Link(c.cache.root, release.Source.String(), release.Version, platform)
}

// publish lets compiled providers find the package. A read-only cache is no reason to fail.
func (c *Client) publish(release Release, platform string, pkg *Package) {
	_ = c.cache.link(c.link(release, platform), pkg.Dir)
}

// fetch gets a package from its origin, and checks it against the origin's
// hashes and the release's, if it has any. It returns the hashes that are then known.
func (c *Client) fetch(ctx context.Context, from origin, release Release, platform string) (*Package, Hashes, error) {
	o, err := from.locate(ctx, release.Source, release.Version, platform)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot get %s for %s from %s: %w", release, platform, from, err)
	}
	check := func(pkg *Package) error {
		if stated := o.hashes[platform]; len(stated) > 0 {
			if err := pkg.match(stated); err != nil {
				return fmt.Errorf("the package is not the one that was listed: %w", err)
			}
		}
		if locked := release.Hashes[platform]; len(locked) > 0 {
			if err := pkg.match(locked); err != nil {
				return fmt.Errorf("the package %w: %w", ErrLockMismatch, err)
			}
		}
		return nil
	}

	var pkg *Package
	if o.dir == "" {
		pkg, err = c.unpack(ctx, o, release, platform, check)
	} else if pkg, err = c.cache.openPackage(o.dir, release.Source.Type); err == nil {
		err = check(pkg)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot install %s for %s from %s: %w", release, platform, from, err)
	}
	c.publish(release, platform, pkg)
	o.hashes.add(platform, pkg.hashes...)
	return pkg, o.hashes, nil
}

// unpack puts an offered archive into the cache, unless it is there already.
func (c *Client) unpack(ctx context.Context, o *offer, release Release, platform string, check func(*Package) error) (*Package, error) {
	name := release.String() + " for " + platform
	work, done, err := c.cache.workDir(ctx, name, func() {
		fmt.Fprintf(c.progress, "Waiting for another download of %s\n", name)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use the cache (%s moves it): %w", plugincache.EnvDir, err)
	}
	defer done()
	for _, want := range [][]string{o.hashes[platform], release.Hashes[platform]} {
		if pkg := c.cache.find(want, c.link(release, platform), release.Source.Type); pkg != nil && check(pkg) == nil {
			return pkg, nil
		}
	}

	archive := o.archive
	if o.remote != nil {
		archive = filepath.Join(work, "package.zip")
		if err := c.web.download(ctx, *o.remote, archive, newMeter(c.progress, name)); err != nil {
			return nil, err
		}
	}
	sum, err := c.cache.fileSum(archive)
	if err != nil {
		return nil, err
	}
	// An archive that is known to be wrong is never opened.
	archiveHash := archiveScheme + sum
	if stated := withScheme(o.hashes[platform], archiveScheme); len(stated) > 0 && !slices.Contains(stated, archiveHash) {
		return nil, fmt.Errorf("the archive is damaged or was tampered with: it has the checksum %s, not %s", archiveHash, strings.Join(stated, " or "))
	}
	dir := filepath.Join(work, "package")
	if err := unzip(ctx, archive, dir); err != nil {
		return nil, fmt.Errorf("refusing the archive: %w", err)
	}
	if _, err := plugincache.Executable(dir, release.Source.Type); err != nil {
		return nil, fmt.Errorf("the archive has no file named terraform-provider-%s", release.Source.Type)
	}
	pkg, err := c.cache.openPackage(dir, release.Source.Type)
	if err != nil {
		return nil, err
	}
	pkg.hashes = append(pkg.hashes, archiveHash)
	if err := check(pkg); err != nil {
		return nil, err
	}
	if pkg, err = c.cache.store(pkg, release.Source.Type); err != nil {
		return nil, err
	}
	fmt.Fprintf(c.progress, "Installed %s (%s)\n", name, o.trust)
	return pkg, nil
}
