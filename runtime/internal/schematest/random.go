package schematest

import (
	"encoding/json"
	"flag"
	"os"
	"strconv"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/ramjet-io/ramjet/schema"
)

// Check tests a property on the same cases in every run. RAPID_SEED and RAPID_CHECKS choose other and more cases.
func Check(t *testing.T, checks int, property func(*rapid.T)) {
	t.Helper()
	for variable, setting := range map[string][2]string{
		"RAPID_SEED":       {"rapid.seed", "1"},
		"RAPID_CHECKS":     {"rapid.checks", strconv.Itoa(checks)},
		"RAPID_NOFAILFILE": {"rapid.nofailfile", "true"},
	} {
		if os.Getenv(variable) == "" {
			if err := flag.Set(setting[0], setting[1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

// Pick draws one of the choices.
func Pick[T any](t *rapid.T, choices ...T) T {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(t, "choice")]
}

// Body draws a resource's type, with every kind of type, form and way of publishing.
func Body(t *rapid.T) *schema.Type { return place{blocks: true}.object(t) }

// A place is where in a schema a type stands, which limits what it may be.
type place struct {
	depth int
	// Terraform gives the elements of a collection one type, so none is dynamic.
	inCollection bool
	// blocks says that blocks may stand here, and plain that only members of an object type may.
	blocks, plain bool
}

const maxDepth = 3

func (p place) object(t *rapid.T) *schema.Type {
	p.depth++
	fields := make([]*schema.Field, rapid.IntRange(1, 4).Draw(t, "fields"))
	for i := range fields {
		fields[i] = p.field(t, "field_"+string(rune('a'+i)))
	}
	return schema.ObjectOf(fields...)
}

func (p place) field(t *rapid.T, words string) *schema.Field {
	form := ""
	if !p.plain && p.depth < maxDepth {
		form = Pick(t, "", "block", "", "nested", "block", "group")
	}
	if form != "" && !p.blocks {
		form = "nested"
	}
	var ty *schema.Type
	if form == "" {
		ty = place{depth: p.depth, inCollection: p.inCollection, plain: true}.attribute(t)
	} else {
		kind := schema.Object
		if form != "group" {
			kind = Pick(t, schema.List, schema.Object, schema.Set, schema.Map)
		}
		ty = place{depth: p.depth, inCollection: p.inCollection || kind != schema.Object, blocks: form != "nested"}.object(t)
		if kind != schema.Object {
			ty = &schema.Type{Kind: kind, Elem: ty}
		}
	}
	words += " " + form
	if form == "" || form == "nested" {
		words += " " + Pick(t, "", "", "", "computed", "readonly", "sensitive")
	}
	if ty.Kind.Sequence() {
		words += " " + Pick(t, "", "", "single")
	} else {
		words += " " + Pick(t, "", "", "", "listed")
	}
	if inner := ty.Innermost().Kind; inner == schema.Number || inner == schema.Bool {
		words += " " + Pick(t, "", "", "as=string")
	}
	return Field(words, ty)
}

func (p place) attribute(t *rapid.T) *schema.Type {
	kinds := []schema.TypeKind{schema.String, schema.Number, schema.Bool}
	if p.depth <= maxDepth {
		kinds = append(kinds, schema.List, schema.Set, schema.Map, schema.Object, schema.Tuple)
	}
	if !p.inCollection {
		kinds = append(kinds, schema.Dynamic)
	}
	ty := &schema.Type{Kind: Pick(t, kinds...)}
	switch {
	case ty.Kind == schema.Object:
		return p.object(t)
	case ty.Kind == schema.Tuple:
		ty.Elems = []*schema.Type{Pick(t, String, Number, List(Bool)), Pick(t, Number, String)}
	case ty.Kind.Sequence() || ty.Kind == schema.Map:
		ty.Elem = place{depth: p.depth + 1, inCollection: true, plain: true}.attribute(t)
	}
	return ty
}

var (
	// Terraform keeps text in normal form C.
	texts = rapid.OneOf(
		rapid.SampledFrom([]string{"", "a", "0", "true", "null", "${var.x}", "%{ if x }", "a.b[0]", " a ", "<&>\u2028"}),
		rapid.Map(rapid.StringN(0, 6, -1), norm.NFC.String),
	)
	// Each number has one spelling here, so that text can be compared.
	numbers = rapid.OneOf(
		rapid.SampledFrom([]string{"0", "1", "0.1", "9007199254740993", "9223372036854775807", "-9223372036854775808", "18446744073709551616"}),
		rapid.StringMatching(`-?[1-9][0-9]{0,60}`),
		rapid.StringMatching(`-?[1-9][0-9]{0,5}\.[0-9]{0,5}[1-9]`),
		rapid.StringMatching(`-?0\.[0-9]{15,40}[137]`),
	)
)

// Text draws a string.
func Text(t *rapid.T) string { return texts.Draw(t, "text") }

// Scalar draws the JSON for a string, number or bool.
func Scalar(t *rapid.T, kind schema.TypeKind) any {
	switch kind {
	case schema.Number:
		return json.Number(numbers.Draw(t, "number"))
	case schema.Bool:
		return rapid.Bool().Draw(t, "bool")
	default:
		return Text(t)
	}
}

// JSON draws any JSON that is not null itself, nested at most depth deep.
func JSON(t *rapid.T, depth int) any {
	kind := Pick(t, schema.String, schema.List, schema.Number, schema.Map, schema.Bool)
	if kind.Scalar() || depth == 0 {
		return Scalar(t, kind)
	}
	list, entries := []any{}, map[string]any{}
	for range Pick(t, 0, 1, 3) {
		var item any
		if Pick(t, true, true, false) {
			item = JSON(t, depth-1)
		}
		list, entries[Text(t)] = append(list, item), item
	}
	if kind == schema.List {
		return list
	}
	return entries
}
