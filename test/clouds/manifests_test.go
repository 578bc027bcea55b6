//go:build manifests

package clouds

import (
	"os"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

// TestUpjetManifests submits the file RAMJET_MANIFESTS, written for Upjet's aws
// provider, and the generated examples of the same kinds.
func TestUpjetManifests(t *testing.T) {
	text := string(testenv.Must(os.ReadFile(os.Getenv("RAMJET_MANIFESTS")))(t))
	objects := parse(t, text)
	for _, o := range objects {
		o.SetAPIVersion(strings.Replace(o.GetAPIVersion(), ".upbound.io/", ".crossplane.io/", 1))
	}
	p, cluster := awsProject(t), testenv.NewCluster(t, testenv.ClusterOptions{})
	p.installFor(t, cluster, objects)
	refusals := dryRun(t, cluster, objects)
	for _, err := range refusals {
		t.Log(err)
	}
	t.Logf("%d of %d are accepted", len(objects)-len(refusals), len(objects))
	if 50*len(refusals) > len(objects) {
		t.Error("more than 2% are refused")
	}

	installed := map[string]bool{}
	for _, o := range objects {
		installed[o.GroupVersionKind().String()] = true
	}
	for _, example := range p.examples(t, schema.Namespaced) {
		if installed[example.GroupVersionKind().String()] {
			for _, err := range dryRun(t, cluster, []*object{example}) {
				t.Errorf("the example of %v", err)
			}
		}
	}
}
