// Package queue runs work for many items: each by one goroutine at a time,
// changes before routine checks, at a bounded rate.
package queue

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// Priorities. An item that has waited for its turn under the rate limit is paced, and does not wait again.
const (
	routine = iota
	routinePaced
	urgent
	urgentPaced
)

// urgentBurst is how many seconds' worth of changes may start at once.
const urgentBurst = 10

// Limits bound a [Queue].
type Limits struct {
	// Active is the number of items worked on at once, not counting those that have yielded.
	Active int
	// Total counts those too.
	Total int
	// Rate is the number of urgent items, and of routine ones, that start per second. Zero means any.
	Rate int
}

// A Queue holds items that need work. Adding an item twice adds it once.
type Queue[T comparable] struct {
	items           priorityqueue.PriorityQueue[T]
	active, total   chan struct{}
	routine, urgent *rate.Limiter
}

// New returns an empty queue.
func New[T comparable](name string, limits Limits) *Queue[T] {
	limit := rate.Limit(limits.Rate)
	if limits.Rate == 0 {
		limit = rate.Inf
	}
	return &Queue[T]{
		items:  priorityqueue.New[T](name),
		active: make(chan struct{}, limits.Active), total: make(chan struct{}, limits.Total),
		routine: rate.NewLimiter(limit, limits.Rate), urgent: rate.NewLimiter(limit, urgentBurst*limits.Rate),
	}
}

// Now adds an item ahead of routine work.
func (q *Queue[T]) Now(item T) { q.add(item, 0, urgent) }

// After adds an item as routine work, once delay has passed.
func (q *Queue[T]) After(item T, delay time.Duration) { q.add(item, delay, routine) }

func (q *Queue[T]) add(item T, delay time.Duration, priority int) {
	q.items.AddWithOpts(priorityqueue.AddOpts{After: delay, Priority: &priority}, item)
}

// Len returns the number of items that are due and not started.
func (q *Queue[T]) Len() int { return q.items.Len() }

// Run works on items until ctx ends, and returns when all work has. Work calls
// yield, from any goroutine, if it is only waiting and others may go ahead.
func (q *Queue[T]) Run(ctx context.Context, work func(item T, yield func())) {
	var running sync.WaitGroup
	defer running.Wait()
	context.AfterFunc(ctx, q.items.ShutDown)
	for acquire(ctx, q.total) && acquire(ctx, q.active) {
		item, ok := q.next()
		if !ok || ctx.Err() != nil {
			return
		}
		running.Go(func() {
			yield := sync.OnceFunc(func() { <-q.active })
			work(item, yield)
			q.items.Done(item)
			yield()
			<-q.total
		})
	}
}

func acquire(ctx context.Context, slots chan struct{}) bool {
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (q *Queue[T]) next() (T, bool) {
	for {
		item, priority, shutDown := q.items.GetWithPriority()
		if shutDown || priority == routinePaced || priority == urgentPaced {
			return item, !shutDown
		}
		limiter, paced := q.routine, routinePaced
		if priority == urgent {
			limiter, paced = q.urgent, urgentPaced
		}
		delay := limiter.Reserve().Delay()
		if delay == 0 {
			return item, true
		}
		q.add(item, delay, paced)
		q.items.Done(item)
	}
}
