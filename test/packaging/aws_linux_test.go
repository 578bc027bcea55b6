//go:build long

package packaging

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const megabyte = 1_000_000

func TestAWS(t *testing.T) {
	u := newUser(t)
	u.generate("aws", "\nresources: {aws_vpc: {group: ec2}, aws_flow_log: {group: ec2}}\n")
	as := func(t *testing.T) *user { return &user{t: t, ramjet: u.ramjet, home: u.home, env: u.env} }
	t.Run("whole family", func(t *testing.T) { wholeFamily(as(t)) })
	t.Run("two members", func(t *testing.T) { twoMembers(as(t)) })
	t.Run("ten kinds", func(t *testing.T) { tenKinds(as(t)) })
}

func wholeFamily(u *user) {
	plugin := testenv.Must(os.Stat(testenv.Must(testenv.Provider("aws"))(u.t)))(u.t)
	var runs [2]map[string]string
	for i := range runs {
		result := u.run("package", "p", "--out", fmt.Sprint("all", i), "--registry", "registry.example.com/acme")
		runs[i] = map[string]string{}
		for name, pkg := range u.packages(result) {
			runs[i][name] = pkg.Digest
		}
		u.t.Logf("%d packages: %v, %v of CPU, %d MB at most", len(runs[i]), result.Wall, result.CPU, result.PeakMemory/megabyte)
		if len(runs[i]) < 100 || result.PeakMemory > plugin.Size()/2 {
			u.t.Error("too few packages, or too much memory")
		}
	}
	if diff := cmp.Diff(runs[0], runs[1]); diff != "" {
		u.t.Errorf("the second run gave other digests:\n%s", diff)
	}
}

func twoMembers(u *user) {
	t := u.t
	packages := u.packages(u.run("package", "p", "--out", "two", "--registry", "registry.example.com/acme", "--groups", "ec2,iam"))
	c, moto := newCrossplane(t), testenv.NewHTTPProxy(t, testenv.NewMoto(t).URL)
	configs, ec2 := c.install(packages["provider-family-aws"].File), c.install(packages["provider-aws-ec2"].File)
	ec2.activate("vpcs.ec2.aws.m.crossplane.io", "flowlogs.ec2.aws.m.crossplane.io")

	settings := testenv.Must(json.Marshal(testenv.AWSSettings(moto.URL)))(t)
	c.apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: aws, namespace: default}, stringData: {settings: %q}}`, settings))
	config := c.apply(`{apiVersion: aws.m.crossplane.io/v1beta1, kind: ClusterProviderConfig, metadata: {name: default},
  spec: {credentials: {source: Secret, secretRef: {namespace: default, name: aws, key: settings}}}}`)
	c.await(config, "Ready=True", "")
	vpc := c.apply(`{apiVersion: ec2.aws.m.crossplane.io/v1alpha1, kind: VPC, metadata: {name: main, namespace: default},
  spec: {forProvider: {cidrBlock: 10.0.0.0/16}}}`)
	log := c.apply(`{apiVersion: ec2.aws.m.crossplane.io/v1alpha1, kind: FlowLog, metadata: {name: main, namespace: default},
  spec: {forProvider: {vpcIdRef: {name: main}, iamRoleArnRef: {name: logs}, trafficType: ALL,
    logDestination: "arn:aws:logs:us-east-1:123456789012:log-group:flows"}}}`)
	c.await(vpc, "Ready=True", "")
	c.await(log, "Synced=False", "install the package provider-aws-iam")

	iam := c.install(packages["provider-aws-iam"].File)
	iam.activate("roles.iam.aws.m.crossplane.io")
	role := c.apply(`{apiVersion: iam.aws.m.crossplane.io/v1alpha1, kind: Role, metadata: {name: logs, namespace: default},
  spec: {forProvider: {assumeRolePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"vpc-flow-logs.amazonaws.com"}}]}'}}}`)
	c.await(role, "Ready=True", "")
	c.await(log, "Ready=True", "")
	if arn := observed(role, "arn"); arn == "" || observed(log, "iamRoleArn") != arn || observed(log, "vpcId") != observed(vpc, "id") {
		t.Errorf("the flow log has %v", log.Object["status"])
	}
	c.remove(log)
	c.remove(role)
	c.remove(vpc)
	for _, action := range []string{"CreateVpc", "CreateRole", "CreateFlowLogs", "DeleteFlowLogs", "DeleteRole", "DeleteVpc"} {
		if n := moto.Count(testenv.AWSAction(action)); n != 1 {
			t.Errorf("%s was called %d times", action, n)
		}
	}
	for _, p := range []*pod{ec2, iam, configs} {
		p.stop()
	}
}

func tenKinds(u *user) {
	t, c := u.t, newCluster(u.t)
	var crds []string
	for pattern := range strings.FieldsSeq(`aws.*providerconfig* ec2.*_vpcs aws.*_subnets aws.*_instances aws.*_securitygroups
		iam.*_roles iam.*_policies s3.*_buckets db.*_instances eks.*_clusters lambda.*_functions`) {
		files, _ := filepath.Glob(u.path("p", "package", "crds", pattern+".yaml"))
		if len(files) < 2 {
			t.Fatalf("%s matches %v, not both scopes", pattern, files)
		}
		crds = append(crds, files...)
	}
	must(t, c.InstallCRDs(crds...))

	probes := testenv.Must(testenv.FreeAddress())(t)
	start := time.Now()
	controller := testenv.NewProcess(t, u.command("run", "p", "--kubeconfig", c.Kubeconfig, "--metrics-bind-address=0", "--health-probe-bind-address="+probes.String()))
	must(t, controller.Until(func() error { return ready(probes) }))
	took, atReady := time.Since(start), testenv.Must(controller.Usage())(t)

	// With no ProviderConfig, an answer shows that the kind is served, and starts no plugin.
	c.await(c.apply(`{apiVersion: ec2.aws.m.crossplane.io/v1alpha1, kind: VPC, metadata: {name: main, namespace: default},
  spec: {forProvider: {cidrBlock: 10.0.0.0/16}}}`), "Synced=False", "ProviderConfig")
	usage := testenv.Must(controller.Usage())(t)
	t.Logf("ready after %v and %v of CPU; %d MB resident", took, atReady.CPU, usage.Memory/megabyte)
	if usage.Memory > 80*megabyte || len(usage.PIDs) > 1 {
		t.Errorf("the controller has %d MB in %d processes", usage.Memory/megabyte, len(usage.PIDs))
	}
}
