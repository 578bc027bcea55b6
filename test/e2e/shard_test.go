package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

func inShard(r *rig.Rig, shard, name, data string) *rig.Object {
	return r.Object(schema.Namespaced, "restapi_object", name).Apply(fmt.Sprintf("{metadata: {labels: {shard: %s}}, spec: {%s}}", shard, restObject(data)))
}

func TestShardsSurviveTheLossOfALeader(t *testing.T) {
	t.Parallel()
	count := testenv.Sized(40, 1000)
	r, db := postgresRig(t, rig.Options{Stopped: true})
	leader, other := r.Start("--shard-selector=shard=a"), r.Start("--shard-selector=shard=b")
	standby := r.Launch("--shard-selector=shard=a")
	must(t, standby.UntilOutput("Waiting for the lease"))

	objects := make([]*rig.Object, count)
	for i := range objects {
		shard := string("ab"[i%2])
		objects[i] = r.Object(schema.Namespaced, "postgresql_role", fmt.Sprint(shard, "-", i)).Apply(
			fmt.Sprintf("{metadata: {labels: {shard: %s}}, spec: {forProvider: {name: %s_s%d}}}", shard, r.Namespace, i))
		if i == count/4 {
			objects[0].Ready()
		}
		if i == count/2 {
			leader.Kill()
		}
	}
	roles := func() string {
		return db.query("SELECT count(*) FROM pg_roles WHERE rolname LIKE $1", r.Namespace+`\_s%`)[0]
	}
	for _, o := range objects {
		o.Ready()
	}
	equal(t, "the roles", roles(), strconv.Itoa(count))
	if strings.Contains(other.Output(), "/a-") || strings.Contains(leader.Output()+standby.Output(), "/b-") {
		t.Error("a shard worked on the other's objects")
	}
	for _, o := range objects {
		o.Delete()
	}
	for _, o := range objects {
		o.AwaitGone()
	}
	equal(t, "the roles left", roles(), "0")
}

func TestAnObjectThatMovesIsNotAppliedTwice(t *testing.T) {
	t.Parallel()
	r, api := restRig(t, rig.Options{Stopped: true})
	r.Start("--shard-selector=shard=a")
	r.Start("--shard-selector=shard=b")

	move := func(o *rig.Object, shard string, match testenv.Match, change func()) {
		held, release := api.Hold(testenv.Before, match)
		change()
		<-held
		o.Patch("metadata: {labels: {shard: " + shard + "}}")
		// The new shard has had its chance once it has made another object, and looked again.
		inShard(r, shard, "after-move-to-"+shard, "{}").Ready()
		time.Sleep(3 * time.Second)
		release()
		o.Ready().Poll()
		equal(t, "the calls", api.Count(match), 1)
	}
	o := r.Object(schema.Namespaced, "restapi_object", "moving")
	move(o, "b", slowPost, func() { inShard(r, "a", o.Name, `{"speed":"slow"}`) })
	move(o, "a", testenv.Method(http.MethodPut), func() { o.Patch("spec: {" + restObject(`{"speed":"slower"}`) + "}") })
	o.Delete().AwaitGone()
	equal(t, "the objects left", len(api.Objects()), 2)
}

func TestShardByNamespace(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random", Stopped: true})
	r.Start("--shard-namespaces=" + r.Namespace)
	outside := r.Object(schema.Namespaced, "random_pet", "outside")
	outside.Namespace = "default"
	outside.Create("forProvider: {}")
	r.Create("random_pet", "inside", "forProvider: {}").Ready()
	equal(t, "the status of another shard's object", outside.Get().Field("status.conditions"), "")
	r.Start("--shard-namespaces=default")
	outside.Ready()
}
