// Package reconciler reconciles every managed resource of a provider with one
// crossplane-runtime managed reconciler.
//
// That reconciler decides what happens and in which order. Everything that it
// calls leads to a session, which holds one reconcile of one object and gathers
// its changes into as few writes as are safe.
package reconciler

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/go-logr/logr"

	"github.com/ramjet-io/ramjet/runtime/internal/configs"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/queue"
	"github.com/ramjet-io/ramjet/runtime/internal/usage"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// active reconciles keep the processors and the API server busy; more would only queue there.
	active = 16
	// maxInFlight also counts those that wait for a slow backend.
	maxInFlight = 2048

	minPoll    = time.Second
	firstRetry = time.Second
	maxRetry   = time.Minute
	// pollJitter spreads out the polls of objects that were made together.
	pollJitter = 0.05
	// Polls start together, on a grid of a tenth of their interval: waking the controller
	// and the plugin for a single one costs more than the poll itself.
	pollGridSteps = 10
	maxPollGrid   = time.Second
)

// Options are what a [Reconciler] needs.
type Options struct {
	Client     *kube.Client
	Descriptor *schema.Descriptor
	Cache      *lookup.Cache
	Configs    *configs.Registry
	Usages     *usage.Index
	Events     event.Recorder
	Metrics    *Metrics
	// ChangeLog may be nil.
	ChangeLog managed.ChangeLogger
	Log       logr.Logger

	// Home is the namespace for the state of cluster-scoped resources.
	Home string
	Poll time.Duration
	// Rate is the number of reconciles that may start per second.
	Rate               int
	ManagementPolicies bool
	// Shard is set if other controllers serve other objects of the same kinds.
	Shard *Shard
}

// A Reconciler keeps the objects that it is told of in step with their external resources.
type Reconciler struct {
	Options
	core  *managed.Reconciler
	queue *queue.Queue[kube.Ref]
	names nameLocks

	mu      sync.Mutex
	objects map[kube.Ref]*tracked
}

// New returns a reconciler that knows no objects.
func New(o Options) *Reconciler {
	r := &Reconciler{
		Options: o, objects: map[kube.Ref]*tracked{},
		queue: queue.New[kube.Ref]("resources", queue.Limits{Active: active, Total: maxInFlight, Rate: o.Rate}),
	}
	r.core = newCore(r)
	o.Metrics.of = r
	return r
}

// Recheck has an object reconciled soon, behind those that have changed.
func (r *Reconciler) Recheck(ref kube.Ref) { r.queue.After(ref, 0) }

// Run reconciles until running ends. Operations that have begun by then are
// completed and recorded for as long as alive lasts; Run returns after them.
func (r *Reconciler) Run(running, alive context.Context) {
	r.queue.Run(running, func(ref kube.Ref, yield func()) {
		t, obj := r.begin(ref)
		if obj == nil {
			return
		}
		s := &session{Reconciler: r, tracked: t, running: running, yield: yield, start: obj, saved: obj, obj: obj.Copy()}
		next := s.run(alive)
		t.view.Settle()
		switch changed := t.end(s.saved); {
		case changed || next.now:
			r.queue.Now(ref)
		case next.after > 0:
			r.queue.After(ref, next.after)
		}
	})
}

// A schedule says when an object is reconciled again. The zero value waits for a change.
type schedule struct {
	now   bool
	after time.Duration
}

// pollAfter returns the time until an object's next poll.
func (r *Reconciler) pollAfter(obj *object.Managed) time.Duration {
	interval := r.Poll
	if own, ok := meta.GetPollInterval(obj); ok {
		interval = max(own, minPoll)
	}
	now := time.Now()
	due := now.Add(time.Duration(float64(interval) * (1 + pollJitter*(2*rand.Float64()-1))))
	return due.Round(min(interval/pollGridSteps, maxPollGrid)).Sub(now)
}
