package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// patience bounds every wait for something that should happen. It is long
// because it only matters on failure and on overloaded machines.
const patience = 2 * time.Minute

// Must turns a result into a function that fails the test on an error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Eventually fails the test unless check returns nil before long.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := Until(ctx, check); err != nil {
		t.Fatal(err)
	}
}

// Until calls check until it returns nil. If ctx ends first, it returns the last error.
func Until(ctx context.Context, check func() error) error {
	for delay := 10 * time.Millisecond; ; delay = min(delay*3/2, 200*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting: %w", errors.Join(context.Cause(ctx), err))
		case <-time.After(delay):
		}
	}
}

func closeAfter[T interface{ Close() }](t testing.TB, start func() (T, error)) T {
	t.Helper()
	server := Must(start())(t)
	t.Cleanup(server.Close)
	return server
}

// NewCluster is [StartCluster] for one test.
func NewCluster(t testing.TB, options ClusterOptions) *Cluster {
	t.Helper()
	return closeAfter(t, func() (*Cluster, error) { return StartCluster(options) })
}

// NewPostgres is [StartPostgres] for one test.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	return closeAfter(t, StartPostgres)
}

// NewVault is [StartVault] for one test.
func NewVault(t testing.TB) *Vault {
	t.Helper()
	return closeAfter(t, StartVault)
}

// NewMoto is [StartMoto] for one test.
func NewMoto(t testing.TB) *Moto {
	t.Helper()
	return closeAfter(t, StartMoto)
}

// NewRESTAPI is [StartRESTAPI] for one test.
func NewRESTAPI(t testing.TB) *RESTAPI {
	t.Helper()
	return closeAfter(t, StartRESTAPI)
}

// NewHTTPProxy is [StartHTTPProxy] for one test.
func NewHTTPProxy(t testing.TB, backend string) *HTTPServer {
	t.Helper()
	return closeAfter(t, func() (*HTTPServer, error) { return StartHTTPProxy(backend) })
}

// NewClusterProxy is [Cluster.StartProxy] for one test.
func NewClusterProxy(t testing.TB, cluster *Cluster) *ClusterProxy {
	t.Helper()
	return closeAfter(t, cluster.StartProxy)
}

// NewTofu is [OpenTofu] in a folder that goes with the test.
func NewTofu(t testing.TB) *Tofu {
	t.Helper()
	return Must(OpenTofu(t.TempDir()))(t)
}

// NewProcess is [Start] for one test. If the test fails, it logs the end of the output.
func NewProcess(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	process := closeAfter(t, func() (*Process, error) { return Start(cmd) })
	t.Cleanup(func() {
		// A program that was built with -race reports and goes on.
		if _, report, raced := strings.Cut(process.Output(), "WARNING: DATA RACE"); raced {
			t.Errorf("%s has a data race:%.6000s", cmd, report)
		}
		if t.Failed() {
			t.Logf("output of %s:\n%s", cmd, tail(process.Output()))
		}
	})
	return process
}

// FullSize reports whether this is one of the Makefile's long runs, in which tests do more.
func FullSize() bool { return os.Getenv("RAMJET_FULL_SIZE") != "" }

// Sized returns quick, or full in a long run.
func Sized[T any](quick, full T) T {
	if FullSize() {
		return full
	}
	return quick
}
