package ops

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/intake"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

const (
	maxIDsSize = 64 << 20
	// maxNamedTypes is how many types that cannot be listed are named in passing.
	maxNamedTypes = 40
)

// queryFlags say which resources to discover.
type queryFlags struct {
	types, ids, filters, matches []string
	idsFile                      string
}

func discoverCommand(find BinaryFinder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discover [DIR]",
		Short: "Print manifests for the resources in a live account",
		Long: "Print manifests for the resources in a live account. It only reads, with the settings of a\n" +
			"ProviderConfig from the cluster or from files. With no --type and no ids it lists every type that can be listed.",
		Example: "  ramjet discover --type aws_vpc,aws_s3_bucket --match 'tags.team=payments'\n  ramjet discover --id postgresql_role=app",
		Args:    cobra.MaximumNArgs(1),
	}
	s, f, flags := newClusterSession(cmd, find), newIntakeFlags(cmd), cmd.Flags()
	var d intake.Discovery
	var q queryFlags
	flags.StringSliceVar(&q.types, "type", nil, "list these `TYPES`: Terraform types, patterns such as aws_iam_*, or kinds")
	flags.StringArrayVar(&q.ids, "id", nil, "import one resource, as `TYPE=ID`")
	flags.StringVar(&q.idsFile, "ids", "", "import the resources in a `FILE` with a type and an id on each line, or - for standard input")
	flags.StringArrayVar(&q.filters, "filter", nil, "set one of the provider's filters for listing, as `[TYPE.]NAME=VALUE`; a list or block is JSON")
	flags.StringArrayVar(&q.matches, "match", nil, "keep only listed resources whose field fits a pattern, as `PATH=PATTERN`")
	flags.StringVar(&d.Config, "provider-config", object.DefaultConfig, "the `NAME` of the configuration to use")
	flags.IntVar(&d.Parallel, "parallel", defaultParallel, "how many calls to make at once")
	flags.DurationVar(&d.Timeout, "timeout", 10*time.Minute, "the limit for listing one type or reading one resource")
	files := flags.StringArrayP("filename", "f", nil, "take the ProviderConfig and its Secrets from a `FILE`, and use no cluster")
	coverage := flags.Bool("list-types", false, "only print which types can be listed, and with which filters")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if d.Parallel < 1 || d.Timeout <= 0 {
			return errors.New("--parallel and --timeout must be positive")
		}
		if d.Workspace, err = s.open(cmd, args); err != nil {
			return err
		}
		defer d.Workspace.Projects.Close()
		if *coverage {
			return printCoverage(cmd, d.Workspace.Projects[0])
		}
		if d.Options, err = f.options(d.Workspace); err != nil {
			return err
		}
		if len(*files) > 0 {
			objects, err := document.Read(*files, cmd.InOrStdin())
			if err != nil {
				return err
			}
			d.Workspace.Add(objects)
			d.Workspace.Cluster = nil
		}
		unlisted, err := q.parse(cmd, &d)
		if err != nil {
			return err
		}
		d.Progress = func(line string) { tell(cmd, "%s", line) }
		result, err := d.Run(cmd.Context())
		if err != nil {
			return err
		}
		if len(unlisted) > 0 {
			tell(cmd, "Not covered: %s", describeUnlisted(unlisted))
		}
		return f.deliver(cmd, "Discovered", result)
	}
	return cmd
}

func describeUnlisted(types []string) string {
	names := strings.Join(types[:min(len(types), maxNamedTypes)], ", ")
	if len(types) > maxNamedTypes {
		names += " and more (see --list-types)"
	}
	return fmt.Sprintf("the provider cannot list %s: %s. Pass their ids with --id or --ids.", count(len(types), "type"), names)
}

func printCoverage(cmd *cobra.Command, p *workspace.Project) error {
	var out strings.Builder
	for _, kind := range p.Kinds {
		t, err := kind.Type()
		if err != nil {
			return err
		}
		how := "by id only"
		if listable(t) {
			var names []string
			for _, f := range t.List.Fields {
				if names = append(names, f.JSON); f.Required {
					names[len(names)-1] += " (required)"
				}
			}
			how = strings.TrimSuffix("listed; filters: "+strings.Join(names, ", "), "; filters: ")
		}
		if !kind.DataSource {
			fmt.Fprintf(&out, "%s\t%s\n", kind.Resource, how)
		}
	}
	return document.Print(cmd.OutOrStdout(), []byte(out.String()))
}

func listable(t *lifecycle.Type) bool {
	_, err := t.Filters(map[string]any{})
	return !errors.Is(err, lifecycle.ErrNotListable)
}

// parse fills in a discovery's queries and matches, and returns the types that it passes over.
func (q queryFlags) parse(cmd *cobra.Command, d *intake.Discovery) (unlisted []string, err error) {
	projects := d.Workspace.Projects
	byID, err := q.byID(cmd, projects)
	if err != nil {
		return nil, err
	}
	if len(q.types) == 0 && len(q.ids) == 0 && q.idsFile == "" {
		q.types = []string{"*"}
	}
	for _, pattern := range q.types {
		kinds, named, err := kindsFor(projects, pattern)
		if err != nil {
			return nil, fmt.Errorf("--type: %w", err)
		}
		for _, kind := range kinds {
			t, err := kind.Type()
			given := func(q *intake.Query) bool { return q.Kind == kind }
			switch {
			case err != nil:
				return nil, err
			case slices.ContainsFunc(d.Queries, given) || !listable(t) && slices.ContainsFunc(byID, given):
			case named || listable(t):
				d.Queries = append(d.Queries, &intake.Query{Kind: kind, Named: named, Filters: map[string]any{}})
			default:
				unlisted = append(unlisted, kind.Resource)
			}
		}
	}
	for _, filter := range q.filters {
		if err := setFilter(d.Queries, filter); err != nil {
			return nil, fmt.Errorf("--filter %s: %w", filter, err)
		}
	}
	for _, match := range q.matches {
		field, pattern, ok := strings.Cut(match, "=")
		steps, err := value.SplitPath(field)
		if _, malformed := path.Match(pattern, ""); !ok || err != nil || malformed != nil {
			return nil, fmt.Errorf("--match %s: a path and a pattern are needed, as in tags.team=pay*", match)
		}
		d.Matches = append(d.Matches, intake.Match{Steps: steps, Pattern: pattern})
	}
	if d.Queries = append(d.Queries, byID...); len(d.Queries) == 0 && unlisted != nil {
		return nil, errors.New(strings.TrimSuffix(describeUnlisted(unlisted), "."))
	}
	return unlisted, nil
}

// kindsFor returns the kinds that a pattern or a name stands for, and whether it is a name.
func kindsFor(projects workspace.Projects, pattern string) ([]*workspace.Kind, bool, error) {
	if !strings.ContainsAny(pattern, "*?[") {
		kind, _, err := projects.Named(pattern)
		return []*workspace.Kind{kind}, true, err
	}
	kinds := slices.DeleteFunc(slices.Clone(projects[0].Kinds), func(k *workspace.Kind) bool {
		// A malformed pattern matches nothing.
		matches, _ := path.Match(pattern, k.Resource)
		return !matches || k.DataSource
	})
	if len(kinds) == 0 {
		return nil, false, fmt.Errorf("no resource type matches %s", pattern)
	}
	return kinds, false, nil
}

func setFilter(queries []*intake.Query, filter string) error {
	key, text, ok := strings.Cut(filter, "=")
	if !ok {
		return errors.New("NAME=VALUE is needed")
	}
	resource, name, typed := strings.Cut(key, ".")
	if !typed {
		name = key
	}
	used := false
	for _, q := range queries {
		t, err := q.Kind.Type()
		if err != nil {
			return err
		}
		if !listable(t) || typed && resource != t.Resource {
			continue
		}
		if f := value.FieldNamed(t.List, name); f != nil {
			q.Filters[f.JSON], used = value.Raw(text), true
			if _, err := (value.Decoder{View: value.Whole}).Decode(t.List, t.List.Cty(), q.Filters); err != nil {
				return err
			}
		}
	}
	if !used {
		return errors.New("none of the listed types has that filter; see --list-types")
	}
	return nil
}

func (q queryFlags) byID(cmd *cobra.Command, projects workspace.Projects) ([]*intake.Query, error) {
	var queries []*intake.Query
	byType := map[string]*intake.Query{}
	add := func(entry string) error {
		at := strings.IndexAny(entry, "= \t")
		if at < 0 || strings.TrimSpace(entry[at+1:]) == "" {
			return errors.New("a type and an id are needed, as in aws_vpc=vpc-0a1b2c")
		}
		word := entry[:at]
		if byType[word] == nil {
			kind, _, err := projects.Named(word)
			if err != nil {
				return err
			}
			byType[word] = &intake.Query{Kind: kind, Named: true}
			queries = append(queries, byType[word])
		}
		byType[word].IDs = append(byType[word].IDs, strings.TrimSpace(entry[at+1:]))
		return nil
	}
	for _, entry := range q.ids {
		if err := add(entry); err != nil {
			return nil, fmt.Errorf("--id %s: %w", entry, err)
		}
	}
	if q.idsFile == "" {
		return queries, nil
	}
	data, name, err := document.Load(q.idsFile, cmd.InOrStdin(), maxIDsSize)
	if err != nil {
		return nil, err
	}
	for n, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if err := add(line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, n+1, err)
		}
	}
	return queries, nil
}
