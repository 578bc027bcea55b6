// Package configs turns ProviderConfigs into settings that their resources share, and keeps their status.
package configs

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/queue"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/usage"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// volatileLife is how long settings are used whose sources cannot be watched.
	volatileLife = 5 * time.Second
	// countDelay gathers the changes to a count of users into one write.
	countDelay = 3 * time.Second
	maxRetry   = time.Minute
	workers    = 4
	maxWaiting = 64
)

// Options are what a [Registry] needs.
type Options struct {
	Client     *kube.Client
	Descriptor *schema.Descriptor
	Cache      *lookup.Cache
	Pool       *plugin.Pool
	Usages     *usage.Index
	Hook       manifest.SettingsHook
	// Manage makes this process keep the configurations' status and finalizers.
	Manage bool
	// SharedProcess says that the provider runs in this process, and so cannot be kept from its environment.
	SharedProcess bool
	// Wake is told of each user whose settings have changed. It must not block.
	Wake func(user kube.Ref)
	Log  logr.Logger
}

// A Registry holds the configurations that exist or are asked for.
type Registry struct {
	Options
	queue *queue.Queue[kube.Ref]

	mu      sync.Mutex
	entries map[kube.Ref]*entry
}

// A Resolved is a configuration as it was last read. It is never changed.
type Resolved struct {
	// Object is nil if there is none. A provider without settings works all the same.
	Object   *object.Config
	Settings *manifest.Settings
	Err      error
}

type entry struct {
	ref kube.Ref
	// The registry's mutex guards these.
	users map[kube.Ref]struct{}
	stale bool
	// verdict is the latest result of configuring a plugin.
	verdict *verdict

	// reading guards these, and is held while the API server is asked.
	reading  sync.Mutex
	view     *lookup.View
	resolved Resolved
	readAt   time.Time

	// Only the queue's worker uses these.
	upkeep *lookup.View
	retry  time.Duration
	// audited is the deleted configuration whose users have been checked for ones that are gone.
	audited types.UID
	// written is when the status was last written.
	written time.Time
}

type verdict struct {
	settings *manifest.Settings
	failure  string
}

// New returns an empty registry.
func New(o Options) *Registry {
	return &Registry{Options: o, entries: map[kube.Ref]*entry{}, queue: queue.New[kube.Ref]("configs", queue.Limits{Active: workers, Total: maxWaiting})}
}

// entry must be called with the mutex held.
func (r *Registry) entry(ref kube.Ref) *entry {
	e := r.entries[ref]
	if e == nil {
		e = &entry{ref: ref, users: map[kube.Ref]struct{}{}, stale: true}
		e.upkeep = r.Cache.View(func() { r.queue.Now(ref) })
		e.view = r.Cache.View(func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			e.stale = true
			r.queue.Now(ref)
		})
		r.entries[ref] = e
	}
	return e
}

// Use returns a configuration, and has its user woken when the settings change.
func (r *Registry) Use(ctx context.Context, ref, user kube.Ref) Resolved {
	r.mu.Lock()
	e := r.entry(ref)
	e.users[user] = struct{}{}
	r.mu.Unlock()
	return r.resolve(ctx, e, user)
}

// Leave undoes [Registry.Use].
func (r *Registry) Leave(ref, user kube.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.entries[ref]; e != nil {
		if delete(e.users, user); len(e.users) == 0 {
			r.queue.After(ref, 0)
		}
	}
}

// Recount has a configuration's count of users brought up to date.
func (r *Registry) Recount(ref kube.Ref) {
	if r.Manage {
		r.queue.After(ref, countDelay)
	}
}

func (r *Registry) resolve(ctx context.Context, e *entry, asker kube.Ref) Resolved {
	e.reading.Lock()
	defer e.reading.Unlock()
	old := e.resolved
	// A failure may be the API server's or a hook's, and then no event ends it.
	expires := old.Err != nil || old.Settings != nil && old.Settings.Volatile || r.Cache.Forgetful
	r.mu.Lock()
	stale := e.stale || expires && time.Since(e.readAt) > volatileLife
	e.stale = false
	r.mu.Unlock()
	if !stale {
		return old
	}

	var now Resolved
	now.Settings, now.Object, now.Err = manifest.Builder{Descriptor: r.Descriptor, Sources: e.view}.Settings(ctx, e.ref, r.Hook)
	if now.Err == nil && r.SharedProcess && e.ref.Namespace != "" {
		now.Settings, now.Err = nil, fmt.Errorf("this provider runs inside the controller and shares its environment, so it needs a %s", object.ClusterConfigKind)
	}
	e.view.Settle()
	if same(old.Settings, now.Settings) {
		now.Settings = old.Settings
	}
	first := e.readAt.IsZero()
	if e.resolved, e.readAt = now, time.Now(); !first && now.Settings != nil && now.Settings != old.Settings {
		r.wakeUsers(e, asker)
	}
	return now
}

func same(a, b *manifest.Settings) bool {
	return a != nil && b != nil && a.Volatile == b.Volatile && bytes.Equal(a.Settings, b.Settings)
}

func (r *Registry) wakeUsers(e *entry, except kube.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for user := range e.users {
		if user != except {
			r.Wake(user)
		}
	}
}

// Acquire lends the plugin for a configuration's settings, and notes for its status whether that worked.
func (r *Registry) Acquire(ctx context.Context, ref kube.Ref, settings *manifest.Settings) (*plugin.Lease, error) {
	lease, err := r.Pool.Acquire(ctx, settings.Config)
	if err != nil && ctx.Err() != nil {
		return nil, err
	}
	now := verdict{settings: settings}
	if err != nil {
		now.failure = settings.Secrets.Redact(err.Error())
		err = Unusable(ref, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.entries[ref]; e != nil && (e.verdict == nil || *e.verdict != now) {
		if recovered := e.verdict != nil && e.verdict.failure != "" && err == nil; recovered {
			for user := range e.users {
				r.Wake(user)
			}
		}
		e.verdict = &now
		r.Recount(ref)
	}
	return lease, err
}

// Unusable says why a resource cannot use its configuration.
func Unusable(ref kube.Ref, cause error) error {
	return reason.ProviderConfig.Errorf("%s %s: %w", object.KindOfConfig(ref), ref, cause)
}

// Run keeps the configurations up to date until ctx ends.
func (r *Registry) Run(ctx context.Context) {
	if r.Manage {
		for _, in := range object.ConfigResources(r.Descriptor) {
			notice := func(c *kube.Meta, _ bool) { r.queue.Now(kube.Ref{Resource: in, Namespace: c.Namespace, Name: c.Name}) }
			reset := func(all []*kube.Meta) {
				for _, c := range all {
					notice(c, false)
				}
			}
			go kube.Watch[kube.Meta, *kube.Meta]{Ref: kube.Ref{Resource: in}, Reset: reset, Changed: notice}.Run(ctx, r.Client)
		}
	}
	r.queue.Run(ctx, func(ref kube.Ref, yield func()) { r.work(ctx, ref, yield) })
}

func (r *Registry) work(ctx context.Context, ref kube.Ref, yield func()) {
	r.mu.Lock()
	e := r.entry(ref)
	r.mu.Unlock()
	c := r.resolve(ctx, e, kube.Ref{})

	healthy := true
	if r.Manage {
		var err error
		if healthy, err = r.keep(ctx, e, yield); err != nil && ctx.Err() == nil {
			r.Log.V(1).Info("Cannot update a configuration", "kind", object.KindOfConfig(ref), "name", ref.String(), "error", err.Error())
		}
		e.upkeep.Settle()
		healthy = healthy && err == nil
	}
	if !healthy {
		e.retry = min(max(2*e.retry, time.Second), maxRetry)
		r.queue.After(ref, e.retry)
		return
	}
	e.retry = 0
	if c.Object == nil || !r.Manage {
		r.drop(e, c.Object == nil && c.Settings == nil)
	}
}

// drop forgets an entry that nothing uses.
func (r *Registry) drop(e *entry, gone bool) {
	r.mu.Lock()
	unused := len(e.users) == 0
	if unused {
		delete(r.entries, e.ref)
	}
	r.mu.Unlock()
	if !unused {
		return
	}
	e.reading.Lock()
	defer e.reading.Unlock()
	e.view.Close()
	e.upkeep.Close()
	if gone {
		r.Pool.Forget(manifest.Owner(e.ref))
	}
}
