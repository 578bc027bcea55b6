package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet"
	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/internal/progress"
)

// exitBreaking is the exit code for breaking changes that the config does not settle.
const exitBreaking = 3

// projectFlags are those of the commands that write a project.
type projectFlags struct {
	checkout string
}

func (f *projectFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.checkout, "ramjet-source", "", "build against the checkout of Ramjet in `DIR`, not a copy in third_party; saved in ramjet.yaml")
}

// options returns the generator's options, and a function that ends the progress display.
func (f *projectFlags) options(cmd *cobra.Command, args []string) (opts generator.Options, done func(), err error) {
	opts = generator.Options{Dir: projectDir(args), Runtime: ramjet.Source}
	if opts.Checkout, err = generator.ConfigPath(opts.Dir, f.checkout); err != nil {
		return opts, nil, err
	}
	display := progress.Start(cmd.ErrOrStderr())
	opts.Load, opts.Progress = loader{cmd, display}.load, display.Update
	return opts, display.Stop, nil
}

func generateCommand() *cobra.Command {
	var project projectFlags
	var check bool
	cmd := &cobra.Command{
		Use:   "generate [DIR]",
		Short: "Write the provider's Go types, reconcilers, CRDs, examples and docs",
		Long: "Generate writes the files that follow from ramjet.yaml, and pins the API in ramjet.lock. It rewrites only\n" +
			"what differs, removes its own stale files, leaves yours alone, and on an error changes nothing.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, done, err := project.options(cmd, args)
			if err != nil {
				return err
			}
			result, err := generator.Generate(cmd.Context(), opts, check)
			done()
			if result != nil {
				printSome(cmd.ErrOrStderr(), "warning: ", result.Warnings)
			}
			switch out := cmd.OutOrStdout(); {
			case errors.Is(err, generator.ErrBreaking):
				_, _ = out.Write(result.Report.Text())
				return &exitError{code: exitBreaking, err: err}
			case err != nil:
				return err
			case check:
				return checkFresh(out, result)
			default:
				printSome(cmd.ErrOrStderr(), "breaking: ", result.Report.Breaks())
				summarize(out, result)
				return nil
			}
		},
	}
	project.register(cmd)
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if any generated file is stale")
	return cmd
}

func checkFresh(out io.Writer, r *generator.Result) error {
	stale := slices.Concat(r.Written, r.Removed)
	if len(stale) == 0 {
		fmt.Fprintf(out, "All %d files are up to date.\n", r.Files)
		return nil
	}
	printSome(out, "stale: ", stale)
	return fmt.Errorf("%s out of date: run ramjet generate", count(len(stale), "file"))
}

func summarize(out io.Writer, r *generator.Result) {
	d, groups := r.Descriptor, map[string]bool{}
	for _, k := range d.Kinds {
		groups[k.Group] = true
	}
	fmt.Fprintf(out, "%s: %s in %s under %s and %s, with %s.\n", d.Name,
		count(len(d.Kinds), "kind"), count(len(groups), "group"), d.NamespacedRoot, d.Root, count(r.References, "reference"))
	fmt.Fprintf(out, "%s written, %d unchanged, %d removed.\n", count(len(r.Written), "file"), r.Files-len(r.Written), len(r.Removed))
}

// printSome prints the first lines of a list that may be very long.
func printSome(out io.Writer, prefix string, lines []string) {
	const most = 20
	for _, line := range lines[:min(len(lines), most)] {
		fmt.Fprintln(out, prefix+line)
	}
	if len(lines) > most {
		fmt.Fprintf(out, "%sand %d more\n", prefix, len(lines)-most)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
