// Package templates holds the scaffolding of a new provider.
package templates

import (
	"bytes"
	"embed"
	"io/fs"
	"strings"
	"text/template"
)

//go:embed all:project
var files embed.FS

// A Project is what the templates know of a provider. Name and the groups are DNS names, so they need no quoting.
type Project struct {
	Name, Group, NamespacedGroup string
}

// Render returns the scaffolding by its paths within a project.
func Render(p Project) (map[string][]byte, error) {
	out := map[string][]byte{}
	err := fs.WalkDir(files, "project", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		// Workflows and the config's own templates use braces.
		t, err := template.New(entry.Name()).Delims("[[", "]]").ParseFS(files, name)
		if err != nil {
			return err
		}
		var buf bytes.Buffer
		err = t.Execute(&buf, p)
		out[strings.TrimSuffix(strings.TrimPrefix(name, "project/"), ".tmpl")] = buf.Bytes()
		return err
	})
	return out, err
}
