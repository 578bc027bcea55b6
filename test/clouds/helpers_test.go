package clouds

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

type object = unstructured.Unstructured

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ramjet(t *testing.T, args ...string) testenv.Result {
	t.Helper()
	return testenv.Must(testenv.Run(exec.Command(testenv.Must(testenv.Ramjet())(t), args...)))(t)
}

// A project is the folder of a generated provider.
type project string

// newProject generates a provider with no config.
func newProject(t *testing.T, provider string) project {
	t.Helper()
	p := project(filepath.Join(t.TempDir(), provider))
	p.generate(t, provider)
	return p
}

func (p project) generate(t *testing.T, provider string) {
	t.Helper()
	ramjet(t, "init", string(p), "--binary", testenv.Must(testenv.Provider(provider))(t))
	ramjet(t, "generate", string(p))
}

func (p project) file(name ...string) string {
	return filepath.Join(string(p), filepath.Join(name...))
}

func (p project) read(t *testing.T, name ...string) string {
	t.Helper()
	return string(testenv.Must(os.ReadFile(p.file(name...)))(t))
}

func (p project) descriptor(t *testing.T) *schema.Descriptor {
	t.Helper()
	return testenv.Must(schema.DecodeDescriptor([]byte(p.read(t, schema.DescriptorDir, schema.DescriptorFile))))(t)
}

func (p project) crds(t *testing.T, pattern string) []string {
	t.Helper()
	return testenv.Must(filepath.Glob(p.file("package", "crds", pattern)))(t)
}

// namesOf returns the kind of an object, if it is one of the provider's managed resources.
func namesOf(d *schema.Descriptor, o *object) (schema.Names, bool) {
	for _, n := range d.Kinds {
		if gvk := o.GroupVersionKind(); n.Kind == gvk.Kind && (gvk.Group == d.APIGroup(schema.Namespaced, n.Group) || gvk.Group == d.APIGroup(schema.Cluster, n.Group)) {
			return n, true
		}
	}
	return schema.Names{}, false
}

// installFor installs the CRDs of the given objects and of the ProviderConfig kinds.
func (p project) installFor(t *testing.T, cluster *testenv.Cluster, objects []*object) {
	t.Helper()
	d := p.descriptor(t)
	files, seen := p.crds(t, "*providerconfig*"), map[string]bool{}
	for _, o := range objects {
		n, ok := namesOf(d, o)
		if name := o.GroupVersionKind().Group + "_" + n.Plural + ".yaml"; ok && !seen[name] {
			files, seen[name] = append(files, p.file("package", "crds", name)), true
		}
	}
	must(t, cluster.InstallCRDs(files...))
}

// run starts the project's controllers.
func (p project) run(t *testing.T, cluster *testenv.Cluster, provider string, args ...string) *testenv.Process {
	t.Helper()
	cmd := cluster.Command(testenv.Must(testenv.Ramjet())(t), append([]string{
		"run", string(p), "--provider-binary", testenv.Must(testenv.Provider(provider))(t),
		"--metrics-bind-address=0", "--health-probe-bind-address=0",
	}, args...)...)
	cmd.Env = append(cmd.Env, "AWS_EC2_METADATA_DISABLED=true")
	return testenv.NewProcess(t, cmd)
}

// parse reads YAML documents or JSON lines. Namespaced objects go to the default namespace.
func parse(t *testing.T, text string) []*object {
	t.Helper()
	var objects []*object
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		o := &object{}
		err := decoder.Decode(&o.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, err)
		if o.GetNamespace() == "" && strings.Contains(o.GetAPIVersion(), ".m.") && o.GetKind() != "ClusterProviderConfig" {
			o.SetNamespace(metav1.NamespaceDefault)
		}
		objects = append(objects, o)
	}
}

func create(t *testing.T, cluster *testenv.Cluster, objects ...*object) {
	t.Helper()
	for _, o := range objects {
		if err := cluster.Client.Create(t.Context(), o, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
			t.Fatalf("%s: %v", label(o), err)
		}
	}
}

func createSecret(t *testing.T, cluster *testenv.Cluster, name string, data map[string]string) {
	t.Helper()
	must(t, cluster.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}, StringData: data}))
}

func label(o *object) string {
	group, _, _ := strings.Cut(o.GetAPIVersion(), ".")
	return group + "/" + o.GetKind() + " " + o.GetName()
}

func textAt(o *object, path ...string) string {
	text, _, _ := unstructured.NestedString(o.Object, path...)
	return text
}

// settled refreshes o, and fails unless it is Ready and Synced.
func settled(t *testing.T, cluster *testenv.Cluster, o *object) error {
	if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(o), o); err != nil {
		return err
	}
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	met, notes := 0, ""
	for _, item := range conditions {
		c, _ := item.(map[string]any)
		if (c["type"] == "Ready" || c["type"] == "Synced") && c["status"] == "True" {
			met++
		} else if c["status"] != "True" {
			notes += fmt.Sprint(" ", c["type"], "=", c["reason"], ": ", c["message"])
		}
	}
	if met < 2 {
		return fmt.Errorf("%s is not settled:%s", label(o), notes)
	}
	return nil
}

// gone fails while o exists.
func gone(t *testing.T, cluster *testenv.Cluster, o *object) error {
	if err := settled(t, cluster, o); !apierrors.IsNotFound(err) {
		return errors.Join(fmt.Errorf("%s is still there", label(o)), err)
	}
	return nil
}

// await waits until check has passed for each object, and returns those for
// which it has. A failure does not end the test, so one run shows them all.
func await(t *testing.T, cluster *testenv.Cluster, objects []*object, check func(*testing.T, *testenv.Cluster, *object) error) (passed []*object) {
	t.Helper()
	// The wait starts again whenever one passes, so it does not depend on their number.
	const patience = 5 * time.Minute
	for pending, last := objects, time.Now(); len(pending) > 0; time.Sleep(time.Duration(10+len(pending)) * 20 * time.Millisecond) {
		var left []*object
		var errs []error
		for _, o := range pending {
			if err := check(t, cluster, o); err != nil {
				left, errs = append(left, o), append(errs, err)
			} else {
				passed, last = append(passed, o), time.Now()
			}
		}
		if pending = left; time.Since(last) > patience {
			t.Error(errors.Join(errs...))
			break
		}
	}
	return passed
}

// dryRun submits objects as a strict server-side dry run, and returns the refusals.
func dryRun(t *testing.T, cluster *testenv.Cluster, objects []*object) (refusals []error) {
	for _, o := range objects {
		if err := cluster.Client.Create(t.Context(), o.DeepCopy(), client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
			refusals = append(refusals, fmt.Errorf("%s: %w", label(o), err))
		}
	}
	return refusals
}
