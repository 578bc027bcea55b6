package conversion

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
)

// ErrNotRecorded says that every object is migrated, but that the CRD may not be told so.
var ErrNotRecorded = errors.New("the controller may not change CRDs")

// Migrate stores every object of a resource in the resource's version, and then
// takes all other versions out of the CRD's status.storedVersions, so that they
// can be removed. It reports whether there was anything to do.
func Migrate(ctx context.Context, client *kube.Client, in kube.Resource, pace *rate.Limiter) (bool, error) {
	var crd struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              struct {
			Versions []struct {
				Name    string `json:"name"`
				Storage bool   `json:"storage"`
			} `json:"versions"`
		} `json:"spec"`
		Status struct {
			StoredVersions []string `json:"storedVersions"`
		} `json:"status"`
	}
	crdRef := kube.Ref{Resource: kube.CRDs, Name: in.GroupResource().String()}
	if err := client.Get(ctx, crdRef, &crd); err != nil {
		return false, err
	}
	for _, v := range crd.Spec.Versions {
		if v.Storage && v.Name != in.Version {
			return false, fmt.Errorf("the CRD stores %s, not %s", v.Name, in.Version)
		}
	}
	if !slices.ContainsFunc(crd.Status.StoredVersions, func(v string) bool { return v != in.Version }) {
		return false, nil
	}

	all, err := kube.ListAll[kube.Meta](ctx, client, kube.Ref{Resource: in}, "")
	if err != nil {
		return false, err
	}
	var failed error
	for _, obj := range all.Items {
		if err := pace.Wait(ctx); err != nil {
			return false, err
		}
		// The API server writes an unchanged object if, and only if, it is stored in another version.
		ref := kube.Ref{Resource: in, Namespace: obj.Namespace, Name: obj.Name}
		if err := kube.IgnoreNotFound(client.Merge(ctx, ref, struct{}{}, nil)); err != nil {
			failed = fmt.Errorf("%s: %w", ref, err)
		}
	}
	if failed != nil {
		return false, failed
	}
	err = client.MergeStatus(ctx, crdRef, map[string]any{
		"metadata": map[string]string{"resourceVersion": crd.ResourceVersion},
		"status":   map[string][]string{"storedVersions": {in.Version}},
	})
	if apierrors.IsForbidden(err) {
		return true, ErrNotRecorded
	}
	return true, err
}

// MoveOwnership credits to ref's version the fields that clients own in removed
// ones. The API server refuses every server-side apply for as long as such a version is named.
func MoveOwnership(ctx context.Context, client *kube.Client, ref kube.Ref, removed func(apiVersion string) bool) error {
	return kube.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		var obj kube.Meta
		if err := client.Get(ctx, ref, &obj); err != nil {
			return err
		}
		for i, entry := range obj.ManagedFields {
			if removed(entry.APIVersion) {
				obj.ManagedFields[i].APIVersion = ref.GroupVersion().String()
			}
		}
		metadata := map[string]any{"resourceVersion": obj.ResourceVersion, "managedFields": obj.ManagedFields}
		return client.Merge(ctx, ref, map[string]any{"metadata": metadata}, nil)
	}))
}
