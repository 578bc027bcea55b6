package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const noProbes = "--health-probe-bind-address=0"

// generateRamjet makes a project in an empty folder. The cost is that of init and generate.
func (b *bench) generateRamjet(ctx context.Context, dir string, s source) (cost, error) {
	ramjet, err := testenv.Ramjet()
	if err != nil {
		return cost{}, err
	}
	return b.timed(ctx, b.command(ctx, dir, ramjet, "init", ".", "--schema", s.schema), b.command(ctx, dir, ramjet, "generate"))
}

func (b *bench) ramjetProject(ctx context.Context, s source, folder string) (dir string, err error) {
	if dir, err = b.emptyDir(folder); err == nil {
		_, err = b.generateRamjet(ctx, dir, s)
	}
	return dir, err
}

// ramjetController generates and compiles a provider that drives the plugin binary.
func (b *bench) ramjetController(ctx context.Context, s source) (controller, error) {
	dir, err := b.ramjetProject(ctx, s, "ramjet-"+s.name)
	if err != nil {
		return controller{}, err
	}
	binary, err := b.compile(ctx, dir)
	return asRamjet(dir, binary, "--provider-binary="+s.binary), err
}

// ramjetInProcess is a provider with the widget provider linked in.
func (b *bench) ramjetInProcess(ctx context.Context, s source) (controller, error) {
	dir, errProject := b.ramjetProject(ctx, s, "ramjet-linked-"+s.name)
	binary, errBinary := b.program(ctx, "./cmd/ramjet-widget")
	c := asRamjet(dir, binary)
	c.env = []string{"WIDGET_PROJECT=" + dir}
	return c, errors.Join(errProject, errBinary)
}

func asRamjet(project string, command ...string) controller {
	return controller{crds: crdFolder(project), command: append(command, noProbes)}
}

func crdFolder(project string) string { return filepath.Join(project, "package", "crds") }
