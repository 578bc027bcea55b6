package ops

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
	"github.com/ramjet-io/ramjet/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// All tests share one generated aws project.
const awsKinds = `include: [aws_vpc, aws_subnet, aws_security_group, aws_s3_bucket, aws_ssm_parameter, aws_iam_role, aws_iam_policy,
  aws_iam_role_policy_attachment, aws_iam_user, aws_iam_access_key, aws_iam_group, aws_vpc_security_group_egress_rule]`

// A shell runs commands in a folder of its own, against a cluster.
type shell struct {
	t       *testing.T
	dir     string
	cluster *testenv.Cluster
}

func newShell(t *testing.T, r *rig.Rig) shell { return shell{t, t.TempDir(), r.Cluster} }

func (s shell) path(name string) string { return filepath.Join(s.dir, name) }

func (s shell) write(name, content string) string {
	s.t.Helper()
	check(s.t, os.WriteFile(s.path(name), []byte(content), 0o600))
	return s.path(name)
}

func (s shell) command(args ...string) *exec.Cmd {
	cmd := s.cluster.Command(testenv.Must(testenv.Ramjet())(s.t), args...)
	cmd.Dir, cmd.Env = s.dir, append(cmd.Env, "AWS_EC2_METADATA_DISABLED=true")
	return cmd
}

// ramjet runs the command, and fails the test unless it exits with code.
func (s shell) ramjet(code int, args ...string) testenv.Result {
	s.t.Helper()
	result, _ := testenv.Run(s.command(args...))
	if result.ExitCode != code {
		s.t.Fatalf("ramjet %s: exit %d, want %d\n%s\n%s", strings.Join(args, " "), result.ExitCode, code, result.Stdout, result.Stderr)
	}
	return result
}

func (s shell) kubectl(args ...string) string {
	s.t.Helper()
	cmd := s.cluster.Command(testenv.Must(testenv.Part("kubectl"))(s.t), append(args, "--cache-dir", s.path("cache"))...)
	cmd.Dir = s.dir
	return testenv.Must(testenv.Run(cmd))(s.t).Stdout
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &v))
	return v
}

// parse returns the objects in YAML, less the Secrets.
func parse(t *testing.T, text string) (objects []rig.Snapshot) {
	t.Helper()
	for decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		u := &unstructured.Unstructured{}
		if err := decoder.Decode(u); errors.Is(err, io.EOF) {
			return objects
		} else if check(t, err); u.Object != nil && u.GetAPIVersion() != "v1" {
			objects = append(objects, rig.Snapshot{Unstructured: u})
		}
	}
}

func find(t *testing.T, objects []rig.Snapshot, kind, prefix string) rig.Snapshot {
	t.Helper()
	i := slices.IndexFunc(objects, func(o rig.Snapshot) bool { return o.GetKind() == kind && strings.HasPrefix(o.GetName(), prefix) })
	if i < 0 {
		t.Fatalf("there is no %s %s", kind, prefix)
	}
	return objects[i]
}

// handles returns a handle on each manifest's object, and installs its CRD.
func handles(t *testing.T, manifests []rig.Snapshot, rigs ...*rig.Rig) (objects []*rig.Object) {
	t.Helper()
	for _, m := range manifests {
		for _, r := range rigs {
			for _, names := range r.Descriptor.Kinds {
				for _, scope := range schema.Scopes() {
					if names.Kind == m.GetKind() && r.Descriptor.APIGroup(scope, names.Group) == m.GroupVersionKind().Group {
						o := r.Object(scope, names.Resource, m.GetName())
						o.Namespace, objects = m.GetNamespace(), append(objects, o)
					}
				}
			}
		}
	}
	if len(objects) != len(manifests) {
		t.Fatalf("only %d of %d manifests are of the providers", len(objects), len(manifests))
	}
	return objects
}

// settle waits until the objects are Ready and Synced, and stay so over one more reconcile.
func settle(t *testing.T, objects []*rig.Object) {
	t.Helper()
	for _, o := range objects {
		if s := o.Ready().Poll(); !s.IsReady() {
			t.Fatalf("no longer Ready and Synced:\n%s", s)
		}
	}
}

// A plan is the output of `ramjet plan -o json`.
type plan struct {
	Resources []struct {
		Kind, Name, Action, Refused, Error string
		Changes, Drift                     []change
	}
	Summary struct{ Create, Update, Replace, NoChange, Failed int }
}

type change struct {
	Field                                 string
	Before, After                         any
	Unknown, Sensitive, ForcesReplacement bool
}
