package registry

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/internal/plugincache"
)

// The kinds of hash. The first two are Terraform's, and compare with .terraform.lock.hcl.
const (
	contentScheme = "h1:"     // every file of the unpacked package
	archiveScheme = "zh:"     // the zip archive
	binaryScheme  = "sha256:" // the plugin binary alone
)

// Hashes holds the hashes of one release by platform, such as linux_amd64.
type Hashes map[string][]string

// add records the hashes of the kinds that this package can check.
func (h Hashes) add(platform string, hashes ...string) {
	if !platformName.MatchString(platform) {
		return
	}
	for _, hash := range hashes {
		known := slices.Contains([]string{contentScheme, archiveScheme, binaryScheme}, scheme(hash))
		if known && !slices.Contains(h[platform], hash) {
			h[platform] = append(h[platform], hash)
			slices.Sort(h[platform])
		}
	}
}

// Platforms lists the platforms in order.
func (h Hashes) Platforms() []string { return slices.Sorted(maps.Keys(h)) }

func scheme(hash string) string { return hash[:strings.Index(hash, ":")+1] }

func withScheme(hashes []string, s string) []string {
	return slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return scheme(hash) != s })
}

// A Package is a release for one platform, unpacked.
type Package struct {
	// Dir holds the plugin and whatever ships with it, such as its licence.
	Dir    string
	Binary string
	hashes []string
}

// match returns an error unless the package has one of the wanted hashes. The
// hash of all files counts before that of the binary alone.
func (p *Package) match(want []string) error {
	for _, s := range []string{contentScheme, archiveScheme, binaryScheme} {
		wanted, got := withScheme(want, s), withScheme(p.hashes, s)
		if len(wanted) == 0 || len(got) == 0 {
			continue
		}
		if slices.Contains(wanted, got[0]) {
			return nil
		}
		return fmt.Errorf("it has the hash %s, not %s", got[0], strings.Join(wanted, " or "))
	}
	return errors.New("it is unpacked, and only the hash of its archive is known")
}

// openPackage hashes the package in dir.
func (c *cache) openPackage(dir, providerType string) (*Package, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	binary, err := plugincache.Executable(dir, providerType)
	if err != nil {
		return nil, err
	}
	sums := map[string]string{}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sums[name], err = c.fileSum(filepath.Join(dir, name))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// This is dirhash.Hash1, which cannot be given sums that are already known.
	summary := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		if strings.Contains(name, "\n") {
			return nil, fmt.Errorf("the file name %q has a line break", name)
		}
		fmt.Fprintf(summary, "%s  %s\n", sums[name], name)
	}
	return &Package{Dir: dir, Binary: binary, hashes: []string{
		contentScheme + base64.StdEncoding.EncodeToString(summary.Sum(nil)),
		binaryScheme + sums[filepath.Base(binary)],
	}}, nil
}
