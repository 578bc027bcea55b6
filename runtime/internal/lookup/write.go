package lookup

import (
	"bytes"
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
)

// WriteSecret makes a Secret hold want's data and owners, and adds its labels,
// annotations and finalizers. Have is the Secret as it was read, or nil: the
// write fails if that is stale, and is skipped if it would change nothing. The
// view is not woken by its own write.
func (v *View) WriteSecret(ctx context.Context, have, want *corev1.Secret) (*corev1.Secret, error) {
	if have != nil && holds(have, want) {
		return have, nil
	}
	ref := kube.Ref{Resource: kube.Secrets, Namespace: want.Namespace, Name: want.Name}
	return exchange[corev1.Secret](v, ref, func() (*corev1.Secret, error) {
		var written kube.Meta
		var err error
		if have == nil {
			err = v.cache.client.Create(ctx, ref, want, &written)
		} else {
			err = v.cache.client.Merge(ctx, ref, secretPatch(have, want), &written)
		}
		return &corev1.Secret{ObjectMeta: written.ObjectMeta, Type: want.Type, Data: want.Data}, err
	})
}

func holds(have, want *corev1.Secret) bool {
	includes := func(all, some map[string]string) bool {
		for key, v := range some {
			if all[key] != v {
				return false
			}
		}
		return true
	}
	return maps.EqualFunc(have.Data, want.Data, bytes.Equal) && includes(have.Labels, want.Labels) && includes(have.Annotations, want.Annotations) &&
		len(finalizers(have, want)) == len(have.Finalizers) &&
		(want.OwnerReferences == nil || reflect.DeepEqual(have.OwnerReferences, want.OwnerReferences))
}

func finalizers(have, want *corev1.Secret) []string {
	all := slices.Clone(have.Finalizers)
	for _, f := range want.Finalizers {
		// Kubernetes refuses new finalizers on an object that is being deleted.
		if have.DeletionTimestamp == nil && !slices.Contains(all, f) {
			all = append(all, f)
		}
	}
	return all
}

func secretPatch(have, want *corev1.Secret) map[string]any {
	// A nil slice marshals as null, which removes the key.
	data := make(map[string][]byte, len(have.Data))
	for key := range have.Data {
		data[key] = nil
	}
	for key, v := range want.Data {
		data[key] = append([]byte{}, v...)
	}
	meta := map[string]any{"resourceVersion": have.ResourceVersion, "finalizers": finalizers(have, want)}
	if want.Labels != nil {
		meta["labels"] = want.Labels
	}
	if want.Annotations != nil {
		meta["annotations"] = want.Annotations
	}
	if want.OwnerReferences != nil {
		meta["ownerReferences"] = want.OwnerReferences
	}
	return map[string]any{"metadata": meta, "data": data}
}
