package packaging

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// smallFamily has two members, with a reference from one to the other, which has the root group.
const smallFamily = `
package:
  family: true
include: [random_pet, random_string]
resources:
  random_string: {group: "", kind: Word}
  random_pet:
    group: zoo
    references:
      prefix: random_string.result
`

func TestFamilyRunsUnderCrossplanesRules(t *testing.T) {
	u := newUser(t)
	u.generate("random", smallFamily)
	packages := u.packages(u.run("package", "p", "--out", "out", "--registry", "registry.example.com/acme"))
	if len(packages) != 3 {
		t.Fatalf("want a config package and two members, got %v", packages)
	}

	c := newCrossplane(t)
	configs := c.install(packages["provider-family-random"].File)
	zoo := c.install(packages["provider-random-zoo"].File)
	config := c.apply(`{apiVersion: random.m.crossplane.io/v1beta1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {}}`)
	zoo.activate("pets.zoo.random.m.crossplane.io")
	c.await(config, "Ready=True", "")
	if n := configs.plugins() + zoo.plugins(); n > 0 {
		t.Errorf("%d plugins run before any resource needs one", n)
	}

	// Crossplane grants nothing on a package that is not installed, so the API server says 403, not 404.
	pet := c.apply(`{apiVersion: zoo.random.m.crossplane.io/v1alpha1, kind: Pet, metadata: {name: rex, namespace: default},
  spec: {forProvider: {prefixRef: {name: breed}}, writeConnectionSecretToRef: {name: rex}}}`)
	c.await(pet, "Synced=False", "install the package provider-random,")

	root := c.install(packages["provider-random"].File)
	root.activate("words.random.m.crossplane.io")
	word := c.apply(`{apiVersion: random.m.crossplane.io/v1alpha1, kind: Word, metadata: {name: breed, namespace: default},
  spec: {forProvider: {length: 12, special: false}}}`)
	c.await(word, "Ready=True", "")
	c.await(pet, "Ready=True", "")
	if breed, name := observed(word, "result"), observed(pet, "id"); len(breed) != 12 || !strings.HasPrefix(name, breed+"-") {
		t.Errorf("the pet %q is not named after %q", name, breed)
	}
	testenv.Eventually(t, func() error {
		events, err := c.api.CoreV1().Events("default").List(t.Context(), metav1.ListOptions{FieldSelector: "involvedObject.name=rex"})
		if err == nil && len(events.Items) == 0 {
			return fmt.Errorf("no event was recorded for %s", pet.GetName())
		}
		return err
	})

	t.Log("A kind that goes and comes back is served again, in the other scope too.")
	c.remove(pet)
	c.removeCRD("pets.zoo.random.m.crossplane.io")
	zoo.activate("pets.zoo.random.m.crossplane.io", "pets.zoo.random.crossplane.io")
	clusterConfig := c.apply(`{apiVersion: random.crossplane.io/v1beta1, kind: ProviderConfig, metadata: {name: default}, spec: {}}`)
	for _, manifest := range []string{
		`{apiVersion: zoo.random.m.crossplane.io/v1alpha1, kind: Pet, metadata: {name: again, namespace: default}, spec: {forProvider: {}}}`,
		`{apiVersion: zoo.random.crossplane.io/v1alpha1, kind: Pet, metadata: {name: wide}, spec: {forProvider: {}}}`,
	} {
		pet = c.apply(manifest)
		c.await(pet, "Ready=True", "")
		c.remove(pet)
	}

	// Crossplane grants no delete on ProviderConfigUsages, yet they must not hold the configs for ever.
	c.remove(word)
	c.remove(config)
	c.remove(clusterConfig)
	if configs.plugins() > 0 {
		t.Error("the config package started a plugin")
	}
	for _, p := range []*pod{zoo, root, configs} {
		p.stop()
	}
}

func (c *crossplane) removeCRD(name string) {
	c.t.Helper()
	c.remove(object(c.t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "+name+"}}"))
}
