package plugin

import (
	"context"
	"errors"
	"regexp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// A plugin whose credentials are refused is replaced after suspicionDelay, which
// doubles, up to maxSuspicionShift times, while its successors are refused too.
const (
	suspicionDelay    = 5 * time.Second
	maxSuspicionShift = 6
)

// Providers trade their settings for a session when configured, and few renew it.
var sessionExpired = regexp.MustCompile(`(?i)\b40[13]\b|expired|unauthori[sz]ed|unauthenticated|invalid.?(client.?)?token|permission denied`)

// A Lease is the use of a configured plugin, which is not recycled until the lease is released.
type Lease struct {
	pool *Pool
	key  configKey
	in   *instance
	// The pool's mutex guards the rest.
	since             time.Time
	overdue, released bool
}

// PlansDestroy reports whether the provider wants to plan a destroy.
func (l *Lease) PlansDestroy() bool { return l.in.capabilities.GetPlanDestroy() }

// Call implements [Caller].
func (l *Lease) Call(ctx context.Context, method Method, req, resp proto.Message) error {
	err := l.in.conn.Call(ctx, method, req, resp)
	refused := false
	if r, ok := resp.(response); ok && err == nil && method != ValidateResource {
		if failure := ErrorOf(r.GetDiagnostics()); failure != nil {
			refused = sessionExpired.MatchString(failure.Error())
		}
	}

	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	in := l.in
	in.serving = true
	if _, lost := errors.AsType[*LostError](err); lost {
		l.pool.retire(in, "a call got no answer")
	} else if age := time.Since(in.started); refused && !in.retired && age > suspicionDelay<<in.suspicions {
		in.suspicions = min(in.suspicions+1, maxSuspicionShift)
		if age > suspicionDelay<<(maxSuspicionShift+1) {
			in.suspicions = 0
		}
		l.pool.retire(in, "its session may have expired")
	}
	return err
}

// List streams the existing resources of a type.
func (l *Lease) List(ctx context.Context, req *wire.ListResource_Request, each func(*wire.ListResource_Event) error) error {
	return l.in.conn.List(ctx, req, each)
}

// Interrupt asks the plugin to cut this lease's call short and return what it
// has made so far. The protocol can only interrupt a whole plugin, so that
// happens once its other leases are released.
func (l *Lease) Interrupt() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.overdue || l.released {
		return
	}
	l.overdue = true
	l.in.overdue++
	l.pool.retire(l.in, "an operation timed out")
	l.in.interruptIfAllOverdue()
}

// Release returns the plugin to the pool.
func (l *Lease) Release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.released {
		return
	}
	l.released = true
	in := l.in
	if in == nil {
		l.pool.dequeue(l)
		return
	}
	delete(in.leases, l)
	in.lastUsed = time.Now()
	if l.overdue {
		in.overdue--
	} else {
		in.interruptIfAllOverdue()
	}
	if len(in.leases) > 0 {
		return
	}
	if in.retired {
		in.end()
	} else if len(l.pool.running) >= l.pool.limits.Instances {
		l.pool.wakeWaiters()
	}
}

func (in *instance) interruptIfAllOverdue() {
	if in.overdue > 0 && in.overdue == len(in.leases) {
		go in.interrupt()
	}
}
