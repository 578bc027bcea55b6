package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestConfigReportsWhetherItWorks(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	config := r.Config(schema.Namespaced, "ProviderConfig", "own")
	name := r.Namespace + "_own"
	role := r.Create("postgresql_role", "own", "{providerConfigRef: {kind: ProviderConfig, name: own}, forProvider: {name: "+name+"}}")
	role.AwaitCondition("Synced", "ProviderConfigNotReady", "does not exist")

	settings := db.Settings()
	typed := func(more string) string {
		return "spec: {config: {host: 127.0.0.1, port: " + jsonOf(t, settings["port"]) + ", username: " + db.User + ", passwordSecretRef: {name: admin, key: password}, " + more + "}}"
	}
	config.Apply(typed("sslmode: disable, scheme: nonsense")).AwaitCondition("Ready", "InvalidSettings", "spec.config.passwordSecretRef", "admin")
	r.PutSecret("admin", map[string]string{"password": db.Password})
	config.AwaitCondition("Ready", "ConfigureFailed", "scheme")
	config.Apply(typed("sslmode: disable")).Ready()
	role.Ready()

	config.Await("one user", func(s rig.Snapshot) bool { return s.Field("status.users") == "1" })
	config.Delete().AwaitCondition("Ready", "InUse")
	role.Delete().AwaitGone()
	config.AwaitGone()
	db.awaitLimit(name)
}

func TestNewCredentialsTakeEffect(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	wrong := maps.Clone(db.Settings())
	wrong["password"] = "not-the-password"
	r.Configure("rotated", wrong)
	o := r.Create("postgresql_role", "r", "{providerConfigRef: {kind: ClusterProviderConfig, name: rotated}, forProvider: {name: "+r.Namespace+"_rotated}}")
	failed := o.AwaitCondition("Synced", "ReconcileError", "password authentication failed")
	if strings.Contains(failed.String(), "not-the-password") {
		t.Errorf("the password shows:\n%s", failed)
	}
	r.Configure("rotated", db.Settings())
	o.Ready()
}

func TestAForcedRemovalFreesTheConfig(t *testing.T) {
	t.Parallel()
	r, _ := postgresRig(t, rig.Options{})
	o := r.Create("postgresql_role", "forced", "forProvider: {name: "+r.Namespace+"_forced}").Ready()
	r.Kill()
	o.Delete().Patch("metadata: {finalizers: null}").AwaitGone()
	config := r.Config(schema.Namespaced, "ClusterProviderConfig", "default")
	r.Start()
	config.Delete().AwaitGone()

	kept := o.State()
	if kept == nil {
		t.Fatal("the state of a resource that still exists was removed")
	}
	must(t, r.Cluster.Client.Delete(t.Context(), kept))
	eventually(t, "the state to go", func() bool { return o.State() == nil })
}

func TestNoPluginStartsUnasked(t *testing.T) {
	t.Parallel()
	r, _ := postgresRig(t, rig.Options{})
	r.Config(schema.Namespaced, "ClusterProviderConfig", "default").Ready()
	r.Config(schema.Cluster, "ProviderConfig", "default").Ready()
	r.Restart()
	// The reconcile of an object that cannot use any shows that the controller has got going.
	r.Create("postgresql_role", "waiting", "{providerConfigRef: {kind: ProviderConfig, name: none}, forProvider: {name: x}}").Poll()
	equal(t, "the processes", len(testenv.Must(r.Controller.Usage())(t).PIDs), 1)
}
