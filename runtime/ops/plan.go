package ops

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/preview"
)

// defaultParallel is also Terraform's.
const defaultParallel = 10

func planCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [DIR...] -f FILE",
		Short: "Show what applying manifests would change",
		Long: "Show what applying manifests would change, from the provider's own plan against the current state.\n" +
			"It writes nothing to the cluster or the backend. The exit code is 0 for no changes, 2 for changes, and 1 for an error.",
	}
	s, flags := newClusterSession(cmd, find), cmd.Flags()
	files := flags.StringArrayP("filename", "f", nil, "a `FILE` or folder of manifests, or - for standard input")
	format := flags.StringP("output", "o", "text", "the `FORMAT`: text or json")
	color := flags.String("color", "auto", "`WHEN` to colour the text: auto, always or never")
	offline := flags.Bool("no-cluster", false, "plan against an empty cluster; the files must then have the ProviderConfig")
	parallel := flags.Int("parallel", defaultParallel, "how many resources to plan at once")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(*files) == 0:
			return errors.New("pass the manifests with -f FILE")
		case *format != "text" && *format != "json":
			return errors.New("--output must be text or json")
		case !slices.Contains([]string{"auto", "always", "never"}, *color):
			return errors.New("--color must be auto, always or never")
		case *parallel < 1:
			return errors.New("--parallel must be positive")
		}
		w, err := s.open(cmd, args)
		if err != nil {
			return err
		}
		defer w.Projects.Close()
		if *offline {
			w.Cluster = nil
		}
		objects, err := document.Read(*files, cmd.InOrStdin())
		if err != nil {
			return err
		}
		report, err := preview.Run(cmd.Context(), w, objects, *parallel)
		if err != nil {
			return err
		}
		out := report.Text(*color == "always" || *color == "auto" && os.Getenv("NO_COLOR") == "" && isTerminal(cmd.OutOrStdout()))
		if *format == "json" {
			if out, err = indentedJSON(report); err != nil {
				return err
			}
		}
		if err := document.Print(cmd.OutOrStdout(), out); err != nil {
			return err
		}
		for _, other := range report.Ignored {
			tell(cmd, "ignored %s: it is not of %s", other, w.Projects)
		}
		return verdict(report)
	}
	return cmd
}

func verdict(report *preview.Report) error {
	sum := report.Summary
	if i := slices.IndexFunc(report.Resources, func(r *preview.Resource) bool { return r.Error != "" }); i >= 0 {
		first := report.Resources[i]
		return fmt.Errorf("%s cannot be planned, such as %s %s: %s", count(sum.Failed, "resource"), first.Kind, first.Name, first.Error)
	}
	if sum.Create+sum.Update+sum.Replace > 0 {
		return ErrChanges
	}
	return nil
}

func indentedJSON(v any) ([]byte, error) {
	text, err := json.MarshalIndent(v, "", "  ")
	return append(text, '\n'), err
}
