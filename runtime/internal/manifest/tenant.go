package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// RefuseClusterOnly fails if a configuration sets a field that a tenant may not. Prefix is where the fields are in the manifest.
func RefuseClusterOnly(t *schema.Type, config cty.Value, prefix string) error {
	var names []string
	value.Visit(t, config, func(path value.Path, f *schema.Field, v cty.Value) bool {
		refused := f.ClusterOnly && !value.Empty(v) && !v.RawEquals(cty.False)
		if f.MaybeFile {
			value.Leaves(v, func(text string) { refused = refused || isLocalFile(text) })
		}
		if refused {
			names = append(names, prefix+"."+path.Name(t))
		}
		return !f.ClusterOnly
	})
	if len(names) == 0 {
		return nil
	}
	return reason.InvalidSpec.Errorf("%s can run commands or use the controller's files or identity, which a namespaced ProviderConfig does not allow: use a ClusterProviderConfig",
		strings.Join(names, ", "))
}

// refuseLocalFiles fails if a setting is the path of one of the controller's
// files. Many settings take "a path or the content", which no schema shows.
func refuseLocalFiles(t *schema.Type, settings cty.Value) error {
	var errs []error
	value.Visit(t, settings, func(path value.Path, f *schema.Field, v cty.Value) bool {
		if f.Innermost().Kind == schema.Object {
			return true
		}
		value.Leaves(v, func(text string) {
			if isLocalFile(text) {
				errs = append(errs, fmt.Errorf("spec.config.%s names one of the controller's files, which a namespaced ProviderConfig cannot use", path.Name(t)))
			}
		})
		return false
	})
	return errors.Join(errs...)
}

func isLocalFile(text string) bool {
	for _, scheme := range []string{"file://", "unix://", "@"} {
		text = strings.TrimPrefix(text, scheme)
	}
	// An isolated plugin works in an empty folder, which is also its home.
	if strings.Contains(text, "../") && !strings.Contains(text, "://") {
		return true
	}
	info, err := os.Stat(text)
	return filepath.IsAbs(text) && err == nil && !info.IsDir()
}
