package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/generator"
)

var reportFormats = map[string]func(*generator.Report) []byte{
	"text": (*generator.Report).Text, "json": (*generator.Report).JSON, "markdown": (*generator.Report).Markdown,
}

func upgradeCommand() *cobra.Command {
	var source sourceFlags
	var project projectFlags
	var dryRun bool
	var format string
	cmd := &cobra.Command{
		Use:   "upgrade [DIR]",
		Short: "Move to another release of the Terraform provider",
		Long: "Upgrade compares the API of another release with the one in ramjet.lock, prints the changes, and regenerates.\n" +
			"Without a flag that names the release, it takes the registry's newest, or reads the project's binary or schema again.\n" +
			"If there are breaking changes that ramjet.yaml does not settle, it changes nothing and exits with 3.",
		Example: "  ramjet upgrade --provider 'hashicorp/aws@~> 6.0' --dry-run",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			render := reportFormats[format]
			if render == nil {
				return fmt.Errorf("--output is %q and must be text, json or markdown", format)
			}
			opts, done, err := project.options(cmd, args)
			if err != nil {
				return err
			}
			target := func(old generator.Provider) (generator.Provider, error) { return source.provider(opts.Dir, old) }
			result, err := generator.Upgrade(cmd.Context(), opts, target, dryRun)
			done()
			if err != nil && !errors.Is(err, generator.ErrBreaking) {
				return err
			}
			printSome(cmd.ErrOrStderr(), "warning: ", result.Warnings)
			_, printErr := cmd.OutOrStdout().Write(render(result.Report))
			switch {
			case err != nil:
				return &exitError{code: exitBreaking, err: err}
			case dryRun:
				fmt.Fprintf(cmd.ErrOrStderr(), "Dry run: %s would change.\n", count(len(result.Written)+len(result.Removed), "file"))
			default:
				summarize(cmd.ErrOrStderr(), result)
			}
			return printErr
		},
	}
	source.register(cmd)
	project.register(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the report and write nothing")
	cmd.Flags().StringVarP(&format, "output", "o", "text", "the report's `FORMAT`: text, json or markdown")
	return cmd
}
