package gomodule

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/ramjet-io/ramjet/generator/internal/output"
	"github.com/ramjet-io/ramjet/generator/internal/shape"
)

// A source is Ramjet's module, embedded or on disk.
type source struct {
	fs.FS
	// location is where the project's replace directive points.
	location     string
	goMod, goSum []byte
	mod          *modfile.File
}

const sourceAdvice = "pass --ramjet-source DIR, where DIR is the root of a checkout of Ramjet, with its go.mod and runtime folder"

// CheckCheckout returns an error unless checkout, as the project in dir names it, holds Ramjet's source.
func CheckCheckout(dir, checkout string) error {
	_, err := openSource(Options{Dir: dir, Checkout: checkout})
	return err
}

func openSource(opts Options) (*source, error) {
	s, name := &source{FS: opts.Embedded, location: "./" + VendorDir}, "this build of ramjet"
	if opts.Checkout != "" {
		name, s.location = opts.Checkout, filepath.ToSlash(opts.Checkout)
		if !filepath.IsAbs(name) {
			name = filepath.Join(opts.Dir, name)
		}
		if !modfile.IsDirectoryPath(s.location) {
			s.location = "./" + s.location
		}
		s.FS = os.DirFS(name)
	}
	if err := s.read(); err != nil {
		return nil, fmt.Errorf("%s does not hold Ramjet's source (%w): %s", name, err, sourceAdvice)
	}
	return s, nil
}

func (s *source) read() (err error) {
	if s.FS == nil {
		return errors.New("none is embedded")
	}
	if s.goMod, err = fs.ReadFile(s, "go.mod"); err != nil {
		return err
	}
	if s.mod, err = modfile.Parse("go.mod", s.goMod, nil); err != nil {
		return err
	}
	if s.mod.Module == nil || s.mod.Go == nil || s.mod.Module.Mod.Path != shape.RamjetModule {
		return fmt.Errorf("its go.mod is not that of %s", shape.RamjetModule)
	}
	if _, err = fs.Stat(s, "runtime"); err != nil {
		return err
	}
	s.goSum, err = fs.ReadFile(s, "go.sum")
	return err
}

// copyRuntime copies the public packages of the runtime and all that they import, without tests.
func (s *source) copyRuntime(out *output.Change) error {
	out.Emit(path.Join(VendorDir, "go.mod"), s.goMod)
	license, err := fs.ReadFile(s, "LICENSE")
	if err != nil {
		return err
	}
	out.Emit(path.Join(VendorDir, "LICENSE"), license)

	packages, err := fs.Glob(s, "runtime/*/*.go")
	if err != nil {
		return err
	}
	for i, file := range packages {
		packages[i] = path.Dir(file)
	}
	packages = append(slices.Compact(packages), "runtime")
	for i := 0; i < len(packages); i++ {
		imports, err := s.copyPackage(packages[i], out)
		if err != nil {
			return err
		}
		for _, dir := range imports {
			if !slices.Contains(packages, dir) {
				packages = append(packages, dir)
			}
		}
	}
	return nil
}

// copyPackage returns the folders of the module's packages that the copied one imports.
func (s *source) copyPackage(dir string, out *output.Change) (imports []string, err error) {
	files, err := fs.Glob(s, dir+"/*.go")
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		data, err := fs.ReadFile(s, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, data, parser.ImportsOnly)
		if err != nil {
			return nil, err
		}
		for _, spec := range file.Imports {
			if inner, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), shape.RamjetModule+"/"); ok {
				imports = append(imports, inner)
			}
		}
		out.Emit(path.Join(VendorDir, name), data)
	}
	return imports, nil
}
