package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/runtime/sdkv2"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/gadget"
	"github.com/ramjet-io/ramjet/test/rig"
)

const linkGadget = `package hooks

import (
	"github.com/ramjet-io/ramjet/runtime"
	"github.com/ramjet-io/ramjet/runtime/sdkv2"
	"github.com/ramjet-io/ramjet/test/gadget"
)

func Customize(p *runtime.Provider) { p.InProcess = sdkv2.Link(gadget.V2) }
`

func gadgetSettings(api *testenv.RESTAPI) map[string]any {
	return map[string]any{"url": api.URL + testenv.RESTPath}
}

func TestALinkedProvider(t *testing.T) {
	t.Parallel()
	file, api := filepath.Join(t.TempDir(), "schema.json"), testenv.NewRESTAPI(t)
	if err := sdkv2.WriteSchema(file, "acme/gadget", gadget.V2()); err != nil {
		t.Fatal(err)
	}
	r := rig.New(t, rig.Options{Provider: "gadget", Schema: file, Hooks: linkGadget, Compiled: true, Settings: gadgetSettings(api), Args: []string{"--debug"}})
	const password = "marker-password"
	r.PutSecret("password", map[string]string{"value": password})
	item := r.Create("gadget_item", "a", "forProvider: {name: a, size: 2, versioning: {}, passwordSecretRef: {name: password, key: value}}").Ready()
	id := item.Get().ExternalName()
	equal(t, "the password", api.Objects()[id]["password"], password)
	equal(t, "the processes", len(testenv.Must(r.Controller.Usage())(t).PIDs), 1)

	t.Run("hints become rules", func(t *testing.T) {
		other := r.For(t).Object(schema.Namespaced, "gadget_item", "other")
		for spec, want := range map[string]string{
			"forProvider: {name: b, size: 1.5}":                                     "must be of type integer",
			"forProvider: {name: b, tier: t, passwordSecretRef: {name: a, key: b}}": "conflicts with",
		} {
			if err := other.TryCreate(spec); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", spec, err, want)
			}
		}
		renamed := item.Get().Unstructured
		renamed.Object["spec"].(map[string]any)["forProvider"] = map[string]any{"name": "b"}
		renamed.SetResourceVersion("")
		if err := r.Cluster.Client.Patch(t.Context(), renamed, client.Merge); err == nil || !strings.Contains(err.Error(), "name is immutable") {
			t.Errorf("got %v for a change that needs replacement", err)
		}
	})

	t.Run("a panic stops only its resource", func(t *testing.T) {
		broken := r.For(t).Create("gadget_item", "broken", "forProvider: {name: "+gadget.PanicName+"}")
		broken.AwaitCondition(xpv2.TypeSynced, "CreateInterrupted")
		if !strings.Contains(r.Controller.Output(), "panicked at gadget.go") {
			t.Error("the log does not name the panic")
		}
	})

	t.Run("tenants cannot use the controller's process", func(t *testing.T) {
		r := r.For(t)
		r.Config(schema.Namespaced, "ProviderConfig", "own").Create("config: {url: " + api.URL + "}")
		r.Create("gadget_item", "tenant", "{forProvider: {name: t}, providerConfigRef: {kind: ProviderConfig, name: own}}").
			AwaitCondition(xpv2.TypeSynced, "ProviderConfigNotReady", "needs a ClusterProviderConfig")
	})

	item.Patch("spec: {forProvider: {displayName: changed}}").Ready()
	equal(t, "the title", api.Objects()[id]["title"], "changed")
	if strings.Contains(r.Controller.Output(), password) {
		t.Error("the provider's own log reached the controller's")
	}
	r.Restart()
	api.Set(id, testenv.Object{"id": id, "name": "a", "title": "drifted"})
	item.Poll()
	testenv.Eventually(t, func() error {
		if title := api.Objects()[id]["title"]; title != "changed" {
			return fmt.Errorf("the title is %v", title)
		}
		return nil
	})
	item.Delete().AwaitGone()
	equal(t, "the items and the creates", []int{len(api.Objects()), api.Count(testenv.Method(http.MethodPost))}, []int{0, 1})
}
