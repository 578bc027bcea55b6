package lock

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/generator/internal/yamltext"
	"github.com/ramjet-io/ramjet/schema"
)

const (
	// lastLine shows that the file is whole: a cut one would still be YAML, and pin less.
	lastLine = "complete: true"
	// minShared is the number of fields from which a repeated block is written once.
	minShared = 12
	// maxSimpleKey is under YAML's limit of 1024 characters for a key without "?".
	maxSimpleKey = 1000
)

// Encode returns the text of the lock.
func (l *Lock) Encode() []byte {
	e := &encoder{api: l.API}
	e.out = fmt.Appendf(e.out, "# Written by ramjet, to pin the release and the published API.\n# Commit it, and change it through ramjet.yaml.\nformat: %d\nprovider:\n", Format)
	e.pair("  ", "source", l.Provider.Source)
	e.pair("  ", "version", l.Provider.Version)
	e.pair("  ", "schema", l.Provider.Schema)
	e.section("  ", "hashes", len(l.Provider.Hashes) > 0)
	for _, platform := range slices.Sorted(maps.Keys(l.Provider.Hashes)) {
		e.section("    ", platform, true)
		for _, hash := range l.Provider.Hashes[platform] {
			e.out = fmt.Appendf(e.out, "    - %s\n", yamltext.Scalar(hash))
		}
	}
	if l.API != nil {
		e.published()
	}
	return append(e.out, lastLine+"\n"...)
}

func (e *encoder) published() {
	d, style := e.api.Descriptor, e.api.Style
	e.pair("", "group", d.Root)
	e.pair("", "namespacedGroup", d.NamespacedRoot)
	e.pair("", "naming", style.Naming)
	e.flag("", "singleLists", style.SingleLists)
	e.flag("", "noInferences", style.NoInferences)
	e.fields("", "settings", d.Config)
	e.section("", "kinds", true)
	for _, k := range e.api.Kinds {
		e.kind(k)
	}
}

type encoder struct {
	api *model.API
	out []byte
	// blocks holds the fields of each distinct block of the current body, and
	// firstPaths where each was first written.
	blocks     map[string]*block
	firstPaths map[*block]string
}

// A block is the lines of an object's fields.
type block struct {
	id, size int
	entries  []entry
}

type entry struct {
	name, text string
	inner      *block
}

func (e *encoder) pair(indent, key, value string) {
	if value == "" {
		return
	}
	e.out = append(e.out, indent...)
	if key = yamltext.Scalar(key); len(key) > maxSimpleKey {
		key = "? " + key + "\n" + indent
	}
	e.out = append(append(append(append(e.out, key...), ": "...), yamltext.Scalar(value)...), '\n')
}

func (e *encoder) flag(indent, key string, set bool) {
	if set {
		e.out = fmt.Appendf(e.out, "%s%s: true\n", indent, key)
	}
}

func (e *encoder) section(indent, key string, present bool) {
	if present {
		e.out = fmt.Appendf(e.out, "%s%s:\n", indent, yamltext.Scalar(key))
	}
}

func (e *encoder) kind(k *schema.Kind) {
	const indent = "    "
	key := model.KeyOf(k.Names)
	e.section("  ", key.String(), true)
	e.pair(indent, "group", k.Group)
	e.pair(indent, "kind", k.Kind)
	e.pair(indent, "plural", k.Plural)
	e.pair(indent, "version", k.Version)
	e.pair(indent, "externalNameField", k.ExternalName.Field)
	e.pair(indent, "externalNamePrefix", k.ExternalName.Prefix)
	e.pair(indent, "externalNameTemplate", k.ExternalName.Template)
	e.flag(indent, "deprecated", k.Schema.Deprecated)
	e.pair(indent, "configured", formatChoices(e.api.KindChoices[key]))
	e.fields(indent, "fields", k.Schema.Body)
	e.section(indent, "alsoServed", len(k.Versions) > 0)
	for _, v := range k.Versions {
		const inner = indent + "    "
		e.section(indent+"  ", v.Name, true)
		e.section(inner, "renamed", len(v.Renamed) > 0)
		for _, path := range slices.Sorted(maps.Keys(v.Renamed)) {
			e.pair(inner+"  ", path, v.Renamed[path])
		}
		e.fields(inner, "fields", v.Body)
	}
}

func (e *encoder) fields(indent, key string, body *schema.Type) {
	e.blocks, e.firstPaths = map[string]*block{}, map[*block]string{}
	e.section(indent, key, len(body.Fields) > 0)
	e.write(indent+"  ", "", e.block(body))
}

// block returns the lines of an object's fields, the same value for the same lines.
func (e *encoder) block(object *schema.Type) *block {
	if len(object.Fields) == 0 {
		return nil
	}
	b := &block{size: len(object.Fields), entries: make([]entry, len(object.Fields))}
	var signature []byte
	for i, f := range object.Fields {
		start := len(signature)
		signature = appendField(signature, f, e.api.FieldChoices[f])
		b.entries[i] = entry{name: escape(f.Name), text: string(signature[start:]), inner: e.block(f.Innermost())}
		signature = append(append(append(signature, ' '), b.entries[i].name...), ' ')
		if inner := b.entries[i].inner; inner != nil {
			b.size += inner.size
			signature = strconv.AppendInt(signature, int64(inner.id), 10)
		}
		signature = append(signature, '\n')
	}
	if same := e.blocks[string(signature)]; same != nil {
		return same
	}
	b.id, e.blocks[string(signature)] = len(e.blocks), b
	return b
}

func (e *encoder) write(indent, prefix string, b *block) {
	if b == nil {
		return
	}
	for _, entry := range b.entries {
		path := prefix + entry.name
		if first := e.firstPaths[entry.inner]; first != "" {
			e.pair(indent, path, entry.text+" like="+first)
			continue
		}
		e.pair(indent, path, entry.text)
		e.write(indent, path+".", entry.inner)
		if entry.inner != nil && entry.inner.size >= minShared {
			e.firstPaths[entry.inner] = path
		}
	}
}
