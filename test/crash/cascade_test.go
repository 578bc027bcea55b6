package crash

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

// A tenant is a namespace with a ProviderConfig and credentials of its own, under Kubernetes' own controllers.
type tenant struct {
	*subject
	t      *testing.T
	rig    *rig.Rig
	config *rig.Object
	names  []string
}

func newTenant(t *testing.T, s *subject) *tenant {
	t.Helper()
	options := s.options
	options.Cluster, options.Settings = collectingCluster(t), nil
	n := &tenant{subject: s, t: t, rig: rig.New(t, options)}
	n.rig.PutSecret("credentials", map[string]string{"settings": string(testenv.Must(json.Marshal(s.options.Settings))(t))})
	n.config = n.rig.Config(schema.Namespaced, "ProviderConfig", "own").Create("credentials: {source: Secret, secretRef: {name: credentials, key: settings}}")
	return n
}

func (n *tenant) create() *rig.Object {
	name := fmt.Sprintf("%s-n%d", n.rig.Namespace, len(n.names))
	n.names = append(n.names, name)
	if n.prepare != nil {
		n.prepare(name)
	}
	return n.rig.Create(n.resource, name, "{providerConfigRef: {kind: ProviderConfig, name: own}, "+n.manifest(name, "v1")[1:])
}

func (n *tenant) delete(obj client.Object, options ...client.DeleteOption) {
	n.t.Helper()
	if err := n.rig.Cluster.Client.Delete(n.t.Context(), obj, options...); err != nil {
		n.t.Fatal(err)
	}
}

func (n *tenant) awaitGone(obj client.Object) {
	n.t.Helper()
	testenv.Eventually(n.t, func() error {
		if err := n.rig.Cluster.Client.Get(n.t.Context(), client.ObjectKeyFromObject(obj), obj); !apierrors.IsNotFound(err) {
			return fmt.Errorf("waiting for this to go: %v (%w)", obj, err)
		}
		return nil
	})
}

func (n *tenant) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: n.rig.Namespace, Name: name}
}

// deleteNamespace returns once the credentials are gone, and only the controller can do more.
func (n *tenant) deleteNamespace() *corev1.Namespace {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.rig.Namespace}}
	n.delete(namespace)
	n.awaitGone(&corev1.Secret{ObjectMeta: n.named("credentials")})
	return namespace
}

func (n *tenant) expect(count int) {
	n.t.Helper()
	for _, name := range n.names {
		if found := n.found(name); len(found) != count {
			n.t.Errorf("the backend has %v for %s, want %d", found, name, count)
		}
	}
}

func TestDeletingANamespace(t *testing.T) {
	t.Parallel()
	t.Run("with the controller running", func(t *testing.T) {
		t.Parallel()
		n := newTenant(t, vaultSecretID(t))
		for range 3 {
			n.create().Ready()
		}
		n.expect(1)
		n.awaitGone(n.deleteNamespace())
		n.expect(0)
	})
	t.Run("with the controller down", func(t *testing.T) {
		t.Parallel()
		n := newTenant(t, restObject(t))
		n.create().Ready()
		n.expect(1)
		n.rig.Kill()
		namespace := n.deleteNamespace()
		n.rig.Start()
		n.awaitGone(namespace)
		n.expect(0)
	})
	t.Run("during a create", func(t *testing.T) {
		t.Parallel()
		n := newTenant(t, restObject(t))
		_, release := n.proxy.Hold(testenv.After, testenv.Method(http.MethodPost))
		object := n.create()
		object.Await("the create", func(rig.Snapshot) bool { return len(n.found(object.Name)) > 0 })
		namespace := n.deleteNamespace()
		release()
		n.awaitGone(namespace)
		n.expect(0)
	})
}

func TestForegroundDelete(t *testing.T) {
	t.Parallel()
	n := newTenant(t, restObject(t))
	foreground := client.PropagationPolicy(metav1.DeletePropagationForeground)
	// The owner stands for a composite resource.
	owner := &corev1.ConfigMap{ObjectMeta: n.named("owner")}
	if err := n.rig.Cluster.Client.Create(t.Context(), owner); err != nil {
		t.Fatal(err)
	}
	direct, whileDown := n.create().Ready(), n.create().Ready()
	composed := n.create().Patch(fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: %s, blockOwnerDeletion: true}]}", owner.UID)).Ready()
	n.expect(1)

	direct.Delete(foreground).AwaitGone()
	n.delete(owner, foreground)
	n.awaitGone(owner)
	composed.AwaitGone()
	// The collector has its way with all that the object owns before the controller sees anything.
	n.rig.Kill()
	whileDown.Delete(foreground)
	n.awaitGone(&corev1.Secret{ObjectMeta: n.named(whileDown.Name)})
	n.config.Delete(foreground)
	n.rig.Start()
	whileDown.AwaitGone()
	n.expect(0)

	n.config.AwaitGone()
	usages := &unstructured.UnstructuredList{}
	usages.SetAPIVersion(n.config.APIVersion)
	usages.SetKind("ProviderConfigUsageList")
	testenv.Eventually(t, func() error {
		var secrets corev1.SecretList
		for _, list := range []client.ObjectList{usages, &secrets} {
			if err := n.rig.Cluster.Client.List(t.Context(), list, client.InNamespace(n.rig.Namespace)); err != nil {
				return err
			}
		}
		if len(usages.Items) > 0 || len(secrets.Items) > 1 {
			return fmt.Errorf("left behind: %d usages, and %d Secrets beside the credentials", len(usages.Items), len(secrets.Items)-1)
		}
		return nil
	})
}
