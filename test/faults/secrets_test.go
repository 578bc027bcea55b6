package faults

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestAWSKeysStaySecret(t *testing.T) {
	t.Parallel()
	l := newLeakCheck(t)
	proxy := testenv.NewHTTPProxy(t, moto(t).URL)
	settings := testenv.AWSSettings(proxy.URL)
	access, secret, token := l.marker(), l.marker(), l.marker()
	settings["access_key"], settings["secret_key"], settings["token"] = access, secret, token
	r := l.start(rig.Options{Provider: "aws", Config: awsKinds, Settings: settings})

	r.PutSecret("value", map[string]string{"value": l.marker()})
	spec := "forProvider: {name: " + r.Namespace + ", type: %s, valueSecretRef: {name: value, key: value}}"
	o := l.create("aws_ssm_parameter", "parameter", fmt.Sprintf(spec, "NoSuchType"))
	awaitFailure(o, "spec.forProvider.type")
	o.Patch("spec: {" + fmt.Sprintf(spec, "SecureString") + "}").Ready()

	// AWS quotes the signed request when it refuses a signature.
	proxy.Hook(testenv.Before, testenv.AWSWrite, func(c *testenv.Call) {
		c.Status = http.StatusBadRequest
		c.Reply, _ = json.Marshal(map[string]string{"__type": "InvalidSignatureException", "message": fmt.Sprint("refused: ", secret, string(c.Body), c.Header)})
	})
	r.PutSecret("value", map[string]string{"value": l.marker()})
	awaitFailure(o, "refused: (sensitive)")
	l.check()
}

func TestVaultSecretsStaySecret(t *testing.T) {
	t.Parallel()
	l := newLeakCheck(t)
	server, db := vault(t), postgres(t)
	token := l.marker()
	vaultSays(t, server, "token", "create", "-id="+token)
	proxy := testenv.NewHTTPProxy(t, server.URL)
	r := l.start(rig.Options{Provider: "vault", Config: vaultKinds, Settings: map[string]any{"address": proxy.URL, "token": token, "skip_child_token": true}})

	// A write-only value is not flagged sensitive, and must come from a Secret all the same.
	put := func(text string) {
		r.PutSecret("data", map[string]string{"json": fmt.Sprintf(`{"password":%q}`, text)})
	}
	stored := func() string { return vaultSays(t, server, "kv", "get", "-field=password", "secret/"+r.Namespace) }
	first, second := l.marker(), l.marker()
	put(first)
	kv := l.create("vault_kv_secret_v2", "kv", "forProvider: {mount: secret, name: "+r.Namespace+", dataJsonWoVersion: 1, dataJsonWoSecretRef: {name: data, key: json}}").Ready()
	equal(t, "the stored value", stored(), first)
	put(second)
	until(t, "the new value", func() bool { return stored() == second })
	staysReady(t, kv)
	equal(t, "the versions", kv.Get().Field("status.atProvider.metadata.version"), "2")
	refusesInline(t, r, "vault_kv_secret_v2", "{mount: secret, name: inline, dataJsonWo: '{}'}", "dataJsonWo")

	// Vault logs in with each block's password, so none can land in the wrong one.
	var blocks []string
	for _, name := range []string{r.Namespace + "_a", r.Namespace + "_b"} {
		password := l.marker()
		query(t, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", name, password))
		r.PutSecret(strings.ReplaceAll(name, "_", "-"), map[string]string{"password": password})
		blocks = append(blocks, fmt.Sprintf("{name: %[1]s, username: %[1]s, passwordSecretRef: {name: %s, key: password}, verifyConnection: true, "+
			"connectionUrl: 'postgresql://{{username}}:{{password}}@%s/postgres?sslmode=disable'}", name, strings.ReplaceAll(name, "_", "-"), db.Address))
	}
	staysReady(t, l.create("vault_database_secrets_mount", "databases", fmt.Sprintf("forProvider: {path: %s, postgresql: [%s]}", r.Namespace, strings.Join(blocks, ", "))).Ready())
	equal(t, "the connections", strings.Fields(vaultSays(t, server, "list", r.Namespace+"/config"))[2:], []string{r.Namespace + "_a", r.Namespace + "_b"})

	r.PutSecret("data", map[string]string{"json": "{" + l.marker()})
	awaitFailure(kv, "syntax error")
	proxy.Hook(testenv.Before, puts, func(c *testenv.Call) {
		c.Status = http.StatusBadRequest
		c.Reply, _ = json.Marshal(map[string][]string{"errors": {fmt.Sprint("refused: ", string(c.Body), c.Header)}})
	})
	put(l.marker())
	awaitFailure(kv, "refused: ")
	l.check()
}

func refusesInline(t *testing.T, r *rig.Rig, resource, parameters, field string) {
	t.Helper()
	err := r.Object(namespaced, resource, "inline").TryCreate("forProvider: " + parameters)
	if err == nil || !strings.Contains(err.Error(), `unknown field "spec.forProvider.`+field) {
		t.Errorf("setting %s in the manifest: got %v, want an unknown field", field, err)
	}
}

func TestPostgresPasswordsStaySecret(t *testing.T) {
	t.Parallel()
	l := newLeakCheck(t)
	settings := postgres(t).Settings()
	admin, password := "admin_"+strings.ToLower(rand.Text()), l.marker()
	query(t, fmt.Sprintf("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'", admin, password))
	settings["username"], settings["password"] = admin, password
	r := l.start(rig.Options{Provider: "postgresql", Settings: settings})
	r.PutSecret("password", map[string]string{"value": l.marker()})
	role := l.create("postgresql_role", "app", "{writeConnectionSecretToRef: {name: out}, forProvider: {name: "+r.Namespace+", passwordSecretRef: {name: password, key: value}}}").Ready()
	awaitFailure(role.Patch("spec: {forProvider: {validUntil: whenever}}"), "whenever")

	role.Patch("spec: {lifecycle: {approval: Manual}, forProvider: {validUntil: null}}")
	r.PutSecret("password", map[string]string{"value": l.marker()})
	role.Await("a plan", func(s rig.Snapshot) bool { return strings.Contains(s.Field("status.plan.changes"), "password") })

	// Errors about credentials that cannot be parsed must not quote them.
	config := l.watch(r.Config(namespaced, "ClusterProviderConfig", "default"))
	for _, c := range []struct{ payload, complaint string }{
		{`{"password": %s}`, "JSON"}, {`{"port": %q}`, "port"}, {`%q`, "JSON"}, {`{"password": [%q]}`, "password"}, {`{"pass": %q}`, "unknown field"},
	} {
		r.PutSecret("default-credentials", map[string]string{"settings": fmt.Sprintf(c.payload, l.marker())})
		awaitFailure(config, c.complaint)
		awaitFailure(role.Annotate("crossplane.io/reconcile-requested-at", c.payload), c.complaint)
	}
	settings["password"] = l.marker()
	r.Configure("default", settings)
	awaitFailure(role, "authentication failed")
	l.check()
}

func TestWriteOnlyKubernetesDataStaysSecret(t *testing.T) {
	t.Parallel()
	l := newLeakCheck(t)
	r := l.start(rig.Options{Provider: "kubernetes", Config: kubernetesKinds})
	r.Configure("default", kubernetesSettings(r))
	first, second := l.marker(), l.marker()
	r.PutSecret("source", map[string]string{"a": first})
	o := l.create("kubernetes_secret_v1", "copy", "forProvider: {metadata: {name: copy, namespace: "+r.Namespace+"}, dataWoRevision: 1, dataWoSecretRef: {name: source}}").Ready()
	equal(t, "the copy", r.Secret("copy"), map[string]string{"a": first})
	r.PutSecret("source", map[string]string{"a": second})
	until(t, "the new value", func() bool { return r.Secret("copy")["a"] == second })
	staysReady(t, o)
	refusesInline(t, r, "kubernetes_secret_v1", "{metadata: {name: inline}, dataWo: {a: b}}", "dataWo")
	l.check()
}

// A provider may repeat an input, or a part of it, in outputs that nothing flags, and go on doing so after it has changed.
func TestEchoesOfASecretStaySecret(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ config, spec string }{
		"override": {"resources: {restapi_object: {fields: {data: {sensitive: true}}}}",
			"forProvider: {path: /objects, ignoreServerAdditions: true, dataSecretRef: {name: data, key: json}}"},
		"valuesFrom": {"",
			"{forProvider: {path: /objects, ignoreServerAdditions: true}, valuesFrom: [{toField: data, secretKeyRef: {name: data, key: json}}]}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLeakCheck(t)
			api := testenv.NewRESTAPI(t)
			settings := api.Settings()
			settings["username"], settings["password"], settings["headers"] = "app", l.marker(), map[string]string{"X-Api-Key": l.marker()}
			r := l.start(rig.Options{Provider: "restapi", Config: c.config, Settings: settings})
			put := func(text string) { r.PutSecret("data", map[string]string{"json": fmt.Sprintf(`{"pin": %q}`, text)}) }
			put(l.marker())
			o := l.create("restapi_object", "echo", c.spec).Ready()
			id := o.Get().ExternalName()
			equal(t, "the id in status", o.Get().Field("status.atProvider.id"), id)

			// The controller that sees the change has never seen the old value in the Secret.
			l.check()
			r.Kill()
			next := l.marker()
			put(next)
			r.Start()
			until(t, "the new value", func() bool { return api.Objects()[id]["pin"] == next })
			staysReady(t, o)

			api.Hook(testenv.Before, nil, func(c *testenv.Call) {
				c.Status, c.Reply = http.StatusBadRequest, fmt.Append(nil, "refused: ", c.Header)
			})
			o.Poll()
			awaitFailure(o, "refused: ")
			l.check()
		})
	}
}

func secretsInANestedSet(t *testing.T, a account) {
	name := a.unique("cache")
	passwords := map[string]string{"old": "the-old-long-password", "new": "the-new-long-password"}
	a.PutSecret("cache", passwords)
	o := a.Create("aws_elasticache_user", "cache", fmt.Sprintf(`
		forProvider: {userId: %[1]s, userName: %[1]s, engine: redis, accessString: "on ~* +@all",
			authenticationMode: {type: password, passwordsSecretRef: [{name: cache, key: old}, {name: cache, key: new}]}}`, name)).Ready()
	staysReady(t, o)
	creates := a.proxy.Calls(allOf(testenv.AWSAction("CreateUser"), mentions(name)))
	equal(t, "the creates", len(creates), 1)
	form := testenv.Must(url.ParseQuery(string(creates[0].Body)))(t)
	sent := []string{form.Get("AuthenticationMode.Passwords.member.1"), form.Get("AuthenticationMode.Passwords.member.2")}
	equal(t, "the passwords", slices.Sorted(slices.Values(sent)), slices.Sorted(maps.Values(passwords)))
	if s := o.Get().String(); strings.Contains(s, "long-password") {
		t.Errorf("the object shows a password:\n%s", s)
	}
}

// The endpoint of a service called Secrets Manager is no secret, so values that hold it are shown.
func endpointsAreNotSecrets(t *testing.T, a account) {
	a.proxy.Fail(testenv.Before, mentions(a.unique("lost")), http.StatusBadRequest, queryError("Moved", "not at "+a.proxy.URL))
	awaitFailure(a.Create("aws_iam_policy", "lost", fmt.Sprintf("forProvider: {name: %s, policy: '%s'}", a.unique("lost"), allowPolicy("s3:*"))), "not at "+a.proxy.URL)
}
