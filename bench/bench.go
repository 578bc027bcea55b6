package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/ramjet-io/ramjet/bench/internal/report"
	"github.com/ramjet-io/ramjet/internal/testenv"
)

const (
	ramjetSide = "ramjet"
	upjetSide  = "upjet"

	mebibyte = 1 << 20
)

// A bench is one run's options and folders.
type bench struct {
	options

	// root is Ramjet's checkout. Work is kept between runs, so that Go's build
	// cache knows the projects in it.
	root, work string
	built      map[string]bool
}

func newBench(o options) (*bench, error) {
	root, err := testenv.Root()
	if err != nil {
		return nil, err
	}
	b := &bench{options: o, root: root, work: filepath.Join(root, "bench", ".work"), built: map[string]bool{}}
	return b, os.MkdirAll(b.work, 0o755)
}

// command returns a command that runs in dir, with the bench's programs on its PATH.
func (b *bench) command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "PATH="+filepath.Join(b.work, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// program builds a Go command of the bench's module or of its dependencies, once, and returns its path.
func (b *bench) program(ctx context.Context, pkg string) (string, error) {
	binary := filepath.Join(b.work, "bin", path.Base(pkg))
	if !b.built[pkg] {
		log.Printf("building %s", path.Base(pkg))
		if _, err := testenv.Run(b.command(ctx, filepath.Join(b.root, "bench"), "go", "build", "-o", binary, pkg)); err != nil {
			return "", err
		}
		b.built[pkg] = true
	}
	return binary, nil
}

// compile builds the provider of either side's project, and returns its path.
func (b *bench) compile(ctx context.Context, project string) (string, error) {
	binary := filepath.Join(project, "provider")
	_, err := testenv.Run(b.command(ctx, project, "go", "build", "-o", binary, "./cmd/provider"))
	return binary, err
}

// A cost is what commands took: seconds, and MiB at the peak of any one process.
type cost struct{ wall, cpu, memory float64 }

// timed runs commands one after the other.
func (b *bench) timed(ctx context.Context, commands ...*exec.Cmd) (cost, error) {
	timer, err := b.program(ctx, "./cmd/timed")
	if err != nil {
		return cost{}, err
	}
	var total cost
	for _, cmd := range commands {
		cmd.Args, cmd.Path = append([]string{timer, cmd.Path}, cmd.Args[1:]...), timer
		result, err := testenv.Run(cmd)
		if err != nil {
			return cost{}, err
		}
		var one cost
		if _, err := fmt.Sscan(result.Stdout, &one.wall, &one.cpu, &one.memory); err != nil {
			return cost{}, fmt.Errorf("cannot read the times of %s: %w", cmd, err)
		}
		total = cost{total.wall + one.wall, total.cpu + one.cpu, max(total.memory, one.memory/mebibyte)}
	}
	return total, nil
}

// A contender is one way of doing a section's work. Its name starts with its side.
type contender[T any] struct {
	name    string
	measure func() (T, error)
}

func (b *bench) takesPart(name string) bool { return strings.HasPrefix(name, b.only) }

// compete measures the contenders in turns, so that a slow spell of the machine
// hits them all, and returns each one's results in the order given.
func compete[T any](b *bench, contenders ...contender[T]) ([][]T, error) {
	results := make([][]T, len(contenders))
	for repeat := range b.repeats {
		for i, c := range contenders {
			if !b.takesPart(c.name) {
				continue
			}
			result, err := c.measure()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			log.Printf("%s, %d of %d: %+.4v", c.name, repeat+1, b.repeats, result)
			results[i] = append(results[i], result)
		}
	}
	return results, nil
}

// A comparison makes rows from both sides' results. Upjet's may be empty.
type comparison[T any] struct {
	title         string
	upjet, ramjet []T
	rows          *[]report.Row
}

// A target sets what a row is meant to show.
type target func(*report.Row)

func times(factor float64) target { return func(r *report.Row) { r.Factor = factor } }
func atMost(limit float64) target { return func(r *report.Row) { r.Limit = &limit } }

func (c comparison[T]) add(what, unit string, pick func(T) float64, targets ...target) {
	samples := func(results []T) (s report.Samples) {
		for _, result := range results {
			s = append(s, pick(result))
		}
		return s
	}
	row := report.Row{Work: c.title + ": " + what, Unit: unit, Upjet: samples(c.upjet), Ramjet: samples(c.ramjet)}
	for _, set := range targets {
		set(&row)
	}
	*c.rows = append(*c.rows, row)
}

// emptyDir returns an empty folder of the given name under the work folder.
func (b *bench) emptyDir(name string) (string, error) {
	dir := filepath.Join(b.work, name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.Mkdir(dir, 0o755)
}

// writeFile writes a file, and the folders above it.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
