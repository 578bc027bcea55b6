package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
)

const (
	// A call that takes longer is waiting for its backend, and makes room for other objects.
	// Reads get longer, or a backend that slows down would be sent ever more of them.
	slowChange = 250 * time.Millisecond
	slowRead   = 2 * time.Second

	defaultReadLimit   = 10 * time.Minute
	defaultChangeLimit = 12 * time.Hour
	// headStart lets a provider that was given the same limit end the operation itself.
	headStart = 3 * time.Second
	// stopGrace is how long an interrupted provider has to return what it has made.
	stopGrace = 20 * time.Second

	firstProgress = 2 * time.Second
	nextProgress  = time.Minute
)

// An operation is a way to change an external resource.
type operation struct {
	name    string
	failure xpv2.ConditionReason
	// ready, if set, returns the Ready condition while the operation runs.
	ready func() xpv2.Condition
}

var (
	creating = operation{"create", "AsyncCreateFailure", xpv2.Creating}
	updating = operation{"update", "AsyncUpdateFailure", nil}
	deleting = operation{"delete", "AsyncDeleteFailure", xpv2.Deleting}
)

// reading returns the context for calls that change nothing, which a shutdown need not wait for.
func (s *session) reading(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := cmp.Or(manifest.Timeout(s.Resource.Type, s.obj, "read"), defaultReadLimit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeoutError{"read", limit})
	if s.operated {
		return ctx, cancel
	}
	stop := context.AfterFunc(s.running, cancel)
	return ctx, func() { stop(); cancel() }
}

type timeoutError struct {
	operation string
	limit     time.Duration
}

func (e timeoutError) Error() string {
	return fmt.Sprintf("the %s timed out after %s; see spec.lifecycle.timeouts", e.operation, e.limit)
}

// operate runs a change in the provider, showing its progress and holding it to its time limit.
func (s *session) operate(ctx context.Context, op operation, change func(context.Context) (*lifecycle.Object, error)) (*lifecycle.Object, error) {
	s.operated = true
	overdue := timeoutError{op.name, cmp.Or(manifest.Timeout(s.Resource.Type, s.obj, op.name), defaultChangeLimit)}
	limit := overdue.limit
	if s.Resource.Body.Field(manifest.TimeoutsField) != nil {
		limit += headStart
	}
	began := time.Now()
	call, cancel := context.WithTimeoutCause(ctx, limit+stopGrace, overdue)
	defer cancel()
	defer time.AfterFunc(limit, s.lease.Interrupt).Stop()

	// The reporter has the object to itself until it is stopped.
	reporting, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	reporter := time.AfterFunc(firstProgress, func() {
		defer close(stopped)
		s.reportProgress(ctx, reporting.Done(), op, began)
	})
	result, err := func() (*lifecycle.Object, error) {
		defer func() {
			if stop(); !reporter.Stop() {
				<-stopped
			}
		}()
		return change(call)
	}()

	if result != nil {
		s.Secrets.AddFrom(s.Resource.Body, result.Value)
	}
	if err == nil {
		s.mark(object.Condition(typeLastOperation, true, reasonSuccess, ""))
		return result, nil
	}
	if time.Since(began) >= overdue.limit {
		err = fmt.Errorf("%w: %w", overdue, err)
	}
	s.mark(object.Condition(typeLastOperation, false, op.failure, s.presentable(err).Error()))
	return result, err
}

func (s *session) reportProgress(ctx context.Context, done <-chan struct{}, op operation, began time.Time) {
	if op.ready != nil {
		s.mark(op.ready())
	}
	// What stopped the object before has been dealt with. Its advice would do harm now.
	if synced := s.obj.GetCondition(xpv2.TypeSynced); synced.Status == corev1.ConditionUnknown || synced.Reason == xpv2.ConditionReason(reason.CreateInterrupted) {
		s.mark(xpv2.ReconcileSuccess())
	}
	for {
		s.mark(object.Condition(typeOperation, false, reasonOngoing, fmt.Sprintf("the %s has been running for %s", op.name, time.Since(began).Round(time.Second))))
		// The next report, or the end of the session, makes up for one that fails.
		_ = s.saveStatus(ctx)
		select {
		case <-done:
			return
		case <-time.After(nextProgress):
		}
	}
}

// meteredProvider is a session's plugin.
type meteredProvider struct{ s *session }

func (p meteredProvider) PlansDestroy() bool { return p.s.lease.PlansDestroy() }

func (p meteredProvider) Call(ctx context.Context, method plugin.Method, req, resp proto.Message) error {
	patience := slowRead
	if method == plugin.ApplyChange {
		patience = slowChange
	}
	defer p.s.yieldAfter(patience)()
	began := time.Now()
	err := p.s.lease.Call(ctx, method, req, resp)
	p.s.Metrics.calls.WithLabelValues(string(method)).Observe(time.Since(began).Seconds())
	return err
}
