package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/generator/xpkg"
	"github.com/ramjet-io/ramjet/runtime"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [DIR]",
		Short: "Run a generated provider's controllers, with no compile step",
		Args:  cobra.MaximumNArgs(1),
	}
	options := runtime.Flags(cmd.Flags())
	install := cmd.Flags().Bool("install-crds", false, "install the project's CRDs first")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := projectDir(args)
		provider, err := runtime.Load(os.DirFS(dir))
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		// A package's image has descriptors only, and a plugin that was checked when it was packed.
		if generator.IsProject(dir) {
			if options.Binary, err = providerBinary(cmd, dir, options.Binary); err != nil {
				return err
			}
			if hooks, _ := xpkg.Hooks(dir); hooks != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "warning: the hooks in %s run only in the compiled provider\n", hooks)
			}
		}
		if *install {
			options.CRDs = os.DirFS(filepath.Join(dir, "package", "crds"))
		}
		return runtime.Run(cmd.Context(), provider, options)
	}
	return cmd
}
