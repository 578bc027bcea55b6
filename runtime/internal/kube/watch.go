package kube

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

const pageSize = 500

// An Object is a pointer to a type that Kubernetes objects decode into.
type Object[T any] interface {
	*T
	metav1.Object
	runtime.Object
}

// A List is one page of a collection.
type List[T any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []*T `json:"items"`
}

// DeepCopyObject makes a List a [runtime.Object]. Its items are shared, and never changed.
func (l *List[T]) DeepCopyObject() runtime.Object { return new(*l) }

func (c *Client) query(ref Ref, labels string) *rest.Request {
	req := c.collection("GET", ref)
	if labels != "" {
		req.Param("labelSelector", labels)
	}
	return req
}

// Head returns the collection's current resource version. It fails as not found if the resource is not served.
func (c *Client) Head(ctx context.Context, ref Ref) (string, error) {
	var page List[Meta]
	err := do(ctx, c.query(ref, "").Param("limit", "1"), &page)
	return page.ResourceVersion, err
}

// ListAll returns the objects of a collection that match a label selector, less their bulky bookkeeping.
func ListAll[T any, P Object[T]](ctx context.Context, c *Client, ref Ref, labels string) (*List[T], error) {
	var all List[T]
	for {
		if err := readPage[T, P](ctx, c.query(ref, labels).Param("limit", strconv.Itoa(pageSize)).Param("continue", all.Continue), &all); err != nil {
			return nil, err
		}
		if all.Continue == "" {
			return &all, nil
		}
	}
}

// readPage adds a page to a list. It trims each item as it arrives, since a page of untrimmed CRDs can take 100 MB.
func readPage[T any, P Object[T]](ctx context.Context, req *rest.Request, all *List[T]) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, metaOnly := any(new(T)).(*Meta); metaOnly {
		acceptMeta(req, "PartialObjectMetadataList")
	}
	body, err := req.Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	all.ListMeta = metav1.ListMeta{}
	in := json.NewDecoder(body)
	return eachMember(in, func() error {
		key, err := in.Token()
		switch {
		case err != nil:
			return err
		case key == "metadata":
			return in.Decode(&all.ListMeta)
		case key != "items":
			return in.Decode(new(json.RawMessage))
		}
		return eachMember(in, func() error {
			item := new(T)
			err := in.Decode(item)
			Trim(P(item))
			all.Items = append(all.Items, item)
			return err
		})
	})
}

// eachMember calls read for each member of the next value, which is an object, an array or null.
func eachMember(in *json.Decoder, read func() error) error {
	if opening, err := in.Token(); opening == nil {
		return err
	}
	for in.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := in.Token()
	return err
}

// Trim drops what Ramjet never reads, and is most of an object's size. A trimmed object must only be patched.
func Trim(obj metav1.Object) {
	if noting, ok := obj.(interface{ NoteManagedFields() }); ok {
		noting.NoteManagedFields()
	}
	obj.SetManagedFields(nil)
	delete(obj.GetAnnotations(), "kubectl.kubernetes.io/last-applied-configuration")
}

// A Watch follows a collection. Its callbacks run one at a time.
type Watch[T any, P Object[T]] struct {
	Ref    Ref
	Labels string
	// From, if set, is the resource version to start at. No objects are listed then, not even after a gap.
	From string
	// Reset gets all objects at the start, and again after a gap in which events may have been missed.
	Reset func(all []*T)
	// Changed gets each object that was added, modified or removed.
	Changed func(obj *T, removed bool)
	// Failed, if set, gets each request's error, which is not logged. The request is tried again.
	Failed func(error)
}

// Run watches until ctx ends.
func (w Watch[T, P]) Run(ctx context.Context, c *Client) {
	from := w.From
	list := func(ctx context.Context) (*List[T], error) {
		if w.From == "" {
			return ListAll[T, P](ctx, c, w.Ref, w.Labels)
		}
		var err error
		head := from
		if from = ""; head == "" {
			head, err = c.Head(ctx, w.Ref)
		}
		return &List[T]{ListMeta: metav1.ListMeta{ResourceVersion: head}}, err
	}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			all, err := list(ctx)
			return all, w.report(err)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			req := c.query(w.Ref, w.Labels).Param("watch", "true").Param("allowWatchBookmarks", "true").
				Param("resourceVersion", options.ResourceVersion).Param("timeoutSeconds", strconv.FormatInt(*options.TimeoutSeconds, 10))
			if _, metaOnly := any(new(T)).(*Meta); metaOnly {
				acceptMeta(req, "PartialObjectMetadata")
			}
			body, err := req.Stream(ctx)
			if err != nil {
				return nil, w.report(err)
			}
			return watch.NewStreamWatcher(&eventDecoder[T, P]{body: body, json: json.NewDecoder(body)}, errorReporter{}), nil
		},
	}
	cache.NewReflectorWithOptions(listThenWatch{source}, new(T), callbacks[T, P]{w}, cache.ReflectorOptions{
		Name:            w.Ref.GroupResource().String(),
		TypeDescription: w.Ref.GroupResource().String(),
		// The default would leave the controller blind for up to a minute after an outage.
		Backoff: &wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 5, Cap: 4 * time.Second},
	}).RunWithContext(logr.NewContext(ctx, logr.Discard()))
}

func (w Watch[T, P]) report(err error) error {
	if err != nil && w.Failed != nil {
		w.Failed(err)
	}
	return err
}

// listThenWatch opts out of streamed lists, which would send every Secret of the cluster.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

// callbacks is a reflector's store that stores nothing.
type callbacks[T any, P Object[T]] struct{ Watch[T, P] }

func (s callbacks[T, P]) Add(obj any) error    { return s.Update(obj) }
func (s callbacks[T, P]) Update(obj any) error { s.Changed(obj.(*T), false); return nil }
func (s callbacks[T, P]) Delete(obj any) error { s.Changed(obj.(*T), true); return nil }
func (s callbacks[T, P]) Resync() error        { return nil }

func (s callbacks[T, P]) Replace(objects []any, _ string) error {
	all := make([]*T, len(objects))
	for i, obj := range objects {
		all[i] = obj.(*T)
	}
	s.Reset(all)
	return nil
}

type eventDecoder[T any, P Object[T]] struct {
	body io.Closer
	json *json.Decoder
}

func (d *eventDecoder[T, P]) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	if err := d.json.Decode(&event); err != nil {
		return "", nil, err
	}
	if event.Type == watch.Error {
		var status metav1.Status
		return event.Type, &status, json.Unmarshal(event.Object, &status)
	}
	obj := P(new(T))
	err := json.Unmarshal(event.Object, obj)
	Trim(obj)
	return event.Type, obj, err
}

func (d *eventDecoder[T, P]) Close() { d.body.Close() }

type errorReporter struct{}

func (errorReporter) AsObject(err error) runtime.Object {
	return &metav1.Status{Status: metav1.StatusFailure, Reason: metav1.StatusReasonUnknown, Message: err.Error()}
}
