package xpkg

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/gocode"
	"github.com/ramjet-io/ramjet/schema"
)

const mainPackage = "cmd/provider"

// Hooks returns the first file of a project with Go code that the stock controller would not run, or "" if there is none.
func Hooks(dir string) (found string, err error) {
	for _, root := range []string{gocode.HooksDir, mainPackage, schema.DescriptorDir, "apis"} {
		err := fs.WalkDir(os.DirFS(dir), root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			base, path := entry.Name(), filepath.Join(dir, name)
			// Go itself ignores names that start with a dot or an underscore.
			ignored := strings.HasPrefix(base, "zz_") || strings.HasSuffix(base, "_test.go") || base[0] == '.' || base[0] == '_'
			if entry.IsDir() || filepath.Ext(base) != ".go" || ignored || isInert(path) {
				return nil
			}
			found = path
			return fs.SkipAll
		})
		if found != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return "", nil
}

// isInert reports whether a file does no more than the scaffolding. One that does not parse is left to the compiler.
func isInert(path string) bool {
	f, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil || slices.ContainsFunc(f.Imports, func(i *ast.ImportSpec) bool { return i.Name != nil && i.Name.Name == "_" }) {
		return false
	}
	return !slices.ContainsFunc(f.Decls, func(decl ast.Decl) bool {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			return fn.Body == nil || len(fn.Body.List) > 0
		}
		general, ok := decl.(*ast.GenDecl)
		return !ok || general.Tok != token.IMPORT
	})
}

// Compile builds a project's own controller for Linux on arch, statically and without a trace of this machine.
func Compile(ctx context.Context, dir, arch, out string, progress io.Writer) error {
	fmt.Fprintf(progress, "Compiling the controller for linux/%s\n", arch)
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", out, "./"+mainPackage)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, progress, progress
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("cannot compile %s: %w", filepath.Join(dir, mainPackage), err)
	}
	return nil
}
