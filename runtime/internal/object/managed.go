// Package object holds the one Go type that the runtime uses for every
// managed-resource kind in both scopes, and the one for ProviderConfigs.
package object

import (
	"encoding/json"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/schema"
)

// Managed is a managed resource. It is only ever written by patches, so fields that it lacks are safe.
type Managed struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status,omitzero"`
	// WrittenIn are the other API versions in which clients own fields.
	WrittenIn []string `json:"-"`
}

// NoteManagedFields keeps what matters of the managed fields, before [kube.Trim] drops them.
func (m *Managed) NoteManagedFields() {
	for _, entry := range m.ManagedFields {
		if entry.APIVersion != m.APIVersion {
			m.WrittenIn = append(m.WrittenIn, entry.APIVersion)
		}
	}
}

// Spec is the spec of either scope.
type Spec struct {
	ForProvider      json.RawMessage `json:"forProvider"`
	InitProvider     json.RawMessage `json:"initProvider,omitempty"`
	apis.ManagedSpec `json:",inline"`

	ProviderConfigRef          *NamedRef               `json:"providerConfigRef,omitempty"`
	WriteConnectionSecretToRef *NamedRef               `json:"writeConnectionSecretToRef,omitempty"`
	ManagementPolicies         xpv2.ManagementPolicies `json:"managementPolicies,omitempty"`
	DeletionPolicy             xpv2.DeletionPolicy     `json:"deletionPolicy,omitempty"`
}

// A NamedRef is a reference whose other parts depend on the scope.
type NamedRef struct {
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Status is the status of either scope.
type Status struct {
	xpv2.ManagedResourceStatus `json:",inline"`
	apis.ManagedStatus         `json:",inline"`
	AtProvider                 json.RawMessage `json:"atProvider,omitempty"`
}

// ResourceOf returns the collection of a kind.
func ResourceOf(d *schema.Descriptor, scope schema.Scope, n schema.Names) kube.Resource {
	return kube.Resource{Group: d.APIGroup(scope, n.Group), Version: n.Version, Resource: n.Plural}
}

// Scope returns the object's scope.
func (m *Managed) Scope() schema.Scope {
	if m.Namespace == "" {
		return schema.Cluster
	}
	return schema.Namespaced
}

// Lifecycle returns spec.lifecycle, or its defaults.
func (m *Managed) Lifecycle() apis.Lifecycle {
	if m.Spec.Lifecycle == nil {
		return apis.Lifecycle{}
	}
	return *m.Spec.Lifecycle
}

// Policy returns what the object allows. Enabled is false if management policies are switched off.
func (m *Managed) Policy(enabled bool) managed.ManagementPoliciesChecker {
	return managed.NewLegacyManagementPoliciesResolver(enabled, m.GetManagementPolicies(), m.GetDeletionPolicy()) //nolint:staticcheck // It alone knows deletionPolicy.
}

// Is reports whether a condition is true.
func (m *Managed) Is(t xpv2.ConditionType) bool {
	return m.GetCondition(t).Status == corev1.ConditionTrue
}

// Copy returns a copy whose metadata and conditions may be changed. The rest is shared, and only ever replaced.
func (m *Managed) Copy() *Managed {
	c := *m
	m.ObjectMeta.DeepCopyInto(&c.ObjectMeta)
	c.Status.Conditions = slices.Clone(m.Status.Conditions)
	return &c
}

// The methods below make Managed a cluster-scoped managed resource to
// crossplane-runtime. A namespaced one differs only in having no deletionPolicy.

// DeepCopyObject returns [Managed.Copy].
func (m *Managed) DeepCopyObject() runtime.Object { return m.Copy() }

// GetCondition returns a condition.
func (m *Managed) GetCondition(t xpv2.ConditionType) xpv2.Condition { return m.Status.GetCondition(t) }

// SetConditions sets conditions.
func (m *Managed) SetConditions(c ...xpv2.Condition) { m.Status.SetConditions(c...) }

// GetManagementPolicies returns the policies.
func (m *Managed) GetManagementPolicies() xpv2.ManagementPolicies { return m.Spec.ManagementPolicies }

// SetManagementPolicies sets the policies.
func (m *Managed) SetManagementPolicies(p xpv2.ManagementPolicies) { m.Spec.ManagementPolicies = p }

// GetDeletionPolicy returns the deletion policy, which is Delete unless set.
func (m *Managed) GetDeletionPolicy() xpv2.DeletionPolicy {
	if m.Spec.DeletionPolicy == "" {
		return xpv2.DeletionDelete
	}
	return m.Spec.DeletionPolicy
}

// SetDeletionPolicy sets the deletion policy.
func (m *Managed) SetDeletionPolicy(p xpv2.DeletionPolicy) { m.Spec.DeletionPolicy = p }

// GetLastHandledReconcileAt returns the last request to reconcile that was handled.
func (m *Managed) GetLastHandledReconcileAt() string { return m.Status.LastHandledReconcileAt }

// SetLastHandledReconcileAt records a request to reconcile as handled.
func (m *Managed) SetLastHandledReconcileAt(token string) { m.Status.LastHandledReconcileAt = token }

// GetProviderConfigReference returns the name of the ProviderConfig.
func (m *Managed) GetProviderConfigReference() *xpv2.Reference {
	if m.Spec.ProviderConfigRef == nil {
		return &xpv2.Reference{Name: DefaultConfig}
	}
	return &xpv2.Reference{Name: m.Spec.ProviderConfigRef.Name}
}

// SetProviderConfigReference sets the name of the ProviderConfig.
func (m *Managed) SetProviderConfigReference(r *xpv2.Reference) {
	m.Spec.ProviderConfigRef = &NamedRef{Name: r.Name}
}

// GetWriteConnectionSecretToReference returns nil, which turns off crossplane-runtime's
// publisher. That one never removes a key, and refuses the Secret of a restored object.
func (m *Managed) GetWriteConnectionSecretToReference() *xpv2.SecretReference { return nil }

// SetWriteConnectionSecretToReference sets the connection Secret.
func (m *Managed) SetWriteConnectionSecretToReference(r *xpv2.SecretReference) {
	m.Spec.WriteConnectionSecretToRef = &NamedRef{Namespace: r.Namespace, Name: r.Name}
}

// ConnectionSecret returns the Secret for connection details, if the object asks for one.
func (m *Managed) ConnectionSecret() (kube.Ref, bool) {
	to := m.Spec.WriteConnectionSecretToRef
	if to == nil {
		return kube.Ref{}, false
	}
	ref := kube.Ref{Resource: kube.Secrets, Namespace: m.Namespace, Name: to.Name}
	if m.Scope() == schema.Cluster {
		ref.Namespace = to.Namespace
	}
	return ref, true
}

// AsController returns the owner reference for what the object owns. It does not block a foreground deletion.
func (m *Managed) AsController() metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: m.APIVersion, Kind: m.Kind, Name: m.Name, UID: m.UID, Controller: new(true)}
}
