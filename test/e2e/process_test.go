package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	changelogs "github.com/crossplane/crossplane-runtime/v2/apis/changelogs/proto/v1alpha1"
	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

func get(t *testing.T, address testenv.Address, path string) string {
	t.Helper()
	req := testenv.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address.String()+path, nil))(t)
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	defer resp.Body.Close()
	equal(t, "the status of "+path, resp.StatusCode, http.StatusOK)
	return string(testenv.Must(io.ReadAll(resp.Body))(t))
}

type changeLog struct {
	changelogs.UnimplementedChangeLogServiceServer
	entries chan *changelogs.ChangeLogEntry
}

func (l changeLog) SendChangeLog(_ context.Context, req *changelogs.SendChangeLogRequest) (*changelogs.SendChangeLogResponse, error) {
	l.entries <- req.GetEntry()
	return &changelogs.SendChangeLogResponse{}, nil
}

func TestMetricsProbesEventsAndChangeLogs(t *testing.T) {
	t.Parallel()
	socket := filepath.Join(t.TempDir(), "s")
	server, log := grpc.NewServer(), changeLog{entries: make(chan *changelogs.ChangeLogEntry, 10)}
	changelogs.RegisterChangeLogServiceServer(server, log)
	listener := testenv.Must(new(net.ListenConfig).Listen(t.Context(), "unix", socket))(t)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	metrics, probes := testenv.Must(testenv.FreeAddress())(t), testenv.Must(testenv.FreeAddress())(t)
	r, db := postgresRig(t, rig.Options{Args: []string{
		"--metrics-bind-address=" + metrics.String(), "--health-probe-bind-address=" + probes.String(),
		"--enable-changelogs", "--changelogs-socket-path=" + socket, "--sync=1h", "--terraform-version=1.5.7",
	}})
	get(t, probes, "/healthz")
	get(t, probes, "/readyz")
	name := r.Namespace + "_watched"
	o := r.Create("postgresql_role", "watched", "forProvider: {name: "+name+", connectionLimit: 1}").Ready()
	db.query("ALTER ROLE " + name + " CONNECTION LIMIT 9")
	o.Poll()

	kind := `{gvk="` + o.APIVersion + `, Kind=Role"} 1`
	for _, line := range []string{
		"crossplane_managed_resource_ready" + kind, "crossplane_managed_resource_first_time_to_readiness_seconds_count" + kind,
		"crossplane_managed_resource_drift_seconds_count" + kind, `ramjet_provider_call_seconds_count{method="ApplyResourceChange"} 2`, "ramjet_plugins 1",
	} {
		eventually(t, line, func() bool { return strings.Contains(get(t, metrics, "/metrics"), line) })
	}
	o.Delete().AwaitGone()
	for _, operation := range []string{"CREATE", "UPDATE", "DELETE"} {
		entry := <-log.entries
		equal(t, "a change log entry", entry.GetKind()+" "+entry.GetName()+" "+entry.GetOperation().String(), "Role watched OPERATION_TYPE_"+operation)
	}
	eventually(t, "an event that names the drift", func() bool {
		var events corev1.EventList
		must(t, r.Cluster.Client.List(t.Context(), &events, client.InNamespace(r.Namespace), client.MatchingFields{"reason": "DriftDetected"}))
		return len(events.Items) == 1 && strings.Contains(events.Items[0].Message, "spec.forProvider.connectionLimit")
	})
}

func TestAStandbyTakesOver(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random", Args: []string{"--leader-election"}})
	standby := r.Launch()
	must(t, standby.UntilOutput("Waiting for the lease"))
	r.Create("random_pet", "first", "forProvider: {}").Ready()
	if strings.Contains(standby.Output(), "msg=Ready") {
		t.Fatalf("two controllers lead:\n%s", standby.Output())
	}
	must(t, r.Controller.Terminate())
	r.Create("random_pet", "second", "forProvider: {}").Ready()
}

func TestInstallCRDs(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random", Args: []string{"--install-crds"}})
	for _, group := range []string{r.Descriptor.Root, r.Descriptor.NamespacedRoot} {
		testenv.Must(testenv.Run(r.Cluster.Command(testenv.Must(testenv.Part("kubectl"))(t), "get", "pets."+group)))(t)
	}
}

func TestAStartThatCannotWorkSaysWhy(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random", Stopped: true})
	dir := t.TempDir()
	script, nowhere := filepath.Join(dir, "terraform-provider-random"), filepath.Join(dir, "kubeconfig")
	must(t, os.WriteFile(script, []byte("#!/bin/sh\necho hello\n"), 0o700))
	closed := testenv.Must(testenv.FreeAddress())(t).String()
	must(t, os.WriteFile(nowhere, []byte(`{clusters: [{name: c, cluster: {server: "https://`+closed+`"}}], contexts: [{name: c, context: {cluster: c}}], current-context: c}`), 0o600))

	// As in a package, there are descriptors and no lock.
	unlocked, tls := filepath.Join(dir, "unlocked"), testenv.Must(testenv.Provider("tls"))(t)
	must(t, os.CopyFS(filepath.Join(unlocked, "reconcilers"), os.DirFS(filepath.Join(r.Dir, "reconcilers"))))

	for want, args := range map[string][]string{
		"does not match the lock":    {r.Dir, "--provider-binary", tls},
		"absent":                     {r.Dir, "--provider-binary", filepath.Join(dir, "absent")},
		"not a working Terraform":    {unlocked, "--provider-binary", script},
		"is not the random provider": {unlocked, "--provider-binary", tls},
		"cannot reach the cluster":   {r.Dir, "--kubeconfig", nowhere},
		"ramjet generate":            {dir},
		`no group "ec2"`:             {r.Dir, "--groups=ec2"},
		"--shard-selector":           {r.Dir, "--shard-selector=a in"},
	} {
		result, err := rig.Ramjet(append([]string{"run"}, args...)...)
		if err == nil || !strings.Contains(result.Stderr, want) || strings.Count(result.Stderr, "\n") != 1 {
			t.Errorf("run %q: exit %d, and this in place of one line with %q:\n%s", args, result.ExitCode, want, result.Stderr)
		}
	}
}
