package reconciler

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/ramjet-io/ramjet/runtime/internal/object"
)

// noTimeout turns off the core's own limit. Each operation has one of its own.
const noTimeout = 365 * 24 * time.Hour

type sessionKey struct{}

func sessionOf(ctx context.Context) *session { return ctx.Value(sessionKey{}).(*session) }

// newCore returns crossplane-runtime's reconciler, with every collaborator leading to the session in its context.
func newCore(r *Reconciler) *managed.Reconciler {
	anyKind := schema.GroupVersionKind{Group: "ramjet.io", Version: "v1", Kind: "Managed"}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(anyKind, &object.Managed{})

	options := []managed.ReconcilerOption{
		managed.WithTimeout(noTimeout),
		managed.WithPollIntervalHook(func(mg resource.Managed, _ time.Duration) time.Duration {
			return r.pollAfter(mg.(*object.Managed))
		}),
		managed.WithRecorder(r.Events),
		managed.WithMetricRecorder(r.Metrics.lifecycle),
		managed.WithInitializers(),
		// The session deals with an interrupted create itself, and stops only if it must.
		managed.WithDeterministicExternalName(true),
		managed.WithReferenceResolver(managed.ReferenceResolverFn(func(ctx context.Context, _ resource.Managed) error {
			s := sessionOf(ctx)
			return s.fail(s.resolveReferences(ctx))
		})),
		managed.WithExternalConnector(managed.ExternalConnectorFn(func(ctx context.Context, _ resource.Managed) (managed.ExternalClient, error) {
			s := sessionOf(ctx)
			return external{s}, s.fail(s.connect(ctx))
		})),
		managed.WithCriticalAnnotationUpdater(managed.CriticalAnnotationUpdateFn(func(ctx context.Context, _ client.Object) error {
			s := sessionOf(ctx)
			return s.fail(s.recordOutcome(ctx))
		})),
		managed.WithFinalizer(resource.FinalizerFns{
			AddFinalizerFn: func(_ context.Context, obj resource.Object) error {
				meta.AddFinalizer(obj, managed.FinalizerName)
				return nil
			},
			RemoveFinalizerFn: func(ctx context.Context, _ resource.Object) error {
				s := sessionOf(ctx)
				return s.fail(s.release(ctx))
			},
		}),
	}
	if r.ManagementPolicies {
		options = append(options, managed.WithManagementPolicies())
	}
	if r.ChangeLog != nil {
		options = append(options, managed.WithChangeLogger(r.ChangeLog))
	}
	if r.Log.V(1).Enabled() {
		options = append(options, managed.WithLogger(logging.NewLogrLogger(r.Log)))
	}
	return managed.NewReconciler(host{scheme: scheme}, resource.ManagedKind(anyKind), options...)
}

// host is as much of a manager as the core uses.
type host struct {
	manager.Manager
	scheme *runtime.Scheme
}

func (h host) GetScheme() *runtime.Scheme { return h.scheme }
func (host) GetClient() client.Client     { return sessionClient{} }

// sessionClient is as much of a client as the core uses.
type sessionClient struct{ client.Client }

func (sessionClient) Get(ctx context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	s, obj := sessionOf(ctx), into.(*object.Managed)
	*obj = *s.obj
	s.obj, s.Object = obj, obj
	return nil
}

// Update is called only before a create.
func (sessionClient) Update(ctx context.Context, _ client.Object, _ ...client.UpdateOption) error {
	s := sessionOf(ctx)
	return s.fail(s.announceCreate(ctx))
}

func (sessionClient) Status() client.SubResourceWriter { return laterStatus{} }

// laterStatus leaves the status to the end of the session, which writes it if it has changed.
type laterStatus struct{ client.SubResourceWriter }

func (laterStatus) Update(context.Context, client.Object, ...client.SubResourceUpdateOption) error {
	return nil
}

// external is a session as the core's external client.
type external struct{ s *session }

func (e external) Observe(ctx context.Context, _ resource.Managed) (managed.ExternalObservation, error) {
	seen, err := e.s.observe(ctx)
	return seen, e.s.fail(err)
}

func (e external) Create(ctx context.Context, _ resource.Managed) (managed.ExternalCreation, error) {
	err := e.s.fail(e.s.create(ctx))
	return managed.ExternalCreation{AdditionalDetails: managed.AdditionalDetails{"externalName": meta.GetExternalName(e.s.obj)}}, err
}

func (e external) Update(ctx context.Context, _ resource.Managed) (managed.ExternalUpdate, error) {
	details := managed.AdditionalDetails{"action": string(e.s.plan.Action), "fields": e.s.Secrets.Redact(e.s.Differences(e.s.plan))}
	return managed.ExternalUpdate{AdditionalDetails: details}, e.s.fail(e.s.update(ctx))
}

func (e external) Delete(ctx context.Context, _ resource.Managed) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.s.fail(e.s.delete(ctx))
}

func (external) Disconnect(context.Context) error { return nil }
