// Package janitor frees the objects that Ramjet holds with a finalizer once
// their owner has gone without doing so, as when its own finalizer was removed by hand.
package janitor

import (
	"context"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/queue"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
)

const (
	// firstLook leaves the owner's controller time to do the job itself.
	firstLook = 2 * time.Second
	nextLook  = 15 * time.Second
	workers   = 2
	perSecond = 20
)

// A Janitor watches over state Secrets and ProviderConfigUsages.
type Janitor struct {
	client *kube.Client
	queue  *queue.Queue[kube.Ref]
}

// New returns a janitor with nothing to do.
func New(client *kube.Client) *Janitor {
	return &Janitor{client: client, queue: queue.New[kube.Ref]("janitor", queue.Limits{Active: workers, Total: workers, Rate: perSecond})}
}

func ours(finalizer string) bool {
	return finalizer == state.Finalizer || finalizer == resource.ProviderConfigUsageFinalizer
}

// Notice has the janitor follow an object if only Ramjet's finalizer keeps it. It never
// deletes one: in a restore, state Secrets arrive before their owners.
func (j *Janitor) Notice(in kube.Resource, obj metav1.Object) {
	if obj.GetDeletionTimestamp() != nil && slices.ContainsFunc(obj.GetFinalizers(), ours) {
		j.Consider(kube.Ref{Resource: in, Namespace: obj.GetNamespace(), Name: obj.GetName()})
	}
}

// Consider has the janitor check whether an object's owner is gone.
func (j *Janitor) Consider(ref kube.Ref) { j.queue.After(ref, firstLook) }

// Run works until ctx ends.
func (j *Janitor) Run(ctx context.Context) {
	j.queue.Run(ctx, func(ref kube.Ref, _ func()) {
		if done, err := j.free(ctx, ref); !done || err != nil {
			j.queue.After(ref, nextLook)
		}
	})
}

func (j *Janitor) free(ctx context.Context, ref kube.Ref) (bool, error) {
	var held, owner kube.Meta
	if err := j.client.Get(ctx, ref, &held); err != nil {
		return true, kube.IgnoreNotFound(err)
	}
	ownerRef, owned := state.OwnerOf(&held)
	isSecret, deleting := ref.Resource == kube.Secrets, held.DeletionTimestamp != nil
	if !owned || !slices.ContainsFunc(held.Finalizers, ours) || isSecret && !deleting {
		return true, nil
	}
	err := j.client.Get(ctx, ownerRef, &owner)
	if err != nil && !apierrors.IsNotFound(err) {
		return false, err
	}
	// A usage is named after its owner's UID.
	if err == nil && (isSecret || string(owner.UID) == held.Name) {
		return !deleting, nil
	}
	return true, j.client.SetFinalizers(ctx, ref, &held, slices.DeleteFunc(held.Finalizers, ours), nil)
}
