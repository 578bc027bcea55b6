package plugin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

const (
	configureTimeout = 2 * time.Minute
	// failureMemory keeps a hundred resources from each starting a plugin that cannot be configured.
	failureMemory = 3 * time.Second
	// patience is how long a configuration waits in a full pool before a busy plugin must make way.
	patience = 10 * time.Second
)

// ErrClosed says that the pool no longer lends plugins.
var ErrClosed = errors.New("the controller is shutting down")

// Limits bound a [Pool].
type Limits struct {
	// Instances is the most plugins that run at once.
	Instances int
	// Idle is how long an unused plugin is kept.
	Idle time.Duration
	// Age is how long a plugin is used before it is replaced.
	Age time.Duration
}

// A Config is a provider configuration.
type Config struct {
	// Owner names its ProviderConfig. When an owner's settings change, the old instance retires.
	Owner string
	// Tenant is the namespace of a namespaced ProviderConfig, whose plugin is isolated.
	Tenant string
	// Settings are encoded as msgpack.
	Settings []byte
}

type configKey [sha256.Size]byte

func (c Config) key() configKey { return sha256.Sum256(append([]byte(c.Tenant+"\x00"), c.Settings...)) }

// A Pool runs one plugin per distinct configuration, because configuring a
// provider overwrites the one client that all its resources share.
type Pool struct {
	launch Launcher
	limits Limits
	log    logr.Logger
	// Tests shorten these.
	checkInterval, pingTimeout, failureMemory, patience time.Duration

	mu sync.Mutex
	// running holds every instance, retired ones too, until its process is gone.
	running map[*instance]struct{}
	current map[configKey]*instance
	owners  map[string]configKey
	// waiting holds the leases that need room for an instance, oldest first.
	waiting []*Lease
	// freed is closed and replaced whenever a waiter might find room.
	freed  chan struct{}
	closed bool
	done   sync.WaitGroup
}

// An instance is one plugin. The pool's mutex guards the fields after ready.
type instance struct {
	key          configKey
	conn         Conn
	capabilities *wire.ServerCapabilities
	err          error
	// ready is closed once the fields above are set.
	ready chan struct{}
	// stop is closed to end the instance.
	stop chan struct{}

	started, lastUsed time.Time
	leases            map[*Lease]struct{}
	// overdue counts the leases that have been interrupted.
	overdue int
	// serving says that a resource has used the instance, and not just a check.
	serving, retired, stopping bool
	// suspicions counts the predecessors in a row that were retired for their credentials.
	suspicions int
}

// NewPool returns an empty pool.
func NewPool(launch Launcher, limits Limits, log logr.Logger) *Pool {
	return &Pool{
		launch: launch, limits: limits, log: log,
		checkInterval: checkInterval, pingTimeout: pingTimeout, failureMemory: failureMemory, patience: patience,
		running: map[*instance]struct{}{}, current: map[configKey]*instance{}, owners: map[string]configKey{},
		freed: make(chan struct{}),
	}
}

// Acquire lends the configured plugin for config, starting it if need be. It waits while the pool is full.
func (p *Pool) Acquire(ctx context.Context, config Config) (*Lease, error) {
	lease := &Lease{pool: p, key: config.key(), since: time.Now()}
	err := p.awaitTurn(ctx, lease, config)
	if err == nil {
		select {
		case <-lease.in.ready:
			err = lease.in.err
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	if err != nil {
		lease.Release()
		return nil, err
	}
	return lease, nil
}

func (p *Pool) awaitTurn(ctx context.Context, lease *Lease, config Config) error {
	for {
		freed, err := p.reserve(lease, config)
		if freed == nil {
			return err
		}
		select {
		case <-freed:
		case <-time.After(p.patience):
		case <-ctx.Done():
			return fmt.Errorf("all %d plugins are busy; raise --max-plugins: %w", p.limits.Instances, context.Cause(ctx))
		}
	}
}

// reserve gives a lease its instance, or queues it and returns a channel to wait on.
func (p *Pool) reserve(lease *Lease, config Config) (<-chan struct{}, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, ErrClosed
	}
	key := lease.key
	if old, known := p.owners[config.Owner]; !known || old != key {
		p.disown(config.Owner)
		p.owners[config.Owner] = key
	}
	in := p.current[key]
	if in == nil || in.retired {
		if !slices.Contains(p.waiting, lease) {
			p.waiting = append(p.waiting, lease)
		}
		if len(p.running)+p.ahead(key) >= p.limits.Instances {
			p.makeRoom(time.Since(lease.since) >= p.patience)
			return p.freed, nil
		}
		next := &instance{key: key, ready: make(chan struct{}), stop: make(chan struct{}), started: time.Now(), leases: map[*Lease]struct{}{}}
		if in != nil {
			next.suspicions = in.suspicions
		}
		in = next
		p.current[key], p.running[in] = in, struct{}{}
		p.done.Go(func() { p.run(in, config) })
	}
	p.dequeue(lease)
	lease.in, lease.since = in, time.Now()
	in.leases[lease], in.lastUsed = struct{}{}, lease.since
	return nil, nil
}

// ahead counts the configurations that have waited longer than key's.
func (p *Pool) ahead(key configKey) int {
	earlier := map[configKey]bool{}
	for _, lease := range p.waiting {
		if lease.key == key {
			break
		}
		earlier[lease.key] = true
	}
	return len(earlier)
}

func (p *Pool) dequeue(lease *Lease) {
	if i := slices.Index(p.waiting, lease); i >= 0 {
		p.waiting = slices.Delete(p.waiting, i, i+1)
		p.wakeWaiters()
	}
}

// makeRoom retires the idle instance that was used longest ago, unless one is
// already leaving. For an impatient waiter it may retire a busy one, but none
// with a long operation, which would free nothing soon.
func (p *Pool) makeRoom(impatient bool) {
	if len(p.running) < p.limits.Instances {
		return
	}
	var idle, busy *instance
	for in := range p.running {
		switch {
		case in.stopping:
			return
		case len(in.leases) == 0:
			if idle == nil || in.lastUsed.Before(idle.lastUsed) {
				idle = in
			}
		case !impatient || in.heldLongerThan(p.patience):
		case busy == nil || in.retired || !busy.retired && in.started.Before(busy.started):
			busy = in
		}
	}
	if in := cmp.Or(idle, busy); in != nil {
		p.retire(in, "the pool is full")
	}
}

func (in *instance) heldLongerThan(limit time.Duration) bool {
	for lease := range in.leases {
		if time.Since(lease.since) > limit {
			return true
		}
	}
	return false
}

// Forget retires the instance of a ProviderConfig that is gone, unless another has the same settings.
func (p *Pool) Forget(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disown(owner)
}

func (p *Pool) disown(owner string) {
	key, known := p.owners[owner]
	if !known {
		return
	}
	delete(p.owners, owner)
	for _, other := range p.owners {
		if other == key {
			return
		}
	}
	if in := p.current[key]; in != nil {
		p.retire(in, "its settings are no longer used")
		delete(p.current, key)
	}
}

// retire stops lending an instance, and ends it once its last lease is released.
func (p *Pool) retire(in *instance, why string) {
	if !in.retired {
		in.retired = true
		p.log.V(1).Info("Retiring a plugin", "reason", why)
	}
	if len(in.leases) == 0 {
		in.end()
	}
}

func (in *instance) end() {
	if !in.stopping {
		in.stopping, in.retired = true, true
		close(in.stop)
	}
}

func (p *Pool) wakeWaiters() {
	close(p.freed)
	p.freed = make(chan struct{})
}

// Size returns the number of running plugins.
func (p *Pool) Size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.running)
}

// Interrupt lends no more plugins, and asks each to cut its operations short and return what it has made so far.
func (p *Pool) Interrupt() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.wakeWaiters()
	for in := range p.running {
		go in.interrupt()
	}
}

// Close ends every plugin and waits until they are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.wakeWaiters()
	for in := range p.running {
		in.end()
	}
	p.mu.Unlock()
	p.done.Wait()
}
