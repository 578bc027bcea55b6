// Package docs reads a provider's registry docs for field descriptions,
// examples and the references that those make.
//
// The pages are prose with conventions rather than a format, so reading one
// never fails: what cannot be understood is left out, with a warning at most.
package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/internal/text"
	"github.com/ramjet-io/ramjet/schema"
)

// maxPage is many times the largest real page.
const maxPage = 4 << 20

// A Folder finds the page of each resource type and data source.
type Folder struct {
	files map[naming.Key]string
}

var (
	// roots are where the docs stand, seen from a repository or from a folder on the way to them.
	roots = []string{".", "docs", filepath.Join("website", "docs")}
	// sections are the folders of pages in both layouts, and whether they hold data sources.
	sections = []struct {
		name       string
		dataSource bool
	}{{"resources", false}, {"r", false}, {"data-sources", true}, {"d", true}}

	pageName = regexp.MustCompile(`^([^.]+)(\.html)?\.(md|markdown)$`)
)

// Open indexes the pages in dir that are named after a type of p.
func Open(dir string, p *schema.Provider) (*Folder, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	// A page's name usually leaves out the provider's.
	types := map[naming.Key]string{}
	for dataSource, all := range map[bool]map[string]*schema.Resource{false: p.Resources, true: p.DataSources} {
		for name := range all {
			_, short, _ := strings.Cut(name, "_")
			for _, alias := range []string{short, name} {
				key := naming.Key{Resource: alias, DataSource: dataSource}
				if other, taken := types[key]; !taken || name > other {
					types[key] = name
				}
			}
		}
	}
	f := &Folder{files: map[naming.Key]string{}}
	for _, root := range roots {
		for _, section := range sections {
			folder := filepath.Join(dir, root, section.name)
			entries, _ := os.ReadDir(folder) // Most of the places do not exist.
			for _, e := range entries {
				m := pageName.FindStringSubmatch(e.Name())
				if m == nil {
					continue
				}
				// One page often covers a type's policy, binding and member.
				for _, suffix := range []string{"", "_policy", "_binding", "_member"} {
					name, ok := types[naming.Key{Resource: m[1] + suffix, DataSource: section.dataSource}]
					key := naming.Key{Resource: name, DataSource: section.dataSource}
					if ok && (suffix == "" || f.files[key] == "" && strings.HasSuffix(m[1], "_iam")) {
						f.files[key] = filepath.Join(folder, e.Name())
					}
				}
			}
		}
	}
	return f, nil
}

// Len returns the number of types that have a page.
func (f *Folder) Len() int { return len(f.files) }

// Read returns a type's page, or nil if it has none. With an error, which is
// worth a warning, the page holds what could be read. It is safe for concurrent use.
func (f *Folder) Read(key naming.Key) (*Page, error) {
	file, ok := f.files[key]
	if !ok {
		return nil, nil
	}
	// Reading a pipe or a device might never end.
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", file)
	}
	data, err := text.ReadFile(file, maxPage)
	if err != nil {
		return nil, err
	}
	page, err := Parse(key, string(data))
	if err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return page, err
}
