package generator_test

import (
	"go/format"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet"
	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

// everything has each type, trait and awkward name that a schema can have.
const everything = `
settings:
  host string required; token string sensitive; proxy list(object) block max=1; proxy.headers map(string) sensitive
acme_network: deprecated
  id number readOnly; arn string readOnly
acme_thing:
  id string computed; name string required forceNew; namespace string required; if bool; type string; func string
  3d_secure bool required; a_1 string; a1 string; _ string; größe number; api_version string; deep_copy string
  count number integer default=3; zone string conflicts=zone_id; zone_id string conflicts=zone; old string deprecated
  network_id string required; network_id_ref string; peers set(string); matrix list(list(number)); groups map(set(string))
  manifest dynamic required; values list(dynamic); pair tuple; empty object
  password string required sensitive; pin number sensitive; keys list(string) sensitive; env map(string) sensitive
  seed string writeOnly; login object sensitive; login.user string; issued string readOnly sensitive
  rule set(object) block min=1 max=10 required; rule.port number required; rule.network_id string; rule.pin number sensitive
  rule.match list(object) block; rule.match.key string required
  spec list(object) block max=1; spec.size number required forceNew; spec.list object; spec.list.x string
  status map(object); status.x string; source object; source.x string; target object; target.x string
acme_thing_list:
acme_things:
acme_thing_spec:
acme_test:
acme_linux:
acme_3d:
acme_ramjet_kinds:
acme_provider_config:
acme_versioned:
  id string computed; size string; box list(object) block max=1; box.network_id string
data.acme_thing:
  id string; name string required
`

const everythingConfig = `
package: {family: true}
dataSources: {"*": {}}
resources:
  acme_network: {group: type}
  acme_linux: {group: runtime}
  acme_test: {group: my-hooks}
  acme_thing:
    references: {peers: [acme_network.arn, acme_thing]}
`

// hostileText must stay text in Go comments, markers and YAML.
var hostileText = []string{
	"Ends a comment */ and\nstarts a line\r\n\t+kubebuilder:validation:Required", "+optional", "TODO: later", "--- rule",
	"`` quoted '' \"twice\" \\ # not: a comment", "${file(\"x\")} {{ .x }} %s \x00\x1b\u2028\ufeff\xff é 日本 a\u200db", "yes", "1e3", "- item", "go:build ignore",
}

// TestOutput generates a provider outside the checkout, and hands it to each tool that has to take it.
func TestOutput(t *testing.T) {
	p := newProject(t, everything, everythingConfig)
	p.generate()
	p.schema = parseSchema(strings.Replace(everything, "size string; box list(object) block max=1", "size number; box list(object) block", 1))
	thing := p.schema.Resources["acme_thing"]
	thing.Description = strings.Join(hostileText, "\n")
	for i, f := range thing.Body.Fields {
		f.Description = hostileText[i%len(hostileText)]
	}
	p.configure(everythingConfig + "  acme_versioned: {version: v1beta1, alsoServe: v1alpha1}\n")
	opts := p.options()
	opts.Runtime = ramjet.Source
	testenv.Must(generator.Generate(t.Context(), opts, false))(t)

	t.Run("gofmt", func(t *testing.T) {
		for name, content := range p.files() {
			if strings.HasSuffix(name, ".go") {
				if diff := cmp.Diff(content, string(testenv.Must(format.Source([]byte(content)))(t))); diff != "" {
					t.Errorf("%s:\n%s", name, diff)
				}
			}
		}
	})
	t.Run("compiler", func(t *testing.T) {
		p.write("hooks/interfaces.go", interfaceChecks)
		// This compiles every package and links none.
		build := exec.Command("go", "list", "-export", "-tags=family", "./...")
		build.Dir = p.dir
		testenv.Must(testenv.Run(build))(t)
	})
	t.Run("controller-tools", func(t *testing.T) { checkParity(t, p) })
	t.Run("API server", func(t *testing.T) {
		cluster := testenv.NewCluster(t, testenv.ClusterOptions{})
		crds := testenv.Must(filepath.Glob(filepath.Join(p.dir, "package/crds/*")))(t)
		must(t, cluster.InstallCRDs(crds...))
		checkAdmission(t, cluster, p.kind("zz_thing.kind.json"))
	})
}

const interfaceChecks = `package hooks

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"

	cluster "example.com/provider-acme/apis/cluster/v1alpha1"
	namespaced "example.com/provider-acme/apis/namespaced/v1alpha1"
	configs "example.com/provider-acme/apis/namespaced/v1beta1"
)

var (
	_ resource.ModernManaged  = &namespaced.Thing{}
	_ resource.LegacyManaged  = &cluster.Thing{}
	_ resource.ProviderConfig = &configs.ClusterProviderConfig{}
)
`

// checkParity requires that controller-tools derives the generated CRDs from the generated Go.
func checkParity(t *testing.T, p *project) {
	t.Chdir(p.dir)
	derived := &project{t: t, dir: t.TempDir()}
	var g genall.Generator = crd.Generator{}
	rt := testenv.Must(genall.Generators{&g}.ForRoots("./apis/..."))(t)
	rt.OutputRules.Default = genall.OutputToDirectory(filepath.Join(derived.dir, "package/crds"))
	var complaints strings.Builder
	if rt.ErrorWriter = &complaints; rt.Run() {
		t.Fatalf("controller-tools failed: %s", &complaints)
	}
	files := func(p *project) []string {
		return testenv.Must(filepath.Glob(filepath.Join(p.dir, "package/crds/*")))(t)
	}
	if got, want := len(files(p)), len(files(derived)); got != want || got == 0 {
		t.Errorf("got %d CRDs, and controller-tools %d", got, want)
	}
	for _, file := range files(p) {
		got, want := p.crd(filepath.Base(file)), derived.crd(filepath.Base(file))
		// No marker describes conversion.
		got.Spec.Conversion = nil
		delete(want.Annotations, "controller-gen.kubebuilder.io/version")
		if diff := cmp.Diff(want.Spec, got.Spec); diff != "" || got.Annotations[schema.ResourceAnnotation] != want.Annotations[schema.ResourceAnnotation] {
			t.Errorf("%s differs from what controller-tools derives, or has another annotation:\n%s", got.Name, diff)
		}
	}
}

func checkAdmission(t *testing.T, cluster *testenv.Cluster, k *schema.Kind) {
	const valid = `name: a, namespace: b, networkId: c, passwordSecretRef: {name: s, key: k}, rule: [{port: 1}]`
	without := func(text string) string { return strings.Replace(valid, text, "", 1) }
	object := func(spec string) *unstructured.Unstructured {
		o := &unstructured.Unstructured{}
		must(t, yaml.Unmarshal([]byte("{apiVersion: acme.m.crossplane.io/v1alpha1, kind: "+k.Kind+", metadata: {name: a, namespace: default}, spec: {"+spec+"}}"), o))
		return o
	}
	check := func(spec string, err error, want string) {
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want %q", spec, err, want)
		}
	}
	for spec, want := range map[string]string{
		"forProvider: {" + valid + ", manifest: [1, a, {b: [null, true]}], count: 9007199254740993}": "",
		"forProvider: {}, managementPolicies: [Observe]":                                             "",
		"forProvider: {}, managementPolicies: [Observe, Delete, LateInitialize, Update]":             "spec.forProvider.name is a required parameter",
		"forProvider: {" + without("namespace: b,") + "}":                                            "spec.forProvider.namespace is a required parameter",
		"forProvider: {" + without("name: a,") + "}, initProvider: {name: a}":                        "",
		"forProvider: {" + without("networkId: c,") + ", networkIdSelector: {}}":                     "",
		"forProvider: {" + without("passwordSecretRef: {name: s, key: k},") + "}":                    "spec.forProvider.passwordSecretRef is a required parameter",
		"forProvider: {" + without("port: 1") + "}":                                                  "spec.forProvider.rule[*].port is a required parameter",
		"forProvider: {" + without("{port: 1}") + "}":                                                "should have at least 1 items",
		"forProvider: {" + valid + ", spec: {}}":                                                     "spec.forProvider.spec.size is a required parameter",
		"forProvider: {" + valid + ", peers: [a, a]}":                                                "Duplicate value",
		"forProvider: {" + valid + ", count: 1.5}":                                                   "must be of type integer",
		"forProvider: {" + valid + ", zone: a, zoneId: b}":                                           "spec.forProvider.zone conflicts with spec.forProvider.zoneId",
		"forProvider: {" + valid + ", password: a}":                                                  `unknown field "spec.forProvider.password"`,

		"forProvider: {" + without("name: a,") + "}, valuesFrom: [{toField: name, configMapKeyRef: {name: m, key: k}}]": "",
	} {
		check(spec, cluster.Client.Create(t.Context(), object(spec), client.DryRunAll, client.FieldValidation("Strict")), want)
	}

	stored := object("forProvider: {" + valid + "}")
	must(t, cluster.Client.Create(t.Context(), stored))
	renamed := "forProvider: {name: z, " + without("name: a,") + "}"
	for spec, want := range map[string]string{
		renamed: "spec.forProvider.name is immutable",
		renamed + ", lifecycle: {replacement: Allow}": "",
	} {
		o := object(spec)
		o.SetResourceVersion(stored.GetResourceVersion())
		check(spec, cluster.Client.Update(t.Context(), o, client.DryRunAll), want)
	}
}
