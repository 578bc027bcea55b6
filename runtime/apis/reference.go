package apis

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// TargetKind chooses among the kinds that a field may refer to.
type TargetKind struct {
	// Kind of the target, as Kind or Kind.group. The default is the first that the field's description names.
	// +optional
	Kind string `json:"kind,omitempty"`
}

// A KindReference refers to a cluster-scoped object of one of several kinds.
type KindReference struct {
	xpv2.Reference `json:",inline"`
	TargetKind     `json:",inline"`
}

// A NamespacedKindReference refers to a namespaced object of one of several kinds.
type NamespacedKindReference struct {
	xpv2.NamespacedReference `json:",inline"`
	TargetKind               `json:",inline"`
}

// A KindSelector selects cluster-scoped objects of one of several kinds.
type KindSelector struct {
	xpv2.Selector `json:",inline"`
	TargetKind    `json:",inline"`
}

// A NamespacedKindSelector selects namespaced objects of one of several kinds.
type NamespacedKindSelector struct {
	xpv2.NamespacedSelector `json:",inline"`
	TargetKind              `json:",inline"`
}
