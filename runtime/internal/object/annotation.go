package object

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Ramjet's annotations on managed resources.
const (
	// CreatingAnnotation is there from just before a create until its outcome is recorded.
	CreatingAnnotation = "ramjet.io/creating"
	// RecordedAnnotation says what the controller last knew of the external resource.
	RecordedAnnotation = "ramjet.io/recorded"
	// OperationAnnotation names the shard that is changing the external resource.
	OperationAnnotation = "ramjet.io/operation"
	// ApprovalAnnotation is set by users to the id of the plan that may be applied.
	ApprovalAnnotation = "ramjet.io/approve-plan"
)

// Annotation decodes a JSON annotation. It returns nil if there is none, and the zero value if it is garbled.
func Annotation[T any](obj metav1.Object, key string) *T {
	text, ok := obj.GetAnnotations()[key]
	if !ok {
		return nil
	}
	var v T
	if json.Unmarshal([]byte(text), &v) != nil {
		return new(T)
	}
	return &v
}

// Annotate sets a JSON annotation from a plain struct.
func Annotate(obj *metav1.ObjectMeta, key string, v any) {
	// Structs of strings always marshal.
	text, _ := json.Marshal(v)
	metav1.SetMetaDataAnnotation(obj, key, string(text))
}
