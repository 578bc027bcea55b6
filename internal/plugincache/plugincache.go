// Package plugincache says where Terraform plugins lie in the shared cache.
// The CLI fills the cache and a compiled provider reads it, so this package
// imports only the standard library.
package plugincache

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	// EnvDir is the environment variable that moves the cache.
	EnvDir = "RAMJET_CACHE_DIR"
	// EnvBinary is the environment variable that names a plugin, wherever it lies.
	EnvBinary = "RAMJET_PROVIDER_BINARY"
	// DefaultHost is the registry of a source address that names none.
	DefaultHost = "registry.opentofu.org"
	// Platform is this program's platform, as Terraform spells it.
	Platform = runtime.GOOS + "_" + runtime.GOARCH
)

// Root returns the cache's folder, which may not exist yet.
func Root() (string, error) {
	if dir := os.Getenv(EnvDir); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot place the plugin cache (set %s): %w", EnvDir, err)
	}
	return filepath.Join(dir, "ramjet"), nil
}

// Link returns the path of the link to the package that was last verified for
// a release. Source is [HOST/]NAMESPACE/TYPE.
func Link(root, source, version, platform string) string {
	if strings.Count(source, "/") == 1 {
		source = DefaultHost + "/" + source
	}
	return filepath.Join(root, "providers", filepath.FromSlash(source), version, platform)
}

// Find returns the cached plugin of a release, for this platform.
func Find(source, version string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	// Another project may move the link, and a running controller must keep its binary.
	dir, err := filepath.EvalSymlinks(Link(root, source, version, Platform))
	if err != nil {
		return "", fmt.Errorf("%s %s is not in the cache at %s", source, version, root)
	}
	return Executable(dir, source[strings.LastIndex(source, "/")+1:])
}

// Executable returns the plugin of the named provider in dir: the first file
// called terraform-provider-NAME, alone or followed by "_" or ".".
func Executable(dir, name string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	prefix := "terraform-provider-" + name
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), prefix)
		if ok && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("%s has no file named %s", dir, prefix)
}
