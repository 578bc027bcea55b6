package config

import (
	"encoding/json"
	"reflect"
	"strings"
)

// SchemaFile is the name of the config's JSON Schema within a project.
const SchemaFile = "ramjet.schema.json"

type jsonSchema struct {
	Dialect     string                 `json:"$schema,omitempty"`
	Comment     string                 `json:"$comment,omitempty"`
	Ref         string                 `json:"$ref,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        []string               `json:"type,omitempty"`
	Enum        []string               `json:"enum,omitempty"`
	Pattern     string                 `json:"pattern,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	AnyOf       []*jsonSchema          `json:"anyOf,omitempty"`
	Required    []string               `json:"required,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Additional  any                    `json:"additionalProperties,omitempty"` // A schema, or false.
	Defs        map[string]*jsonSchema `json:"$defs,omitempty"`
}

// JSONSchema returns the JSON Schema of the config, with the given $comment.
func JSONSchema(comment string) ([]byte, error) {
	defs := definitions{}
	root := defs.object(reflect.TypeFor[Config]())
	root.Dialect, root.Comment, root.Defs = "https://json-schema.org/draft/2020-12/schema", comment, defs
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

type definitions map[string]*jsonSchema

func (defs definitions) of(t reflect.Type, tag reflect.StructTag) *jsonSchema {
	switch {
	case t == textType || t.Kind() == reflect.String:
		s := &jsonSchema{Type: []string{"string"}}
		if enum := tag.Get("enum"); enum != "" {
			s.Enum = strings.Split(enum, ",")
		}
		if f, ok := forms[tag.Get("form")]; ok {
			s.Pattern = f.pattern.String()
		}
		return s
	case t.Kind() == reflect.Bool:
		return &jsonSchema{Type: []string{"boolean"}}
	case t.Kind() == reflect.Pointer:
		return defs.of(t.Elem(), tag)
	case t.Kind() == reflect.Struct:
		if defs[t.Name()] == nil {
			defs[t.Name()] = defs.object(t)
		}
		return &jsonSchema{Ref: "#/$defs/" + t.Name()}
	case isEntries(t):
		return &jsonSchema{Type: []string{"object", "null"}, Additional: defs.of(t.Elem().Field(1).Type, "")}
	default:
		item := defs.of(t.Elem(), tag)
		return &jsonSchema{AnyOf: []*jsonSchema{item, {Type: []string{"array", "null"}, Items: item}}}
	}
}

func (defs definitions) object(t reflect.Type) *jsonSchema {
	s := &jsonSchema{Type: []string{"object", "null"}, Properties: map[string]*jsonSchema{}, Additional: false}
	for f := range t.Fields() {
		p := defs.of(f.Type, f.Tag)
		p.Description = f.Tag.Get("doc")
		s.Properties[f.Tag.Get("yaml")] = p
		if f.Tag.Get("required") != "" {
			s.Required = append(s.Required, f.Tag.Get("yaml"))
		}
	}
	if first := t.Field(0); first.Tag.Get("short") != "" {
		return &jsonSchema{AnyOf: []*jsonSchema{defs.of(first.Type, first.Tag), s}}
	}
	return s
}
