// Package rig runs a generated provider against a real API server, as a user would.
//
// Each [Rig] has API groups, a namespace and a controller of its own, so tests
// share one cluster, run in parallel, and may kill their controllers:
//
//	r := rig.New(t, rig.Options{Provider: "random"})
//	password := r.Create("random_password", "db", `forProvider: {length: 20}`).Ready()
//	r.Restart()
//	password.Delete().AwaitGone()
//
// A package that uses it calls [Main] from its TestMain.
package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ramjet-io/ramjet/internal/testenv"
	"github.com/ramjet-io/ramjet/schema"
)

// Options say which provider a [Rig] runs, and how.
type Options struct {
	// Provider is a name such as "random". An empty Version means the newest.
	Provider, Version string
	// Binary or Schema, if set, is the file of a provider that is not among the real parts.
	Binary, Schema string
	// Hooks, if set, is the source of the project's hooks package.
	Hooks string
	// Config is added to ramjet.yaml. Rigs with the same share one generated project.
	Config string
	// Settings, if set, become the default configuration of both scopes; see [Rig.Configure].
	Settings map[string]any
	// Compiled builds the provider and runs that in place of `ramjet run`.
	Compiled bool
	// Cluster replaces the shared one, which has an audit log and no controller manager.
	Cluster *testenv.Cluster
	// Args and Env are the controller's.
	Args, Env []string
	// Stopped leaves starting the controller to the test.
	Stopped bool
}

// A Rig is one provider in a cluster.
type Rig struct {
	Options
	T testing.TB
	// Dir is the project.
	Dir        string
	Descriptor *schema.Descriptor
	// Namespace is where objects are made. It is also the controller's own.
	Namespace string
	// Controller is the process that was started last.
	Controller *testenv.Process

	command   []string
	installed *sync.Map
}

var rigs atomic.Int64

// New generates a provider and starts its controller. A kind's CRD is installed when it is first used.
func New(t testing.TB, o Options) *Rig {
	t.Helper()
	r := &Rig{Options: o, T: t, Namespace: fmt.Sprintf("t%d", rigs.Add(1))}
	p := projectFor(o)
	r.Dir = testenv.Must(p.generate())(t)
	if o.Compiled {
		r.command = []string{testenv.Must(p.compile())(t)}
		p.exclusive.Lock()
		t.Cleanup(p.exclusive.Unlock)
	} else {
		own := t.TempDir()
		r.check(copyProject(r.Dir, own, r.Namespace+".example"))
		r.Dir, r.command = own, []string{testenv.Must(testenv.Ramjet())(t), "run", own}
	}
	descriptor := testenv.Must(os.ReadFile(filepath.Join(r.Dir, schema.DescriptorDir, schema.DescriptorFile)))(t)
	r.Descriptor = testenv.Must(schema.DecodeDescriptor(descriptor))(t)
	if r.Cluster == nil {
		r.Cluster = sharedCluster(t)
	}
	r.MoveTo(r.Cluster)
	if !o.Stopped {
		r.Start()
	}
	return r
}

// MoveTo prepares a cluster, and makes it the rig's from the controller's next start.
func (r *Rig) MoveTo(cluster *testenv.Cluster) {
	r.T.Helper()
	r.Cluster = cluster
	r.installed = new(sync.Map)
	r.check(cluster.InstallCRDs(testenv.Must(filepath.Glob(filepath.Join(r.Dir, "package", "crds", "*providerconfig*.yaml")))(r.T)...))
	r.check(cluster.Client.Create(r.ctx(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.Namespace}}))
	if r.Settings != nil {
		r.Configure("default", r.Settings)
	}
}

// For returns the rig as a subtest sees it. Subtests share the controller, so they must not restart it.
func (r *Rig) For(t testing.TB) *Rig {
	shared := *r
	shared.T = t
	return &shared
}

func (r *Rig) check(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// ctx outlasts the test's own, so that clean-ups can use the rig.
func (*Rig) ctx() context.Context { return context.Background() }

// Start starts a controller, with a scratch folder of its own, and waits until it is ready.
func (r *Rig) Start(args ...string) *testenv.Process {
	r.T.Helper()
	r.Controller = r.Launch(args...)
	r.check(r.Controller.UntilOutput("msg=Ready"))
	return r.Controller
}

// Launch starts another controller, and does not wait for it.
func (r *Rig) Launch(args ...string) *testenv.Process {
	r.T.Helper()
	own := []string{"--metrics-bind-address=0", "--health-probe-bind-address=0", "--provider-namespace=" + r.Namespace}
	cmd := r.Cluster.Command(r.command[0], slices.Concat(r.command[1:], own, r.Args, args)...)
	// Plugins keep their sockets there, whose paths must be short.
	tmp := testenv.Must(os.MkdirTemp("", "rig"))(r.T)
	r.T.Cleanup(func() { os.RemoveAll(tmp) })
	cmd.Env = slices.Concat(cmd.Env, []string{"TMPDIR=" + tmp, "AWS_EC2_METADATA_DISABLED=true"}, r.Env)
	return testenv.NewProcess(r.T, cmd)
}

// Kill is kill -9 of the controller.
func (r *Rig) Kill() {
	r.Controller.Kill()
	<-r.Controller.Exited()
}

// Restart kills the controller and starts another.
func (r *Rig) Restart() {
	r.T.Helper()
	r.Kill()
	r.Start()
}

// PutSecret creates or replaces a Secret in the rig's namespace.
func (r *Rig) PutSecret(name string, data map[string]string) {
	r.T.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: name}, StringData: data}
	err := r.Cluster.Client.Update(r.ctx(), secret)
	if err != nil && client.IgnoreNotFound(err) == nil {
		err = r.Cluster.Client.Create(r.ctx(), secret)
	}
	r.check(err)
}

// Secret returns the data of a Secret in the rig's namespace, or nil.
func (r *Rig) Secret(name string) map[string]string {
	r.T.Helper()
	var secret corev1.Secret
	if err := r.Cluster.Client.Get(r.ctx(), client.ObjectKey{Namespace: r.Namespace, Name: name}, &secret); err != nil {
		r.check(client.IgnoreNotFound(err))
		return nil
	}
	data := map[string]string{}
	for key, v := range secret.Data {
		data[key] = string(v)
	}
	return data
}

// Configure puts settings, by Terraform name, in the Secret NAME-credentials, and makes
// a ClusterProviderConfig and a cluster-scoped ProviderConfig of them. It returns the former.
func (r *Rig) Configure(name string, settings map[string]any) *Object {
	r.T.Helper()
	r.PutSecret(name+"-credentials", map[string]string{"settings": string(testenv.Must(json.Marshal(settings))(r.T))})
	spec := fmt.Sprintf("spec: {credentials: {source: Secret, secretRef: {namespace: %s, name: %s-credentials, key: settings}}}", r.Namespace, name)
	r.Config(schema.Cluster, "ProviderConfig", name).Apply(spec)
	return r.Config(schema.Namespaced, "ClusterProviderConfig", name).Apply(spec)
}

// Config returns a handle on a configuration, which need not exist. The scope is that of its API group.
func (r *Rig) Config(scope schema.Scope, kind, name string) *Object {
	o := &Object{rig: r, APIVersion: r.Descriptor.APIGroup(scope, "") + "/" + schema.ConfigVersion, Kind: kind, Name: name}
	if scope == schema.Namespaced && kind != "ClusterProviderConfig" {
		o.Namespace = r.Namespace
	}
	return o
}

// Kind returns the descriptor of a Terraform type.
func (r *Rig) Kind(resource string) *schema.Kind {
	r.T.Helper()
	data := testenv.Must(os.ReadFile(filepath.Join(r.Dir, schema.DescriptorDir, r.names(resource).File())))(r.T)
	return testenv.Must(schema.DecodeKind(data))(r.T)
}

func (r *Rig) names(resource string) schema.Names {
	r.T.Helper()
	i := slices.IndexFunc(r.Descriptor.Kinds, func(n schema.Names) bool {
		return n.DataSource && "data."+n.Resource == resource || !n.DataSource && n.Resource == resource
	})
	if i < 0 {
		r.T.Fatalf("the provider has no kind for %s", resource)
	}
	return r.Descriptor.Kinds[i]
}

// Object returns a handle on a managed resource of a Terraform type, which need not exist. It installs the kind's CRD.
func (r *Rig) Object(scope schema.Scope, resource, name string) *Object {
	r.T.Helper()
	names := r.names(resource)
	group := r.Descriptor.APIGroup(scope, names.Group)
	crd := filepath.Join(r.Dir, "package", "crds", group+"_"+names.Plural+".yaml")
	install, _ := r.installed.LoadOrStore(crd, sync.OnceValue(func() error { return r.Cluster.InstallCRDs(crd) }))
	r.check(install.(func() error)())
	o := &Object{rig: r, APIVersion: group + "/" + names.Version, Kind: names.Kind, Name: name}
	if scope == schema.Namespaced {
		o.Namespace = r.Namespace
	}
	return o
}

// Create makes a namespaced managed resource from its spec in YAML.
func (r *Rig) Create(resource, name, spec string) *Object {
	r.T.Helper()
	return r.Object(schema.Namespaced, resource, name).Create(spec)
}

// Writes counts the controller's write requests in the rig's namespace or API groups. It needs an audit log.
func (r *Rig) Writes() []testenv.Request {
	r.T.Helper()
	return slices.DeleteFunc(testenv.Must(r.Cluster.Requests())(r.T), func(q testenv.Request) bool {
		return !q.IsWrite() || q.Namespace != r.Namespace && q.APIGroup != r.Descriptor.Root && q.APIGroup != r.Descriptor.NamespacedRoot
	})
}
