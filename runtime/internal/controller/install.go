package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilwait "k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	installers    = 4
	establishPoll = 50 * time.Millisecond
	establishTime = 2 * time.Minute
)

// InstallCRDs applies the CRDs of a catalog's kinds and configurations from a folder, and waits until they are established.
func InstallCRDs(ctx context.Context, client *kube.Client, c *catalog.Catalog, folder fs.FS, webhook *Webhook) error {
	resources := object.ConfigResources(c.Descriptor)
	for _, scope := range schema.Scopes() {
		resources = append(resources, object.UsageResource(c.Descriptor, scope))
		for _, kind := range c.Kinds {
			resources = append(resources, object.ResourceOf(c.Descriptor, scope, kind.Names))
		}
	}
	for _, step := range []func(context.Context, kube.Resource) error{
		func(ctx context.Context, r kube.Resource) error { return applyCRD(ctx, client, folder, webhook, r) },
		func(ctx context.Context, r kube.Resource) error { return awaitCRD(ctx, client, r) },
	} {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(installers)
		for _, r := range resources {
			group.Go(func() error {
				if err := step(ctx, r); err != nil {
					return fmt.Errorf("cannot install the CRD %s: %w", r.GroupResource(), err)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func crdRef(r kube.Resource) kube.Ref {
	return kube.Ref{Resource: kube.CRDs, Name: r.GroupResource().String()}
}

func applyCRD(ctx context.Context, client *kube.Client, folder fs.FS, webhook *Webhook, r kube.Resource) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	data, err := fs.ReadFile(folder, r.Group+"_"+r.Resource+".yaml")
	if err == nil {
		data, err = yaml.YAMLToJSON(data)
	}
	if err == nil {
		data, err = webhook.redirect(data)
	}
	if err != nil {
		return err
	}
	return client.Apply(ctx, crdRef(r), json.RawMessage(data), nil)
}

func awaitCRD(ctx context.Context, client *kube.Client, r kube.Resource) error {
	return utilwait.PollUntilContextTimeout(ctx, establishPoll, establishTime, true, func(ctx context.Context) (bool, error) {
		var crd struct {
			Status struct {
				Conditions []metav1.Condition `json:"conditions"`
			} `json:"status"`
		}
		if err := client.Get(ctx, crdRef(r), &crd); err != nil {
			return false, err
		}
		if names := meta.FindStatusCondition(crd.Status.Conditions, "NamesAccepted"); names != nil && names.Status == metav1.ConditionFalse {
			return false, fmt.Errorf("its names are taken: %s", names.Message)
		}
		return meta.IsStatusConditionTrue(crd.Status.Conditions, "Established"), nil
	})
}
