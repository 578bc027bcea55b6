package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/ramjet-io/ramjet/bench/internal/report"
	"github.com/ramjet-io/ramjet/internal/testenv"
)

// A step is one timed use of Ramjet, in a project's folder.
type step struct {
	name string
	run  func(dir string) (cost, error)
}

// measureCommands times what users type. The large provider is never
// configured, since it would call its cloud.
func measureCommands(ctx context.Context, b *bench, crds int) ([]report.Row, error) {
	var rows []report.Row
	for _, name := range []string{"time", "azurerm"} {
		more, err := b.timeCommands(ctx, name, crds)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

func (b *bench) timeCommands(ctx context.Context, name string, crds int) ([]report.Row, error) {
	p, errProvider := b.provider(ctx, name)
	ramjet, errRamjet := testenv.Ramjet()
	if err := errors.Join(errProvider, errRamjet); err != nil {
		return nil, err
	}
	command := func(typed string, more ...string) step {
		return step{"`" + typed + "`", func(dir string) (cost, error) {
			return b.timed(ctx, b.command(ctx, dir, ramjet, append(strings.Fields(typed), more...)...))
		}}
	}
	cluster, err := testenv.StartCluster(testenv.ClusterOptions{})
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	again := command("generate")
	again.name += ", unchanged"
	steps := []step{
		command("init --binary", p.binary, "."),
		command("generate"),
		again,
		command("generate --check"),
		command("upgrade --dry-run"),
		command("package", "--out=dist", "--registry=registry.example.com/bench"),
		{"`run`, until ready", func(dir string) (cost, error) {
			return startUp(cluster, dir, crds, ramjet, "run", dir)
		}},
		{"the compiled provider, until ready", func(dir string) (cost, error) {
			binary, err := b.compile(ctx, dir)
			if err != nil {
				return cost{}, err
			}
			return startUp(cluster, dir, crds, binary, "--provider-binary="+p.binary)
		}},
	}
	results, err := compete(b, contender[[]cost]{ramjetSide + " on " + name, func() ([]cost, error) {
		dir, err := b.emptyDir("commands-" + name)
		costs := make([]cost, len(steps))
		for i := 0; err == nil && i < len(steps); i++ {
			costs[i], err = steps[i].run(dir)
		}
		return costs, err
	}})
	if err != nil {
		return nil, err
	}
	var rows []report.Row
	for i, s := range steps {
		c := comparison[[]cost]{name + ", " + s.name, nil, results[0], &rows}
		c.add("wall time", "s", func(costs []cost) float64 { return costs[i].wall })
		c.add("memory", "MiB", func(costs []cost) float64 { return costs[i].memory })
	}
	return rows, nil
}

var readyLine = regexp.MustCompile(`.*msg=Ready`)

// startUp times a controller until it is ready, with the first CRDs of its project installed.
func startUp(cluster *testenv.Cluster, project string, crds int, program string, args ...string) (cost, error) {
	files, err := filepath.Glob(filepath.Join(crdFolder(project), "*.yaml"))
	if err != nil {
		return cost{}, err
	}
	var install []string
	for i, file := range files {
		if i < crds || strings.Contains(filepath.Base(file), "providerconfig") {
			install = append(install, file)
		}
	}
	if err := cluster.InstallCRDs(install...); err != nil {
		return cost{}, err
	}
	start := time.Now()
	process, err := testenv.Start(cluster.Command(program, append(args, "--metrics-bind-address=0", noProbes)...))
	if err != nil {
		return cost{}, err
	}
	defer process.Close()
	if err := process.UntilOutput("msg=Ready"); err != nil {
		return cost{}, err
	}
	// The log knows the moment better than a look at it does.
	stamp := readyLine.FindString(process.Output())
	ready, err := time.Parse("time="+time.RFC3339+" level=INFO msg=Ready", stamp)
	if err != nil {
		return cost{}, err
	}
	time.Sleep(time.Second) // The watches that it has started need memory too.
	usage, err := process.Usage()
	return cost{ready.Sub(start).Seconds(), usage.CPU.Seconds(), float64(usage.Memory) / mebibyte}, err
}
