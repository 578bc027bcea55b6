// Package lookup reads the objects that resources depend on, and tells each
// reader when one of its own changes.
//
// It holds only objects that someone has asked for. One watch of metadata per
// resource says when they are stale, so a cluster's other Secrets cost no memory.
package lookup

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
)

// A Cache is shared by all [View]s.
type Cache struct {
	client *kube.Client
	// life bounds the watches.
	life context.Context
	// Forgetful makes every read go to the API server. Set it before use.
	Forgetful bool
	// Observe, if set before use, sees every event.
	Observe func(resource kube.Resource, obj *kube.Meta)

	starting sync.Mutex
	// kinds remembers the resource that serves a kind.
	kinds sync.Map

	mu         sync.Mutex
	watched    map[kube.Resource]bool
	entries    map[kube.Ref]*entry
	selections map[kube.Resource]map[*selection]struct{}
}

// An entry is one object, or its absence. The cache's mutex guards it.
type entry struct {
	value any
	valid bool
	// held is the revision of value, and seen that of the latest event.
	held, seen kube.Revision
	// busy counts requests under way. An event may overtake their replies, so it is judged when they end.
	busy    int
	gap     bool
	readers map[*View]struct{}
}

// A selection is a view's interest in whatever matches a selector.
type selection struct {
	view     *View
	in       kube.Ref
	selector labels.Selector
}

// New returns a cache whose watches last as long as ctx.
func New(ctx context.Context, client *kube.Client) *Cache {
	return &Cache{
		client: client, life: ctx,
		watched: map[kube.Resource]bool{}, entries: map[kube.Ref]*entry{}, selections: map[kube.Resource]map[*selection]struct{}{},
	}
}

// A NotServedError says that the cluster has no such resource.
type NotServedError struct{ Resource kube.Resource }

func (e *NotServedError) Error() string {
	return "the cluster does not serve " + e.Resource.GroupResource().String()
}

// Watch starts to follow a resource, unless that has happened already.
func (c *Cache) Watch(ctx context.Context, resource kube.Resource) error {
	watched := func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.watched[resource]
	}
	if watched() {
		return nil
	}
	c.starting.Lock()
	defer c.starting.Unlock()
	if watched() {
		return nil
	}
	all := kube.Ref{Resource: resource}
	head, err := c.client.Head(ctx, all)
	if c.client.IsNotServed(ctx, resource, err) {
		return &NotServedError{resource}
	}
	if err != nil {
		return err
	}

	life, stop := context.WithCancel(c.life)
	started := false
	watch := kube.Watch[kube.Meta, *kube.Meta]{
		Ref: all, From: head,
		Changed: func(obj *kube.Meta, _ bool) { c.changed(resource, obj) },
		Reset: func([]*kube.Meta) {
			if started {
				c.invalidate(resource, true)
			}
			started = true
		},
		Failed: func(err error) {
			if c.client.IsNotServed(life, resource, err) {
				stop()
				c.invalidate(resource, false)
			}
		},
	}
	c.mu.Lock()
	c.watched[resource] = true
	c.mu.Unlock()
	go func() {
		defer stop()
		watch.Run(life, c.client)
	}()
	return nil
}

func (c *Cache) changed(resource kube.Resource, obj *kube.Meta) {
	if c.Observe != nil {
		c.Observe(resource, obj)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[kube.Ref{Resource: resource, Namespace: obj.Namespace, Name: obj.Name}]; e != nil {
		e.seen = max(e.seen, kube.RevisionOf(obj))
		e.judge()
	}
	for s := range c.selections[resource] {
		if s.in.Namespace == obj.Namespace && s.selector.Matches(labels.Set(obj.Labels)) {
			s.view.wake()
		}
	}
}

// invalidate distrusts everything known of a resource, after a gap in its events.
func (c *Cache) invalidate(resource kube.Resource, stillWatched bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watched[resource] = stillWatched
	for ref, e := range c.entries {
		if ref.Resource == resource {
			e.gap = true
			e.judge()
		}
	}
	for s := range c.selections[resource] {
		s.view.wake()
	}
}

// judge drops the value and wakes its readers if the object has changed since.
func (e *entry) judge() {
	if e.busy > 0 || !e.gap && e.seen <= e.held {
		return
	}
	e.value, e.valid, e.gap, e.held = nil, false, false, e.seen
	for v := range e.readers {
		v.wake()
	}
}
