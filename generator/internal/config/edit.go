package config

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ramjet-io/ramjet/generator/internal/yamltext"
)

// SetProvider returns the config's text with the provider's settings changed from old to p.
func SetProvider(data []byte, old, p Provider) (_ []byte, err error) {
	for _, s := range []struct{ key, old, value string }{
		{"source", old.Source, p.Source}, {"version", old.Version, p.Version}, {"mirror", old.Mirror, p.Mirror},
		{"binary", old.Binary, p.Binary}, {"schema", old.Schema, p.Schema},
	} {
		if s.value != s.old && err == nil {
			data, err = Set(data, "provider", s.key, s.value)
		}
	}
	// Anchors and merges can tie a setting to others.
	if c, invalid := Parse(data); err != nil || invalid != nil || c.Provider != p {
		return nil, Errorf(0, "cannot rewrite the provider section: write its settings out, without anchors or merges")
	}
	return data, nil
}

// Set returns the config's text with one setting of a top-level section
// changed, or removed if value is empty. Comments and, in block style, all other lines stay.
func Set(data []byte, section, key, value string) ([]byte, error) {
	root, err := document(data)
	if err != nil {
		return nil, err
	}
	edited := editLines(data, root, section, key, value)
	editTree(root, section, key, value)
	if sameContent(edited, root) {
		return edited, nil
	}
	var reprinted bytes.Buffer
	enc := yaml.NewEncoder(&reprinted)
	enc.SetIndent(2)
	if err := errors.Join(enc.Encode(root), enc.Close()); err != nil {
		return nil, err
	}
	return reprinted.Bytes(), nil
}

func sameContent(data []byte, want *yaml.Node) bool {
	got, err := document(data)
	return err == nil && sameNode(got, want)
}

func sameNode(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.Anchor == b.Anchor && slices.EqualFunc(a.Content, b.Content, sameNode)
}

// find returns the index of a mapping's key, or -1.
func find(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// editLines makes the change as if every setting had one line. The caller checks the result.
func editLines(data []byte, root *yaml.Node, section, key, value string) []byte {
	end := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		end = "\r\n"
	}
	lines := strings.Split(strings.TrimSuffix(string(data), end), end)
	setting := func(column int, comment string) []string {
		if value == "" {
			return nil
		}
		return []string{strings.TrimRight(strings.Repeat(" ", column-1)+key+": "+yamltext.Scalar(value)+" "+comment, " ")}
	}
	if i := find(root, section); i < 0 {
		lines = slices.Concat(lines, []string{section + ":"}, setting(3, ""))
	} else if m := root.Content[i+1]; len(m.Content) > 0 && m.Content[len(m.Content)-1].Line <= len(lines) {
		if j := find(m, key); j >= 0 {
			k := m.Content[j]
			lines = slices.Replace(lines, k.Line-1, k.Line, setting(k.Column, m.Content[j+1].LineComment)...)
		} else {
			lines = slices.Insert(lines, m.Content[len(m.Content)-1].Line, setting(m.Content[0].Column, "")...)
		}
	}
	return []byte(strings.Join(lines, end) + end)
}

func editTree(root *yaml.Node, section, key, value string) {
	text := func(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }
	if find(root, section) < 0 {
		root.Content = append(root.Content, text(section), &yaml.Node{})
	}
	m := root.Content[find(root, section)+1]
	if m.Kind != yaml.MappingNode {
		*m = yaml.Node{Kind: yaml.MappingNode}
	}
	switch i := find(m, key); {
	case i >= 0 && value == "":
		m.Content = slices.Delete(m.Content, i, i+2)
	case i >= 0:
		m.Content[i+1] = text(value)
	case value != "":
		m.Content = append(m.Content, text(key), text(value))
	}
}
