package registry

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A cache is the folder that all of a user's projects share:
//
//	packages/KEY/       an unpacked package, under its content hash
//	archives/KEY        a link to the package that an archive's hash stands for
//	providers/.../PLAT  a link to the package last verified for a release
//	sums/               remembered sums of large files
//	work/               downloads in progress, and their locks
//
// Everything appears by rename, so readers take no lock, and a process that is
// killed leaves only a work folder, which the next download clears.
type cache struct {
	root       string
	settleTime time.Duration
}

// key makes a file name of text that came from a lock file or a server.
func key(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}

func (c *cache) packageDir(contentHash string) string {
	return filepath.Join(c.root, "packages", key(contentHash))
}

func (c *cache) archiveLink(archiveHash string) string {
	return filepath.Join(c.root, "archives", key(archiveHash))
}

// find returns an intact package that has one of the hashes, or nil. Link is the release's link.
func (c *cache) find(want []string, link, providerType string) *Package {
	var dirs []string
	for _, hash := range withScheme(want, contentScheme) {
		dirs = append(dirs, c.packageDir(hash))
	}
	for _, dir := range append(dirs, link) {
		if pkg, err := c.openPackage(dir, providerType); err == nil && pkg.match(want) == nil {
			return pkg
		}
	}
	for _, hash := range withScheme(want, archiveScheme) {
		pkg, err := c.openPackage(c.archiveLink(hash), providerType)
		// A folder whose name is not its content hash has been changed since it was unpacked.
		if err != nil || filepath.Base(pkg.Dir) != key(pkg.hashes[0]) {
			continue
		}
		if pkg.hashes = append(pkg.hashes, hash); pkg.match(want) == nil {
			return pkg
		}
	}
	return nil
}

// workDir waits until no other process is fetching name, and returns an empty folder for it.
func (c *cache) workDir(ctx context.Context, name string, waiting func()) (dir string, release func(), err error) {
	dir = filepath.Join(c.root, "work", key(name))
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", nil, err
	}
	lock := flock.New(dir + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return "", nil, err
	}
	release = func() {
		_ = os.RemoveAll(dir)
		_ = lock.Unlock()
	}
	if err = os.RemoveAll(dir); err == nil {
		err = os.Mkdir(dir, 0o755)
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return dir, release, nil
}

// store moves a verified package from a work folder into the cache.
func (c *cache) store(pkg *Package, providerType string) (*Package, error) {
	dir := c.packageDir(pkg.hashes[0])
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	intact := func() bool {
		old, err := c.openPackage(dir, providerType)
		return err == nil && old.hashes[0] == pkg.hashes[0]
	}
	// The same content may be there from another source address, and in use.
	if !intact() {
		_ = os.Rename(dir, pkg.Dir+".damaged")
		if err := os.Rename(pkg.Dir, dir); err != nil && !intact() {
			return nil, err
		}
	}
	for _, hash := range withScheme(pkg.hashes, archiveScheme) {
		if err := c.link(c.archiveLink(hash), dir); err != nil {
			return nil, err
		}
	}
	return &Package{Dir: dir, Binary: filepath.Join(dir, filepath.Base(pkg.Binary)), hashes: pkg.hashes}, nil
}

// link points path at target in one step. Links within the cache are relative, so that it can be moved.
func (c *cache) link(path, target string) error {
	if within, err := filepath.Rel(c.root, target); err == nil && filepath.IsLocal(within) {
		if target, err = filepath.Rel(filepath.Dir(path), target); err != nil {
			return err
		}
	}
	if old, err := os.Readlink(path); err == nil && old == target {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	fresh := fmt.Sprintf("%s.%s", path, rand.Text())
	if err := os.Symlink(target, fresh); err != nil {
		return err
	}
	defer os.Remove(fresh)
	return os.Rename(fresh, path)
}
