package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/infer"
	"github.com/ramjet-io/ramjet/generator/internal/suggest"
	"github.com/ramjet-io/ramjet/schema"
)

// backendFree lists the providers whose resources exist only in state, or are
// overwritten in place, so that a second create leaves nothing behind.
var backendFree = []string{"local", "null", "random", "time", "tls"}

// publishSettings decides spec.config of the ProviderConfig kinds.
func (b *builder) publishSettings() {
	settings := b.Provider.Config.Clone()
	b.api.Descriptor.Config = settings
	markClusterOnly(settings, infer.SettingReach)
	t := tree{builder: b, owner: "providerConfig", settings: true}
	t.fields = []rules[config.Field]{{entries: b.Config.ProviderConfig.Fields}}
	t.publish(settings, b.Published.Descriptor.Config, "", true)
}

// publishKind decides all of a kind but its names, references and other versions.
func (b *builder) publishKind(k *schema.Kind) {
	key := KeyOf(k.Names)
	t := tree{builder: b, owner: key.String(), kind: k}
	var oldBody *schema.Type
	if old := b.published[key]; old != nil {
		oldBody, t.newVersion = old.Schema.Body, old.Version != k.Version
		if !b.Published.KindChoices[key].Has(ChoseExternalName) {
			k.ExternalName = old.ExternalName
		}
	}
	k.RepeatableCreate = slices.Contains(backendFree, b.api.Descriptor.Name)
	for e := range b.overrides(key) {
		o, broad := e.Value, e.Key.IsPattern()
		t.fields = append(t.fields, rules[config.Field]{o.Fields, broad})
		t.references = append(t.references, rules[config.Reference]{o.References, broad})
		if o.ExternalName != nil {
			t.nameField = b.externalName(k, o.ExternalName, e.Key.Line)
		}
		if o.RepeatableCreate != nil {
			k.RepeatableCreate = *o.RepeatableCreate
		}
		for _, ck := range o.ConnectionKeys {
			b.connectionKey(k, ck)
		}
		k.Timeouts = schema.Timeouts{
			Create: cmp.Or(o.Timeouts.Create, k.Timeouts.Create), Read: cmp.Or(o.Timeouts.Read, k.Timeouts.Read),
			Update: cmp.Or(o.Timeouts.Update, k.Timeouts.Update), Delete: cmp.Or(o.Timeouts.Delete, k.Timeouts.Delete),
		}
	}
	t.publish(k.Schema.Body, oldBody, "", true)
	if k.List != nil {
		filters := tree{builder: b, owner: t.owner}
		filters.publish(k.List, nil, "", false)
	}
}

// externalName applies an override, and returns the field that leaves the spec, if any.
func (b *builder) externalName(k *schema.Kind, o *config.ExternalName, line int) string {
	key, body := KeyOf(k.Names), k.Schema.Body
	if o.Field != "" {
		switch f := body.Field(o.Field); {
		case f == nil:
			b.fail(line, "%s: externalName.field %s is no top-level field%s", key, o.Field, fieldHint(body, o.Field))
			return ""
		case f.Kind != schema.String && f.Kind != schema.Number || f.Secret():
			b.fail(line, "%s: externalName.field %s must be a string or a number, and not sensitive", key, o.Field)
			return ""
		}
	}
	if o.Prefix != "" && (o.Field == "" || body.Field(o.Field).Kind != schema.String) {
		b.fail(line, "%s: externalName.prefix needs a field that is a string", key)
		return ""
	}
	lookups := map[string]*schema.Type{}
	err := checkTemplate(o.Template, func(path []string) error {
		switch {
		case len(path) == 1 && path[0] == "external_name":
			return nil
		case len(path) > 1 && path[0] == "parameters":
			return checkPath(body, path[1:])
		case len(path) > 2 && path[0] == "setup" && path[1] == "configuration":
			return checkPath(b.Provider.Config, path[2:])
		case len(path) > 2 && path[0] == "data" && o.Field == "":
			return errors.New("a data source can be used only together with externalName.field")
		case len(path) > 2 && path[0] == "data":
			source := b.Provider.DataSources[path[1]]
			if source == nil {
				return fmt.Errorf("there is no data source %s%s", path[1], suggest.Hint(path[1], maps.Keys(b.Provider.DataSources)))
			}
			lookups[path[1]] = source.Body
			return checkPath(source.Body, path[2:])
		default:
			return errors.New("use .external_name, .parameters.NAME, .setup.configuration.NAME or .data.TYPE.NAME")
		}
	})
	if err != nil {
		b.fail(line, "%s: externalName.template: %v", key, err)
		return ""
	}
	k.ExternalName, k.Lookups = schema.ExternalName{Field: o.Field, Prefix: o.Prefix, Template: o.Template}, lookups
	b.api.KindChoices[key] |= ChoseExternalName
	if o.KeepInSpec {
		return ""
	}
	return o.Field
}

func (b *builder) connectionKey(k *schema.Kind, e config.Entry[string]) {
	if len(validation.IsConfigMapKey(e.Key.Value)) > 0 {
		b.fail(e.Key.Line, "%q cannot be a key of a Secret: use letters, digits, '-', '_' and '.'", e.Key.Value)
		return
	}
	if err := checkTemplate(e.Value, func(path []string) error { return checkPath(k.Schema.Body, path) }); err != nil {
		b.fail(e.Key.Line, "%s: connection key %s: %v", KeyOf(k.Names), e.Key.Value, err)
		return
	}
	if k.ConnectionKeys == nil {
		k.ConnectionKeys = map[string]string{}
	}
	k.ConnectionKeys[e.Key.Value] = e.Value
}

func checkTemplate(text string, check func(path []string) error) error {
	t, err := schema.ParseTemplate(text)
	if err != nil {
		return err
	}
	for _, path := range t.Paths() {
		if err := check(path); err != nil {
			return fmt.Errorf("{{ .%s }}: %w", strings.Join(path, "."), err)
		}
	}
	return nil
}

// checkPath follows a template's steps, in which collections take an index or a key.
func checkPath(t *schema.Type, path []string) error {
	for _, step := range path {
		switch {
		case t.Kind == schema.Dynamic || t.Kind == schema.Tuple:
			return nil
		case t.Kind.Sequence() && strings.Trim(step, "0123456789") != "":
			return fmt.Errorf("a list needs an index, such as 0, before %s", step)
		case t.Elem != nil:
			t = t.Elem
		case t.Field(step) == nil:
			return fmt.Errorf("there is no field %s%s", step, fieldHint(t, step))
		default:
			t = &t.Field(step).Type
		}
	}
	return nil
}

func fieldHint(object *schema.Type, name string) string {
	names := make([]string, len(object.Fields))
	for i, f := range object.Fields {
		names[i] = f.Name
	}
	return suggest.Hint(name, slices.Values(names))
}
