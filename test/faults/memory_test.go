package faults

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

const (
	megabyte  = 1 << 20
	readCount = `ramjet_provider_call_seconds_count{method="ReadResource"}`
)

// A gauge is something that must level off, to within slack or a quarter of its size.
type gauge struct {
	name    string
	slack   float64
	read    func() float64
	samples []float64
}

// check compares the second quarter of the run with the last. Sizes swing with
// garbage collection and the recycling of plugins, so it is the lows that must not rise.
func (g *gauge) check(t *testing.T) {
	t.Helper()
	quarter := len(g.samples) / 4
	early, late := slices.Min(g.samples[quarter:2*quarter]), slices.Min(g.samples[3*quarter:])
	t.Logf("%s: low of %.0f early, %.0f late; peak %.0f", g.name, early, late, slices.Max(g.samples))
	if late > early+max(g.slack, early/4) {
		t.Errorf("%s does not level off: %.0f", g.name, g.samples)
	}
}

// soak polls objects every second while their credentials change.
func soak(t *testing.T, o rig.Options, resource string, spec func(name string) string, rotate func() map[string]any, gauges ...*gauge) {
	t.Helper()
	count, rounds, round := testenv.Sized(20, 250), testenv.Sized(8, 60), testenv.Sized(time.Second, 15*time.Second)
	m := newMetrics(t)
	o.Settings, o.Args = rotate(), []string{"--poll=1s", "--max-reconcile-rate=1000", m.flag()}
	r := rig.New(t, o)
	var objects []*rig.Object
	for i := range count {
		objects = append(objects, r.Create(resource, fmt.Sprint("o", i), spec(fmt.Sprint(r.Namespace, "_", i))))
	}
	for _, o := range objects {
		o.Ready()
	}
	usage := func() testenv.Usage { return testenv.Must(r.Controller.Usage())(t) }
	gauges = append(gauges,
		&gauge{name: "MB with plugins", slack: 64, read: func() float64 { return float64(usage().Memory) / megabyte }},
		&gauge{name: "MB of heap goal", slack: 8, read: func() float64 { return m.value("go_memstats_next_gc_bytes") / megabyte }},
		&gauge{name: "goroutines", slack: 40 + 2*float64(count), read: func() float64 { return m.value("go_goroutines") }},
		&gauge{name: "open files", slack: 8, read: func() float64 { return m.value("process_open_fds") }},
		&gauge{name: "processes", slack: 1, read: func() float64 { return float64(len(usage().PIDs)) }},
	)
	for i := range rounds {
		// In the long run, plugins also get old enough to grow.
		if i%testenv.Sized(1, 5) == 0 {
			r.Configure("default", rotate())
		}
		reads := m.value(readCount)
		time.Sleep(round)
		until(t, "a poll of each object", func() bool { return m.value(readCount) >= reads+float64(count) })
		for _, g := range gauges {
			g.samples = append(g.samples, g.read())
		}
	}
	t.Logf("%.0f reads of %d objects took %s of CPU", m.value(readCount), count, usage().CPU)
	for _, g := range gauges {
		g.check(t)
	}
	for _, o := range objects {
		o.Ready()
	}
}

func TestPollingVaultLevelsOff(t *testing.T) {
	t.Parallel()
	server := testenv.NewVault(t)
	var current, previous string
	rotate := func() map[string]any {
		if previous != "" {
			vaultSays(t, server, "token", "revoke", previous)
		}
		previous, current = current, vaultSays(t, server, "token", "create", "-field=token")
		return map[string]any{"address": server.URL, "token": current}
	}
	tokens := &gauge{name: "tokens", slack: 2, read: func() float64 {
		var accessors []string
		equal(t, "reading the tokens", json.Unmarshal([]byte(vaultSays(t, server, "list", "-format=json", "auth/token/accessors")), &accessors), nil)
		return float64(len(accessors))
	}}
	soak(t, rig.Options{Provider: "vault", Config: vaultKinds}, "vault_policy", func(name string) string { return policySpec(name, name) }, rotate, tokens)
}

func TestPollingPostgresLevelsOff(t *testing.T) {
	t.Parallel()
	server := testenv.NewPostgres(t)
	rotate := func() map[string]any {
		settings := server.Settings()
		settings["username"], settings["password"] = "admin_"+strings.ToLower(rand.Text()), rand.Text()
		testenv.Must(server.Query(fmt.Sprintf("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'", settings["username"], settings["password"])))(t)
		return settings
	}
	// The provider opens up to 20.
	connections := &gauge{name: "connections", slack: 20, read: func() float64 {
		return float64(len(testenv.Must(server.Query("SELECT pid FROM pg_stat_activity WHERE usename LIKE 'admin_%'"))(t)))
	}}
	soak(t, rig.Options{Provider: "postgresql"}, "postgresql_role", func(name string) string { return "forProvider: {name: " + name + "}" }, rotate, connections)
}

func TestUnrelatedObjectsCostNoMemory(t *testing.T) {
	t.Parallel()
	// The allowance covers the swings of garbage collection. The Secrets and the CRDs each take 48 MB or more.
	const allowance = 30 * megabyte
	secrets, secretSize := testenv.Sized(100, 4000), testenv.Sized(512<<10, 16<<10)
	crds, crdSize := testenv.Sized(40, 900), testenv.Sized(1<<20, 32<<10)
	m := newMetrics(t)
	r := rig.New(t, rig.Options{Provider: "random", Cluster: testenv.NewCluster(t, testenv.ClusterOptions{}), Args: []string{m.flag()}})
	pet := r.Create("random_pet", "pet", "forProvider: {}").Ready()
	resident := func() float64 {
		staysReady(t, pet)
		return m.value("process_resident_memory_bytes")
	}
	empty := resident()

	createAll(t, r, secrets, func(i int) client.Object {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: fmt.Sprint("other-", i)}, Data: map[string][]byte{"data": make([]byte, secretSize)}}
	})
	createAll(t, r, crds, func(i int) client.Object { return unrelatedCRD(i, crdSize) })
	running := resident()
	r.Restart()
	restarted := resident()
	t.Logf("%.0f MB in an empty cluster, %.0f MB once it has %d Secrets and %d CRDs, %.0f MB after a restart", empty/megabyte, running/megabyte, secrets, crds, restarted/megabyte)
	if max(running, restarted) > empty+allowance {
		t.Error("objects that the controller does not use cost it memory")
	}
}

// createAll creates objects a few at a time, and tries again when etcd is too busy.
func createAll(t *testing.T, r *rig.Rig, count int, object func(i int) client.Object) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(4)
	for i := range count {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			return testenv.Until(ctx, func() error { return client.IgnoreAlreadyExists(r.Cluster.Client.Create(ctx, object(i))) })
		})
	}
	equal(t, "creating objects", group.Wait(), nil)
}

// unrelatedCRD has the copy of itself that `kubectl apply` leaves in an annotation, which even a watch of metadata receives.
func unrelatedCRD(i, size int) *apiextensionsv1.CustomResourceDefinition {
	group := fmt.Sprintf("g%d.unrelated.example", i)
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "things." + group, Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: strings.Repeat("x", min(size, 200<<10))}},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group, Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Thing", Plural: "things"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", Description: strings.Repeat("x", size)}},
			}},
		},
	}
}
