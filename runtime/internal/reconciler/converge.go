package reconciler

import (
	"time"

	"github.com/ramjet-io/ramjet/runtime/internal/reason"
)

const (
	// verifyAfter is when a resource is read again after an update.
	verifyAfter = time.Second
	// freeUpdates may fail to converge before the next has to wait. A backend can lag behind one.
	freeUpdates = 2
	firstHold   = time.Minute
	maxHold     = 6 * time.Hour
)

// convergence notices updates that succeed and change nothing. The zero value has seen none.
type convergence struct {
	// config and fields identify the update that is being repeated.
	config, fields string
	count          int
	notBefore      time.Time
}

func (c *convergence) applied(config, fields string) {
	if c.config != config || c.fields != fields {
		*c = convergence{config: config, fields: fields}
	}
	if c.count++; c.count >= freeUpdates {
		c.notBefore = time.Now().Add(min(firstHold<<min(c.count-freeUpdates, 10), maxHold))
	}
}

// hold fails while an update must wait because the same one has not helped.
func (c *convergence) hold(config, fields string) error {
	if c.config != config || c.fields != fields {
		c.notBefore = time.Time{}
	}
	if time.Now().Before(c.notBefore) {
		return c.failure()
	}
	return nil
}

// doubt fails after an update that has been held before, so that Synced turns true only once a read agrees.
func (c *convergence) doubt() error {
	if c.count > freeUpdates {
		return c.failure()
	}
	return nil
}

func (c *convergence) failure() error {
	return reason.NotConverging.Errorf("updates succeed, but the resource still differs in %s, so they are made less and less often. "+
		"Write the value as status.atProvider shows it, or list the field in spec.lifecycle.ignoreChanges", c.fields)
}

// within shortens a wait to when a held update is due.
func (c *convergence) within(wait time.Duration) time.Duration {
	if due := time.Until(c.notBefore); due > 0 {
		return min(wait, due)
	}
	return wait
}
