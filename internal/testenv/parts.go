package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const (
	module = "github.com/ramjet-io/ramjet"
	// Providers lie under one namespace whoever makes them, as conda-forge has it.
	mirrorNamespace = "registry.terraform.io/hashicorp"
)

// Root returns the folder of Ramjet's checkout.
func Root() (string, error) { return root, errRoot }

// The root is found at start-up, before a test can change the working folder.
var root, errRoot = findRoot()

func findRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && modfile.ModulePath(data) == module {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New("the working folder is outside Ramjet's checkout")
		}
		dir = filepath.Dir(dir)
	}
}

// inParts returns the path of something that exists in the folder of real parts.
func inParts(elements ...string) (string, error) {
	dir := os.Getenv("RAMJET_PARTS")
	if dir == "" {
		dir = ".parts"
	}
	if !filepath.IsAbs(dir) {
		if errRoot != nil {
			return "", errRoot
		}
		dir = filepath.Join(root, dir)
	}
	path := filepath.Join(dir, filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		return "", missingPart(path)
	}
	return path, nil
}

func missingPart(path string) error {
	return fmt.Errorf("%s is missing: run `make parts` (docs/development.md lists the sets)", path)
}

// Part returns the path of a program, such as "kubectl".
func Part(name string) (string, error) { return inParts("bin", name) }

// Mirror returns the folder that holds the providers, as a Terraform filesystem mirror.
func Mirror() (string, error) { return inParts("plugins") }

// Provider returns the path of the newest binary of a provider, such as "random".
func Provider(name string) (string, error) {
	dir, err := inParts("plugins", mirrorNamespace, name)
	if err != nil {
		return "", err
	}
	versions, err := os.ReadDir(dir)
	if err != nil || len(versions) == 0 {
		return "", missingPart(filepath.Join(dir, "*"))
	}
	newest := slices.MaxFunc(versions, func(a, b os.DirEntry) int {
		return semver.Compare("v"+a.Name(), "v"+b.Name())
	})
	return ProviderVersion(name, newest.Name())
}

// ProviderVersion returns the path of a provider's binary at a version, such as "3.1.0".
func ProviderVersion(name, version string) (string, error) {
	return inParts("plugins", mirrorNamespace, name, version, runtime.GOOS+"_"+runtime.GOARCH,
		"terraform-provider-"+name+"_v"+version)
}

// Ramjet returns the path of the ramjet command: RAMJET_TEST_BINARY, which
// `make test` sets, or else bin/ramjet, brought up to date once per process.
func Ramjet() (string, error) { return ramjet() }

var ramjet = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("RAMJET_TEST_BINARY"); path != "" {
		return path, nil
	}
	if errRoot != nil {
		return "", errRoot
	}
	// Packages are tested in parallel, and must not write the binary at once.
	lock, err := os.Open(root)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", fmt.Errorf("cannot lock %s: %w", root, err)
	}
	path := filepath.Join(root, "bin", "ramjet")
	_, err = Run(exec.Command("go", "build", "-C", root, "-o", path, "./cmd/ramjet"))
	return path, err
})
