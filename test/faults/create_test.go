package faults

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestEveryIDIsSavedWhileLabelsChange(t *testing.T) {
	t.Parallel()
	const count, rounds = 200, 2
	api := testenv.NewRESTAPI(t)
	api.Hook(testenv.After, posts, func(*testenv.Call) { time.Sleep(rand.N(time.Second)) })
	r := rig.New(t, rig.Options{Provider: "restapi", Settings: api.Settings()})
	var objects []*rig.Object
	for i := range count {
		objects = append(objects, r.Create("restapi_object", fmt.Sprint("o", i), "forProvider: {ignoreServerAdditions: true, "+restObject(fmt.Sprintf(`{"owner":"o%d"}`, i))+"}"))
		// The newest are the ones whose creates are under way.
		for range rounds {
			objects[max(0, i-rand.N(20))].Patch(fmt.Sprintf("metadata: {labels: {round: r%d}}", rand.Int32()))
		}
	}
	for _, o := range objects {
		id := o.Ready().Get().ExternalName()
		equal[any](t, "the owner of "+id, api.Objects()[id]["owner"], o.Name)
	}
	equal(t, "the creates", api.Count(posts), count)
}

func firstWriteFails(t *testing.T, a account) {
	bucket := a.unique("lifecycle")
	a.s3(http.MethodPut, "/"+bucket, "")
	allow := a.proxy.Fail(testenv.Before, allOf(puts, mentions(bucket)), http.StatusForbidden, "<Error><Code>AccessDenied</Code><Message>not yet</Message></Error>")
	o := a.Create("aws_s3_bucket_lifecycle_configuration", "lifecycle", fmt.Sprintf(
		"forProvider: {bucket: %s, rule: [{id: old-logs, status: Enabled, filter: [{prefix: logs/}], expiration: [{days: 30}]}]}", bucket))
	equal(t, "the external name after a failure", awaitFailure(o, "not yet").ExternalName(), "")
	allow()
	o.Await("another create", func(s rig.Snapshot) bool { return s.IsReady() || s.Condition("AsyncOperation").Reason == "Ongoing" })
	staysReady(t, o.Ready())
	equal(t, "the rules", elements(a.s3(http.MethodGet, "/"+bucket+"?lifecycle", ""), "ID"), []string{"old-logs"})
}

func readAfterCreateFails(t *testing.T, a account) {
	var id atomic.Pointer[string]
	a.proxy.Hook(testenv.After, allOf(testenv.AWSAction("CreateVpc"), mentions(a.unique("unread"))), func(c *testenv.Call) {
		id.Store(&elements(string(c.Reply), "vpcId")[0])
	})
	allow := a.proxy.Fail(testenv.Before, func(c *testenv.Call) bool { return id.Load() != nil && mentions(*id.Load())(c) }, http.StatusForbidden,
		"<Response><Errors><Error><Code>UnauthorizedOperation</Code><Message>not yet</Message></Error></Errors></Response>")
	o := a.createVPC("unread")
	if s := awaitFailure(o, "not yet"); s.Condition(xpv2.TypeReady).Status == corev1.ConditionTrue {
		t.Fatalf("a VPC that was never read is Ready:\n%s", s)
	}
	allow()
	staysReady(t, o.Ready())
	equal(t, "the VPCs", a.vpcs("unread"), []string{o.Get().ExternalName()})
	equal(t, "the creates", a.count("CreateVpc", a.unique("unread")), 1)
}

// outputsPrecedeReady creates an object, and checks that none of its versions has a made-up name or is Ready without an output.
func outputsPrecedeReady(t *testing.T, r *rig.Rig, resource, parameters, output string) rig.Snapshot {
	t.Helper()
	o := r.Object(namespaced, resource, "fresh")
	history := o.History()
	final := o.Create("forProvider: " + parameters).Ready().Get()
	for _, s := range history() {
		if name := s.ExternalName(); name != "" && name != final.ExternalName() {
			t.Errorf("the external name was %q before it became %q", name, final.ExternalName())
		}
		if s.Condition(xpv2.TypeReady).Status == corev1.ConditionTrue && s.Field("status.atProvider."+output) == "" {
			t.Errorf("Ready without %s:\n%s", output, s)
		}
	}
	equal(t, "the external name", final.ExternalName(), final.Field("status.atProvider.id"))
	return final
}

func TestNoReadBeforeCreate(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ provider, resource, parameters, output, secret string }{
		{"random", "random_password", "{length: 20}", "length", `"bcrypt_hash":"$2`},
		{"tls", "tls_private_key", "{algorithm: ED25519}", "publicKeyPem", "BEGIN PRIVATE KEY"},
		{"time", "time_static", "{}", "unix", `"rfc3339":"2`},
	} {
		t.Run(c.resource, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, rig.Options{Provider: c.provider})
			outputsPrecedeReady(t, r, c.resource, c.parameters, c.output)
			if state := string(r.Object(namespaced, c.resource, "fresh").State().Data["state.json"]); !strings.Contains(state, c.secret) {
				t.Errorf("the state lacks %s: %s", c.secret, state)
			}
		})
	}
}

func noReadBeforeCreate(t *testing.T, a account) {
	group := elements(a.call("ec2", "CreateSecurityGroup", "GroupName", a.unique("ruled"), "GroupDescription", "test", "VpcId", a.makeVPC()), "groupId")[0]
	rule := outputsPrecedeReady(t, a.Rig, "aws_vpc_security_group_ingress_rule",
		fmt.Sprintf("{securityGroupId: %s, ipProtocol: tcp, fromPort: 443, toPort: 443, cidrIpv4: 10.1.0.0/16}", group), "securityGroupRuleId")
	rules := elements(a.call("ec2", "DescribeSecurityGroupRules", "Filter.1.Name", "group-id", "Filter.1.Value.1", group), "securityGroupRuleId")
	if !slices.Contains(rules, rule.ExternalName()) {
		t.Errorf("the group has the rules %q, and not %s", rules, rule.ExternalName())
	}
}

func validationComesFirst(t *testing.T, a account) {
	name := a.unique("parameter")
	a.PutSecret("parameter", map[string]string{"value": "a-parameter-value"})
	const ref = "{name: parameter, key: value}"
	o := a.Create("aws_ssm_parameter", "parameter", fmt.Sprintf("forProvider: {name: %s, type: SecureString, valueWoSecretRef: %s}", name, ref))
	o.AwaitCondition(xpv2.TypeSynced, "InvalidSpec", "valueWoVersion")
	o.Patch("spec: {forProvider: {valueWoVersion: 1, valueSecretRef: "+ref+"}}").AwaitCondition(xpv2.TypeSynced, "InvalidSpec", "only one of")
	equal(t, "the writes for invalid specs", a.writes(name), nil)

	staysReady(t, o.Patch("spec: {forProvider: {valueSecretRef: null}}").Ready())
	equal(t, "the versions written", a.count("PutParameter", name), 1)
}

func observeWithoutRequiredFields(t *testing.T, a account) {
	vpc := a.makeVPC()
	id := elements(a.call("ec2", "CreateSubnet", "VpcId", vpc, "CidrBlock", "10.0.7.0/24"), "subnetId")[0]
	o := a.Object(namespaced, "aws_subnet", "observed").Create("{managementPolicies: [Observe], forProvider: {}}", externalName, id).Ready()
	staysReady(t, o)
	s := o.Get()
	equal(t, "the status", []string{s.Field("status.atProvider.vpcId"), s.Field("status.atProvider.cidrBlock")}, []string{vpc, "10.0.7.0/24"})
	equal(t, "the spec", s.Field("spec.forProvider"), "{}")
	o.Delete().AwaitGone()
	equal(t, "the writes", append(a.writes(id), a.writes(vpc)...), nil)
}
