package catalog

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ramjet-io/ramjet/internal/plugincache"
)

// BinaryEnv is the environment variable that names the provider's binary.
const BinaryEnv = plugincache.EnvBinary

// FindBinary returns the provider's plugin for a program that was not told where
// it is: the one it was generated from, the one beside the program, or the cached one.
func (c *Catalog) FindBinary() (string, error) {
	d := c.Descriptor
	var places []string
	if program, err := os.Executable(); err == nil {
		// A relative path starts at the project, whose Makefile builds into bin.
		places = []string{filepath.Dir(program), filepath.Dir(filepath.Dir(program))}
	}
	if d.Binary != "" {
		for _, dir := range append([]string{""}, places...) {
			path := filepath.Join(dir, d.Binary)
			if _, err := os.Stat(path); err == nil {
				return filepath.Abs(path)
			}
		}
	}
	if len(places) > 0 {
		if path, err := plugincache.Executable(places[0], d.Name); err == nil {
			return path, nil
		}
	}
	missing := fmt.Errorf("terraform-provider-%s is not beside this program", d.Name)
	if d.Binary != "" {
		missing = fmt.Errorf("%s does not exist", d.Binary)
	} else if d.Source != "" && d.Version != "" {
		path, err := plugincache.Find(d.Source, d.Version)
		if err == nil {
			return path, nil
		}
		missing = err
	}
	return "", fmt.Errorf("cannot find the provider's binary: %w; pass --provider-binary or set %s", missing, BinaryEnv)
}
