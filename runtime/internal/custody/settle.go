package custody

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/client-go/util/retry"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

// A Settlement is a person's word on what an interrupted create did.
type Settlement struct {
	// ID is the external name of the resource that it made. Empty says that it made none.
	ID string
	// Force skips the checks: that the controller has given up, and that the resource exists.
	Force bool
}

// Settle tells the controller how a create ended.
func (s Settlement) Settle(ctx context.Context, w *workspace.Workspace, m workspace.Managed) error {
	if assess.AttemptOf(m.Object) == nil {
		return blame(m, errors.New("it has no interrupted create"))
	}
	annotations := map[string]any{meta.AnnotationKeyExternalCreatePending: nil, object.CreatingAnnotation: nil}
	if s.ID != "" {
		annotations[meta.AnnotationKeyExternalName] = s.ID
	}
	if !s.Force {
		if err := s.check(ctx, w, m); err != nil {
			return blame(m, fmt.Errorf("%w; --force settles it all the same", err))
		}
	}
	client, err := w.Cluster()
	if err != nil {
		return err
	}
	// The word is on this attempt, and not on one that began since.
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var now object.Managed
		if err := client.Get(ctx, m.Owner().Ref, &now); err != nil {
			return err
		}
		if attempt := assess.AttemptOf(&now); attempt == nil || attempt.ID != assess.AttemptOf(m.Object).ID {
			return blame(m, errors.New("it was settled meanwhile"))
		}
		return client.Merge(ctx, m.Owner().Ref, map[string]any{"metadata": map[string]any{"resourceVersion": now.ResourceVersion, "annotations": annotations}}, nil)
	})
}

func (s Settlement) check(ctx context.Context, w *workspace.Workspace, m workspace.Managed) error {
	if m.Object.GetCondition(xpv2.TypeSynced).Reason != xpv2.ConditionReason(reason.CreateInterrupted) {
		return fmt.Errorf("its create may still be running, since the controller has not reported %s", reason.CreateInterrupted)
	}
	if s.ID == "" {
		return nil
	}
	others, err := w.List(ctx, kube.Ref{Resource: m.Owner().Resource, Namespace: m.Object.Namespace}, "")
	if err != nil {
		return err
	}
	for _, other := range others {
		if other.UID != m.Object.UID && meta.GetExternalName(other) == s.ID && *other.GetProviderConfigReference() == *m.Object.GetProviderConfigReference() {
			return fmt.Errorf("%s belongs to the object %s", s.ID, other.Name)
		}
	}
	m.Object = m.Object.Copy()
	meta.RemoveAnnotations(m.Object, meta.AnnotationKeyExternalCreatePending, object.CreatingAnnotation)
	meta.SetExternalName(m.Object, s.ID)
	a, err := w.Assess(ctx, m, w)
	if err != nil {
		return err
	}
	a.Stored = nil
	return w.Observe(ctx, m, a, func() error {
		if a.Current == nil {
			return fmt.Errorf("no %s has the external name %q", m.Kind.Resource, s.ID)
		}
		return nil
	})
}
