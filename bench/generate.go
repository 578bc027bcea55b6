package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/bench/internal/report"
)

// beyondUpjet are the aws resources that Upjet cannot generate by default.
var beyondUpjet = []string{
	// Their kinds are Go keywords.
	"aws_appsync_type", "aws_cloudformation_type", "aws_location_map", "aws_network_interface", "aws_opensearch_package",
	// Their recursive schemas take it many minutes.
	"aws_quicksight_analysis", "aws_quicksight_dashboard", "aws_quicksight_template",
	"aws_wafv2_rule_group", "aws_wafv2_web_acl", "aws_wafv2_web_acl_rule",
}

// commonServices come first in a subset of aws.
var commonServices = strings.Fields("ec2 vpc iam s3 rds db lambda eks ecs route53")

// awsSource chooses up to size of the aws resources that both sides can generate.
func (b *bench) awsSource(ctx context.Context, size int) (source, error) {
	rank := func(name string) uint { // Any other service's -1 becomes the largest.
		return uint(slices.Index(commonServices, strings.Split(name, "_")[1]))
	}
	return b.source(ctx, "aws", func(types []string) []string {
		types = slices.DeleteFunc(types, func(name string) bool { return slices.Contains(beyondUpjet, name) })
		slices.SortStableFunc(types, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		return types[:min(size, len(types))]
	})
}

// A generator makes a project in an empty folder.
type generator func(ctx context.Context, dir string, s source) (cost, error)

type generated struct {
	cost

	lines float64
}

func measureGenerate(ctx context.Context, b *bench, size int) ([]report.Row, error) {
	s, err := b.awsSource(ctx, size)
	if err != nil {
		return nil, err
	}
	with := func(side string, generate generator) contender[generated] {
		return contender[generated]{side, func() (result generated, err error) {
			dir, err := b.emptyDir(side + "-generate")
			if err != nil {
				return result, err
			}
			defer os.RemoveAll(dir)
			if result.cost, err = generate(ctx, dir, s); err != nil {
				return result, err
			}
			result.lines, err = goLines(dir)
			return result, err
		}}
	}
	results, err := compete(b, with(upjetSide, b.generateUpjet), with(ramjetSide, b.generateRamjet))
	if err != nil {
		return nil, err
	}
	var rows []report.Row
	c := comparison[generated]{fmt.Sprintf("Generate %d aws resources", s.resources), results[0], results[1], &rows}
	c.add("wall time", "s", func(g generated) float64 { return g.wall }, times(10))
	c.add("CPU", "s", func(g generated) float64 { return g.cpu })
	c.add("peak memory", "MiB", func(g generated) float64 { return g.memory }, times(4))
	c.add("lines of Go", "", func(g generated) float64 { return g.lines }, times(3))
	return rows, nil
}

// goLines counts a project's own lines of Go. A copy of a library, which has
// its own go.mod, is not among them.
func goLines(root string) (lines float64, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != root {
			if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil {
				return fs.SkipDir
			}
		}
		if entry.IsDir() || filepath.Ext(path) != ".go" {
			return nil
		}
		code, err := os.ReadFile(path)
		lines += float64(bytes.Count(code, []byte("\n")))
		return err
	})
	return lines, err
}
