package naming

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// check names the keys of want, and compares each group/Kind, or group/Kind/plural.
func check(t *testing.T, req Request, want map[string]string) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if source, ok := strings.CutPrefix(name, "data."); ok {
			req.DataSources = append(req.DataSources, source)
		} else {
			req.Resources = append(req.Resources, name)
		}
	}
	names, err := Assign(req)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for key, n := range names {
		got[key.String()] = n.Group + "/" + n.Kind
		if strings.Count(want[key.String()], "/") == 2 {
			got[key.String()] += "/" + n.Plural
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}

func TestSmallProviderIsOneGroup(t *testing.T) {
	check(t, Request{}, map[string]string{
		"postgresql_default_privileges": "/DefaultPrivileges/defaultprivileges",
		"postgresql_role":               "/Role/roles",
		"data.postgresql_role":          "/RoleLookup/rolelookups",
		"data.external":                 "/ExternalLookup",
	})
}

func TestServices(t *testing.T) {
	check(t, Request{Style: Services}, map[string]string{
		"p_api_gateway_rest_api":                 "apigateway/RestAPI",
		"p_api_gateway_stage":                    "apigateway/Stage",
		"p_access_context_manager_access_policy": "accesscontextmanager/AccessPolicy",
		"p_access_context_manager_access_level":  "accesscontextmanager/AccessLevel",
		"p_access_context_manager_egress_policy": "accesscontextmanager/EgressPolicy",
		"p_sqs_queue":                            "sqs/Queue",
		"p_sqs_queue_policy":                     "sqs/QueuePolicy",
		"p_signer_signing_job":                   "signer/SigningJob",
		"p_signer_signing_profile":               "signer/SigningProfile",
		"p_signer_signing_rule":                  "signer/SigningRule",
		"p_mwaa_environment":                     "mwaa/Environment",
		"p_essential_contacts_contact":           "essentialcontacts/Contact",
		"p_cloud_scheduler_job":                  "cloudscheduler/Job",
		"p_instance":                             "/Instance",
		"p_key_pair":                             "/KeyPair",
		"p_security_group":                       "/SecurityGroup",
		"p_security_group_rule":                  "/SecurityGroupRule",
		"data.p_sqs_queues":                      "sqs/QueuesLookup",
		"data.p_caller_identity":                 "/CallerIdentityLookup",
	})
}

func TestUpjetStyle(t *testing.T) {
	check(t, Request{Style: Upjet}, map[string]string{
		"postgresql_default_privileges": "default/Privileges",
		"postgresql_role":               "postgresql/Role",
		"aws_api_gateway_vpc_link":      "api/GatewayVPCLink",
		"p_internal_thing":              "internalapi/Thing",
		"p_v1alpha1_thing":              "v1alpha1api/Thing",
		"p_auth_2fa":                    "auth/Auth2Fa",
	})
}

// Fault cases G5 and G6.
func TestCollisions(t *testing.T) {
	check(t, Request{Style: Upjet}, map[string]string{
		"oci_firewall_policy_service":                 "firewall/PolicyService",
		"oci_firewall_policy_service_list":            "firewall/FirewallPolicyServiceList",
		"google_compute_network_endpoint":             "compute/NetworkEndpoint/networkendpoints",
		"google_compute_network_endpoints":            "compute/NetworkEndpointSet/networkendpointsets",
		"aws_lakeformation_resource_lf_tag":           "lakeformation/ResourceLfTag/resourcelftags",
		"aws_lakeformation_resource_lf_tags":          "lakeformation/ResourceLfTagSet/resourcelftagsets",
		"aws_gamelift_fleet":                          "gamelift/Fleet/fleets",
		"aws_config_configuration_recorder":           "config/ConfigurationRecorder",
		"aws_config_configuration_recorder_status":    "config/ConfigConfigurationRecorderStatus",
		"google_identity_provider_config":             "identity/IdentityProviderConfig",
		"kubernetes_apps_daemonset":                   "apps/Daemonset",
		"kubernetes_apps_daemon_set":                  "apps/AppsDaemonSet",
		"p_long_" + strings.Repeat("word_", 20) + "a": "long/" + strings.Repeat("Word", 14) + "A",
	})
}

func TestChosenNames(t *testing.T) {
	rds := "rds"
	check(t, Request{Style: Upjet, Chosen: map[Key]Choice{
		{Resource: "p_db_cluster"}: {Group: &rds, Kind: "Cluster"},
		{Resource: "p_db_proxy"}:   {Group: &rds, Plural: "dbproxies"},
	}}, map[string]string{
		"p_db_cluster":  "rds/Cluster",
		"p_db_proxy":    "rds/Proxy/dbproxies",
		"p_rds_cluster": "rds/RDSCluster",
	})

	_, err := Assign(Request{Resources: []string{"p_a", "p_b"}, Chosen: map[Key]Choice{
		{Resource: "p_a"}: {Kind: "Thing"},
		{Resource: "p_b"}: {Kind: "ThingList"},
	}})
	if err == nil || !strings.Contains(err.Error(), "p_a and p_b") {
		t.Errorf("chosen kinds that collide: got %v, want an error naming both", err)
	}
}

func TestGrownProviderStaysFlat(t *testing.T) {
	root := ""
	req := Request{Chosen: map[Key]Choice{}, Resources: []string{"p_svc_new"}}
	for i := range LargeProvider {
		name := fmt.Sprint("p_svc_thing", i)
		req.Resources = append(req.Resources, name)
		req.Chosen[Key{Resource: name}] = Choice{Group: &root}
	}
	names, err := Assign(req)
	if got := names[Key{Resource: "p_svc_new"}]; err != nil || got.Group != "" {
		t.Errorf("got %+v, %v; want the root group", got, err)
	}
}

func TestNamesAreValidDistinctAndOrderFree(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "as", "list", "set", "spec", "provider", "config", "internal", "2", "cloud",
		"manager", "lookup", "", "é", strings.Repeat("long", 17)})
	name := rapid.Map(rapid.SliceOfN(word, 0, 4), func(w []string) string { return "p_" + strings.Join(w, "_") })
	types := rapid.SliceOfNDistinct(name, 0, 60, rapid.ID)
	label := regexp.MustCompile(`^[a-z][a-z0-9]{0,62}$`)
	rapid.Check(t, func(t *rapid.T) {
		req := Request{
			Style:     rapid.SampledFrom([]Style{Flat, Services, Upjet}).Draw(t, "style"),
			Resources: types.Draw(t, "resources"), DataSources: types.Draw(t, "data sources"),
		}
		names, err := Assign(req)
		if err != nil {
			t.Fatal(err)
		}
		holders := map[string]Key{}
		for key, n := range names {
			kind := strings.ToLower(n.Kind)
			if !label.MatchString(kind+"list") || !label.MatchString(n.Plural) || SpecialFolder(n.Group) || len(n.Group) > 63 {
				t.Fatalf("%s has invalid names %+v", key, n)
			}
			for _, name := range []string{"kind " + kind, "kind " + kind + "list", "path " + kind, "path " + n.Plural} {
				if other, ok := holders[n.Group+" "+name]; ok && other != key {
					t.Fatalf("%s and %s share the %s", key, other, name)
				}
				holders[n.Group+" "+name] = key
			}
		}
		req.Resources = rapid.Permutation(req.Resources).Draw(t, "order")
		if again, _ := Assign(req); !maps.Equal(names, again) {
			t.Fatalf("the order matters:\n%s", cmp.Diff(names, again))
		}
	})
}
