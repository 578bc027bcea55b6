package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/conversion"
	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// TimeoutsField is the block in which providers take their own time limits.
const TimeoutsField = "timeouts"

// Desired is the Terraform configuration that a managed resource stands for.
type Desired struct {
	// Config is the configuration for a create.
	Config cty.Value
	// Ignored are the paths that keep their values once the resource exists.
	Ignored []value.Path
	// Incomplete, if set, says why Config lacks values that only a create needs.
	Incomplete error
	// Secrets are the inputs that came from Secrets.
	Secrets value.Secrets
}

// For returns the configuration for a resource whose state is prior.
func (d *Desired) For(body *schema.Type, prior cty.Value) cty.Value {
	config := d.Config
	for _, path := range d.Ignored {
		config = value.Keep(body, config, prior, path)
	}
	if d.Incomplete != nil {
		return cty.UnknownAsNull(config)
	}
	return config
}

// Desired builds an object's configuration from its resolved parameters, which it uses up.
func (b Builder) Desired(ctx context.Context, t *lifecycle.Type, obj *object.Managed, p Parameters) (*Desired, error) {
	if err := conversion.Check(t.Kind, obj.Annotations, p.For, p.Init); err != nil {
		return nil, reason.InvalidSpec.Errorf("%w", err)
	}
	r := &reader{sources: b.Sources, namespace: obj.Namespace}
	if err := b.applyValuesFrom(ctx, r, t.Body, obj, p.For); err != nil {
		return nil, err
	}
	d := &Desired{}
	if len(p.Init) > 0 {
		// A Secret that served to create the resource may be deleted afterwards.
		err := EachField(t.Body, p.Init, func(f *schema.Field, parent map[string]any) error {
			if ref := parent[f.SecretRef]; f.Secret() && ref != nil {
				if _, err := r.secretField(ctx, f, ref); errors.Is(err, errNotReady) {
					d.Incomplete = blame("spec.initProvider", value.At("."+f.SecretRef, err))
					parent[f.JSON] = value.Unknown{}
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		d.Ignored = mergeInit(t.Body, p.For, p.Init, nil)
	}
	decoder := value.Decoder{Secret: func(f *schema.Field, ref any) (any, error) {
		data, err := r.secretField(ctx, f, ref)
		if errors.Is(err, ErrPending) {
			return value.Unknown{}, nil
		}
		return data, err
	}}
	config, err := decoder.Decode(t.Body, t.Cty, p.For)
	if err != nil {
		return nil, blame("spec.forProvider", err)
	}
	if d.Config, err = withImplied(t, obj, config); err != nil {
		return nil, err
	}
	if config.IsWhollyKnown() {
		d.Incomplete = nil
	}

	for i, text := range obj.Lifecycle().IgnoreChanges {
		_, path, err := SpecPath(t.Body, text)
		if err != nil {
			return nil, blame("spec.lifecycle.ignoreChanges["+strconv.Itoa(i)+"]", err)
		}
		d.Ignored = append(d.Ignored, path)
	}
	for _, f := range t.Body.Fields {
		// What the API leaves out is not the manifest's to unset.
		if f.Configurable() && !f.InSpec() && f != t.NameField() && f.Name != TimeoutsField {
			d.Ignored = append(d.Ignored, value.Path{f.Name})
		}
	}
	r.secrets.AddFrom(t.Body, config)
	d.Secrets = r.secrets
	return d, nil
}

// withImplied adds to a configuration what comes from outside forProvider: the name and the time limits.
func withImplied(t *lifecycle.Type, obj *object.Managed, config cty.Value) (cty.Value, error) {
	implied := map[string]any{}
	if f := t.NameField(); f != nil {
		implied[f.Name] = t.ExternalName.FieldValue(cmp.Or(meta.GetExternalName(obj), obj.Name))
	}
	if f := t.Body.Field(TimeoutsField); f != nil && !f.InSpec() && f.Configurable() {
		limits := map[string]any{}
		for _, operation := range f.Innermost().Fields {
			if limit := Timeout(t, obj, operation.Name); limit > 0 {
				limits[operation.Name] = limit.String()
			}
		}
		if len(limits) > 0 {
			implied[f.Name] = limits
		}
	}
	if len(implied) == 0 {
		return config, nil
	}
	decoded, err := value.Decoder{View: value.Terraform}.Decode(t.Body, t.Cty, implied)
	if err != nil {
		return cty.NilVal, blame("metadata", fmt.Errorf("the external name does not fit %w", err))
	}
	attrs := map[string]cty.Value{}
	for name := range implied {
		attrs[name] = decoded.GetAttr(name)
	}
	return value.With(config, attrs), nil
}

// Timeout returns the limit that an object or its kind sets for "create", "read", "update" or "delete", or 0.
func Timeout(t *lifecycle.Type, obj *object.Managed, operation string) time.Duration {
	var own apis.Timeouts
	if limits := obj.Lifecycle().Timeouts; limits != nil {
		own = *limits
	}
	var text string
	switch operation {
	case "create":
		text = cmp.Or(string(own.Create), t.Timeouts.Create)
	case "read":
		text = cmp.Or(string(own.Read), t.Timeouts.Read)
	case "update":
		text = cmp.Or(string(own.Update), t.Timeouts.Update)
	case "delete":
		text = cmp.Or(string(own.Delete), t.Timeouts.Delete)
	}
	// The CRD and the generator have checked the syntax.
	limit, _ := time.ParseDuration(text)
	return limit
}
