package reconciler

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
)

var errUnstorable = errors.New("it cannot be stored")

// stateMemory is an object's state as it was last read or made.
type stateMemory struct {
	file *state.File
	// secret is the Secret that file came from or went to, or nil.
	secret *corev1.Secret
	// unsaved says that file is the only copy.
	unsaved bool
}

func (s *session) stateOwner() state.Owner { return state.Owner{Ref: s.ref, Kind: s.kind.Kind} }

func (s *session) stateSecret(ctx context.Context) (*corev1.Secret, error) {
	at := s.stateOwner().Secret(s.Home)
	secret, err := s.view.Secret(ctx, at.Namespace, at.Name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the state Secret %s: %w", at, err)
	}
	return secret, nil
}

// loadState sets Stored.
func (s *session) loadState(ctx context.Context) error {
	if s.Resource.DataSource || s.destroyed {
		return nil
	}
	secret, err := s.stateSecret(ctx)
	m := &s.state
	switch {
	case err != nil:
		return err
	case m.unsaved:
	case secret == nil:
		m.secret, m.unsaved = nil, m.file != nil
	case m.secret == nil || m.secret.ResourceVersion != secret.ResourceVersion:
		file, err := state.Decode(secret.Data, s.Resource.Resource)
		if err != nil {
			return reason.StateUnreadable.Errorf("the state Secret %s/%s cannot be used: %w", secret.Namespace, secret.Name, err)
		}
		// Saving puts back a finalizer that a restore or a person has left out.
		m.file, m.secret, m.unsaved = file, secret, secret.DeletionTimestamp == nil && !meta.FinalizerExists(secret, state.Finalizer)
	}
	s.Stored, s.File = m.file, m.file
	if secret != nil && secret.DeletionTimestamp != nil && m.file != nil && !meta.WasDeleted(s.obj) {
		return s.renewState(ctx, secret)
	}
	return nil
}

// renewState replaces a state Secret that someone has deleted, since backups skip
// it. If the namespace takes no new one, the finalizer keeps the old.
func (s *session) renewState(ctx context.Context, dying *corev1.Secret) error {
	probe := s.stateOwner().NewSecret(s.Descriptor.Name, s.Home, nil)
	if err := s.Client.TryCreate(ctx, s.stateOwner().Secret(s.Home), probe); !apierrors.IsAlreadyExists(err) {
		return nil
	}
	if err := state.Remove(ctx, s.Client, dying); err != nil {
		return err
	}
	return s.insistOnState(ctx)
}

// saveState stores File, unless the Secret has changed since it was read.
func (s *session) saveState(ctx context.Context) error {
	err := s.writeState(ctx, s.state.secret)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		if s.state.unsaved {
			return s.notSaved(s.overwriteState(ctx))
		}
		return s.conflict()
	}
	return s.notSaved(err)
}

// insistOnState stores the result of an operation, which outranks whatever the Secret holds.
func (s *session) insistOnState(ctx context.Context) error {
	s.state.file, s.state.unsaved = s.File, true
	return s.notSaved(s.insist(ctx, s.overwriteState))
}

func (s *session) overwriteState(ctx context.Context) (err error) {
	// A write that fails makes the next read a fresh one.
	for range maxConflicts {
		var have *corev1.Secret
		if have, err = s.stateSecret(ctx); err != nil {
			return err
		}
		if err = s.writeState(ctx, have); !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) && (have == nil || !apierrors.IsNotFound(err)) {
			break
		}
	}
	return err
}

func (s *session) writeState(ctx context.Context, have *corev1.Secret) error {
	data, err := s.File.Encode()
	if err != nil {
		return fmt.Errorf("%w: %w", errUnstorable, err)
	}
	want := s.stateOwner().NewSecret(s.Descriptor.Name, s.Home, data)
	if have != nil && have.DeletionTimestamp != nil {
		// An unchanged Secret would not be written, and so not be found to be gone.
		have = have.DeepCopy()
		have.Annotations = nil
	}
	written, err := s.view.WriteSecret(ctx, have, want)
	if have == nil && s.obj.Namespace == "" && apierrors.IsNotFound(err) {
		if err = state.EnsureNamespace(ctx, s.Client, s.Home); err == nil {
			written, err = s.view.WriteSecret(ctx, nil, want)
		}
	}
	if err == nil {
		s.Stored, s.state = s.File, stateMemory{file: s.File, secret: written}
	}
	return err
}

func (s *session) notSaved(err error) error {
	if err == nil {
		return nil
	}
	return reason.StateNotSaved.Errorf("cannot save the state in Secret %s: %v", s.stateOwner().Secret(s.Home), err)
}

func (s *session) removeState(ctx context.Context) error {
	if s.kind.DataSource {
		return nil
	}
	secret, err := s.stateSecret(ctx)
	if secret == nil {
		return err
	}
	if err = state.Remove(ctx, s.Client, secret); apierrors.IsConflict(err) {
		// Deleting a namespace marks the Secret at about the same time.
		var fresh kube.Meta
		if err = s.Client.Get(ctx, s.stateOwner().Secret(s.Home), &fresh); err == nil {
			err = state.Remove(ctx, s.Client, &fresh)
		}
	}
	if err = kube.IgnoreNotFound(err); err == nil {
		s.state = stateMemory{}
	}
	return err
}
