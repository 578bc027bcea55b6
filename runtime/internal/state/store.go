package state

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
)

// Remove deletes one of Ramjet's own Secrets, as it was read.
func Remove(ctx context.Context, client *kube.Client, secret metav1.Object) error {
	ref := kube.Ref{Resource: kube.Secrets, Namespace: secret.GetNamespace(), Name: secret.GetName()}
	if held := secret.GetFinalizers(); slices.Contains(held, Finalizer) {
		others := slices.DeleteFunc(slices.Clone(held), func(f string) bool { return f == Finalizer })
		if err := client.SetFinalizers(ctx, ref, secret, others, nil); err != nil {
			return kube.IgnoreNotFound(err)
		}
	}
	if secret.GetDeletionTimestamp() != nil {
		return nil
	}
	return client.Delete(ctx, ref)
}

// EnsureNamespace creates a namespace unless it exists. Only a controller outside the cluster needs and may do that.
func EnsureNamespace(ctx context.Context, client *kube.Client, name string) error {
	namespace := corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
	return kube.IgnoreExists(client.Create(ctx, kube.Ref{Resource: kube.Namespaces}, namespace, nil))
}
