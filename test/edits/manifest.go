package edits

import (
	"encoding/json"
	"fmt"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

// Manifest returns the namespaced manifest after a step, less its type and name, as
// [rig.Object.Replace] takes it. It puts the Secrets that the manifest names in the rig's namespace.
func (q Sequence) Manifest(r *rig.Rig, step Step) string {
	r.T.Helper()
	// Each step has Secrets of its own, so that the whole edit takes effect at once.
	w := writer{rig: r, prefix: q.Name() + "-" + string(step)}
	spec := map[string]any{"forProvider": w.value(r.Kind(q.Resource).Schema.Body, q.Arguments(r.T, step))}
	return string(testenv.Must(json.Marshal(map[string]any{"spec": spec}))(r.T))
}

// A writer spells Terraform arguments as a manifest has them, with none of the runtime's code.
type writer struct {
	rig     *rig.Rig
	prefix  string
	secrets int
}

func (w *writer) value(t *schema.Type, data any) any {
	switch in := data.(type) {
	case []any:
		if t.Elem == nil {
			return in
		}
		items := make([]any, len(in))
		for i, item := range in {
			items[i] = w.value(t.Elem, item)
		}
		return items
	case map[string]any:
		if t.Kind == schema.Object {
			return w.object(t, in)
		}
	}
	return data
}

func (w *writer) object(t *schema.Type, arguments map[string]any) map[string]any {
	out := map[string]any{}
	for name := range arguments {
		if t.Field(name) == nil {
			w.rig.T.Fatalf("%s: there is no argument %s", w.prefix, name)
		}
	}
	for _, f := range t.Fields {
		data, given := arguments[f.Name]
		if block, isBlock := data.(map[string]any); isBlock && f.Kind.Sequence() {
			data = []any{block}
		}
		list, isList := data.([]any)
		switch {
		case !given, f.Single && isList && len(list) == 0:
		case f.Secret():
			out[f.SecretRef] = w.secret(data)
		case f.Single && isList:
			out[f.JSON] = w.value(f.Elem, list[0])
		default:
			out[f.JSON] = w.value(&f.Type, data)
		}
	}
	return out
}

// secret stores a string or a map of strings, and returns the reference to it.
func (w *writer) secret(data any) map[string]string {
	w.secrets++
	name := fmt.Sprintf("%s-%d", w.prefix, w.secrets)
	entries, whole := data.(map[string]any)
	if !whole {
		w.rig.PutSecret(name, map[string]string{"value": fmt.Sprint(data)})
		return map[string]string{"name": name, "key": "value"}
	}
	texts := map[string]string{}
	for key, entry := range entries {
		texts[key] = fmt.Sprint(entry)
	}
	w.rig.PutSecret(name, texts)
	return map[string]string{"name": name}
}
