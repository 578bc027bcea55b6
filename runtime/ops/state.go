package ops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/runtime/internal/custody"
	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

func stateCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "state",
		Short: "Export, show or give up the state that a cluster holds",
		Long: "Export, show or give up the state that a cluster holds.\n\n" +
			"An OBJECT is KIND/NAME, or KIND for all of them. KIND may be a plural or a Terraform type, and may have a group.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(exportCommand(find), showCommand(find), removeCommand(find), settleCommand(find))
	return cmd
}

// A chooser runs a command on the objects that its arguments and flags select.
type chooser struct {
	*session
	custody.Selection
	// all lets the command run with no objects named.
	all bool
	// wide has it then look everywhere, unless a namespace is given.
	wide bool
}

func newChooser(cmd *cobra.Command, find BinaryFinder, run func(*workspace.Workspace, []workspace.Managed) error) *chooser {
	c, flags := &chooser{session: newClusterSession(cmd, find)}, cmd.Flags()
	flags.StringVarP(&c.Labels, "selector", "l", "", "choose objects by a label `SELECTOR`")
	flags.BoolVarP(&c.Everywhere, "all-namespaces", "A", false, "look in all namespaces and in the cluster scope")
	flags.BoolVar(&c.ClusterScoped, "cluster-scoped", false, "look at cluster-scoped objects")
	cmd.MarkFlagsMutuallyExclusive("namespace", "all-namespaces", "cluster-scoped")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dirs := 0
		for dirs < len(args) && isFolder(args[dirs]) {
			dirs++
		}
		c.Names = args[dirs:]
		c.Everywhere = c.Everywhere || c.wide && len(c.Names) == 0 && c.namespace == ""
		if len(c.Names) == 0 && c.Labels == "" && !c.all {
			return errors.New("name an object as KIND/NAME, or choose some with --selector")
		}
		w, err := c.open(cmd, args[:dirs])
		if err != nil {
			if dirs == 0 && len(args) > 0 {
				err = fmt.Errorf("%w (%s is no folder, so it was taken for an object)", err, args[0])
			}
			return err
		}
		defer w.Projects.Close()
		objects, err := c.Find(cmd.Context(), w)
		if err != nil {
			return err
		}
		return run(w, objects)
	}
	return c
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

func showCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{Use: "show [DIR...] OBJECT...", Short: "Print the stored state of objects, with secrets masked"}
	format := cmd.Flags().StringP("output", "o", "yaml", "the `FORMAT`: yaml or json")
	newChooser(cmd, find, func(w *workspace.Workspace, objects []workspace.Managed) error {
		encode := document.Encode
		if *format == "json" {
			encode = func(data map[string]any) ([]byte, error) { return indentedJSON(data) }
		} else if *format != "yaml" {
			return errors.New("--output must be yaml or json")
		}
		states, err := custody.Show(cmd.Context(), w, objects)
		documents := make([][]byte, len(states))
		for i := 0; i < len(states) && err == nil; i++ {
			documents[i], err = encode(states[i])
		}
		if err != nil {
			return err
		}
		return document.Print(cmd.OutOrStdout(), documents...)
	})
	return cmd
}

type exportFlags struct {
	out, config, merge           string
	flat, manifests, showSecrets bool
}

func exportCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [DIR...] [OBJECT...]",
		Short: "Print a Terraform state file for objects, or the manifests that move them to another cluster",
		Long: "Print a Terraform state file for objects; with none named, for all in the cluster. An imported\n" +
			"resource gets its old address back. It changes nothing, and its output holds secrets.",
		Example: "  ramjet state export --config tf --out tf/terraform.tfstate",
	}
	var f exportFlags
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "write to a `FILE` (mode 0600) in place of standard output")
	flags.StringVar(&f.config, "config", "", "also write matching configuration into a `FOLDER`; implies --flat")
	flags.StringVar(&f.merge, "merge", "", "add the resources to the state in a `FILE`, or - for standard input")
	flags.BoolVar(&f.flat, "flat", false, "address every resource as TYPE.NAME in the root module")
	flags.BoolVar(&f.manifests, "manifests", false, "print the objects with their state and input Secrets as YAML, for another cluster")
	flags.BoolVar(&f.showSecrets, "show-secrets", false, "print even to a terminal")
	for _, other := range []string{"config", "merge", "flat"} {
		cmd.MarkFlagsMutuallyExclusive("manifests", other)
	}
	c := newChooser(cmd, find, func(w *workspace.Workspace, objects []workspace.Managed) error { return f.run(cmd, w, objects) })
	c.all, c.wide = true, true
	return cmd
}

func (f *exportFlags) run(cmd *cobra.Command, w *workspace.Workspace, objects []workspace.Managed) (err error) {
	if f.out == "" && !f.showSecrets && isTerminal(cmd.OutOrStdout()) {
		return errors.New("the output holds secrets: redirect it, or pass --out FILE or --show-secrets")
	}
	switch {
	case !hasContent(f.out):
	case f.manifests:
		return fmt.Errorf("%s exists, and may be the only record of other resources: give --out a new name", f.out)
	case distinct(f.out, f.merge) == nil:
		return fmt.Errorf("%s exists, and may be the only record of other resources: pass --merge %[1]s to add to it", f.out)
	}
	write := func(n int, documents ...[]byte) (err error) {
		if f.out != "" {
			err = document.Save(f.out, document.Private, documents...)
		} else {
			err = document.Print(cmd.OutOrStdout(), documents...)
		}
		if err == nil {
			tell(cmd, "Exported %s. The cluster still manages them: see ramjet state rm.", count(n, "resource"))
		}
		return err
	}
	if f.manifests {
		documents, err := custody.Manifests(cmd.Context(), w, objects)
		if err != nil {
			return err
		}
		return write(len(objects), documents...)
	}

	export := custody.Export{Workspace: w, Flat: f.flat || f.config != "", Config: f.config != ""}
	if f.merge != "" {
		if export.Base, _, err = readState(cmd, f.merge); err != nil {
			return err
		}
	}
	result, err := export.Run(cmd.Context(), objects)
	if err != nil {
		return err
	}
	if err := saveModule(f.config, result.Files); err != nil {
		return err
	}
	for _, name := range result.Skipped {
		tell(cmd, "skipped %s: it has no resource", name)
	}
	return write(result.Count, result.State)
}

func saveModule(dir string, files []custody.File) error {
	for _, file := range files {
		if _, err := os.Lstat(filepath.Join(dir, file.Name)); err == nil {
			return fmt.Errorf("%s has a %s already: give --config a folder without one", dir, file.Name)
		}
	}
	for _, file := range files {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return err
		}
		if err := document.Save(filepath.Join(dir, file.Name), file.Mode, file.Content); err != nil {
			return err
		}
	}
	return nil
}

func removeCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm [DIR...] OBJECT...",
		Short: "Stop managing resources, and delete none of them",
		Long: "Remove objects and their state from the cluster. Their resources and connection Secrets stay.\n" +
			"It first saves a file that `kubectl apply` undoes it with. No controller need be running.",
	}
	flags := cmd.Flags()
	backup := flags.String("backup", "", "the `FILE` (mode 0600) to save the objects and their state in; the default is ramjet-rm-TIME.backup")
	dryRun := flags.Bool("dry-run", false, "only print what would be removed")
	force := flags.Bool("force", false, "also remove an object that is being changed, or that another object controls")
	c := newChooser(cmd, find, func(w *workspace.Workspace, objects []workspace.Managed) error {
		if err := custody.CheckRemovable(objects); err != nil && !*force {
			return err
		}
		var printing sync.Mutex
		report := func(verb string, m workspace.Managed) {
			printing.Lock()
			defer printing.Unlock()
			fmt.Fprintln(cmd.OutOrStdout(), verb, m)
		}
		if *dryRun {
			for _, m := range objects {
				report("would remove", m)
			}
			return nil
		}
		if hasContent(*backup) {
			return fmt.Errorf("nothing was removed: %s exists, and may be the only copy of other state; give --backup a new name", *backup)
		}
		documents, err := custody.Manifests(cmd.Context(), w, objects)
		if *backup == "" {
			*backup = "ramjet-rm-" + strings.Replace(time.Now().UTC().Format("20060102T150405.000"), ".", "", 1) + ".backup"
		}
		if err == nil {
			err = document.Save(*backup, document.Private, documents...)
		}
		if err != nil {
			return fmt.Errorf("nothing was removed: %w", err)
		}
		tell(cmd, "Saved the objects and their state in %s, which holds secrets. To undo: kubectl apply -f %[1]s", *backup)
		return custody.Remove(cmd.Context(), w, objects, *force, func(m workspace.Managed) { report("removed", m) })
	})
	flags.BoolVar(&c.all, "all", false, "remove the objects of every kind")
	return cmd
}

func settleCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "settle [DIR] KIND/NAME (--id ID | --none)",
		Short: "Say what an interrupted create made",
		Long:  "Settle an object whose Synced condition has the reason CreateInterrupted, after looking in the backend.",
	}
	var s custody.Settlement
	cmd.Flags().StringVar(&s.ID, "id", "", "the create made the resource with this `ID`, which the object takes over")
	none := cmd.Flags().Bool("none", false, "the create made nothing, so it may be run again")
	cmd.Flags().BoolVar(&s.Force, "force", false, "check neither that the controller has given up, nor that the id exists")
	newChooser(cmd, find, func(w *workspace.Workspace, objects []workspace.Managed) error {
		if *none == (s.ID != "") {
			return errors.New("pass either --id ID or --none")
		}
		if len(objects) > 1 {
			return fmt.Errorf("that chooses %d objects, and each needs its own look in the backend", len(objects))
		}
		if err := s.Settle(cmd.Context(), w, objects[0]); err != nil {
			return err
		}
		outcome := "it takes over " + s.ID
		if *none {
			outcome = "its create may be run again"
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "settled %s: %s\n", objects[0], outcome)
		return err
	})
	return cmd
}
