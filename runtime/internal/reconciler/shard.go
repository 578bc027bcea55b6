package reconciler

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
)

// handoverPoll is how often a shard checks on another that still works on one of its objects.
const handoverPoll = 2 * time.Second

// A Shard is one of several controllers that divide objects among them. It marks an
// object while it changes the resource, so that a shard to which the object moves waits.
type Shard struct {
	Selector labels.Selector
	// Namespace and Lease name the lease that Holder has.
	Namespace, Lease, Holder string
}

type operationMark struct {
	Namespace string `json:"namespace"`
	Lease     string `json:"lease"`
	Holder    string `json:"holder"`
}

func (s *Shard) selects(obj *object.Managed) bool { return s.Selector.Matches(labels.Set(obj.Labels)) }

func (s *session) markOperation() {
	if s.Shard != nil {
		object.Annotate(&s.obj.ObjectMeta, object.OperationAnnotation, operationMark{Namespace: s.Shard.Namespace, Lease: s.Shard.Lease, Holder: s.Shard.Holder})
	}
}

func (s *session) unmarkOperation() { meta.RemoveAnnotations(s.obj, object.OperationAnnotation) }

// heldElsewhere reports whether another controller may still be changing the resource.
func (s *session) heldElsewhere(ctx context.Context) bool {
	mark := object.Annotation[operationMark](s.obj, object.OperationAnnotation)
	if mark == nil || mark.Lease == "" || mark.Namespace == "" || s.Shard != nil && mark.Holder == s.Shard.Holder {
		return false
	}
	var lease coordinationv1.Lease
	if err := s.Client.Get(ctx, kube.Ref{Resource: kube.Leases, Namespace: mark.Namespace, Name: mark.Lease}, &lease); err != nil {
		return !apierrors.IsNotFound(err)
	}
	spec := lease.Spec
	if spec.HolderIdentity == nil || *spec.HolderIdentity != mark.Holder || spec.RenewTime == nil || spec.LeaseDurationSeconds == nil {
		return false
	}
	return time.Since(spec.RenewTime.Time) < time.Duration(*spec.LeaseDurationSeconds)*time.Second
}
