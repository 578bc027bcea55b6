package plugin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

func binaryOf(t testing.TB, name string) Binary {
	return Binary{Name: name, Path: testenv.Must(testenv.Provider(name))(t)}
}

func script(t *testing.T, mode os.FileMode, body string) string {
	path := filepath.Join(t.TempDir(), "plugin")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func schemaOf(t testing.TB, b Binary) *schema.Provider {
	conn := testenv.Must(b.Launch(t.Context(), true))(t)
	defer conn.Close()
	return testenv.Must(schema.FromJSON(testenv.Must(ReadSchema(t.Context(), conn))(t)))(t)
}

func TestWrongBinaries(t *testing.T) {
	const notAProvider = "is not a working Terraform provider"
	for name, c := range map[string]struct{ path, want string }{
		"missing":          {filepath.Join(t.TempDir(), "plugin"), "does not exist"},
		"a folder":         {t.TempDir(), "is a folder"},
		"not executable":   {script(t, 0o600, ""), "is not executable"},
		"silent":           {script(t, 0o700, ""), notAProvider},
		"another program":  {script(t, 0o700, "echo usage"), "did not answer the plugin handshake"},
		"protocol 4":       {script(t, 0o700, "echo '1|4|unix|none|grpc'"), "ncompatible API version"},
		"a crash at start": {script(t, 0o700, "echo 'panic: no luck' >&2; exit 2"), "panic: no luck"},
		"another provider": {binaryOf(t, "time").Path, "is not the random provider"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", shortTempDir(t))
			err := Binary{Name: "random", Path: c.path}.Check(t.Context(), "random_pet")
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.path) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v, want one line with the path and %q", err, c.want)
			}
			if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
				t.Errorf("%s was left behind", left[0].Name())
			}
		})
	}
}

// shortTempDir leaves room for a socket's name, whose path has at most 104 bytes.
func shortTempDir(t *testing.T) string {
	dir := testenv.Must(os.MkdirTemp("/tmp", ""))(t) //nolint:usetesting // Those paths are too long.
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestCancellingEndsAStartThatHangs(t *testing.T) {
	started := filepath.Join(t.TempDir(), "pid")
	b := Binary{Path: script(t, 0o700, "echo $$ > "+started+"; sleep 600")}
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() { _, err := b.Launch(ctx, false); failed <- err }()
	pid := pidIn(t, started)
	cancel()
	if err := <-failed; !errors.Is(err, context.Canceled) || alive(pid) {
		t.Errorf("got %v; the process is alive: %t", err, alive(pid))
	}
}

func TestReadSchemaOnBothProtocols(t *testing.T) {
	if f := schemaOf(t, binaryOf(t, "tls")).Resources["tls_private_key"].Body.Field("private_key_pem"); !f.Sensitive || !f.Computed {
		t.Errorf("protocol 5: got %+v", f)
	}
	if f := schemaOf(t, binaryOf(t, "vault")).Resources["vault_kv_secret_v2"].Body.Field("data_json_wo"); !f.WriteOnly {
		t.Errorf("protocol 5, write-only: got %+v", f)
	}
	if f := schemaOf(t, binaryOf(t, "restapi")).Resources["restapi_object"].Body.Field("read_search"); f.Form != schema.NestedAttribute {
		t.Errorf("protocol 6: got %+v", f)
	}
}

func TestAnIsolatedPluginInheritsNothing(t *testing.T) {
	t.Setenv("CONTROLLER_TOKEN", "marker")
	for isolated, want := range map[bool]string{false: "panic: [marker]", true: "panic: []"} {
		_, err := Binary{Path: script(t, 0o700, `echo "panic: [$CONTROLLER_TOKEN]" >&2`)}.Launch(t.Context(), isolated)
		if err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("isolated %t: got %v, want %s", isolated, err, want)
		}
	}
}
