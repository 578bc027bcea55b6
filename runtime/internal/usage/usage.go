// Package usage records which managed resources use which ProviderConfig.
package usage

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ramjet-io/ramjet/runtime/internal/janitor"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/schema"
)

// An Index knows the ProviderConfigUsages of one provider. Crossplane does not let
// a provider delete them, so one counts only while it has its finalizer.
type Index struct {
	Client     *kube.Client
	Descriptor *schema.Descriptor
	Janitor    *janitor.Janitor
	// Changed is told of each configuration whose count has changed. It must not block.
	Changed func(config kube.Ref)

	mu     sync.Mutex
	byUser map[types.UID]*tally
	counts map[kube.Ref]*tally
}

type tally struct {
	config kube.Ref
	users  int64
}

// A usage is a ProviderConfigUsage of either scope.
type usage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Config            object.NamedRef     `json:"providerConfigRef"`
	Resource          xpv2.TypedReference `json:"resourceRef"`
}

// Start follows the usages until ctx ends. It returns once it has tried to list them.
func (x *Index) Start(ctx context.Context) {
	x.byUser, x.counts = map[types.UID]*tally{}, map[kube.Ref]*tally{}
	var listing sync.WaitGroup
	for _, scope := range schema.Scopes() {
		in := object.UsageResource(x.Descriptor, scope)
		listing.Add(1)
		listed := sync.OnceFunc(listing.Done)
		context.AfterFunc(ctx, listed)
		go kube.Watch[kube.Meta, *kube.Meta]{
			Ref:     kube.Ref{Resource: in},
			Reset:   func(all []*kube.Meta) { x.reset(in, all); listed() },
			Changed: func(u *kube.Meta, removed bool) { x.observe(in, u, removed) },
			Failed:  func(error) { listed() },
		}.Run(ctx, x.Client)
	}
	listing.Wait()
}

func (x *Index) reset(in kube.Resource, all []*kube.Meta) {
	present := make(map[types.UID]bool, len(all))
	for _, u := range all {
		present[types.UID(u.Name)] = true
		x.observe(in, u, false)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for uid, t := range x.byUser {
		if t.config.Group == in.Group && !present[uid] {
			x.set(uid, nil)
		}
	}
}

func (x *Index) observe(in kube.Resource, u *kube.Meta, removed bool) {
	config := x.configOf(u)
	if removed {
		config = nil
	} else {
		x.Janitor.Notice(in, u)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.set(types.UID(u.Name), config)
}

// configOf returns the configuration that a usage holds, or nil.
func (x *Index) configOf(u *kube.Meta) *kube.Ref {
	named := &object.NamedRef{Kind: u.Labels[xpv2.LabelKeyProviderKind], Name: u.Labels[xpv2.LabelKeyProviderName]}
	config, err := object.ConfigRef(x.Descriptor, u.Namespace, named)
	if _, ours := state.OwnerOf(u); err != nil || !ours || !slices.Contains(u.Finalizers, resource.ProviderConfigUsageFinalizer) {
		return nil
	}
	return &config
}

func (x *Index) set(user types.UID, config *kube.Ref) {
	if old := x.byUser[user]; old != nil {
		if config != nil && old.config == *config {
			return
		}
		delete(x.byUser, user)
		if old.users--; old.users == 0 {
			delete(x.counts, old.config)
		}
		x.Changed(old.config)
	}
	if config == nil {
		return
	}
	t := x.counts[*config]
	if t == nil {
		t = &tally{config: *config}
		x.counts[*config] = t
	}
	t.users++
	x.byUser[user] = t
	x.Changed(*config)
}

// Count returns the number of resources that use a configuration.
func (x *Index) Count(config kube.Ref) int64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	if t := x.counts[config]; t != nil {
		return t.users
	}
	return 0
}

// InUse asks the API server whether anything uses a configuration, and has the janitor check that each such user exists.
func (x *Index) InUse(ctx context.Context, config kube.Ref) (bool, error) {
	in := kube.Ref{Resource: object.UsageResource(x.Descriptor, schema.Namespaced), Namespace: config.Namespace}
	if config.Group != in.Group {
		in.Resource = object.UsageResource(x.Descriptor, schema.Cluster)
	}
	all, err := kube.ListAll[kube.Meta](ctx, x.Client, in, "")
	if err != nil {
		return false, kube.IgnoreNotFound(err)
	}
	inUse := false
	for _, u := range all.Items {
		if used := x.configOf(u); used != nil && *used == config {
			inUse = true
			x.Janitor.Consider(kube.Ref{Resource: in.Resource, Namespace: u.Namespace, Name: u.Name})
		}
	}
	return inUse, nil
}

// Uses reports whether an object is on record as using a configuration.
func (x *Index) Uses(obj *object.Managed, config kube.Ref) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	t := x.byUser[obj.UID]
	return t != nil && t.config == config
}

func (x *Index) ref(obj *object.Managed) kube.Ref {
	return kube.Ref{Resource: object.UsageResource(x.Descriptor, obj.Scope()), Namespace: obj.Namespace, Name: string(obj.UID)}
}

// Track records that the object at owner uses a configuration.
func (x *Index) Track(ctx context.Context, owner kube.Ref, obj *object.Managed, config kube.Ref) error {
	ref := x.ref(obj)
	u := usage{
		TypeMeta: metav1.TypeMeta{APIVersion: ref.GroupVersion().String(), Kind: object.UsageKind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: ref.Namespace, Name: ref.Name,
			Labels:          map[string]string{xpv2.LabelKeyProviderName: config.Name},
			Annotations:     state.OwnerAnnotations(owner),
			Finalizers:      []string{resource.ProviderConfigUsageFinalizer},
			OwnerReferences: []metav1.OwnerReference{obj.AsController()},
		},
		Config:   object.NamedRef{Name: config.Name},
		Resource: xpv2.TypedReference{APIVersion: obj.APIVersion, Kind: obj.Kind, Name: obj.Name},
	}
	if obj.Scope() == schema.Namespaced {
		u.Config.Kind = object.KindOfConfig(config)
		u.Labels[xpv2.LabelKeyProviderKind] = u.Config.Kind
	}
	err := x.Client.Create(ctx, ref, u, nil)
	if apierrors.IsAlreadyExists(err) {
		err = x.Client.Merge(ctx, ref, u, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot record the use of the %s: %w", object.KindOfConfig(config), err)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.set(obj.UID, &config)
	return nil
}

func (x *Index) tracked(obj *object.Managed) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.byUser[obj.UID] != nil
}

// Release ends an object's use of its configuration. Kubernetes collects the usage with its owner.
func (x *Index) Release(ctx context.Context, obj *object.Managed) error {
	if !x.tracked(obj) {
		return nil
	}
	patch := map[string]any{"metadata": map[string]any{"finalizers": nil}}
	if err := kube.IgnoreNotFound(x.Client.Merge(ctx, x.ref(obj), patch, nil)); err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.set(obj.UID, nil)
	return nil
}

// Abandon ends the use if the object, which has left this controller's sight, turns out to be gone.
func (x *Index) Abandon(obj *object.Managed) {
	if x.tracked(obj) {
		x.Janitor.Consider(x.ref(obj))
	}
}
