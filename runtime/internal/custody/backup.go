package custody

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

// inputs notes the Secrets and ConfigMaps that an object reads.
type inputs struct {
	*workspace.Workspace
	refs []kube.Ref
}

func (in *inputs) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	in.refs = append(in.refs, kube.Ref{Resource: kube.Secrets, Namespace: namespace, Name: name})
	return in.Workspace.Secret(ctx, namespace, name)
}

func (in *inputs) ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	in.refs = append(in.refs, kube.Ref{Resource: kube.ConfigMaps, Namespace: namespace, Name: name})
	return in.Workspace.ConfigMap(ctx, namespace, name)
}

// Manifests returns YAML documents that make the objects again in any cluster: their
// state, the Secrets and ConfigMaps that their specs read, and then the objects themselves.
func Manifests(ctx context.Context, w *workspace.Workspace, objects []workspace.Managed) ([][]byte, error) {
	needs := make([][]kube.Ref, len(objects))
	err := each(objects, func(i int, m workspace.Managed) error {
		read := &inputs{Workspace: w}
		// State that cannot be decoded, and a spec that cannot be built, are copied as they are.
		if a, _ := w.Assess(ctx, m, read); a.Resource.Type != nil {
			_, _ = a.Desired(ctx)
		}
		needs[i] = append(read.refs, w.StateRef(m))
		_, err := w.Live(ctx, m.Owner().Ref)
		return err
	})
	if err != nil {
		return nil, err
	}
	refs := slices.Concat(needs...)
	for _, m := range objects {
		refs = append(refs, m.Owner().Ref)
	}
	var documents [][]byte
	seen := map[kube.Ref]bool{}
	for _, ref := range refs {
		if seen[ref] {
			continue
		}
		seen[ref] = true
		text, err := portable(ctx, w, ref)
		if err != nil {
			return nil, err
		}
		documents = append(documents, text)
	}
	return documents, nil
}

// portable returns an object without what ties it to its cluster, or nothing if it does not exist.
func portable(ctx context.Context, w *workspace.Workspace, ref kube.Ref) ([]byte, error) {
	raw, err := w.Live(ctx, ref)
	if raw == nil {
		return nil, err
	}
	obj, err := value.ParseObject(raw)
	if err != nil {
		return nil, err
	}
	delete(obj, "status")
	metadata, _ := obj["metadata"].(map[string]any)
	maps.DeleteFunc(metadata, func(key string, _ any) bool {
		return !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, key)
	})
	annotations, _ := metadata["annotations"].(map[string]any)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	delete(annotations, object.OperationAnnotation)
	return document.Encode(obj)
}
