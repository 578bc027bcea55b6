package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestGeneratedSecretsSurviveAKill(t *testing.T) {
	t.Parallel()
	cases := []struct{ provider, resource, parameters, key string }{
		{"random", "random_password", "{length: 24}", "attribute.result"},
		{"random", "random_bytes", "{length: 32}", "attribute.hex"},
		{"tls", "tls_private_key", "{algorithm: ED25519}", "attribute.private_key_pem"},
	}
	for _, c := range cases {
		t.Run(c.resource, func(t *testing.T) {
			bothWays(t, func(t *testing.T, compiled bool) {
				r := rig.New(t, rig.Options{Provider: c.provider, Compiled: compiled})
				published := r.Create(c.resource, "published", "{forProvider: "+c.parameters+", writeConnectionSecretToRef: {name: first}}").Ready()
				unpublished := r.Create(c.resource, "unpublished", "forProvider: "+c.parameters).Ready()
				secret, state := r.Secret("first")[c.key], unpublished.State().Data
				if len(secret) < 24 || strings.Contains(published.Get().String(), secret) {
					t.Fatalf("the secret is %q, and the object:\n%s", secret, published.Get())
				}

				r.Restart()
				published.Patch("spec: {writeConnectionSecretToRef: {name: second}}").Ready()
				equal(t, "the secret after a restart", r.Secret("second")[c.key], secret)
				unpublished.Patch("spec: {writeConnectionSecretToRef: {name: late}}").Ready()
				equal(t, "the state after a restart", unpublished.State().Data, state)
				late := strings.ReplaceAll(r.Secret("late")[c.key], "\n", `\n`)
				if len(late) < 24 || c.resource != "random_password" && !strings.Contains(string(state["state.json"]), late) {
					t.Errorf("the secret that was published late is %q, which the state does not hold", late)
				}

				for _, o := range []*rig.Object{published, unpublished} {
					o.Delete().AwaitGone()
					if o.State() != nil {
						t.Errorf("the state of %s outlives it", o.Name)
					}
				}
			})
		})
	}
}

func TestPostgresLifecycle(t *testing.T) {
	bothWays(t, func(t *testing.T, compiled bool) {
		r, db := postgresRig(t, rig.Options{Compiled: compiled, Args: []string{"--poll=1s"}})
		name := r.Namespace + "_app"
		r.PutSecret("password", map[string]string{"value": "first-password"})
		role := r.Create("postgresql_role", "app", fmt.Sprintf(
			"forProvider: {name: %s, login: true, connectionLimit: 3, passwordSecretRef: {name: password, key: value}}", name))
		data := r.Object(schema.Cluster, "postgresql_database", r.Namespace).Create(fmt.Sprintf("forProvider: {name: %s, connectionLimit: 7}", name))
		equal(t, "the external name", role.Ready().Get().ExternalName(), name)
		equal(t, "an observed value", data.Ready().Get().Field("status.atProvider.encoding"), "UTF8")
		if err := db.Login(name, "first-password"); err != nil {
			t.Fatal(err)
		}

		role.Patch("spec: {forProvider: {connectionLimit: 5}}").Ready()
		data.Patch("spec: {forProvider: {connectionLimit: 9}}").Ready()
		db.awaitLimit(name, "5")
		db.await([]string{"9"}, "SELECT datconnlimit FROM pg_database WHERE datname = $1", name)

		oid := db.query("SELECT oid FROM pg_roles WHERE rolname = $1", name)
		r.Restart()
		db.query("ALTER ROLE " + name + " CONNECTION LIMIT 50")
		db.awaitLimit(name, "5")
		equal(t, "the role after a restart", db.query("SELECT oid FROM pg_roles WHERE rolname = $1", name), oid)

		data.Delete().AwaitGone()
		role.Delete().AwaitGone()
		db.awaitLimit(name)
		db.await(nil, "SELECT 1 FROM pg_database WHERE datname = $1", name)
	})
}

func restObject(data string) string {
	return fmt.Sprintf("forProvider: {path: %s, ignoreServerAdditions: true, data: '%s'}", testenv.RESTPath, data)
}

func TestProtocol6Lifecycle(t *testing.T) {
	bothWays(t, func(t *testing.T, compiled bool) {
		api := testenv.NewRESTAPI(t)
		r := rig.New(t, rig.Options{Provider: "restapi", Settings: api.Settings(), Compiled: compiled})
		o := r.Create("restapi_object", "thing", restObject(`{"colour":"${red}"}`)).Ready()
		id := o.Get().ExternalName()
		equal[any](t, "the colour", api.Objects()[id]["colour"], "${red}")

		r.Restart()
		o.Patch("spec: {" + restObject(`{"colour":"blue"}`) + "}").Ready()
		equal[any](t, "the colour", api.Objects()[id]["colour"], "blue")

		o.Delete().AwaitGone()
		equal(t, "the objects left", len(api.Objects()), 0)
		equal(t, "the creates", api.Count(testenv.Method(http.MethodPost)), 1)
	})
}
