package rig

import (
	"os"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

type server interface{ Close() }

// started holds the shared servers as keys.
var started sync.Map

var sharedCluster = Shared(func() (*testenv.Cluster, error) { return testenv.StartCluster(testenv.ClusterOptions{Audit: true}) })

// Shared returns a server for all tests of a package, which starts when one first asks for it.
func Shared[S server](start func() (S, error)) func(testing.TB) S {
	once := sync.OnceValues(func() (S, error) {
		s, err := start()
		if err == nil {
			started.Store(s, nil)
		}
		return s, err
	})
	return func(t testing.TB) S {
		t.Helper()
		return testenv.Must(once())(t)
	}
}

// Main runs the tests, and removes what they shared.
func Main(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	m.Run()
	for s := range started.Range {
		s.(server).Close()
	}
	if dir, err := scratch(); err == nil {
		os.RemoveAll(dir)
	}
}
