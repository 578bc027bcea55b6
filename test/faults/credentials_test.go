package faults

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

func credentialsExpireDuringCreate(t *testing.T, a account) {
	name := a.unique("database")
	useKey := func(key string) {
		settings := testenv.AWSSettings(a.proxy.URL)
		settings["access_key"] = key
		a.Configure("session", settings)
	}
	var expired atomic.Bool
	a.proxy.Hook(testenv.After, allOf(testenv.AWSAction("CreateDBInstance"), mentions(name)), func(*testenv.Call) { expired.Store(true) })
	a.proxy.Fail(testenv.Before, func(c *testenv.Call) bool {
		return expired.Load() && strings.Contains(c.Header.Get("Authorization"), "first-session")
	}, http.StatusForbidden, queryError("ExpiredToken", "The security token included in the request is expired"))
	useKey("first-session")
	a.PutSecret("database", map[string]string{"password": "a-database-password"})
	o := a.Create("aws_db_instance", "database", fmt.Sprintf(`
		providerConfigRef: {kind: ClusterProviderConfig, name: session}
		forProvider: {identifier: %s, engine: postgres, instanceClass: db.t3.micro, allocatedStorage: 20, skipFinalSnapshot: true,
			username: app, passwordSecretRef: {name: database, key: password}}`, name))
	until(t, "the create", expired.Load)
	awaitFailure(o, "ExpiredToken")

	useKey("second-session")
	staysReady(t, o.Ready())
	equal(t, "the creates and deletes", []int{a.count("CreateDBInstance", name), a.count("DeleteDBInstance", name)}, []int{1, 0})
	equal(t, "the database", elements(a.call("rds", "DescribeDBInstances", "DBInstanceIdentifier", name), "DbiResourceId"), []string{o.Get().ExternalName()})
}

func policySpec(name, path string) string {
	return fmt.Sprintf(`forProvider: {name: %s, policy: 'path "%s" {capabilities = ["read"]}'}`, name, path)
}

func TestSessionExpiresWhileIdle(t *testing.T) {
	t.Parallel()
	life := testenv.Sized(4*time.Second, 30*time.Second)
	settings := vault(t).Settings()
	settings["max_lease_ttl_seconds"] = life.Seconds()
	r := vaultRig(t, settings)
	o := r.Create("vault_policy", "idle", policySpec(r.Namespace, "before")).Ready()
	time.Sleep(2 * life)
	o.Patch("spec: {" + policySpec(r.Namespace, "after") + "}").Ready()
	if got := vaultSays(t, vault(t), "policy", "read", r.Namespace); !strings.Contains(got, "after") {
		t.Errorf("the policy is %s", got)
	}
}

func TestPasswordRotationWakesTheRole(t *testing.T) {
	t.Parallel()
	db := postgres(t)
	r := rig.New(t, rig.Options{Provider: "postgresql", Settings: db.Settings(), Args: []string{"--poll=1h"}})
	r.PutSecret("password", map[string]string{"value": "password-0"})
	r.Create("postgresql_role", "app", "forProvider: {name: "+r.Namespace+", login: true, passwordSecretRef: {name: password, key: value}}").Ready()
	// Several changes in a row must not pass for an update that does not converge.
	for i := range 4 {
		old, next := fmt.Sprint("password-", i), fmt.Sprint("password-", i+1)
		r.PutSecret("password", map[string]string{"value": next})
		testenv.Eventually(t, func() error { return db.Login(r.Namespace, next) })
		if db.Login(r.Namespace, old) == nil {
			t.Fatalf("%s still logs in", old)
		}
	}
}

func TestConfigurationsDoNotMix(t *testing.T) {
	t.Parallel()
	const each = 50
	r := vaultRig(t, nil)
	servers := map[string]*testenv.Vault{"east": testenv.NewVault(t), "west": testenv.NewVault(t)}
	policies := func(config string) (names []string) {
		equal(t, "reading the policies", json.Unmarshal([]byte(vaultSays(t, servers[config], "policy", "list", "-format=json")), &names), nil)
		return names
	}
	want := map[string][]string{}
	for config, server := range servers {
		r.Configure(config, server.Settings())
		want[config] = policies(config)
	}
	var objects []*rig.Object
	for i := range each {
		for config := range servers {
			name := fmt.Sprint(config, "-", i)
			want[config] = append(want[config], name)
			objects = append(objects, r.Create("vault_policy", name, fmt.Sprintf("{providerConfigRef: {kind: ClusterProviderConfig, name: %s}, %s}", config, policySpec(name, name))))
		}
	}
	for _, o := range objects {
		o.Ready()
	}
	for config := range servers {
		equal(t, "the policies in "+config, slices.Sorted(slices.Values(policies(config))), slices.Sorted(slices.Values(want[config])))
	}
}

func TestDeletionInATerminatingNamespace(t *testing.T) {
	t.Parallel()
	r := vaultRig(t, vault(t).Settings())
	doomed := r.Namespace + "-doomed"
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: doomed}}
	equal(t, "creating the namespace", r.Cluster.Client.Create(t.Context(), namespace), nil)
	o := r.Object(namespaced, "vault_policy", "doomed")
	o.Namespace = doomed
	o.Create(policySpec(doomed, "any")).Ready()
	contents := func() (all []unstructured.Unstructured) {
		for version, kind := range map[string]string{"v1": "Secret", r.Config(namespaced, "", "").APIVersion: "ProviderConfigUsage"} {
			list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": version, "kind": kind + "List"}}
			equal(t, "listing", r.Cluster.Client.List(t.Context(), list, client.InNamespace(doomed)), nil)
			all = append(all, list.Items...)
		}
		return all
	}
	records := contents()
	equal(t, "the number of state Secrets and usage records", len(records), 2)

	// The cluster has no namespace controller, so the test does its work, in the worst order.
	equal(t, "deleting the namespace", r.Cluster.Client.Delete(t.Context(), namespace), nil)
	until(t, "the namespace to refuse objects", func() bool {
		return apierrors.IsForbidden(r.Cluster.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: doomed, Name: "probe"}}, client.DryRunAll))
	})
	for _, record := range records {
		equal(t, "deleting a "+record.GetKind(), r.Cluster.Client.Delete(t.Context(), &record), nil)
	}
	o.Poll()
	from := testenv.Must(r.Cluster.AuditPosition())(t)
	o.Delete().AwaitGone()

	until(t, "an empty namespace", func() bool { return len(contents()) == 0 })
	if got := vaultSays(t, vault(t), "policy", "list"); strings.Contains(got, doomed) {
		t.Errorf("the policy is left among:\n%s", got)
	}
	for _, q := range testenv.Must(r.Cluster.RequestsSince(from))(t) {
		// Nothing waits for an event, so it does no harm that the namespace refuses one.
		if q.Namespace == doomed && q.Verb == "create" && q.Resource != "events" {
			t.Errorf("the clean-up tried to create something: %+v", q)
		}
	}
}
