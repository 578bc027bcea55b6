package conversion

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// A hop leads from a served version up to the stored one, or down from it.
type hop struct {
	stored  *schema.Type
	version *schema.Version
	up      bool
}

func (h hop) reversed() hop { return hop{h.stored, h.version, !h.up} }

// A place is an object type on both sides of a hop. Prefix is its dotted path in the served version.
type place struct {
	from, to *schema.Type
	prefix   string
}

func (h hop) root() place {
	if h.up {
		return place{from: h.version.Body, to: h.stored}
	}
	return place{from: h.stored, to: h.version.Body}
}

// counterpart returns the field on the other side, or nil, and the prefix of the place below them.
func (h hop) counterpart(at place, f *schema.Field) (*schema.Field, string) {
	if h.up {
		return at.to.Field(h.version.Counterpart(at.prefix + f.Name)), at.prefix + f.Name + "."
	}
	name := f.Name
	for path, now := range h.version.Renamed {
		if was, here := strings.CutPrefix(path, at.prefix); here && now == f.Name && !strings.Contains(was, ".") {
			name = was
		}
	}
	if h.version.Counterpart(at.prefix+name) != f.Name {
		return nil, ""
	}
	return at.to.Field(name), at.prefix + name + "."
}

// published returns the type that a field's data has in manifests. As is left to its scalars.
func published(f *schema.Field) *schema.Type {
	switch {
	case f.Single:
		return f.Elem
	case f.Listed:
		return &schema.Type{Kind: schema.List, Elem: &f.Type}
	default:
		return &f.Type
	}
}

// A walk converts the data of one view along a hop, and leaves out what the other side cannot hold.
type walk struct {
	hop
	status bool
	// unfit lists where data was left out of a field that has a counterpart.
	unfit []string
}

// A pair is two counterparts, with the prefix of the place below them.
type pair struct {
	from, to *schema.Field
	prefix   string
}

func (w *walk) shows(f *schema.Field) bool {
	return f != nil && (w.status && f.InStatus() || !w.status && f.InSpec())
}

// object converts in, which is at a path of the manifest. It removes from in what no version may show.
func (w *walk) object(at place, in map[string]any, path string) map[string]any {
	out, known := make(map[string]any, len(in)), make(map[string]bool, len(in))
	for _, f := range at.from.Fields {
		if w.status && f.Secret() {
			delete(in, f.JSON)
		}
		names := w.properties(f)
		if !slices.ContainsFunc(names[:], func(name string) bool { return in[name] != nil }) {
			continue
		}
		for _, name := range names {
			known[name] = true
		}
		if g, prefix := w.counterpart(at, f); w.shows(g) {
			w.field(pair{f, g, prefix}, in, out, path+".")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in)) {
		if !known[name] {
			w.unfit = append(w.unfit, path+"."+name)
		}
	}
	return out
}

// properties returns the names under which an object may mention f; some are empty.
func (w *walk) properties(f *schema.Field) [3]string {
	switch {
	case !w.shows(f):
		return [3]string{}
	case f.Secret():
		return [3]string{f.SecretRef}
	case f.Reference != nil && !w.status:
		return [3]string{f.JSON, f.Reference.Ref, f.Reference.Selector}
	default:
		return [3]string{f.JSON}
	}
}

func (w *walk) field(p pair, in, out map[string]any, path string) {
	from, to := w.properties(p.from), w.properties(p.to)
	for i, name := range from {
		data := in[name]
		if name == "" || data == nil {
			continue
		}
		var converted any
		switch at := path + name; {
		case p.from.Secret() != p.to.Secret() || to[i] == "":
			// A reference that has been resolved has done its work.
			if i == 0 || in[from[0]] == nil {
				w.unfit = append(w.unfit, at)
			}
		case p.from.Secret():
			converted = w.secretRef(p, data, at)
		case i == 0:
			converted = w.value(p, published(p.from), published(p.to), data, at)
		default:
			converted = w.reference(p.to, data, i == 1 && published(p.to).Kind.Sequence(), at)
		}
		if converted != nil {
			out[to[i]] = converted
		}
	}
}

func (w *walk) refuse(path string) any {
	w.unfit = append(w.unfit, path)
	return nil
}

// first returns the one item of a list, or nil.
func (w *walk) first(list []any, path string) any {
	if len(list) == 0 {
		return nil
	}
	if len(list) > 1 {
		w.refuse(path + "[1]")
	}
	return list[0]
}

// reshape makes data a list, or its one item.
func (w *walk) reshape(data any, asList bool, path string) any {
	switch list, isList := data.([]any); {
	case isList == asList:
		return data
	case isList:
		return w.first(list, path)
	default:
		return []any{data}
	}
}

func (w *walk) secretRef(p pair, data any, path string) any {
	from, to := p.from.SecretShape(), p.to.SecretShape()
	if from != to && (from == schema.WholeSecret || to == schema.WholeSecret) {
		return w.refuse(path)
	}
	return w.reshape(data, to == schema.SecretKeys, path)
}

// reference converts references or a selector. They name a kind only where the field has several targets.
func (w *walk) reference(to *schema.Field, data any, asList bool, path string) any {
	if len(to.Reference.Targets) > 1 {
		return w.reshape(data, asList, path)
	}
	var plain []any
	for _, item := range w.reshape(data, true, path).([]any) {
		ref, _ := item.(map[string]any)
		named, _ := ref["kind"].(string)
		if kind, _, _ := strings.Cut(named, "."); ref == nil || kind != "" && kind != to.Reference.Targets[0].Kind {
			return w.refuse(path)
		}
		ref = maps.Clone(ref)
		delete(ref, "kind")
		plain = append(plain, ref)
	}
	return w.reshape(append([]any{}, plain...), asList, path)
}

var dynamic = &schema.Type{Kind: schema.Dynamic}

func elemOf(t *schema.Type) *schema.Type { return cmp.Or(t.Elem, dynamic) }

func isArray(t *schema.Type) bool { return t.Kind.Sequence() || t.Kind == schema.Tuple }

// value converts data of type from, which is inside p.from's, or returns nil.
func (w *walk) value(p pair, from, to *schema.Type, data any, path string) any {
	list, isList := data.([]any)
	entries, isMap := data.(map[string]any)
	switch {
	case to.Kind == schema.Dynamic && from.Innermost().Kind != schema.Object, to.Kind == schema.Tuple && from.Kind == schema.Tuple:
		return data
	case isList && isArray(to):
		out := make([]any, len(list))
		for i, item := range list {
			if out[i] = w.value(p, elemOf(from), elemOf(to), item, path+"["+strconv.Itoa(i)+"]"); out[i] == nil {
				return w.refuse(path)
			}
		}
		return out
	case isList:
		if item := w.first(list, path); item != nil {
			return w.value(p, elemOf(from), to, item, path+"[0]")
		}
		return nil
	case isArray(to):
		if item := w.value(p, from, elemOf(to), data, path); item != nil {
			return []any{item}
		}
		return nil
	case isMap && to.Kind == schema.Object && from.Kind == schema.Object:
		return w.object(place{from, to, p.prefix}, entries, path)
	case isMap && to.Kind == schema.Map && from.Kind != schema.Object:
		out := make(map[string]any, len(entries))
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if item := w.value(p, elemOf(from), to.Elem, entries[key], path+"["+key+"]"); item != nil {
				out[key] = item
			}
		}
		return out
	case to.Kind.Scalar():
		if out := scalar(cmp.Or(p.to.As, to.Kind), data); out != nil {
			return out
		}
	}
	return w.refuse(path)
}

// scalar converts between scalars as the controller does, or returns nil.
func scalar(kind schema.TypeKind, data any) any {
	if _, isText := data.(string); isText && kind == schema.String {
		return data
	}
	if _, isNumber := data.(json.Number); isNumber && kind == schema.Number {
		return data
	}
	t := &schema.Type{Kind: kind}
	v, err := value.Decoder{}.Decode(t, t.Cty(), data)
	text, ok := value.Text(v)
	switch {
	case err != nil || !ok:
		return nil
	case kind == schema.String:
		return text
	case kind == schema.Bool:
		return v.True()
	default:
		return number(text)
	}
}

// number returns a decimal as the API server will write it, or nil if it would lose a digit.
func number(text string) any {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return json.Number(strconv.FormatInt(n, 10))
	}
	nearest, _ := strconv.ParseFloat(text, 64)
	if strconv.FormatFloat(nearest, 'f', -1, 64) != text {
		return nil
	}
	// A finite number always marshals.
	written, _ := json.Marshal(nearest)
	return json.Number(written)
}
