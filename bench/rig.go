package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const (
	namespace  = "default"
	namePrefix = "bench-"
	// stall is how long a phase may go without progress.
	stall = 3 * time.Minute
)

// A controller is a provider with one managed kind, ready to run.
type controller struct {
	crds         string
	command, env []string
}

// A workload is the work that a controller is given.
type workload struct {
	startBackend  func() (backend, error)
	size, configs int
	// rate is --max-reconcile-rate.
	rate int
	// poll is the poll interval while polls are measured.
	poll time.Duration
}

// A rig is a fresh cluster and backend, for one controller to work on.
type rig struct {
	workload
	controller

	cluster *testenv.Cluster
	backend backend
	process *testenv.Process
	scratch string
	metrics testenv.Address

	managedKind, configKind schema.GroupVersionKind
	managed                 dynamic.ResourceInterface

	mu    sync.Mutex
	ready map[string]bool // By name, for every resource that exists.

	closers []func()
}

// withRig sets a rig up with its ProviderConfigs, and takes it down after use.
func withRig[T any](ctx context.Context, c controller, w workload, use func(context.Context, *rig) (T, error)) (result T, err error) {
	r := &rig{workload: w, controller: c, ready: map[string]bool{}}
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		for _, stop := range slices.Backward(r.closers) {
			stop()
		}
	}()
	if err := r.setUp(ctx); err != nil {
		return result, err
	}
	return use(ctx, r)
}

func (r *rig) setUp(ctx context.Context) (err error) {
	if r.scratch, err = os.MkdirTemp("", "ramjet-bench-"); err != nil {
		return err
	}
	r.closers = append(r.closers, func() { _ = os.RemoveAll(r.scratch) })
	if r.backend, err = r.startBackend(); err != nil {
		return err
	}
	r.closers = append(r.closers, r.backend.Close)
	if r.cluster, err = testenv.StartCluster(testenv.ClusterOptions{Audit: true}); err != nil {
		return err
	}
	r.closers = append(r.closers, r.cluster.Close)
	if err := r.cluster.InstallCRDs(r.crds); err != nil {
		return err
	}
	if err := r.watch(ctx); err != nil {
		return err
	}
	for i := range r.configs {
		name := configName(i)
		config := object(r.configKind, name, map[string]any{"credentials": map[string]any{
			"source":    "Secret",
			"secretRef": map[string]any{"namespace": namespace, "name": name, "key": "settings"},
		}})
		secret, err := r.credentials(name, name)
		if err != nil {
			return err
		}
		if err := errors.Join(r.cluster.Client.Create(ctx, secret), r.cluster.Client.Create(ctx, config)); err != nil {
			return err
		}
	}
	return nil
}

func configName(i int) string { return "account-" + strconv.Itoa(i) }

func (r *rig) credentials(name, account string) (*corev1.Secret, error) {
	settings, err := json.Marshal(r.backend.settings(account))
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string][]byte{"settings": settings}}, err
}

func object(kind schema.GroupVersionKind, name string, spec map[string]any) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	u.SetGroupVersionKind(kind)
	u.SetName(name)
	return u
}

// watch finds the controller's kinds among the CRDs, and keeps r.ready up to date.
func (r *rig) watch(ctx context.Context) error {
	var crds apiextensionsv1.CustomResourceDefinitionList
	if err := r.cluster.Client.List(ctx, &crds); err != nil {
		return err
	}
	var resource schema.GroupVersionResource
	for _, crd := range crds.Items {
		version, names := schema.GroupVersion{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name}, crd.Spec.Names
		switch {
		case names.Kind == "ClusterProviderConfig":
			r.configKind = version.WithKind(names.Kind)
		case crd.Spec.Scope == apiextensionsv1.NamespaceScoped && slices.Contains(names.Categories, "managed"):
			r.managedKind, resource = version.WithKind(names.Kind), version.WithResource(names.Plural)
		}
	}
	client, err := dynamic.NewForConfig(r.cluster.Config)
	if err != nil {
		return err
	}
	r.managed = client.Resource(resource).Namespace(namespace)

	record := func(changed any) {
		u := changed.(*unstructured.Unstructured)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ready[u.GetName()] = isReady(u)
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(client, resource, namespace, 0, nil, nil).Informer()
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    record,
		UpdateFunc: func(_, changed any) { record(changed) },
		DeleteFunc: func(gone any) {
			name, _ := cache.DeletionHandlingObjectToName(gone)
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.ready, name.Name)
		},
	})
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	return ctx.Err()
}

func conditions(u *unstructured.Unstructured) []any {
	field, _, _ := unstructured.NestedFieldNoCopy(u.Object, "status", "conditions")
	list, _ := field.([]any)
	return list
}

func isReady(u *unstructured.Unstructured) bool {
	met := 0
	for _, item := range conditions(u) {
		if c, _ := item.(map[string]any); c["status"] == "True" && (c["type"] == "Ready" || c["type"] == "Synced") {
			met++
		}
	}
	return met == 2
}

// census counts the resources in the cluster.
func (r *rig) census() (all, ready int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, is := range r.ready {
		if is {
			ready++
		}
	}
	return len(r.ready), ready
}

// start starts the controller, after killing the one that runs.
func (r *rig) start(poll time.Duration) (err error) {
	if r.process != nil {
		r.process.Close()
	}
	if r.metrics, err = testenv.FreeAddress(); err != nil {
		return err
	}
	cmd := r.cluster.Command(r.command[0], r.command[1:]...)
	cmd.Args = append(cmd.Args, "--poll="+poll.String(), "--max-reconcile-rate="+strconv.Itoa(r.rate), "--metrics-bind-address="+r.metrics.String())
	cmd.Env = append(append(cmd.Env, r.env...), "TMPDIR="+r.scratch)
	if r.process, err = testenv.Start(cmd); err != nil {
		return err
	}
	r.closers = append(r.closers, r.process.Close)
	return nil
}
