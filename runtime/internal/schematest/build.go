// Package schematest builds schemas for tests, from a few words or at random.
package schematest

import (
	"strings"

	"github.com/iancoleman/strcase"

	"github.com/ramjet-io/ramjet/schema"
)

// The types without parts.
var (
	String  = &schema.Type{Kind: schema.String}
	Number  = &schema.Type{Kind: schema.Number}
	Bool    = &schema.Type{Kind: schema.Bool}
	Dynamic = &schema.Type{Kind: schema.Dynamic}
)

// List returns the type of a list.
func List(elem *schema.Type) *schema.Type { return &schema.Type{Kind: schema.List, Elem: elem} }

// Set returns the type of a set.
func Set(elem *schema.Type) *schema.Type { return &schema.Type{Kind: schema.Set, Elem: elem} }

// Map returns the type of a map.
func Map(elem *schema.Type) *schema.Type { return &schema.Type{Kind: schema.Map, Elem: elem} }

// Field returns a published field from its Terraform name followed by traits,
// such as "from_port required". It is optional unless it is required or readonly.
func Field(words string, t *schema.Type) *schema.Field {
	name, traits, _ := strings.Cut(words, " ")
	f := &schema.Field{Name: name, Optional: true, Type: *t}
	f.JSON = strcase.ToLowerCamel(name)
	for trait := range strings.FieldsSeq(traits) {
		switch trait, argument, _ := strings.Cut(trait, "="); trait {
		case "required":
			f.Required, f.Optional = true, false
		case "computed":
			f.Computed = true
		case "readonly":
			f.Computed, f.Optional = true, false
		case "sensitive":
			f.Sensitive = true
		case "writeonly":
			f.WriteOnly = true
		case "block", "group", "nested":
			f.Form = schema.Form(trait)
		case "single":
			f.Single, f.MaxItems = true, 1
		case "listed":
			f.Listed = true
		case "hidden":
			f.JSON = ""
		case "as":
			f.As = schema.TypeKind(argument)
		case "ref":
			f.Reference = &schema.Reference{Ref: f.JSON + "Ref", Selector: f.JSON + "Selector", Targets: make([]schema.Target, 1)}
		default:
			panic("unknown trait " + trait)
		}
	}
	if f.Secret() && f.InSpec() {
		f.SecretRef = f.JSON + "SecretRef"
	}
	return f
}
