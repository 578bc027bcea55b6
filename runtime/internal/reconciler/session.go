package reconciler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/configs"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
)

const (
	// maxPasses of the core cover a replacement: destroy, create, and show the result.
	maxPasses  = 3
	maxMessage = 4 << 10
)

// A session is one reconcile of one object.
type session struct {
	*Reconciler
	*tracked
	assess.Assessment
	// running ends when the controller begins to shut down.
	running context.Context
	yield   func()

	// start is the object as the session found it, and saved as it last wrote it. Neither is changed.
	start, saved *object.Managed
	// obj is the object with the changes made since.
	obj     *object.Managed
	sources *sources
	lease   *plugin.Lease
	plan    *lifecycle.Plan
	attempt *assess.Attempt
	unlock  func()

	// operated says that the provider was asked to change something, and fresh that Current is its answer.
	operated, fresh bool
	// again asks for another pass of the core, and soon for an early reconcile.
	again, soon bool
	// outdated says that someone else has changed the object, so that this session must not.
	outdated bool
	released bool
	// err is the first failure, fit to be shown.
	err error
}

// sources notes the versions of the Secrets that an object's inputs come from.
type sources struct {
	*lookup.View
	versions strings.Builder
}

func (s *sources) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret, err := s.View.Secret(ctx, namespace, name)
	if secret != nil {
		s.versions.WriteString(secret.ResourceVersion + ",")
	}
	return secret, err
}

func (s *session) run(ctx context.Context) schedule {
	if meta.WasDeleted(s.obj) && !meta.FinalizerExists(s.obj, managed.FinalizerName) {
		return schedule{}
	}
	if s.heldElsewhere(ctx) {
		return schedule{after: handoverPoll}
	}
	result := s.passes(context.WithValue(ctx, sessionKey{}, s))
	if s.released || s.running.Err() != nil && !s.operated {
		return schedule{}
	}
	err := s.finish(ctx)
	cause := reason.Of(s.err)
	switch {
	case s.outdated:
		// The change wakes the object. This covers a watch that is behind.
		return schedule{after: firstRetry}
	case err == nil && cause.Settled():
		return schedule{after: s.updates.within(s.pollAfter(s.obj))}
	case err != nil || s.err != nil || result.Requeue: //nolint:staticcheck // The core still sets it.
		s.retry = min(max(2*s.retry, firstRetry), maxRetry)
		return schedule{after: s.retry}
	}
	s.retry = 0
	if s.soon {
		return schedule{after: min(result.RequeueAfter, verifyAfter)}
	}
	return schedule{after: result.RequeueAfter}
}

// passes runs the core, and runs it again where it would only requeue, which would cost a read and a write.
func (s *session) passes(ctx context.Context) (result reconcile.Result) {
	defer func() {
		if s.unlock != nil {
			s.unlock()
		}
		if s.lease != nil {
			s.lease.Release()
		}
		// One object's data must not stop all others.
		if cause := recover(); cause != nil {
			err := s.fail(fmt.Errorf("internal error, please report it: %v", cause))
			s.Log.Error(err, "Recovered from a panic", "kind", s.obj.Kind, "name", s.ref.String(), "stack", string(debug.Stack()))
			s.mark(xpv2.ReconcileError(err))
		}
	}()
	s.sources = &sources{View: s.view}
	s.Builder = manifest.Builder{Descriptor: s.Descriptor, Sources: s.sources}
	s.Memo, s.Policy = &s.memo, s.obj.Policy(s.ManagementPolicies)
	request := reconcile.Request{NamespacedName: types.NamespacedName{Namespace: s.ref.Namespace, Name: s.ref.Name}}
	for range maxPasses {
		s.again = false
		// The core fails only where its client does, and the session has noted that.
		result, _ = s.core.Reconcile(ctx, request)
		if !s.again || s.err != nil || s.outdated {
			break
		}
	}
	return result
}

// fail notes an error and returns it without secrets. Whatever the core logs, records or shows passes through here.
func (s *session) fail(err error) error {
	if err == nil {
		return nil
	}
	if apierrors.IsConflict(err) {
		s.outdated = true
		return err
	}
	shown := s.presentable(err)
	if s.err == nil {
		s.err = shown
	}
	return shown
}

func (s *session) presentable(err error) error {
	text := s.Secrets.Redact(err.Error())
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "..."
	}
	return &reason.Error{Reason: reason.Of(err), Err: errors.New(text)}
}

func (s *session) loadType() (err error) {
	s.Resource.Type, err = s.kind.Type()
	return err
}

// resolveReferences puts the values that references lead to into the spec, which the next write saves.
func (s *session) resolveReferences(ctx context.Context) error {
	if s.operated {
		return nil
	}
	if err := s.loadType(); err != nil {
		return err
	}
	p, err := manifest.ParametersOf(s.obj)
	if err != nil {
		return err
	}
	changed, err := s.Builder.ResolveReferences(ctx, s.Resource.Body, s.obj, p)
	if err != nil || !changed {
		return err
	}
	if s.obj.Spec.ForProvider, err = json.Marshal(p.For); err == nil && len(p.Init) > 0 {
		s.obj.Spec.InitProvider, err = json.Marshal(p.Init)
	}
	return err
}

// connect gets the plugin for the object's configuration.
func (s *session) connect(ctx context.Context) error {
	if s.lease != nil {
		return nil
	}
	if err := s.loadType(); err != nil {
		return err
	}
	if err := s.loadState(ctx); err != nil || s.nothingToDelete() {
		return err
	}
	ref, err := object.ConfigRef(s.Descriptor, s.obj.Namespace, s.obj.Spec.ProviderConfigRef)
	if err != nil {
		return reason.InvalidSpec.Errorf("%w", err)
	}
	if ref != s.config {
		s.Configs.Leave(s.config, s.ref)
		s.config = ref
	}
	c := s.Configs.Use(ctx, ref, s.ref)
	if s.Settings = c.Settings; c.Err != nil && meta.WasDeleted(s.obj) {
		s.Settings = s.Configs.Spare(ctx, s.view, ref)
	}
	if s.Settings == nil {
		return configs.Unusable(ref, c.Err)
	}
	s.Secrets.AddAll(s.Settings.Secrets)
	// Nothing is created for a deleted object: its namespace may refuse that.
	if c.Object != nil && !meta.WasDeleted(s.obj) && !s.Usages.Uses(s.obj, ref) {
		if c.Object.DeletionTimestamp != nil && s.Stored == nil {
			return configs.Unusable(ref, errors.New("it is being deleted"))
		}
		if err := s.Usages.Track(ctx, s.ref, s.obj, ref); err != nil {
			return err
		}
	}

	ctx, cancel := s.reading(ctx)
	defer cancel()
	defer s.yieldAfter(slowRead)()
	if s.lease, err = s.Configs.Acquire(ctx, ref, s.Settings); err == nil {
		s.Resource.Provider = meteredProvider{s}
	}
	return err
}

// nothingToDelete reports whether the object is deleted and is known to have no external resource.
func (s *session) nothingToDelete() bool {
	if !meta.WasDeleted(s.obj) {
		return false
	}
	return s.destroyed || s.Resource.DataSource || s.Stored == nil && assess.AttemptOf(s.obj) == nil && meta.GetExternalName(s.obj) == ""
}

// release lets a deleted object go. Its state goes first, or a new object of the same name could inherit it.
func (s *session) release(ctx context.Context) error {
	if err := s.removeState(ctx); err != nil {
		return err
	}
	meta.RemoveFinalizer(s.obj, managed.FinalizerName)
	s.obj.Annotations = s.saved.Annotations
	if err := s.saveObject(ctx); err != nil && !apierrors.IsNotFound(err) {
		s.obj = s.saved.Copy()
		return err
	}
	s.released = true
	if err := s.Usages.Release(ctx, s.obj); err != nil {
		s.Usages.Abandon(s.obj)
	}
	return nil
}

// yieldAfter lets other objects go ahead unless the returned function is called within patience.
func (s *session) yieldAfter(patience time.Duration) func() {
	timer := time.AfterFunc(patience, s.yield)
	return func() { timer.Stop() }
}
