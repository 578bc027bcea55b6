package infer

import (
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/schema"
)

// chain returns an optional string at a dotted path, with the blocks above it.
func chain(path, description string) []*schema.Field {
	var fields []*schema.Field
	for name := range strings.SplitSeq(path, ".") {
		f := &schema.Field{Name: name, Optional: true, Type: schema.Type{Kind: schema.String}}
		if len(fields) > 0 {
			fields[len(fields)-1].Type = *schema.ObjectOf(f)
		}
		fields = append(fields, f)
	}
	fields[len(fields)-1].Description = description
	return fields
}

func TestSettingReach(t *testing.T) {
	for _, tc := range []struct {
		path, description string
		want              Reach
	}{
		{"exec", "", ReachAlways},
		{"credential_process", "", ReachAlways},
		{"shared_credentials_files", "", ReachAlways},
		{"assume.web_identity_token_file", "", ReachAlways},
		{"config_paths", "", ReachAlways},
		{"profile", "", ReachAlways},
		{"use_cli", "", ReachAlways},
		{"use_msi", "", ReachAlways},
		{"in_cluster", "", ReachAlways},
		{"ec2_metadata_service_endpoint", "", ReachAlways},
		{"aws_rds_iam_auth", "", ReachAlways},
		{"auth_login_gcp", "", ReachAlways},
		{"auth_login.method", "", ReachAlways},
		{"auth", "ApiKey or InstancePrincipal.", ReachAlways},
		{"sslrootcert", "Root certificate file path.", ReachAlways},
		{"tls_key", "A key, as file path or literal value.", ReachIfLocal},
		{"host", "", ReachIfLocal},
		{"credentials", "", ReachIfLocal},
		{"endpoints.cli", "", ReachIfLocal},
		{"base_path", "", NoReach},
		{"auth_login.path", "", NoReach},
		{"id_attribute", "The path to the ID in a reply.", NoReach},
		{"skip_metadata_api_check", "", NoReach},
		{"secret_key", "", NoReach},
		{"region", "Can also be set in the environment.", NoReach},
	} {
		if got := SettingReach(chain(tc.path, tc.description)); got != tc.want {
			t.Errorf("%s: reach %d, want %d", tc.path, got, tc.want)
		}
	}
}

func TestFieldReach(t *testing.T) {
	for _, tc := range []struct {
		path, description, sibling string
		want                       Reach
	}{
		{"filename", "", "", ReachAlways},
		{"source", "", "content", ReachAlways},
		{"postrender.binary_path", "", "", ReachAlways},
		{"command", "An absolute path to executable.", "", ReachAlways},
		{"package_file", "The local path of the archive.", "", ReachAlways},
		{"repository_ca_file", "The CA.", "", ReachAlways},
		{"logo_file", "", "", ReachIfLocal},
		{"chart", "A name. A path may be used.", "", ReachIfLocal},
		{"source", "", "", NoReach},
		{"path", "Where the secret backend is mounted.", "", NoReach},
		{"filename", "A path from the source root.", "", NoReach},
		{"command", "What to run in the container.", "", NoReach},
		{"elasticsearch.ca_cert", "The path to a PEM file.", "", NoReach},
	} {
		path := chain(tc.path, tc.description)
		body := schema.ObjectOf(path[0], chain(tc.sibling, "")[0])
		if got := FieldReach(body, path); got != tc.want {
			t.Errorf("%s (%q): reach %d, want %d", tc.path, tc.description, got, tc.want)
		}
	}
}
