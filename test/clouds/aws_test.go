package clouds

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

const externalName = "crossplane.io/external-name"

// awsProject generates a copy of providers/aws.
func awsProject(t *testing.T) project {
	committed := project(filepath.Join(testenv.Must(testenv.Root())(t), "providers", "aws"))
	p := project(t.TempDir())
	binary := fmt.Sprintf("\nprovider:\n  binary: %q\n", testenv.Must(testenv.Provider("aws"))(t))
	must(t, os.WriteFile(p.file("ramjet.yaml"), []byte(strings.Replace(committed.read(t, "ramjet.yaml"), "\nprovider:\n", binary, 1)), 0o600))
	must(t, os.WriteFile(p.file("ramjet.lock"), []byte(committed.read(t, "ramjet.lock")), 0o600))
	ramjet(t, "generate", string(p))

	// The committed lock has no checksums, since the parts may hold another build than the registry's.
	lock := regexp.MustCompile(`(?m)^  hashes:\n(    .*\n)+`).ReplaceAllString(p.read(t, "ramjet.lock"), "")
	if os.Getenv("RAMJET_UPDATE") != "" {
		must(t, os.WriteFile(committed.file("ramjet.lock"), []byte(lock), 0o600))
	} else if lock != committed.read(t, "ramjet.lock") {
		t.Error("providers/aws/ramjet.lock is out of date: run this test with RAMJET_UPDATE=1")
	}
	return p
}

func testdata(t *testing.T, name string) []*object {
	return parse(t, project("testdata").read(t, name))
}

// awsConfig returns a configuration for moto with the given credentials.
func awsConfig(t *testing.T, name, url, credentials string) *object {
	var endpoints []string
	for service := range strings.FieldsSeq(`acm apigateway apigatewayv2 appconfig autoscaling backup
		cognitoidentity cognitoidp dynamodb ec2 ecr ecs efs elbv2 events glue guardduty iam iot kinesis kms logs rds
		route53 s3 s3control scheduler secretsmanager servicediscovery ses sfn sns sqs ssm sts wafv2`) {
		endpoints = append(endpoints, fmt.Sprintf("%s: %q", service, url))
	}
	// The proxies keep a call to any other service on this machine.
	return parse(t, fmt.Sprintf(`
apiVersion: aws.m.crossplane.io/v1beta1
kind: ProviderConfig
metadata: {name: %s}
spec:
  config: {region: us-east-1, skipMetadataApiCheck: "true", s3UsePathStyle: true, maxRetries: 1,
    httpProxy: %[2]q, httpsProxy: %[2]q, endpoints: {%s}, %s}
`, name, url, strings.Join(endpoints, ", "), credentials))[0]
}

func useConfig(o *object, name string) {
	o.Object["spec"].(map[string]any)["providerConfigRef"] = map[string]any{"kind": "ProviderConfig", "name": name}
}

const awsKeys = "accessKeySecretRef: {name: aws, key: accessKey}, secretKeySecretRef: {name: aws, key: secretKey}"

func TestAWS(t *testing.T) {
	p := awsProject(t)
	cluster := testenv.NewCluster(t, testenv.ClusterOptions{})
	backend := testenv.NewHTTPProxy(t, testenv.NewMoto(t).URL)
	objects := testdata(t, "stack.yaml")
	if testenv.FullSize() {
		objects = append(objects, testdata(t, "kinds.yaml")...)
	}
	p.installFor(t, cluster, objects)
	controller := p.run(t, cluster, "aws", "--poll=1h")
	restart := func() { p.run(t, cluster, "aws", "--poll=1h") }
	createSecret(t, cluster, "aws", map[string]string{"accessKey": "moto-access-key", "secretKey": "moto-secret-key", "token": "moto-web-token"})

	t.Run("stack", func(t *testing.T) {
		create(t, cluster, awsConfig(t, "keys", backend.URL, awsKeys))
		kinds := map[string]bool{}
		for _, o := range objects {
			useConfig(o, "keys")
			kinds[o.GroupVersionKind().String()] = true
		}
		create(t, cluster, objects...)
		ready := await(t, cluster, objects, settled)
		checkColumns(t, cluster, ready)
		checkQuiet(t, cluster, backend, ready)
		// Only a new controller loads the state from its Secret.
		controller.Close()
		restart()
		checkQuiet(t, cluster, backend, ready)
		checkFoundByName(t, p, cluster, ready)
		checkDeletion(t, cluster, backend, objects)
		t.Logf("%d objects of %d kinds", len(objects), len(kinds))
	})

	const role = `roleArn: "arn:aws:iam::111122223333:role/deploy"`
	for name, credentials := range map[string]string{
		"assumed-role": awsKeys + ", assumeRole: [{" + role + "}]",
		"web-identity": "assumeRoleWithWebIdentity: {" + role + ", webIdentityTokenSecretRef: {name: aws, key: token}}",
	} {
		t.Run(name, func(t *testing.T) {
			vpc := parse(t, "{apiVersion: ec2.aws.m.crossplane.io/v1beta1, kind: VPC, metadata: {name: "+name+"}, spec: {forProvider: {cidrBlock: 10.9.0.0/16}}}")
			useConfig(vpc[0], name)
			create(t, cluster, awsConfig(t, name, backend.URL, credentials), vpc[0])
			await(t, cluster, vpc, settled)
			if got := textAt(vpc[0], "status", "atProvider", "ownerId"); got != "111122223333" {
				t.Errorf("the VPC belongs to %q, not to the role's account", got)
			}
		})
	}
}

func checkColumns(t *testing.T, cluster *testenv.Cluster, objects []*object) {
	table := testenv.Must(testenv.Run(cluster.Command(testenv.Must(testenv.Part("kubectl"))(t), "get", "managed", "--cache-dir="+t.TempDir())))(t).Stdout
	for _, o := range objects {
		row := strings.ToLower(o.GetKind()) + "." + o.GroupVersionKind().Group + "/" + o.GetName() + " True True " + o.GetAnnotations()[externalName] + " "
		if o.GetAnnotations()[externalName] == "" || !strings.Contains(strings.Join(strings.Fields(table), " "), row) {
			t.Errorf("kubectl get does not show %q", row)
		}
	}
}

// checkQuiet has every object reconciled twice more, and wants only reads.
func checkQuiet(t *testing.T, cluster *testenv.Cluster, backend *testenv.HTTPServer, objects []*object) {
	backend.Forget()
	for range 2 {
		token := rand.Text()
		for _, o := range objects {
			patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"crossplane.io/reconcile-requested-at":%q}}}`, token)
			must(t, cluster.Client.Patch(t.Context(), o, client.RawPatch(types.MergePatchType, patch)))
		}
		await(t, cluster, objects, func(t *testing.T, cluster *testenv.Cluster, o *object) error {
			if err := settled(t, cluster, o); err != nil || textAt(o, "status", "lastHandledReconcileAt") == token {
				return err
			}
			return fmt.Errorf("%s has not been reconciled again", label(o))
		})
	}
	if reads := backend.Count(testenv.AWSRead); reads < 2*len(objects) {
		t.Errorf("two polls of %d objects made only %d reads", len(objects), reads)
	}
	for _, call := range backend.Calls(testenv.AWSWrite) {
		t.Errorf("a poll wrote: %s %s %s", call.Method, call.URL.Path, call.AWSAction())
	}
}

// checkFoundByName observes each resource whose name is its external name from a second object, which proves its import ID.
func checkFoundByName(t *testing.T, p project, cluster *testenv.Cluster, objects []*object) {
	d := p.descriptor(t)
	var twins []*object
	ids := map[*object]string{}
	for _, o := range objects {
		n, _ := namesOf(d, o)
		if testenv.Must(schema.DecodeKind([]byte(p.read(t, schema.DescriptorDir, n.File()))))(t).ExternalName.Field == "" {
			continue
		}
		spec := o.DeepCopy().Object["spec"].(map[string]any)
		spec["managementPolicies"] = []any{"Observe"}
		twin := &object{Object: map[string]any{"apiVersion": o.GetAPIVersion(), "kind": o.GetKind(), "spec": spec}}
		twin.SetNamespace(o.GetNamespace())
		twin.SetName(o.GetName() + "-twin")
		twin.SetAnnotations(map[string]string{externalName: o.GetAnnotations()[externalName]})
		twins, ids[twin] = append(twins, twin), textAt(o, "status", "atProvider", "arn")
	}
	create(t, cluster, twins...)
	for _, twin := range await(t, cluster, twins, settled) {
		if got := textAt(twin, "status", "atProvider", "arn"); got != ids[twin] {
			t.Errorf("%s found %q, want %q", label(twin), got, ids[twin])
		}
	}
	for _, twin := range twins {
		must(t, cluster.Client.Delete(t.Context(), twin))
	}
	await(t, cluster, twins, gone)
}

func checkDeletion(t *testing.T, cluster *testenv.Cluster, backend *testenv.HTTPServer, objects []*object) {
	// Unlike AWS, moto deletes a policy that is attached, and then cannot detach it.
	isPolicy := func(o *object) bool { return strings.HasPrefix(label(o), "iam/Policy ") }
	for _, policies := range []bool{false, true} {
		batch := slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return isPolicy(o) != policies })
		for _, o := range batch {
			must(t, cluster.Client.Delete(t.Context(), o))
		}
		await(t, cluster, batch, gone)
	}
	for _, action := range []string{"DeleteVpc", "DeleteSubnet", "DeleteSecurityGroup", "DeleteRole", "DeletePolicy"} {
		if !slices.ContainsFunc(backend.Calls(testenv.AWSAction(action)), func(c testenv.Call) bool { return c.Status == 200 }) {
			t.Errorf("no %s succeeded", action)
		}
	}
	if !slices.ContainsFunc(backend.Calls(testenv.Method("DELETE")), func(c testenv.Call) bool {
		return strings.Trim(c.URL.Path, "/") == "assets" && !c.URL.Query().Has("encryption") && c.Status == 204
	}) {
		t.Error("the bucket was not deleted")
	}
	out := testenv.Must(testenv.Run(cluster.Command(testenv.Must(testenv.Part("kubectl"))(t), "get", "secrets", "-o", "name", "--cache-dir="+t.TempDir())))(t).Stdout
	// The ProviderConfig is still there, and so is the copy of its settings.
	if !regexp.MustCompile(`^secret/aws\nsecret/ramjet-providerconfig-keys-\w+\n$`).MatchString(out) {
		t.Errorf("Secrets are left:\n%s", out)
	}
}
