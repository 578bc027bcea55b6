package crash

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

type operation string

const (
	create operation = "create"
	update operation = "update"
	remove operation = "delete"
)

const (
	// stragglers is how long a step may come after the operation looks finished.
	stragglers = 2 * time.Second
	// recoveryLimit covers several starts of a large plugin on an overloaded machine.
	recoveryLimit = 8 * time.Minute
)

// A scenario is what happens in one trial.
type scenario struct {
	operation operation
	// fault strikes at a step, or if there is none, after a delay. Without a fault the trial is a rehearsal.
	fault        fault
	at           step
	delay        time.Duration
	outageLength time.Duration
	// aftershock, if set, strikes during the recovery, once that has taken some steps.
	aftershock      fault
	aftershockSteps int
	// abandon deletes the object as soon as the fault has struck.
	abandon bool
}

func (s scenario) String() string {
	text := fmt.Sprintf("%s, %s %s", s.operation, s.fault, s.at)
	if s.at == (step{}) {
		text = fmt.Sprintf("%s, %s after %s", s.operation, s.fault, s.delay)
	}
	if s.aftershock != "" {
		text += fmt.Sprintf(", %s %d steps later", s.aftershock, s.aftershockSteps)
	}
	if s.abandon {
		text += ", deleted meanwhile"
	}
	return text
}

// A trial takes one object through its life, with a fault in one operation.
type trial struct {
	*lane
	scenario
	t      *testing.T
	object *rig.Object
	struck atomic.Bool
	// version is what the spec asks for, or "" once the object is deleted.
	version string
	// polls counts the reconciles that were asked for. A condition counts only if it is from the last.
	polls int
	// published is the secret that the object's users may have read.
	published string
	// obsolete is the id of the resource that a replacement may destroy.
	obsolete string

	result tally
	steps  []step
	took   time.Duration
}

func (l *lane) run(t *testing.T, s scenario) *trial {
	l.trials++
	name := fmt.Sprintf("%s-n%d", l.rig.Namespace, l.trials)
	tr := &trial{lane: l, scenario: s, t: t, object: l.rig.Object(schema.Namespaced, l.resource, name)}
	if l.proxy != nil {
		l.proxy.Forget()
	}
	if l.prepare != nil {
		l.prepare(name)
	}
	if s.operation != create {
		tr.begin(create)
		tr.settle()
		// A resource that has only just been created and cannot be found is waited for.
		ago := func(d time.Duration) string {
			return strconv.Quote(time.Now().Add(-d).Format(time.RFC3339))
		}
		tr.poll(meta.AnnotationKeyExternalCreatePending+": "+ago(2*time.Hour), meta.AnnotationKeyExternalCreateSucceeded+": "+ago(time.Hour))
		tr.settle()
		tr.check()
	}
	tr.disturb()
	if tr.version != "" {
		tr.poll()
		tr.settle()
		tr.check()
		tr.begin(remove)
	}
	tr.settle()
	tr.check()
	return tr
}

func (tr *trial) begin(op operation) {
	name := tr.object.Name
	switch op {
	case create:
		tr.version = "v1"
		tr.object.Create(tr.manifest(name, tr.version))
	case update:
		if tr.replaces {
			tr.published, tr.obsolete = "", first(tr.found(name))
		}
		tr.version = "v2"
		tr.object.Patch("spec: " + tr.manifest(name, tr.version))
	case remove:
		for _, c := range tr.calls(destroys) {
			if tr.obsolete == "" || !strings.Contains(c.URL.Path+string(c.Body), tr.obsolete) {
				tr.fail(&tr.result.deletes, "%s %s was not asked for", c.Method, c.URL)
			}
		}
		tr.version = ""
		tr.object.Delete()
	}
}

// disturb runs the scenario's operation, with its faults.
func (tr *trial) disturb() {
	strike := func() fault {
		defer tr.struck.Store(true)
		return tr.strike(tr.fault, tr.outageLength)
	}
	recovery := 0
	tr.wire.arm(func(s step) fault {
		if s == tr.at {
			return strike()
		}
		if tr.struck.Load() && tr.aftershock != "" {
			if recovery++; recovery == tr.aftershockSteps {
				return tr.strike(tr.aftershock, tr.outageLength)
			}
		}
		return ""
	})
	began := time.Now()
	tr.begin(tr.operation)
	if tr.fault != "" && tr.at == (step{}) {
		time.Sleep(tr.delay)
		strike()
	}
	tr.settle()
	tr.took = time.Since(began)
	for deadline := time.Now().Add(stragglers); !tr.struck.Load() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	tr.steps = tr.wire.taken()
	tr.wire.arm(nil)
	if tr.struck.Load() {
		tr.result.trials = 1
	}
}

// poll sets annotations, given in YAML, and asks for a reconcile.
func (tr *trial) poll(annotations ...string) {
	tr.polls++
	annotations = append(annotations, fmt.Sprintf(`%s: "%d"`, meta.AnnotationKeyReconcileRequestedAt, tr.polls))
	tr.object.Patch("metadata: {annotations: {" + strings.Join(annotations, ", ") + "}}")
}

// settle waits until the object is as asked, restarting the controller and doing what conditions say.
func (tr *trial) settle() {
	tr.t.Helper()
	abandon := func() {
		if tr.abandon && tr.version != "" && tr.struck.Load() {
			tr.begin(remove)
		}
	}
	ctx, cancel := context.WithTimeout(tr.t.Context(), recoveryLimit)
	defer cancel()
	err := testenv.Until(ctx, func() error {
		abandon()
		tr.revive(func() { abandon(); tr.readSecret() })
		s, err := tr.object.TryGet()
		switch {
		case !tr.gateway.up():
			return errors.New("the outage goes on")
		case apierrors.IsNotFound(err) && tr.version == "":
			return nil
		case err != nil:
			return err
		case tr.polls > 0 && s.Field("status.lastHandledReconcileAt") != strconv.Itoa(tr.polls):
		case tr.version != "" && s.IsReady():
			return nil
		case s.Condition(xpv2.TypeSynced).Reason == "CreateInterrupted":
			tr.obey(s.Condition(xpv2.TypeSynced).Message)
		}
		return fmt.Errorf("%s: stuck at\n%s", tr.scenario, s)
	})
	if err != nil {
		tr.t.Fatal(err)
	}
}

// obey is the person: it does what the condition says, and nothing else.
func (tr *trial) obey(message string) {
	tr.result.people = 1
	creates := tr.operation == create || tr.operation == update && tr.replaces
	if killed := tr.fault != outage || tr.aftershock != "" && tr.aftershock != outage; !creates || !killed {
		tr.t.Errorf("%s: no reply to a create was lost, and yet: %s", tr.scenario, message)
	}
	says := func(text string) bool { return strings.Contains(message, text) }
	id, retry := first(tr.found(tr.object.Name)), meta.AnnotationKeyExternalCreatePending+": null"
	switch {
	case !says("Look in the backend"):
		tr.t.Fatalf("%s: cannot tell what to do from: %s", tr.scenario, message)
	case id == "" && says("remove the annotation "+meta.AnnotationKeyExternalCreatePending):
		tr.poll(retry)
	case id != "" && tr.remove != nil && says("delete it there") && (tr.version == "" || says("cannot be read again")):
		tr.remove(tr.object.Name, id)
		tr.poll(retry)
	case id != "" && says("set the annotation "+meta.AnnotationKeyExternalName+" to its id"):
		tr.poll(meta.AnnotationKeyExternalName + ": " + id)
	default:
		tr.t.Fatalf("%s: the backend has %q, and the condition does not cover that: %s", tr.scenario, id, message)
	}
}

func first(found map[string]string) string {
	for id := range found {
		return id
	}
	return ""
}

// readSecret reads the connection Secret as an application would. Only a replacement may change it.
func (tr *trial) readSecret() {
	if tr.secret == "" || tr.version == "" {
		return
	}
	now := tr.rig.Secret(tr.object.Name)[tr.secret]
	if tr.published != "" && now != tr.published {
		tr.fail(&tr.result.secrets, "the published secret has changed")
	}
	if tr.version != "v2" || !tr.replaces || tr.object.Get().IsReady() {
		tr.published = now
	}
}

// check compares the backend with a settled object.
func (tr *trial) check() {
	found := tr.found(tr.object.Name)
	if tr.version == "" {
		if len(found) > 0 {
			tr.fail(&tr.result.orphans, "the object is gone, and the backend has %v", found)
		}
		if tr.object.State() != nil {
			tr.t.Errorf("%s: the state outlives its object", tr.scenario)
		}
		return
	}
	id, name := first(found), tr.object.Get().ExternalName()
	switch {
	case len(found) > 1:
		tr.fail(&tr.result.duplicates, "the backend has %v", slices.Sorted(maps.Keys(found)))
	case tr.list != nil && (found[id] != tr.version || !strings.HasSuffix(name, id)):
		tr.fail(&tr.result.orphans, "the object is Ready in version %s as %q, and the backend has %v", tr.version, name, found)
	}
	tr.readSecret()
	issued := func(c testenv.Call) bool {
		return bytes.Contains(c.Reply, []byte(id)) && bytes.Contains(c.Reply, []byte(tr.published))
	}
	if tr.secret != "" && (tr.published == "" || tr.proxy != nil && !slices.ContainsFunc(tr.calls(writes), issued)) {
		tr.fail(&tr.result.secrets, "the connection Secret does not have the secret of %q", id)
	}
}

func (tr *trial) fail(count *int, format string, args ...any) {
	*count++
	tr.t.Errorf("%s: %s: %s", tr.object.Name, tr.scenario, fmt.Sprintf(format, args...))
}
