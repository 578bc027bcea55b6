package crossplane

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/crossplane/cli/v2/cmd/crossplane/validate"
	xpkgcmd "github.com/crossplane/cli/v2/cmd/crossplane/xpkg"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/distribution/distribution/v3/configuration"
	"github.com/distribution/distribution/v3/registry/handlers"
	_ "github.com/distribution/distribution/v3/registry/storage/driver/filesystem"
	"github.com/sirupsen/logrus"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func setting(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv(name) == "" {
		t.Fatalf("%s is not set: run make test-crossplane", name)
	}
	return os.Getenv(name)
}

// ramjet runs the command and returns its standard output.
func ramjet(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(setting(t, "RAMJET_TEST_BINARY"), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("ramjet %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

// crossplane runs the CLI's xpkg and validate commands, which spares compiling the rest of it.
func crossplane(args ...string) (string, error) {
	var cli struct {
		XPKG     xpkgcmd.Cmd  `cmd:"" name:"xpkg"`
		Validate validate.Cmd `cmd:""`
	}
	var out bytes.Buffer
	parser, err := kong.New(&cli, kong.Writers(&out, &out), kong.BindTo(logging.NewNopLogger(), (*logging.Logger)(nil)))
	if err != nil {
		return "", err
	}
	command, err := parser.Parse(args)
	if err == nil {
		err = command.Run()
	}
	return out.String(), err
}

// A registry is CNCF Distribution on loopback.
type registry struct {
	host string

	mu      sync.Mutex
	uploads map[string]int
}

func newRegistry(t *testing.T) *registry {
	logrus.SetOutput(io.Discard)
	config := &configuration.Configuration{Storage: configuration.Storage{
		"filesystem":  configuration.Parameters{"rootdirectory": t.TempDir()},
		"maintenance": configuration.Parameters{"uploadpurging": map[any]any{"enabled": false}},
	}}
	app := handlers.NewApp(t.Context(), config)
	r := &registry{uploads: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodPut && strings.Contains(req.URL.Path, "/blobs/uploads/") {
			r.mu.Lock()
			r.uploads[req.URL.Query().Get("digest")]++
			r.mu.Unlock()
		}
		app.ServeHTTP(w, req)
	}))
	t.Cleanup(server.Close)
	r.host = server.Listener.Addr().String()
	return r
}

// uploadsOf counts the times that a blob was sent.
func (r *registry) uploadsOf(digest string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.uploads[digest]
}
