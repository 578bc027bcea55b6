// Package crash checks that no resource is lost, doubled or leaked when processes
// die, the API server is away, or a cluster or namespace goes. It counts in the backends.
package crash

import (
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/edits"
	"github.com/ramjet-io/ramjet/test/rig"
)

var (
	sharedMoto  = rig.Shared(testenv.StartMoto)
	sharedVault = rig.Shared(func() (*testenv.Vault, error) {
		vault, err := testenv.StartVault()
		if err == nil {
			_, err = edits.AskVault(vault, `POST sys/auth/approle {"type":"approle"}`)
		}
		return vault, err
	})
	// collectingCluster runs the namespace and garbage-collector controllers.
	collectingCluster = rig.Shared(func() (*testenv.Cluster, error) {
		return testenv.StartCluster(testenv.ClusterOptions{ControllerManager: true})
	})
)

func TestMain(m *testing.M) { rig.Main(m) }
