package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

func restRig(t *testing.T, o rig.Options) (*rig.Rig, *testenv.RESTAPI) {
	t.Helper()
	api := testenv.NewRESTAPI(t)
	o.Provider, o.Settings = "restapi", api.Settings()
	// The provider would otherwise send one request at a time, and give up on it.
	o.Settings["rate_limit"], o.Settings["timeout"] = 10000, 3600
	return rig.New(t, o), api
}

func slowPost(c *testenv.Call) bool {
	return c.Method == http.MethodPost && strings.Contains(string(c.Body), "slow")
}

func TestHangingCreatesHoldNothingUp(t *testing.T) {
	t.Parallel()
	const hanging = 100
	r, api := restRig(t, rig.Options{})
	_, release := api.Hold(testenv.After, slowPost)
	var slow []*rig.Object
	for i := range hanging {
		slow = append(slow, r.Create("restapi_object", fmt.Sprint("slow", i), restObject(`{"speed":"slow"}`)))
	}
	eventually(t, "all creates to hang", func() bool { return api.Count(slowPost) == hanging })
	quick := r.Create("restapi_object", "quick", restObject(`{"speed":"quick"}`)).Ready().Get()
	t.Logf("Ready %s after its creation", quick.Condition("Ready").LastTransitionTime.Sub(quick.GetCreationTimestamp().Time))

	waiting := slow[0].AwaitCondition("AsyncOperation", "Ongoing", "create has been running")
	equal(t, "Ready meanwhile", waiting.Condition("Ready").Reason, "Creating")
	slow[1].Delete()
	release()
	slow[1].AwaitGone()
	for _, o := range append(slow[2:], slow[0]) {
		o.Ready()
	}
	slow[0].AwaitCondition("AsyncOperation", "Finished")
	equal(t, "the objects", len(api.Objects()), hanging)
}

func TestACreateThatTimesOutIsNotRepeated(t *testing.T) {
	t.Parallel()
	r, api := restRig(t, rig.Options{})
	_, release := api.Hold(testenv.After, slowPost)
	defer release()
	o := r.Create("restapi_object", "slow", "{lifecycle: {timeouts: {create: 1s}}, "+restObject(`{"speed":"slow"}`)+"}")
	o.AwaitCondition("LastAsyncOperation", "AsyncCreateFailure", "timed out after 1s")
	o.AwaitCondition("Synced", "CreateInterrupted", externalName)
	equal(t, "the creates", api.Count(slowPost), 1)
}

func TestTerminationRecordsACreateInFlight(t *testing.T) {
	t.Parallel()
	r, api := restRig(t, rig.Options{})
	held, release := api.Hold(testenv.After, slowPost)
	o := r.Create("restapi_object", "slow", restObject(`{"speed":"slow"}`))
	<-held
	plugins := testenv.Must(r.Controller.Usage())(t).PIDs[1:]
	must(t, syscall.Kill(r.Controller.PID(), syscall.SIGTERM))
	must(t, r.Controller.UntilOutput("Stopping"))
	release()
	must(t, r.Controller.Wait())

	if made := o.Get(); api.Objects()[made.ExternalName()] == nil || !made.IsReady() || o.State() == nil {
		t.Errorf("the create is not on record:\n%s", made)
	}
	for _, pid := range plugins {
		if syscall.Kill(pid, 0) == nil {
			t.Errorf("plugin %d outlives the controller", pid)
		}
	}
}
