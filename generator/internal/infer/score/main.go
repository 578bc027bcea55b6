// Score compares the references inferred from a schema with a list of known ones.
//
//	go run ./generator/internal/infer/score [-v] SCHEMA.json [API.json]
//
// SCHEMA.json is the output of `providers schema -json`. API.json maps each
// resource type to {"references": [{"field", "to"}]}. Without it, score prints
// every inferred reference.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/internal/text"
	"github.com/ramjet-io/ramjet/schema"
)

const maxFile = 512 << 20

type knownResource struct {
	References []struct{ Field, To string }
}

func main() {
	verbose := flag.Bool("v", false, "list each reference that is missed or has another target")
	flag.Parse()
	if err := run(flag.Args(), *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "score:", err)
		os.Exit(1)
	}
}

func run(args []string, verbose bool) error {
	if len(args) == 0 || len(args) > 2 {
		return errors.New("usage: score [-v] SCHEMA.json [API.json]")
	}
	inferred, err := inferAll(args[0])
	if err != nil {
		return err
	}
	if len(args) == 1 {
		for _, resource := range slices.Sorted(maps.Keys(inferred)) {
			for _, field := range slices.Sorted(maps.Keys(inferred[resource])) {
				fmt.Println(resource, field, inferred[resource][field])
			}
		}
		return nil
	}
	data, err := text.ReadFile(args[1], maxFile)
	if err != nil {
		return err
	}
	var known map[string]knownResource
	if err := json.Unmarshal(data, &known); err != nil {
		return fmt.Errorf("%s: %w", args[1], err)
	}
	return compare(known, inferred, verbose)
}

func inferAll(file string) (map[string]infer.References, error) {
	data, err := text.ReadFile(file, maxFile)
	if err != nil {
		return nil, err
	}
	provider, err := schema.ParseJSON(data, "")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	start, count := time.Now(), 0
	catalog := infer.NewCatalog(provider.Resources)
	inferred := map[string]infer.References{}
	for name, r := range provider.Resources {
		inferred[name] = catalog.References(naming.Key{Resource: name}, r.Body, nil)
		count += len(inferred[name])
	}
	fmt.Fprintf(os.Stderr, "inferred %d references in %v\n", count, time.Since(start).Round(time.Millisecond))
	return inferred, nil
}

// compare judges each reference by its default target alone.
func compare(known map[string]knownResource, inferred map[string]infer.References, verbose bool) error {
	counts, total := map[string]int{}, 0
	for _, resource := range slices.Sorted(maps.Keys(known)) {
		for _, want := range known[resource].References {
			got, verdict := inferred[resource][want.Field], "same target"
			if len(got) == 0 {
				verdict = "not found"
			} else if got[0].Resource != want.To {
				verdict = "another target"
			}
			total++
			counts[verdict]++
			if verbose && verdict != "same target" {
				fmt.Printf("%s: %s %s: want %s, got %v\n", verdict, resource, want.Field, want.To, got)
			}
		}
	}
	if total == 0 {
		return errors.New("the file lists no references")
	}
	for _, verdict := range []string{"same target", "another target", "not found"} {
		fmt.Printf("%-15s %5d of %d  %5.1f%%\n", verdict, counts[verdict], total, 100*float64(counts[verdict])/float64(total))
	}
	return nil
}
