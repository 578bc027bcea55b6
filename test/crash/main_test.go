// Package crash checks that no resource is lost, doubled or leaked when processes
// die, the API server is away, or a cluster or namespace goes. It counts in the backends.
package crash

import (
	"flag"
	"sync"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/edits"
	"github.com/ramjet-io/ramjet/test/rig"
)

var (
	sharedMoto  = shared(testenv.StartMoto)
	sharedVault = shared(func() (*testenv.Vault, error) {
		vault, err := testenv.StartVault()
		if err == nil {
			_, err = edits.AskVault(vault, `POST sys/auth/approle {"type":"approle"}`)
		}
		return vault, err
	})
	// collectingCluster runs the namespace and garbage-collector controllers.
	collectingCluster = shared(func() (*testenv.Cluster, error) {
		return testenv.StartCluster(testenv.ClusterOptions{ControllerManager: true})
	})

	servers sync.Map
)

type server interface{ Close() }

// shared starts a server when it is first needed, for all tests.
func shared[S server](start func() (S, error)) func() (S, error) {
	return sync.OnceValues(func() (S, error) {
		s, err := start()
		if err == nil {
			servers.Store(s, nil)
		}
		return s, err
	})
}

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them than there are cores may run. The command line still wins.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	rig.Main(m)
	for s := range servers.Range {
		s.(server).Close()
	}
}
