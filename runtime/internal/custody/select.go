// Package custody works on the state that a cluster holds: it shows it, hands it
// to Terraform or another cluster, gives it up, and settles an interrupted create.
package custody

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

const parallel = 16

// A Selection chooses managed resources in the cluster.
type Selection struct {
	// Names are KIND or KIND/NAME. None means every kind.
	Names []string
	// Labels is a label selector.
	Labels string
	// Everywhere takes all namespaces and both scopes in place of the workspace's namespace.
	Everywhere    bool
	ClusterScoped bool
}

type query struct {
	kind *workspace.Kind
	in   kube.Ref
}

// Find returns the chosen objects in order. It fails if a name leads to none.
func (s Selection) Find(ctx context.Context, w *workspace.Workspace) ([]workspace.Managed, error) {
	var all []workspace.Managed
	for _, text := range s.Names {
		word, name, _ := strings.Cut(text, "/")
		kind, clusterScoped, err := w.Projects.Named(word)
		if err != nil {
			return nil, err
		}
		found, err := s.run(ctx, w, s.queries(w, kind, name, clusterScoped))
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("there is no %s %s", text, s.place(w, clusterScoped))
		}
		all = append(all, found...)
	}
	if len(s.Names) == 0 {
		var queries []query
		for _, p := range w.Projects {
			for _, kind := range p.Kinds {
				queries = append(queries, s.queries(w, kind, "", false)...)
			}
		}
		var err error
		if all, err = s.run(ctx, w, queries); err != nil {
			return nil, err
		}
		if len(all) == 0 {
			return nil, fmt.Errorf("no managed resource of %s matches %s", w.Projects, s.place(w, false))
		}
	}
	slices.SortFunc(all, func(a, b workspace.Managed) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(all, func(a, b workspace.Managed) bool { return a.Owner() == b.Owner() }), nil
}

func (s Selection) place(w *workspace.Workspace, clusterScoped bool) string {
	switch {
	case s.ClusterScoped || clusterScoped:
		return "in the cluster scope"
	case s.Everywhere:
		return "in the cluster"
	default:
		return "in namespace " + w.Namespace + "; see --namespace and --cluster-scoped"
	}
}

func (s Selection) queries(w *workspace.Workspace, kind *workspace.Kind, name string, clusterScoped bool) []query {
	cluster := query{kind, kube.Ref{Resource: kind.In(schema.Cluster), Name: name}}
	namespaced := query{kind, kube.Ref{Resource: kind.In(schema.Namespaced), Name: name}}
	switch {
	case s.ClusterScoped || clusterScoped:
		return []query{cluster}
	case s.Everywhere:
		return []query{namespaced, cluster}
	default:
		namespaced.in.Namespace = w.Namespace
		return []query{namespaced}
	}
}

func (s Selection) run(ctx context.Context, w *workspace.Workspace, queries []query) ([]workspace.Managed, error) {
	results := make([][]workspace.Managed, len(queries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i, q := range queries {
		group.Go(func() error {
			objects, err := w.List(ctx, kube.Ref{Resource: q.in.Resource, Namespace: q.in.Namespace}, s.Labels)
			for _, obj := range objects {
				if q.in.Name == "" || q.in.Name == obj.Name {
					results[i] = append(results[i], workspace.Managed{Kind: q.kind, Object: obj})
				}
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(results...), err
}

// each runs do on every object, several at a time, and returns the failures with their objects' names.
func each(objects []workspace.Managed, do func(i int, m workspace.Managed) error) error {
	errs := make([]error, len(objects))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, m := range objects {
		group.Go(func() error {
			if err := do(i, m); err != nil {
				errs[i] = blame(m, err)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}

func blame(m workspace.Managed, err error) error { return fmt.Errorf("%s: %w", m, err) }
