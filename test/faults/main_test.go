// Package faults provokes the kinds of fault that users of Terraform bridges
// meet, on real providers and backends, and checks the outcome in the backend.
//
// `make test-soak` runs the cases about memory and expiry at full size.
package faults

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

const (
	externalName = "crossplane.io/external-name"

	namespaced = schema.Namespaced

	vaultKinds      = "include: [vault_mount, vault_policy, vault_approle_auth_backend_role_secret_id, vault_kv_secret_v2, vault_database_secrets_mount]"
	kubernetesKinds = "include: [kubernetes_secret_v1]"
)

var (
	moto     = rig.Shared(testenv.StartMoto)
	vault    = rig.Shared(testenv.StartVault)
	postgres = rig.Shared(testenv.StartPostgres)
)

func TestMain(m *testing.M) { rig.Main(m) }

func vaultRig(t *testing.T, settings map[string]any, args ...string) *rig.Rig {
	t.Helper()
	return rig.New(t, rig.Options{Provider: "vault", Settings: settings, Args: args, Config: vaultKinds})
}

// kubernetesSettings point the kubernetes provider at the rig's own cluster.
func kubernetesSettings(r *rig.Rig) map[string]any {
	api := r.Cluster.Config
	return map[string]any{
		"host": api.Host, "cluster_ca_certificate": string(api.CAData), "token": api.BearerToken,
		"client_certificate": string(api.CertData), "client_key": string(api.KeyData),
	}
}

// vaultSays runs the vault command.
func vaultSays(t *testing.T, server *testenv.Vault, args ...string) string {
	t.Helper()
	return testenv.Must(server.Run(args...))(t)
}

func query(t *testing.T, statement string, args ...any) []string {
	t.Helper()
	return testenv.Must(postgres(t).Query(statement, args...))(t)
}

// send makes a request that must succeed, and returns the reply.
func send(t *testing.T, method, address, body string, header http.Header) string {
	t.Helper()
	req := testenv.Must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body)))(t)
	req.Header = header
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	text := string(testenv.Must(io.ReadAll(reply.Body))(t))
	if reply.StatusCode >= http.StatusBadRequest {
		t.Fatalf("%s %s %s: %s", method, address, body, text)
	}
	return text
}

func restObject(data string) string {
	return fmt.Sprintf("path: %s, data: '%s'", testenv.RESTPath, data)
}

// mentions matches the calls whose address or body holds a text.
func mentions(text string) testenv.Match {
	return func(c *testenv.Call) bool {
		return strings.Contains(c.URL.String(), text) || bytes.Contains(c.Body, []byte(text))
	}
}

func allOf(matches ...testenv.Match) testenv.Match {
	return func(c *testenv.Call) bool {
		return !slices.ContainsFunc(matches, func(m testenv.Match) bool { return !m(c) })
	}
}

var (
	gets  = testenv.Method(http.MethodGet)
	posts = testenv.Method(http.MethodPost)
	puts  = testenv.Method(http.MethodPut)
)

// until waits for something that should happen.
func until(t *testing.T, what string, happened func() bool) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if happened() {
			return nil
		}
		return fmt.Errorf("waiting for %s", what)
	})
}

func awaitHeld(t *testing.T, held <-chan struct{}) {
	t.Helper()
	until(t, "the call to hold", func() bool {
		select {
		case <-held:
			return true
		default:
			return false
		}
	})
}

// awaitFailure waits until an object is not Synced, for any reason, with a message that holds a text.
func awaitFailure(o *rig.Object, text string) rig.Snapshot {
	return o.Await("a failure with "+strconv.Quote(text), func(s rig.Snapshot) bool {
		c := s.Condition(xpv2.TypeSynced)
		return c.Status == corev1.ConditionFalse && c.ObservedGeneration == s.GetGeneration() && strings.Contains(c.Message, text)
	})
}

// staysReady polls an object a few times.
func staysReady(t *testing.T, o *rig.Object) {
	t.Helper()
	for range 3 {
		if s := o.Poll(); !s.IsReady() {
			t.Fatalf("after a poll:\n%s", s)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
