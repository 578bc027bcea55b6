package generator_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

const network = `
settings:
  endpoint string; token string; config_file string
acme_network:
  id string computed; name string required; arn string readOnly; size number
  timeouts object block; timeouts.create string
acme_server:
  id string computed; name string required; name_prefix string; network_id string required
  key string; note string; logo_file string; labels map(string); port number
  disk list(object) block max=1; disk.size number required; disk.backup_networks set(string)
data.acme_image:
  id string computed; name string required; digest string readOnly
`

const serverCRD = "acme.m.crossplane.io_servers.yaml"

func TestDefaults(t *testing.T) {
	p := newProject(t, network, "")
	result := p.generate()
	if got := len(result.Descriptor.Kinds); got != 2 {
		t.Errorf("got %d kinds, want the two resources and no data source", got)
	}
	checkTypes(t, p.crd(serverCRD).Spec.Versions[0], map[string]string{
		"spec.forProvider.id": "", "status.atProvider.id": "string", "spec.initProvider.namePrefix": "string",
		"spec.forProvider.disk": "object", "spec.forProvider.networkIdRef": "object", "spec.forProvider.networkIdSelector": "object",
		"status.atProvider.networkIdRef": "", "spec.deletionPolicy": "",
	})
	checkTypes(t, p.crd("acme.crossplane.io_networks.yaml").Spec.Versions[0], map[string]string{
		"spec.forProvider.arn": "", "spec.forProvider.timeouts": "", "spec.deletionPolicy": "string",
	})
	if target := p.kind("zz_server.kind.json").Schema.Body.Field("network_id").Reference.Targets[0]; target.Kind != "Network" || target.Path != "" {
		t.Errorf("networkId refers to %+v, want the external name of a Network", target)
	}
	if !result.Descriptor.Config.Field("config_file").ClusterOnly || !p.kind("zz_server.kind.json").Schema.Body.Field("logo_file").MaybeFile {
		t.Error("a tenant may name the controller's files")
	}
}

func TestOverrides(t *testing.T) {
	p := newProject(t, network, `
group: acme.example.org
providerConfig:
  fields: {token: {sensitive: true}}
dataSources:
  acme_image: {group: compute}
resources:
  "*":
    version: v1beta1
    timeouts: {create: 5m, delete: 1m}
    fields: {"*_prefix": {omit: true}}
  acme_network:
    externalName: {field: name, prefix: net/}
  acme_server:
    group: compute
    kind: Machine
    plural: machinery
    externalName: {field: name, template: "{{ .data.acme_image.digest }}/{{ .external_name }}"}
    timeouts: {create: 90m}
    connectionKeys: {address: "{{ .name }}:{{ .port }}"}
    fields:
      key: {sensitive: true}
      note: {name: remark, description: A remark.}
      labels: {statusOnly: true}
      disk: {shape: list}
    references:
      network_id: none
      port: acme_network.size
      note: data.acme_image.digest
      disk.backup_networks: {to: [acme_network.arn, acme_server], ref: backupRefs, prefix: "a b."}
`)
	p.generate()
	crd := p.crd("compute.acme.m.example.org_machinery.yaml")
	checkTypes(t, crd.Spec.Versions[0], map[string]string{
		"spec.forProvider.name": "", "status.atProvider.name": "string",
		"spec.forProvider.namePrefix": "", "status.atProvider.namePrefix": "",
		"spec.forProvider.key": "", "spec.forProvider.keySecretRef": "object", "status.atProvider.key": "",
		"spec.forProvider.remark": "string", "spec.forProvider.remarkRef": "object",
		"spec.forProvider.labels": "", "status.atProvider.labels": "object",
		"spec.forProvider.disk": "array", "spec.forProvider.disk.backupRefs.kind": "string",
		"spec.forProvider.networkIdRef": "", "spec.forProvider.portRef": "object",
	})
	checkTypes(t, p.crd("acme.example.org_providerconfigs.yaml").Spec.Versions[0], map[string]string{
		"spec.config.token": "", "spec.config.tokenSecretRef.namespace": "string",
	})
	checkTypes(t, p.crd("compute.acme.example.org_imagelookups.yaml").Spec.Versions[0], map[string]string{
		"spec.forProvider.name": "string", "spec.initProvider": "", "status.atProvider.digest": "string",
	})
	k := p.kind("compute/zz_machine.kind.json")
	if k.Version != "v1beta1" || k.Timeouts != (schema.Timeouts{Create: "90m", Delete: "1m"}) || k.ConnectionKeys["address"] == "" || k.Lookups["acme_image"] == nil {
		t.Errorf("the descriptor is %+v", k)
	}
	if again := p.generate(); len(again.Written) > 0 || len(again.Report.Changes) > 0 {
		t.Errorf("a second run wrote %v and found %v", again.Written, again.Report.Changes)
	}
}

func TestMistakesChangeNothing(t *testing.T) {
	p := newProject(t, network, "")
	p.generate()
	for config, want := range map[string]string{
		"include: [acme_sever]":      "ramjet.yaml:2: acme_sever matches no resource type; did you mean acme_server?",
		"exclude: ['*']":             "leave no resource type",
		"resources: {'acme_x*': {}}": "acme_x* matches no resource type",
		"dataSources: {acme_img: }":  "acme_img matches no data source",
		"docs: nowhere":              "docs: open",
		"resources:\n  acme_server:\n    fields:\n      networkId: {omit: true}":       "ramjet.yaml:5: networkId matches no field of acme_server; did you mean network_id?",
		"resources: {acme_server: {fields: {name: {omit: true}}}}":                     "acme_server.name is required",
		"resources: {acme_server: {fields: {key: {name: port}, note: {name: port}}}}":  "cannot have the name port",
		"resources: {acme_server: {fields: {disk: {type: string}}}}":                   "cannot have type string",
		"resources: {acme_server: {kind: Network}}\n":                                  "both need the name",
		"resources: {acme_server: {group: internal}}":                                  "the group cannot be internal",
		"resources: {acme_server: {alsoServe: v1}}":                                    "cannot serve v1",
		"resources: {acme_server: {externalName: {field: nam}}}":                       "did you mean name?",
		"resources: {acme_server: {externalName: {prefix: a}}}":                        "prefix needs a field",
		"resources: {acme_server: {externalName: {template: '{{ .parameters.x }}'}}}":  "there is no field x",
		"resources: {acme_server: {connectionKeys: {'a b': x}}}":                       "cannot be a key of a Secret",
		"resources: {acme_server: {references: {note: acme_network.ar}}}":              "did you mean arn?",
		"resources: {acme_server: {references: {labels: acme_network}}}":               "labels cannot have a reference",
		"resources: {acme_server: {references: {note: acme_network.timeouts.create}}}": "must be in status.atProvider",
		"go: {ramjetSource: nowhere}":                                                  "pass --ramjet-source DIR",
	} {
		p.configure(config)
		before := p.files()
		if _, err := p.try(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want one with %q", config, err, want)
		}
		if diff := cmp.Diff(before, p.files()); diff != "" {
			t.Fatalf("%s changed the project:\n%s", config, diff)
		}
	}
}

func TestTypeNameMustBeAnIdentifier(t *testing.T) {
	p := newProject(t, network, "")
	p.schema.Resources["acme_a\n*/ b.c"] = &schema.Resource{Body: schema.ObjectOf()}
	_, err := p.try()
	wantError(t, err, "no Terraform identifier")
}

func TestRegeneratingKeepsTheUsersFiles(t *testing.T) {
	p := newProject(t, network, "")
	p.generate()
	mine := map[string]string{
		"hooks/hooks.go":                       "package hooks // Mine.\n",
		"apis/namespaced/v1alpha1/zz_extra.go": "package v1alpha1\n",
		"examples/namespaced/network.yaml":     "# My own example.\n",
		"examples/namespaced/copy.yaml":        p.read("examples/namespaced/server.yaml"),
		"package/crds/kustomization.yaml":      "resources: []\n",
	}
	for name, content := range mine {
		p.write(name, content)
	}
	p.configure("exclude: [acme_server]")
	p.generate()
	files := p.files()
	for name, content := range files {
		if strings.Contains(name, "server") {
			t.Errorf("%s is left behind", name)
		}
		if want, ok := mine[name]; ok && content == want {
			delete(mine, name)
		}
	}
	if len(mine) > 0 {
		t.Errorf("lost or changed: %v", mine)
	}

	p.write("package/crds/"+serverCRD, "mine")
	p.configure("")
	before := p.files()
	_, err := p.try()
	wantError(t, err, serverCRD+" is in the place of a generated file")
	if diff := cmp.Diff(before, p.files()); diff != "" {
		t.Errorf("the failed run changed the project:\n%s", diff)
	}
}

func TestDryRunFindsStaleFiles(t *testing.T) {
	p := newProject(t, network, "")
	p.generate()
	const edited, deleted, windows = "package/crds/" + serverCRD, "cmd/provider/zz_main.go", "ramjet.lock"
	p.write(edited, p.read(edited)+"# Edited.\n")
	p.write(windows, strings.ReplaceAll(p.read(windows), "\n", "\r\n"))
	must(t, os.Remove(filepath.Join(p.dir, deleted)))
	before := p.files()
	result := testenv.Must(generator.Generate(t.Context(), p.options(), true))(t)
	if want := []string{deleted, edited}; !slices.Equal(result.Written, want) {
		t.Errorf("stale: %v, want %v", result.Written, want)
	}
	if diff := cmp.Diff(before, p.files()); diff != "" {
		t.Errorf("the dry run changed the project:\n%s", diff)
	}
}

func TestCancellingChangesNothing(t *testing.T) {
	p := newProject(t, network, "")
	before := p.files()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := p.options()
	opts.Progress = func(_ string, done, _ int) {
		if done > 0 {
			cancel()
		}
	}
	if _, err := generator.Generate(ctx, opts, false); !errors.Is(err, context.Canceled) {
		t.Fatalf("got the error %v", err)
	}
	if diff := cmp.Diff(before, p.files()); diff != "" {
		t.Errorf("the project changed:\n%s", diff)
	}
}

func TestOutputIsDeterministic(t *testing.T) {
	first, second := newProject(t, everything, everythingConfig), newProject(t, everything, everythingConfig)
	first.generate()
	second.generate()
	second.generate() // With a lock.
	if diff := cmp.Diff(first.files(), second.files()); diff != "" {
		t.Error(diff)
	}
}

func TestLockPinsWhatTheRulesWouldChange(t *testing.T) {
	p := newProject(t, network, "")
	p.generate()
	// As if an earlier Ramjet had had other rules.
	p.write("ramjet.lock", strings.NewReplacer(
		"kind: Server", "group: old\n    kind: Host", "plural: servers", "plural: hostes",
		"note: note string", "note: notE string ref=noteLink selector=noteMatch to=acme_network.arn",
		"list(object) single", "list(object)",
	).Replace(p.read("ramjet.lock")))
	if result := p.generate(); len(result.Report.Changes) > 0 {
		t.Errorf("the API changed: %+v", result.Report.Changes)
	}
	checkTypes(t, p.crd("old.acme.m.crossplane.io_hostes.yaml").Spec.Versions[0], map[string]string{
		"spec.forProvider.notE": "string", "spec.forProvider.noteLink": "object", "spec.forProvider.disk": "array",
	})
}

func TestUnmarkedCredentialsStayOutOfStatus(t *testing.T) {
	const key = "acme_key:; id string readOnly; secret string; secret_key string readOnly; password string readOnly; login object readOnly; login.token string readOnly"
	p := newProject(t, key, "resources: {acme_key: {fields: {password: {sensitive: false}}}}")
	p.generate()
	checkTypes(t, p.crd("acme.m.crossplane.io_keys.yaml").Spec.Versions[0], map[string]string{
		"status.atProvider.secretKey": "", "status.atProvider.login.token": "", "status.atProvider.password": "string", "spec.forProvider.secret": "string",
	})
}

func TestGrowingProviderKeepsItsNames(t *testing.T) {
	p := newProject(t, "acme_a_one:; acme_a_two:", "")
	before := p.generate().Descriptor.Kinds
	for i := range 200 {
		p.schema.Resources[fmt.Sprintf("acme_%c_thing%d", 'a'+i%5, i)] = &schema.Resource{Body: schema.ObjectOf()}
	}
	p.configure("include: ['acme_a_*']")
	result := p.generate()
	for _, was := range before {
		if !slices.ContainsFunc(result.Descriptor.Kinds, func(n schema.Names) bool { n.Package = ""; return n == was }) {
			t.Errorf("%+v is gone", was)
		}
	}
}

func TestReferenceKeepsItsValueWhenTheExternalNameChanges(t *testing.T) {
	p := newProject(t, network, "")
	p.generate()
	p.configure("resources: {acme_network: {externalName: {field: name}}}")
	p.generate()
	if target := p.kind("zz_server.kind.json").Schema.Body.Field("network_id").Reference.Targets[0]; target.Path != "id" {
		t.Errorf("networkId takes %q of a Network, want id", target.Path)
	}
}

func TestFamily(t *testing.T) {
	p := newProject(t, network, "package: {family: true}\nresources: {acme_server: {group: compute}}")
	var packages []string
	for _, k := range p.generate().Descriptor.Kinds {
		packages = append(packages, k.Package)
	}
	if want := []string{"provider-acme", "provider-acme-compute"}; !slices.Equal(packages, want) {
		t.Errorf("the packages are %v, want %v", packages, want)
	}
	member, config := p.read("cmd/family/provider-acme-compute/zz_main.go"), p.read("cmd/family/provider-family-acme/zz_main.go")
	if !strings.Contains(member, "OmitConfigs: true") || strings.Contains(member, "reconcilers.RamjetKinds") || strings.Contains(config, "Kinds") {
		t.Errorf("the members do not share the work:\n%s\n%s", member, config)
	}
}

func TestInit(t *testing.T) {
	p := &project{t: t, dir: filepath.Join(t.TempDir(), "new"), schema: parseSchema(network)}
	start := func(group string) error {
		_, err := generator.Init(t.Context(), p.options(), generator.Provider{Schema: "my #1: schema.json"}, group)
		return err
	}
	wantError(t, start("Not a domain"), "not a lower-case domain name")
	if _, err := os.Stat(p.dir); err == nil {
		t.Error("the failed init made the folder")
	}
	p.write("README.md", "Mine.")
	must(t, start("cloud.example.org"))
	wantError(t, start(""), "already exists")
	files := p.files()
	for _, name := range []string{"Makefile", ".gitignore", ".github/workflows/ci.yaml", ".github/workflows/bump.yaml", "hooks/hooks.go"} {
		if files[name] == "" {
			t.Errorf("%s is missing", name)
		}
	}
	req := testenv.Must(generator.Open(t.Context(), p.dir))(t)
	if files["README.md"] != "Mine." || req.Provider != (generator.Provider{Name: "acme", Schema: "my #1: schema.json"}) {
		t.Errorf("the README is %q and the provider %+v", files["README.md"], req.Provider)
	}
	if d := p.generate().Descriptor; d.Root != "cloud.example.org" || d.NamespacedRoot != "cloud.m.example.org" {
		t.Errorf("the groups are %s and %s", d.Root, d.NamespacedRoot)
	}
}
