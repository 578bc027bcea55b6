package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// A Record is what the object itself remembers of its resource, in case the state is lost.
type Record struct {
	ExternalName string `json:"externalName"`
	// ID is the provider's id, where that is not the external name.
	ID string `json:"id,omitempty"`
	// Adopted says that the spec has yet to be filled from the resource.
	Adopted bool `json:"adopted,omitempty"`
	// Secrets names the attributes that hold secrets of the provider's making.
	Secrets []string `json:"secrets,omitempty"`
}

// RecordOf returns the object's record, or nil.
func RecordOf(obj *object.Managed) *Record {
	return object.Annotation[Record](obj, object.RecordedAnnotation)
}

// NewRecord returns the record for the current resource.
func (a *Assessment) NewRecord() Record {
	record := Record{ExternalName: a.File.ExternalName, Adopted: a.File.Origin == state.Adopted}
	if id := a.Resource.ID(a.Current.Value); id != record.ExternalName && !a.hidden().Echoed(id) {
		record.ID = id
	}
	for _, f := range a.Resource.Body.Fields {
		given := a.desired != nil && !a.desired.Config.GetAttr(f.Name).IsNull()
		if f.Computed && !given && holdsSecret(f, a.Current.Value.GetAttr(f.Name)) {
			record.Secrets = append(record.Secrets, f.Name)
		}
	}
	return record
}

func holdsSecret(f *schema.Field, v cty.Value) bool {
	holds := f.Sensitive && !value.Empty(v)
	value.VisitSecrets(&f.Type, v, func(value.Path, *schema.Field, cty.Value) { holds = true })
	return holds
}

// adopt finds the resource with an external name, for which there is no state.
func (a *Assessment) adopt(ctx context.Context, name string) error {
	config := value.Blank(a.Resource.Body, a.Resource.Cty)
	if d, err := a.Desired(ctx); err == nil {
		config = cty.UnknownAsNull(value.WithoutSecrets(a.Resource.Body, d.Config))
	} else if !meta.WasDeleted(a.Object) {
		return err
	}
	// An object that another provider's controller created has Crossplane's annotation, but no record.
	record := RecordOf(a.Object)
	known := record != nil && record.ExternalName == name || record == nil && !meta.GetExternalCreateSucceeded(a.Object).IsZero()
	if !known || record == nil {
		record = &Record{Adopted: true}
	}

	if err := a.lookUp(ctx, config); err != nil {
		return err
	}
	l, err := a.Resource.Locate(name, config, a.lookups)
	if err != nil {
		return reason.InvalidSpec.Errorf("%w", err)
	}
	if record.ID != "" && a.Resource.ExternalName.Template == "" && a.Resource.Hooks.ImportID == nil {
		l.ID, l.Identity = record.ID, nil
	}
	var found *lifecycle.Object
	if known {
		found, err = a.rebuild(ctx, l, config, record)
	} else {
		found, err = a.discover(ctx, l, config)
	}
	switch {
	case err != nil:
		return err
	case found == nil && !known:
		return a.notFound(ctx, name)
	case found == nil:
		return nil
	}
	if lost := a.lostSecrets(found, name, record); len(lost) > 0 && !meta.WasDeleted(a.Object) {
		return a.stateLost(lost)
	}
	origin := state.Rebuilt
	if record.Adopted {
		origin = state.Adopted
	}
	a.File = nil
	return a.Record(found, state.File{ExternalName: name, Origin: origin})
}

// lookUp reads, once, the data sources that the import ID depends on.
func (a *Assessment) lookUp(ctx context.Context, config cty.Value) (err error) {
	if a.lookups == cty.NilVal {
		a.lookups, err = a.Resource.WithLookups(ctx, config, a.Settings.Public)
	}
	return err
}

// adoptByName finds the resource that the spec names. An object that may not create one can mean no other.
func (a *Assessment) adoptByName(ctx context.Context) error {
	d, err := a.Desired(ctx)
	if err != nil {
		return err
	}
	if l := a.Resource.Predict(d.Config, a.Settings.Public); l != nil && l.Name != "" && !a.Resource.RepeatableCreate {
		return a.adopt(ctx, strings.TrimPrefix(l.Name, a.Resource.ExternalName.Prefix))
	}
	return nil
}

// discover reads a resource that the object has not had before.
func (a *Assessment) discover(ctx context.Context, l *lifecycle.Locator, config cty.Value) (*lifecycle.Object, error) {
	seen, err := a.look(ctx, l)
	if err != nil {
		return nil, err
	}
	if seen.unsure == nil {
		return seen.found, nil
	}
	// Import may be missing, or want more than the id. Reading made-up state
	// proves something only if the provider adds to it.
	seed, err := a.Resource.Pack(a.withID(config, l.ID), lifecycle.Packed{})
	if err != nil {
		return nil, err
	}
	found, err := a.Resource.Read(ctx, seed)
	switch {
	case err != nil && !lifecycle.Refused(err):
		return nil, err
	case found != nil && !a.Resource.RepeatableCreate && len(a.blankOutputs(found)) < len(a.blankOutputs(seed)):
		return found, nil
	case found == nil && err == nil:
		return nil, nil
	case l.Field != "" && (a.Policy.ShouldCreate() || meta.WasDeleted(a.Object)):
		// The name is the user's choice for a new resource, whose id has another form. A create would clash if it were taken.
		return nil, nil
	default:
		return nil, fmt.Errorf("cannot import %q: %w", l.ID, seen.unsure)
	}
}

// rebuild reads the object's own resource again, from all that is left of its state.
func (a *Assessment) rebuild(ctx context.Context, l *lifecycle.Locator, config cty.Value, record *Record) (*lifecycle.Object, error) {
	body := a.Resource.Body
	stub, err := a.Resource.Import(ctx, l)
	if err != nil && !lifecycle.Refused(err) {
		return nil, err
	}
	imported := stub != nil
	if !imported {
		stub = &lifecycle.Object{Value: a.withID(value.Blank(body, a.Resource.Cty), cmp.Or(record.ID, l.ID))}
	}
	v := value.Overlay(body, stub.Value, config)
	status, _ := value.ParseObject(a.Object.Status.AtProvider)
	if shown, err := (value.Decoder{View: value.Status}).Decode(body, a.Resource.Cty, status); err == nil {
		v = value.Overlay(body, v, shown)
	}
	if ref, ok := a.Object.ConnectionSecret(); ok {
		secret, err := a.Builder.Sources.Secret(ctx, ref.Namespace, ref.Name)
		if err != nil {
			return nil, fmt.Errorf("cannot read the connection Secret: %w", err)
		}
		if secret != nil {
			v = value.FillSecrets(body, v, secret.Data)
		}
	}
	seed, err := a.Resource.Pack(v, stub.Packed)
	if err != nil {
		return nil, err
	}
	a.Secrets.AddFrom(body, v)
	found, err := a.Resource.Read(ctx, seed)
	if found == nil {
		return nil, err
	}
	// A provider with no backend just hands the seed back.
	echoed := a.Resource.RepeatableCreate || found == seed
	if blank := a.blankOutputs(found); echoed && !imported && len(status) == 0 && len(blank) > 0 && !meta.WasDeleted(a.Object) {
		return nil, a.stateLost(blank)
	}
	return found, nil
}

func (a *Assessment) withID(v cty.Value, id string) cty.Value {
	f := a.Resource.Body.Field("id")
	if f == nil {
		return v
	}
	typed, err := value.Decoder{}.Decode(&f.Type, f.Cty(), id)
	if err != nil {
		return v
	}
	return value.With(v, map[string]cty.Value{f.Name: typed})
}

// blankOutputs returns the attributes that only the provider sets, and that are null in obj.
func (a *Assessment) blankOutputs(obj *lifecycle.Object) []string {
	var names []string
	for _, f := range a.Resource.Body.Fields {
		if !f.Configurable() && f.Name != "id" && obj.Value.GetAttr(f.Name).IsNull() {
			names = append(names, f.Name)
		}
	}
	return names
}

// lostSecrets returns the secrets that the resource had, and that did not come back.
func (a *Assessment) lostSecrets(found *lifecycle.Object, name string, record *Record) []string {
	var lost []string
	for _, f := range a.Resource.Body.Fields {
		v := found.Value.GetAttr(f.Name)
		// The import of a random password takes the id for the password.
		text, _ := value.Text(v)
		invented := f.Sensitive && f.Computed && text == name
		if invented || slices.Contains(record.Secrets, f.Name) && !holdsSecret(f, v) {
			lost = append(lost, f.Name)
		}
	}
	return lost
}

func (a *Assessment) stateLost(attributes []string) error {
	return reason.StateLost.Errorf("the state Secret is missing, and the resource's %s cannot be read again. Restore that Secret, "+
		"or the status and the connection Secret. To get new values, delete this object and create it again", strings.Join(attributes, ", "))
}

// notFound decides about an external name that leads nowhere. Creating is safe only
// if the new resource gets that very name: a mistyped id must not make a second one.
func (a *Assessment) notFound(ctx context.Context, name string) error {
	if meta.WasDeleted(a.Object) || !a.Policy.ShouldCreate() || a.Resource.NameField() != nil {
		return nil
	}
	d, err := a.Desired(ctx)
	if err != nil {
		return err
	}
	if l := a.Resource.Predict(d.Config, a.Settings.Public); l != nil && (l.ID == name || l.Name == name) {
		return nil
	}
	return reason.NotFound.Errorf("no %s has the external name %q. Correct the annotation %s, or remove it",
		a.Resource.Resource, name, meta.AnnotationKeyExternalName)
}
