//go:build long

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestAnAWSMajorVersionWritesNothing(t *testing.T) {
	const policy = `'{"Version":"2012-10-17","Statement":[{"Effect":"Allow",%s}]}'`
	manifests := map[string]string{
		"aws_vpc":                  "{cidrBlock: 10.0.0.0/16, enableDnsHostnames: true, tags: {team: a}}",
		"aws_subnet":               "{cidrBlock: 10.0.1.0/24, availabilityZone: us-east-1a, vpcIdRef: {name: it}}",
		"aws_security_group":       "{name: web, vpcIdRef: {name: it}, ingress: [{fromPort: 443, toPort: 443, protocol: tcp, cidrBlocks: [10.0.0.0/8]}]}",
		"aws_eip":                  "{domain: vpc}",
		"aws_iam_role":             "{name: app, assumeRolePolicy: " + fmt.Sprintf(policy, `"Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}`) + "}",
		"aws_iam_policy":           "{name: app, policy: " + fmt.Sprintf(policy, `"Action":"s3:GetObject","Resource":"*"`) + "}",
		"aws_iam_user":             "{name: app}",
		"aws_iam_access_key":       "{userRef: {name: it}}",
		"aws_s3_bucket":            "{bucket: bumped}",
		"aws_s3_bucket_versioning": "{bucketRef: {name: it}, versioningConfiguration: {status: Enabled}}",
		"aws_dynamodb_table":       "{name: items, billingMode: PAY_PER_REQUEST, hashKey: id, attribute: [{name: id, type: S}]}",
		"aws_sns_topic":            "{name: events}",
		"aws_ssm_parameter":        "{name: key, type: SecureString, valueSecretRef: {name: parameter, key: value}}",
		"aws_cloudwatch_log_group": "{name: logs, retentionInDays: 7}",
	}
	aws := testenv.NewHTTPProxy(t, testenv.NewMoto(t).URL)
	r := rig.New(t, rig.Options{
		Provider: "aws", Version: "5.100.0", Settings: testenv.AWSSettings(aws.URL),
		Config: "include: [" + strings.Join(slices.Sorted(maps.Keys(manifests)), ", ") + "]",
	})
	r.PutSecret("parameter", map[string]string{"value": "a-secret-value"})
	objects, ids := map[string]*rig.Object{}, map[string]string{}
	for resource, parameters := range manifests {
		objects[resource] = r.Object(schema.Namespaced, resource, "it").Apply("spec: {forProvider: " + parameters + "}")
	}
	for resource, o := range objects {
		ids[resource] = o.Ready().Get().ExternalName()
	}

	newer := testenv.Must(testenv.ProviderVersion("aws", "6.46.0"))(t)
	addConfig(r, waysToSettle(r, newer)["accept"])
	aws.Forget()
	bump(r, newer)
	for resource, o := range objects {
		awaitProviderVersion(t, o.Apply("spec: {forProvider: "+manifests[resource]+"}"), "6.46.0")
		equal(t, "the external name of "+resource, o.Poll().ExternalName(), ids[resource])
	}
	for _, call := range aws.Calls(testenv.AWSWrite) {
		t.Errorf("the bump caused %s %s %s", call.AWSAction(), call.Method, call.URL)
	}
	if reads := aws.Count(testenv.AWSRead); reads < len(objects) {
		t.Errorf("the new release made only %d reads", reads)
	}
}
