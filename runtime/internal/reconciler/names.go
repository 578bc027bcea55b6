package reconciler

import (
	"context"
	"fmt"
	"sync"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
)

// nameLocks keep two objects from both finding a name free and creating it. The zero value holds none.
type nameLocks struct{ held sync.Map }

func nameOf(s *session, l *lifecycle.Locator) string {
	return fmt.Sprint(s.Settings.Owner, s.Resource.Resource, l.ID, l.Identity, l.Place)
}

func (n *nameLocks) lock(ctx context.Context, name string, yield func()) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := n.held.LoadOrStore(name, mine)
		if !taken {
			return func() { n.held.Delete(name); close(mine) }, nil
		}
		yield()
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, fmt.Errorf("another object is creating a resource of the same name: %w", context.Cause(ctx))
		}
	}
}
