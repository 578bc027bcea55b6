// Package manifest turns a managed resource or a ProviderConfig, with everything
// that it refers to, into Terraform configuration.
package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// Sources reads the objects that manifests refer to. Nil means that one does not exist.
type Sources interface {
	Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error)
	ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error)
	Config(ctx context.Context, ref kube.Ref) (*object.Config, error)
	Managed(ctx context.Context, ref kube.Ref) (*object.Managed, error)
	Select(ctx context.Context, in kube.Ref, labels map[string]string) ([]*object.Managed, error)
	Resolve(ctx context.Context, kind k8sschema.GroupVersionKind) (resource kube.Resource, namespaced bool, err error)
}

// A Builder builds configuration for one provider.
type Builder struct {
	Descriptor *schema.Descriptor
	Sources    Sources
	// Preview makes a value unknown, and not an error, while the resource that it comes from is not ready.
	Preview bool
}

// ErrPending is what the [Sources] of a preview return for a Secret that another resource has yet to write.
var ErrPending = errors.New("its content is not known yet")

// errNotReady marks a dependency that may yet appear.
var errNotReady = errors.New("not ready")

func waiting(format string, args ...any) error {
	return &reason.Error{Reason: reason.WaitingForReference, Err: notReadyError(fmt.Sprintf(format, args...))}
}

type notReadyError string

func (e notReadyError) Error() string        { return string(e) }
func (e notReadyError) Is(target error) bool { return target == errNotReady }

// unavailable marks a failure to read a source, which is no fault of the manifest.
func unavailable(err error) error { return &reason.Error{Reason: reason.WaitingForReference, Err: err} }

// blame puts a path before err, which is the manifest's fault unless it says otherwise.
func blame(prefix string, err error) error {
	if err == nil {
		return nil
	}
	if err = value.At(prefix, err); reason.Of(err) != "" {
		return err
	}
	return &reason.Error{Reason: reason.InvalidSpec, Err: err}
}

// convert decodes manifest data into a struct.
func convert[T any](data any) (T, error) {
	var out T
	text, err := json.Marshal(data)
	if err == nil && json.Unmarshal(text, &out) != nil {
		err = errors.New("it has the wrong shape")
	}
	return out, err
}

// A reader reads Secrets and ConfigMaps for one object, and remembers what is secret.
type reader struct {
	sources Sources
	// namespace confines the reader. It is empty for a cluster-scoped object.
	namespace string
	secrets   value.Secrets
}

func (r *reader) place(ref apis.KeyRef) (kube.Ref, error) {
	at := kube.Ref{Namespace: r.namespace, Name: ref.Name}
	switch {
	case ref.Name == "":
		return at, errors.New("name is needed")
	case r.namespace == "" && ref.Namespace == "":
		return at, errors.New("namespace is needed, because this object has none")
	case r.namespace == "":
		at.Namespace = ref.Namespace
	case ref.Namespace != "" && ref.Namespace != r.namespace:
		return at, fmt.Errorf("only this object's own namespace, %s, can be read", r.namespace)
	}
	return at, nil
}

func (r *reader) secret(ctx context.Context, ref apis.KeyRef) (map[string][]byte, error) {
	at, err := r.place(ref)
	if err != nil {
		return nil, err
	}
	secret, err := r.sources.Secret(ctx, at.Namespace, at.Name)
	if err != nil {
		return nil, unavailable(fmt.Errorf("cannot read Secret %s: %w", at, err))
	}
	if secret == nil {
		return nil, waiting("Secret %s does not exist", at)
	}
	return secret.Data, nil
}

// secretKey does not remember the value, since its caller knows better which parts are secret.
func (r *reader) secretKey(ctx context.Context, ref apis.KeyRef) (value.Raw, error) {
	data, err := r.secret(ctx, ref)
	if err != nil {
		return "", err
	}
	text, ok := data[ref.Key]
	if !ok {
		return "", waiting("Secret %s has no key %q", ref.Name, ref.Key)
	}
	return value.Raw(text), nil
}

func (r *reader) configMapKey(ctx context.Context, ref apis.KeyRef) (value.Raw, error) {
	at, err := r.place(ref)
	if err != nil {
		return "", err
	}
	cm, err := r.sources.ConfigMap(ctx, at.Namespace, at.Name)
	if err != nil {
		return "", unavailable(fmt.Errorf("cannot read ConfigMap %s: %w", at, err))
	}
	if cm == nil {
		return "", waiting("ConfigMap %s does not exist", at)
	}
	text, ok := cm.Data[ref.Key]
	if !ok {
		return "", waiting("ConfigMap %s has no key %q", at, ref.Key)
	}
	return value.Raw(text), nil
}

// secretField returns the data for a secret field's reference.
func (r *reader) secretField(ctx context.Context, f *schema.Field, data any) (any, error) {
	if f.SecretShape() == schema.SecretKeys {
		refs, err := convert[[]apis.KeyRef](data)
		items := make([]any, len(refs))
		for i := 0; i < len(refs) && err == nil; i++ {
			items[i], err = r.secretKey(ctx, refs[i])
		}
		return items, err
	}
	ref, err := convert[apis.KeyRef](data)
	if err != nil {
		return nil, err
	}
	if f.SecretShape() == schema.SecretKey {
		return r.secretKey(ctx, ref)
	}
	whole, err := r.secret(ctx, ref)
	entries := make(map[string]any, len(whole))
	for key, text := range whole {
		entries[key] = value.Raw(text)
	}
	return entries, err
}
