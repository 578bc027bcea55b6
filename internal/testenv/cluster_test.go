package testenv_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

func TestClusterBehindAProxy(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t, testenv.ClusterOptions{Audit: true, ControllerManager: true})
	proxy := testenv.NewClusterProxy(t, cluster)
	config := testenv.Must(clientcmd.BuildConfigFromFlags("", proxy.Kubeconfig))(t)
	controller := testenv.Must(client.New(config, client.Options{}))(t)
	secret := func(name string, owners ...metav1.OwnerReference) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, OwnerReferences: owners}}
	}

	if err := controller.Create(t.Context(), secret("before")); err != nil {
		t.Fatal(err)
	}
	proxy.Cut()
	if controller.Create(t.Context(), secret("during")) == nil {
		t.Error("a write passed the cut proxy")
	}
	proxy.Restore()
	testenv.Eventually(t, func() error { return controller.Create(t.Context(), secret("after")) })

	orphan := secret("orphan", metav1.OwnerReference{APIVersion: "v1", Kind: "Secret", Name: "gone", UID: "gone"})
	if err := cluster.Client.Create(t.Context(), orphan); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, func() error {
		if !apierrors.IsNotFound(cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(orphan), orphan)) {
			return fmt.Errorf("%s is not collected", orphan.Name)
		}
		return nil
	})

	want := []testenv.Request{
		{Verb: "create", Resource: "secrets", Namespace: "default", Name: "before", Status: http.StatusCreated},
		{Verb: "create", Resource: "secrets", Namespace: "default", Name: "after", Status: http.StatusCreated},
	}
	testenv.Eventually(t, func() error {
		writes := slices.DeleteFunc(testenv.Must(cluster.Requests())(t), func(r testenv.Request) bool { return !r.IsWrite() })
		if diff := cmp.Diff(want, writes); diff != "" {
			return fmt.Errorf("audited writes (-want +got):\n%s", diff)
		}
		return nil
	})
}
