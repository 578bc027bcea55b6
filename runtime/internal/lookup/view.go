package lookup

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
)

// A View is one reader's use of the cache. One goroutine uses it at a time.
// What it returns is shared and must not be changed; nil means that the object does not exist.
type View struct {
	cache *Cache
	wake  func()
	// refs says of each object of interest whether it was read since the last Settle.
	refs       map[kube.Ref]bool
	selections map[*selection]bool
}

// View returns a view that calls wake, which must not block, when something that it read changes.
func (c *Cache) View(wake func()) *View {
	return &View{cache: c, wake: wake, refs: map[kube.Ref]bool{}}
}

// Settle ends the interest in whatever was not read since it was last called.
func (v *View) Settle() {
	c := v.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for ref, read := range v.refs {
		if v.refs[ref] = false; read {
			continue
		}
		delete(v.refs, ref)
		e := c.entries[ref]
		if delete(e.readers, v); len(e.readers) == 0 {
			delete(c.entries, ref)
		}
	}
	for s, read := range v.selections {
		if v.selections[s] = false; !read {
			delete(v.selections, s)
			delete(c.selections[s.in.Resource], s)
		}
	}
}

// Close ends all interest.
func (v *View) Close() {
	v.Settle()
	v.Settle()
}

func (v *View) entry(ref kube.Ref) *entry {
	e := v.cache.entries[ref]
	if e == nil {
		e = &entry{readers: map[*View]struct{}{}}
		v.cache.entries[ref] = e
	}
	e.readers[v], v.refs[ref] = struct{}{}, true
	return e
}

type pointer[T any] interface {
	*T
	metav1.Object
}

func get[T any, P pointer[T]](ctx context.Context, v *View, ref kube.Ref) (*T, error) {
	c := v.cache
	if err := c.Watch(ctx, ref.Resource); err != nil {
		return nil, err
	}
	c.mu.Lock()
	e := v.entry(ref)
	held, ok := e.value.(*T)
	valid := e.valid && ok && !c.Forgetful
	c.mu.Unlock()
	if valid {
		return held, nil
	}
	return exchange[T, P](v, ref, func() (*T, error) {
		obj := new(T)
		err := c.client.Get(ctx, ref, obj)
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		return obj, err
	})
}

// exchange runs a request that returns the object at ref, and keeps the result.
func exchange[T any, P pointer[T]](v *View, ref kube.Ref, request func() (*T, error)) (*T, error) {
	c := v.cache
	c.mu.Lock()
	e := v.entry(ref)
	e.busy++
	before := e.seen
	c.mu.Unlock()

	obj, err := request()

	c.mu.Lock()
	defer c.mu.Unlock()
	defer e.judge()
	e.busy--
	if err != nil {
		e.value, e.valid = nil, false
		return nil, err
	}
	// An absence is as new as the last event before it was asked for.
	revision := before
	if obj != nil {
		kube.Trim(P(obj))
		revision = kube.RevisionOf(P(obj))
	}
	if revision >= e.held {
		e.value, e.valid, e.held = obj, true, revision
	}
	return obj, nil
}

// Secret returns a Secret.
func (v *View) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	return get[corev1.Secret](ctx, v, kube.Ref{Resource: kube.Secrets, Namespace: namespace, Name: name})
}

// ConfigMap returns a ConfigMap.
func (v *View) ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	return get[corev1.ConfigMap](ctx, v, kube.Ref{Resource: kube.ConfigMaps, Namespace: namespace, Name: name})
}

// Config returns a ProviderConfig.
func (v *View) Config(ctx context.Context, ref kube.Ref) (*object.Config, error) {
	return get[object.Config](ctx, v, ref)
}

// Managed returns a managed resource.
func (v *View) Managed(ctx context.Context, ref kube.Ref) (*object.Managed, error) {
	return get[object.Managed](ctx, v, ref)
}

// Select returns the managed resources of a collection that have the given labels.
func (v *View) Select(ctx context.Context, in kube.Ref, match map[string]string) ([]*object.Managed, error) {
	c := v.cache
	selector, err := labels.ValidatedSelectorFromSet(match)
	if err != nil {
		return nil, err
	}
	if err := c.Watch(ctx, in.Resource); err != nil {
		return nil, err
	}
	s := &selection{view: v, in: in, selector: selector}
	c.mu.Lock()
	if c.selections[in.Resource] == nil {
		c.selections[in.Resource] = map[*selection]struct{}{}
	}
	if v.selections == nil {
		v.selections = map[*selection]bool{}
	}
	c.selections[in.Resource][s], v.selections[s] = struct{}{}, true
	c.mu.Unlock()

	list, err := kube.ListAll[object.Managed](ctx, c.client, in, selector.String())
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// Resolve returns the resource that serves a kind, and whether it is namespaced.
func (v *View) Resolve(ctx context.Context, kind schema.GroupVersionKind) (kube.Resource, bool, error) {
	type served struct {
		resource   kube.Resource
		namespaced bool
	}
	if known, ok := v.cache.kinds.Load(kind); ok {
		return known.(served).resource, known.(served).namespaced, nil
	}
	resource, namespaced, err := v.cache.client.Resolve(ctx, kind)
	if err == nil {
		v.cache.kinds.Store(kind, served{resource, namespaced})
	}
	return resource, namespaced, err
}
