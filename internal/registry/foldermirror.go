package registry

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A folderMirror is a filesystem mirror, in either of Terraform's layouts:
//
//	HOST/NAMESPACE/TYPE/terraform-provider-TYPE_VERSION_PLATFORM.zip
//	HOST/NAMESPACE/TYPE/VERSION/PLATFORM/
type folderMirror struct {
	cache *cache
	root  string
}

func newFolderMirror(c *cache, dir string) (*folderMirror, error) {
	root, err := filepath.Abs(dir)
	return &folderMirror{cache: c, root: root}, err
}

func (m *folderMirror) String() string { return "the mirror " + m.root }

// scan returns the source's packages by version and platform, without their hashes.
func (m *folderMirror) scan(source Source) (map[string]map[string]offer, error) {
	if _, err := os.ReadDir(m.root); err != nil {
		return nil, err
	}
	found := map[string]map[string]offer{}
	add := func(version, platform string, o offer) {
		if _, err := parseVersion(version); err != nil || !platformName.MatchString(platform) {
			return
		}
		if found[version] == nil {
			found[version] = map[string]offer{}
		}
		if _, taken := found[version][platform]; !taken {
			found[version][platform] = o
		}
	}
	var tried []string
	for _, host := range source.hosts() {
		folder := filepath.Join(host, source.Namespace, source.Type)
		tried = append(tried, folder)
		entries, err := os.ReadDir(filepath.Join(m.root, folder))
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		for _, entry := range entries {
			path := filepath.Join(m.root, folder, entry.Name())
			rest := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), "terraform-provider-"+source.Type+"_"), ".zip")
			if version, platform, _ := strings.Cut(rest, "_"); entry.Name() == source.archiveName(version, platform) {
				add(version, platform, offer{archive: path})
				continue
			}
			platforms, _ := os.ReadDir(path) // Other files, such as index.json, may lie beside the versions.
			for _, platform := range platforms {
				add(entry.Name(), platform.Name(), offer{dir: filepath.Join(path, platform.Name())})
			}
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("it has no package under %s", strings.Join(tried, " or "))
	}
	return found, nil
}

func (m *folderMirror) versions(_ context.Context, source Source) ([]string, error) {
	found, err := m.scan(source)
	return slices.Sorted(maps.Keys(found)), err
}

func (m *folderMirror) locate(_ context.Context, source Source, version, platform string) (*offer, error) {
	found, err := m.scan(source)
	if err != nil {
		return nil, err
	}
	if found[version] == nil {
		return nil, fmt.Errorf("it has only the versions %s", list(slices.Sorted(maps.Keys(found))))
	}
	o, ok := found[version][platform]
	if !ok {
		return nil, fmt.Errorf("it has that version only for %s", list(slices.Sorted(maps.Keys(found[version]))))
	}
	o.hashes, o.trust = Hashes{}, "from a local archive"
	for name, other := range found[version] {
		// A package that cannot be read is left out of the lock, and fails when it is wanted.
		if other.archive != "" {
			if sum, err := m.cache.fileSum(other.archive); err == nil {
				o.hashes.add(name, archiveScheme+sum)
			}
		} else if name != platform {
			if pkg, err := m.cache.openPackage(other.dir, source.Type); err == nil {
				o.hashes.add(name, pkg.hashes...)
			}
		}
	}
	return &o, nil
}
