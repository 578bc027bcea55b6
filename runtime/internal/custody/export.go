package custody

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/ramjet-io/ramjet/runtime/internal/assess"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/tfstate"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

// terraformVersion is old enough for every release that reads version 4 to take the file.
const terraformVersion = "1.0.0"

// An Export hands resources to Terraform. It reads only the cluster.
type Export struct {
	*workspace.Workspace
	// Base is a state to add the resources to, or nil.
	Base *tfstate.State
	// Flat puts every resource into the root module, whatever address it was imported from.
	Flat bool
	// Config asks for configuration too, and needs Flat.
	Config bool
}

// Exported is a finished export.
type Exported struct {
	State []byte
	Files []File
	Count int
	// Skipped says which objects have nothing to export.
	Skipped []string
}

// An exported is one resource on its way out.
type exported struct {
	workspace.Managed
	file    *state.File
	address tfstate.Address
	origin  tfstate.Origin
	// source is the provider's registry address.
	source string
	// assessment is there only where configuration is wanted.
	assessment *assess.Assessment
}

// Run exports objects. It fails if one may have a resource that its state does not record: Terraform would make a second.
func (e Export) Run(ctx context.Context, objects []workspace.Managed) (*Exported, error) {
	items := make([]*exported, len(objects))
	if err := each(objects, func(i int, m workspace.Managed) (err error) { items[i], err = e.load(ctx, m); return err }); err != nil {
		return nil, err
	}
	out := &Exported{}
	for i, it := range items {
		if it == nil {
			out.Skipped = append(out.Skipped, objects[i].String())
		}
	}
	items = slices.DeleteFunc(items, func(it *exported) bool { return it == nil })
	if out.Count = len(items); out.Count == 0 {
		return nil, errors.New("none of the objects has a resource yet")
	}
	if err := e.place(items); err != nil {
		return nil, err
	}
	nameProviders(items)
	in := newInspector(e.Workspace)
	defer in.close()
	var err error
	if e.Config {
		out.Files, err = configure(ctx, in, items)
	}
	for i := 0; i < len(items) && err == nil; i++ {
		err = items[i].markSecrets(ctx, in)
	}
	if err != nil {
		return nil, err
	}
	file, err := e.assemble(items)
	if err == nil {
		out.State, err = file.Encode()
	}
	return out, err
}

func (e Export) load(ctx context.Context, m workspace.Managed) (*exported, error) {
	if m.Kind.DataSource {
		return nil, nil
	}
	file, secret, err := e.State(ctx, m)
	attempt := assess.AttemptOf(m.Object)
	switch {
	case err != nil:
		return nil, err
	case attempt != nil && (file == nil || file.Attempt != attempt.ID):
		return nil, errors.New("a create is under way or was interrupted: wait for it, or run ramjet state settle")
	case file == nil && (assess.RecordOf(m.Object) != nil || meta.GetExternalName(m.Object) != "" && m.Object.Policy(true).ShouldCreate()):
		return nil, errors.New("it has an external name but no state: let the controller reconcile it, or choose objects without it")
	case !file.Exists():
		return nil, nil
	}
	it := &exported{Managed: m, file: file}
	if text := m.Object.Annotations[tfstate.AddressAnnotation]; text != "" && !e.Flat {
		if it.address, err = tfstate.ParseAddress(text); err == nil && it.address.Type != file.Resource {
			err = fmt.Errorf("%s is no %s", text, file.Resource)
		}
		if err != nil {
			return nil, fmt.Errorf("annotation %s: %w", tfstate.AddressAnnotation, err)
		}
	}
	if origin := object.Annotation[tfstate.Origin](secret, tfstate.OriginAnnotation); origin != nil {
		if provider, err := tfstate.ParseProvider(origin.Provider); err == nil && strings.Contains(provider.Source, "/") {
			it.source = provider.Source
		}
		if it.address.Name != "" {
			it.origin = *origin
		}
	}
	return it, nil
}

// nameProviders gives all of a project's items one source: the one that Terraform knew, where any was imported.
func nameProviders(items []*exported) {
	sources := map[*workspace.Project]string{}
	for _, it := range items {
		sources[it.Kind.Project] = cmp.Or(sources[it.Kind.Project], it.source)
	}
	for _, it := range items {
		it.source = cmp.Or(sources[it.Kind.Project], sourceOf(it.Kind.Project.Descriptor))
		it.origin.Provider = cmp.Or(it.origin.Provider, tfstate.ProviderAddress(it.source, aliasOf(it.Object)))
	}
}

// sourceOf returns the provider's full address. OpenTofu takes Terraform's registry for its own, but not the reverse.
func sourceOf(d *schema.Descriptor) string {
	source := cmp.Or(d.Source, "hashicorp/"+d.Name)
	if strings.Count(source, "/") == 1 {
		return "registry.terraform.io/" + source
	}
	return source
}

// aliasOf returns the provider alias that stands for an object's ProviderConfig.
func aliasOf(obj *object.Managed) string {
	ref := obj.Spec.ProviderConfigRef
	switch {
	case ref != nil && ref.Kind == object.ConfigKind:
		return identifier(obj.Namespace + "_" + ref.Name)
	case ref == nil || ref.Name == object.DefaultConfig:
		return ""
	default:
		return identifier(ref.Name)
	}
}

var notInIdentifier = regexp.MustCompile(`[^\w-]`)

func identifier(name string) string {
	if name = notInIdentifier.ReplaceAllString(name, "_"); name[0] <= '9' {
		return "_" + name
	}
	return name
}

// place gives each item an address of its own.
func (Export) place(items []*exported) error {
	owners, blocks := map[string]*exported{}, map[string]bool{}
	for _, it := range items {
		if it.address.Name == "" {
			continue
		}
		if other := owners[it.address.String()]; other != nil {
			return fmt.Errorf("%s and %s were both imported from %s: export them apart, or pass --flat", other, it, it.address)
		}
		owners[it.address.String()], blocks[it.address.Block()] = it, true
	}
	for _, it := range items {
		if it.address.Name != "" {
			continue
		}
		it.address = tfstate.Address{Mode: tfstate.Managed, Type: it.file.Resource, Name: identifier(it.Object.Name)}
		for n := 1; blocks[it.address.Block()]; n++ {
			it.address.Name = identifier(it.Object.Name + "_" + cmp.Or(it.Object.Namespace, "cluster") + strings.TrimPrefix("_"+strconv.Itoa(n), "_1"))
		}
		blocks[it.address.Block()] = true
	}
	return nil
}

// markSecrets lists the values that Terraform must not show, unless it has said itself which they are.
func (it *exported) markSecrets(ctx context.Context, in *inspector) (err error) {
	if it.origin.Sensitive != nil {
		return nil
	}
	a := it.assessment
	if a == nil {
		if a, err = in.inspect(ctx, it.Managed); err != nil {
			return blame(it.Managed, err)
		}
	}
	body := a.Resource.Body
	paths := manifest.PrivatePaths(body, it.Object)
	value.Visit(body, a.Current.Value, func(path value.Path, f *schema.Field, _ cty.Value) bool {
		if f.Sensitive {
			paths = append(paths, path.UpToSet(body))
		}
		return !f.Secret()
	})
	slices.SortFunc(paths, slices.Compare)
	it.origin.Sensitive, err = tfstate.EncodeSensitive(body, slices.CompactFunc(paths, slices.Equal))
	return err
}

func (e Export) assemble(items []*exported) (*tfstate.State, error) {
	file := e.Base
	if file == nil {
		file = &tfstate.State{Version: tfstate.Version, TerraformVersion: terraformVersion, Lineage: string(uuid.NewUUID())}
	}
	if file.Serial++; file.Outputs == nil {
		file.Outputs = json.RawMessage("{}")
	}
	resources, present := map[string]*tfstate.Resource{}, map[string]*tfstate.Instance{}
	keyless := func(a tfstate.Address) string { a.Key = nil; return a.String() }
	for _, r := range file.Resources {
		for _, in := range r.Instances {
			// The state was checked when it was read.
			address, _ := r.Address(in)
			resources[keyless(address)], present[address.String()+in.Deposed] = r, in
		}
	}
	for _, it := range items {
		a, in := it.address, it.instance()
		r := resources[keyless(a)]
		if r == nil {
			r = &tfstate.Resource{Module: a.Module, Mode: a.Mode, Type: a.Type, Name: a.Name, Provider: it.origin.Provider}
			if tfstate.PerInstance(r.Provider) {
				r.Provider = ""
			}
			file.Resources, resources[keyless(a)] = append(file.Resources, r), r
		}
		if r.Provider == "" {
			in.Provider = it.origin.Provider
		}
		old := present[a.String()]
		if old == nil {
			r.Instances = append(r.Instances, in)
			continue
		}
		if idOf(old) != idOf(in) {
			return nil, fmt.Errorf("%s: the state to merge with has another resource at %s, which would be lost", it, a)
		}
		in.Dependencies, in.SkipDestroy = old.Dependencies, old.SkipDestroy
		*old = *in
	}
	return file, nil
}

func idOf(in *tfstate.Instance) string {
	var attributes struct {
		ID json.RawMessage `json:"id"`
	}
	// A resource without an id cannot be told from another.
	_ = json.Unmarshal(in.Attributes, &attributes)
	id, _ := value.ParseJSON(attributes.ID)
	return fmt.Sprint(id)
}

func (it *exported) instance() *tfstate.Instance {
	f := it.file
	in := &tfstate.Instance{
		SchemaVersion: f.SchemaVersion, Attributes: f.Attributes, Private: f.Private, Identity: f.Identity, IdentityVersion: f.IdentityVersion,
		Sensitive: it.origin.Sensitive, CreateBeforeDestroy: it.origin.CreateBeforeDestroy,
	}
	if it.address.Key != nil {
		// An int or a string always marshals.
		in.IndexKey, _ = json.Marshal(it.address.Key)
	}
	if f.Tainted {
		in.Status = tfstate.Tainted
	}
	return in
}
