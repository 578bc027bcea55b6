package controller

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/schema"
)

// complaintInterval keeps a watch that cannot start from filling the log.
const complaintInterval = time.Minute

// A served is a kind in one scope.
type served struct {
	kind *catalog.Kind
	in   kube.Resource
	// stop is set while it is watched.
	stop func()
}

// watchKinds watches each kind for as long as its CRD exists, so that kinds that are not activated cost nothing.
func (c *controller) watchKinds(ctx context.Context) {
	byCRD := map[string]*served{}
	for _, kind := range c.Catalog.Kinds {
		for _, scope := range schema.Scopes() {
			if in := object.ResourceOf(c.Catalog.Descriptor, scope, kind.Names); scope == schema.Namespaced || len(c.Namespaces) == 0 {
				byCRD[in.GroupResource().String()] = &served{kind: kind, in: in}
			}
		}
	}
	set := func(exists func(crd string) bool) {
		active := 0
		for crd, s := range byCRD {
			if c.switchKind(ctx, s, exists(crd)); s.stop != nil {
				active++
			}
		}
		if !c.ready.Swap(true) || c.Lease != "" {
			c.Log.Info("Ready", "provider", c.Catalog.Descriptor.Name, "crds", active, "inactive", len(byCRD)-active)
		}
	}
	crds, stop := context.WithCancel(ctx)
	defer stop()
	kube.Watch[kube.Meta, *kube.Meta]{
		Ref: kube.Ref{Resource: kube.CRDs},
		Reset: func(all []*kube.Meta) {
			names := make(map[string]bool, len(all))
			for _, crd := range all {
				names[crd.Name] = true
			}
			set(func(crd string) bool { return names[crd] })
		},
		Changed: func(crd *kube.Meta, removed bool) {
			if s := byCRD[crd.Name]; s != nil {
				c.switchKind(ctx, s, !removed)
			}
		},
		Failed: func(err error) {
			// Crossplane lets only packages that start safely read CRDs, and installs all CRDs of the others.
			if apierrors.IsForbidden(err) {
				set(func(string) bool { return true })
				stop()
			}
		},
	}.Run(crds, c.Client)
}

func (c *controller) switchKind(ctx context.Context, s *served, on bool) {
	switch {
	case on && s.stop == nil:
		ctx, s.stop = context.WithCancel(ctx)
		namespaces := c.Namespaces
		if len(namespaces) == 0 {
			namespaces = []string{""}
		}
		for _, namespace := range namespaces {
			go c.watchObjects(ctx, s.kind, kube.Ref{Resource: s.in, Namespace: namespace})
		}
		if c.Catalog.Descriptor.Converts(s.kind.Names) {
			go c.migrate(ctx, s.in)
		}
	case !on && s.stop != nil:
		s.stop()
		s.stop = nil
	}
}

func (c *controller) watchObjects(ctx context.Context, kind *catalog.Kind, in kube.Ref) {
	// A new CRD takes a moment to be served.
	complained := time.Now().Add(5*time.Second - complaintInterval)
	kube.Watch[object.Managed, *object.Managed]{
		Ref: in, Labels: c.Selector.String(),
		Reset: func(all []*object.Managed) {
			c.forgetRemovedVersions(ctx, kind, in.Resource, all)
			c.reconciler.Reset(kind, in, all)
		},
		Changed: func(obj *object.Managed, removed bool) {
			if removed {
				c.reconciler.Removed(kube.Ref{Resource: in.Resource, Namespace: obj.Namespace, Name: obj.Name})
			} else {
				c.reconciler.Changed(kind, in.Resource, obj)
			}
		},
		Failed: func(err error) {
			if ctx.Err() == nil && time.Since(complained) > complaintInterval {
				complained = time.Now()
				c.Log.Info("Cannot list a kind", "resource", in.GroupResource().String(), "version", in.Version, "error", err.Error())
			}
		},
	}.Run(ctx, c.Client)
	c.reconciler.Reset(kind, in, nil)
}
