package crash

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

// A lane is one subject and one controller, with a tripwire on its ways to the API server and the backend.
type lane struct {
	*subject
	t       *testing.T
	rig     *rig.Rig
	wire    tripwire
	gateway *gateway
	trials  int

	// mu guards killed and the rig's Controller.
	mu     sync.Mutex
	killed bool
}

func newLane(t *testing.T, s *subject) *lane {
	t.Helper()
	l := &lane{subject: s, t: t}
	options := s.options
	options.Cluster, options.Stopped = collectingCluster(t), true
	l.rig = rig.New(t, options)
	l.gateway = newGateway(t, l.rig.Cluster, &l.wire)
	l.rig.Args = []string{"--kubeconfig=" + l.gateway.kubeconfig}
	l.rig.Start()
	if s.proxy != nil {
		s.proxy.Hook(testenv.Before, nil, func(c *testenv.Call) {
			if label, _ := s.label(c); label != "" {
				if f := l.wire.pass(label, testenv.Before); f == killController || f == killPlugin {
					// The request dies with its sender.
					c.Status = http.StatusServiceUnavailable
				}
			}
		})
		s.proxy.Hook(testenv.After, nil, func(c *testenv.Call) {
			// To lose the reply to a read is no different from losing the request.
			if label, e := s.label(c); e != reads {
				l.wire.pass(label, testenv.After)
			}
		})
	}
	return l
}

// strike causes a fault, and returns once it has taken effect.
func (l *lane) strike(f fault, outageLength time.Duration) fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case f == outage:
		l.gateway.cut(outageLength)
	case l.killed:
	case f == killPlugin:
		l.killPlugins()
	default:
		plugins := l.plugins()
		l.rig.Kill()
		l.killed = true
		l.awaitEnd(plugins)
	}
	return f
}

func (l *lane) plugins() []int {
	usage, err := l.rig.Controller.Usage()
	if err != nil {
		l.t.Error(err)
		return nil
	}
	return usage.PIDs[1:]
}

func (l *lane) killPlugins() {
	plugins := l.plugins()
	for _, pid := range plugins {
		// One that was being replaced may have ended already.
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	l.awaitEnd(plugins)
}

func (l *lane) awaitEnd(plugins []int) {
	ctx, cancel := context.WithTimeout(l.t.Context(), time.Minute)
	defer cancel()
	for _, pid := range plugins {
		err := testenv.Until(ctx, func() error {
			// One that nobody has waited for is still listed, without memory.
			if usage, err := testenv.UsageOf(pid); err == nil && usage.Memory > 0 {
				return errors.New("a plugin is still running")
			}
			return nil
		})
		if err != nil {
			l.t.Error(err)
		}
	}
}

// revive starts a controller in place of one that was killed, after calling whileDown.
func (l *lane) revive(whileDown func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.killed && l.gateway.up() {
		whileDown()
		l.rig.Controller.Close()
		l.rig.Controller, l.killed = l.rig.Launch(), false
	}
}
