package reconciler

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
)

// The conditions beyond Ready and Synced. Those for operations are as Upjet has them.
const (
	typeUpToDate      xpv2.ConditionType = "UpToDate"
	typeOperation     xpv2.ConditionType = "AsyncOperation"
	typeLastOperation xpv2.ConditionType = "LastAsyncOperation"

	reasonUpToDate xpv2.ConditionReason = "UpToDate"
	reasonDiffers  xpv2.ConditionReason = "Differs"
	reasonOngoing  xpv2.ConditionReason = "Ongoing"
	reasonFinished xpv2.ConditionReason = "Finished"
	reasonSuccess  xpv2.ConditionReason = "Success"
)

var hashSeed = maphash.MakeSeed()

// shownStatus pairs the atProvider that was last sent with what the API server made of it, since that may prune and round.
type shownStatus struct{ sent, stored uint64 }

func digest(data []byte) uint64 { return maphash.Bytes(hashSeed, data) }

func (s *session) mark(c xpv2.Condition) {
	s.obj.SetConditions(c.WithObservedGeneration(s.obj.Generation))
}

// show publishes the current resource in status and in the connection Secret.
func (s *session) show(ctx context.Context) error {
	if observed, safe := s.Status(ctx); safe {
		data, err := json.Marshal(observed)
		if err != nil {
			return err
		}
		if s.shown == (shownStatus{sent: digest(data), stored: digest(s.saved.Status.AtProvider)}) {
			data = s.saved.Status.AtProvider
		}
		s.obj.Status.AtProvider = data
	}
	// Whoever waits for Ready expects to find the connection details.
	if err := s.publish(ctx); err != nil {
		if s.operated {
			s.mark(xpv2.Creating())
		}
		return err
	}
	if s.File.Tainted {
		s.mark(xpv2.Creating().WithMessage("the create failed part of the way"))
	} else {
		s.mark(xpv2.Available())
	}
	return nil
}

// showDifferences names the fields in which the resource is not as the spec has it.
func (s *session) showDifferences() {
	if s.plan.Action == lifecycle.NoChange {
		s.mark(object.Condition(typeUpToDate, true, reasonUpToDate, ""))
		if s.obj.GetCondition(typeLastOperation).Status == corev1.ConditionFalse {
			s.mark(object.Condition(typeLastOperation, true, reasonSuccess, ""))
		}
		return
	}
	message := "the external resource is incomplete"
	if fields := s.Differences(s.plan); fields != "" {
		message = s.Secrets.Redact("the external resource differs in " + fields)
	}
	if was := s.obj.GetCondition(typeUpToDate); was.Message != message && was.ObservedGeneration == s.obj.Generation {
		s.Events.Event(s.obj, event.Normal("DriftDetected", message))
	}
	s.mark(object.Condition(typeUpToDate, false, reasonDiffers, message))
}

// finish writes what the session has changed and not yet saved.
func (s *session) finish(ctx context.Context) error {
	var err error
	s.unmarkOperation()
	switch {
	case s.operated:
		err = s.insist(ctx, s.saveAnnotations)
	case s.outdated:
		return nil
	case !meta.WasDeleted(s.obj) || s.Shard != nil:
		if err = s.saveObject(ctx); apierrors.IsConflict(err) {
			s.outdated = true
			return nil
		}
	}
	if s.err == nil && err == nil && s.operated {
		err = s.updates.doubt()
	}
	if shown := s.fail(err); shown != nil && s.obj.Is(xpv2.TypeSynced) {
		s.mark(xpv2.ReconcileError(shown))
	}
	if cause := reason.Of(s.err); cause != "" {
		s.mark(object.Condition(xpv2.TypeSynced, false, xpv2.ConditionReason(cause), s.err.Error()))
	}
	if s.obj.GetCondition(typeOperation).Reason == reasonOngoing {
		s.mark(object.Condition(typeOperation, true, reasonFinished, ""))
	}
	if err = s.saveStatus(ctx); apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err) {
		s.obj.Status.AtProvider = s.saved.Status.AtProvider
		s.mark(xpv2.ReconcileError(s.presentable(fmt.Errorf("the API server refuses status.atProvider: %w", err))))
		err = errors.Join(err, s.saveStatus(ctx))
	}
	if err = kube.IgnoreNotFound(err); err != nil && s.running.Err() == nil {
		s.Log.Info("Cannot write the status", "kind", s.obj.Kind, "name", s.ref.String(), "error", s.presentable(err).Error())
	}
	return err
}

func (s *session) saveStatus(ctx context.Context) error {
	status, was := &s.obj.Status, &s.saved.Status
	status.ObservedGeneration = s.obj.Generation
	for i, c := range status.Conditions {
		// The session's own change to the spec asks for nothing new.
		if c.ObservedGeneration == s.start.Generation {
			status.Conditions[i].ObservedGeneration = s.obj.Generation
		}
	}
	object.KeepTransitions(status.Conditions, &was.ConditionedStatus)
	if bytes.Equal(status.AtProvider, was.AtProvider) && reflect.DeepEqual(status, was) {
		return nil
	}
	reply := new(object.Managed)
	if err := s.Client.SetStatus(ctx, s.ref, s.obj.UID, status, reply); err != nil {
		return err
	}
	s.heard(reply)
	if !bytes.Equal(status.AtProvider, was.AtProvider) {
		s.shown = shownStatus{sent: digest(status.AtProvider), stored: digest(reply.Status.AtProvider)}
	}
	s.saved = s.saved.Copy()
	s.saved.Status = reply.Status
	status.AtProvider = reply.Status.AtProvider
	return nil
}
