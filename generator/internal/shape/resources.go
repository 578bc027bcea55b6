package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/schema"
)

var (
	synced = Column{"SYNCED", "string", ".status.conditions[?(@.type=='Synced')].status"}
	ready  = Column{"READY", "string", ".status.conditions[?(@.type=='Ready')].status"}
	age    = Column{"AGE", "date", ".metadata.creationTimestamp"}

	managedColumns = []Column{synced, ready, {"EXTERNAL-NAME", "string", `.metadata.annotations.crossplane\.io/external-name`}, age}
	configColumns  = []Column{synced, ready, {"USERS", "integer", ".status.users"}, age}
	usageColumns   = []Column{
		age,
		{"CONFIG-NAME", "string", ".providerConfigRef.name"},
		{"RESOURCE-KIND", "string", ".resourceRef.kind"},
		{"RESOURCE-NAME", "string", ".resourceRef.name"},
	}
)

// Managed lays out a managed-resource kind in one scope.
func Managed(d *schema.Descriptor, k *schema.Kind, scope schema.Scope) *Resource {
	r := &Resource{
		Group: d.APIGroup(scope, k.Group), ShortGroup: k.Group, Kind: k.Kind, Plural: k.Plural,
		Root: scope, Namespaced: scope == schema.Namespaced, Terraform: k.Resource,
		Categories: categories(d, "managed"), Columns: managedColumns, HasStatus: true,
	}
	stored := Version{Name: k.Version, Storage: true, Root: managedRoot(k, k.Schema.Body, scope)}
	if k.Schema.Deprecated {
		stored.Warning = fmt.Sprintf("%s is deprecated by the Terraform provider", k.Kind)
	}
	r.Versions = []Version{stored}
	for _, v := range k.Versions {
		r.Versions = append(r.Versions, Version{Name: v.Name, Warning: stored.Warning, Root: managedRoot(k, v.Body, scope)})
	}
	slices.SortFunc(r.Versions, func(a, b Version) int { return strings.Compare(a.Name, b.Name) })
	return r
}

// categories leaves out a name that Kubernetes would refuse.
func categories(d *schema.Descriptor, role string) []string {
	if d.Name[0] <= '9' {
		return []string{"crossplane", role}
	}
	return []string{"crossplane", role, d.Name}
}

func managedRoot(k *schema.Kind, body *schema.Type, scope schema.Scope) *Node {
	parameters := named(view{scope: scope}.object(body), k.Kind, "Parameters", "are the settable fields of")
	observation := named(view{scope: scope, status: true}.object(body), k.Kind, "Observation", "holds the observed fields of")

	spec := named(structOf(
		Prop{Type: crossplaneSpec[scope]},
		Prop{Type: ramjetSpec},
		Prop{JSON: "forProvider", Go: "ForProvider", Type: parameters, Presence: Required, Description: "The settings to keep the external resource at."},
	), k.Kind, "Spec", "is the desired state of")
	if !k.DataSource {
		spec.Props = append(spec.Props, Prop{JSON: "initProvider", Go: "InitProvider", Type: parameters,
			Description: "Settings that fill gaps in forProvider at creation, and are not enforced afterwards."})
	}
	spec.Rules = specRules(body, k.DataSource)
	status := named(structOf(
		Prop{Type: crossplaneStatus},
		Prop{Type: ramjetStatus},
		Prop{JSON: "atProvider", Go: "AtProvider", Type: observation, Presence: Zeroed, Description: "The external resource as it was last read, without its secrets."},
	), k.Kind, "Status", "is the observed state of")

	doc := fmt.Sprintf("manages the Terraform resource %s. %s", k.Resource, k.Schema.Description)
	if k.DataSource {
		doc = fmt.Sprintf("reads the Terraform data source %s. %s", k.Resource, k.Schema.Description)
	}
	return root(k.Kind, doc,
		Prop{JSON: "spec", Go: "Spec", Type: spec, Presence: Required},
		Prop{JSON: "status", Go: "Status", Type: status, Presence: Zeroed})
}

// Configs lays out the ProviderConfig kinds of both root groups.
func Configs(d *schema.Descriptor) []*Resource {
	return []*Resource{
		config(d, schema.Namespaced, "ProviderConfig", schema.Namespaced, "for the resources of its own namespace."),
		config(d, schema.Namespaced, "ClusterProviderConfig", schema.Cluster, "for resources in any namespace."),
		usage(d, schema.Namespaced),
		config(d, schema.Cluster, "ProviderConfig", schema.Cluster, "for cluster-scoped resources."),
		usage(d, schema.Cluster),
	}
}

func config(d *schema.Descriptor, group schema.Scope, kind string, scope schema.Scope, doc string) *Resource {
	settings := named(view{scope: scope, settings: true}.object(d.Config), kind, "Parameters", "are the provider's settings in")
	spec := named(structOf(
		Prop{JSON: "config", Go: "Config", Type: settings, Description: "The Terraform provider's settings."},
		Prop{JSON: "credentials", Go: "Credentials", Type: credentials},
	), kind, "Spec", "is the desired state of")
	r := configResource(d, group, scope, root(kind, "configures the provider "+doc,
		Prop{JSON: "spec", Go: "Spec", Type: spec, Presence: Zeroed},
		Prop{JSON: "status", Go: "Status", Type: configStatus, Presence: Zeroed, Description: "The state of the config, and how many resources use it."}))
	r.Columns, r.HasStatus = configColumns, true
	return r
}

func usage(d *schema.Descriptor, scope schema.Scope) *Resource {
	r := configResource(d, scope, scope, root("ProviderConfigUsage", "records that a resource uses a config.", Prop{Type: configUsage[scope]}))
	r.Columns = usageColumns
	return r
}

func configResource(d *schema.Descriptor, group, scope schema.Scope, root *Node) *Resource {
	return &Resource{
		Group: d.APIGroup(group, ""), Kind: root.Name, Plural: strings.ToLower(root.Name) + "s",
		Root: group, Namespaced: scope == schema.Namespaced, Categories: categories(d, "provider"),
		Versions: []Version{{Name: schema.ConfigVersion, Storage: true, Root: root}},
	}
}

func structOf(props ...Prop) *Node { return &Node{Kind: Struct, Props: props} }

func named(n *Node, kind, suffix, phrase string) *Node {
	n.Name = kind + suffix
	n.Doc = fmt.Sprintf("%s %s each %s.", n.Name, phrase, kind)
	return n
}

// gofmtQuotes undoes the pairs that gofmt would turn into curly quotes in a type's comment.
var gofmtQuotes = strings.NewReplacer("``", `"`, "''", `"`)

func root(kind, doc string, props ...Prop) *Node {
	n := structOf(append([]Prop{{Type: typeMeta}, {JSON: "metadata", Type: objectMeta, Presence: Zeroed}}, props...)...)
	n.Name, n.Doc = kind, gofmtQuotes.Replace(prose(kind+" "+doc))
	return n
}
