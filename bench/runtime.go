package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ramjet-io/ramjet/bench/internal/report"
	"github.com/ramjet-io/ramjet/bench/internal/widget"
)

func measurePostgres(ctx context.Context, b *bench, size int) ([]report.Row, error) {
	s, err := b.source(ctx, "postgresql", just("postgresql_role"))
	if err != nil {
		return nil, err
	}
	// The default rate: more Terraform commands at once only crowd each other.
	w := workload{startBackend: startRoleBackend, size: size, configs: 1, rate: 10, poll: 5 * time.Second}
	upjet := sync.OnceValues(func() (controller, error) { return b.upjetCLIController(ctx, s) })
	// Upjet's larger providers spare each Terraform command the start of a plugin.
	sharing := func() (controller, error) {
		c, err := upjet()
		c.command = append(slices.Clone(c.command), "--terraform-native-provider-path="+s.binary)
		return c, err
	}
	results, err := compete(b,
		lives(ctx, ramjetSide, func() (controller, error) { return b.ramjetController(ctx, s) }, w),
		lives(ctx, upjetSide, upjet, w),
		lives(ctx, upjetSide+" with a shared plugin", sharing, w))
	if err != nil {
		return nil, err
	}
	var rows []report.Row
	for i, mode := range []string{"CLI", "CLI, shared plugin"} {
		c := comparison[life]{fmt.Sprintf("%d `postgresql_role` (Upjet: %s)", size, mode), results[1+i], results[0], &rows}
		c.add("CPU per create", "ms", func(l life) float64 { return l.create.ownCPU }, times(100))
		c.add("CPU per idle poll", "ms", func(l life) float64 { return l.poll.ownCPU }, times(100))
		c.add("CPU per delete", "ms", func(l life) float64 { return l.remove.ownCPU }, times(100))
		c.add("peak memory", "MiB", func(l life) float64 { return l.peakMemory })
	}
	floor := comparison[life]{fmt.Sprintf("%d `postgresql_role`, the plugin alone", size), nil, results[0], &rows}
	floor.add("CPU per create", "ms", func(l life) float64 { return l.create.pluginCPU })
	floor.add("CPU per idle poll", "ms", func(l life) float64 { return l.poll.pluginCPU })
	floor.add("CPU per delete", "ms", func(l life) float64 { return l.remove.pluginCPU })
	return rows, nil
}

// widgets is a workload with a rate limit that holds neither side back, and 200 polls a second.
func widgets(size, configs int) workload {
	poll := max(time.Second, time.Duration(size)*5*time.Millisecond)
	return workload{startBackend: startWidgetBackend, size: size, configs: configs, rate: 1000, poll: poll}
}

func (b *bench) widgetSource(ctx context.Context) (source, error) {
	return b.source(ctx, widget.Name, just(widget.Resource))
}

func measureWidgets(ctx context.Context, b *bench, size int) ([]report.Row, error) {
	s, err := b.widgetSource(ctx)
	if err != nil {
		return nil, err
	}
	w := widgets(size, 1)
	results, err := compete(b,
		lives(ctx, upjetSide, func() (controller, error) { return b.upjetController(ctx, s) }, w),
		lives(ctx, ramjetSide+" with a plugin", func() (controller, error) { return b.ramjetController(ctx, s) }, w),
		lives(ctx, ramjetSide+" in-process", func() (controller, error) { return b.ramjetInProcess(ctx, s) }, w))
	if err != nil {
		return nil, err
	}
	var rows []report.Row
	for i, mode := range []string{"plugin", "in-process"} {
		c := comparison[life]{fmt.Sprintf("%d SDKv2 resources (Ramjet: %s)", size, mode), results[0], results[1+i], &rows}
		c.add("time to all Ready", "s", func(l life) float64 { return l.create.seconds }, times(2))
		c.add("total CPU per create", "ms", func(l life) float64 { return l.create.totalCPU }, times(2))
		c.add("total CPU per idle poll", "ms", func(l life) float64 { return l.poll.totalCPU }, times(2))
		c.add("total CPU per delete", "ms", func(l life) float64 { return l.remove.totalCPU })
		c.add("own CPU per create", "ms", func(l life) float64 { return l.create.ownCPU })
		c.add("own CPU per idle poll", "ms", func(l life) float64 { return l.poll.ownCPU })
		c.add("API writes per create", "", func(l life) float64 { return l.create.writes }, atMost(6))
		c.add("conflicts per create", "", func(l life) float64 { return l.create.conflicts }, atMost(0))
		c.add("API writes per idle poll", "", func(l life) float64 { return l.poll.writes }, atMost(0))
		c.add("peak memory", "MiB", func(l life) float64 { return l.peakMemory }, times(2))
		c.add("memory while polling", "MiB", func(l life) float64 { return l.pollingMemory })
		c.add("private memory while polling", "MiB", func(l life) float64 { return l.privateMemory })
	}
	return rows, nil
}
