package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

// A gadgetBump is a live item of the gadget provider's first release, and the binary of its second.
// That renames title, turns versioning from a list into an object, and makes size a number.
type gadgetBump struct {
	*rig.Rig
	api    *testenv.RESTAPI
	item   *rig.Object
	second string
}

const (
	firstParameters = `{"name":"a","size":"5","title":"first","versioning":[{"enabled":true}]}`
	firstManifest   = "spec: {forProvider: " + firstParameters + "}"
	renameTitle     = "    fields:\n      display_name: {renamedFrom: title}\n"
)

func newGadgetBump(t *testing.T, binaries string) gadgetBump {
	t.Parallel()
	g := gadgetBump{api: testenv.NewRESTAPI(t), second: binaries + "_v2.0.0"}
	g.Rig = rig.New(t, rig.Options{Provider: "gadget", Binary: binaries + "_v1.0.0", Settings: gadgetSettings(g.api)})
	g.item = g.Object(schema.Namespaced, "gadget_item", "a").Apply(firstManifest).Ready()
	g.api.Forget()
	return g
}

// backend returns some fields of the item in the API, as JSON.
func (g gadgetBump) backend(fields ...string) string {
	var values []any
	for _, field := range fields {
		values = append(values, g.api.Objects()[g.item.Get().ExternalName()][field])
	}
	return string(testenv.Must(json.Marshal(values))(g.T))
}

func (g gadgetBump) writes() int {
	return g.api.Count(func(c *testenv.Call) bool { return c.Method != http.MethodGet })
}

func inVersion(o *rig.Object, version string) *rig.Object {
	other := *o
	other.APIVersion = filepath.Dir(o.APIVersion) + "/" + version
	return &other
}

func crdOf(r *rig.Rig, o *rig.Object) *apiextensionsv1.CustomResourceDefinition {
	r.T.Helper()
	var crd apiextensionsv1.CustomResourceDefinition
	name := strings.ToLower(o.Kind) + "s." + filepath.Dir(o.APIVersion)
	if err := r.Cluster.Client.Get(r.T.Context(), client.ObjectKey{Name: name}, &crd); err != nil {
		r.T.Fatal(err)
	}
	return &crd
}

func awaitMigration(r *rig.Rig, o *rig.Object, version string) {
	r.T.Helper()
	testenv.Eventually(r.T, func() error {
		if stored := crdOf(r, o).Status.StoredVersions; !slices.Equal(stored, []string{version}) {
			return fmt.Errorf("the stored versions are %v", stored)
		}
		return nil
	})
}

// listed lists o's kind in o's version, and returns the one object.
func listed(r *rig.Rig, o *rig.Object) rig.Snapshot {
	r.T.Helper()
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": o.APIVersion, "kind": o.Kind + "List"}}
	testenv.Eventually(r.T, func() error { return r.Cluster.Client.List(r.T.Context(), list) })
	if len(list.Items) != 1 {
		r.T.Fatalf("%s has %d objects", o.APIVersion, len(list.Items))
	}
	return rig.Snapshot{Unstructured: &list.Items[0]}
}

func TestBreakingChanges(t *testing.T) {
	t.Parallel()
	binaries := filepath.Join(t.TempDir(), "terraform-provider-gadget")
	testenv.Must(testenv.Run(exec.Command("go", "build", "-ldflags=-s -w", "-o", binaries+"_v1.0.0", "../gadget/plugin")))(t)
	if err := os.Link(binaries+"_v1.0.0", binaries+"_v2.0.0"); err != nil {
		t.Fatal(err)
	}
	t.Run("mapped", func(t *testing.T) { testMapping(t, newGadgetBump(t, binaries)) })
	t.Run("in a new version", func(t *testing.T) { testNewVersion(t, newGadgetBump(t, binaries)) })
	t.Run("with given certificates", func(t *testing.T) { testGivenCertificates(t, newGadgetBump(t, binaries)) })
}

func testMapping(t *testing.T, g gadgetBump) {
	addConfig(g.Rig, waysToSettle(g.Rig, g.second)["map"]+"      display_name: {renamedFrom: title}\naccept: [gadget_item.versioning:limit]")
	bump(g.Rig, g.second)
	awaitProviderVersion(t, g.item.Apply(firstManifest), "2.0.0")
	equal(t, "the writes that the bump caused", g.writes(), 0)

	g.item.Apply(`spec: {forProvider: {name: a, title: second, size: "6", versioning: [{enabled: false}]}}`).Ready()
	equal(t, "the item", g.backend("title", "size", "versioning"), `["second",6,[{"enabled":false}]]`)
	g.Kill()
	s := listed(g.Rig, g.item)
	equal(t, "the status without a controller", s.Field("status.atProvider.title")+s.Field("status.atProvider.versioning"), `second[{"enabled":false}]`)
	equal(t, "the conversion", crdOf(g.Rig, g.item).Spec.Conversion.Strategy, apiextensionsv1.NoneConverter)
}

func testNewVersion(t *testing.T, g gadgetBump) {
	old, current := g.item, inVersion(g.item, "v1alpha2")
	old.Patch(`spec: {lifecycle: {ignoreChanges: [size]}, connectionKeys: {title: "{{ .title }}"}, writeConnectionSecretToRef: {name: out}}`).Ready()
	before := old.Get()
	addConfig(g.Rig, waysToSettle(g.Rig, g.second)["version"]+renameTitle)
	bump(g.Rig, g.second)
	awaitMigration(g.Rig, current, "v1alpha2")
	awaitProviderVersion(t, current, "2.0.0")
	equal(t, "the writes that the bump caused", g.writes(), 0)
	equal(t, "the new spec", listed(g.Rig, current).Field("spec.forProvider"), `{"displayName":"first","name":"a","size":5,"versioning":{"enabled":true}}`)
	equal(t, "the old spec", listed(g.Rig, old).Field("spec"), before.Field("spec"))
	equal(t, "the old status", old.Get().Field("status.atProvider"), before.Field("status.atProvider"))

	// A field that only the new version has survives every kind of write through the old one.
	current.Patch("spec: {forProvider: {tier: gold}, lifecycle: null}").Ready()
	old.Apply(strings.Replace(firstManifest, "first", "applied", 1)).Ready()
	old.Patch(`spec: {forProvider: {size: "7", versioning: [{enabled: false}]}}`).Ready()
	testenv.Eventually(t, func() error { return g.Cluster.Client.Update(t.Context(), old.Get().Unstructured) })
	equal(t, "the item", g.backend("title", "size", "versioning", "tier"), `["applied",7,[{"enabled":false}],"gold"]`)
	equal(t, "the connection key", g.Secret("out")["title"], "applied")

	// What the new version cannot hold is kept, and is not acted on.
	writes := g.writes()
	old.Patch("spec: {forProvider: {size: large, title: refused}}").AwaitCondition(xpv2.TypeSynced, "InvalidSpec", "spec.forProvider.size", "v1alpha1")
	equal(t, "the unfit value", old.Get().Field("spec.forProvider.size"), "large")
	equal(t, "the writes", g.writes(), writes)
	old.Apply(firstManifest).Ready()

	// Once the objects are migrated, the stored version needs no webhook and the old one can go.
	g.Kill()
	equal(t, "the title without a controller", listed(g.Rig, current).Field("status.atProvider.displayName"), "first")
	editConfig(g.Rig, func(config string) string { return strings.Replace(config, "alsoServe: [v1alpha1]", "", 1) })
	bump(g.Rig, g.second)
	equal(t, "the number of versions", len(crdOf(g.Rig, current).Spec.Versions), 1)
	testenv.Eventually(t, func() error {
		return current.TryApply("spec: {forProvider: {name: a, displayName: last}}")
	})
	equal(t, "what the last apply left", current.Ready().Get().Field("spec.forProvider"), `{"displayName":"last","name":"a","tier":"gold"}`)
	current.Delete().AwaitGone()
	equal(t, "the number of items", len(g.api.Objects()), 0)
}

// Crossplane mounts the certificates, and points the CRDs at the webhook itself.
func testGivenCertificates(t *testing.T, g gadgetBump) {
	current := inVersion(g.item, "v1alpha2")
	addConfig(g.Rig, waysToSettle(g.Rig, g.second)["version"]+renameTitle)
	g.Kill()
	testenv.Must(rig.Ramjet("upgrade", g.Dir, "--binary", g.second))(t)
	dir, address := t.TempDir(), testenv.Must(testenv.FreeAddress())(t)
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600), os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600)); err != nil {
		t.Fatal(err)
	}
	var generated apiextensionsv1.CustomResourceDefinition
	file := filepath.Join(g.Dir, "package", "crds", g.Descriptor.NamespacedRoot+"_items.yaml")
	if err := yaml.Unmarshal(testenv.Must(os.ReadFile(file))(t), &generated); err != nil {
		t.Fatal(err)
	}
	webhook := generated.Spec.Conversion.Webhook
	webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: new("https://" + address.String() + *webhook.ClientConfig.Service.Path), CABundle: chain}
	crd := crdOf(g.Rig, current)
	crd.Spec = generated.Spec
	if err := g.Cluster.Client.Update(t.Context(), crd); err != nil {
		t.Fatal(err)
	}

	g.Env = []string{"TLS_SERVER_CERTS_DIR=" + dir}
	g.Start(fmt.Sprintf("--webhook-port=%d", int(address)), "--leader-election")
	awaitMigration(g.Rig, current, "v1alpha2")
	equal(t, "the new name", current.Ready().Get().Field("spec.forProvider.displayName"), "first")
	equal(t, "the old spec", listed(g.Rig, g.item).Field("spec.forProvider"), firstParameters)
}

func TestABucketStoredWithListsIsListedAsObjects(t *testing.T) {
	t.Parallel()
	const asList = "resources: {aws_s3_bucket: {fields: {versioning: {shape: list}}}}"
	r := rig.New(t, rig.Options{Provider: "aws", Config: "include: [aws_s3_bucket]\n" + asList, Settings: testenv.AWSSettings(testenv.NewMoto(t).URL)})
	old := r.Create("aws_s3_bucket", "b", "forProvider: {bucket: versioned, versioning: [{enabled: true}]}").Ready()
	// The first read after a create fills in more.
	before, current := old.Poll(), inVersion(old, "v1beta1")
	equal(t, "the old status", before.Field("status.atProvider.versioning"), `[{"enabled":true,"mfaDelete":false}]`)

	r.Kill()
	editConfig(r, func(config string) string {
		return strings.Replace(config, asList, "resources: {aws_s3_bucket: {version: v1beta1, alsoServe: [v1alpha1], fields: {versioning: {shape: object}}}}", 1)
	})
	testenv.Must(rig.Ramjet("generate", r.Dir))(t)
	r.Start(installing...)
	awaitMigration(r, current, "v1beta1")
	current.Poll()
	r.Kill()
	equal(t, "the new status", listed(r, current).Field("status.atProvider.versioning"), `{"enabled":true,"mfaDelete":false}`)
	r.Start(installing...)
	for _, part := range []string{"spec", "status.atProvider"} {
		equal(t, "the old "+part, listed(r, old).Field(part), before.Field(part))
	}
}
