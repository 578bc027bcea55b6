package rig

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// baseDomain ends the API groups of a project as it is generated. Each rig gets a copy with a domain of its own.
const baseDomain = "rig.example"

type projectKey struct{ provider, version, config, binary, schema, hooks string }

var (
	projects sync.Map
	scratch  = sync.OnceValues(func() (string, error) { return os.MkdirTemp("", "ramjet-rig-") })
)

type project struct {
	generate func() (string, error)
	compile  func() (string, error)
	// exclusive is held by the test that runs the compiled provider, whose API groups are fixed.
	exclusive sync.Mutex
}

func projectFor(o Options) *project {
	p := &project{generate: sync.OnceValues(func() (string, error) { return generate(o) })}
	p.compile = sync.OnceValues(func() (string, error) {
		dir, err := p.generate()
		if err != nil {
			return "", err
		}
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", "bin/provider", "./cmd/provider")
		build.Dir = dir
		_, err = testenv.Run(build)
		return filepath.Join(dir, "bin", "provider"), err
	})
	first, _ := projects.LoadOrStore(projectKey{o.Provider, o.Version, o.Config, o.Binary, o.Schema, o.Hooks}, p)
	return first.(*project)
}

// Ramjet runs the ramjet command.
func Ramjet(args ...string) (testenv.Result, error) {
	ramjet, err := testenv.Ramjet()
	if err != nil {
		return testenv.Result{}, err
	}
	return testenv.Run(exec.Command(ramjet, args...))
}

// source returns the flag that tells ramjet init where the schema is.
func (o Options) source() (flag, file string, err error) {
	switch {
	case o.Schema != "":
		return "--schema", o.Schema, nil
	case o.Binary != "":
		file = o.Binary
	case o.Version != "":
		file, err = testenv.ProviderVersion(o.Provider, o.Version)
	default:
		file, err = testenv.Provider(o.Provider)
	}
	return "--binary", file, err
}

func generate(o Options) (string, error) {
	flag, source, err := o.source()
	if err != nil {
		return "", err
	}
	root, err := testenv.Root()
	if err != nil {
		return "", err
	}
	dir, err := scratch()
	if err == nil {
		dir, err = os.MkdirTemp(dir, o.Provider)
	}
	if err != nil {
		return "", err
	}
	if _, err := Ramjet("init", dir, flag, source, "--group", o.Provider+"."+baseDomain, "--ramjet-source", root); err != nil {
		return "", err
	}
	file := filepath.Join(dir, "ramjet.yaml")
	config, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, fmt.Appendf(config, "\n%s\n", o.Config), 0o600)
	}
	if err == nil && o.Hooks != "" {
		err = os.WriteFile(filepath.Join(dir, "hooks", "hooks.go"), []byte(o.Hooks), 0o600)
	}
	if err == nil {
		_, err = Ramjet("generate", dir)
	}
	return dir, err
}

// copyProject copies what `ramjet run` and the other commands read, moving the API groups to another domain.
func copyProject(from, to, domain string) error {
	rename := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(baseDomain), []byte(domain)) }
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		target := filepath.Join(to, string(rename([]byte(path))))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && filepath.Dir(path) == "." && path != "." && path != "reconcilers" && path != "package":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o750)
		}
		data, err := os.ReadFile(filepath.Join(from, path))
		if err != nil {
			return err
		}
		return os.WriteFile(target, rename(data), 0o600)
	})
}
