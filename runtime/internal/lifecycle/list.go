package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/wire"
)

// ErrNotListable says that the provider has no ListResource for a type.
var ErrNotListable = errors.New("the provider cannot list it: pass its ids with --id or --ids")

// Filters converts manifest data into the configuration for listing.
func (t *Type) Filters(data map[string]any) (cty.Value, error) {
	if t.List == nil || t.Schema.Identity == nil {
		return cty.NilVal, ErrNotListable
	}
	config, err := value.Decoder{View: value.Whole}.Decode(t.List, t.List.Cty(), data)
	if err != nil {
		return cty.NilVal, fmt.Errorf("filter %w", err)
	}
	var missing []string
	for _, path := range value.Missing(t.List, config) {
		missing = append(missing, path.Name(t.List))
	}
	if missing != nil {
		return cty.NilVal, fmt.Errorf("listing it needs a --filter for %s", strings.Join(missing, ", "))
	}
	return config, nil
}

// ListAll returns how to import each existing resource. Along with an error it returns those listed so far.
func (t *Type) ListAll(ctx context.Context, provider *plugin.Lease, filters map[string]any) ([]*Locator, error) {
	config, err := t.Filters(filters)
	if err != nil {
		return nil, err
	}
	packed, err := msgpack.Marshal(config, t.List.Cty())
	if err != nil {
		return nil, err
	}
	var locators []*Locator
	req := &wire.ListResource_Request{TypeName: t.Resource, Config: &wire.DynamicValue{Msgpack: packed}, Limit: math.MaxInt32}
	err = provider.List(ctx, req, func(event *wire.ListResource_Event) error {
		identity := t.IdentityOf(event.GetIdentity().GetIdentityData().GetMsgpack())
		if err := plugin.ErrorOf(event.GetDiagnostic()); err != nil || identity.IsNull() {
			return err
		}
		l := &Locator{Identity: map[string]string{}}
		for name, v := range identity.AsValueMap() {
			if text, ok := value.Text(v); ok {
				l.Identity[name] = text
			}
		}
		locators = append(locators, l)
		return nil
	})
	return locators, err
}

func (l *Locator) String() string {
	if l.Identity == nil {
		return l.ID
	}
	return spellPairs(l.Identity)
}

// Place spells where a resource lives, which tells apart those of one name.
func (t *Type) Place(attributes cty.Value) string {
	return spellPairs(t.texts(attributes, placeFields))
}

func spellPairs(values map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+values[name])
	}
	return strings.Join(pairs, ",")
}
