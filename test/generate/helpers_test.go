package generate

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "ramjet-cache-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	if err := os.Setenv("RAMJET_CACHE_DIR", cache); err != nil {
		panic(err)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// exits runs ramjet and requires an exit code.
func exits(t *testing.T, code int, args ...string) testenv.Result {
	t.Helper()
	result, err := testenv.Run(exec.Command(testenv.Must(testenv.Ramjet())(t), args...))
	if result.ExitCode != code || code == 0 && err != nil {
		t.Fatalf("ramjet %s exits with %d, want %d: %v", strings.Join(args, " "), result.ExitCode, code, err)
	}
	return result
}

func binary(t *testing.T, provider string) string {
	t.Helper()
	if name, version, ok := strings.Cut(provider, "@"); ok {
		return testenv.Must(testenv.ProviderVersion(name, version))(t)
	}
	return testenv.Must(testenv.Provider(provider))(t)
}

// newProject generates NAME or NAME@VERSION, and returns the folder.
func newProject(t *testing.T, provider string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a project")
	exits(t, 0, "init", dir, "--binary", binary(t, provider))
	exits(t, 0, "generate", dir)
	return dir
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	return string(testenv.Must(os.ReadFile(filepath.Join(path...)))(t))
}

func write(t *testing.T, file, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(t, os.WriteFile(file, []byte(content), 0o755))
	return file
}

func configure(t *testing.T, dir, more string) {
	t.Helper()
	write(t, filepath.Join(dir, "ramjet.yaml"), read(t, dir, "ramjet.yaml")+more+"\n")
}

// snapshot returns a hash of each file.
func snapshot(t *testing.T, dir string) map[string][sha256.Size]byte {
	t.Helper()
	files := map[string][sha256.Size]byte{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = sha256.Sum256([]byte(read(t, dir, name)))
		}
		return err
	}))
	return files
}

func readCRD(t *testing.T, file string) *extv1.CustomResourceDefinition {
	t.Helper()
	var crd extv1.CustomResourceDefinition
	must(t, yaml.Unmarshal([]byte(read(t, file)), &crd))
	return &crd
}

// flatten returns every schema below the root of a CRD's first version by its path. Items and map values have the step *.
func flatten(crd *extv1.CustomResourceDefinition) map[string]*extv1.JSONSchemaProps {
	all := map[string]*extv1.JSONSchemaProps{}
	var visit func(path string, s *extv1.JSONSchemaProps)
	visit = func(path string, s *extv1.JSONSchemaProps) {
		all[strings.TrimPrefix(path, ".")] = s
		for name, inner := range s.Properties {
			visit(path+"."+name, &inner)
		}
		if s.Items != nil {
			visit(path+".*", s.Items.Schema)
		}
		if s.AdditionalProperties != nil {
			visit(path+".*", s.AdditionalProperties.Schema)
		}
	}
	visit("", crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
	return all
}
