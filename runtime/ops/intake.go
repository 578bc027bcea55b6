package ops

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/intake"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/tfstate"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

// intakeFlags are what import and discover have in common.
type intakeFlags struct {
	intake.Options
	out, secretsOut            string
	clusterScoped, showSecrets bool
}

func newIntakeFlags(cmd *cobra.Command) *intakeFlags {
	f, flags := &intakeFlags{}, cmd.Flags()
	flags.BoolVar(&f.Manage, "manage", false, "let the objects change and delete their resources; without it they only observe")
	flags.BoolVar(&f.Full, "full", false, "also put into the specs the optional values that the provider may have chosen")
	flags.BoolVar(&f.clusterScoped, "cluster-scoped", false, "make cluster-scoped objects")
	flags.StringVar(&f.ConfigKind, "provider-config-kind", object.ClusterConfigKind, "the `KIND` of configuration that namespaced objects use")
	flags.StringVar(&f.out, "out", "", "write to a `FILE` in place of standard output")
	flags.StringVar(&f.secretsOut, "secrets-out", "", "write the Secrets to a `FILE` of their own (mode 0600), so that the rest is safe for Git")
	flags.BoolVar(&f.showSecrets, "show-secrets", false, "print the Secrets even to a terminal")
	cmd.MarkFlagsMutuallyExclusive("cluster-scoped", "namespace")
	return f
}

func (f *intakeFlags) options(w *workspace.Workspace) (intake.Options, error) {
	o := f.Options
	if o.Home = w.Home; !f.clusterScoped {
		o.Namespace = w.Namespace
	}
	if o.ConfigKind != object.ConfigKind && o.ConfigKind != object.ClusterConfigKind {
		return o, fmt.Errorf("--provider-config-kind must be %s or %s", object.ConfigKind, object.ClusterConfigKind)
	}
	return o, distinct(f.out, f.secretsOut)
}

// distinct fails if a command would write over one of its own files.
func distinct(paths ...string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		full, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		if path != "" && path != document.Stdin {
			if seen[full] {
				return fmt.Errorf("%s is given for two different files", path)
			}
			seen[full] = true
		}
	}
	return nil
}

// deliver writes a result, and says what is in it and what is not.
func (f *intakeFlags) deliver(cmd *cobra.Command, verb string, result *intake.Result) error {
	// Secrets go first, so that a controller never sees an object without its state.
	documents, mode := slices.Concat(result.Secrets, result.Manifests), document.Private
	withheld := f.secretsOut == "" && f.out == "" && !f.showSecrets && isTerminal(cmd.OutOrStdout())
	if withheld || f.secretsOut != "" {
		documents, mode = result.Manifests, document.Public
	}
	var err error
	if f.secretsOut != "" {
		err = document.Save(f.secretsOut, document.Private, result.Secrets...)
	}
	if err == nil && f.out != "" {
		err = document.Save(f.out, mode, documents...)
	} else if err == nil {
		err = document.Print(cmd.OutOrStdout(), documents...)
	}
	if err != nil {
		return err
	}

	var report strings.Builder
	for _, note := range result.Skipped {
		fmt.Fprintf(&report, "skipped %s: %s\n", note.Subject, note.Text)
	}
	for _, note := range result.Warnings {
		fmt.Fprintf(&report, "warning: %s: %s\n", note.Subject, note.Text)
	}
	how := "observe-only (see --manage)"
	if f.Manage {
		how = "managed"
	}
	tell(cmd, "%s%s %s, %s; skipped %d.", &report, verb, count(len(result.Manifests), "resource"), how, len(result.Skipped))
	for _, provider := range slices.Sorted(maps.Keys(result.Configs)) {
		tell(cmd, "They use these configurations of provider %s: %s.", provider, strings.Join(slices.Sorted(maps.Keys(result.Configs[provider])), ", "))
	}
	switch secrets := count(len(result.Secrets), "Secret"); {
	case len(result.Secrets) == 0 || f.secretsOut == os.DevNull:
	case withheld:
		tell(cmd, "The %s with their state and keys are not shown: pass --secrets-out FILE, or --show-secrets.", secrets)
	case f.secretsOut != "":
		tell(cmd, "Apply %s first: it has %s. Keep it out of Git.", f.secretsOut, secrets)
	default:
		tell(cmd, "The output has %s. Keep it out of Git, or pass --secrets-out FILE.", secrets)
	}
	if result.Incomplete {
		return errors.New("not all that was asked for could be read")
	}
	return nil
}

func importCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [DIR...] --state FILE",
		Short: "Print manifests for the resources in a Terraform or OpenTofu state",
		Long: "Print manifests for the resources in a Terraform or OpenTofu state, with Secrets that hold their\n" +
			"exact state. Give one project for each provider. It reaches neither a backend nor a cluster.",
		Example: "  tofu state pull | ramjet import --state - --secrets-out secrets.yaml > resources.yaml",
	}
	s, f := newSession(cmd, find), newIntakeFlags(cmd)
	var im intake.Import
	path := cmd.Flags().String("state", "", "the state `FILE`, or - for standard input")
	configs := cmd.Flags().StringArray("provider-config", nil, "the configuration to use: `NAME` for the default provider, or ALIAS=NAME; an alias is otherwise its own name")
	cmd.Flags().StringArrayVar(&im.Targets, "target", nil, "take only the module, resource or instance at an `ADDRESS`")
	cmd.Flags().StringArrayVar(&im.Excludes, "exclude", nil, "leave out the module, resource or instance at an `ADDRESS`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path == "" {
			return errors.New("pass the state with --state FILE, or --state - for standard input")
		}
		w, err := s.open(cmd, args)
		if err != nil {
			return err
		}
		defer w.Projects.Close()
		im.Projects, im.Configs = w.Projects, map[string]string{}
		for _, text := range *configs {
			at := strings.LastIndexByte(text, '=')
			if im.Configs[text[:max(at, 0)]] = text[at+1:]; len(validation.IsDNS1123Subdomain(text[at+1:])) > 0 {
				return fmt.Errorf("--provider-config: %q is not the name of an object", text[at+1:])
			}
		}
		if im.Options, err = f.options(w); err != nil {
			return err
		}
		if err := distinct(*path, f.out, f.secretsOut); err != nil {
			return err
		}
		file, name, err := readState(cmd, *path)
		if err != nil {
			return err
		}
		result, err := im.Run(cmd.Context(), file)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return f.deliver(cmd, "Imported", result)
	}
	return cmd
}

func readState(cmd *cobra.Command, path string) (*tfstate.State, string, error) {
	data, name, err := document.Load(path, cmd.InOrStdin(), tfstate.MaxSize)
	if err != nil {
		return nil, name, err
	}
	file, err := tfstate.Parse(data)
	if err != nil {
		return nil, name, fmt.Errorf("%s: %w", name, err)
	}
	return file, name, nil
}
