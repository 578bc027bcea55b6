// Package gomodule makes a project build with a plain go build, although
// Ramjet's module cannot be downloaded.
package gomodule

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	goversion "go/version"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/ramjet-io/ramjet/generator/internal/output"
	"github.com/ramjet-io/ramjet/generator/internal/shape"
)

// VendorDir is the folder of a project that holds the copy of Ramjet's runtime.
const VendorDir = "third_party/ramjet"

// Options say what a project's module is and builds against.
type Options struct {
	// Dir is the project's absolute path.
	Dir string
	// Path is the module path for a new go.mod; Configured says that the user chose it.
	Path       string
	Configured bool
	// Checkout is a folder with Ramjet's source, absolute or relative to Dir. If it is empty, Embedded is copied.
	Checkout string
	Embedded fs.FS
}

// Emit adds the module's files to out, and returns the import path of the project's folder.
func Emit(opts Options, out *output.Change) (string, error) {
	own, err := os.ReadFile(filepath.Join(opts.Dir, "go.mod"))
	if errors.Is(err, fs.ErrNotExist) {
		if importPath, ok := withinRamjet(opts.Dir); ok && !opts.Configured {
			return importPath, nil
		}
		if err := module.CheckImportPath(opts.Path); err != nil {
			return "", fmt.Errorf("go.module: %w", err)
		}
		own = []byte("module " + modfile.AutoQuote(opts.Path) + "\n")
	} else if err != nil {
		return "", err
	}
	mod, err := modfile.Parse(filepath.Join(opts.Dir, "go.mod"), own, nil)
	switch {
	case err != nil:
		return "", err
	case mod.Module == nil || mod.Module.Mod.Path == shape.RamjetModule:
		return "", fmt.Errorf("%s must name a module of the project's own", filepath.Join(opts.Dir, "go.mod"))
	case opts.Configured && mod.Module.Mod.Path != opts.Path:
		mod.Module.Mod.Path = opts.Path
		if err := mod.AddModuleStmt(opts.Path); err != nil {
			return "", err
		}
	}

	src, err := openSource(opts)
	if err != nil {
		return "", err
	}
	if opts.Checkout == "" {
		if err := src.copyRuntime(out); err != nil {
			return "", err
		}
	}
	if !src.inEffect(opts.Dir, mod) {
		if err := src.require(opts.Dir, mod, out); err != nil {
			return "", err
		}
	}
	if data := modfile.Format(mod.Syntax); !bytes.Equal(data, own) {
		out.Add("go.mod", output.Edited, data)
	}
	return mod.Module.Mod.Path, nil
}

// withinRamjet returns the import path of a folder of Ramjet's own module.
func withinRamjet(dir string) (string, bool) {
	for root := filepath.Dir(dir); ; root = filepath.Dir(root) {
		if data, err := os.ReadFile(filepath.Join(root, "go.mod")); err == nil {
			importPath := path.Join(shape.RamjetModule, filepath.ToSlash(strings.TrimPrefix(dir, root)))
			// The copy in another project has no generator.
			_, err := os.Stat(filepath.Join(root, "generator"))
			return importPath, err == nil && modfile.ModulePath(data) == shape.RamjetModule && module.CheckImportPath(importPath) == nil
		}
		if root == filepath.Dir(root) {
			return "", false
		}
	}
}

// inEffect reports whether the project already builds against this very
// source. Its go.mod is then left alone, however the user has tidied it.
func (s *source) inEffect(dir string, mod *modfile.File) bool {
	replaced := slices.ContainsFunc(mod.Replace, func(r *modfile.Replace) bool {
		return r.Old.Path == shape.RamjetModule && r.New.Path == s.location
	})
	vendored, _ := os.ReadFile(filepath.Join(dir, VendorDir, "go.mod")) // A missing copy is not in effect.
	_, err := os.Stat(filepath.Join(dir, "go.sum"))
	return replaced && err == nil && bytes.HasSuffix(vendored, s.goMod)
}

// require gives the project all of Ramjet's requirements and checksums, keeping the user's newer ones.
func (s *source) require(dir string, mod *modfile.File, out *output.Change) error {
	if mod.Go == nil || goversion.Compare("go"+mod.Go.Version, "go"+s.mod.Go.Version) < 0 {
		if err := mod.AddGoStmt(s.mod.Go.Version); err != nil {
			return err
		}
	}
	required := map[string]*modfile.Require{shape.RamjetModule: {Mod: module.Version{Path: shape.RamjetModule, Version: "v0.0.0"}}}
	for _, r := range s.mod.Require {
		direct := strings.HasPrefix(shape.Meta.Path, r.Mod.Path+"/") || strings.HasPrefix(shape.Crossplane.Path, r.Mod.Path+"/")
		required[r.Mod.Path] = &modfile.Require{Mod: r.Mod, Indirect: !direct}
	}
	for _, r := range mod.Require {
		mine := &modfile.Require{Mod: r.Mod, Indirect: r.Indirect}
		if theirs := cmp.Or(required[r.Mod.Path], mine); semver.Compare(theirs.Mod.Version, r.Mod.Version) > 0 {
			mine.Mod = theirs.Mod
		}
		required[r.Mod.Path] = mine
	}
	mod.SetRequireSeparateIndirect(slices.Collect(maps.Values(required)))
	if err := mod.AddReplace(shape.RamjetModule, "", s.location, ""); err != nil {
		return err
	}
	mod.Cleanup()

	sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(sums) > 0 && !bytes.HasSuffix(sums, []byte("\n")) {
		sums = append(sums, '\n')
	}
	have := map[string]bool{}
	for line := range strings.Lines(string(sums)) {
		have[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(string(s.goSum)) {
		if !have[strings.TrimSpace(line)] {
			sums = append(sums, line...)
		}
	}
	out.Add("go.sum", output.Edited, sums)
	return nil
}
