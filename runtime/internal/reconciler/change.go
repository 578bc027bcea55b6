package reconciler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
)

// announceCreate puts the attempt on record, so that no crash can hide a create.
func (s *session) announceCreate(ctx context.Context) error {
	if s.attempt == nil {
		// The grace for an earlier create has ended between the session's look at the clock and the core's.
		s.obj.Annotations = s.saved.Copy().Annotations
		return s.conflict()
	}
	object.Annotate(&s.obj.ObjectMeta, object.CreatingAnnotation, s.attempt)
	err := s.claim(ctx)
	if err == nil {
		s.unstarted = nil
		return nil
	}
	s.obj.Annotations = s.saved.Copy().Annotations
	// The write may have arrived all the same. An earlier attempt that it replaced must then stay in doubt.
	if s.attempt.Stray.IsZero() {
		s.unstarted = append(s.unstarted, s.attempt.ID)
	}
	return err
}

// claim saves the object before an operation, and fails if it has changed in a way that could call that off.
func (s *session) claim(ctx context.Context) error {
	if s.running.Err() != nil {
		return plugin.ErrClosed
	}
	s.markOperation()
	if latest, gone := s.current(); gone || !s.sameIntent(latest) {
		return s.conflict()
	}
	return s.saveObject(ctx)
}

func (s *session) create(ctx context.Context) error {
	made, err := s.operate(ctx, creating, func(ctx context.Context) (*lifecycle.Object, error) { return s.Resource.Apply(ctx, s.plan) })
	if made == nil {
		reading, cancel := s.reading(ctx)
		defer cancel()
		if !s.Unsettled(reading, s.attempt, err) {
			meta.RemoveAnnotations(s.obj, object.CreatingAnnotation)
		}
		return err
	}
	s.Resource.Learn(made.Value)
	file := state.File{Attempt: s.attempt.ID, Tainted: err != nil}
	if err == nil {
		s.Applied(s.plan.Config, &file)
	} else {
		// What was made in part may also take a moment to appear.
		meta.SetExternalCreateSucceeded(s.obj, time.Now())
	}
	return s.conclude(ctx, made, file, err)
}

func (s *session) update(ctx context.Context) error {
	if s.plan.Action == lifecycle.Replace {
		return s.replace(ctx)
	}
	if err := s.announceRename(ctx); err != nil {
		return err
	}
	if err := s.claim(ctx); err != nil {
		return err
	}
	fields := s.Differences(s.plan)
	updated, err := s.operate(ctx, updating, func(ctx context.Context) (*lifecycle.Object, error) { return s.Resource.Apply(ctx, s.plan) })
	if updated == s.plan.Prior && err != nil {
		return err
	}
	file := *s.File
	if err == nil {
		file.Tainted, file.Renaming = false, nil
		s.Applied(s.plan.Config, &file)
		s.updates.applied(s.Fingerprint(), fields)
		s.soon = true
	}
	return s.conclude(ctx, updated, file, err)
}

// announceRename puts on record where an update may move the resource.
func (s *session) announceRename(ctx context.Context) error {
	reading, cancel := s.reading(ctx)
	defer cancel()
	if changed, err := s.ExpectRename(reading, s.plan); !changed {
		return err
	}
	return s.saveState(ctx)
}

// conclude records the result of an operation, which may have failed.
func (s *session) conclude(ctx context.Context, result *lifecycle.Object, like state.File, failure error) error {
	before := s.File
	err := s.Record(result, like)
	if s.File != before {
		err = errors.Join(s.insistOnState(ctx), err)
		if result != nil {
			s.annotate(ctx)
		}
	}
	if err = errors.Join(failure, err); err == nil {
		s.fresh, s.again = true, true
		s.approved()
	}
	return err
}

// approved uses up the approval, so that the same plan needs another if it comes again.
func (s *session) approved() {
	meta.RemoveAnnotations(s.obj, object.ApprovalAnnotation)
	s.obj.Status.Plan = nil
	s.mark(object.Condition(typeUpToDate, true, reasonUpToDate, ""))
}

// replace destroys the resource. The next pass creates it again like any other.
func (s *session) replace(ctx context.Context) error {
	reading, cancel := s.reading(ctx)
	defer cancel()
	if _, err := s.PlanCreate(reading); err != nil {
		return fmt.Errorf("the resource is kept, because its replacement could not be created: %w", err)
	}
	fields := s.Differences(s.plan)
	if err := s.claim(ctx); err != nil {
		return err
	}
	s.Events.Event(s.obj, event.Normal("Replacing", "Destroying the external resource to create it again"))
	if err := s.destroy(ctx); err != nil {
		return err
	}
	s.updates.applied(s.Fingerprint(), fields)
	s.soon = true
	return s.conclude(ctx, nil, state.File{ExternalName: s.File.ExternalName}, nil)
}

func (s *session) delete(ctx context.Context) error {
	if err := s.claim(ctx); err != nil {
		return err
	}
	err := s.destroy(ctx)
	s.destroyed, s.again = err == nil, err == nil
	return err
}

func (s *session) destroy(ctx context.Context) error {
	left, err := s.operate(ctx, deleting, func(ctx context.Context) (*lifecycle.Object, error) { return s.Resource.Destroy(ctx, s.Current) })
	if err == nil || left == s.Current || s.Stored == nil {
		return err
	}
	return s.conclude(ctx, left, *s.File, err)
}

// recordOutcome saves the annotations after a create.
func (s *session) recordOutcome(ctx context.Context) error {
	s.unmarkOperation()
	return s.insist(ctx, s.saveAnnotations)
}
