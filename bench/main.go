// Command bench measures Ramjet and Upjet side by side on the same work, and
// prints a Markdown table. docs/development.md describes it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ramjet-io/ramjet/bench/internal/report"
)

// A section is a group of rows that can be measured on its own.
type section struct {
	name, about string
	// size is the default number of resources.
	size int
	// compares marks the sections that run when none is named.
	compares bool
	measure  func(ctx context.Context, b *bench, size int) ([]report.Row, error)
}

var sections = []section{
	{"generate", "generate aws: time, memory and lines", 1648, true, measureGenerate},
	{"build", "compile a generated subset of aws", 227, true, measureBuild},
	{"postgres", "postgresql_role, against Upjet's CLI mode", 100, true, measurePostgres},
	{"widgets", "a small SDKv2 provider, against Upjet in-process", 1000, true, measureWidgets},
	{"scale", "20 ProviderConfigs and a restart, at this size and a tenth of it", 10000, false, measureScale},
	{"soak", "memory, goroutines and processes under polling and rotation", 1000, false, measureSoak},
	{"pool", "aws plugin memory, and more configurations than a pool of this size", 4, false, measurePool},
	{"commands", "every command, on a small and a large provider with this many CRDs installed", 100, false, measureCommands},
}

// noSection stands in place of a section, to present earlier results.
const noSection = "none"

type options struct {
	size, repeats    int
	only             string
	soak             time.Duration
	emptyCache       bool
	upjetSynchronous bool
	results, chart   string
	add              bool
}

func main() {
	var o options
	flag.IntVar(&o.size, "size", 0, "the number of resources, in place of each section's own")
	flag.IntVar(&o.repeats, "repeats", 3, "how often to measure each figure")
	flag.StringVar(&o.only, "only", "", "measure one side: "+ramjetSide+" or "+upjetSide)
	flag.DurationVar(&o.soak, "soak", 20*time.Minute, "how long the soak lasts")
	flag.BoolVar(&o.emptyCache, "empty-cache", false, "have build compile the dependencies too")
	flag.BoolVar(&o.upjetSynchronous, "upjet-synchronous", false, "have Upjet apply changes within the reconcile")
	flag.StringVar(&o.results, "results", "", "a JSON `file` that keeps each section's latest rows, which are all printed")
	flag.BoolVar(&o.add, "add", false, "add this run's samples to those in the results, to repeat a long section piecemeal")
	flag.StringVar(&o.chart, "chart", "", "an SVG `file` to draw the ratios in")
	flag.Usage = usage
	flag.Parse()
	log.SetFlags(log.Ltime)

	if err := run(o, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprint(os.Stderr, "usage: bench [flags] [section...]\n\nSections, with their sizes; those marked * run by default:\n")
	for _, s := range sections {
		mark := " "
		if s.compares {
			mark = "*"
		}
		fmt.Fprintf(os.Stderr, "  %s %-9s %5d  %s\n", mark, s.name, s.size, s.about)
	}
	fmt.Fprintf(os.Stderr, "    %-16s only present the results\n", noSection)
	fmt.Fprint(os.Stderr, "\nFlags:\n")
	flag.PrintDefaults()
}

func run(o options, names []string) error {
	if o.repeats < 1 || o.size < 0 || !slices.Contains([]string{"", ramjetSide, upjetSide}, o.only) {
		return fmt.Errorf("-repeats and -size must be positive, and -only %s or %s", ramjetSide, upjetSide)
	}
	for _, name := range names {
		if name != noSection && !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return fmt.Errorf("%q is not a section; flags come first, and -help lists both", name)
		}
	}
	results, err := loadResults(o.results)
	if err != nil {
		return err
	}
	b, err := newBench(o)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	// A section that fails does not cost the others their figures.
	var failures []error
	for _, s := range sections {
		if wanted := slices.Contains(names, s.name) || len(names) == 0 && s.compares; !wanted || ctx.Err() != nil {
			continue
		}
		if o.size > 0 {
			s.size = o.size
		}
		start := time.Now()
		rows, err := s.measure(ctx, b, s.size)
		log.Printf("%s took %s", s.name, time.Since(start).Round(time.Second))
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
			continue
		}
		if o.add {
			rows = report.Pool(results[s.name], rows)
		}
		results[s.name] = rows
		failures = append(failures, results.save(o.results))
	}
	return errors.Join(append(failures, results.present(o.chart))...)
}

// results are the rows of each section, by its name.
type results map[string][]report.Row

func loadResults(path string) (results, error) {
	loaded := results{}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return loaded, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &loaded)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return loaded, nil
}

func (r results) save(path string) error {
	if path == "" {
		return nil
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func (r results) present(chart string) error {
	var rows []report.Row
	for _, s := range sections {
		rows = append(rows, r[s.name]...)
	}
	if len(rows) == 0 {
		return nil
	}
	fmt.Printf("Medians, with ranges, on %d cores of %s/%s with %s.\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	if err := report.WriteTable(os.Stdout, rows); err != nil || chart == "" {
		return err
	}
	var svg strings.Builder
	if err := report.WriteChart(&svg, rows); err != nil {
		return fmt.Errorf("cannot draw %s: %w", chart, err)
	}
	return os.WriteFile(chart, []byte(svg.String()), 0o644)
}
