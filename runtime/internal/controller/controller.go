// Package controller assembles and runs a provider's process: the watches, the
// reconciler, the plugin pool, leader election, and an orderly end.
package controller

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/klog/v2"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/configs"
	"github.com/ramjet-io/ramjet/runtime/internal/janitor"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lookup"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/reconciler"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/usage"
)

// The steps of a shutdown, which together stay within a pod's default grace of 30 seconds.
const (
	// drainTime lets operations end by themselves.
	drainTime = 12 * time.Second
	// interruptTime lets interrupted providers return what they have made. It must also
	// fit between the loss of a lease and its expiry.
	interruptTime = 7 * time.Second
	// recordTime lets the results be written.
	recordTime = 6 * time.Second
	// outageTime replaces recordTime when the lease was lost, which an API server outage causes.
	outageTime = 10 * time.Minute
)

// Options say what a controller serves and how.
type Options struct {
	Client  *kube.Client
	Catalog *catalog.Catalog
	Launch  plugin.Launcher
	// InProcess says that Launch starts no process of its own.
	InProcess   bool
	Credentials manifest.SettingsHook
	Log         logr.Logger

	// Home is the controller's own namespace.
	Home               string
	Poll               time.Duration
	Rate               int
	Plugins            plugin.Limits
	ProviderConfigs    bool
	ManagementPolicies bool
	SecretCache        bool
	// ChangeLogSocket, if set, is where change logs are sent.
	ChangeLogSocket string

	// Lease, if set, is the lease in Home that the controller must hold.
	Lease string
	// Selector and Namespaces confine the controller to a shard of the objects.
	Selector   labels.Selector
	Namespaces []string

	Metrics, Probes Address
	Webhook         WebhookOptions
}

type controller struct {
	Options
	holder     string
	pool       *plugin.Pool
	cache      *lookup.Cache
	janitor    *janitor.Janitor
	usages     *usage.Index
	configs    *configs.Registry
	reconciler *reconciler.Reconciler
	migrations *rate.Limiter
	ready      atomic.Bool
}

// Run serves until ctx ends or the lease is lost. Operations that have begun are recorded before it returns.
func Run(ctx context.Context, o Options) error {
	klog.SetLogger(o.Log.V(1))
	alive, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()

	c := &controller{Options: o, holder: newHolder(), migrations: rate.NewLimiter(rate.Limit(o.Rate), 1)}
	closeAll, err := c.assemble(alive)
	if err != nil {
		return err
	}
	defer closeAll()
	if err := c.serve(alive); err != nil {
		return err
	}

	running := ctx
	if c.Lease != "" {
		// A standby must count as ready, or a rolling update would never replace the leader.
		c.ready.Store(true)
		var resign func()
		if running, resign, err = c.lead(ctx); err != nil {
			return err
		}
		defer resign()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.work(running, alive)
	}()
	<-running.Done()
	lost := errors.Is(context.Cause(running), errLeaseLost)
	c.shutDown(done, lost)
	die()
	<-done
	if lost {
		return fmt.Errorf("lease %s/%s: %w", c.Home, c.Lease, errLeaseLost)
	}
	return nil
}

func (c *controller) assemble(alive context.Context) (closeAll func(), err error) {
	d := c.Catalog.Descriptor
	changeLog, closeChangeLog, err := c.changeLog()
	if err != nil {
		return nil, err
	}
	events, closeEvents := newRecorder(alive, c.Client, "provider-"+d.Name, c.Log)
	c.pool = plugin.NewPool(c.Launch, c.Plugins, c.Log)
	c.janitor = janitor.New(c.Client)
	c.cache = lookup.New(alive, c.Client)
	c.cache.Forgetful = !c.SecretCache
	c.cache.Observe = func(in kube.Resource, obj *kube.Meta) {
		if in == kube.Secrets && obj.Labels[state.Label] == d.Name {
			c.janitor.Notice(in, obj)
		}
	}
	c.usages = &usage.Index{Client: c.Client, Descriptor: d, Janitor: c.janitor, Changed: func(config kube.Ref) { c.configs.Recount(config) }}
	c.configs = configs.New(configs.Options{
		Client: c.Client, Descriptor: d, Cache: c.cache, Pool: c.pool, Usages: c.usages, Hook: c.Credentials, Log: c.Log,
		Manage: c.ProviderConfigs, SharedProcess: c.InProcess, Wake: func(user kube.Ref) { c.reconciler.Recheck(user) },
	})
	var shard *reconciler.Shard
	if !c.Selector.Empty() || len(c.Namespaces) > 0 {
		shard = &reconciler.Shard{Selector: c.Selector, Namespace: c.Home, Lease: c.Lease, Holder: c.holder}
	}
	c.reconciler = reconciler.New(reconciler.Options{
		Client: c.Client, Descriptor: d, Cache: c.cache, Configs: c.configs, Usages: c.usages,
		Events: events, Metrics: reconciler.NewMetrics(), ChangeLog: changeLog, Log: c.Log,
		Home: c.Home, Poll: c.Poll, Rate: c.Rate, ManagementPolicies: c.ManagementPolicies, Shard: shard,
	})
	return func() { c.pool.Close(); closeEvents(); closeChangeLog() }, nil
}

func (c *controller) work(running, alive context.Context) {
	c.usages.Start(running)
	go c.janitor.Run(running)
	go c.configs.Run(running)
	go c.findStrandedSecrets(running)
	// The watches outlast running, because a session that ends needs to know its object's latest version.
	go c.watchKinds(alive)
	c.reconciler.Run(running, alive)
}

// findStrandedSecrets shows the janitor the state Secrets that were deleted while no controller ran.
func (c *controller) findStrandedSecrets(ctx context.Context) {
	for ctx.Err() == nil {
		err := c.cache.Watch(ctx, kube.Secrets)
		if err == nil {
			var all *kube.List[kube.Meta]
			if all, err = kube.ListAll[kube.Meta](ctx, c.Client, kube.Ref{Resource: kube.Secrets}, state.Label+"="+c.Catalog.Descriptor.Name); err == nil {
				for _, secret := range all.Items {
					c.janitor.Notice(kube.Secrets, secret)
				}
				return
			}
		}
		if wait(ctx.Done(), time.Minute); ctx.Err() == nil {
			c.Log.Info("Cannot list Secrets", "error", err.Error())
		}
	}
}

func (c *controller) shutDown(done <-chan struct{}, leaseLost bool) {
	drain, record := drainTime, recordTime
	if leaseLost {
		drain, record = 0, outageTime
	}
	c.Log.Info("Stopping")
	if wait(done, drain) {
		return
	}
	c.pool.Interrupt()
	if wait(done, interruptTime) {
		return
	}
	c.pool.Close()
	wait(done, record)
}

// wait reports whether done was closed in time.
func wait(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
