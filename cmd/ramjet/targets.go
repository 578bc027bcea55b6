package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/generator/xpkg"
	"github.com/ramjet-io/ramjet/internal/release"
)

// The values of --controller.
const (
	autoController     = "auto"
	stockController    = "stock"
	compiledController = "compiled"
)

// targetFlags choose the programs that go into packages.
type targetFlags struct {
	platforms, binaries []string
	controller          string
}

func (f *targetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.platforms, "platform", nil, "the `platforms`, of linux/amd64 and linux/arm64 (default: those with a plugin and a controller)")
	flags.StringVar(&f.controller, "controller", autoController, "the `controller`: stock, compiled, or auto, which compiles if the project has hooks")
	flags.StringArrayVar(&f.binaries, "provider-binary", nil, "the Terraform provider's executable `file` for Linux; once for each platform")
	flags.String(mirrorFlag, "", "get the Terraform provider from this `folder or URL` [$"+mirrorEnv+"]")
	completeChoices(cmd, "platform", "linux/amd64", "linux/arm64")
	completeChoices(cmd, "controller", autoController, stockController, compiledController)
}

// A gathering finds, downloads and compiles the programs of one project.
type gathering struct {
	*plugins
	compiled bool
	// files are the plugins that were named as files, by architecture.
	files map[string]string
}

// gather returns the programs for each platform, and whether the controllers were compiled, which happens in work.
func (f *targetFlags) gather(cmd *cobra.Command, dir, work string) (targets []xpkg.Target, compiled bool, err error) {
	req, err := generator.Open(cmd.Context(), dir)
	if err != nil {
		return nil, false, err
	}
	g := &gathering{}
	if g.plugins, err = newPlugins(cmd, req); err != nil {
		return nil, false, err
	}
	if err := errors.Join(g.chooseController(f.controller), g.sortFiles(f.binaries)); err != nil {
		return nil, false, err
	}
	architectures, err := g.architectures(f.platforms)
	if err != nil {
		return nil, false, err
	}
	for _, arch := range architectures {
		target := xpkg.Target{Arch: arch, Controller: filepath.Join(work, arch)}
		if err := g.addPlugin(cmd, &target); err != nil {
			return nil, false, err
		}
		if g.compiled {
			err = xpkg.Compile(cmd.Context(), dir, arch, target.Controller, g.progress)
		} else {
			target.Controller, err = release.StockController(arch)
		}
		if err != nil {
			return nil, false, err
		}
		targets = append(targets, target)
	}
	return targets, g.compiled, nil
}

func (g *gathering) chooseController(choice string) error {
	hooks, err := xpkg.Hooks(g.Dir)
	if err != nil {
		return err
	}
	why := "--controller is compiled"
	switch choice {
	case autoController:
		g.compiled, why = hooks != "", hooks+" has hooks"
	case compiledController:
		g.compiled = true
	case stockController:
		if hooks != "" {
			fmt.Fprintf(g.progress, "The stock controller will not run the hooks in %s.\n", hooks)
		}
	default:
		return fmt.Errorf("--controller is %q and must be auto, stock or compiled", choice)
	}
	if _, err := exec.LookPath("go"); g.compiled && err != nil {
		return fmt.Errorf("%s, and compiling the controller needs the Go toolchain: %w", why, err)
	}
	return nil
}

// sortFiles takes the plugins that the flags name, or else the one that the config does.
func (g *gathering) sortFiles(files []string) error {
	if len(files) == 0 && g.configured() != "" {
		files = []string{g.configured()}
	}
	g.files = map[string]string{}
	for _, file := range files {
		arch, err := xpkg.Architecture(file)
		if errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("the provider binary %s does not exist", file)
		}
		if err != nil {
			return fmt.Errorf("%w: pass the provider's build for Linux with --provider-binary", err)
		}
		if other := g.files[arch]; other != "" {
			return fmt.Errorf("%s and %s are both for linux/%s", other, file, arch)
		}
		g.files[arch] = file
	}
	return nil
}

// architectures returns those that were asked for, or else all that can be built.
func (g *gathering) architectures(platforms []string) ([]string, error) {
	all := xpkg.Architectures()
	asked := map[string]bool{}
	for _, platform := range platforms {
		arch := strings.TrimPrefix(strings.TrimPrefix(platform, "linux/"), "linux_")
		if asked[arch] = true; !slices.Contains(all, arch) {
			return nil, fmt.Errorf("--platform is %q and must be linux/amd64 or linux/arm64", platform)
		}
	}
	var chosen []string
	var lacks []error
	for _, arch := range all {
		if len(asked) > 0 && !asked[arch] {
			continue
		}
		if err := g.lacks(arch); err != nil {
			lacks = append(lacks, fmt.Errorf("linux/%s: %w", arch, err))
		} else {
			chosen = append(chosen, arch)
		}
	}
	if len(chosen) < max(len(asked), 1) {
		return nil, fmt.Errorf("cannot build for %w", errors.Join(lacks...))
	}
	for _, err := range lacks {
		fmt.Fprintln(g.progress, "Leaving out", err)
	}
	return chosen, nil
}

// lacks says what is missing for an architecture, as far as that is known without the network.
func (g *gathering) lacks(arch string) (err error) {
	switch {
	case g.files[arch] != "":
	case len(g.files) > 0:
		return errors.New("there is no plugin for it; name one for each platform with --provider-binary")
	case len(g.Locked.Hashes) > 0 && !g.locks("linux_"+arch):
		return errors.New("ramjet.lock has no plugin for it")
	}
	if !g.compiled {
		_, err = release.StockController(arch)
	}
	return err
}

func (g *gathering) addPlugin(cmd *cobra.Command, target *xpkg.Target) (err error) {
	platform := "linux_" + target.Arch
	if file := g.files[target.Arch]; file != "" {
		target.Plugin, err = g.verify(file, platform)
		return err
	}
	_, pkg, err := g.install(cmd.Context(), platform)
	switch {
	case errors.Is(err, errNoPlugin) && g.compiled:
		fmt.Fprintln(g.progress, "The project names no plugin, so its hooks must link the provider in.")
	case err != nil:
		return err
	default:
		target.Plugin, target.PluginDir = pkg.Binary, pkg.Dir
	}
	return nil
}
