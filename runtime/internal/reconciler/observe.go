package reconciler

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
)

// observe tells the core what to do next. It fails if that must not be done.
func (s *session) observe(ctx context.Context) (managed.ExternalObservation, error) {
	inSync := managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}
	if s.nothingToDelete() {
		s.endGrace()
		return managed.ExternalObservation{}, nil
	}
	if s.fresh && s.Current != nil {
		return inSync, s.show(ctx)
	}
	reading, cancel := s.reading(ctx)
	defer cancel()
	if !s.fresh {
		if err := s.look(reading); err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	if s.File != nil && !s.File.Exists() {
		s.endGrace()
	}
	if meta.WasDeleted(s.obj) {
		if s.Current == nil {
			return managed.ExternalObservation{}, nil
		}
		return inSync, s.awaitApproval(&lifecycle.Plan{Action: "delete"})
	}
	if s.Current == nil {
		return managed.ExternalObservation{}, s.observeAbsent(reading)
	}

	var planErr error
	s.plan, planErr = s.Plan(reading)
	if err := s.commit(ctx); err != nil {
		return inSync, err
	}
	if err := errors.Join(planErr, s.show(ctx)); err != nil {
		return inSync, err
	}
	s.showDifferences()
	if s.plan.Action == lifecycle.NoChange {
		s.updates = convergence{}
		s.obj.Status.Plan = nil
		return inSync, nil
	}
	differs := managed.ExternalObservation{ResourceExists: true}
	if !s.Policy.ShouldUpdate() {
		return differs, nil
	}
	if err := s.Refusal(s.plan); err != nil {
		s.obj.Status.Plan = nil
		return differs, err
	}
	if err := s.updates.hold(s.Fingerprint(), s.Differences(s.plan)); err != nil {
		return differs, err
	}
	return differs, s.awaitApproval(s.plan)
}

// look finds and reads the external resource.
func (s *session) look(ctx context.Context) error {
	if attempt := assess.AttemptOf(s.obj); attempt == nil {
		meta.RemoveAnnotations(s.obj, object.CreatingAnnotation)
	} else if slices.Contains(s.unstarted, attempt.ID) {
		// Crossplane's annotation alone would pass for a create by another provider's controller.
		meta.RemoveAnnotations(s.obj, object.CreatingAnnotation, meta.AnnotationKeyExternalCreatePending)
	} else if s.Stored.Exists() && s.Stored.Attempt == attempt.ID && meta.ExternalCreateIncomplete(s.obj) {
		// A crash came between the state and the annotations. The resource may not show yet.
		meta.SetExternalCreateSucceeded(s.obj, time.Now())
	}
	// Its error matters only later, but its secrets must be known before the provider can quote them.
	_, _ = s.Desired(ctx)
	if err := s.Observe(ctx); err != nil {
		return err
	}
	if s.Current == nil && s.Resource.DataSource {
		return errors.New("the data source returned nothing")
	}
	return nil
}

// endGrace keeps the core from waiting for a resource that is known to have been destroyed.
func (s *session) endGrace() {
	meta.RemoveAnnotations(s.obj, meta.AnnotationKeyExternalCreateSucceeded)
}

// observeAbsent prepares a create, if one is due.
func (s *session) observeAbsent(ctx context.Context) error {
	if meta.ExternalCreateSucceededDuring(s.obj, assess.CreationGrace) {
		return nil
	}
	if s.obj.Is(xpv2.TypeReady) || !s.Policy.ShouldCreate() {
		s.mark(xpv2.Unavailable().WithMessage("the external resource does not exist"))
	}
	if !s.Policy.ShouldCreate() {
		return nil
	}
	var err error
	if s.plan, err = s.PlanCreate(ctx); err != nil {
		return err
	}
	// The second half of a replacement was approved with the first.
	if replacing := s.File != nil && !s.File.Exists(); !replacing {
		if err := s.awaitApproval(s.plan); err != nil {
			return err
		}
	}
	if l := s.Predict(s.plan); l != nil && s.Resource.Proves(l) {
		if s.unlock, err = s.names.lock(ctx, nameOf(s, l), s.yield); err != nil {
			return err
		}
	}
	s.attempt, err = s.Prepare(ctx, s.plan)
	return err
}

// awaitApproval fails while a plan needs an approval that it does not have.
func (s *session) awaitApproval(plan *lifecycle.Plan) error {
	s.obj.Status.Plan = nil
	if s.obj.Lifecycle().Approval != apis.ApprovalManual {
		return nil
	}
	shown := s.ForApproval(plan, s.sources.versions.String())
	if s.obj.Status.Plan = shown; s.obj.Annotations[object.ApprovalAnnotation] == shown.ID {
		return nil
	}
	return reason.AwaitingApproval.Errorf("status.plan shows a %s that waits for approval: set the annotation %s to %s", shown.Action, object.ApprovalAnnotation, shown.ID)
}

// commit stores what was observed. The order makes a crash at any point harmless: state must not
// exist without the finalizer, nor say that the spec was filled before it is, nor lag behind the record.
func (s *session) commit(ctx context.Context) error {
	meta.AddFinalizer(s.obj, managed.FinalizerName)
	if s.LateInitialized != nil {
		var err error
		if s.obj.Spec.ForProvider, err = json.Marshal(s.LateInitialized); err != nil {
			return err
		}
	}
	if s.Resource.DataSource {
		meta.SetExternalName(s.obj, s.File.ExternalName)
		return nil
	}
	if s.File != s.Stored || s.state.unsaved {
		if err := s.saveObject(ctx); err != nil {
			return err
		}
		if err := s.saveState(ctx); err != nil {
			return err
		}
	}
	s.annotate(ctx)
	return nil
}

// annotate puts on the object what would be needed to find its resource without the state.
func (s *session) annotate(ctx context.Context) {
	meta.SetExternalName(s.obj, s.File.ExternalName)
	if s.state.unsaved {
		// With the old record, the new name outranks any old state.
		return
	}
	meta.RemoveAnnotations(s.obj, object.CreatingAnnotation)
	old := assess.RecordOf(s.obj)
	if _, err := s.Desired(ctx); err == nil || old == nil || old.ExternalName != s.File.ExternalName {
		object.Annotate(&s.obj.ObjectMeta, object.RecordedAnnotation, s.NewRecord())
	}
}
