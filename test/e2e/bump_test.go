package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

// installing makes the controller install the project's CRDs, and find a port for its webhook.
var installing = []string{"--install-crds", "--webhook-port=0"}

func editConfig(r *rig.Rig, edit func(string) string) {
	r.T.Helper()
	file := filepath.Join(r.Dir, "ramjet.yaml")
	if err := os.WriteFile(file, []byte(edit(string(testenv.Must(os.ReadFile(file))(r.T)))), 0o600); err != nil {
		r.T.Fatal(err)
	}
}

func addConfig(r *rig.Rig, text string) {
	r.T.Helper()
	editConfig(r, func(config string) string { return config + "\n" + text + "\n" })
}

// waysToSettle expects an upgrade to be refused, and returns the config that its report offers, by way.
func waysToSettle(r *rig.Rig, binary string) map[string]string {
	r.T.Helper()
	result, err := rig.Ramjet("upgrade", r.Dir, "--binary", binary, "--output=json")
	var report struct {
		Settle []struct{ Way, Config string }
	}
	if result.ExitCode != 3 || json.Unmarshal([]byte(result.Stdout), &report) != nil {
		r.T.Fatalf("got %v and the report %s, want exit code 3", err, result.Stdout)
	}
	ways := map[string]string{}
	for _, way := range report.Settle {
		ways[way.Way] = way.Config
	}
	return ways
}

// bump replaces the controller with that of the project upgraded to a binary.
func bump(r *rig.Rig, binary string) {
	r.T.Helper()
	r.Kill()
	testenv.Must(rig.Ramjet("upgrade", r.Dir, "--binary", binary))(r.T)
	r.Start(installing...)
}

// awaitProviderVersion waits until a release has reconciled the object and written its state.
func awaitProviderVersion(t *testing.T, o *rig.Object, version string) {
	t.Helper()
	o.Poll()
	o.Await("state from "+version, func(s rig.Snapshot) bool {
		return s.IsReady() && strings.Contains(string(o.State().Data["state.json"]), `"providerVersion":"`+version+`"`)
	})
}

func TestRandomKeepsItsValuesFromTheSDKToTheFramework(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random", Version: "3.1.0"})
	type kept struct {
		ExternalName, ID, Result string
		Secret                   string
	}
	valuesOf := func(o *rig.Object) kept {
		s := o.Get()
		return kept{s.ExternalName(), s.Field("status.atProvider.id"), s.Field("status.atProvider.result"), r.Secret(o.Name)["attribute.result"]}
	}
	specs, before := map[*rig.Object]string{}, map[*rig.Object]kept{}
	for name, c := range map[string]struct{ resource, parameters string }{
		"password": {"random_password", "{length: 24}"},
		"plain":    {"random_password", `{length: 12, special: false, number: false, keepers: {a: "1"}}`},
		"string":   {"random_string", `{length: 16, overrideSpecial: "-_", minUpper: 2}`},
		"id":       {"random_id", "{byteLength: 8, prefix: web-}"},
		"integer":  {"random_integer", "{min: 1, max: 1000000}"},
		"pet":      {"random_pet", "{length: 3}"},
		"shuffle":  {"random_shuffle", "{input: [a, b, c, d, e, f, g], resultCount: 5}"},
		"uuid":     {"random_uuid", "{}"},
	} {
		spec := "spec: {forProvider: " + c.parameters + ", writeConnectionSecretToRef: {name: " + name + "}}"
		specs[r.Object(schema.Namespaced, c.resource, name).Apply(spec)] = spec
	}
	var password *rig.Object
	for o := range specs {
		if before[o] = valuesOf(o.Ready()); o.Name == "password" {
			password = o
		}
	}
	equal(t, "the password's length", len(before[password].Secret), 24)
	oldProject := t.TempDir()
	if err := os.CopyFS(oldProject, os.DirFS(r.Dir)); err != nil {
		t.Fatal(err)
	}

	bump(r, testenv.Must(testenv.ProviderVersion("random", "3.9.0"))(t))
	for o, spec := range specs {
		awaitProviderVersion(t, o.Apply(spec), "3.9.0")
		equal(t, "the values of "+o.Name, valuesOf(o), before[o])
	}

	// Going back to the old release must not damage what the new one wrote.
	r.Kill()
	state := password.State()
	old := testenv.NewProcess(t, r.Cluster.Command(testenv.Must(testenv.Ramjet())(t), "run", oldProject,
		"--metrics-bind-address=0", "--health-probe-bind-address=0", "--provider-namespace="+r.Namespace))
	password.AwaitCondition(xpv2.TypeSynced, "StateUnreadable", "newer provider")
	if err := old.Terminate(); err != nil {
		t.Error(err)
	}
	equal(t, "the state after the old release ran", password.State(), state)
	r.Start()
	equal(t, "the values afterwards", valuesOf(password.Ready()), before[password])
}
