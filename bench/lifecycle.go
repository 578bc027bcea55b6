package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"github.com/ramjet-io/ramjet/bench/internal/report"
	"github.com/ramjet-io/ramjet/internal/testenv"
)

// never is a poll interval that keeps polls out of a measurement.
const never = 24 * time.Hour

// A phase is what one kind of operation costs.
type phase struct {
	// seconds is the wall time of all the operations.
	seconds float64
	// These are per operation. CPU is in milliseconds: own is that of the
	// controller and its children, and total adds the API server and etcd.
	ownCPU, totalCPU float64
	// pluginCPU is the part of ownCPU in children that ran throughout.
	pluginCPU         float64
	writes, conflicts float64
}

// A life is what resources cost from their creation to their deletion.
type life struct {
	create, poll, remove phase
	// Memory is in MiB, of the controller and its children.
	peakMemory, pollingMemory float64
	// Private memory leaves out mapped files, such as the programs. That of a plugin is the largest one's.
	privateMemory, pluginMemory float64
	peakPlugins                 float64
	restart                     restart
}

// A restart is what the backend sees after kill -9.
type restart struct {
	// seconds pass until it has seen as many reads as there are resources.
	seconds float64
	// burst is the most reads in one second.
	burst, writes float64
}

// lives has a controller create, poll and delete a workload's resources.
func lives(ctx context.Context, name string, prepare func() (controller, error), w workload) contender[life] {
	var c controller
	return contender[life]{name, func() (l life, err error) {
		if c.command == nil {
			if c, err = prepare(); err != nil {
				return l, err
			}
		}
		return withRig(ctx, c, w, live)
	}}
}

func live(ctx context.Context, r *rig) (l life, err error) {
	if err := r.start(never); err != nil {
		return l, err
	}
	if err := r.warmUp(ctx); err != nil {
		return l, err
	}
	creating := sample(ctx, r.process)
	l.create, err = r.measure(func() (int, error) { return r.size, r.create(ctx) }, func() error { return r.settle(ctx) })
	samples := creating()
	if err != nil {
		return l, err
	}

	// Polls need a short interval, which would have mixed them with the creates.
	if l.restart, err = r.restart(ctx); err != nil {
		return l, err
	}
	polling := sample(ctx, r.process)
	l.poll, err = r.measure(func() (int, error) { return r.polls(ctx) }, func() error { return nil })
	steady := polling()
	if err != nil {
		return l, err
	}
	l.pollingMemory = report.Samples(memoryOf(steady)).Median()
	samples = append(samples, steady...)
	l.peakMemory = slices.Max(memoryOf(samples))
	for _, usage := range samples {
		l.peakPlugins = max(l.peakPlugins, float64(len(usage.PIDs)-1))
	}
	l.privateMemory, l.pluginMemory = privateMemory(r.process)

	// The resources of the warm-up go on being polled, so the controller never settles.
	l.remove, err = r.measure(func() (int, error) { return r.size, r.remove(ctx) }, func() error { return sleep(ctx, time.Second) })
	return l, err
}

// measure divides the cost of work by the number of operations that it
// returns. What finish waits for counts too, except in the wall time.
func (r *rig) measure(work func() (operations int, err error), finish func() error) (phase, error) {
	earlier, err := r.cluster.AuditPosition()
	if err != nil {
		return phase{}, err
	}
	before, err := r.cpu()
	if err != nil {
		return phase{}, err
	}
	start := time.Now()
	operations, err := work()
	p := phase{seconds: time.Since(start).Seconds()}
	if err != nil {
		return p, err
	}
	if err := finish(); err != nil {
		return p, err
	}
	after, errCPU := r.cpu()
	requests, errAudit := r.cluster.RequestsSince(earlier)
	writes := map[string]int{}
	for _, request := range requests {
		if request.IsWrite() {
			p.writes++
			writes[request.Verb+" "+path.Join(request.Resource, request.Subresource)]++
			if request.Status == http.StatusConflict {
				p.conflicts++
			}
		}
	}
	if len(writes) > 0 {
		log.Printf("writes for %d operations: %v", operations, writes)
	}
	n := float64(operations)
	each := func(d time.Duration) float64 { return d.Seconds() * 1000 / n }
	p.ownCPU, p.totalCPU, p.pluginCPU = each(after.own-before.own), each(after.total-before.total), each(after.plugins-before.plugins)
	p.writes, p.conflicts = p.writes/n, p.conflicts/n
	return p, errors.Join(errCPU, errAudit)
}

type cpuTimes struct{ own, total, plugins time.Duration }

func (r *rig) cpu() (cpuTimes, error) {
	controller, errController := r.process.Usage()
	apiServer, errAPIServer := r.cluster.APIServer.Usage()
	etcd, errEtcd := r.cluster.Etcd.Usage()
	t := cpuTimes{own: controller.CPU, total: controller.CPU + apiServer.CPU + etcd.CPU}
	for _, pid := range controller.PIDs {
		if plugin, err := testenv.UsageOf(pid); err == nil && pid != r.process.PID() {
			t.plugins += plugin.CPU
		}
	}
	return t, errors.Join(errController, errAPIServer, errEtcd)
}

// settle waits until the controller is all but idle.
func (r *rig) settle(ctx context.Context) error {
	const window, idle = 2 * time.Second, 40 * time.Millisecond
	var before time.Duration
	for deadline := time.Now().Add(stall); time.Now().Before(deadline); {
		usage, err := r.process.Usage()
		if err != nil || before > 0 && usage.CPU-before <= idle {
			return err
		}
		before = usage.CPU
		if err := sleep(ctx, window); err != nil {
			return err
		}
	}
	return errors.New("the controller stays busy with nothing to do")
}

// restart kills the controller, starts it with the workload's poll interval,
// and waits until it has read every resource and is back in its stride.
func (r *rig) restart(ctx context.Context) (result restart, err error) {
	r.process.Close()
	readsBefore, writesBefore := r.backend.traffic()
	if err := r.start(r.poll); err != nil {
		return result, err
	}
	type tally struct {
		at    time.Time
		reads int
	}
	start := time.Now()
	recent := []tally{{start, readsBefore}}
	err = r.countDown(ctx, "resources are not read again", func() int {
		reads, _ := r.backend.traffic()
		recent = append(recent, tally{time.Now(), reads})
		for len(recent) > 2 && time.Since(recent[0].at) > time.Second {
			recent = recent[1:]
		}
		result.burst = max(result.burst, float64(reads-recent[0].reads))
		return r.size + r.configs - (reads - readsBefore)
	})
	result.seconds = time.Since(start).Seconds()
	if err == nil {
		err = sleep(ctx, min(r.poll, 10*time.Second))
	}
	_, writes := r.backend.traffic()
	result.writes = float64(writes - writesBefore)
	return result, err
}

// polls lets whole poll intervals pass, until the backend has seen as many
// reads as there are resources, and returns how many it saw.
func (r *rig) polls(ctx context.Context) (int, error) {
	const shortest = 15 * time.Second // CPU time is counted in steps of 10 ms.
	readsBefore, writesBefore := r.backend.traffic()
	for start, last := time.Now(), readsBefore; ; {
		if err := sleep(ctx, r.poll); err != nil {
			return 0, err
		}
		reads, writes := r.backend.traffic()
		switch {
		case writes != writesBefore:
			return 0, fmt.Errorf("idle polls wrote to the backend %d times", writes-writesBefore)
		case reads-readsBefore >= r.size && time.Since(start) >= shortest:
			return reads - readsBefore, nil
		case reads == last && time.Since(start) > stall:
			return 0, errors.New("the controller has stopped polling")
		}
		last = reads
	}
}

// sample measures a process every second, until stop is called. It returns at least one sample.
func sample(ctx context.Context, process *testenv.Process) (stop func() []testenv.Usage) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan []testenv.Usage, 1)
	go func() {
		var samples []testenv.Usage
		for ok := true; ok; ok = sleep(ctx, time.Second) == nil {
			usage, _ := process.Usage() // If it has ended, whoever waits for it says so.
			samples = append(samples, usage)
		}
		done <- samples
	}()
	return func() []testenv.Usage {
		cancel()
		return <-done
	}
}

func memoryOf(samples []testenv.Usage) []float64 {
	memory := make([]float64, len(samples))
	for i, usage := range samples {
		memory[i] = float64(usage.Memory) / mebibyte
	}
	return memory
}

// privateMemory returns the MiB of heap and stacks of a process with its
// children, and of its largest child. They are zero where there is no /proc.
func privateMemory(process *testenv.Process) (all, largestChild float64) {
	usage, _ := process.Usage()
	for _, pid := range usage.PIDs {
		proc, err := procfs.NewProc(pid)
		if err != nil {
			continue
		}
		status, _ := proc.NewStatus() // It may just have ended.
		size := float64(status.RssAnon) / mebibyte
		if all += size; pid != process.PID() {
			largestChild = max(largestChild, size)
		}
	}
	return all, largestChild
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
