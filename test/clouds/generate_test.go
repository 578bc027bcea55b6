package clouds

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

// resourceCounts holds the number of resource types of each provider.
var resourceCounts = map[string]int{
	"aws": 1659, "azuread": 54, "azurerm": 1132, "dns": 8, "docker": 11, "google": 1242,
	"grafana": 103, "helm": 1, "keycloak": 100, "kubernetes": 81, "local": 2, "oci": 936,
	"postgresql": 15, "random": 10, "restapi": 1, "time": 4, "tls": 4, "vault": 188,
}

func TestProviders(t *testing.T) {
	cluster := testenv.NewCluster(t, testenv.ClusterOptions{})
	providers := []string{"helm"}
	if testenv.FullSize() {
		providers = slices.SortedFunc(maps.Keys(resourceCounts), func(a, b string) int { return cmp.Compare(resourceCounts[a], resourceCounts[b]) })
	}
	// Go's cache goes by path, so with one folder for all it compiles the runtime's copy once.
	p := project(filepath.Join(t.TempDir(), "provider"))
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			count := resourceCounts[provider]
			must(t, os.RemoveAll(string(p)))
			p.generate(t, provider)
			if got := len(p.descriptor(t).Kinds); got != count {
				t.Errorf("got %d kinds, want %d", got, count)
			}
			t.Run("gofmt", func(t *testing.T) {
				if out := testenv.Must(testenv.Run(exec.Command("gofmt", "-l", string(p))))(t).Stdout; out != "" {
					t.Errorf("gofmt would change:\n%s", out)
				}
			})
			t.Run("compile", func(t *testing.T) {
				// This compiles every package, but neither optimizes nor links, which takes most of a build.
				cmd := exec.Command("go", "list", "-export", "-tags=family", "-gcflags=-N -l -dwarf=false", "./...")
				cmd.Dir, cmd.Env = string(p), append(os.Environ(), "GOGC=400")
				testenv.Must(testenv.Run(cmd))(t)
			})
			t.Run("crds", func(t *testing.T) { checkCRDs(t, cluster, p.crds(t, "*.yaml"), count) })
		})
	}
}

// checkCRDs submits every CRD as a dry run, and really installs the largest.
func checkCRDs(t *testing.T, cluster *testenv.Cluster, files []string, kinds int) {
	const configCRDs, largest = 5, 4
	if want := 2*kinds + configCRDs; len(files) != want {
		t.Fatalf("got %d CRDs, want %d", len(files), want)
	}
	config := rest.CopyConfig(cluster.Config)
	config.ContentType = runtime.ContentTypeProtobuf // The API server's cheapest form.
	api := testenv.Must(apiextensions.NewForConfig(config))(t).RESTClient()
	sizes := map[string]int{}
	var group errgroup.Group
	group.SetLimit(2)
	for _, file := range files {
		data := testenv.Must(os.ReadFile(file))(t)
		sizes[file] = len(data)
		group.Go(func() error {
			if err := submit(t.Context(), api, data); err != nil {
				t.Errorf("%s: %.1000v", filepath.Base(file), err)
			}
			return nil
		})
	}
	must(t, group.Wait())
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	if sizes[files[0]] > 1<<20 {
		t.Errorf("%s has %d bytes", files[0], sizes[files[0]])
	}
	must(t, cluster.InstallCRDs(files[:largest]...))
	t.Logf("%d CRDs; the largest is %s with %d bytes", len(files), filepath.Base(files[0]), sizes[files[0]])
}

func submit(ctx context.Context, api rest.Interface, data []byte) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict(data, crd); err != nil {
		return err
	}
	return api.Post().Resource("customresourcedefinitions").Param("dryRun", "All").Body(crd).Do(ctx).Error()
}

// examples returns the objects of the project's examples for a scope.
func (p project) examples(t *testing.T, scope schema.Scope) []*object {
	var objects []*object
	must(t, filepath.WalkDir(p.file("examples", scope.String()), func(path string, e os.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			objects = append(objects, parse(t, string(testenv.Must(os.ReadFile(path))(t)))...)
		}
		return err
	}))
	return objects
}

func TestExamplesAreAccepted(t *testing.T) {
	providers := []string{"tls", "helm"}
	if testenv.FullSize() {
		providers = append(providers, "azuread", "dns", "docker", "grafana", "keycloak", "kubernetes", "local", "postgresql", "restapi", "vault")
	}
	cluster := testenv.NewCluster(t, testenv.ClusterOptions{})
	create(t, cluster, parse(t, "{apiVersion: v1, kind: Namespace, metadata: {name: crossplane-system}}")...)
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			p := newProject(t, provider)
			objects := slices.Concat(p.examples(t, schema.Namespaced), p.examples(t, schema.Cluster))
			if len(objects) < 2*resourceCounts[provider] {
				t.Fatalf("got only %d examples", len(objects))
			}
			p.installFor(t, cluster, objects)
			must(t, errors.Join(dryRun(t, cluster, objects)...))
		})
	}
}

// Fault case G9: no page stops generation, however it is written.
func TestDocsFolder(t *testing.T) {
	p := newProject(t, "keycloak")
	must(t, os.MkdirAll(p.file("upstream", "resources"), 0o700))
	for name, page := range map[string]string{
		"realm.md": "",
		"role.md":  "```hcl\nresource \"keycloak_role\" \"r\" {\n```\n",
		"group.md": "Manages a group.\n\n```hcl\nresource \"keycloak_realm\" \"shop\" {\n realm = \"shop\"\n}\n" +
			"resource \"keycloak_group\" \"staff\" {\n realm_id = keycloak_realm.shop.id\n name = \"Staff\"\n}\n```\n\n" +
			"## Argument Reference\n\n- `name` - (Required) What members call the group.\n",
	} {
		must(t, os.WriteFile(p.file("upstream", "resources", name), []byte(page), 0o600))
	}
	must(t, os.WriteFile(p.file("ramjet.yaml"), []byte(p.read(t, "ramjet.yaml")+"\ndocs: upstream\n"), 0o600))
	warnings := ramjet(t, "generate", string(p)).Stderr

	for file, want := range map[string]string{
		"package/crds/keycloak.m.crossplane.io_groups.yaml": "What members call the group.",
		"docs/reference/group.md":                           "What members call the group.",
		"examples/namespaced/group.yaml":                    "name: Staff\n    realmIdRef:\n      name: shop\n",
		"examples/namespaced/role.yaml":                     "name: example",
	} {
		if !strings.Contains(p.read(t, file), want) {
			t.Errorf("%s lacks %q", file, want)
		}
	}
	if !strings.Contains(warnings, "realm.md") || !strings.Contains(warnings, "role.md") || strings.Contains(warnings, "group.md") {
		t.Errorf("want warnings for realm.md and role.md alone, got:\n%s", warnings)
	}
}
