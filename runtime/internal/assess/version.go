package assess

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ramjet-io/ramjet/runtime/internal/lifecycle"
	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/state"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// refuseNewer fails if a newer provider wrote values that the running one would
// drop. Providers add attributes without raising the schema version.
func refuseNewer(file *state.File, t *lifecycle.Type, running string) error {
	if running == "" || semver.Compare("v"+file.ProviderVersion, "v"+running) <= 0 {
		return nil
	}
	attributes, err := value.ParseJSON(file.Attributes)
	if err != nil {
		return reason.StateUnreadable.Errorf("the state's attributes: %w", err)
	}
	unknown := map[string]bool{}
	findUnknown(t.Body, attributes, unknown)
	if len(unknown) == 0 {
		return nil
	}
	return reason.StateUnreadable.Errorf("the state is from a newer provider, %s, and this one, %s, would lose its %s: run the newer provider again",
		file.ProviderVersion, running, strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
}

func findUnknown(t *schema.Type, data any, unknown map[string]bool) {
	switch in := data.(type) {
	case []any:
		for _, item := range in {
			if t.Elem != nil {
				findUnknown(t.Elem, item, unknown)
			}
		}
	case map[string]any:
		for key, item := range in {
			list, isList := item.([]any)
			if t.Elem != nil {
				findUnknown(t.Elem, item, unknown)
			} else if f := t.Field(key); f != nil {
				findUnknown(&f.Type, item, unknown)
			} else if t.Kind == schema.Object && item != nil && item != "" && (!isList || len(list) > 0) {
				unknown[key] = true
			}
		}
	}
}
