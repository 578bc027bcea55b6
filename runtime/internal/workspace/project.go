// Package workspace is what the commands that work on resources have at hand:
// generated projects with their plugins, and objects from files and the cluster.
package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/schema"
)

const maxPlugins = 8

// A Project is one generated provider.
type Project struct {
	Dir        string
	Descriptor *schema.Descriptor
	Kinds      []*Kind
	// Launch starts the provider's plugin, which it finds on first use.
	Launch plugin.Launcher

	resources map[string]*Kind
	pool      *plugin.Pool
}

// A Kind is a managed-resource kind of a project.
type Kind struct {
	*catalog.Kind
	Project *Project
}

// Projects are the providers that one command works with.
type Projects []*Project

// A BinaryFinder returns the path of the plugin of the project in dir.
type BinaryFinder func(ctx context.Context, dir string) (string, error)

// Open loads generated projects. Close them afterwards.
func Open(dirs []string, find BinaryFinder) (Projects, error) {
	var projects Projects
	for _, dir := range dirs {
		c, err := catalog.Load(os.DirFS(dir))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		if i := slices.IndexFunc(projects, func(p *Project) bool { return p.Descriptor.Root == c.Descriptor.Root }); i >= 0 {
			return nil, fmt.Errorf("%s and %s both serve %s", projects[i].Dir, dir, c.Descriptor.Root)
		}
		p := &Project{Dir: dir, Descriptor: c.Descriptor, resources: map[string]*Kind{}}
		for _, k := range c.Kinds {
			kind := &Kind{Kind: k, Project: p}
			if p.Kinds = append(p.Kinds, kind); !k.DataSource {
				p.resources[k.Resource] = kind
			}
		}
		p.Launch = p.launcher(find)
		p.pool = plugin.NewPool(p.Launch, plugin.Limits{Instances: maxPlugins, Idle: time.Hour, Age: time.Hour}, logr.Discard())
		projects = append(projects, p)
	}
	return projects, nil
}

func (p *Project) launcher(find BinaryFinder) plugin.Launcher {
	var once sync.Once
	var err error
	binary := plugin.Binary{Name: p.Descriptor.Name, Log: logr.Discard()}
	return func(ctx context.Context, isolated bool) (plugin.Conn, error) {
		once.Do(func() {
			if binary.Path, err = find(ctx, p.Dir); err == nil && len(p.Kinds) > 0 {
				err = binary.Check(ctx, p.Kinds[0].Resource)
			}
		})
		if err != nil {
			return nil, err
		}
		return binary.Launch(ctx, isolated)
	}
}

// Close stops every plugin.
func (ps Projects) Close() {
	var closing sync.WaitGroup
	for _, p := range ps {
		closing.Go(p.pool.Close)
	}
	closing.Wait()
}

// Resource returns the kind for a Terraform resource type, or nil.
func (p *Project) Resource(name string) *Kind { return p.resources[name] }

// ForSource returns the project for a provider's registry address, or nil. Mirrors
// and forks keep a provider's name and not its host or namespace, so only the name counts.
func (ps Projects) ForSource(source string) *Project {
	for _, p := range ps {
		if name := path.Base(source); name == p.Descriptor.Name || name == path.Base(p.Descriptor.Source) {
			return p
		}
	}
	return nil
}

// ForGroupKind returns the managed-resource kind with an API group and name, or nil.
func (ps Projects) ForGroupKind(gk k8sschema.GroupKind) (*Kind, schema.Scope) {
	for _, p := range ps {
		for _, k := range p.Kinds {
			for _, scope := range schema.Scopes() {
				if k.Kind.Kind == gk.Kind && k.APIGroup(scope) == gk.Group {
					return k, scope
				}
			}
		}
	}
	return nil, schema.Namespaced
}

// Serve reports whether an API group is one of the projects'.
func (ps Projects) Serve(group string) bool {
	return slices.ContainsFunc(ps, func(p *Project) bool {
		return slices.ContainsFunc(p.Kinds, func(k *Kind) bool {
			return group == k.APIGroup(schema.Namespaced) || group == k.APIGroup(schema.Cluster)
		})
	})
}

// Named returns the kind that a person means by a Terraform type, a kind or a plural, with or without a group.
// It reports whether the group is the cluster-scoped one.
func (ps Projects) Named(name string) (kind *Kind, clusterScoped bool, err error) {
	word, group, _ := strings.Cut(strings.ToLower(name), ".")
	var choices []string
	for _, p := range ps {
		for _, k := range p.Kinds {
			named := word == strings.ToLower(k.Kind.Kind) || word == k.Plural || word == k.Resource && !k.DataSource
			if named && slices.Contains([]string{"", k.Group, k.APIGroup(schema.Namespaced), k.APIGroup(schema.Cluster)}, group) {
				kind, choices = k, append(choices, k.Kind.Kind+"."+k.APIGroup(schema.Namespaced))
			}
		}
	}
	switch len(choices) {
	case 0:
		return nil, false, fmt.Errorf("there is no kind or resource type %s in %s", name, ps)
	case 1:
		return kind, group == kind.APIGroup(schema.Cluster), nil
	default:
		return nil, false, fmt.Errorf("%s may be any of %s", name, strings.Join(choices, ", "))
	}
}

func (ps Projects) String() string {
	names := make([]string, len(ps))
	for i, p := range ps {
		names[i] = "provider " + p.Descriptor.Name
	}
	return strings.Join(names, " or ")
}

// ScopeOf returns the scope of the objects in a namespace, or in none.
func ScopeOf(namespace string) schema.Scope {
	if namespace == "" {
		return schema.Cluster
	}
	return schema.Namespaced
}

// APIGroup returns the kind's group in a scope.
func (k *Kind) APIGroup(scope schema.Scope) string {
	return k.Project.Descriptor.APIGroup(scope, k.Group)
}

// In returns the kind's collection in a scope.
func (k *Kind) In(scope schema.Scope) kube.Resource {
	return object.ResourceOf(k.Project.Descriptor, scope, k.Names)
}

// Owner returns an object of the kind as the owner of state.
func (k *Kind) Owner(namespace, name string) state.Owner {
	return state.Owner{Kind: k.Kind.Kind, Ref: kube.Ref{Resource: k.In(ScopeOf(namespace)), Namespace: namespace, Name: name}}
}

// A Managed is a managed resource together with its kind.
type Managed struct {
	Kind   *Kind
	Object *object.Managed
}

// Owner returns where the object is.
func (m Managed) Owner() state.Owner { return m.Kind.Owner(m.Object.Namespace, m.Object.Name) }

func (m Managed) String() string {
	owner := m.Owner()
	return owner.Kind + "." + owner.Group + " " + owner.Ref.String()
}
