package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// RefuseClusterOnly fails if a configuration sets a field that a tenant may not. Prefix is where the fields are in the manifest.
func RefuseClusterOnly(t *schema.Type, config cty.Value, prefix string) error {
	return refuse(t, config, prefix, func(f *schema.Field, v cty.Value) bool {
		return f.ClusterOnly && !v.RawEquals(cty.False) || f.MaybeFile && namesLocalFile(v)
	})
}

// RefuseClusterOnlyState is [RefuseClusterOnly] for a resource's state, on which providers
// act when they read and delete. It lets through the defaults that they put there.
func RefuseClusterOnlyState(t *schema.Type, state cty.Value) error {
	return refuse(t, state, "the resource's recorded spec.forProvider", func(f *schema.Field, v cty.Value) bool {
		return f.ClusterOnly && (f.Required || !f.Kind.Scalar() || namesLocalFolder(v)) || (f.ClusterOnly || f.MaybeFile) && namesLocalFile(v)
	})
}

func refuse(t *schema.Type, v cty.Value, prefix string, reaches func(*schema.Field, cty.Value) bool) error {
	var names []string
	value.Visit(t, v, func(path value.Path, f *schema.Field, v cty.Value) bool {
		if !value.Empty(v) && reaches(f, v) {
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
		if namesLocalFile(v) {
			errs = append(errs, fmt.Errorf("spec.config.%s names one of the controller's files, which a namespaced ProviderConfig cannot use", path.Name(t)))
		}
		return false
	})
	return errors.Join(errs...)
}

func namesLocalFile(v cty.Value) (local bool) {
	value.Leaves(v, func(text string) { local = local || isLocalFile(text) })
	return local
}

func namesLocalFolder(v cty.Value) bool {
	text, _ := value.Text(v)
	info, err := os.Stat(text)
	return filepath.IsAbs(text) && err == nil && info.IsDir()
}

func isLocalFile(text string) bool {
	for _, scheme := range []string{"file://", "unix://", "@"} {
		text = strings.TrimPrefix(text, scheme)
	}
	// An isolated plugin works in an empty folder, which is also its home.
	// Providers clean a path before they use it, so one that looks like a URL may climb out too.
	if strings.Contains(text, "../") && !strings.Contains(text, "://") || strings.HasPrefix(filepath.ToSlash(filepath.Clean(strings.TrimPrefix(text, "~/")))+"/", "../") {
		return true
	}
	if !filepath.IsAbs(text) {
		return false
	}
	// A folder may just as well be the path of a URL, but database clients take one for the socket in it.
	if entries, err := os.ReadDir(text); err == nil {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Type()&os.ModeSocket != 0 })
	}
	_, err := os.Stat(text)
	return err == nil
}
