package faults

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

const (
	awsKinds = "include: [aws_vpc, aws_subnet, aws_security_group, aws_vpc_security_group_ingress_rule, aws_iam_role, aws_iam_policy, " +
		"aws_iam_access_key, aws_s3_bucket, aws_s3_bucket_lifecycle_configuration, aws_autoscaling_group, aws_elasticache_user, " +
		"aws_db_instance, aws_ecr_lifecycle_policy, aws_ssm_parameter]"

	trustPolicy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}]}`
)

// An account is the aws provider with a proxy in front of the shared moto. Tests tell their resources apart by name.
type account struct {
	*rig.Rig
	t     *testing.T
	proxy *testenv.HTTPServer
}

func newAccount(t *testing.T, args ...string) account {
	t.Helper()
	proxy := testenv.NewHTTPProxy(t, moto(t).URL)
	return account{rig.New(t, rig.Options{Provider: "aws", Config: awsKinds, Settings: testenv.AWSSettings(proxy.URL), Args: args}), t, proxy}
}

// unique returns a name that no other rig uses.
func (a account) unique(name string) string { return a.Namespace + "-" + name }

// request calls moto behind the provider's back.
func (a account) request(service, method, path, body string, header http.Header) string {
	a.t.Helper()
	header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
	return send(a.t, method, moto(a.t).URL+path, body, header)
}

// call is a request in the query protocol, with parameters as keys and values.
func (a account) call(service, action string, parameters ...string) string {
	a.t.Helper()
	form := url.Values{"Action": {action}}
	for i := 0; i < len(parameters); i += 2 {
		form.Set(parameters[i], parameters[i+1])
	}
	return a.request(service, http.MethodPost, "/", form.Encode(), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
}

func (a account) callJSON(service, target, body string) string {
	a.t.Helper()
	return a.request(service, http.MethodPost, "/", body, http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {target}})
}

func (a account) s3(method, path, body string) string {
	a.t.Helper()
	return a.request("s3", method, path, body, http.Header{})
}

// elements returns the text of each XML element with a name.
func elements(reply, name string) (texts []string) {
	for _, match := range regexp.MustCompile("<"+name+">([^<]*)</").FindAllStringSubmatch(reply, -1) {
		texts = append(texts, match[1])
	}
	return texts
}

func (a account) makeVPC() string {
	a.t.Helper()
	return elements(a.call("ec2", "CreateVpc", "CidrBlock", "10.0.0.0/16"), "vpcId")[0]
}

func (a account) createVPC(name string) *rig.Object {
	a.t.Helper()
	return a.Create("aws_vpc", name, fmt.Sprintf("forProvider: {cidrBlock: 10.0.0.0/16, tags: {Name: %s}}", a.unique(name)))
}

// vpcs returns the ids of all that createVPC has led to.
func (a account) vpcs(name string) []string {
	a.t.Helper()
	return elements(a.call("ec2", "DescribeVpcs", "Filter.1.Name", "tag:Name", "Filter.1.Value.1", a.unique(name)), "vpcId")
}

// count returns how often the provider has called an operation for something.
func (a account) count(action, about string) int {
	return a.proxy.Count(allOf(testenv.AWSAction(action), mentions(about)))
}

// writes returns the provider's calls that may have changed something.
func (a account) writes(about string) (calls []string) {
	for _, c := range a.proxy.Calls(allOf(testenv.AWSWrite, mentions(about))) {
		calls = append(calls, strings.TrimSpace(c.AWSAction()+" "+c.Method+" "+c.URL.String()))
	}
	return calls
}

func allowPolicy(action string) string {
	return fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":%q,"Resource":"*"}]}`, action)
}

func queryError(code, message string) string {
	return fmt.Sprintf("<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", code, message)
}

// TestAWS runs the cases that need no restart on one controller, since its plugin is slow to start.
func TestAWS(t *testing.T) {
	t.Parallel()
	shared := newAccount(t)
	var cases sync.WaitGroup
	for _, test := range []struct {
		name string
		run  func(*testing.T, account)
	}{
		{"CredentialsExpireDuringCreate", credentialsExpireDuringCreate},
		{"FirstWriteFails", firstWriteFails},
		{"SecretsInANestedSet", secretsInANestedSet},
		{"ReadAfterCreateFails", readAfterCreateFails},
		{"NoReadBeforeCreate", noReadBeforeCreate},
		{"ServerAddsAPolicyVersion", serverAddsAPolicyVersion},
		{"AdditionToAnInitialCollection", additionToAnInitialCollection},
		{"ConflictingFieldsStayUnset", conflictingFieldsStayUnset},
		{"EmptyListIsEnforced", emptyListIsEnforced},
		{"ObserveWithoutRequiredFields", observeWithoutRequiredFields},
		{"PolicyNeedsReplacement", policyNeedsReplacement},
		{"RejectedUpdateShows", rejectedUpdateShows},
		{"ValidationComesFirst", validationComesFirst},
		{"EndpointsAreNotSecrets", endpointsAreNotSecrets},
		{"TenantUsesItsOwnKeys", tenantUsesItsOwnKeys},
	} {
		// Parallel subtests would queue behind all other tests, and only then wait out the provider's sleeps.
		cases.Go(func() {
			t.Run(test.name, func(t *testing.T) { test.run(t, account{shared.For(t), t, shared.proxy}) })
		})
	}
	cases.Wait()
}
