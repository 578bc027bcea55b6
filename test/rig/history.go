package rig

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// History records each version of the object from now on, so that a test also
// sees what was true for only a moment. The object need not exist yet.
func (o *Object) History() (versions func() []Snapshot) {
	o.rig.T.Helper()
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": o.APIVersion, "kind": o.Kind + "List"}}
	// A watch from the latest revision is refused while the cache of a new CRD is behind.
	cached := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	watch := testenv.Must(o.rig.Cluster.Client.Watch(o.rig.ctx(), list, cached, client.InNamespace(o.Namespace), client.MatchingFields{"metadata.name": o.Name}))(o.rig.T)
	o.rig.T.Cleanup(watch.Stop)
	var mu sync.Mutex
	var seen []Snapshot
	go func() {
		for event := range watch.ResultChan() {
			if u, ok := event.Object.(*unstructured.Unstructured); ok {
				u.SetManagedFields(nil)
				mu.Lock()
				seen = append(seen, Snapshot{u})
				mu.Unlock()
			}
		}
	}()
	return func() (all []Snapshot) {
		o.rig.T.Helper()
		latest := o.Get().GetResourceVersion()
		testenv.Eventually(o.rig.T, func() error {
			mu.Lock()
			defer mu.Unlock()
			if all = slices.Clone(seen); !slices.ContainsFunc(all, func(s Snapshot) bool { return s.GetResourceVersion() == latest }) {
				return lazyError(func() string { return "the watch has not seen version " + latest })
			}
			return nil
		})
		return all
	}
}
