package crash

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// full runs every step and more subjects, where the default is a sample. `make test-crash` sets it.
var full = testenv.FullSize()

const (
	// randomTrials is the number for each subject, operation and fault, in a full run.
	randomTrials = 2
	// sampledSteps is the number of steps that a full run tries beside the worst, where a restart is costly.
	sampledSteps = 1
)

// A row is one subject's part of the matrix.
type row struct {
	name       string
	subject    func(*testing.T) *subject
	operations []operation
	// costly rows run only in full, and on a sample of their steps.
	costly bool
}

func rows() []row {
	all := []operation{create, update, remove}
	return []row{
		{"restapi_object", restObject, all, false},
		{"random_password", randomPassword, all, false},
		{"vault_mount", vaultMount, all, false},
		{"vault_mount_moved", movingMount, []operation{update}, false},
		{"vault_secret_id", vaultSecretID, all, false},
		{"aws_vpc", awsVPC, all, true},
		{"aws_iam_role", awsRole, all, true},
		{"aws_iam_access_key", awsAccessKey, all, true},
	}
}

// A tally counts trials, those that needed a person, and the things that must not happen.
type tally struct{ trials, people, duplicates, orphans, secrets, deletes int }

func (t *tally) add(o tally) {
	*t = tally{t.trials + o.trials, t.people + o.people, t.duplicates + o.duplicates, t.orphans + o.orphans, t.secrets + o.secrets, t.deletes + o.deletes}
}

func (t *tally) String() string {
	return fmt.Sprintf("%d trials, %d needed a person; %d duplicates, %d orphans, %d lost secrets, %d unrequested deletes",
		t.trials, t.people, t.duplicates, t.orphans, t.secrets, t.deletes)
}

func TestCrashMatrix(t *testing.T) {
	t.Parallel()
	seed := testenv.Must(strconv.ParseUint(cmp.Or(os.Getenv("RAMJET_CRASH_SEED"), "1"), 10, 64))(t)
	var (
		mu    sync.Mutex
		total tally
	)
	t.Cleanup(func() { t.Logf("seed %d: %s", seed, &total) })
	for i, r := range rows() {
		if r.costly && !full {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			l := newLane(t, r.subject(t))
			// A plugin's first operation has steps of its own.
			l.run(t, scenario{operation: create})
			for j, op := range r.operations {
				t.Run(string(op), func(t *testing.T) {
					random := rand.New(rand.NewPCG(seed, uint64(i<<8|j)))
					sum := l.runAll(t, plan(l.run(t, scenario{operation: op}), r.costly, random))
					t.Logf("%s %s: %s", r.name, op, &sum)
					mu.Lock()
					defer mu.Unlock()
					total.add(sum)
				})
			}
		})
	}
}

func (l *lane) runAll(t *testing.T, scenarios []scenario) (sum tally) {
	t.Helper()
	for _, s := range scenarios {
		tr := l.run(t, s)
		if sum.add(tr.result); tr.result.people > 0 {
			t.Logf("needed a person: %s", s)
		}
	}
	// A few steps depend on timing, such as a report of progress.
	if sum.trials*2 < len(scenarios) {
		t.Errorf("the fault struck in only %d of %d trials", sum.trials, len(scenarios))
	}
	return sum
}

// plan returns the scenarios for the operation that was rehearsed.
func plan(rehearsal *trial, costly bool, random *rand.Rand) []scenario {
	var scenarios []scenario
	add := func(s scenario) {
		s.operation, s.outageLength = rehearsal.operation, time.Duration(100+random.IntN(900))*time.Millisecond
		scenarios = append(scenarios, s)
	}
	// The worst moment is when the backend has made a change, and nobody knows yet.
	worst := slices.DeleteFunc(slices.Clone(rehearsal.steps), func(s step) bool { return s.stage != testenv.After || !strings.HasPrefix(s.label, "backend") })
	for _, f := range faults {
		others := slices.DeleteFunc(slices.Clone(rehearsal.steps), func(s step) bool { return slices.Contains(worst, s) })
		random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		steps := slices.Concat(worst, others)
		switch {
		case !full:
			steps = steps[:max(len(worst), 1)]
		case costly:
			steps = steps[:min(len(steps), len(worst)+sampledSteps)]
		}
		for _, at := range steps {
			add(scenario{fault: f, at: at})
		}
		if rehearsal.operation != remove && (full || f == killController) {
			for _, at := range steps[:max(len(worst), 1)] {
				add(scenario{fault: f, at: at, abandon: true})
			}
		}
		for i := range randomTrials {
			if full && !costly || i == 0 && f == killController {
				add(scenario{
					fault: f, delay: time.Duration(random.Float64() * float64(rehearsal.took)), abandon: random.IntN(4) == 0,
					aftershock: faults[random.IntN(len(faults))], aftershockSteps: 1 + random.IntN(len(rehearsal.steps)),
				})
			}
		}
	}
	if rehearsal.operation == create {
		// The attempt is on record without the controller knowing, and the next one does not get there.
		add(scenario{fault: outage, at: step{"PATCH object", testenv.After, 1}, aftershock: outage, aftershockSteps: 1})
	}
	return scenarios
}
