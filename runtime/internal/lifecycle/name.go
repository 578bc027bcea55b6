package lifecycle

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// NameField returns the attribute that the external name sets, or nil if it sets none.
func (t *Type) NameField() *schema.Field {
	if f := t.Body.Field(t.ExternalName.Field); f != nil && f.Configurable() && !f.InSpec() {
		return f
	}
	return nil
}

// public returns a top-level scalar as text, or "" if it is unset or secret.
func (t *Type) public(attributes cty.Value, name string) string {
	if f := t.Body.Field(name); f == nil || f.Secret() {
		return ""
	}
	text, _ := value.Text(value.Attr(attributes, name))
	return text
}

// ID returns the provider's id for a resource, or "" if it has none that may be shown.
func (t *Type) ID(attributes cty.Value) string {
	id := t.public(attributes, "id")
	value.VisitSecrets(t.Body, attributes, func(_ value.Path, f *schema.Field, v cty.Value) {
		// A role may share its password, but some providers use a token that they issue as the id.
		if text, _ := value.Text(v); text == id && f.Computed {
			id = ""
		}
	})
	return id
}

// Name returns a resource's external name, or "" if nothing in its state names it.
func (t *Type) Name(obj *Object, settings cty.Value) (string, error) {
	if hook := t.Hooks.ExternalName; hook != nil {
		return hook(t, obj.Value)
	}
	if name := t.public(obj.Value, t.ExternalName.Field); name != "" {
		return strings.TrimPrefix(name, t.ExternalName.Prefix), nil
	}
	if t.idTemplate != nil && t.ExternalName.Field == "" {
		if name, err := t.renderID("", obj.Value, settings); err == nil {
			return name, nil
		}
	}
	for _, name := range []string{t.ID(obj.Value), t.spellIdentity(t.IdentityOf(obj.Identity)), t.public(obj.Value, "arn"), t.public(obj.Value, "name")} {
		if name != "" {
			return name, nil
		}
	}
	return "", nil
}

// spellIdentity writes the required attributes of an identity: the value of a lone one, or else name=value,name=value.
func (t *Type) spellIdentity(identity cty.Value) string {
	var pairs []string
	var text string
	for _, f := range t.identityFields() {
		if f.Required {
			if text, _ = value.Text(value.Attr(identity, f.Name)); text == "" {
				return ""
			}
			pairs = append(pairs, f.Name+"="+text)
		}
	}
	if len(pairs) == 1 {
		return text
	}
	return strings.Join(pairs, ",")
}

// parseIdentity is the inverse of spellIdentity. It returns nil if name is not an identity.
func (t *Type) parseIdentity(name string) map[string]string {
	var required []string
	for _, f := range t.identityFields() {
		if f.Required {
			required = append(required, f.Name)
		}
	}
	if len(required) == 1 {
		return map[string]string{required[0]: name}
	}
	var identity map[string]string
	// From the end, so that a value may hold commas.
	for rest, i := ","+name, len(required)-1; i >= 0; i-- {
		at := strings.LastIndex(rest, ","+required[i]+"=")
		if at < 0 {
			return nil
		}
		if identity == nil {
			identity = map[string]string{}
		}
		identity[required[i]], rest = rest[at+len(required[i])+2:], rest[:at]
	}
	return identity
}

func (t *Type) identityFields() []*schema.Field {
	if t.Schema.Identity == nil {
		return nil
	}
	return t.Schema.Identity.Body.Fields
}

// renderID fills the kind's template. Settings must hold nothing secret.
func (t *Type) renderID(externalName string, attributes, settings cty.Value) (string, error) {
	return t.idTemplate.Render(func(path []string) (string, error) {
		var text string
		switch {
		case len(path) == 1 && path[0] == "external_name":
			text = externalName
		case len(path) > 1 && path[0] == "parameters":
			if f := t.Body.Field(path[1]); f != nil && !f.Secret() {
				text, _ = value.Text(value.Path(path[1:]).Get(attributes))
			}
		case len(path) > 2 && path[0] == "setup" && path[1] == "configuration":
			text, _ = value.Text(value.Path(path[2:]).Get(settings))
		case len(path) > 2 && path[0] == "data":
			text, _ = value.Text(value.Path(path[2:]).Get(value.Attr(settings, lookupPrefix+path[1])))
		default:
			return "", fmt.Errorf("unknown placeholder in the external name of %s", t.Resource)
		}
		if text == "" {
			return "", errors.New("the value is not set")
		}
		return text, nil
	})
}
