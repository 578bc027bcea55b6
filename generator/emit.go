package generator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"sync/atomic"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/crd"
	"github.com/ramjet-io/ramjet/generator/internal/examples"
	"github.com/ramjet-io/ramjet/generator/internal/gocode"
	"github.com/ramjet-io/ramjet/generator/internal/gomodule"
	"github.com/ramjet-io/ramjet/generator/internal/manual"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/generator/internal/output"
	"github.com/ramjet-io/ramjet/generator/internal/parallel"
	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/schema"
)

// generatedFolders are searched for generated files that are no longer wanted.
var generatedFolders = []string{"apis", "cmd", "docs", "examples", crd.Dir, schema.DescriptorDir, gomodule.VendorDir}

// An emitter renders an API into a project's files.
type emitter struct {
	api      *model.API
	out      *output.Change
	code     gocode.Module
	examples *examples.Writer
}

func emit(ctx context.Context, opts *Options, c *config.Config, api *model.API, out *output.Change) error {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return err
	}
	importPath, err := gomodule.Emit(gomodule.Options{
		Dir: dir, Path: cmp.Or(c.Go.Module, "example.com/provider-"+c.Provider.Name), Configured: c.Go.Module != "",
		Checkout: c.Go.RamjetSource, Embedded: opts.Runtime,
	}, out)
	if err != nil {
		return err
	}
	e := &emitter{api: api, out: out, code: gocode.Module{Path: importPath, Emit: out.Emit}, examples: examples.NewWriter(api.Descriptor, api.ByKey())}
	var done atomic.Int64
	return parallel.Each(1+len(api.Kinds), func(i int, scratch *[]byte) error {
		if err := cmp.Or(context.Cause(ctx), out.Err()); err != nil {
			return err
		}
		if i == 0 {
			return e.provider()
		}
		err := e.kind(api.Kinds[i-1], scratch)
		opts.progress(stepEmit, int(done.Add(1)), len(api.Kinds))
		return err
	})
}

// provider emits all that belongs to no one kind.
func (e *emitter) provider() error {
	d := e.api.Descriptor
	for _, r := range shape.Configs(d) {
		e.out.Emit(crd.File(r), crd.Append(nil, d.Name, r))
		e.code.Types(r)
	}
	for name, data := range e.examples.Configs() {
		e.out.Add(name, output.Replaceable, data)
	}
	e.out.Add(manual.IndexFile, output.Replaceable, manual.Index(d))
	e.out.Add(manual.ConfigFile, output.Replaceable, manual.Config(d))
	return errors.Join(
		e.descriptor(schema.DescriptorFile, d), e.hooks(), emitConfigSchema(e.out),
		e.code.Register(d, e.api.Kinds), e.code.Reconcilers(d))
}

// hooks restores the package that the main packages call, if the user has no file there.
func (e *emitter) hooks() error {
	if e.out.Has(gocode.HooksDir + "/*.go") {
		return nil
	}
	const name = gocode.HooksDir + "/hooks.go"
	files, err := render(e.api.Descriptor)
	e.out.Add(name, output.Seed, files[name])
	return err
}

func emitConfigSchema(out *output.Change) error {
	data, err := config.JSONSchema(output.Notice(config.SchemaFile))
	out.Add(config.SchemaFile, output.Replaceable, data)
	return err
}

func (e *emitter) kind(k *schema.Kind, scratch *[]byte) error {
	d := e.api.Descriptor
	var scopes []*shape.Resource
	for _, scope := range schema.Scopes() {
		r := shape.Managed(d, k, scope)
		scopes = append(scopes, r)
		*scratch = crd.Append((*scratch)[:0], d.Name, r)
		e.out.Emit(crd.File(r), *scratch)
		e.out.Add(examples.File(k.Names, scope), output.Replaceable, e.examples.Kind(k, scope, e.api.Pages[model.KeyOf(k.Names)]))
	}
	e.code.Types(scopes...)
	e.out.Add(manual.File(k.Names), output.Replaceable, manual.Kind(d, k))
	return e.descriptor(k.File(), k)
}

func (e *emitter) descriptor(name string, v any) error {
	data, err := json.Marshal(v)
	e.out.Emit(path.Join(schema.DescriptorDir, name), tabulate(data))
	return err
}

// tabulate starts a line for each object in an array of compact JSON. That
// gives a line per field, which reads and diffs well at a third of the size of full indentation.
func tabulate(data []byte) []byte {
	out := make([]byte, 0, len(data)*9/8)
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			out = append(out, c)
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == '{' && i > 0 && data[i-1] != ':':
			out = append(out, '\n')
			for range depth {
				out = append(out, '\t')
			}
		}
		out = append(out, data[i])
	}
	return append(out, '\n')
}
