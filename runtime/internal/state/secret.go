package state

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
)

const (
	// DefaultHome is the namespace for the state of cluster-scoped resources, outside a pod.
	DefaultHome = "crossplane-system"
	// Label marks the Secrets that Ramjet keeps for itself. Its value is the provider's name.
	Label = "ramjet.io/state"
	// Finalizer keeps such a Secret until its owner is gone, even if the namespace is deleted.
	Finalizer = "ramjet.io/state"
	// ownerAnnotation stands in for an owner reference, whose UID a restore would
	// invalidate, so that Kubernetes would collect the state.
	ownerAnnotation = "ramjet.io/owner"

	secretType    = corev1.SecretType("ramjet.io/state")
	maxNameLength = 253
)

// An Owner is the object that a Secret is kept for.
type Owner struct {
	kube.Ref
	Kind string
}

// Secret returns where the owner's Secret is. Home is the namespace for cluster-scoped owners.
// The name does not depend on UID or API version, so a restore or an upgrade finds it.
func (o Owner) Secret(home string) kube.Ref {
	sum := sha256.Sum256([]byte(o.Group + "/" + o.Kind + "/" + o.Name))
	suffix := "-" + hex.EncodeToString(sum[:8])
	name := "ramjet-" + strings.ToLower(o.Kind) + "-" + o.Name
	name = strings.TrimRight(name[:min(len(name), maxNameLength-len(suffix))], ".-") + suffix
	if o.Namespace != "" {
		home = o.Namespace
	}
	return kube.Ref{Resource: kube.Secrets, Namespace: home, Name: name}
}

// NewSecret returns the Secret that holds data for the owner.
func (o Owner) NewSecret(provider, home string, data map[string][]byte) *corev1.Secret {
	ref := o.Secret(home)
	return &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: ref.Namespace, Name: ref.Name,
			Labels:      map[string]string{Label: provider},
			Annotations: OwnerAnnotations(o.Ref),
			Finalizers:  []string{Finalizer},
		},
		Type: secretType,
		Data: data,
	}
}

// OwnerAnnotations returns the annotations that name an owner.
func OwnerAnnotations(owner kube.Ref) map[string]string {
	return map[string]string{ownerAnnotation: strings.Join([]string{owner.Group, owner.Version, owner.Resource.Resource, owner.Namespace, owner.Name}, "/")}
}

// OwnerOf is the inverse of [OwnerAnnotations].
func OwnerOf(obj metav1.Object) (kube.Ref, bool) {
	parts := strings.Split(obj.GetAnnotations()[ownerAnnotation], "/")
	if len(parts) != 5 {
		return kube.Ref{}, false
	}
	return kube.Ref{Resource: kube.Resource{Group: parts[0], Version: parts[1], Resource: parts[2]}, Namespace: parts[3], Name: parts[4]}, true
}
