package ops

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

// TestBlueAndGreen follows docs/guides/another-cluster.md.
func TestBlueAndGreen(t *testing.T) {
	t.Parallel()
	db := testenv.NewPostgres(t)
	r := rig.New(t, rig.Options{Provider: "postgresql", Settings: db.Settings()})
	r.PutSecret("app", map[string]string{"password": "a-long-password"})
	role := r.Create("postgresql_role", "app", `{forProvider: {name: app, login: true, passwordSecretRef: {name: app, key: password}}, writeConnectionSecretToRef: {name: out}}`).Ready()
	oid := func() string { return fmt.Sprint(db.Query("SELECT oid, xmin FROM pg_authid WHERE rolname = 'app'")) }
	before, blue := oid(), newShell(t, r)

	// Removing and undoing that, under a running controller.
	blue.ramjet(0, "state", "rm", r.Dir, "role/app", "-n", r.Namespace, "--dry-run")
	role.Get()
	blue.ramjet(0, "state", "rm", r.Dir, "role/app", "-n", r.Namespace, "--backup", "undo.yaml")
	if role.AwaitGone(); role.State() != nil || r.Secret("out") == nil {
		t.Errorf("the state is %v, and the connection Secret %v", role.State(), r.Secret("out"))
	}
	if mode := testenv.Must(os.Stat(blue.path("undo.yaml")))(t).Mode(); mode != 0o600 {
		t.Errorf("the backup has mode %s", mode)
	}
	blue.kubectl("apply", "-f", "undo.yaml")
	role.Ready()
	contains(t, blue.ramjet(1, "state", "rm", r.Dir, "role/app", "-n", r.Namespace, "--backup", "undo.yaml").Stderr, "undo.yaml exists")
	contains(t, blue.ramjet(1, "state", "export", r.Dir, "--manifests", "--out", "undo.yaml").Stderr, "undo.yaml exists")
	role.Annotate("crossplane.io/paused", "true")
	role.AwaitCondition(xpv2.TypeSynced, xpv2.ReasonReconcilePaused)

	moved := blue.path("move.yaml")
	blue.ramjet(0, "state", "export", r.Dir, "--manifests", "--out", moved)
	r.Kill()
	r.MoveTo(testenv.NewCluster(t, testenv.ClusterOptions{}))
	green, role := newShell(t, r), r.Object(schema.Namespaced, "postgresql_role", "app")
	r.Start()
	green.ramjet(0, "plan", r.Dir, "-f", moved)
	green.kubectl("apply", "-f", moved)
	green.kubectl("annotate", "managed", "--all", "-A", "crossplane.io/paused-")
	green.kubectl("wait", "managed", "--all", "-A", "--for", "condition=Ready", "--timeout", "10m")
	settle(t, []*rig.Object{role})

	// Blue has no controller any more.
	blue.ramjet(0, "state", "rm", r.Dir, "--all", "-A")
	contains(t, blue.ramjet(1, "state", "show", r.Dir, "role/app", "-n", r.Namespace).Stderr, "there is no role/app")
	if err := db.Login("app", "a-long-password"); err != nil || oid() != before || r.Secret("out")["attribute.password"] != "a-long-password" {
		t.Errorf("the role was %s and is %s; logging in: %v; connection Secret: %v", before, oid(), err, r.Secret("out"))
	}
}

// TestFromUpjet follows docs/guides/from-upjet.md, with objects as Upjet's controllers leave them.
func TestFromUpjet(t *testing.T) {
	t.Parallel()
	db := testenv.NewPostgres(t)
	testenv.Must(db.Query("CREATE ROLE app LOGIN CONNECTION LIMIT 7"))(t)
	version := func() string { return fmt.Sprint(db.Query("SELECT xmin FROM pg_authid WHERE rolname = 'app'")) }
	r := rig.New(t, rig.Options{Provider: "postgresql", Settings: db.Settings(), Stopped: true})
	before, sh := version(), newShell(t, r)
	role := r.Object(schema.Namespaced, "postgresql_role", "app").Apply(`
		metadata:
			finalizers: [finalizer.managedresource.crossplane.io]
			annotations:
				crossplane.io/external-name: app
				crossplane.io/external-create-pending: "2025-01-01T10:00:00Z"
				crossplane.io/external-create-succeeded: "2025-01-01T10:00:01Z"
				upjet.crossplane.io/provider-meta: "null"
		spec: {forProvider: {name: app, login: true}}`)

	live := sh.write("live.yaml", sh.kubectl("get", "roles."+r.Descriptor.NamespacedRoot, "-A", "-o", "yaml"))
	contains(t, sh.ramjet(0, "plan", r.Dir, "-f", live).Stdout, "the controller adds to spec.forProvider: connectionLimit")
	r.Start()
	if settle(t, []*rig.Object{role}); version() != before {
		t.Error("taking the object over changed the role")
	}
}

func TestSettleAnInterruptedCreate(t *testing.T) {
	t.Parallel()
	api := testenv.NewRESTAPI(t)
	r := rig.New(t, rig.Options{Provider: "restapi", Settings: api.Settings()})
	sh := newShell(t, r)
	state := func(code int, command string, args ...string) string {
		t.Helper()
		return sh.ramjet(code, slices.Concat([]string{"state", command, r.Dir, "-n", r.Namespace}, args)...).Stderr
	}
	interrupt := func(name string, stage testenv.Stage) *rig.Object {
		held, release := api.Hold(stage, testenv.Method(http.MethodPost))
		defer release()
		// A call that is held before the backend must not reach it when it is let go.
		defer api.Fail(stage, testenv.Method(http.MethodPost), http.StatusServiceUnavailable, "")()
		o := r.Create("restapi_object", name, fmt.Sprintf(`forProvider: {path: %s, data: '{"name":"%s"}'}`, testenv.RESTPath, name))
		<-held
		contains(t, state(1, "settle", "restapi_object/"+name, "--none"), "may still be running")
		r.Restart()
		release()
		o.AwaitCondition(xpv2.TypeSynced, "CreateInterrupted", "ramjet state settle")
		return o
	}

	made := interrupt("made", testenv.After)
	id := slices.Collect(maps.Keys(api.Objects()))[0]
	contains(t, state(1, "export"), "ramjet state settle")
	contains(t, state(1, "rm", "restapi_object/made"), "ramjet state settle")
	contains(t, state(1, "settle", "restapi_object/made", "--id", "mistyped"), "mistyped")
	state(0, "settle", "restapi_object/made", "--id", id)
	if got := made.Ready().Get().ExternalName(); got != id || len(api.Objects()) != 1 {
		t.Errorf("the external name is %s, and the backend has %v", got, api.Objects())
	}
	contains(t, state(1, "settle", "restapi_object/made", "--none"), "no interrupted create")

	lost := interrupt("lost", testenv.Before)
	contains(t, state(1, "settle", "restapi_object/lost", "--id", id), "belongs to the object made")
	state(0, "settle", "restapi_object/lost", "--none")
	if lost.Ready(); len(api.Objects()) != 2 {
		t.Errorf("the backend has %v", api.Objects())
	}
}
