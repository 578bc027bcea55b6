// Package intake turns existing resources, from a Terraform state or a live
// account, into manifests and the Secrets that go with them.
package intake

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/minimal"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

// Options say what the manifests look like.
type Options struct {
	// Namespace is that of the objects. Empty makes cluster-scoped ones, whose Secrets go to Home.
	Namespace, Home string
	// ConfigKind is the kind of ProviderConfig that namespaced objects use.
	ConfigKind string
	// Manage leaves the objects free to change their resources.
	Manage bool
	// Full keeps the values that a provider may have chosen.
	Full bool
}

// A Result is a finished intake.
type Result struct {
	// Manifests hold nothing secret. Both are YAML documents.
	Manifests, Secrets [][]byte
	// Configs are the names of the ProviderConfigs that the manifests use, by provider.
	Configs map[string]map[string]bool
	// Skipped is what was left out, and Warnings what needs a person.
	Skipped, Warnings []Note
	// Incomplete says that something that was asked for by name is among the skipped.
	Incomplete bool
}

// A Note says something about a resource or a type.
type Note struct{ Subject, Text string }

// A found is an existing resource, decoded.
type found struct {
	kind *workspace.Kind
	// resource may have a provider that is not configured.
	resource lifecycle.Resource
	// subject is what people call it, name what its object is called, and config its ProviderConfig.
	subject, name, config string

	object   *lifecycle.Object
	instance state.Instance
	// settings are the provider's public ones, where known.
	settings cty.Value
	// sensitive are the values that are secret although the schema may not say so.
	sensitive                     []value.Path
	annotations, stateAnnotations map[string]string
	// block is its address as the dependencies of others spell it.
	block        string
	dependencies []string
}

// A batch collects resources that may refer to each other.
type batch struct {
	Options
	Result
	reducer minimal.Reducer
	entries []*entry
	// generated are the secrets that providers made, which other resources may repeat.
	generated map[string]bool
	// exports are the values that references can lead to.
	exports map[export][]*entry
	paths   map[*workspace.Kind][]exportPath
}

func newBatch(o Options) *batch {
	return &batch{
		Options: o, Result: Result{Configs: map[string]map[string]bool{}}, reducer: minimal.Reducer{Full: o.Full},
		generated: map[string]bool{}, exports: map[export][]*entry{}, paths: map[*workspace.Kind][]exportPath{},
	}
}

// An entry is a manifest whose references are not settled yet.
type entry struct {
	kind                *workspace.Kind
	name, config, block string
	dependencies        []string
	annotations         map[string]string
	spec                map[string]any
	links               []*link
	visit               visit
}

func (b *batch) add(ctx context.Context, f *found) error {
	t, v := f.resource.Type, f.object.Value
	private := b.privatePaths(f)
	var secrets value.Secrets
	for _, path := range private {
		value.Leaves(path.Get(v), secrets.Add)
	}
	name, err := t.Name(f.object, f.settings)
	if err != nil {
		return err
	}
	if exposed := secrets.Redact(name) != name; exposed && t.NameField() != nil {
		b.Warnings = append(b.Warnings, Note{f.subject, "its name is marked sensitive, and stands in the manifest as the external name"})
	} else if name == "" || exposed {
		name = f.name
	}

	reduced := b.reducer.Reduce(ctx, f.resource, v)
	if reduced.Problem != nil {
		secrets.AddFrom(t.Body, v)
		b.Warnings = append(b.Warnings, Note{f.subject, "complete its manifest before it is managed: " + secrets.Redact(reduced.Problem.Error())})
	}
	e := &entry{
		kind: f.kind, name: f.name, config: f.config, block: f.block, dependencies: f.dependencies,
		annotations: map[string]string{meta.AnnotationKeyExternalName: name},
	}
	maps.Copy(e.annotations, f.annotations)
	in := &inputs{Options: b.Options, owner: e}
	e.spec = b.spec(e, t, v)
	in.fill(e.spec, t.Body, reduced, private)
	if err := b.addSecrets(f, name, in); err != nil {
		return err
	}
	b.noteLinks(e, t)
	if len(private) == 0 || name != f.name {
		b.noteExports(e, t, v, private)
	}
	b.entries = append(b.entries, e)

	provider := f.kind.Project.Descriptor.Name
	if b.Configs[provider] == nil {
		b.Configs[provider] = map[string]bool{}
	}
	b.Configs[provider][f.config] = true
	return nil
}

// spec returns all of a spec but its parameters.
func (b *batch) spec(e *entry, t *lifecycle.Type, v cty.Value) map[string]any {
	spec := map[string]any{}
	if !b.Manage {
		spec["managementPolicies"] = []any{"Observe"}
	}
	switch {
	case b.Namespace == "" && e.config != object.DefaultConfig:
		spec["providerConfigRef"] = map[string]any{"name": e.config}
	case b.Namespace != "" && (e.config != object.DefaultConfig || b.ConfigKind != object.ClusterConfigKind):
		spec["providerConfigRef"] = map[string]any{"kind": b.ConfigKind, "name": e.config}
	}
	if len(outputs(t.Body, v)) > 0 {
		spec["writeConnectionSecretToRef"] = b.secretRef(e.secretName("connection"))
	}
	limits := map[string]any{}
	if f := t.Body.Field(manifest.TimeoutsField); f != nil && !f.InSpec() {
		for _, operation := range []string{"create", "read", "update", "delete"} {
			text, _ := value.Text(value.Path{f.Name, operation}.Get(v))
			if limit, _ := time.ParseDuration(text); limit >= time.Second {
				limits[operation] = limit.String()
			}
		}
	}
	if len(limits) > 0 {
		spec["lifecycle"] = map[string]any{"timeouts": limits}
	}
	return spec
}

func (b *batch) addSecrets(f *found, externalName string, in *inputs) error {
	// Adopted state has the controller fill in whatever the spec would otherwise change.
	file := state.File{Resource: f.kind.Resource, ExternalName: externalName, Instance: f.instance, Origin: state.Adopted}
	data, err := file.Encode()
	if err != nil {
		return err
	}
	secret := f.kind.Owner(b.Namespace, f.name).NewSecret(f.kind.Project.Descriptor.Name, b.Home, data)
	maps.Copy(secret.Annotations, f.stateAnnotations)
	for _, s := range append(in.secrets, secret) {
		text, err := document.EncodeSecret(s)
		if err != nil {
			return err
		}
		b.Secrets = append(b.Secrets, text)
	}
	return nil
}

func (b *batch) finish() (*Result, error) {
	b.link()
	scope := workspace.ScopeOf(b.Namespace)
	for _, e := range b.entries {
		metadata := map[string]any{"name": e.name, "annotations": e.annotations}
		if scope == schema.Namespaced {
			metadata["namespace"] = b.Namespace
		}
		text, err := document.Encode(map[string]any{
			"apiVersion": e.kind.In(scope).GroupVersion().String(), "kind": e.kind.Kind.Kind, "metadata": metadata, "spec": e.spec,
		})
		if err != nil {
			return nil, err
		}
		b.Manifests, e.spec = append(b.Manifests, text), nil
	}
	return &b.Result, nil
}

func (o Options) secretNamespace() string { return cmp.Or(o.Namespace, o.Home) }

func (o Options) secretRef(name string) map[string]any {
	if o.Namespace == "" {
		return map[string]any{"name": name, "namespace": o.Home}
	}
	return map[string]any{"name": name}
}
