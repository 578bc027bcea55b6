package shape

import (
	"fmt"
	"strings"
	"sync"

	"github.com/iancoleman/strcase"

	"github.com/ramjet-io/ramjet/generator/internal/model"
	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// A view is one way of showing Terraform fields.
type view struct {
	scope schema.Scope
	// status shows what is observed, without limits: the API server must never refuse it.
	status bool
	// settings have no minimum, since credentials may supply them.
	settings bool
}

var scalars = map[schema.TypeKind]*Node{schema.String: {Kind: String}, schema.Bool: {Kind: Bool}, schema.Number: number}

var integer = &Node{Kind: Integer}

func arrayOf(n *Node) *Node { return &Node{Kind: Array, Elem: n} }

// object lays out the fields of an object type.
func (v view) object(t *schema.Type) *Node {
	n := &Node{Kind: Struct, Props: make([]Prop, 0, len(t.Fields))}
	for _, f := range t.Fields {
		switch {
		case v.status && f.InStatus():
			n.Props = append(n.Props, v.value(f))
		case v.status || !f.InSpec():
		case f.Secret():
			n.Props = append(n.Props, v.secret(f))
		case f.SecretRef != "":
			n.Props = append(n.Props, v.value(f), v.secret(f))
		case f.Reference != nil:
			n.Props = append(append(n.Props, v.value(f)), v.reference(f)...)
		default:
			n.Props = append(n.Props, v.value(f))
		}
	}
	names := make(naming.Namespace, len(n.Props))
	for i := range n.Props {
		n.Props[i].Go = names.Claim(n.Props[i].Go)
	}
	return n
}

func (v view) value(f *schema.Field) Prop {
	t := &f.Type
	if f.Single {
		t = t.Elem
	}
	p := Prop{JSON: f.JSON, Go: goName(f), Description: v.describe(f), Type: v.node(f, t)}
	switch {
	case f.Listed:
		p.Type = arrayOf(p.Type)
	case t.Kind == schema.Set:
		p.Set = t.Elem.Kind.Scalar() && (v.status || !f.Atomic)
	case t.Kind == schema.Map:
		p.Granular = t.Elem.Kind.Scalar()
	}
	switch {
	case v.status || !model.IsList(f):
	case f.Listed:
		p.MaxItems = 1
	case v.settings:
		p.MaxItems = f.MaxItems
	default:
		p.MinItems, p.MaxItems = f.MinItems, f.MaxItems
	}
	return p
}

// node returns the node for t, which is f's type or one inside its collections.
func (v view) node(f *schema.Field, t *schema.Type) *Node {
	switch {
	case t.Kind.Scalar() && f.As != "":
		return scalars[f.As]
	case t.Kind == schema.Number && model.IsInteger(f):
		return integer
	case t.Kind.Scalar():
		return scalars[t.Kind]
	case t.Kind.Sequence():
		return arrayOf(v.node(f, t.Elem))
	case t.Kind == schema.Map:
		return &Node{Kind: Map, Elem: v.node(f, t.Elem)}
	case t.Kind == schema.Tuple:
		return arrayOf(anyValue)
	case t.Kind == schema.Object && f.Opaque:
		return anyObject
	case t.Kind == schema.Object:
		return v.object(t)
	default:
		return anyValue
	}
}

func (v view) secret(f *schema.Field) Prop {
	p := Prop{JSON: f.SecretRef, Go: derivedName(f, f.SecretRef), Description: v.describe(f), Type: secretKey[v.scope]}
	switch f.SecretShape() {
	case schema.SecretKeys:
		p.Type = arrayOf(p.Type)
	case schema.WholeSecret:
		p.Type = wholeSecret[v.scope]
	case schema.SecretKey:
	}
	return p
}

func (v view) reference(f *schema.Field) []Prop {
	r := f.Reference
	kinds := make([]string, len(r.Targets))
	for i, t := range r.Targets {
		kinds[i] = t.Kind
		if t.Group != "" {
			kinds[i] += " in " + t.Group
		}
	}
	of := fmt.Sprintf("%s to populate %s.", strings.Join(kinds, " or "), f.JSON)
	ref, sel := reference[v.scope], selector[v.scope]
	if len(r.Targets) > 1 {
		ref, sel = kindReference[v.scope], kindSelector[v.scope]
	}
	if model.IsList(f) {
		ref = arrayOf(ref)
	}
	return []Prop{
		{JSON: r.Ref, Go: derivedName(f, r.Ref), Description: "Refers to " + of, Type: ref},
		{JSON: r.Selector, Go: derivedName(f, r.Selector), Description: "Selects " + of, Type: sel},
	}
}

// describe returns a field's description, with what its type cannot say.
func (v view) describe(f *schema.Field) string {
	text := prose(f.Description)
	add := func(applies bool, sentence string) {
		switch {
		case !applies:
		case text == "":
			text = sentence
		case strings.HasSuffix(text, "."):
			text += " " + sentence
		default:
			text += ". " + sentence
		}
	}
	add(f.Deprecated && !strings.Contains(strings.ToLower(text), "deprecated"), "Deprecated.")
	add(f.Opaque, "The controller validates the fields inside, which the kind's reference page lists.")
	if v.status {
		return text
	}
	add(f.ClusterOnly, "Not available under a namespaced ProviderConfig.")
	if h := f.Hints; h != nil {
		add(h.ForceNew, "Changing it replaces the resource.")
		add(len(h.Default) > 0 && !f.Secret(), "The default is "+prose(string(h.Default))+".")
	}
	return text
}

// goNames remembers [naming.Go] by Terraform and manifest name, since a cloud repeats few names many times.
var goNames sync.Map

// goName returns the Go name of a field, which follows its manifest name if that is not the default.
func goName(f *schema.Field) string {
	key := [2]string{f.Name, f.JSON}
	if name, ok := goNames.Load(key); ok {
		return name.(string)
	}
	name := naming.Go(f.Name)
	if naming.JSON(f.Name) != f.JSON {
		name = goNameOf(f.JSON)
	}
	goNames.Store(key, name)
	return name
}

// derivedName returns the Go name of a property that stands beside f.
func derivedName(f *schema.Field, property string) string {
	if suffix, ok := strings.CutPrefix(property, f.JSON); ok {
		return goName(f) + suffix
	}
	return goNameOf(property)
}

func goNameOf(property string) string { return naming.Go(strcase.ToSnake(property)) }
