package generator_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

// parseSchema builds a provider from lines of text. A line is either a
// heading (TYPE:, data.TYPE: or settings:) or a field: its dotted path, its
// type, such as list(object), and its traits. Semicolons separate lines too.
func parseSchema(text string) *schema.Provider {
	p := &schema.Provider{Config: schema.ObjectOf(), Resources: map[string]*schema.Resource{}, DataSources: map[string]*schema.Resource{}}
	var body *schema.Type
	for line := range strings.Lines(strings.ReplaceAll(text, ";", "\n")) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		name, isHeading := strings.CutSuffix(words[0], ":")
		if !isHeading {
			addField(body, words)
			continue
		}
		r := &schema.Resource{Body: schema.ObjectOf(), Deprecated: len(words) > 1}
		if body = r.Body; name == "settings" {
			p.Config = body
		} else if source, ok := strings.CutPrefix(name, "data."); ok {
			p.DataSources[source] = r
		} else {
			p.Resources[name] = r
		}
	}
	return p
}

func addField(body *schema.Type, words []string) {
	dot := strings.LastIndexByte(words[0], '.')
	if dot >= 0 {
		body = body.Find(words[0][:dot]).Innermost()
	}
	f := &schema.Field{Name: words[0][dot+1:], Optional: true}
	t := &f.Type
	for i, kind := range strings.Split(strings.TrimRight(words[1], ")"), "(") {
		if i > 0 {
			t.Elem = &schema.Type{}
			t = t.Elem
		}
		t.Kind = schema.TypeKind(kind)
	}
	for _, word := range words[2:] {
		addTrait(f, word)
	}
	*body = *schema.ObjectOf(append(body.Fields, f)...)
}

func addTrait(f *schema.Field, word string) {
	trait, value, _ := strings.Cut(word, "=")
	n, _ := strconv.Atoi(value)
	hints := func() *schema.Hints {
		if f.Hints == nil {
			f.Hints = &schema.Hints{}
		}
		return f.Hints
	}
	map[string]func(){
		"required":   func() { f.Required, f.Optional = true, false },
		"computed":   func() { f.Computed = true },
		"readOnly":   func() { f.Computed, f.Optional = true, false },
		"sensitive":  func() { f.Sensitive = true },
		"writeOnly":  func() { f.WriteOnly = true },
		"deprecated": func() { f.Deprecated = true },
		"block":      func() { f.Form = schema.Block },
		"min":        func() { f.MinItems = n },
		"max":        func() { f.MaxItems = n },
		"integer":    func() { hints().Integer = true },
		"forceNew":   func() { hints().ForceNew = true },
		"default":    func() { hints().Default = []byte(value) },
		"conflicts":  func() { hints().ConflictsWith = []string{value} },
	}[trait]()
}

// A project is a folder for the provider acme, whose schema the test can change.
type project struct {
	t      *testing.T
	dir    string
	schema *schema.Provider
}

// tinyRuntime stands for Ramjet's source where nothing is compiled.
var tinyRuntime = fstest.MapFS{
	"go.mod":         {Data: []byte("module github.com/ramjet-io/ramjet\n\ngo 1.26\n")},
	"go.sum":         {},
	"LICENSE":        {},
	"runtime/run.go": {Data: []byte("package runtime\n")},
}

const configHead = "provider: {name: acme, schema: unused}\n"

func newProject(t *testing.T, schemaText, config string) *project {
	p := &project{t: t, dir: t.TempDir(), schema: parseSchema(schemaText)}
	p.configure(config)
	return p
}

func (p *project) configure(config string) { p.write("ramjet.yaml", configHead+config) }

func (p *project) options() generator.Options {
	return generator.Options{Dir: p.dir, Runtime: tinyRuntime, Load: func(_ context.Context, req generator.Request) (*generator.Upstream, error) {
		return &generator.Upstream{Schema: p.schema, Provider: req.Provider}, nil
	}}
}

func (p *project) try() (*generator.Result, error) {
	return generator.Generate(p.t.Context(), p.options(), false)
}

func (p *project) generate() *generator.Result {
	p.t.Helper()
	return testenv.Must(p.try())(p.t)
}

func (p *project) write(name, content string) {
	p.t.Helper()
	file := filepath.Join(p.dir, name)
	must(p.t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(p.t, os.WriteFile(file, []byte(content), 0o644))
}

func (p *project) read(name string) string {
	p.t.Helper()
	return string(testenv.Must(os.ReadFile(filepath.Join(p.dir, name)))(p.t))
}

// files returns the content of every file, and an empty string for every folder.
func (p *project) files() map[string]string {
	p.t.Helper()
	files := map[string]string{}
	must(p.t, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if files[name] = ""; err == nil && !entry.IsDir() {
			files[name] = p.read(name)
		}
		return err
	}))
	return files
}

func (p *project) crd(file string) *extv1.CustomResourceDefinition {
	p.t.Helper()
	var crd extv1.CustomResourceDefinition
	must(p.t, yaml.UnmarshalStrict([]byte(p.read("package/crds/"+file)), &crd))
	return &crd
}

func (p *project) kind(file string) *schema.Kind {
	p.t.Helper()
	return testenv.Must(schema.DecodeKind([]byte(p.read("reconcilers/" + file))))(p.t)
}

// property returns the schema at a dotted path, looking through arrays, or nil.
func property(version extv1.CustomResourceDefinitionVersion, path string) *extv1.JSONSchemaProps {
	s := version.Schema.OpenAPIV3Schema
	for name := range strings.SplitSeq(path, ".") {
		for s.Items != nil {
			s = s.Items.Schema
		}
		inner, ok := s.Properties[name]
		if !ok {
			return nil
		}
		s = &inner
	}
	return s
}

// checkTypes checks the type at each path of a version, where "" means that there is no such property.
func checkTypes(t *testing.T, version extv1.CustomResourceDefinitionVersion, want map[string]string) {
	t.Helper()
	for path, want := range want {
		got := ""
		if s := property(version, path); s != nil {
			got = s.Type
		}
		if got != want {
			t.Errorf("%s of %s has the type %q, want %q", path, version.Name, got, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}
