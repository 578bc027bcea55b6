package clouds

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// Fault case G11: a number goes from one provider's resource to another's.
func TestNumberFromAnotherProvider(t *testing.T) {
	cluster, postgres := testenv.NewCluster(t, testenv.ClusterOptions{}), testenv.NewPostgres(t)
	objects := parse(t, `
apiVersion: postgresql.m.crossplane.io/v1alpha1
kind: Role
metadata: {name: app}
spec:
  forProvider: {name: app}
  valuesFrom:
    - toField: connectionLimit
      resourceFieldRef: {apiVersion: random.m.crossplane.io/v1alpha1, kind: Integer, name: limit, fieldPath: status.atProvider.result}
---
apiVersion: random.m.crossplane.io/v1alpha1
kind: Integer
metadata: {name: limit}
spec:
  forProvider: {min: 11, max: 99}
`)
	for _, provider := range []string{"random", "postgresql"} {
		p := newProject(t, provider)
		p.installFor(t, cluster, objects)
		// No poll comes in time, so the role has to be woken.
		p.run(t, cluster, provider, "--poll=1h")
	}
	createSecret(t, cluster, "postgresql", map[string]string{"settings": string(testenv.Must(json.Marshal(postgres.Settings()))(t))})
	create(t, cluster, parse(t, `
apiVersion: postgresql.m.crossplane.io/v1beta1
kind: ClusterProviderConfig
metadata: {name: default}
spec:
  credentials: {source: Secret, secretRef: {namespace: default, name: postgresql, key: settings}}
`)...)
	create(t, cluster, objects...)
	await(t, cluster, objects, settled)

	want := []string{textAt(objects[1], "status", "atProvider", "id")}
	if got, err := postgres.Query("SELECT rolconnlimit FROM pg_roles WHERE rolname = 'app'"); err != nil || !slices.Equal(got, want) {
		t.Errorf("the role's limit is %v (error %v), want %v", got, err, want)
	}
	if spec := fmt.Sprint(objects[0].Object["spec"].(map[string]any)["forProvider"]); spec != "map[name:app]" {
		t.Errorf("forProvider became %s", spec)
	}
}
