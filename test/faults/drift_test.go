package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/rig"
)

// backsOff checks that an object whose updates never help says so, and that polls do not repeat them.
func backsOff(t *testing.T, o *rig.Object, field string, updates func() int) {
	t.Helper()
	o.Ready().Annotate("crossplane.io/poll-interval", "1s").AwaitCondition(xpv2.TypeSynced, "UpdateNotConverging", field)
	began := time.Now()
	for range 5 {
		equal(t, "the reason after a poll", o.Poll().Condition(xpv2.TypeSynced).Reason, "UpdateNotConverging")
	}
	if got, allowed := updates(), 3+int(time.Since(began).Minutes()); got > allowed {
		t.Errorf("%d updates, want at most %d", got, allowed)
	}
}

func TestServerNormalisesAValue(t *testing.T) {
	t.Parallel()
	api := testenv.NewRESTAPI(t)
	api.Normalize(func(o testenv.Object) { o["colour"] = strings.ToLower(fmt.Sprint(o["colour"])) })
	r := rig.New(t, rig.Options{Provider: "restapi", Settings: api.Settings()})
	o := r.Create("restapi_object", "loud", "forProvider: {ignoreChangesTo: [id], "+restObject(`{"colour":"RED"}`)+"}")
	backsOff(t, o, "spec.forProvider.data", func() int { return api.Count(puts) })
	staysReady(t, o.Patch("spec: {forProvider: {"+restObject(`{"colour":"red"}`)+"}}").Ready())
}

func serverAddsAPolicyVersion(t *testing.T, a account) {
	name := a.unique("versioned")
	a.proxy.Hook(testenv.Before, mentions(name), func(c *testenv.Call) {
		c.Body = bytes.Replace(c.Body, []byte("PolicyDocument=%7B"), []byte("PolicyDocument="+url.QueryEscape(`{"Version":"2012-10-17",`)), 1)
	})
	o := a.Create("aws_iam_role", "versioned", fmt.Sprintf("forProvider: {name: %s, assumeRolePolicy: '%s'}", name, strings.Replace(trustPolicy, `"Version":"2012-10-17",`, "", 1)))
	backsOff(t, o, "spec.forProvider.assumeRolePolicy", func() int { return a.count("UpdateAssumeRolePolicy", name) })
}

func additionToAnInitialCollection(t *testing.T, a account) {
	o := a.Create("aws_security_group", "initial", fmt.Sprintf(`
		managementPolicies: [Observe, Create, Update, Delete]
		forProvider: {name: %s, vpcId: %s}
		initProvider: {ingress: [{protocol: tcp, fromPort: 80, toPort: 80, cidrBlocks: [10.1.0.0/16]}]}`, a.unique("initial"), a.makeVPC())).Ready()
	id := o.Get().ExternalName()
	writes := a.writes(id)
	a.call("ec2", "AuthorizeSecurityGroupIngress", "GroupId", id, "IpPermissions.1.IpProtocol", "tcp",
		"IpPermissions.1.FromPort", "22", "IpPermissions.1.ToPort", "22", "IpPermissions.1.IpRanges.1.CidrIp", "10.2.0.0/16")
	staysReady(t, o)
	equal(t, "the writes", a.writes(id), writes)

	o.Patch("spec: {forProvider: {tags: {team: a}}}").Ready()
	ports := elements(a.call("ec2", "DescribeSecurityGroups", "GroupId.1", id), "fromPort")
	equal(t, "the open ports", slices.Sorted(slices.Values(ports)), []string{"22", "80"})
}

func TestCallsFollowThePollInterval(t *testing.T) {
	t.Parallel()
	const count, poll = 5, 2 * time.Second
	api := testenv.NewRESTAPI(t)
	api.Hook(testenv.After, nil, func(c *testenv.Call) {
		c.Reply = bytes.Replace(c.Reply, []byte("{"), fmt.Appendf(nil, `{"seen":"%d",`, time.Now().UnixNano()), 1)
	})
	r := rig.New(t, rig.Options{Provider: "restapi", Settings: api.Settings(), Args: []string{"--poll=" + poll.String()}})
	var objects []*rig.Object
	for i := range count {
		objects = append(objects, r.Create("restapi_object", fmt.Sprint("o", i), "forProvider: {ignoreServerAdditions: true, "+restObject(`{"a":"b"}`)+"}"))
	}
	// A slow machine only makes the gaps longer.
	checkGaps := func(o *rig.Object, status int, least ...time.Duration) {
		path := testenv.RESTPath + "/" + o.Get().ExternalName()
		var calls []testenv.Call
		until(t, "more reads", func() bool {
			calls = api.Calls(func(c *testenv.Call) bool { return gets(c) && c.URL.Path == path && c.Status == status })
			return len(calls) > len(least)
		})
		for i, want := range least {
			if gap := calls[i+1].Time.Sub(calls[i].Time); gap < want*9/10 {
				t.Errorf("%s: read %d with status %d came after %s, want at least %s", o.Name, i+2, status, gap, want)
			}
		}
	}
	for _, o := range objects {
		o.Ready()
	}
	api.Forget()
	for _, o := range objects {
		checkGaps(o, http.StatusOK, poll, poll)
	}
	allow := api.Fail(testenv.Before, nil, http.StatusTooManyRequests, "slow down")
	for _, o := range objects {
		checkGaps(o, http.StatusTooManyRequests, time.Second, 2*time.Second, 4*time.Second)
	}
	allow()
	for _, o := range objects {
		o.Ready()
	}
	equal(t, "the writes", api.Count(puts)+api.Count(posts), 0)
}

func conflictingFieldsStayUnset(t *testing.T, a account) {
	name := a.unique("placed")
	a.call("ec2", "CreateLaunchTemplate", "LaunchTemplateName", name, "LaunchTemplateData.ImageId", "ami-12c6146b", "LaunchTemplateData.InstanceType", "t3.micro")
	subnet := a.Create("aws_subnet", "placed", fmt.Sprintf("forProvider: {vpcId: %s, cidrBlock: 10.0.1.0/24, availabilityZone: us-east-1b}", a.makeVPC())).Ready()
	id := subnet.Get().ExternalName()
	group := a.Create("aws_autoscaling_group", "placed", fmt.Sprintf(
		"forProvider: {name: %[1]s, minSize: 0, maxSize: 0, forceDelete: true, vpcZoneIdentifier: [%s], launchTemplate: {name: %[1]s}}", name, id)).Ready()
	for _, c := range []struct {
		o                 *rig.Object
		edit, counterpart string
	}{{group, "maxSize: 2", "availabilityZones"}, {subnet, "tags: {team: a}", "availabilityZoneId"}} {
		staysReady(t, c.o)
		staysReady(t, c.o.Patch("spec: {forProvider: {"+c.edit+"}}").Ready())
		if s := c.o.Get(); s.Field("spec.forProvider."+c.counterpart) != "" || s.Field("status.atProvider."+c.counterpart) == "" {
			t.Errorf("%s belongs in status alone:\n%s", c.counterpart, s)
		}
		c.o.Delete().AwaitGone()
	}
	equal(t, "the changes", []int{a.count("UpdateAutoScalingGroup", name), a.count("DeleteAutoScalingGroup", name), a.count("DeleteSubnet", id)}, []int{1, 1, 1})
	equal(t, "the calls that place the group by zone", a.proxy.Count(allOf(mentions(name), mentions("AvailabilityZones.member"))), 0)
}

func emptyListIsEnforced(t *testing.T, a account) {
	name := a.unique("bare")
	policy := elements(a.call("iam", "CreatePolicy", "PolicyName", name, "PolicyDocument", allowPolicy("s3:*")), "Arn")[0]
	o := a.Create("aws_iam_role", "bare", fmt.Sprintf("forProvider: {name: %s, assumeRolePolicy: '%s', managedPolicyArns: []}", name, trustPolicy)).Ready()
	a.call("iam", "AttachRolePolicy", "RoleName", name, "PolicyArn", policy)
	equal(t, "the list in the spec", o.Poll().Field("spec.forProvider.managedPolicyArns"), "[]")
	equal(t, "the attached policies", elements(a.call("iam", "ListAttachedRolePolicies", "RoleName", name), "PolicyArn"), nil)
	staysReady(t, o)
}

// replacesOnlyOnRequest makes an edit that needs replacement. Backend returns what tells one resource from its replacement.
func replacesOnlyOnRequest(t *testing.T, o *rig.Object, field, value string, backend func() string) (replacement string) {
	t.Helper()
	o.Ready()
	before := backend()
	o.Patch(fmt.Sprintf("spec: {forProvider: {%s: %s}}", field, value)).AwaitCondition(xpv2.TypeSynced, "ReplacementRefused", "spec.forProvider."+field)
	equal(t, "Ready after a refusal", o.Poll().Condition(xpv2.TypeReady).Status, corev1.ConditionTrue)
	equal(t, "the resource after a refusal", backend(), before)

	o.Patch("spec: {lifecycle: {replacement: Allow}}").Ready()
	if replacement = backend(); replacement == before {
		t.Fatalf("the resource is still %q", before)
	}
	staysReady(t, o)
	equal(t, "the resource after more polls", backend(), replacement)
	return replacement
}

func policyNeedsReplacement(t *testing.T, a account) {
	const api = "AmazonEC2ContainerRegistry_V20150921."
	name := a.unique("images")
	repository := fmt.Sprintf(`{"repositoryName":%q}`, name)
	keep := func(images int) string {
		return fmt.Sprintf(`'{"rules":[{"rulePriority":1,"selection":{"tagStatus":"any","countType":"imageCountMoreThan","countNumber":%d},"action":{"type":"expire"}}]}'`, images)
	}
	a.callJSON("ecr", api+"CreateRepository", repository)
	o := a.Create("aws_ecr_lifecycle_policy", "images", fmt.Sprintf("forProvider: {repository: %s, policy: %s}", name, keep(5)))
	replacesOnlyOnRequest(t, o, "policy", keep(7), func() string {
		return regexp.MustCompile(`countNumber\D+\d+`).FindString(a.callJSON("ecr", api+"GetLifecyclePolicy", repository))
	})
	equal(t, "the puts and deletes", []int{a.count("PutLifecyclePolicy", name), a.count("DeleteLifecyclePolicy", name)}, []int{2, 1})
}

func TestFileNeedsReplacement(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "file")
	o := rig.New(t, rig.Options{Provider: "local"}).Create("local_file", "file", fmt.Sprintf("forProvider: {filename: %q, content: old}", path))
	got := replacesOnlyOnRequest(t, o, "content", "new", func() string {
		return fmt.Sprintf("%s at %s", testenv.Must(os.ReadFile(path))(t), testenv.Must(os.Stat(path))(t).ModTime())
	})
	equal(t, "the content", strings.Fields(got)[0], "new")
}

func TestPasswordNeedsReplacement(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Options{Provider: "random"})
	o := r.Create("random_password", "password", "{forProvider: {length: 12}, writeConnectionSecretToRef: {name: password}}")
	got := replacesOnlyOnRequest(t, o, "length", "30", func() string { return r.Secret("password")["attribute.result"] })
	equal(t, "the length", len(got), 30)
}

func rejectedUpdateShows(t *testing.T, a account) {
	name := a.unique("guarded")
	o := a.Create("aws_iam_policy", "guarded", fmt.Sprintf("forProvider: {name: %s, policy: '%s'}", name, allowPolicy("s3:GetObject"))).Ready()
	history := o.History()
	allow := a.proxy.Fail(testenv.Before, allOf(testenv.AWSWrite, mentions(name)), http.StatusBadRequest, queryError("MalformedPolicyDocument", "not yet"))
	edited := awaitFailure(o.Patch(fmt.Sprintf("spec: {forProvider: {policy: '%s'}}", allowPolicy("s3:PutObject"))), "not yet").GetGeneration()
	for range 3 {
		o.Poll()
	}
	for _, s := range history() {
		if s.GetGeneration() == edited && s.IsReady() || strings.Contains(s.Field("status.atProvider.policy"), "PutObject") {
			t.Fatalf("while updates are rejected:\n%s", s)
		}
	}
	allow()
	s := o.Ready().Get()
	equal(t, "the last operation", s.Condition("LastAsyncOperation").Status, corev1.ConditionTrue)
	equal(t, "the version in use", elements(a.call("iam", "GetPolicy", "PolicyArn", s.ExternalName()), "DefaultVersionId"), []string{"v2"})
}
