package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ramjet-io/ramjet/bench/internal/report"
	"github.com/ramjet-io/ramjet/internal/testenv"
)

type built struct {
	cost

	size float64
}

func measureBuild(ctx context.Context, b *bench, size int) ([]report.Row, error) {
	s, err := b.awsSource(ctx, size)
	if err != nil {
		return nil, err
	}
	with := func(side string, generate generator) contender[built] {
		project := sync.OnceValues(func() (string, error) {
			dir, err := b.emptyDir(side + "-build")
			if err != nil {
				return "", err
			}
			if _, err := generate(ctx, dir, s); err != nil || b.emptyCache {
				return dir, err
			}
			return dir, b.buildDependencies(ctx, dir)
		})
		return contender[built]{side, func() (built, error) {
			dir, err := project()
			if err != nil {
				return built{}, err
			}
			return b.buildCold(ctx, dir)
		}}
	}
	results, err := compete(b, with(upjetSide, b.generateUpjet), with(ramjetSide, b.generateRamjet))
	if err != nil {
		return nil, err
	}
	title := "Compile %d aws resources, libraries cached"
	if b.emptyCache {
		title = "Compile %d aws resources and the libraries"
	}
	var rows []report.Row
	c := comparison[built]{fmt.Sprintf(title, s.resources), results[0], results[1], &rows}
	c.add("wall time", "s", func(r built) float64 { return r.wall }, times(3))
	c.add("CPU", "s", func(r built) float64 { return r.cpu })
	c.add("binary", "MiB", func(r built) float64 { return r.size })
	return rows, nil
}

// buildDependencies puts all that a project imports into Go's build cache, and none of the project.
func (b *bench) buildDependencies(ctx context.Context, dir string) error {
	log.Printf("building the libraries of %s", filepath.Base(dir))
	list, err := testenv.Run(b.command(ctx, dir, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{$.ImportPath}}{{end}}{{end}}", "./cmd/provider"))
	if err != nil {
		return err
	}
	_, err = testenv.Run(b.command(ctx, dir, "go", append([]string{"build"}, strings.Fields(list.Stdout)...)...))
	return err
}

// buildCold builds a project's provider in a throwaway build cache.
func (b *bench) buildCold(ctx context.Context, dir string) (built, error) {
	shared, err := testenv.Run(exec.CommandContext(ctx, "go", "env", "GOCACHE"))
	if err != nil {
		return built{}, err
	}
	// Beside the real cache, since hard links do not cross file systems.
	original := strings.TrimSpace(shared.Stdout)
	cache, err := os.MkdirTemp(filepath.Dir(original), "ramjet-bench-")
	if err != nil {
		return built{}, err
	}
	defer os.RemoveAll(cache)
	if !b.emptyCache {
		if err := linkTree(original, cache); err != nil {
			return built{}, err
		}
	}

	binary := filepath.Join(cache, "provider")
	cmd := b.command(ctx, dir, "go", "build", "-o", binary, "./cmd/provider")
	cmd.Env = append(cmd.Env, "GOCACHE="+cache)
	spent, err := b.timed(ctx, cmd)
	if err != nil {
		return built{}, err
	}
	info, err := os.Stat(binary)
	if err != nil {
		return built{}, err
	}
	return built{spent, float64(info.Size()) / mebibyte}, nil
}

func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			err = os.MkdirAll(filepath.Join(to, path), 0o755)
		default:
			err = os.Link(filepath.Join(from, path), filepath.Join(to, path))
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // Go has just trimmed it.
		}
		return err
	})
}
