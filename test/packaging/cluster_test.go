package packaging

import (
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const patience = 5 * time.Minute

// A cluster takes manifests as a user writes them.
type cluster struct {
	*testenv.Cluster
	t *testing.T
}

func newCluster(t *testing.T) cluster {
	return cluster{testenv.NewCluster(t, testenv.ClusterOptions{}), t}
}

func object(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(manifest), obj))
	return obj
}

func (c cluster) apply(manifest string) *unstructured.Unstructured {
	c.t.Helper()
	obj := object(c.t, manifest)
	// A kind that was just installed takes a moment to appear in discovery.
	testenv.Eventually(c.t, func() error { return c.Client.Create(c.t.Context(), obj) })
	return obj
}

// await refreshes obj until it has a condition, given as "Type=Status", whose message holds text.
func (c cluster) await(obj *unstructured.Unstructured, condition, text string) {
	c.t.Helper()
	testenv.Eventually(c.t, func() error {
		if err := c.Client.Get(c.t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
		for _, item := range conditions {
			have := item.(map[string]any)
			if fmt.Sprint(have["type"], "=", have["status"]) == condition && strings.Contains(fmt.Sprint(have["message"]), text) {
				return nil
			}
		}
		return fmt.Errorf("%s lacks %s with %q: %v", obj.GetKind(), condition, text, conditions)
	})
}

// remove deletes obj and waits until it is gone.
func (c cluster) remove(obj *unstructured.Unstructured) {
	c.t.Helper()
	must(c.t, c.Client.Delete(c.t.Context(), obj))
	testenv.Eventually(c.t, func() error {
		if err := c.Client.Get(c.t.Context(), client.ObjectKeyFromObject(obj), obj); !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s is still there (%w): %v", obj.GetKind(), err, obj.Object["status"])
		}
		return nil
	})
}

func observed(obj *unstructured.Unstructured, field string) string {
	value, _, _ := unstructured.NestedString(obj.Object, "status", "atProvider", field)
	return value
}
