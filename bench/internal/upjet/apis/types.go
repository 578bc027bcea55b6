// Package apis holds the ProviderConfig kinds of the Upjet providers.
//
// +kubebuilder:object:generate=true
// +groupName=bench.m.upbound.io
// +versionName=v1beta1
package apis

//go:generate go tool controller-gen object paths=.

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var group = schema.GroupVersion{Group: "bench.m.upbound.io", Version: "v1beta1"}

// Kinds names this package's kinds.
var Kinds = resource.ProviderConfigKinds{
	Config:    group.WithKind("ClusterProviderConfig"),
	Usage:     group.WithKind("ProviderConfigUsage"),
	UsageList: group.WithKind("ProviderConfigUsageList"),
}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(group, &ClusterProviderConfig{}, &ClusterProviderConfigList{}, &ProviderConfigUsage{}, &ProviderConfigUsageList{})
	metav1.AddToGroupVersion(scheme, group)
}

// Credentials locate a JSON object of the provider's settings.
type Credentials struct {
	Source                         xpv2.CredentialsSource `json:"source"`
	xpv2.CommonCredentialSelectors `json:",inline"`
}

// Spec is a ClusterProviderConfig's spec.
type Spec struct {
	Credentials Credentials `json:"credentials"`
}

// A ClusterProviderConfig configures the provider.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
type ClusterProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec                      `json:"spec"`
	Status xpv2.ProviderConfigStatus `json:"status,omitempty"`
}

// GetUsers implements [resource.ProviderConfig].
func (c *ClusterProviderConfig) GetUsers() int64 { return c.Status.Users }

// SetUsers implements [resource.ProviderConfig].
func (c *ClusterProviderConfig) SetUsers(users int64) { c.Status.Users = users }

// GetCondition implements [resource.ProviderConfig].
func (c *ClusterProviderConfig) GetCondition(t xpv2.ConditionType) xpv2.Condition {
	return c.Status.GetCondition(t)
}

// SetConditions implements [resource.ProviderConfig].
func (c *ClusterProviderConfig) SetConditions(conditions ...xpv2.Condition) {
	c.Status.SetConditions(conditions...)
}

// A ClusterProviderConfigList is a list of configs.
//
// +kubebuilder:object:root=true
type ClusterProviderConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterProviderConfig `json:"items"`
}

// A ProviderConfigUsage records that a resource uses a config.
//
// +kubebuilder:object:root=true
type ProviderConfigUsage struct {
	metav1.TypeMeta               `json:",inline"`
	metav1.ObjectMeta             `json:"metadata,omitempty"`
	xpv2.TypedProviderConfigUsage `json:",inline"`
}

// GetProviderConfigReference implements [resource.TypedProviderConfigUsage].
func (u *ProviderConfigUsage) GetProviderConfigReference() xpv2.ProviderConfigReference {
	return u.ProviderConfigReference
}

// SetProviderConfigReference implements [resource.TypedProviderConfigUsage].
func (u *ProviderConfigUsage) SetProviderConfigReference(to xpv2.ProviderConfigReference) {
	u.ProviderConfigReference = to
}

// GetResourceReference implements [resource.TypedProviderConfigUsage].
func (u *ProviderConfigUsage) GetResourceReference() xpv2.TypedReference { return u.ResourceReference }

// SetResourceReference implements [resource.TypedProviderConfigUsage].
func (u *ProviderConfigUsage) SetResourceReference(to xpv2.TypedReference) { u.ResourceReference = to }

// A ProviderConfigUsageList is a list of usages.
//
// +kubebuilder:object:root=true
type ProviderConfigUsageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ProviderConfigUsage `json:"items"`
}

// GetItems implements [resource.ProviderConfigUsageList].
func (l *ProviderConfigUsageList) GetItems() []resource.ProviderConfigUsage {
	items := make([]resource.ProviderConfigUsage, len(l.Items))
	for i := range l.Items {
		items[i] = &l.Items[i]
	}
	return items
}
