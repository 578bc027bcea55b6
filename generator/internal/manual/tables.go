package manual

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// A page is one file in the making.
type page struct {
	out  bytes.Buffer
	file string
	// settings says that the fields are the provider's.
	settings bool
	// byRows holds each distinct table once, which keeps the pages of
	// recursive schemas small.
	byRows map[string]*table
}

// A table lists the fields of an object.
type table struct {
	rows []row
	// id tells tables apart until they have titles.
	id int
	// title is the shortest path to the object, and anchor the place of its heading.
	title, anchor string
}

type row struct {
	name string
	// before and after are the text around the name of the field's type.
	before, after string
	// inner is the table of the field's objects, if it has any.
	inner *table
}

func (p *page) printf(format string, args ...any) { fmt.Fprintf(&p.out, format, args...) }

// tables prints the fields of body and of every object in it, shallowest first.
func (p *page) tables(body *schema.Type) {
	p.byRows = map[string]*table{}
	root := p.table(body, true)
	if root == nil {
		return
	}
	root.title = "Fields"
	anchors := map[string]int{"fields": 1, strings.TrimSuffix(p.file[strings.LastIndex(p.file, "/")+1:], ".md"): 1}
	for queue := []*table{root}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		p.printf("\n## %s\n\n| Field | Type | Use | Description |\n|---|---|---|---|\n", t.title)
		for _, r := range t.rows {
			p.out.WriteString(r.before)
			if r.inner != nil {
				if r.inner.title == "" {
					r.inner.name(t, r.name, t == root, anchors)
					queue = append(queue, r.inner)
				}
				p.out.WriteString("[object](#" + r.inner.anchor + ")")
			}
			p.out.WriteString(r.after)
		}
	}
}

// name gives t its title, and the anchor that Markdown renderers derive from it.
func (t *table) name(parent *table, field string, top bool, anchors map[string]int) {
	t.title = field
	if !top {
		t.title = parent.title + "." + field
	}
	slug := strings.ToLower(strings.ReplaceAll(t.title, ".", ""))
	if t.anchor = slug; anchors[slug] > 0 {
		t.anchor = fmt.Sprint(slug, "-", anchors[slug])
	}
	anchors[slug]++
}

// table returns the table of an object, or nil if it shows no field. Settable
// says whether manifests can set the object.
func (p *page) table(object *schema.Type, settable bool) *table {
	t := &table{}
	var key strings.Builder
	for _, f := range object.Fields {
		input := settable && f.InSpec()
		if f.JSON == "" || p.settings && !input {
			continue
		}
		r := p.row(f, input)
		t.rows = append(t.rows, r)
		key.WriteString(r.before)
		if r.inner != nil {
			fmt.Fprint(&key, r.inner.id)
		}
		key.WriteString(r.after)
	}
	if len(t.rows) == 0 {
		return nil
	}
	if same := p.byRows[key.String()]; same != nil {
		return same
	}
	t.id, p.byRows[key.String()] = len(p.byRows), t
	return t
}

func (p *page) row(f *schema.Field, input bool) row {
	r := row{name: f.JSON}
	var kind string
	if input && f.Secret() {
		r.name, kind = f.SecretRef, secretShapes[f.SecretShape()]
	} else {
		r.inner = p.table(f.Innermost(), input)
		kind = typeName(f, r.inner != nil)
		if input && f.SecretRef != "" {
			kind += ", or `" + f.SecretRef + "`"
		}
	}
	r.before = "| `" + r.name + "` | " + kind
	r.after = " | " + p.use(f, input) + " | " + p.description(f, input) + " |\n"
	return r
}

var secretShapes = map[schema.SecretShape]string{
	schema.SecretKey: "Secret key", schema.SecretKeys: "list of Secret keys", schema.WholeSecret: "Secret",
}

// typeName spells f's type. If linked, it leaves the innermost name to the link.
func typeName(f *schema.Field, linked bool) string {
	name, t := "", &f.Type
	if f.Single {
		t = t.Elem
	}
	if f.Listed {
		name = "list of "
	}
	for ; t.Elem != nil; t = t.Elem {
		name += string(t.Kind) + " of "
	}
	switch {
	case linked:
		return name
	case f.As != "":
		return name + string(f.As)
	case t.Kind == schema.Dynamic:
		return name + "any"
	default:
		return name + string(t.Kind)
	}
}

func (p *page) use(f *schema.Field, input bool) string {
	var use string
	switch {
	case !input && f.Secret():
		return "connection Secret"
	case !input:
		return "status"
	case f.Required && !p.settings:
		use = "required"
	default:
		use = "optional"
	}
	if f.MaxItems > 0 && !f.Single {
		use += fmt.Sprint(", at most ", f.MaxItems)
	}
	if f.ClusterOnly {
		use += ", cluster only"
	}
	return use
}

func (p *page) description(f *schema.Field, input bool) string {
	var parts []string
	if f.Deprecated {
		parts = append(parts, "**Deprecated.**")
	}
	parts = append(parts, escape(f.Description))
	if r := f.Reference; r != nil && input {
		targets := make([]string, len(r.Targets))
		for i, t := range r.Targets {
			value := "external name"
			if t.Path != "" {
				value = code(t.Path)
			}
			targets[i] = "the " + value + " of " + link(t.Kind, p.file, File(t.Names))
		}
		parts = append(parts, "`"+r.Ref+"` or `"+r.Selector+"` takes "+strings.Join(targets, " or ")+".")
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
