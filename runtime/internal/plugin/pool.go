package plugin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

const (
	configureTimeout = 2 * time.Minute
	// failureMemory keeps a hundred resources from each starting a plugin that cannot be configured.
	failureMemory = 3 * time.Second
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

	mu sync.Mutex
	// running holds every instance, retired ones too, until its process is gone.
	running map[*instance]struct{}
	current map[configKey]*instance
	owners  map[string]configKey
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
	// active counts leases, and overdue those of them that have been interrupted.
	active, overdue int
	// serving says that a resource has used the instance, and not just a check.
	serving, retired, stopping bool
	// suspicions counts the predecessors in a row that were retired for their credentials.
	suspicions int
}

// NewPool returns an empty pool.
func NewPool(launch Launcher, limits Limits, log logr.Logger) *Pool {
	return &Pool{
		launch: launch, limits: limits, log: log,
		running: map[*instance]struct{}{}, current: map[configKey]*instance{}, owners: map[string]configKey{},
		freed: make(chan struct{}),
	}
}

// Acquire lends the configured plugin for config, starting it if need be. It waits while the pool is full.
func (p *Pool) Acquire(ctx context.Context, config Config) (*Lease, error) {
	key := config.key()
	for {
		in, freed, err := p.reserve(key, config)
		if err != nil {
			return nil, err
		}
		if in == nil {
			select {
			case <-freed:
				continue
			case <-ctx.Done():
				return nil, fmt.Errorf("all %d plugins are busy; raise --max-plugins: %w", p.limits.Instances, context.Cause(ctx))
			}
		}
		lease := &Lease{pool: p, in: in}
		select {
		case <-in.ready:
			err = in.err
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if err != nil {
			lease.Release()
			return nil, err
		}
		return lease, nil
	}
}

// reserve counts a new lease on the instance for key, or returns a channel to wait on.
func (p *Pool) reserve(key configKey, config Config) (*instance, <-chan struct{}, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, nil, ErrClosed
	}
	if old, known := p.owners[config.Owner]; !known || old != key {
		p.disown(config.Owner)
		p.owners[config.Owner] = key
	}
	in := p.current[key]
	if in == nil || in.retired {
		if len(p.running) >= p.limits.Instances {
			p.makeRoom()
			return nil, p.freed, nil
		}
		next := &instance{key: key, ready: make(chan struct{}), stop: make(chan struct{}), started: time.Now()}
		if in != nil {
			next.suspicions = in.suspicions
		}
		in = next
		p.current[key], p.running[in] = in, struct{}{}
		p.done.Go(func() { p.run(in, config) })
	}
	in.active++
	in.lastUsed = time.Now()
	return in, nil, nil
}

// makeRoom retires the idle instance that was used longest ago, unless one is already leaving.
// Busy ones are left alone: a waiter is woken when any of them falls idle.
func (p *Pool) makeRoom() {
	var oldest *instance
	for in := range p.running {
		if in.stopping {
			return
		}
		if in.active == 0 && (oldest == nil || in.lastUsed.Before(oldest.lastUsed)) {
			oldest = in
		}
	}
	if oldest != nil {
		p.retire(oldest, "the pool is full")
	}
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
	if in.active == 0 {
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
