package controller

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/ramjet-io/ramjet/runtime/internal/state"
)

const (
	leaseDuration = 30 * time.Second
	// renewDeadline leaves time to end every operation before another controller takes over.
	renewDeadline = 18 * time.Second
	leaseRetry    = 2 * time.Second
)

var errLeaseLost = errors.New("the lease could not be renewed")

func newHolder() string {
	host, _ := os.Hostname()
	return host + "_" + rand.Text()[:8]
}

// lead waits for the lease. The context that it returns ends with ctx or with the lease. Resign gives the lease up.
func (c *controller) lead(ctx context.Context) (leading context.Context, resign func(), err error) {
	config := rest.CopyConfig(c.Client.Config)
	config.Timeout = renewDeadline / 2
	leases, err := coordinationv1.NewForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	// In a pod this is forbidden, and needless.
	_ = state.EnsureNamespace(ctx, c.Client, c.Home)

	lock := &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: c.Home, Name: c.Lease}, Client: leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: c.holder},
	}
	leading, end := context.WithCancelCause(ctx)
	elected := make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: leaseRetry,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(elected) },
			OnStoppedLeading: func() { end(errLeaseLost) },
		},
	})
	if err != nil {
		end(nil)
		return nil, nil, err
	}
	// The lease is held until the last operation has ended, which is after ctx has.
	holding, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		elector.Run(holding)
	}()
	c.Log.Info("Waiting for the lease", "namespace", c.Home, "lease", c.Lease)
	select {
	case <-elected:
	case <-ctx.Done():
	}
	return leading, func() {
		stop()
		<-stopped
		c.release(context.WithoutCancel(ctx), lock)
	}, nil
}

// release lets a standby take over at once. The library would do so also when the lease is lost, while operations still run.
func (c *controller) release(ctx context.Context, lock resourcelock.Interface) {
	ctx, cancel := context.WithTimeout(ctx, leaseRetry)
	defer cancel()
	if record, _, err := lock.Get(ctx); err == nil && record.HolderIdentity == c.holder {
		record.HolderIdentity, record.LeaseDurationSeconds = "", 1
		// Failing that, the lease expires.
		_ = lock.Update(ctx, *record)
	}
}
