package apis

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestDeepCopy(t *testing.T) {
	type block struct {
		Port *Number
		Any  *JSON
	}
	type object struct {
		metav1.ObjectMeta
		ManagedSpec
		Blocks     map[string][]block
		Empty, Nil []string
	}
	build := func() *object {
		return &object{
			ObjectMeta:  metav1.ObjectMeta{Labels: map[string]string{"a": "b"}},
			ManagedSpec: ManagedSpec{Lifecycle: &Lifecycle{IgnoreChanges: []string{"a"}}},
			Blocks:      map[string][]block{"a": {{Port: new(Number("1")), Any: &JSON{Raw: []byte("1")}}}},
			Empty:       []string{},
		}
	}
	original := build()
	c := DeepCopy(original)
	if diff := cmp.Diff(original, c); diff != "" {
		t.Fatal(diff)
	}
	c.Labels["a"], c.Lifecycle.IgnoreChanges[0], *c.Blocks["a"][0].Port, c.Blocks["a"][0].Any.Raw[0] = "", "", "2", '2'
	if diff := cmp.Diff(build(), original); diff != "" {
		t.Errorf("changing the copy changed the original:\n%s", diff)
	}
	if DeepCopy((*object)(nil)) != nil {
		t.Error("the copy of nil is not nil")
	}
}
