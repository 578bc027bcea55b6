package infer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// resource builds a schema with an id from fields such as "rule.subnet_ids[]".
// A final ! makes a field required, = computed, # a number and * sensitive; a
// description follows a colon.
func resource(fields ...string) *schema.Resource {
	body := schema.ObjectOf(&schema.Field{Name: "id", Optional: true, Computed: true, Type: schema.Type{Kind: schema.String}})
	for _, spec := range fields {
		spec, description, _ := strings.Cut(spec, ": ")
		path := chain(strings.TrimRight(spec, "[]!=#*"), description)
		f := path[len(path)-1]
		f.Required, f.Computed, f.Sensitive = strings.Contains(spec, "!"), strings.Contains(spec, "="), strings.Contains(spec, "*")
		f.Optional = !f.Required && !f.Computed
		if strings.Contains(spec, "#") {
			f.Kind = schema.Number
		}
		if strings.Contains(spec, "[]") {
			f.Type = schema.Type{Kind: schema.List, Elem: &schema.Type{Kind: f.Kind}}
		}
		body = schema.ObjectOf(append(body.Fields, path[0])...)
	}
	return &schema.Resource{Body: body}
}

// cloud is a provider whose services all spell out iam_role_arn and kms_key_id.
func cloud() map[string]*schema.Resource {
	resources := map[string]*schema.Resource{
		"p_subnet":                      resource("arn="),
		"p_lb":                          resource("arn="),
		"p_eip":                         resource("allocation_id="),
		"p_iam_role":                    resource("arn=", "name!"),
		"p_iam_user":                    resource("arn=", "name!"),
		"p_kms_key":                     resource("arn="),
		"p_kms_grant":                   resource(),
		"p_dbx_role":                    resource("arn=", "name!"),
		"p_dbx_cluster":                 resource("arn=", "cluster_name!", "source_cluster_id"),
		"p_fsx_lustre_file_system":      resource(),
		"p_fsx_windows_file_system":     resource(),
		"p_core_network_security_group": resource(),
		"p_core_rule":                   resource("network_security_group_id!"),
	}
	for i := range 8 {
		resources[fmt.Sprintf("p_svc%d_job", i)] = resource("iam_role_arn", "kms_key_id")
	}
	return resources
}

func describe(refs References) map[string]string {
	out := map[string]string{}
	for path, targets := range refs {
		var parts []string
		for _, t := range targets {
			parts = append(parts, t.Resource+"."+t.Attribute)
		}
		out[path] = strings.Join(parts, " ")
	}
	return out
}

func TestReferences(t *testing.T) {
	for _, tc := range []struct{ why, source, field, want string }{
		{"a list, at depth", "p_web_app", "net.vpc.subnet_ids[]", "p_subnet.id"},
		{"a number", "p_web_app", "subnet_id#", "p_subnet.id"},
		{"a qualifier", "p_web_app", "backup_kms_key_arn", "p_kms_key.arn"},
		{"the best-known kind of that name", "p_web_app", "role_arn", "p_iam_role.arn"},
		{"the source's own service first", "p_dbx_grant", "role_name", "p_dbx_role.name"},
		{"unless the field names another", "p_dbx_grant", "iam_role_name", "p_iam_role.name"},
		{"a bare name within a service", "p_iam_grant", "role!", "p_iam_role.name"},
		{"a bare name follows other services' habit", "p_web_app", "service_role", "p_iam_role.arn"},
		{"the description says which attribute", "p_iam_grant", "user: The ARN of the user.", "p_iam_user.arn"},
		{"the target's own spelling", "p_dbx_backup", "cluster_name", "p_dbx_cluster.cluster_name"},
		{"the block says what", "p_web_app", "kms_key_config.arn", "p_kms_key.arn"},
		{"the kind it is named after", "p_dbx_cluster_policy", "resource_arn!", "p_dbx_cluster.arn"},
		{"several kinds", "p_fsx_backup", "file_system_id", "p_fsx_lustre_file_system.id p_fsx_windows_file_system.id"},
		{"initials of the kind", "p_web_app", "nsg_ids[]", "p_core_network_security_group.id"},
		{"initials of the field", "p_web_app", "load_balancer_arn", "p_lb.arn"},
		{"an output of that name", "p_nat", "allocation_id", "p_eip.allocation_id"},
		{"an everyday word", "p_web_app", "partition_key", ""},
		{"a choice", "p_iam_grant", "role: Valid values are admin and viewer.", ""},
		{"a count", "p_web_app", "subnets#", ""},
		{"a secret", "p_web_app", "subnet_id*", ""},
		{"an output", "p_web_app", "subnet_id=", ""},
		{"an attribute that the target lacks", "p_web_app", "subnet_url", ""},
	} {
		t.Run(tc.why, func(t *testing.T) {
			resources := cloud()
			resources[tc.source] = resource(tc.field)
			path, _, _ := strings.Cut(tc.field, ":")
			got := describe(NewCatalog(resources).References(naming.Key{Resource: tc.source}, resources[tc.source].Body, nil))
			if got := got[strings.TrimRight(path, "[]!=#*")]; got != tc.want {
				t.Errorf("%s.%s refers to %q, want %q", tc.source, path, got, tc.want)
			}
		})
	}
}

func TestOwnNameIsNoReference(t *testing.T) {
	resources := cloud()
	got := describe(NewCatalog(resources).References(naming.Key{Resource: "p_dbx_cluster"}, resources["p_dbx_cluster"].Body, nil))
	if diff := cmp.Diff(map[string]string{"source_cluster_id": "p_dbx_cluster.id"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUbiquitousAttributeIsTheParents(t *testing.T) {
	resources := map[string]*schema.Resource{"p_compartment": resource("compartment_id")}
	for i := range 12 {
		resources[fmt.Sprint("p_thing", i)] = resource("compartment_id!", fmt.Sprintf("thing%d_id!", i))
	}
	got := describe(NewCatalog(resources).References(naming.Key{Resource: "p_thing0"}, resources["p_thing0"].Body, nil))
	if diff := cmp.Diff(map[string]string{"compartment_id": "p_compartment.id"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDocumentedReferences(t *testing.T) {
	resources := cloud()
	body := resource("principal", "role", "key_id", "password*").Body
	got := describe(NewCatalog(resources).References(naming.Key{Resource: "p_iam_grant"}, body, References{
		"principal": {{"p_iam_user", "arn"}, {"p_gone", "id"}, {"p_iam_role", "gone"}},
		"role":      {{"p_iam_role", "arn"}},
		"key_id":    {{"p_svc0_job", "kms_key_id"}},
		"password":  {{"p_iam_user", "name"}},
		"gone":      {{"p_iam_user", "name"}},
	}))
	want := map[string]string{"principal": "p_iam_user.arn", "role": "p_iam_role.arn", "key_id": "p_kms_key.id"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzReferences(f *testing.F) {
	f.Add("p_v1", "_", "id")
	f.Add("p", "__id", "self_link")
	f.Add("p_role_v2", "list", "s")
	f.Fuzz(func(t *testing.T, name, block, field string) {
		resources := cloud()
		resources[name] = resource(block + "." + field)
		for path, targets := range NewCatalog(resources).References(naming.Key{Resource: name}, resources[name].Body, nil) {
			for _, target := range targets {
				if resources[target.Resource].Body.Find(target.Attribute) == nil {
					t.Errorf("%s refers to %v, which does not exist", path, target)
				}
			}
		}
	})
}
