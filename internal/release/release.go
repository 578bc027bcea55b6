// Package release holds what Ramjet's release archives and the command in them agree on.
package release

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
)

// version is set by the linker in a release.
var version string

// Version returns Ramjet's version: the release's, else the module's, else "devel".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// ControllerName returns the name of the stock controller for Linux on arch,
// which lies beside ramjet. The version keeps one of another release from being packed.
func ControllerName(version, arch string) string {
	return "ramjet-controller_" + version + "_linux_" + arch
}

// StockController returns the path of ramjet for Linux on arch: this program, or the one from the same archive.
func StockController(arch string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil || runtime.GOOS == "linux" && runtime.GOARCH == arch {
		return self, err
	}
	name := ControllerName(Version(), arch)
	path := filepath.Join(filepath.Dir(self), name)
	if _, err := os.Stat(path); err != nil {
		return "", errors.New(name + " is not beside ramjet; unpack a whole release archive, or pass --controller=compiled")
	}
	return path, nil
}
