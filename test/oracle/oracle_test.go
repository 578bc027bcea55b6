// Package oracle checks that an edit does to a backend what OpenTofu does with the same edit.
package oracle

import (
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/edits"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestEditsLeaveTheBackendAsOpenTofuDoes(t *testing.T) {
	providers := []string{"postgresql", "vault"}
	// `make test-oracle` adds the providers that are slow to start.
	if testenv.FullSize() {
		providers = edits.Providers()
	}
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			c := newComparison(t, provider)
			absent := c.compare("nothing")
			seen := map[edits.Step]views{}
			for _, step := range edits.Steps() {
				c.edit(step)
				seen[step] = c.compare(string(step))
			}
			// A read that misses the resource would agree with anything.
			for resource, set := range seen[edits.Set] {
				if cmp.Equal(set, absent[resource]) || cmp.Equal(set, seen[edits.Change][resource]) || cmp.Equal(seen[edits.Change][resource], seen[edits.Empty][resource]) {
					t.Errorf("%s: the backend does not show OpenTofu's edits; after the first it has %v", resource, set)
				}
			}
			c.destroy()
			c.compare("destroy")
			t.Logf("compared %d resource types after each of %d edits", len(c.ours.Sequences), len(edits.Steps()))
		})
	}
}

// A comparison is Ramjet and OpenTofu at work on one backend, each on resources of its own.
type comparison struct {
	t            *testing.T
	ours, theirs *edits.Suite
	backend      *edits.Backend
	rig          *rig.Rig
	tofu         *testenv.Tofu
}

func newComparison(t *testing.T, provider string) *comparison {
	t.Helper()
	c := &comparison{t: t, ours: edits.Load(t, provider, "byramjet"), theirs: edits.Load(t, provider, "bytofu"), tofu: testenv.NewTofu(t)}
	c.rig = rig.New(t, rig.Options{Provider: provider, Config: c.ours.Include()})
	c.backend = edits.Start(t, c.rig.Cluster, c.ours, c.theirs)
	c.rig.Configure("default", c.backend.Settings)
	return c
}

func (c *comparison) object(q edits.Sequence) *rig.Object {
	return c.rig.Object(schema.Namespaced, q.Resource, q.Name())
}

func (c *comparison) edit(step edits.Step) {
	for _, q := range c.ours.Sequences {
		// Server-side apply must keep a set that is emptied. It refuses to empty a map, which the other providers have.
		if c.ours.Provider == "postgresql" {
			c.object(q).Apply(q.Manifest(c.rig, step))
		} else {
			c.object(q).Replace(q.Manifest(c.rig, step))
		}
	}
	if err := c.tofu.Apply(c.theirs.Tofu(c.t, c.backend.Settings, step)); err != nil {
		c.t.Fatalf("%s: %v", step, err)
	}
	for _, q := range c.ours.Sequences {
		c.object(q).Await("the step "+string(step), func(s rig.Snapshot) bool {
			// Where the provider never sees its own change, OpenTofu plans it again too.
			synced := s.Condition(xpv2.TypeSynced)
			return s.IsReady() || synced.Reason == "UpdateNotConverging" && synced.ObservedGeneration == s.GetGeneration()
		})
	}
}

func (c *comparison) destroy() {
	for _, q := range c.ours.Sequences {
		c.object(q).Delete()
	}
	testenv.Must(c.tofu.Run("destroy", "-auto-approve"))(c.t)
	for _, q := range c.ours.Sequences {
		c.object(q).AwaitGone()
	}
}

// compare reads both sides from the backend, and returns OpenTofu's.
func (c *comparison) compare(after string) views {
	want, got := read(c.t, c.backend, c.theirs), read(c.t, c.backend, c.ours)
	for resource := range want {
		if diff := cmp.Diff(want[resource], got[resource]); diff != "" {
			c.t.Errorf("%s after %s (-OpenTofu +Ramjet):\n%s", resource, after, diff)
		}
	}
	return want
}
