package generate

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

// A hardCase is a resource type of a shape that has broken other generators.
type hardCase struct {
	resource string
	// types holds pairs of a path and the type there: "any" has no type, and "none" is absent.
	// The path starts with spec or status, and leaves out forProvider and atProvider.
	types string
}

var hardCases = map[string][]hardCase{
	"nested attributes": {
		{"helm_release", "spec.set array, spec.set.*.name string, status.metadata object"},
		{"kubernetes_validating_admission_policy_v1", "spec.spec object, spec.spec.validations.*.expression string"},
		{"restapi_object", "spec.readSearch object, spec.readSearch.searchKey string"},
		{"aws_s3tables_table", "spec.encryptionConfiguration.sseAlgorithm string"},
		{"aws_servicequotas_auto_management", "spec.exclusionList object, spec.exclusionList.* array"},
	},
	"single blocks": {
		{"grafana_k6_schedule", "spec.cron object, spec.recurrenceRule object"},
		{"grafana_apps_secret_keeper_v1beta1", "spec.metadata object, spec.spec object"},
	},
	"dynamic values": {
		{"kubernetes_manifest", "spec.manifest any, status.object any, status.id none"},
		{"oci_compute_cloud_at_customer_ccc_infrastructure", "spec.displayName string"},
	},
	"secrets that are not strings": {
		{"kubernetes_secret_v1", "spec.dataSecretRef.name string, spec.dataSecretRef.key none, status.data none, status.dataWo none"},
		{"aws_elasticache_user", "spec.passwordsSecretRef array, status.passwords none, status.authenticationMode.passwords none"},
		{"vault_plugin", "spec.envSecretRef array, status.env none"},
		{"azurerm_kubernetes_cluster", "status.kubeConfig none, status.kubeConfigRaw none, status.fqdn string"},
	},
	"secrets in lists, and unflagged ones": {
		{"azurerm_container_group", "spec.container.*.volume.*.secretSecretRef.name string, spec.container.*.volume.*.secret none, status.container.*.volume.*.secret none"},
		{"oci_identity_domains_customer_secret_key", "status.secretKey none, status.accessKey string"},
	},
	"names that collide": {
		{"google_compute_router_nat", "spec.subnetwork array"},
		{"google_compute_subnetwork", ""},
		{"aws_cloudfront_monitoring_subscription", "spec.monitoringSubscription object"},
		{"oci_network_firewall_network_firewall_policy_service", ""},
		{"oci_network_firewall_network_firewall_policy_service_list", ""},
	},
	"plural siblings": {
		{"google_compute_network_endpoint", ""}, {"google_compute_network_endpoints", ""},
		{"google_access_context_manager_access_level", ""}, {"google_access_context_manager_access_levels", ""},
		{"aws_lakeformation_resource_lf_tag", ""}, {"aws_lakeformation_resource_lf_tags", ""},
		{"aws_gamelift_fleet", ""},
	},
	"recursive schemas": {
		{"aws_wafv2_web_acl_rule", "spec.statement.*.andStatement array"},
		{"aws_quicksight_dashboard", "spec.definition object"},
		{"aws_wafv2_web_acl", "spec.rule.*.statement object"},
	},
	"costly rules": {
		{"aws_medialive_channel", "spec.encoderSettings object"},
		{"kubernetes_stateful_set_v1", "spec.spec.template object"},
		{"vault_namespace", "spec.namespace string"},
		{"aws_cloudwatch_log_metric_filter", "spec.metricTransformation.namespace string"},
	},
	"unusual ids": {
		{"grafana_frontend_o11y_app", "status.id number"},
		{"random_bytes", "status.id none"},
		{"vault_quota_config", "status.id none"},
	},
}

// TestHardCases generates the hard cases of each provider, compiles them, and installs their CRDs.
func TestHardCases(t *testing.T) {
	byProvider := map[string][]hardCase{}
	for _, cases := range hardCases {
		for _, c := range cases {
			provider, _, _ := strings.Cut(c.resource, "_")
			byProvider[provider] = append(byProvider[provider], c)
		}
	}
	cluster := testenv.NewCluster(t, testenv.ClusterOptions{})
	for provider, cases := range byProvider {
		t.Run(provider, func(t *testing.T) {
			dir := t.TempDir()
			config := map[string]any{"provider": map[string]string{"name": provider, "binary": binary(t, provider)}}
			var include []string
			for _, c := range cases {
				include = append(include, c.resource)
			}
			config["include"] = include
			write(t, filepath.Join(dir, "ramjet.yaml"), string(testenv.Must(json.Marshal(config))(t)))
			exits(t, 0, "generate", dir)
			checkTypesCompile(t, dir)

			d := testenv.Must(schema.DecodeDescriptor([]byte(read(t, dir, schema.DescriptorDir, schema.DescriptorFile))))(t)
			files := map[string]string{}
			for _, n := range d.Kinds {
				files[n.Resource] = filepath.Join(dir, "package/crds", d.APIGroup(schema.Namespaced, n.Group)+"_"+n.Plural+".yaml")
			}
			var install []string
			for _, c := range cases {
				checkCRD(t, files[c.resource], c)
				install = append(install, files[c.resource])
			}
			must(t, cluster.InstallCRDs(install...))
			if provider == "aws" {
				checkDeepFieldsAreStored(t, cluster, files["aws_wafv2_web_acl"])
				// A library's rules for plurals once renamed this one.
				if got := filepath.Base(files["aws_gamelift_fleet"]); got != "gamelift.aws.m.crossplane.io_fleets.yaml" {
					t.Errorf("the fleet's CRD is %s", got)
				}
			}
		})
	}
}

func checkTypesCompile(t *testing.T, dir string) {
	t.Helper()
	cmd := exec.Command("go", "list", "-export", "./apis/...")
	cmd.Dir = dir
	testenv.Must(testenv.Run(cmd))(t)
}

func checkCRD(t *testing.T, file string, c hardCase) {
	t.Helper()
	crd := readCRD(t, file)
	if size, got := len(read(t, file)), crd.Annotations[schema.ResourceAnnotation]; got != c.resource || size > 1<<20 {
		t.Errorf("the CRD of %s is that of %s, and has %d bytes", c.resource, got, size)
	}
	properties := flatten(crd)
	for pair := range strings.FieldsFuncSeq(c.types, func(r rune) bool { return r == ',' }) {
		path, want, _ := strings.Cut(strings.TrimSpace(pair), " ")
		part, rest, _ := strings.Cut(path, ".")
		got := "none"
		if s := properties[map[string]string{"spec": "spec.forProvider.", "status": "status.atProvider."}[part]+rest]; s != nil {
			got = cmp.Or(s.Type, "any")
		}
		if got != want {
			t.Errorf("%s: %s has the type %s, want %s", c.resource, path, got, want)
		}
	}
}

func checkDeepFieldsAreStored(t *testing.T, cluster *testenv.Cluster, file string) {
	const leaf = `{"byteMatchStatement":{"fieldToMatch":{"singleHeader":{"name":"the-deepest"}},"positionalConstraint":"EXACTLY","searchString":"a"}}`
	statement := leaf
	for range 3 {
		statement = `{"andStatement":{"statement":[` + statement + `]}}`
	}
	crd := readCRD(t, file)
	var o unstructured.Unstructured
	must(t, o.UnmarshalJSON([]byte(`{"apiVersion":"`+crd.Spec.Group+`/v1alpha1","kind":"`+crd.Spec.Names.Kind+`","metadata":{"name":"a","namespace":"default"},
		"spec":{"managementPolicies":["Observe"],"forProvider":{"rule":[{"statement":`+statement+`}]}}}`)))
	must(t, cluster.Client.Create(t.Context(), &o, client.FieldValidation("Strict")))
	if stored := string(testenv.Must(o.MarshalJSON())(t)); !strings.Contains(stored, statement) {
		t.Errorf("the API server stored %s", stored)
	}
}

func TestDocsPageWithoutHeader(t *testing.T) {
	dir := newProject(t, "keycloak")
	write(t, filepath.Join(dir, "upstream/resources/realm.md"), "## Argument Reference\n\n- `realm` - (Required) The name that is told apart here.\n\n```hcl\nresource {\n```\n")
	configure(t, dir, "docs: upstream")
	exits(t, 0, "generate", dir)
	if !strings.Contains(read(t, dir, "package/crds/keycloak.crossplane.io_realms.yaml"), "told apart here") {
		t.Error("the page's description is missing")
	}
}
