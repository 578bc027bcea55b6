package custody

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

// typeOperation is the condition that is false while the provider changes a resource.
const typeOperation xpv2.ConditionType = "AsyncOperation"

// CheckRemovable fails if giving up one of the objects could lose track of a resource, or make a second one.
func CheckRemovable(objects []workspace.Managed) error {
	return each(objects, func(_ int, m workspace.Managed) error { return removable(m.Object) })
}

func removable(obj *object.Managed) error {
	const override = "; --force removes it all the same"
	switch owner := metav1.GetControllerOf(obj); {
	case assess.AttemptOf(obj) != nil:
		return errors.New("a create is under way or was interrupted: wait for it, or run ramjet state settle" + override)
	case obj.GetCondition(typeOperation).Status == corev1.ConditionFalse:
		return errors.New("the provider is changing its resource: wait for that" + override)
	case owner != nil:
		return fmt.Errorf("%s %s would make the object again, and with it a second resource%s", owner.Kind, owner.Name, override)
	default:
		return nil
	}
}

// Remove deletes objects and their state, and leaves their resources and connection Secrets. It needs no
// running controller. Done is called for each object that is gone, from several goroutines.
func Remove(ctx context.Context, w *workspace.Workspace, objects []workspace.Managed, force bool, done func(workspace.Managed)) error {
	client, err := w.Cluster()
	if err != nil {
		return err
	}
	return each(objects, func(_ int, m workspace.Managed) error {
		r := removal{client, m, m.Owner().Ref}
		usage := kube.Ref{Resource: object.UsageResource(m.Kind.Project.Descriptor, m.Object.Scope()), Namespace: m.Object.Namespace, Name: string(m.Object.UID)}
		for _, step := range []func() error{
			func() error { return r.disarm(ctx, force) },
			func() error { return r.keepConnection(ctx) },
			func() error { return client.Delete(ctx, r.ref) },
			func() error { return r.release(ctx) },
			func() error { return r.removeState(ctx, w.StateRef(m)) },
			func() error {
				return client.Merge(ctx, usage, map[string]any{"metadata": map[string]any{"finalizers": nil}}, nil)
			},
			func() error { return client.Delete(ctx, usage) },
		} {
			if err := kube.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, step)); err != nil {
				return err
			}
		}
		done(m)
		return nil
	})
}

type removal struct {
	client *kube.Client
	workspace.Managed
	ref kube.Ref
}

// disarm comes first, so that every version of the object in which a controller can see it deleted forbids deleting the resource.
func (r removal) disarm(ctx context.Context, force bool) error {
	var now object.Managed
	if err := r.client.Get(ctx, r.ref, &now); err != nil {
		return err
	}
	if err := removable(&now); err != nil && !force {
		return err
	}
	// Pausing keeps the controller from writing the state or owning the connection Secret again.
	paused := map[string]string{meta.AnnotationKeyReconciliationPaused: "true"}
	return r.client.Merge(ctx, r.ref, map[string]any{
		"metadata": map[string]any{"resourceVersion": now.ResourceVersion, "uid": r.Object.UID, "annotations": paused},
		"spec":     map[string]any{"managementPolicies": xpv2.ManagementPolicies{xpv2.ManagementActionObserve}},
	}, nil)
}

// release takes the controller's finalizer off the deleted object. Those of others stay.
func (r removal) release(ctx context.Context) error {
	var now kube.Meta
	if err := r.client.Get(ctx, r.ref, &now); err != nil || now.UID != r.Object.UID {
		return err
	}
	meta.RemoveFinalizer(&now, managed.FinalizerName)
	return r.client.SetFinalizers(ctx, r.ref, &now, now.Finalizers, nil)
}

// keepConnection keeps Kubernetes from collecting the Secret that applications read.
func (r removal) keepConnection(ctx context.Context) error {
	at, wanted := r.Object.ConnectionSecret()
	if !wanted {
		return nil
	}
	var secret kube.Meta
	if err := r.client.Get(ctx, at, &secret); err != nil {
		return err
	}
	owners := slices.DeleteFunc(secret.OwnerReferences, func(o metav1.OwnerReference) bool { return o.UID == r.Object.UID })
	return r.client.Merge(ctx, at, map[string]any{"metadata": map[string]any{"resourceVersion": secret.ResourceVersion, "ownerReferences": owners}}, nil)
}

func (r removal) removeState(ctx context.Context, at kube.Ref) error {
	var secret kube.Meta
	if err := r.client.Get(ctx, at, &secret); err != nil {
		return err
	}
	return state.Remove(ctx, r.client, &secret)
}
