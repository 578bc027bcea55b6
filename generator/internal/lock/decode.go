package lock

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/schema"
)

// maxFields bounds what the like words of one body can expand to.
const maxFields = 2 << 20

type document struct {
	Format          int       `yaml:"format"`
	Provider        Provider  `yaml:"provider"`
	Group           string    `yaml:"group"`
	NamespacedGroup string    `yaml:"namespacedGroup"`
	Naming          string    `yaml:"naming"`
	SingleLists     bool      `yaml:"singleLists"`
	NoInferences    bool      `yaml:"noInferences"`
	Settings        yaml.Node `yaml:"settings"`
	Kinds           yaml.Node `yaml:"kinds"`
}

type kindEntry struct {
	Group                string                  `yaml:"group"`
	Kind                 string                  `yaml:"kind"`
	Plural               string                  `yaml:"plural"`
	Version              string                  `yaml:"version"`
	ExternalNameField    string                  `yaml:"externalNameField"`
	ExternalNamePrefix   string                  `yaml:"externalNamePrefix"`
	ExternalNameTemplate string                  `yaml:"externalNameTemplate"`
	Deprecated           bool                    `yaml:"deprecated"`
	Configured           string                  `yaml:"configured"`
	Fields               yaml.Node               `yaml:"fields"`
	AlsoServed           map[string]versionEntry `yaml:"alsoServed"`
}

type versionEntry struct {
	Renamed map[string]string `yaml:"renamed"`
	Fields  yaml.Node         `yaml:"fields"`
}

var conflictMarker = regexp.MustCompile(`(?m)^<{7} `)

// Decode reads a lock from UTF-8 text.
func Decode(data []byte) (*Lock, error) {
	var doc document
	err := yaml.Unmarshal(data, &doc)
	if doc.Format > Format {
		return nil, fmt.Errorf("%s has format %d and this ramjet reads format %d: use a newer ramjet", File, doc.Format, Format)
	}
	var l *Lock
	switch {
	case err != nil && conflictMarker.Match(data):
		err = errors.New("it has merge conflict markers")
	case err == nil && (doc.Format != Format || !bytes.HasSuffix(bytes.TrimSpace(data), []byte(lastLine))):
		err = errors.New("it is empty or cut short")
	case err == nil:
		l, err = doc.lock()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; restore it from version control, or delete it to publish a new API", File, err)
	}
	return l, nil
}

// DecodeProvider reads only the release, which is quick however large the API is.
func DecodeProvider(data []byte) (Provider, error) {
	if head, _, found := bytes.Cut(data, []byte("\ngroup:")); found {
		data = slices.Concat(head, []byte("\n"+lastLine))
	}
	l, err := Decode(data)
	if err != nil {
		return Provider{}, err
	}
	return l.Provider, nil
}

func (doc *document) lock() (*Lock, error) {
	if doc.Group == "" && len(doc.Kinds.Content) == 0 {
		return &Lock{Provider: doc.Provider}, nil
	}
	d := &schema.Descriptor{Source: doc.Provider.Source, Version: doc.Provider.Version, Root: doc.Group, NamespacedRoot: doc.NamespacedGroup}
	api := model.New(d)
	api.Style = model.Style{Naming: doc.Naming, SingleLists: doc.SingleLists, NoInferences: doc.NoInferences}
	var err error
	if d.Config, err = decodeBody(api, &doc.Settings); err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(doc.Kinds.Content, 2) {
		k, err := decodeKind(api, pair[0].Value, pair[len(pair)-1])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pair[0].Value, err)
		}
		api.Kinds, d.Kinds = append(api.Kinds, k), append(d.Kinds, k.Names)
	}
	return &Lock{Provider: doc.Provider, API: api}, nil
}

func decodeKind(api *model.API, name string, n *yaml.Node) (*schema.Kind, error) {
	var e kindEntry
	if err := n.Decode(&e); err != nil {
		return nil, err
	}
	for _, name := range [][2]string{{"group", e.Group}, {"kind", e.Kind}, {"plural", e.Plural}, {"version", e.Version}} {
		if !config.Conforms(name[0], name[1]) {
			return nil, fmt.Errorf("line %d: %q is not a %s", n.Line, name[1], name[0])
		}
	}
	key, _ := model.ParseKey(name)
	if _, repeated := api.KindChoices[key]; repeated {
		return nil, fmt.Errorf("line %d: the type appears twice", n.Line)
	}
	k := &schema.Kind{
		Names:        schema.Names{Resource: key.Resource, DataSource: key.DataSource, Group: e.Group, Kind: e.Kind, Plural: e.Plural, Version: e.Version},
		ExternalName: schema.ExternalName{Field: e.ExternalNameField, Prefix: e.ExternalNamePrefix, Template: e.ExternalNameTemplate},
		Schema:       &schema.Resource{Deprecated: e.Deprecated},
	}
	var err error
	if api.KindChoices[key], err = parseChoices(e.Configured); err != nil {
		return nil, err
	}
	if k.Schema.Body, err = decodeBody(api, &e.Fields); err != nil {
		return nil, err
	}
	for _, version := range slices.Sorted(maps.Keys(e.AlsoServed)) {
		served := e.AlsoServed[version]
		v := &schema.Version{Name: version, Renamed: served.Renamed}
		if v.Body, err = decodeBody(api, &served.Fields); err != nil {
			return nil, err
		}
		k.Versions = append(k.Versions, v)
	}
	return k, nil
}

// decodeBody rebuilds an object type. Blocks that are alike share their fields.
func decodeBody(api *model.API, n *yaml.Node) (*schema.Type, error) {
	body := &schema.Type{Kind: schema.Object}
	objects := map[string]*schema.Type{"": body}
	for pair := range slices.Chunk(n.Content, 2) {
		if err := decodeField(api, objects, pair[0].Value, pair[len(pair)-1].Value); err != nil {
			return nil, fmt.Errorf("line %d: %w", pair[0].Line, err)
		}
	}
	left := maxFields
	body.Walk(func(path []*schema.Field) bool {
		if left--; len(path) > schema.MaxDepth {
			left = -1
		}
		return left >= 0
	})
	if left < 0 {
		return nil, fmt.Errorf("line %d: the fields are too many or too deeply nested", n.Line)
	}
	return body, nil
}

func decodeField(api *model.API, objects map[string]*schema.Type, path, text string) error {
	dot := strings.LastIndexByte(path, '.')
	name, err := url.PathUnescape(path[dot+1:])
	if err != nil {
		return err
	}
	parent := objects[path[:max(dot, 0)]]
	if parent == nil || len(parent.Fields) > 0 && parent.Fields[len(parent.Fields)-1].Name >= name {
		return fmt.Errorf("%s is out of order", path)
	}
	l, err := parseField(name, text)
	if err != nil {
		return err
	}
	if l.chose != 0 {
		api.FieldChoices[l.field] = l.chose
	}
	switch inner := l.field.Innermost(); {
	case l.like != "" && objects[l.like] == nil:
		return fmt.Errorf("there is no block %s before it", l.like)
	case l.like != "":
		inner.Fields = objects[l.like].Fields
	case inner.Kind == schema.Object:
		objects[path] = inner
	}
	parent.Fields = append(parent.Fields, l.field)
	return nil
}
