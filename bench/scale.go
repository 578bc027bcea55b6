package main

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/ramjet-io/ramjet/bench/internal/report"
)

const accounts = 20

// withPool prepares, once, a controller that runs at most so many plugins.
func (b *bench) withPool(ctx context.Context, s source, plugins int) func() (controller, error) {
	return sync.OnceValues(func() (controller, error) {
		c, err := b.ramjetController(ctx, s)
		c.command = append(c.command, "--max-plugins="+strconv.Itoa(plugins))
		return c, err
	})
}

func measureScale(ctx context.Context, b *bench, size int) ([]report.Row, error) {
	s, err := b.widgetSource(ctx)
	if err != nil {
		return nil, err
	}
	prepare := b.withPool(ctx, s, accounts)
	sizes := []int{max(size/10, accounts), max(size, accounts)}
	results, err := compete(b,
		lives(ctx, ramjetSide+" at a tenth", prepare, widgets(sizes[0], accounts)),
		lives(ctx, ramjetSide, prepare, widgets(sizes[1], accounts)))
	if err != nil {
		return nil, err
	}
	costs := []struct {
		what string
		pick func(life) float64
	}{
		{"total CPU per create", func(l life) float64 { return l.create.totalCPU }},
		{"total CPU per idle poll", func(l life) float64 { return l.poll.totalCPU }},
		{"total CPU per delete", func(l life) float64 { return l.remove.totalCPU }},
	}
	var rows []report.Row
	for i, size := range sizes {
		c := comparison[life]{fmt.Sprintf("%d resources, %d configs", size, accounts), nil, results[i], &rows}
		for _, cost := range costs {
			c.add(cost.what, "ms", cost.pick)
		}
		c.add("memory while polling", "MiB", func(l life) float64 { return l.pollingMemory })
		c.add("backend writes after a restart", "", func(l life) float64 { return l.restart.writes }, atMost(0))
		c.add("most reads in a second after a restart", "", func(l life) float64 { return l.restart.burst })
		c.add("time to read all after a restart", "s", func(l life) float64 { return l.restart.seconds })
	}
	pairs := make([][2]life, len(results[0]))
	for i := range pairs {
		pairs[i] = [2]life{results[0][i], results[1][i]}
	}
	growth := comparison[[2]life]{fmt.Sprintf("%d against %d", sizes[1], sizes[0]), nil, pairs, &rows}
	for _, cost := range costs {
		growth.add(cost.what, "times", func(pair [2]life) float64 { return cost.pick(pair[1]) / cost.pick(pair[0]) }, atMost(1.3))
	}
	return rows, nil
}

// measurePool gives a pool of aws plugins as many configurations as it holds, and then three times as many.
func measurePool(ctx context.Context, b *bench, size int) ([]report.Row, error) {
	const resourcesPerConfig = 5
	s, err := b.source(ctx, "aws", just("aws_iam_group"))
	if err != nil {
		return nil, err
	}
	prepare := b.withPool(ctx, s, size)
	configs := []int{size, 3 * size}
	var contenders []contender[life]
	for _, n := range configs {
		w := workload{startBackend: startGroupBackend, size: n * resourcesPerConfig, configs: n, rate: 10, poll: 20 * time.Second}
		contenders = append(contenders, lives(ctx, fmt.Sprintf("%s with %d configs", ramjetSide, n), prepare, w))
	}
	results, err := compete(b, contenders...)
	if err != nil {
		return nil, err
	}
	var rows []report.Row
	for i, n := range configs {
		c := comparison[life]{fmt.Sprintf("%d aws configs, pool of %d", n, size), nil, results[i], &rows}
		c.add("most plugins at once", "", func(l life) float64 { return l.peakPlugins }, atMost(float64(size)))
		c.add("peak memory", "MiB", func(l life) float64 { return l.peakMemory })
		c.add("private memory of a plugin", "MiB", func(l life) float64 { return l.pluginMemory })
		c.add("own CPU per idle poll", "ms", func(l life) float64 { return l.poll.ownCPU })
	}
	return rows, nil
}
