package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
)

var errWaiting = errors.New("it is not planned yet")

// sources shows one item the other objects as they will be once they are reconciled.
type sources struct {
	*planner
	of *item
	// patient has it wait for an object in the files that is not planned yet.
	patient, waiting bool
	// missing notes the targets that are neither in the files nor in the cluster.
	missing []string
}

func (s *sources) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret, err := s.Workspace.Secret(ctx, namespace, name)
	ref := kube.Ref{Resource: kube.Secrets, Namespace: namespace, Name: name}
	if own, _ := s.of.Object.ConnectionSecret(); secret == nil && err == nil && s.promised[ref] && ref != own {
		return nil, manifest.ErrPending
	}
	return secret, err
}

func (s *sources) Managed(ctx context.Context, ref kube.Ref) (*object.Managed, error) {
	switch it := s.items[ref]; {
	case it == nil:
		obj, err := s.Workspace.Managed(ctx, ref)
		if note := fmt.Sprintf("it waits for %s %s, which is not in the cluster", ref.GroupResource(), ref); obj == nil && err == nil && !slices.Contains(s.missing, note) {
			s.missing = append(s.missing, note)
		}
		return obj, err
	case it.done && it.outcome != nil:
		return it.outcome, nil
	case !it.done && s.patient:
		s.waiting = true
		return nil, errWaiting
	default:
		return it.live, nil
	}
}

func (s *sources) Select(ctx context.Context, in kube.Ref, match map[string]string) ([]*object.Managed, error) {
	matches, err := s.Workspace.Select(ctx, in, match)
	matches = slices.DeleteFunc(matches, func(m *object.Managed) bool {
		return s.items[kube.Ref{Resource: in.Resource, Namespace: m.Namespace, Name: m.Name}] != nil
	})
	for _, it := range s.collections[in] {
		if it != s.of && labels.SelectorFromSet(match).Matches(labels.Set(it.Object.Labels)) {
			matches = append(matches, it.Object)
		}
	}
	return matches, err
}
