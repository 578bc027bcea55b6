// Package gocode renders a provider's Go code: API types, their methods and
// registration, the reconcilers and the main package.
//
// Everything with statements is built with jennifer and formatted by it. The
// struct declarations are nine tenths of the output and need no alignment, so
// they are printed directly, and tests hold them to gofmt.
package gocode

import (
	"bytes"
	"fmt"
	"path"

	"github.com/dave/jennifer/jen"

	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	runtimePackage    = shape.RamjetModule + "/runtime"
	k8sRuntimePackage = "k8s.io/apimachinery/pkg/runtime"
	k8sSchemaPackage  = "k8s.io/apimachinery/pkg/runtime/schema"
)

// Emit receives a file by its path within the project. It may be called from
// several goroutines, and does not keep data.
type Emit func(path string, data []byte)

// A Module renders the code of one Go module, or of a folder of one.
type Module struct {
	// Path is the import path of the project's folder.
	Path string
	Emit Emit
}

// apiDir returns the folder of the Go package for one group and version.
func apiDir(root schema.Scope, group, version string) string {
	return path.Join("apis", root.String(), group, version)
}

func (m Module) importPath(dir string) string { return m.Path + "/" + dir }

func newFile(name string) *jen.File {
	f := jen.NewFile(name)
	for _, p := range []shape.Package{shape.Crossplane, shape.Ramjet, shape.Meta} {
		f.ImportAlias(p.Path, p.Alias)
	}
	f.ImportNames(map[string]string{runtimePackage: "runtime", k8sRuntimePackage: "runtime", k8sSchemaPackage: "schema"})
	return f
}

func (m Module) render(name string, f *jen.File) error {
	var out bytes.Buffer
	if err := f.Render(&out); err != nil {
		return fmt.Errorf("cannot render %s: %w", name, err)
	}
	m.Emit(name, out.Bytes())
	return nil
}

// lines renders items one to a line between braces or parentheses.
func lines(open, closing string, items []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: open, Close: closing, Separator: ",", Multi: true}, items...)
}
