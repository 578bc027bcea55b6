package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ramjet-io/ramjet/generator/internal/suggest"
)

const (
	// MaxSize is the size of the largest config that is read.
	MaxSize = 8 << 20
	// maxNodes bounds what aliases can expand to.
	maxNodes = 2 << 20
	// MaxErrors is how many mistakes are reported at once.
	MaxErrors = 100
)

// An Error is a mistake at one line of the config.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", File, e.Line, e.Message)
}

// Errorf returns an [Error] at a line.
func Errorf(line int, format string, args ...any) *Error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// A form is the syntax of a string setting, named by its form tag.
type form struct {
	pattern *regexp.Regexp
	want    string
}

var forms = map[string]form{
	"provider": {regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,48}[a-z0-9])?$`), "a provider's name, such as aws"},
	"domain":   {regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)+$`), "a lower-case domain name, such as aws.example.org"},
	"group":    {regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)?$`), "one lower-case DNS label, such as ec2"},
	"kind":     {regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,58}$`), "a name such as SecurityGroup, of at most 59 letters and digits"},
	"plural":   {regexp.MustCompile(`^[a-z][a-z0-9]{0,62}$`), "a name such as securitygroups, of at most 63 letters and digits"},
	"version":  {regexp.MustCompile(`^v[1-9][0-9]{0,3}((alpha|beta)[1-9][0-9]{0,3})?$`), "an API version, such as v1beta1"},
	"property": {regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,127}$`), "a name of letters and digits, such as vpcId"},
	"duration": {regexp.MustCompile(`^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h))+$`), "a duration, such as 90m"},
}

// Conforms reports whether s has the syntax that settings with the given form tag need.
func Conforms(form, s string) bool { return forms[form].pattern.MatchString(s) }

// Parse reads a config from UTF-8 text and reports its mistakes together.
func Parse(data []byte) (*Config, error) {
	root, err := document(data)
	if err != nil {
		return nil, err
	}
	var c Config
	var d decoder
	d.value(root, reflect.ValueOf(&c).Elem(), "the file", "")
	if p := c.Provider; len(d.errs) == 0 && p.Source == "" && p.Binary == "" && p.Schema == "" {
		d.fail(root, "provider needs a source, a binary or a schema")
	}
	if err := errors.Join(d.errs...); err != nil {
		return nil, err
	}
	return &c, nil
}

// document returns the one YAML document of data that is not empty.
func document(data []byte) (*yaml.Node, error) {
	if len(data) > MaxSize {
		return nil, Errorf(0, "the file is larger than %d MiB", MaxSize>>20)
	}
	var root *yaml.Node
	for dec := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, Errorf(0, "the file is empty; ramjet init writes one")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, Errorf(0, "%s%s", strings.TrimPrefix(err.Error(), "yaml: "), syntaxHint(data))
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			return nil, Errorf(doc.Content[0].Line, "a second YAML document starts here; the config is one document")
		default:
			root = doc.Content[0]
		}
	}
}

var syntaxHints = []form{
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown code fence"},
	{regexp.MustCompile(`\x{00a0}`), "the file has a no-break space, which YAML does not take for a space"},
	{regexp.MustCompile(`(?m)^[^#"'\n]*(^|[ \[{,])\*(\W|_|$)`), `a pattern that starts with * needs quotes`},
}

func syntaxHint(data []byte) string {
	for _, h := range syntaxHints {
		if h.pattern.Match(data) {
			return " (" + h.want + ")"
		}
	}
	return ""
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

var textType = reflect.TypeFor[Text]()

// isEntries reports whether t is an instance of [Entries].
func isEntries(t reflect.Type) bool { return t.Kind() == reflect.Slice && t.Elem() != textType }

type decoder struct {
	errs  []error
	nodes int
}

func (d *decoder) fail(n *yaml.Node, format string, args ...any) {
	if len(d.errs) < MaxErrors {
		d.errs = append(d.errs, Errorf(n.Line, format, args...))
	}
}

// follow resolves an alias. It returns nil once the file has expanded too far.
func (d *decoder) follow(n *yaml.Node) *yaml.Node {
	if d.nodes++; d.nodes == maxNodes {
		d.fail(n, "aliases expand the file to more than %d values", maxNodes)
	}
	switch {
	case d.nodes >= maxNodes || len(d.errs) >= MaxErrors:
		return nil
	case n.Kind == yaml.AliasNode:
		return n.Alias
	}
	return n
}

// value decodes n into v, the setting called name.
func (d *decoder) value(n *yaml.Node, v reflect.Value, name string, tag reflect.StructTag) {
	if n = d.follow(n); n == nil || isNull(n) && tag.Get("required") == "" {
		return
	}
	switch t := v.Type(); {
	case t == textType:
		v.Set(reflect.ValueOf(Text{Value: d.text(n, name, tag), Line: n.Line}))
	case t.Kind() == reflect.String:
		v.SetString(d.text(n, name, tag))
	case t.Kind() == reflect.Bool:
		if n.Decode(v.Addr().Interface()) != nil {
			d.fail(n, "%s must be true or false, without quotes", name)
		}
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.value(n, v.Elem(), name, tag)
	case t.Kind() == reflect.Struct:
		d.object(n, v, name)
	case isEntries(t):
		for _, p := range d.pairs(n, name, 0) {
			e := grow(v)
			e.Field(0).Set(reflect.ValueOf(Text{Value: p.key.Value, Line: p.key.Line}))
			d.value(p.value, e.Field(1), p.key.Value, "")
		}
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			d.value(item, grow(v), "an item of "+name, tag+` required:"true"`)
		}
	default: // One item stands for a list of it.
		d.value(n, grow(v), name, tag)
	}
}

// grow appends a zero element to a slice and returns it.
func grow(slice reflect.Value) reflect.Value {
	slice.Set(reflect.Append(slice, reflect.Zero(slice.Type().Elem())))
	return slice.Index(slice.Len() - 1)
}

// text returns a scalar as it was typed, so that version 1.10 is not 1.1.
func (d *decoder) text(n *yaml.Node, name string, tag reflect.StructTag) string {
	enum := tag.Get("enum")
	f, hasForm := forms[tag.Get("form")]
	switch {
	case isNull(n):
		d.fail(n, "%s is empty", name)
	case n.Kind != yaml.ScalarNode:
		d.fail(n, "%s must be text; quote a value that starts with { or [", name)
	case enum != "" && !slices.Contains(strings.Split(enum, ","), n.Value):
		d.fail(n, "%s is %q and must be one of: %s", name, n.Value, strings.ReplaceAll(enum, ",", ", "))
	case hasForm && !f.pattern.MatchString(n.Value):
		d.fail(n, "%s is %q and must be %s", name, n.Value, f.want)
	}
	return n.Value
}

func (d *decoder) object(n *yaml.Node, v reflect.Value, name string) {
	t := v.Type()
	if first := t.Field(0); n.Kind != yaml.MappingNode && first.Tag.Get("short") != "" {
		d.value(n, v.Field(0), name, first.Tag)
		return
	}
	keys := make([]string, t.NumField())
	for i := range keys {
		keys[i] = t.Field(i).Tag.Get("yaml")
	}
	seen := make([]bool, len(keys))
	before := len(d.errs)
	for _, p := range d.pairs(n, name, 0) {
		i := slices.Index(keys, p.key.Value)
		if i >= 0 {
			seen[i] = true
			d.value(p.value, v.Field(i), keys[i], t.Field(i).Tag)
			continue
		}
		hint := suggest.Hint(p.key.Value, slices.Values(keys))
		if hint == "" {
			hint = "; it takes " + strings.Join(keys, ", ")
		}
		d.fail(p.key, "%s has no setting %q%s", name, p.key.Value, hint)
	}
	for i, key := range keys {
		if !seen[i] && t.Field(i).Tag.Get("required") != "" && len(d.errs) == before {
			d.fail(n, "%s needs %s", name, key)
		}
	}
}

type pair struct{ key, value *yaml.Node }

// pairs returns a mapping's own entries, then those that << merges in.
func (d *decoder) pairs(n *yaml.Node, name string, depth int) []pair {
	const maxMergeDepth = 16
	if n = d.follow(n); n == nil {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		d.fail(n, "%s must be a mapping of keys to values", name)
		return nil
	}
	var own, merged []pair
	lines := map[string]int{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := d.follow(n.Content[i]), n.Content[i+1]
		switch {
		case key == nil:
			return nil
		case key.ShortTag() == "!!merge" && depth == maxMergeDepth:
			d.fail(key, "<< is nested more than %d levels deep", maxMergeDepth)
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			for _, item := range value.Content {
				merged = append(merged, d.pairs(item, "<<", depth+1)...)
			}
		case key.ShortTag() == "!!merge":
			merged = append(merged, d.pairs(value, "<<", depth+1)...)
		case key.Kind != yaml.ScalarNode:
			d.fail(key, "the keys of %s must be text", name)
		case lines[key.Value] != 0:
			d.fail(key, "%s is already set at line %d", key.Value, lines[key.Value])
		default:
			lines[key.Value] = key.Line
			own = append(own, pair{key, value})
		}
	}
	for _, p := range merged {
		if lines[p.key.Value] == 0 {
			lines[p.key.Value] = p.key.Line
			own = append(own, p)
		}
	}
	return own
}
