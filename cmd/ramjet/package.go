package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/generator/xpkg"
	"github.com/ramjet-io/ramjet/internal/text"
)

const maxCertificatesSize = 16 << 20

type packageFlags struct {
	xpkg.Options
	targets            targetFlags
	push, certificates string
	annotations        []string
}

func packageCommand() *cobra.Command {
	var f packageFlags
	cmd := &cobra.Command{
		Use:   "package [DIR] --out FOLDER",
		Short: "Write a project's Crossplane packages, and push them",
		Long: `Writes one .xpkg file for each member of the provider, and prints its name, digest and file.
It needs no Docker, and no Go toolchain unless the project has hooks.`,
		Example: `  ramjet package --out dist
  ramjet package --out dist --groups ec2,iam --push ghcr.io/acme`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Dir, f.Progress = projectDir(args), cmd.ErrOrStderr()
			return f.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.Out, "out", "o", "", "the `folder` for the packages")
	flags.StringVar(&f.push, "push", "", "push the packages to `REGISTRY/ORGANIZATION`, with Docker's or Podman's credentials")
	flags.StringVar(&f.Registry, "registry", "", "the `REGISTRY/ORGANIZATION` that members pull their config package from (default: that of --push)")
	flags.StringVar(&f.Version, "version", "", "the packages' `tag` (default: the upstream version)")
	flags.StringSliceVar(&f.Groups, "groups", nil, "build only the members with these `groups`, and the config package; . is the root group")
	flags.StringArrayVar(&f.annotations, "annotation", nil, "add `KEY=VALUE` to each package's metadata; repeatable")
	flags.StringVar(&f.certificates, "ca-certificates", "", "a PEM `file` of certificates to trust beside the public ones")
	flags.StringVar(&f.Sysroot, "sysroot", "", "the `folder` with the libraries of dynamically linked programs (default /)")
	flags.StringVar((*string)(&f.Layers), "layers", string(xpkg.AutoLayers), "`where` the large layers go: embed (in each file), share (once, beside them) or auto")
	f.targets.register(cmd)
	completeFolders(cmd, "out", "sysroot")
	completeChoices(cmd, "layers", string(xpkg.AutoLayers), string(xpkg.EmbedLayers), string(xpkg.ShareLayers))
	return cmd
}

// complete fills in and checks all options but the targets, which can take long to get.
func (f *packageFlags) complete() (err error) {
	if f.Out == "" {
		return errors.New("name the folder for the packages with --out")
	}
	if f.push != "" {
		if err := xpkg.CheckRegistry(f.push); err != nil {
			return fmt.Errorf("--push: %w", err)
		}
		f.Registry = cmp.Or(f.Registry, f.push)
	}
	f.Annotations = map[string]string{}
	for _, annotation := range f.annotations {
		key, value, ok := strings.Cut(annotation, "=")
		if !ok || key == "" {
			return fmt.Errorf("--annotation %q is not of the form KEY=VALUE", annotation)
		}
		f.Annotations[key] = value
	}
	if f.certificates != "" {
		if f.Certificates, err = text.ReadFile(f.certificates, maxCertificatesSize); err != nil {
			return fmt.Errorf("--ca-certificates: %w", err)
		}
	}
	return f.Check()
}

func (f *packageFlags) run(cmd *cobra.Command) error {
	if err := f.complete(); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "ramjet-package-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if f.Targets, f.Compiled, err = f.targets.gather(cmd, f.Dir, work); err != nil {
		return err
	}
	packages, err := xpkg.Build(cmd.Context(), f.Options)
	if err != nil {
		return err
	}
	if f.push != "" {
		if err := xpkg.Push(cmd.Context(), f.Out, f.push, packages, f.Progress); err != nil {
			return err
		}
	}
	for _, pkg := range packages {
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s:%s %s %s\n", pkg.Name, pkg.Version, pkg.Digest, pkg.File); err != nil {
			return err
		}
	}
	return nil
}
