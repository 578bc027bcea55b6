package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// inParallel makes a call for each number below n, a few at a time, as a
// tool that applies many manifests does.
func inParallel(n int, call func(i int) error) error {
	var calls errgroup.Group
	calls.SetLimit(8)
	for i := range n {
		calls.Go(func() error { return call(i) })
	}
	return calls.Wait()
}

func resourceName(i int) string { return namePrefix + strconv.Itoa(i) }

// apply makes the resource with a number, spreading the numbers over the configs.
func (r *rig) apply(ctx context.Context, i int) error {
	_, err := r.managed.Create(ctx, object(r.managedKind, resourceName(i), map[string]any{
		"forProvider":       r.backend.forProvider(resourceName(i)),
		"providerConfigRef": map[string]any{"kind": r.configKind.Kind, "name": configName(i % r.configs)},
	}), metav1.CreateOptions{})
	return err
}

// warmUp gives each config a resource that stays, which takes start-up out of the figures.
func (r *rig) warmUp(ctx context.Context) error {
	if err := inParallel(r.configs, func(i int) error { return r.apply(ctx, r.size+i) }); err != nil {
		return err
	}
	if err := r.awaitReady(ctx, 0); err != nil {
		return err
	}
	return r.settle(ctx)
}

// create applies the workload's resources, and waits until they are Ready.
func (r *rig) create(ctx context.Context) error {
	if err := inParallel(r.size, func(i int) error { return r.apply(ctx, i) }); err != nil {
		return err
	}
	return r.awaitReady(ctx, r.size)
}

// remove deletes the workload's resources, and waits until they are gone.
func (r *rig) remove(ctx context.Context) error {
	if err := inParallel(r.size, func(i int) error { return r.managed.Delete(ctx, resourceName(i), metav1.DeleteOptions{}) }); err != nil {
		return err
	}
	return r.awaitRemaining(ctx, 0)
}

// awaitReady waits until n resources are Ready, beside those of the warm-up.
func (r *rig) awaitReady(ctx context.Context, n int) error {
	return errors.Join(r.countDown(ctx, "resources are not Ready", func() int {
		_, ready := r.census()
		return r.configs + n - ready
	}), r.expectInBackend(n))
}

func (r *rig) awaitRemaining(ctx context.Context, n int) error {
	return errors.Join(r.countDown(ctx, "resources are left", func() int {
		all, _ := r.census()
		return all - r.configs - n
	}), r.expectInBackend(n))
}

func (r *rig) expectInBackend(n int) error {
	want := r.configs + n
	got, err := r.backend.resources()
	if err == nil && got != want {
		err = fmt.Errorf("the backend has %d resources, not %d", got, want)
	}
	return err
}

// countDown waits until nothing is left, for as long as that number keeps falling.
func (r *rig) countDown(ctx context.Context, what string, left func() int) error {
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	stalled := time.AfterFunc(stall+r.poll, giveUp)
	defer stalled.Stop()
	least := left()
	err := r.process.UntilContext(waiting, func() error {
		n := left()
		if n < least {
			least = n
			stalled.Reset(stall + r.poll)
		}
		if n > 0 {
			return fmt.Errorf("%d %s", n, what)
		}
		return nil
	})
	if err != nil {
		if some, listErr := r.managed.List(ctx, metav1.ListOptions{Limit: 1}); listErr == nil && len(some.Items) > 0 {
			err = fmt.Errorf("%w\nthe conditions of one resource: %v", err, conditions(&some.Items[0]))
		}
	}
	return err
}
