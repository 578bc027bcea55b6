// Package assess works out where a managed resource stands: which external
// resource is its own, in what state, and what would have to change. It reads
// from the provider and writes nothing anywhere, so the controller and
// `ramjet plan` share it.
package assess

import (
	"cmp"
	"context"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

// An Assessment is one look at one managed resource. Call Observe, then Plan.
type Assessment struct {
	Resource lifecycle.Resource
	Builder  manifest.Builder
	Object   *object.Managed
	Settings *manifest.Settings
	Policy   managed.ManagementPoliciesChecker
	// Stored is the resource's state file, or nil.
	Stored *state.File
	// Memo carries what is worth keeping from one assessment of the resource to the next.
	Memo *Memo

	// Current is the external resource, or nil if there is none.
	Current *lifecycle.Object
	// File records Current. It is Stored itself if nothing has changed.
	File *state.File
	// LateInitialized is forProvider with the values of an adopted resource added, or nil.
	LateInitialized map[string]any
	// Secrets holds every secret value seen so far.
	Secrets value.Secrets

	desired    *manifest.Desired
	desiredErr error
	// lookups is the public settings with the data that the import ID needs, once that is read.
	lookups cty.Value
	// sighting is what the search for an interrupted create found, if there was one.
	sighting *sighting
}

// A Memo spares calls to the provider. The zero value is empty.
type Memo struct {
	// file is the state that packed was upgraded from or stored as.
	file   *state.File
	packed lifecycle.Packed
	// valid is the digest of the last configuration that passed validation.
	valid string
}

// Observe finds the external resource and reads it.
func (a *Assessment) Observe(ctx context.Context) error {
	a.Secrets.AddAll(a.Settings.Secrets)
	a.File, a.Resource.Guard = a.Stored, a.confine
	if a.Resource.DataSource {
		return a.readData(ctx)
	}
	name := meta.GetExternalName(a.Object)
	attempt := AttemptOf(a.Object)
	switch {
	case a.Stored != nil && a.repointed(name, attempt):
		return a.adopt(ctx, name)
	case attempt != nil && !attempt.overruled(name) && (a.Stored == nil || a.Stored.Attempt != attempt.ID):
		return a.recover(ctx, attempt)
	case a.Stored != nil:
		return a.resume(ctx, name)
	case name != "":
		return a.adopt(ctx, name)
	case !a.Policy.ShouldCreate():
		return a.adoptByName(ctx)
	default:
		return nil
	}
}

// repointed reports whether a user has changed the external name. The annotation
// also differs from the state while the controller has yet to update it.
func (a *Assessment) repointed(name string, attempt *Attempt) bool {
	if name == "" || name == a.Stored.ExternalName || attempt != nil && name == attempt.ExternalName {
		return false
	}
	record := RecordOf(a.Object)
	return record == nil || name != record.ExternalName
}

// resume reads the resource that the state records. A restore may bring state
// that is older than the object, whose external name then leads to the resource's successor.
func (a *Assessment) resume(ctx context.Context, name string) error {
	if a.Stored.Exists() {
		if err := a.refresh(ctx); err != nil || a.Current != nil {
			return err
		}
	}
	if name == "" || name == a.Stored.ExternalName {
		return nil
	}
	return a.adopt(ctx, name)
}

func (a *Assessment) refresh(ctx context.Context) error {
	prior, err := a.load(ctx)
	if err != nil {
		return err
	}
	a.noteSecrets(prior.Value)
	current, err := a.Resource.Read(ctx, prior)
	if current == nil && err == nil && a.Stored.Renaming != nil {
		return a.followRename(ctx, prior)
	}
	if current == nil {
		return err
	}
	if current == prior && a.Stored.SchemaVersion == a.Resource.Schema.Version {
		a.Current = current
		return nil
	}
	return a.Record(current, *a.Stored)
}

// confine keeps a tenant's plugin from a state that reaches the controller's
// machine. Another configuration may have made it, and the tenant can edit all that it is built from.
func (a *Assessment) confine(state cty.Value) error {
	if a.Settings.Tenant == "" {
		return nil
	}
	return manifest.RefuseClusterOnlyState(a.Resource.Body, state)
}

func (a *Assessment) load(ctx context.Context) (*lifecycle.Object, error) {
	if a.Memo.file == a.Stored {
		return a.Resource.Unpack(a.Memo.packed)
	}
	if err := refuseNewer(a.Stored, a.Resource.Type, a.Builder.Descriptor.Version); err != nil {
		return nil, err
	}
	obj, err := a.Resource.Load(ctx, a.Stored.Instance)
	if err == nil {
		a.Resource.Learn(obj.Value)
		a.Memo.file, a.Memo.packed = a.Stored, obj.Packed
	}
	return obj, err
}

// Record makes obj the current resource, in a file that is otherwise like the given one. Nil records that it is destroyed.
func (a *Assessment) Record(obj *lifecycle.Object, like state.File) error {
	a.Current = obj
	like.Resource, like.ProviderVersion, like.Instance = a.Resource.Resource, a.Builder.Descriptor.Version, state.Instance{}
	if obj == nil {
		a.File = &like
		return nil
	}
	a.noteSecrets(obj.Value)
	like.Echoes = a.echoes(obj.Value, like.Echoes)
	var err error
	if like.Instance, err = a.Resource.Store(obj); err != nil {
		return err
	}
	// The state must be kept even if it cannot be named.
	name, err := a.Resource.Name(obj, a.Settings.Public)
	if a.desired != nil && a.desired.Secrets.Echoed(name) && a.hidden().Echoed(name) {
		name = ""
	}
	// Users may spell a name otherwise than the provider does, so it changes only when the resource is renamed.
	if like.ExternalName == "" || name != "" && a.renamed(name) {
		like.ExternalName = cmp.Or(name, like.ExternalName, a.Object.Name)
	}
	a.File = &like
	a.Memo.file, a.Memo.packed = a.File, obj.Packed
	return err
}

// renamed reports whether the provider's name for the resource is another than when it was last recorded.
func (a *Assessment) renamed(name string) bool {
	if a.Memo.file == nil || a.Memo.file != a.File {
		return false
	}
	before, err := a.Resource.Unpack(a.Memo.packed)
	if err != nil {
		return false
	}
	was, err := a.Resource.Name(before, a.Settings.Public)
	return err == nil && was != name
}

// Amend changes the file that records the current resource.
func (a *Assessment) Amend(change func(*state.File)) {
	next := *a.File
	change(&next)
	if a.Memo.file == a.File {
		a.Memo.file = &next
	}
	a.File = &next
}

// Desired returns the configuration that the object stands for.
func (a *Assessment) Desired(ctx context.Context) (*manifest.Desired, error) {
	if a.desired == nil && a.desiredErr == nil {
		a.desired, a.desiredErr = a.build(ctx, a.Object)
	}
	return a.desired, a.desiredErr
}

func (a *Assessment) build(ctx context.Context, obj *object.Managed) (*manifest.Desired, error) {
	p, err := manifest.ParametersOf(obj)
	if err != nil {
		return nil, err
	}
	// The controller has resolved references already, and written them to the spec.
	if a.Builder.Preview {
		if _, err := a.Builder.ResolveReferences(ctx, a.Resource.Body, obj, p); err != nil {
			return nil, err
		}
	}
	d, err := a.Builder.Desired(ctx, a.Resource.Type, obj, p)
	if err != nil {
		return nil, err
	}
	a.Secrets.AddAll(d.Secrets)
	if a.Settings.Tenant != "" {
		if err := manifest.RefuseClusterOnly(a.Resource.Body, d.Config, "spec.forProvider"); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (a *Assessment) readData(ctx context.Context) error {
	if meta.WasDeleted(a.Object) {
		return nil
	}
	d, err := a.Desired(ctx)
	if err != nil {
		return err
	}
	obj, err := a.Resource.ReadData(ctx, d.Config)
	if obj == nil {
		return err
	}
	return a.Record(obj, state.File{})
}

// Status returns status.atProvider for the current resource. It reports false if
// that cannot be built safely now, because the secret inputs are not all known.
func (a *Assessment) Status(ctx context.Context) (map[string]any, bool) {
	if _, err := a.Desired(ctx); err != nil && a.Object.Status.AtProvider != nil {
		return nil, false
	}
	v := a.Current.Value
	for _, path := range a.privatePaths() {
		v = path.Replace(v, func(old cty.Value) cty.Value { return cty.NullVal(old.Type()) })
	}
	if a.Resource.Body.Field("id") != nil && a.Resource.ID(v) == "" {
		v = value.With(v, map[string]cty.Value{"id": cty.NullVal(v.GetAttr("id").Type())})
	}
	return value.Encoder{View: value.Status, Hide: a.hidden().Echoed}.Object(a.Resource.Body, v), true
}

// names returns the manifest's names for changes, once each.
func (a *Assessment) names(changes []value.Change) []string {
	var names []string
	for _, c := range changes {
		if name := a.Resource.FieldName(c.Path); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
