package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/schema"
)

// A Workspace reads objects as they will be once some files are applied to a cluster. It is a
// [manifest.Sources] that needs no permission to watch, and is safe for concurrent use.
type Workspace struct {
	Projects Projects
	// Cluster connects on first use. If it is nil, there are only the files.
	Cluster func() (*kube.Client, error)
	// Namespace is that of the namespaced objects that name none.
	Namespace string
	// Home is where the state of cluster-scoped objects is.
	Home string

	files map[kube.Ref]*document.Object
	// reads and settings hold functions that do their work once.
	reads, settings sync.Map
}

// Add puts the Secrets, ConfigMaps and ProviderConfigs among objects before the cluster's, and returns the others.
func (w *Workspace) Add(objects []*document.Object) (others []*document.Object) {
	if w.files == nil {
		w.files = map[kube.Ref]*document.Object{}
	}
	for _, obj := range objects {
		if ref, ok := w.inputRef(obj); ok {
			w.files[ref] = obj
		} else {
			others = append(others, obj)
		}
	}
	return others
}

func (w *Workspace) inputRef(obj *document.Object) (kube.Ref, bool) {
	ref := kube.Ref{Namespace: cmp.Or(obj.Namespace, w.Namespace), Name: obj.Name}
	switch group := obj.GroupVersionKind().Group; {
	case group == "" && obj.Kind == "Secret":
		ref.Resource = kube.Secrets
	case group == "" && obj.Kind == "ConfigMap":
		ref.Resource = kube.ConfigMaps
	case obj.Kind == object.ConfigKind || obj.Kind == object.ClusterConfigKind:
		for _, p := range w.Projects {
			if group == p.Descriptor.Root {
				ref.Namespace = ""
			} else if group != p.Descriptor.NamespacedRoot {
				continue
			}
			config, err := object.ConfigRef(p.Descriptor, ref.Namespace, &object.NamedRef{Kind: obj.Kind, Name: obj.Name})
			return config, err == nil
		}
	}
	return ref, ref.Resource != kube.Resource{}
}

// InFiles reports whether the files have an object.
func (w *Workspace) InFiles(ref kube.Ref) bool { return w.files[ref] != nil }

// Live returns the cluster's object, read once, or nil if there is none.
func (w *Workspace) Live(ctx context.Context, ref kube.Ref) (json.RawMessage, error) {
	if w.Cluster == nil {
		return nil, nil
	}
	read, _ := w.reads.LoadOrStore(ref, sync.OnceValues(func() (raw json.RawMessage, err error) {
		client, err := w.Cluster()
		if err == nil {
			err = kube.IgnoreNotFound(client.Get(ctx, ref, &raw))
		}
		return raw, err
	}))
	return read.(func() (json.RawMessage, error))()
}

func get[T any](ctx context.Context, w *Workspace, ref kube.Ref) (*T, error) {
	obj := new(T)
	if file := w.files[ref]; file != nil {
		err := json.Unmarshal(file.JSON, obj)
		// Only the field is named, since the value may be secret.
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("%s: %s has the wrong type", file.Place, mismatch.Field)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Place, err)
		}
		return obj, nil
	}
	raw, err := w.Live(ctx, ref)
	if raw == nil {
		return nil, err
	}
	return obj, json.Unmarshal(raw, obj)
}

// Secret returns a Secret.
func (w *Workspace) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret, err := get[corev1.Secret](ctx, w, kube.Ref{Resource: kube.Secrets, Namespace: namespace, Name: name})
	if secret == nil {
		return nil, err
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, text := range secret.StringData {
		secret.Data[key] = []byte(text)
	}
	return secret, err
}

// ConfigMap returns a ConfigMap.
func (w *Workspace) ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	return get[corev1.ConfigMap](ctx, w, kube.Ref{Resource: kube.ConfigMaps, Namespace: namespace, Name: name})
}

// Config returns a ProviderConfig.
func (w *Workspace) Config(ctx context.Context, ref kube.Ref) (*object.Config, error) {
	return get[object.Config](ctx, w, ref)
}

// Managed returns one of the cluster's managed resources.
func (w *Workspace) Managed(ctx context.Context, ref kube.Ref) (*object.Managed, error) {
	return get[object.Managed](ctx, w, ref)
}

// Select returns the cluster's managed resources in a collection that have the given labels.
func (w *Workspace) Select(ctx context.Context, in kube.Ref, match map[string]string) ([]*object.Managed, error) {
	selector, err := labels.ValidatedSelectorFromSet(match)
	if err != nil {
		return nil, err
	}
	return w.List(ctx, in, selector.String())
}

// List is Select for a selector in text. A kind that the cluster does not serve has no objects.
func (w *Workspace) List(ctx context.Context, in kube.Ref, selector string) ([]*object.Managed, error) {
	if w.Cluster == nil {
		return nil, nil
	}
	client, err := w.Cluster()
	if err != nil {
		return nil, err
	}
	list, err := kube.ListAll[object.Managed](ctx, client, in, selector)
	if err != nil {
		return nil, kube.IgnoreNotFound(err)
	}
	return slices.Clip(list.Items), nil
}

// Resolve returns the resource that serves a kind, and whether it is namespaced.
func (w *Workspace) Resolve(ctx context.Context, gvk k8sschema.GroupVersionKind) (kube.Resource, bool, error) {
	if kind, scope := w.Projects.ForGroupKind(gvk.GroupKind()); kind != nil && kind.Version == gvk.Version {
		return kind.In(scope), scope == schema.Namespaced, nil
	}
	if w.Cluster == nil {
		return kube.Resource{}, false, apierrors.NewNotFound(k8sschema.GroupResource{Group: gvk.Group}, gvk.Kind)
	}
	client, err := w.Cluster()
	if err != nil {
		return kube.Resource{}, false, err
	}
	return client.Resolve(ctx, gvk)
}
