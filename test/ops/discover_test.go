package ops

import (
	"fmt"
	"net/url"
	"regexp"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/test/edits"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestDiscoverAndTakeOver(t *testing.T) {
	t.Parallel()
	moto := testenv.NewMoto(t)
	proxy := testenv.NewHTTPProxy(t, moto.URL)
	ask := func(format string, args ...any) string {
		return testenv.Must(edits.AskAWS(moto.URL, fmt.Sprintf(format, args...)))(t)
	}
	id := func(prefix, reply string) string {
		return regexp.MustCompile(prefix + `-[0-9a-f]{8,}`).FindString(reply)
	}
	trust := url.QueryEscape(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}]}`)
	made := map[string]string{}
	var vpc string
	for i := range testenv.Sized(2, 10) {
		vpc = id("vpc", ask("ec2 CreateVpc CidrBlock=10.%d.0.0/16", i))
		ask("ec2 CreateTags ResourceId.1=%s&Tag.1.Key=Name&Tag.1.Value=net%d", vpc, i)
		group := id("sg", ask("ec2 CreateSecurityGroup GroupName=web%d&GroupDescription=By+hand&VpcId=%s", i, vpc))
		ask("ec2 AuthorizeSecurityGroupIngress GroupId=%s&IpPermissions.1.IpProtocol=tcp&IpPermissions.1.FromPort=443&IpPermissions.1.ToPort=443&IpPermissions.1.IpRanges.1.CidrIp=10.0.0.0/8", group)
		ask("s3 PUT /files%d", i)
		ask("s3 PUT /files%d?versioning <VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>", i)
		ask("iam CreateRole RoleName=App_%d&Path=/team/&Description=By+hand&MaxSessionDuration=7200&AssumeRolePolicyDocument=%s", i, trust)
		made[vpc], made[group], made[fmt.Sprint("files", i)], made[fmt.Sprint("App_", i)] = "VPC", "SecurityGroup", "Bucket", "Role"
	}
	ask("iam CreateGroup GroupName=admins")
	made["admins"] = "Group"

	r := rig.New(t, rig.Options{Provider: "aws", Config: awsKinds, Settings: testenv.AWSSettings(proxy.URL)})
	sh := newShell(t, r)
	discover := func(code int, args ...string) testenv.Result {
		t.Helper()
		return sh.ramjet(code, append([]string{"discover", r.Dir, "-n", r.Namespace}, args...)...)
	}

	some := discover(1, "--type", "aws_vpc,aws_iam_*", "--filter", `aws_vpc.vpcIds=["`+vpc+`"]`, "--match", "tags.Name=net*", "--id", "aws_iam_role=nobody")
	if found := parse(t, some.Stdout); len(found) != 1 || found[0].ExternalName() != vpc {
		t.Errorf("the filters let through %v", found)
	}
	contains(t, some.Stderr, "skipped aws_iam_role nobody", "cannot list 1 type: aws_iam_group", "aws_vpc: 1")

	all := discover(0, "--type", "aws_vpc,aws_security_group,aws_s3_bucket,aws_iam_role", "--ids", sh.write("ids", "\ufeff# By hand\r\naws_iam_group admins\r\n"))
	t.Log(all.Stderr)
	manifests := parse(t, all.Stdout)
	for _, m := range manifests {
		if made[m.ExternalName()] == m.GetKind() {
			delete(made, m.ExternalName())
		}
	}
	if len(made) > 0 {
		t.Errorf("not found: %v", made)
	}
	if got, want := find(t, manifests, "SecurityGroup", "web0").Field("spec.forProvider.vpcIdRef.name"), find(t, manifests, "VPC", "net0").GetName(); got != want {
		t.Errorf("the group refers to %q, want %s", got, want)
	}

	objects := handles(t, manifests, r)
	sh.kubectl("apply", "-f", sh.write("found.yaml", all.Stdout))
	settle(t, objects)
	for _, o := range objects {
		o.Patch(`spec: {managementPolicies: ["*"]}`)
	}
	settle(t, objects)
	for _, c := range proxy.Calls(testenv.AWSWrite) {
		t.Errorf("a write: %s %s %s", c.Method, c.URL, c.AWSAction())
	}
	again := discover(0, "--type", "aws_s3_bucket")
	if contains(t, again.Stderr, "the cluster has it as Bucket"); again.Stdout != "" {
		t.Errorf("it offers what is managed already:\n%s", again.Stdout)
	}
}
