package crash

import (
	"fmt"
	"slices"
	"sync"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// A fault is something that goes wrong. The zero value is nothing.
type fault string

const (
	killController fault = "kill -9 of the controller"
	killPlugin     fault = "kill -9 of the plugin"
	outage         fault = "API server outage"
)

var faults = []fault{killController, killPlugin, outage}

// A step is one side of the nth request with a label, counted from the start of an operation.
type step struct {
	label string
	stage testenv.Stage
	nth   int
}

func (s step) String() string {
	return fmt.Sprintf("%s %s #%d", map[testenv.Stage]string{testenv.Before: "before", testenv.After: "after"}[s.stage], s.label, s.nth)
}

// A tripwire sees the steps that the controller and its plugin take, and holds each while a fault strikes.
type tripwire struct {
	mu    sync.Mutex
	steps []step
	// trip may cause a fault, and returns it.
	trip func(step) fault
}

// arm starts the count of steps again. Nil only counts.
func (w *tripwire) arm(trip func(step) fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.steps, w.trip = nil, trip
}

func (w *tripwire) pass(label string, stage testenv.Stage) fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := step{label, stage, 1}
	for slices.Contains(w.steps, s) {
		s.nth++
	}
	w.steps = append(w.steps, s)
	if w.trip == nil {
		return ""
	}
	return w.trip(s)
}

func (w *tripwire) taken() []step {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.steps)
}
