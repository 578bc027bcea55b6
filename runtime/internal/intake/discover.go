package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
)

// A Discovery takes resources from a live account. It only reads.
type Discovery struct {
	Options
	// Workspace has one project.
	Workspace *workspace.Workspace
	// Config is the name of the ProviderConfig.
	Config  string
	Queries []*Query
	// Matches must all hold of a listed resource.
	Matches []Match
	// Parallel is how many calls run at once, and Timeout how long one may take.
	Parallel int
	Timeout  time.Duration
	// Progress gets a line for each type. It is not called concurrently.
	Progress func(line string)
}

// A Query asks for the resources of one type.
type Query struct {
	Kind *workspace.Kind
	// IDs are import IDs. Without any, the type is listed.
	IDs []string
	// Filters are the provider's own for listing, as manifest data.
	Filters map[string]any
	// Named says that a person asked for this very type.
	Named bool
}

// A Match holds of a resource whose value at a manifest path fits a pattern.
type Match struct {
	Steps   []string
	Pattern string
}

func (m Match) holds(t *lifecycle.Type, v cty.Value) bool {
	at, err := value.Resolve(t.Body, m.Steps)
	matched := false
	if err == nil {
		value.Leaves(at.Get(v), func(text string) {
			// A star is to cross slashes too.
			ok, _ := path.Match(strings.ReplaceAll(m.Pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
			matched = matched || ok
		})
	}
	return matched
}

// A search is a discovery under way.
type search struct {
	Discovery
	*batch
	settings *manifest.Settings
	lease    *plugin.Lease
	// calls holds a token for each call in progress.
	calls chan struct{}

	mu    sync.Mutex
	found map[string]*found
	done  int
}

// Run finds the resources. A type or id that fails is among the skipped.
func (d Discovery) Run(ctx context.Context) (*Result, error) {
	project := d.Workspace.Projects[0]
	s := &search{Discovery: d, batch: newBatch(d.Options), calls: make(chan struct{}, d.Parallel), found: map[string]*found{}}
	types := map[*workspace.Kind]*lifecycle.Type{}
	var err error
	for _, q := range d.Queries {
		if types[q.Kind], err = q.Kind.Type(); err != nil {
			return nil, err
		}
	}
	for _, m := range d.Matches {
		if !slices.ContainsFunc(d.Queries, func(q *Query) bool { _, err := value.Resolve(types[q.Kind].Body, m.Steps); return err == nil }) {
			return nil, fmt.Errorf("--match: none of the types has the field %s", strings.Join(m.Steps, "."))
		}
	}
	if s.settings, err = d.Workspace.Settings(ctx, project, d.Options.Namespace, &object.NamedRef{Kind: d.ConfigKind, Name: d.Config}); err != nil {
		return nil, err
	}
	if s.lease, err = project.Acquire(ctx, s.settings); err != nil {
		return nil, err
	}
	defer s.lease.Release()

	var group errgroup.Group
	group.SetLimit(d.Parallel)
	for _, q := range d.Queries {
		group.Go(func() error { return s.query(ctx, q, lifecycle.Resource{Type: types[q.Kind], Provider: s.lease}) })
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	slices.SortFunc(s.Skipped, func(a, b Note) int { return strings.Compare(a.Subject, b.Subject) })
	s.wantReferences(types)
	return s.convert(ctx)
}

func (s *search) convert(ctx context.Context) (*Result, error) {
	keys := slices.Sorted(maps.Keys(s.found))
	claims := make([]claim, len(keys))
	for i, key := range keys {
		f := s.found[key]
		claims[i] = claim{group: f.kind.Resource, key: key, label: f.name}
		s.noteGenerated(f.resource.Body, f.object.Value)
	}
	for i, name := range assignNames(claims) {
		f := s.found[keys[i]]
		f.name = name
		if err := s.add(ctx, f); err != nil {
			return nil, fmt.Errorf("%s: %w", f.subject, err)
		}
	}
	return s.finish()
}

func (s *search) skip(subject string, err error, named bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Skipped = append(s.Skipped, Note{subject, s.settings.Secrets.Redact(err.Error())})
	s.Incomplete = s.Incomplete || named
}

// call runs one exchange with the provider, within the limits.
func (s *search) call(ctx context.Context, exchange func(context.Context) error) error {
	s.calls <- struct{}{}
	defer func() { <-s.calls }()
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, errors.New("--timeout has passed"))
	defer cancel()
	return exchange(ctx)
}

func (s *search) query(ctx context.Context, q *Query, r lifecycle.Resource) error {
	var locators []*lifecycle.Locator
	for _, id := range q.IDs {
		locators = append(locators, &lifecycle.Locator{ID: id})
	}
	outcome := ""
	if q.IDs == nil {
		err := s.call(ctx, func(ctx context.Context) (err error) {
			locators, err = r.ListAll(ctx, s.lease, q.Filters)
			return err
		})
		if err != nil {
			s.skip(r.Resource, err, q.Named)
			outcome = ", not covered"
		}
	}
	taken, err := s.taken(ctx, q.Kind, len(locators) > 0)
	if err != nil {
		return err
	}
	var reading errgroup.Group
	reading.SetLimit(s.Parallel)
	for i, l := range locators {
		if i > 0 && i%progressEvery == 0 {
			s.report(fmt.Sprintf("%s: read %d of %d", r.Resource, i, len(locators)))
		}
		reading.Go(func() error {
			if err := s.read(ctx, q, r, l, taken); err != nil {
				s.skip(r.Resource+" "+l.String(), err, q.Named)
			}
			return nil
		})
	}
	err = reading.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done++
	s.Progress(fmt.Sprintf("[%d/%d] %s: %d%s", s.done, len(s.Queries), r.Resource, len(locators), outcome))
	return err
}

const progressEvery = 200

func (s *search) report(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Progress(line)
}

// taken returns the cluster's objects of a kind that use the same ProviderConfig, by external name.
func (s *search) taken(ctx context.Context, kind *workspace.Kind, needed bool) (map[string]string, error) {
	if !needed {
		return nil, nil
	}
	namespace := s.Discovery.Namespace
	objects, err := s.Workspace.List(ctx, kube.Ref{Resource: kind.In(workspace.ScopeOf(namespace)), Namespace: namespace}, "")
	taken := map[string]string{}
	for _, obj := range objects {
		if obj.GetProviderConfigReference().Name == s.Config {
			taken[meta.GetExternalName(obj)] = workspace.Managed{Kind: kind, Object: obj}.String()
		}
	}
	return taken, err
}

func (s *search) read(ctx context.Context, q *Query, r lifecycle.Resource, l *lifecycle.Locator, taken map[string]string) error {
	var obj *lifecycle.Object
	err := s.call(ctx, func(ctx context.Context) (err error) {
		obj, err = r.Find(ctx, l)
		return err
	})
	switch {
	case err != nil:
		return err
	case obj == nil:
		return errors.New("it does not exist")
	case q.IDs == nil && slices.ContainsFunc(s.Matches, func(m Match) bool { return !m.holds(r.Type, obj.Value) }):
		return nil
	}
	f := &found{kind: q.Kind, resource: r, subject: r.Resource + " " + l.String(), config: s.Config, object: obj, settings: s.settings.Public}
	name, err := r.Name(obj, f.settings)
	if err == nil {
		f.instance, err = r.Store(obj)
	}
	if err != nil {
		return err
	}
	if owner := taken[name]; owner != "" && name != "" {
		s.skip(f.subject, fmt.Errorf("the cluster has it as %s", owner), false)
		return nil
	}
	f.name = label(r.Type, obj.Value, name)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found[r.Resource+" "+cmp.Or(name, l.String())+" "+r.Place(obj.Value)] = f
	return nil
}

// label returns what to call a resource's object: its external name, after its own name where that says more.
func label(t *lifecycle.Type, v cty.Value, externalName string) string {
	own := ""
	for _, at := range []value.Path{{"tags", "Name"}, {"name"}} {
		if f := t.Body.Field(at[0]); f != nil && !f.Secret() {
			text, _ := value.Text(at.Get(v))
			own = cmp.Or(text, own)
		}
	}
	if own != "" && (strings.Contains(externalName, own) || strings.HasSuffix(own, "/"+externalName)) {
		return own
	}
	return strings.TrimPrefix(own+"-"+externalName, "-")
}
