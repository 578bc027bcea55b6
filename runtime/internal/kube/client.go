// Package kube is a thin JSON client for the Kubernetes API. Ramjet serves
// thousands of kinds with one Go type, which typed clients cannot do, and keeps
// every digit of a number, which unstructured ones do not.
package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	requestTimeout = 30 * time.Second
	// FieldManager owns the fields that Ramjet writes.
	FieldManager = "ramjet"
)

// A Resource is a collection of the API.
type Resource = schema.GroupVersionResource

// The built-in resources that Ramjet uses.
var (
	Secrets    = Resource{Version: "v1", Resource: "secrets"}
	ConfigMaps = Resource{Version: "v1", Resource: "configmaps"}
	Namespaces = Resource{Version: "v1", Resource: "namespaces"}
	Events     = Resource{Version: "v1", Resource: "events"}
	Leases     = Resource{Group: "coordination.k8s.io", Version: "v1", Resource: "leases"}
	CRDs       = Resource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
)

// A Ref names an object, or without a Name a collection.
type Ref struct {
	Resource
	Namespace, Name string
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Meta is an object of which only the metadata is transferred.
type Meta = metav1.PartialObjectMetadata

// A Client talks to one API server. Where a method takes out, that may be nil, or a [*Meta] to spare the rest.
type Client struct {
	Config *rest.Config
	rest   *rest.RESTClient
}

// Connect finds the cluster as kubectl does, or from inside a pod, and checks that it answers.
func Connect(ctx context.Context, kubeconfig string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("no cluster is configured in %v: set KUBECONFIG or pass --kubeconfig", rules.Precedence)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the kubeconfig: %w", err)
	}
	c, err := New(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := c.rest.Get().AbsPath("/api").MaxRetries(0).Do(ctx).Error(); err != nil {
		return nil, fmt.Errorf("cannot reach the cluster at %s: %w", config.Host, err)
	}
	return c, nil
}

// New returns a client for config. It has no rate limit: the controller paces itself.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent, config.WarningHandler = -1, FieldManager, rest.NoWarnings{}

	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	raw := rest.CopyConfig(config)
	raw.GroupVersion, raw.ContentType = &schema.GroupVersion{Version: "v1"}, runtime.ContentTypeJSON
	raw.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(raw)
	return &Client{Config: config, rest: client}, err
}

func groupPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "/api/" + gv.Version
	}
	return "/apis/" + gv.String()
}

func (c *Client) collection(verb string, ref Ref) *rest.Request {
	return c.rest.Verb(verb).AbsPath(groupPath(ref.GroupVersion())).NamespaceIfScoped(ref.Namespace, ref.Namespace != "").Resource(ref.Resource.Resource)
}

func acceptMeta(req *rest.Request, kind string) {
	req.SetHeader("Accept", "application/json;as="+kind+";g=meta.k8s.io;v=v1,application/json")
}

func do(ctx context.Context, req *rest.Request, out any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch out.(type) {
	case nil, *Meta:
		acceptMeta(req, "PartialObjectMetadata")
	case *List[Meta]:
		acceptMeta(req, "PartialObjectMetadataList")
	}
	result := req.Do(ctx)
	if err := result.Error(); err != nil || out == nil {
		return err
	}
	body, _ := result.Raw()
	return json.Unmarshal(body, out)
}

func send(ctx context.Context, req *rest.Request, body, out any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return do(ctx, req.Param("fieldManager", FieldManager).Body(data), out)
}

// Get reads an object.
func (c *Client) Get(ctx context.Context, ref Ref, out any) error {
	return do(ctx, c.collection("GET", ref).Name(ref.Name), out)
}

// Create adds obj to ref's collection.
func (c *Client) Create(ctx context.Context, ref Ref, obj, out any) error {
	return send(ctx, c.collection("POST", ref).SetHeader("Content-Type", runtime.ContentTypeJSON), obj, out)
}

// TryCreate returns the error that Create would, and stores nothing.
func (c *Client) TryCreate(ctx context.Context, ref Ref, obj any) error {
	return send(ctx, c.collection("POST", ref).Param("dryRun", metav1.DryRunAll).SetHeader("Content-Type", runtime.ContentTypeJSON), obj, nil)
}

// Update replaces an object, if obj's resource version is current.
func (c *Client) Update(ctx context.Context, ref Ref, obj, out any) error {
	return send(ctx, c.collection("PUT", ref).Name(ref.Name).SetHeader("Content-Type", runtime.ContentTypeJSON), obj, out)
}

func (c *Client) patch(ref Ref, kind types.PatchType) *rest.Request {
	return c.collection("PATCH", ref).Name(ref.Name).SetHeader("Content-Type", string(kind))
}

// Merge applies a JSON merge patch. A resource version or UID in it is a precondition.
func (c *Client) Merge(ctx context.Context, ref Ref, patch, out any) error {
	return send(ctx, c.patch(ref, types.MergePatchType), patch, out)
}

// MergeStatus is [Client.Merge] for the status.
func (c *Client) MergeStatus(ctx context.Context, ref Ref, patch any) error {
	return send(ctx, c.patch(ref, types.MergePatchType).SubResource("status"), patch, nil)
}

// Apply applies obj on the server, taking over any field in it.
func (c *Client) Apply(ctx context.Context, ref Ref, obj, out any) error {
	return send(ctx, c.patch(ref, types.ApplyYAMLPatchType).Param("force", "true"), obj, out)
}

// SetStatus replaces the status of the object with a UID, whatever else has changed in it.
func (c *Client) SetStatus(ctx context.Context, ref Ref, uid types.UID, status, out any) error {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	patch := []operation{{"test", "/metadata/uid", uid}, {"add", "/status", status}}
	return send(ctx, c.patch(ref, types.JSONPatchType).SubResource("status"), patch, out)
}

// SetFinalizers replaces the finalizers of the object that was read as current.
func (c *Client) SetFinalizers(ctx context.Context, ref Ref, current metav1.Object, finalizers []string, out any) error {
	patch := map[string]any{"resourceVersion": current.GetResourceVersion(), "finalizers": finalizers}
	return c.Merge(ctx, ref, map[string]any{"metadata": patch}, out)
}

// Delete deletes an object. It is no error if it is gone already.
func (c *Client) Delete(ctx context.Context, ref Ref) error {
	return IgnoreNotFound(do(ctx, c.collection("DELETE", ref).Name(ref.Name), nil))
}

// Resolve returns the resource that serves a kind, and whether it is namespaced.
func (c *Client) Resolve(ctx context.Context, kind schema.GroupVersionKind) (Resource, bool, error) {
	var list metav1.APIResourceList
	if err := do(ctx, c.rest.Get().AbsPath(groupPath(kind.GroupVersion())), &list); err != nil {
		return Resource{}, false, err
	}
	for _, r := range list.APIResources {
		if r.Kind == kind.Kind && r.SingularName != "" {
			return kind.GroupVersion().WithResource(r.Name), r.Namespaced, nil
		}
	}
	return Resource{}, false, apierrors.NewNotFound(schema.GroupResource{Group: kind.Group, Resource: "kinds"}, kind.Kind)
}

// IsNotServed reports whether listing a resource failed because the cluster does not have it.
// Crossplane grants nothing on a package that is not installed, and the API server checks rights first.
func (c *Client) IsNotServed(ctx context.Context, resource Resource, err error) bool {
	if !apierrors.IsForbidden(err) {
		return apierrors.IsNotFound(err)
	}
	var list metav1.APIResourceList
	if err := do(ctx, c.rest.Get().AbsPath(groupPath(resource.GroupVersion())), &list); err != nil {
		return apierrors.IsNotFound(err)
	}
	return !slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == resource.Resource })
}

// IgnoreNotFound returns nil if err says that an object does not exist.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// IgnoreExists returns nil if err says that an object exists already.
func IgnoreExists(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Lasting reports whether the API server refused a request for a cause that an immediate retry cannot cure.
func Lasting(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsNotFound(err) || apierrors.IsRequestEntityTooLargeError(err)
}

// A Revision orders the changes to one resource's objects. Zero is before all.
type Revision uint64

// RevisionOf returns an object's resource version, which Kubernetes defines as a growing number.
func RevisionOf(obj metav1.Object) Revision {
	n, _ := strconv.ParseUint(obj.GetResourceVersion(), 10, 64)
	return Revision(n)
}
