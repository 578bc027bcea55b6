package examples

import (
	"path"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

// usualSettings holds what most connections need: where, as whom, and with
// what proof. Of each row, the example has the first that the provider takes.
var usualSettings = [][]string{
	{"host", "address", "url", "uri", "endpoint", "server", "region"},
	{"project", "subscription_id"},
	{"tenant_id"},
	{"access_key", "client_id", "username", "user"},
	{"secret_key", "client_secret", "password", "token", "api_key", "api_token", "credentials", "auth", "private_key"},
}

// Configs returns the examples of the three ProviderConfig kinds by their paths within a project.
func (w *Writer) Configs() map[string][]byte {
	files := map[string][]byte{}
	for _, c := range []struct {
		kind         string
		group, scope schema.Scope
	}{
		{"ProviderConfig", schema.Cluster, schema.Cluster},
		{"ClusterProviderConfig", schema.Namespaced, schema.Cluster},
		{"ProviderConfig", schema.Namespaced, schema.Namespaced},
	} {
		files[path.Join("examples", c.group.String(), strings.ToLower(c.kind)+".yaml")] = w.config(c.kind, c.group, c.scope)
	}
	return files
}

func (w *Writer) config(kind string, group, scope schema.Scope) []byte {
	d := w.descriptor
	settings := d.Config.Clone()
	usable := func(f *schema.Field) bool { return f != nil && f.InSpec() && !f.ClusterOnly && !f.Deprecated }
	for _, f := range settings.Fields {
		f.Required = f.Required && usable(f)
	}
	for _, row := range usualSettings {
		for _, name := range row {
			if f := settings.Field(name); usable(f) && f.Kind == schema.String {
				f.Required = true
				break
			}
		}
	}
	c := &converter{file: &file{Writer: w, scope: scope}, secret: newSecret(objectName(d.Name+"-credentials"), scope), budget: maxValues}
	spec := object{}
	if config := c.object(settings, nil, ""); len(config) > 0 {
		spec = object{{"config", config}}
	}
	manifest := object{
		{"apiVersion", d.APIGroup(group, "") + "/" + schema.ConfigVersion}, {"kind", kind},
		{"metadata", metadata("default", scope)}, {"spec", spec},
	}
	return encode(append([]object{manifest}, c.secret.manifests()...))
}
