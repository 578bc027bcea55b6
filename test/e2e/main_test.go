// Package e2e tests the runtime through what users see: the API server, the backends and the controller's process.
package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

const externalName = "crossplane.io/external-name"

var sharedPostgres = rig.Shared(testenv.StartPostgres)

func TestMain(m *testing.M) { rig.Main(m) }

// bothWays runs a test against `ramjet run` and against the compiled provider.
func bothWays(t *testing.T, test func(t *testing.T, compiled bool)) {
	t.Helper()
	t.Parallel()
	for name, compiled := range map[string]bool{"run": false, "compiled": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, compiled)
		})
	}
}

// A database is the shared PostgreSQL server, in which each rig names its objects after its namespace.
type database struct {
	*testenv.Postgres
	t *testing.T
}

func postgresRig(t *testing.T, o rig.Options) (*rig.Rig, database) {
	t.Helper()
	server := sharedPostgres(t)
	o.Provider, o.Settings = "postgresql", server.Settings()
	return rig.New(t, o), database{server, t}
}

func (d database) query(statement string, args ...any) []string {
	d.t.Helper()
	return testenv.Must(d.Query(statement, args...))(d.t)
}

func (d database) await(want []string, statement string, args ...any) {
	d.t.Helper()
	testenv.Eventually(d.t, func() error {
		got, err := d.Query(statement, args...)
		if !slices.Equal(got, want) {
			return errors.Join(err, fmt.Errorf("%s: got %q, want %q", statement, got, want))
		}
		return err
	})
}

// awaitLimit waits until a role has a connection limit. With none given, it waits until the role is gone.
func (d database) awaitLimit(role string, limit ...string) {
	d.t.Helper()
	d.await(limit, "SELECT rolconnlimit FROM pg_roles WHERE rolname = $1", role)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if !holds() {
			return errors.New("waiting for " + what)
		}
		return nil
	})
}

func jsonOf(t *testing.T, v any) string {
	t.Helper()
	return string(testenv.Must(json.Marshal(v))(t))
}
