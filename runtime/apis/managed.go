// Package apis holds the API types that every generated provider shares.
//
// +kubebuilder:object:generate=true
package apis

// ManagedSpec is what Ramjet adds to the spec of every managed resource.
type ManagedSpec struct {
	// Controls replacement, approval, ignored fields and timeouts.
	// +optional
	Lifecycle *Lifecycle `json:"lifecycle,omitempty"`

	// Fills fields of forProvider from other objects. The values never enter the spec.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=toField
	ValuesFrom []ValueFrom `json:"valuesFrom,omitempty"`

	// Extra connection keys, each a template such as "{{ .name }}:{{ .password }}". An empty one removes the key.
	// +optional
	ConnectionKeys map[string]string `json:"connectionKeys,omitempty"`
}

// Values of the [Lifecycle] policies that differ from the default.
const (
	ReplacementAllow = "Allow"
	ApprovalManual   = "Manual"
)

// Lifecycle controls how changes reach the external resource.
type Lifecycle struct {
	// Allow lets a change destroy and re-create the resource. The default is Refuse.
	// +optional
	// +kubebuilder:validation:Enum=Refuse;Allow
	Replacement string `json:"replacement,omitempty"`

	// Manual holds each change until the ramjet.io/approve-plan annotation has status.plan.id.
	// +optional
	// +kubebuilder:validation:Enum=Automatic;Manual
	Approval string `json:"approval,omitempty"`

	// Paths in forProvider, such as tags.owner, that are left as they are once the resource exists.
	// +optional
	// +listType=set
	IgnoreChanges []string `json:"ignoreChanges,omitempty"`

	// Limits for operations, such as 90m.
	// +optional
	Timeouts *Timeouts `json:"timeouts,omitempty"`
}

// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`

// A Duration in Go's syntax.
type Duration string

// Timeouts limits each operation.
type Timeouts struct {
	Create Duration `json:"create,omitempty"`
	Read   Duration `json:"read,omitempty"`
	Update Duration `json:"update,omitempty"`
	Delete Duration `json:"delete,omitempty"`
}

// A ValueFrom fills one field from exactly one source.
type ValueFrom struct {
	// A path in forProvider, such as tags.owner or rule[0].port.
	// +kubebuilder:validation:MaxLength=256
	ToField string `json:"toField"`

	// A field of another managed resource, once that is Ready.
	// +optional
	ResourceFieldRef *ResourceFieldRef `json:"resourceFieldRef,omitempty"`

	// A key of a ConfigMap.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`

	// A key of a Secret. The field is then left out of status.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`
}

// A ResourceFieldRef selects a field of a managed resource in the same namespace and scope.
type ResourceFieldRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// Such as status.atProvider.arn.
	FieldPath string `json:"fieldPath"`
}

// A KeyRef selects a key of a Secret or ConfigMap.
type KeyRef struct {
	Name string `json:"name"`
	// For cluster-scoped objects only.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	Key       string `json:"key"`
}

// ManagedStatus is what Ramjet adds to the status of every managed resource.
type ManagedStatus struct {
	// The change that waits for approval.
	// +optional
	Plan *Plan `json:"plan,omitempty"`
}

// A Plan is a change to the external resource.
type Plan struct {
	ID string `json:"id"`
	// One of create, update, replace and delete.
	Action string `json:"action"`
	// +optional
	// +listType=atomic
	Changes []string `json:"changes,omitempty"`
}
