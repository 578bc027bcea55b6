package lock

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/schema"
)

// A field's line is its manifest name, its Terraform type, and then words:
//
//	subnet_ids: subnetIds set(string) required atomic ref=subnetIdsRefs selector=subnetIdsSelector to=aws_subnet

const (
	// omitted stands for the name of a field that manifests do not have.
	omitted     = "(omitted)"
	integerType = "integer"
)

var flags = []struct {
	word string
	of   func(*schema.Field) *bool
}{
	{"required", func(f *schema.Field) *bool { return &f.Required }},
	{"sensitive", func(f *schema.Field) *bool { return &f.Sensitive }},
	{"writeOnly", func(f *schema.Field) *bool { return &f.WriteOnly }},
	{"deprecated", func(f *schema.Field) *bool { return &f.Deprecated }},
	{"single", func(f *schema.Field) *bool { return &f.Single }},
	{"listed", func(f *schema.Field) *bool { return &f.Listed }},
	{"atomic", func(f *schema.Field) *bool { return &f.Atomic }},
	{"statusOnly", func(f *schema.Field) *bool { return &f.NoSpec }},
	{"specOnly", func(f *schema.Field) *bool { return &f.NoStatus }},
}

// choiceWords spells each bit of [model.Choices].
var choiceWords = []string{"group", "kind", "plural", "version", "externalName", "name", "presence", "secret", "shape", "reference"}

func formatChoices(c model.Choices) string {
	var words []string
	for i, word := range choiceWords {
		if c.Has(1 << i) {
			words = append(words, word)
		}
	}
	return strings.Join(words, ",")
}

func parseChoices(text string) (c model.Choices, err error) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		i := slices.Index(choiceWords, word)
		if i < 0 {
			return 0, fmt.Errorf("%q is nothing that can be configured", word)
		}
		c |= 1 << i
	}
	return c, nil
}

// escape keeps a name from holding the dots and spaces that separate names and words.
func escape(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

func appendField(out []byte, f *schema.Field, chose model.Choices) []byte {
	word := func(key, value string) {
		if value != "" {
			out = append(append(append(append(out, ' '), key...), '='), value...)
		}
	}
	out = append(append(out, cmp.Or(f.JSON, omitted)...), ' ')
	out = appendType(out, &f.Type, model.IsInteger(f))
	if !f.Configurable() {
		out = append(out, " readOnly"...)
	}
	for _, flag := range flags {
		if *flag.of(f) {
			out = append(append(out, ' '), flag.word...)
		}
	}
	if f.MinItems > 0 {
		word("min", strconv.Itoa(f.MinItems))
	}
	if f.MaxItems > 0 {
		word("max", strconv.Itoa(f.MaxItems))
	}
	word("as", string(f.As))
	word("secretRef", f.SecretRef)
	if r := f.Reference; r != nil {
		word("ref", r.Ref)
		word("selector", r.Selector)
		word("prefix", escape(r.Prefix))
		for _, t := range r.Targets {
			word("to", strings.TrimSuffix(model.KeyOf(t.Names).String()+"."+t.Path, "."))
		}
	}
	word("configured", formatChoices(chose))
	return out
}

func appendType(out []byte, t *schema.Type, integer bool) []byte {
	switch {
	case t.Elem != nil:
		return append(appendType(append(append(out, t.Kind...), '('), t.Elem, integer), ')')
	case t.Kind == schema.Number && integer:
		return append(out, integerType...)
	default:
		return append(out, t.Kind...)
	}
}

// A line is a field as the lock has it.
type line struct {
	field *schema.Field
	chose model.Choices
	// like is the path of an earlier field with the same fields inside.
	like string
}

func parseField(name, text string) (line, error) {
	words := strings.Fields(text)
	if len(words) < 2 {
		return line{}, fmt.Errorf("%q has no name and type", text)
	}
	f := &schema.Field{Name: name, Optional: true}
	l := line{field: f}
	if words[0] != omitted {
		f.JSON = words[0]
	}
	if err := parseType(f, words[1]); err != nil {
		return l, err
	}
	for _, word := range words[2:] {
		if err := l.parseWord(word); err != nil {
			return l, err
		}
	}
	f.Optional = f.Optional && !f.Required
	return l, checkField(f)
}

func parseType(f *schema.Field, text string) error {
	kinds := strings.Split(strings.TrimRight(text, ")"), "(")
	if len(kinds) > schema.MaxDepth {
		return fmt.Errorf("the type is nested more than %d levels deep", schema.MaxDepth)
	}
	t := &f.Type
	for _, kind := range kinds[:len(kinds)-1] {
		if t.Kind = schema.TypeKind(kind); !t.Kind.Sequence() && t.Kind != schema.Map {
			return fmt.Errorf("%s is not a type", text)
		}
		t.Elem = &schema.Type{}
		t = t.Elem
	}
	switch t.Kind = schema.TypeKind(kinds[len(kinds)-1]); {
	case t.Kind == integerType:
		t.Kind, f.Hints = schema.Number, &schema.Hints{Integer: true}
	case !t.Kind.Scalar() && t.Kind != schema.Object && t.Kind != schema.Tuple && t.Kind != schema.Dynamic:
		return fmt.Errorf("%s is not a type", text)
	}
	return nil
}

func (l *line) parseWord(word string) (err error) {
	f := l.field
	for _, flag := range flags {
		if flag.word == word {
			*flag.of(f) = true
			return nil
		}
	}
	key, value, _ := strings.Cut(word, "=")
	if f.Reference == nil && (key == "ref" || key == "selector" || key == "prefix" || key == "to") {
		f.Reference = &schema.Reference{}
	}
	switch key {
	case "readOnly":
		f.Optional, f.Computed = false, true
	case "min":
		f.MinItems, err = strconv.Atoi(value)
	case "max":
		f.MaxItems, err = strconv.Atoi(value)
	case "as":
		f.As = schema.TypeKind(value)
	case "secretRef":
		f.SecretRef = value
	case "ref":
		f.Reference.Ref = value
	case "selector":
		f.Reference.Selector = value
	case "prefix":
		f.Reference.Prefix, err = url.PathUnescape(value)
	case "to":
		target, path := model.ParseKey(value)
		f.Reference.Targets = append(f.Reference.Targets, schema.Target{Names: schema.Names{Resource: target.Resource, DataSource: target.DataSource}, Path: path})
	case "configured":
		l.chose, err = parseChoices(value)
	case "like":
		l.like = value
	default:
		err = fmt.Errorf("unknown word %q", word)
	}
	return err
}

// checkField refuses what a bad merge or edit could leave, since pinned names go into generated code.
func checkField(f *schema.Field) error {
	names := []string{cmp.Or(f.JSON, "none")}
	if f.SecretRef != "" || f.Secret() && f.InSpec() {
		names = append(names, f.SecretRef)
	}
	if r := f.Reference; r != nil {
		names = append(names, r.Ref, r.Selector)
	}
	for _, name := range names {
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			return fmt.Errorf("%q is not the name of a property", name)
		}
	}
	if f.Single && !f.Kind.Sequence() || f.As != "" && !f.As.Scalar() {
		return errors.New("the shape does not suit the type")
	}
	return nil
}
