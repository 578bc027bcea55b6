package configs

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
)

const (
	// inUse is the finalizer that Crossplane's providers put on configurations.
	inUse = "in-use.crossplane.io"
	// checkTimeout covers the wait for room in the pool.
	checkTimeout = 3 * time.Minute

	reasonInvalid xpv2.ConditionReason = "InvalidSettings"
	reasonRefused xpv2.ConditionReason = "ConfigureFailed"
	reasonInUse   xpv2.ConditionReason = "InUse"
)

// keep brings a configuration's finalizer and status up to date. It reports false if it should be tried again.
func (r *Registry) keep(ctx context.Context, e *entry, yield func()) (bool, error) {
	config, err := e.upkeep.Config(ctx, e.ref)
	if _, unserved := errors.AsType[*lookup.NotServedError](err); config == nil {
		if unserved {
			err = nil
		}
		return true, err
	}
	held := slices.Contains(config.Finalizers, inUse)
	status := xpv2.ProviderConfigStatus{Users: r.Usages.Count(e.ref)}
	switch {
	case config.DeletionTimestamp != nil && !held:
		return true, nil
	case config.DeletionTimestamp != nil && (status.Users == 0 || e.audited != config.UID):
		used, err := r.Usages.InUse(ctx, e.ref)
		if err != nil {
			return false, err
		}
		if e.audited = config.UID; !used {
			return true, r.release(ctx, e, config)
		}
	case !held:
		if err := r.Client.SetFinalizers(ctx, e.ref, config, append(slices.Clone(config.Finalizers), inUse), nil); err != nil {
			return false, err
		}
	}

	c := r.resolve(ctx, e, kube.Ref{})
	if c.Object == nil || c.Object.Generation != config.Generation {
		return false, c.Err
	}
	ready, synced := xpv2.Available(), xpv2.ReconcileSuccess()
	fail := func(reason xpv2.ConditionReason, message string) {
		ready, synced = object.Condition(xpv2.TypeReady, false, reason, message), object.Condition(xpv2.TypeSynced, false, reason, message)
	}
	var spareErr error
	switch {
	case config.DeletionTimestamp != nil:
		ready = object.Condition(xpv2.TypeReady, false, reasonInUse, fmt.Sprintf("deletion waits for %d resources that use it", status.Users))
	case c.Err != nil:
		fail(reasonInvalid, c.Err.Error())
	default:
		spareErr = r.keepSpare(ctx, e, c.Settings)
		if failure := r.check(ctx, e, c, yield); failure != "" {
			fail(reasonRefused, failure)
		}
	}
	status.Conditions = slices.Clone(config.Status.Conditions)
	status.SetConditions(ready.WithObservedGeneration(config.Generation), synced.WithObservedGeneration(config.Generation))
	object.KeepTransitions(status.Conditions, &config.Status.ConditionedStatus)
	switch {
	case ctx.Err() != nil || reflect.DeepEqual(status, config.Status):
	case time.Since(e.written) < countDelay && reflect.DeepEqual(status.Conditions, config.Status.Conditions):
		// Each write wakes the configuration, so a count that keeps changing would be written without pause.
		r.Recount(e.ref)
	default:
		e.written, err = time.Now(), r.Client.SetStatus(ctx, e.ref, config.UID, status, nil)
	}
	return synced.Reason == xpv2.ReasonReconcileSuccess, errors.Join(err, spareErr)
}

// check returns why the provider cannot be configured, or "". It starts a plugin only for settings that are not known to work.
func (r *Registry) check(ctx context.Context, e *entry, c Resolved, yield func()) string {
	if len(r.Descriptor.Config.Fields) == 0 {
		return ""
	}
	last := func() *verdict {
		r.mu.Lock()
		defer r.mu.Unlock()
		return e.verdict
	}
	before := last()
	if ready := c.Object.Status.GetCondition(xpv2.TypeReady); before == nil && ready.Reason == xpv2.ReasonAvailable && ready.ObservedGeneration == c.Object.Generation {
		r.mu.Lock()
		defer r.mu.Unlock()
		e.verdict = &verdict{settings: c.Settings}
		return ""
	}
	if before != nil && before.settings == c.Settings && before.failure == "" {
		return ""
	}
	yield()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	lease, err := r.Acquire(ctx, e.ref, c.Settings)
	if err == nil {
		lease.Release()
		return ""
	}
	if ctx.Err() != nil {
		return "the provider was not configured in time"
	}
	return last().failure
}

// release lets a deleted configuration go.
func (r *Registry) release(ctx context.Context, e *entry, config *object.Config) error {
	if err := r.removeSpare(ctx, e); err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(config.Finalizers), func(f string) bool { return f == inUse })
	return kube.IgnoreNotFound(r.Client.SetFinalizers(ctx, e.ref, config, others, nil))
}
