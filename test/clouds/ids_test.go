package clouds

import (
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/edits"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// Fault cases G3 and G10: resources without an id, one of them with a list of mixed types.
func TestResourcesWithoutID(t *testing.T) {
	cluster := testenv.NewCluster(t, testenv.ClusterOptions{})
	for _, c := range []struct{ resource, parameters, request, want string }{
		{"kubernetes_manifest", `{manifest: {apiVersion: v1, kind: Service, metadata: {namespace: default, name: mixed},
			spec: {ports: [{name: a, port: 80, targetPort: 8080}, {name: b, port: 81, targetPort: web, appProtocol: http}]}}}`,
			"GET /api/v1/namespaces/default/services/mixed", `"targetPort":8080},{"name":"b","protocol":"TCP","appProtocol":"http","port":81,"targetPort":"web"}`},
		{"vault_quota_config", "{enableRateLimitAuditLogging: true}", "GET sys/quotas/config", `"enable_rate_limit_audit_logging":true`},
	} {
		t.Run(c.resource, func(t *testing.T) {
			provider, _, _ := strings.Cut(c.resource, "_")
			backend := edits.Start(t, cluster, &edits.Suite{Provider: provider})
			r := rig.New(t, rig.Options{Provider: provider, Config: "include: " + c.resource, Settings: backend.Settings, Cluster: cluster})
			o := r.Create(c.resource, "thing", "forProvider: "+c.parameters).Ready()
			if got := testenv.Must(backend.Ask(c.request))(t); !strings.Contains(got, c.want) {
				t.Fatalf("the backend has %s", got)
			}
			r.Restart()
			if s := o.Poll(); !s.IsReady() || strings.Contains(r.Controller.Output(), "ExternalResource") {
				t.Errorf("a poll after a restart was not quiet:\n%s\n%s", s, r.Controller.Output())
			}
			o.Delete().AwaitGone()
			if got := testenv.Must(backend.Ask(c.request))(t); strings.Contains(got, c.want) {
				t.Errorf("the backend still has %s", got)
			}
		})
	}
}
