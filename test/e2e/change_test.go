package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

const approvePlan = "ramjet.io/approve-plan"

func TestReplacementIsOptIn(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random"})
	o := r.Create("random_password", "p", "{forProvider: {length: 20}, writeConnectionSecretToRef: {name: out}}").Ready()
	first := r.Secret("out")["attribute.result"]
	o.Patch("spec: {forProvider: {length: 30}}").AwaitCondition("Synced", "ReplacementRefused", "spec.forProvider.length")
	equal(t, "the password", r.Secret("out")["attribute.result"], first)

	o.Patch("spec: {lifecycle: {replacement: Allow}}").Ready()
	second := r.Secret("out")["attribute.result"]
	equal(t, "the new password's length", len(second), 30)
	r.Restart()
	o.Poll()
	equal(t, "the password", r.Secret("out")["attribute.result"], second)
}

func TestChangesWaitForApproval(t *testing.T) {
	t.Parallel()
	r, db := postgresRig(t, rig.Options{})
	name := r.Namespace + "_held"
	o := r.Create("postgresql_role", "held", "{lifecycle: {approval: Manual}, forProvider: {name: "+name+", connectionLimit: 1}}")
	held := func(action string) rig.Snapshot { return o.AwaitCondition("Synced", "AwaitingApproval", action) }

	create := held("create")
	db.awaitLimit(name)
	o.Annotate(approvePlan, create.Field("status.plan.id")).Ready()
	db.awaitLimit(name, "1")

	o.Patch("spec: {forProvider: {connectionLimit: 2}}")
	stale := held("update")
	equal(t, "the plan", stale.Field("status.plan.changes[0]"), "spec.forProvider.connectionLimit: 1 -> 2")
	o.Patch("spec: {forProvider: {connectionLimit: 3}}").Annotate(approvePlan, stale.Field("status.plan.id")).Poll()
	db.awaitLimit(name, "1")
	o.Annotate(approvePlan, held("update").Field("status.plan.id")).Ready()
	db.awaitLimit(name, "3")
	equal(t, "the plan afterwards", o.Get().Field("status.plan"), "")

	o.Delete()
	deletion := held("delete")
	db.awaitLimit(name, "3")
	o.Annotate(approvePlan, deletion.Field("status.plan.id")).AwaitGone()
	db.awaitLimit(name)
}

func TestConnectionKeys(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random"})
	o := r.Create("random_password", "p", `
		forProvider: {length: 20, special: false}
		writeConnectionSecretToRef: {name: out}
		connectionKeys: {url: "postgres://app:{{ .result }}@db/{{ .length }}", attribute.bcrypt_hash: ""}`).Ready()
	password := r.Secret("out")["attribute.result"]
	equal(t, "the keys", r.Secret("out"), map[string]string{"attribute.result": password, "url": "postgres://app:" + password + "@db/20"})

	o.Patch(`spec: {connectionKeys: {url: null, attribute.result: "", password: "{{ .result }}"}}`).Ready()
	equal(t, "the keys", r.Secret("out"), map[string]string{"password": password})

	o.Patch(`spec: {connectionKeys: {password: "{{ .reslt }}"}}`).AwaitCondition("Synced", "InvalidSpec", "spec.connectionKeys[password]", "reslt")

	r.PutSecret("mine", map[string]string{"key": "value"})
	o.Patch(`spec: {connectionKeys: null, writeConnectionSecretToRef: {name: mine}}`).AwaitCondition("Synced", "InvalidSpec", "not this object's")
	equal(t, "someone else's Secret", r.Secret("mine"), map[string]string{"key": "value"})
}

func TestDiagnosticsNameManifestFields(t *testing.T) {
	t.Parallel()
	r, _ := postgresRig(t, rig.Options{})
	o := r.Create("postgresql_role", "bad", "forProvider: {name: "+r.Namespace+"_bad, connectionLimit: -5}")
	o.AwaitCondition("Synced", "InvalidSpec", "spec.forProvider.connectionLimit")
	o.Delete().AwaitGone()
}

func TestWritesToTheAPIServer(t *testing.T) {
	t.Parallel()
	api := testenv.NewRESTAPI(t)
	r := rig.New(t, rig.Options{Provider: "restapi", Settings: api.Settings(), Args: []string{"--poll=1s"}})
	o := r.Create("restapi_object", "thing", restObject(`{"a":1}`)).Ready()
	polls := func(n int) {
		reads := api.Count(testenv.Method(http.MethodGet))
		eventually(t, "more polls", func() bool { return api.Count(testenv.Method(http.MethodGet)) >= reads+n })
	}
	writes := func() (all []string) {
		for _, w := range r.Writes() {
			if !strings.HasSuffix(w.Resource, "providerconfigs") {
				all = append(all, w.Verb+" "+w.Resource+"/"+w.Subresource+" "+http.StatusText(w.Status))
			}
		}
		return all
	}
	polls(3)
	settled := writes()
	// A slow machine adds a report of progress.
	if limit := 6 + strings.Count(o.Get().String(), "type: AsyncOperation"); len(settled) > limit || strings.Contains(strings.Join(settled, ""), "Conflict") {
		t.Errorf("a create took these writes:\n%s", strings.Join(settled, "\n"))
	}
	r.Restart()
	polls(3)
	equal(t, "the writes after a restart and idle polls", writes(), settled)
}

func TestDeletedStateIsPutBack(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random"})
	o := r.Create("random_password", "p", "forProvider: {length: 20}").Ready()
	for _, remove := range []func(){o.LoseState, func() { must(t, r.Cluster.Client.Delete(t.Context(), o.State())) }} {
		old := o.State()
		remove()
		eventually(t, "a new state Secret", func() bool {
			now := o.State()
			return now != nil && now.UID != old.UID && now.DeletionTimestamp == nil && len(now.Finalizers) == 1
		})
		equal(t, "the state", o.State().Data, old.Data)
	}
}

func TestLostSecretsAreNotRegenerated(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random"})
	published := r.Create("random_password", "published", "{forProvider: {length: 20}, writeConnectionSecretToRef: {name: out}}").Ready()
	unpublished := r.Create("random_password", "unpublished", "forProvider: {length: 20}").Ready()
	before := r.Secret("out")
	r.Kill()
	published.LoseState()
	unpublished.LoseState()
	r.Start()

	unpublished.AwaitCondition("Synced", "StateLost", "result")
	if after := published.Poll(); !after.IsReady() || published.State() == nil {
		t.Fatalf("the state was not rebuilt:\n%s", after)
	}
	equal(t, "the connection Secret", r.Secret("out"), before)
	unpublished.Delete().AwaitGone()
}
