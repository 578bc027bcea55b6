package reconciler

import (
	"maps"
	"slices"
	"sync"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
)

// A tracked is what the reconciler holds for one name.
type tracked struct {
	ref  kube.Ref
	kind *catalog.Kind

	mu sync.Mutex
	// latest is the newest version known, from the watch or from a reply. It is never changed.
	latest *object.Managed
	// gone says that the object was removed or has moved to another shard.
	gone bool
	busy bool

	// Only the running session uses the rest.
	view   *lookup.View
	config kube.Ref
	memory
}

// memory is what sessions pass on for one object. Losing it costs calls, and nothing else.
type memory struct {
	// owner is the object as it was last reconciled.
	owner *object.Managed
	memo  assess.Memo
	state stateMemory
	shown shownStatus
	retry time.Duration
	// unstarted holds the creates that may be on record though they never began. After an outage, it can be any of them.
	unstarted []string
	destroyed bool
	updates   convergence
}

// Changed tells of an object that was added or modified.
func (r *Reconciler) Changed(kind *catalog.Kind, in kube.Resource, obj *object.Managed) {
	ref := kube.Ref{Resource: in, Namespace: obj.Namespace, Name: obj.Name}
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.objects[ref]
	if t == nil {
		t = &tracked{ref: ref, kind: kind, view: r.Cache.View(func() { r.queue.Now(ref) })}
		r.objects[ref] = t
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	was, returned := t.latest, t.gone
	t.gone = false
	t.take(obj)
	switch {
	case was == nil && settled(obj):
		r.Recheck(ref)
	case was == nil || returned || !t.busy && !sameRequest(was, t.latest):
		r.queue.Now(ref)
	}
}

// Removed tells of an object that is gone from the watch.
func (r *Reconciler) Removed(ref kube.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.objects[ref]; t != nil {
		r.remove(t)
	}
}

func (r *Reconciler) remove(t *tracked) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.gone = true
	r.queue.Now(t.ref)
}

// Reset tells of all objects in a collection.
func (r *Reconciler) Reset(kind *catalog.Kind, in kube.Ref, all []*object.Managed) {
	present := make(map[kube.Ref]bool, len(all))
	for _, obj := range all {
		present[kube.Ref{Resource: in.Resource, Namespace: obj.Namespace, Name: obj.Name}] = true
		r.Changed(kind, in.Resource, obj)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for ref, t := range r.objects {
		if t.kind == kind && ref.Resource == in.Resource && (in.Namespace == "" || ref.Namespace == in.Namespace) && !present[ref] {
			r.remove(t)
		}
	}
}

// settled reports whether an object was in sync when it was last reconciled, and has not changed since.
func settled(obj *object.Managed) bool {
	return obj.DeletionTimestamp == nil && obj.Is(xpv2.TypeReady) && obj.Is(xpv2.TypeSynced) &&
		obj.GetCondition(xpv2.TypeSynced).ObservedGeneration == obj.Generation
}

// sameSpec compares all that a reconcile acts on, but for labels and annotations.
func sameSpec(a, b *object.Managed) bool {
	return a.UID == b.UID && a.Generation == b.Generation && a.DeletionTimestamp.Equal(b.DeletionTimestamp) && slices.Equal(a.Finalizers, b.Finalizers)
}

// sameRequest reports whether two versions of an object differ at most in status.
func sameRequest(a, b *object.Managed) bool {
	return sameSpec(a, b) && maps.Equal(a.Annotations, b.Annotations) && maps.Equal(a.Labels, b.Labels)
}

// take must be called with the mutex held. Versions of two objects are not compared, since a restore starts them anew.
func (t *tracked) take(obj *object.Managed) {
	if t.latest == nil || t.latest.UID != obj.UID || kube.RevisionOf(obj) > kube.RevisionOf(t.latest) {
		t.latest = obj
	}
}

// heard notes a version of the object from a reply.
func (t *tracked) heard(obj *object.Managed) {
	kube.Trim(obj)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest.UID == obj.UID {
		t.take(obj)
	}
}

func (t *tracked) current() (obj *object.Managed, gone bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest, t.gone
}

// begin returns the object to reconcile, or nil if there is none.
func (r *Reconciler) begin(ref kube.Ref) (*tracked, *object.Managed) {
	r.mu.Lock()
	t := r.objects[ref]
	if t == nil {
		r.mu.Unlock()
		return nil, nil
	}
	t.mu.Lock()
	obj, gone := t.latest, t.gone
	t.busy = true
	t.mu.Unlock()
	if gone {
		delete(r.objects, ref)
	}
	r.mu.Unlock()

	if t.owner != nil && (gone || t.owner.UID != obj.UID) {
		r.Usages.Abandon(t.owner)
		t.memory = memory{}
	}
	if gone {
		t.view.Close()
		r.Configs.Leave(t.config, ref)
		return nil, nil
	}
	return t, obj
}

// end reports whether the object is no longer as the session left it.
func (t *tracked) end(left *object.Managed) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.busy, t.owner = false, left
	if t.latest.UID == left.UID {
		t.owner = t.latest
	}
	return !sameRequest(t.latest, left)
}
