package lifecycle

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// lookupPrefix keeps data sources apart from the settings, whose names have no dot.
const lookupPrefix = "data."

// WithLookups returns settings with the data sources that the kind's import ID
// needs, such as the account of an ARN. Each is read in the resource's own place.
func (r Resource) WithLookups(ctx context.Context, config, settings cty.Value) (cty.Value, error) {
	results := map[string]cty.Value{}
	for name, body := range r.Lookups {
		kind := &schema.Kind{Names: schema.Names{Resource: name, DataSource: true}, Schema: &schema.Resource{Body: body}}
		source := Resource{Type: &Type{Kind: kind, Body: body, Cty: body.Cty()}, Provider: r.Provider}
		place := map[string]cty.Value{}
		for field, text := range r.texts(config, placeFields) {
			if f := body.Field(field); f != nil && f.Configurable() && f.Kind == schema.String {
				place[field] = cty.StringVal(text)
			}
		}
		result, err := source.ReadData(ctx, value.With(value.Blank(body, source.Cty), place))
		if err != nil {
			return cty.NilVal, fmt.Errorf("cannot read data.%s for the import ID: %w", name, err)
		}
		if result != nil {
			results[lookupPrefix+name] = value.WithoutSecrets(body, result.Value)
		}
	}
	if len(results) == 0 {
		return settings, nil
	}
	for name := range settings.Type().AttributeTypes() {
		results[name] = value.Attr(settings, name)
	}
	return cty.ObjectVal(results), nil
}
