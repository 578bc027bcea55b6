package rig

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// An Object is a handle on a managed resource or a configuration. Its methods fail the test on an error.
type Object struct {
	rig                               *Rig
	APIVersion, Kind, Namespace, Name string
}

func (o *Object) blank() *unstructured.Unstructured { return o.named(&unstructured.Unstructured{}) }

func (o *Object) named(u *unstructured.Unstructured) *unstructured.Unstructured {
	u.SetAPIVersion(o.APIVersion)
	u.SetKind(o.Kind)
	u.SetNamespace(o.Namespace)
	u.SetName(o.Name)
	return u
}

// parse reads YAML that may be indented with tabs, as Go source is.
func (o *Object) parse(text string) map[string]any {
	o.rig.T.Helper()
	var data map[string]any
	o.rig.check(yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", "  ")), &data, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }))
	return data
}

// Create makes the object from its spec in YAML, with annotations given as keys and values.
func (o *Object) Create(spec string, annotations ...string) *Object {
	o.rig.T.Helper()
	o.rig.check(o.TryCreate(spec, annotations...))
	return o
}

// TryCreate is [Object.Create], but returns the API server's refusal.
func (o *Object) TryCreate(spec string, annotations ...string) error {
	o.rig.T.Helper()
	u := o.named(&unstructured.Unstructured{Object: map[string]any{"spec": o.parse(spec)}})
	for i := 0; i+1 < len(annotations); i += 2 {
		meta.AddAnnotations(u, map[string]string{annotations[i]: annotations[i+1]})
	}
	return o.rig.Cluster.Client.Create(o.rig.ctx(), u, client.FieldValidation("Strict"))
}

// Apply applies a manifest, less its type and name, on the server.
func (o *Object) Apply(manifest string) *Object {
	o.rig.T.Helper()
	o.rig.check(o.TryApply(manifest))
	return o
}

// TryApply is [Object.Apply], but returns the API server's refusal.
func (o *Object) TryApply(manifest string) error {
	o.rig.T.Helper()
	body := testenv.Must(json.Marshal(o.named(&unstructured.Unstructured{Object: o.parse(manifest)})))(o.rig.T)
	return o.rig.Cluster.Client.Patch(o.rig.ctx(), o.blank(), client.RawPatch(types.ApplyPatchType, body), client.FieldOwner("test"), client.ForceOwnership)
}

// Replace creates the object from a manifest less its type and name, or replaces its spec.
func (o *Object) Replace(manifest string) *Object {
	o.rig.T.Helper()
	spec := o.parse(manifest)["spec"]
	body := testenv.Must(json.Marshal([]map[string]any{{"op": "replace", "path": "/spec", "value": spec}}))(o.rig.T)
	err := o.rig.Cluster.Client.Patch(o.rig.ctx(), o.blank(), client.RawPatch(types.JSONPatchType, body), client.FieldValidation("Strict"))
	if apierrors.IsNotFound(err) {
		return o.Apply(manifest)
	}
	o.rig.check(err)
	return o
}

// Patch applies a merge patch in YAML.
func (o *Object) Patch(patch string) *Object {
	o.rig.T.Helper()
	body := testenv.Must(json.Marshal(o.parse(patch)))(o.rig.T)
	o.rig.check(o.rig.Cluster.Client.Patch(o.rig.ctx(), o.blank(), client.RawPatch(types.MergePatchType, body), client.FieldValidation("Strict")))
	return o
}

// Annotate sets an annotation. An empty value removes it.
func (o *Object) Annotate(key, value string) *Object {
	o.rig.T.Helper()
	if value == "" {
		return o.Patch(fmt.Sprintf("metadata: {annotations: {%q: null}}", key))
	}
	return o.Patch(fmt.Sprintf("metadata: {annotations: {%q: %q}}", key, value))
}

// Delete deletes the object, and does not wait.
func (o *Object) Delete(options ...client.DeleteOption) *Object {
	o.rig.T.Helper()
	o.rig.check(o.rig.Cluster.Client.Delete(o.rig.ctx(), o.blank(), options...))
	return o
}

// A Snapshot is an object as it was read.
type Snapshot struct{ *unstructured.Unstructured }

// Field returns the value at a path such as status.atProvider.id: a string as it is, anything else as JSON, and "" if there is none.
func (s Snapshot) Field(path string) string {
	v, err := fieldpath.Pave(s.Object).GetValue(path)
	if text, isText := v.(string); err != nil || isText {
		return text
	}
	text, _ := json.Marshal(v)
	return string(text)
}

// Condition returns a condition.
func (s Snapshot) Condition(t xpv2.ConditionType) xpv2.Condition {
	var status xpv2.ConditionedStatus
	// Without a status there are no conditions.
	_ = fieldpath.Pave(s.Object).GetValueInto("status", &status)
	return status.GetCondition(t)
}

// IsReady reports whether the object is Ready, and Synced for its current spec.
func (s Snapshot) IsReady() bool {
	synced := s.Condition(xpv2.TypeSynced)
	return s.Condition(xpv2.TypeReady).Status == corev1.ConditionTrue && synced.Status == corev1.ConditionTrue && synced.ObservedGeneration == s.GetGeneration()
}

// ExternalName returns the external name.
func (s Snapshot) ExternalName() string { return meta.GetExternalName(s) }

func (s Snapshot) String() string {
	// What came from JSON always marshals.
	text, _ := yaml.Marshal(s.Object)
	return string(text)
}

// TryGet reads the object.
func (o *Object) TryGet() (Snapshot, error) {
	u := o.blank()
	err := o.rig.Cluster.Client.Get(o.rig.ctx(), client.ObjectKeyFromObject(u), u)
	u.SetManagedFields(nil)
	return Snapshot{u}, err
}

// Get reads the object.
func (o *Object) Get() Snapshot {
	o.rig.T.Helper()
	return testenv.Must(o.TryGet())(o.rig.T)
}

// Await waits until the object is as described, and returns it.
func (o *Object) Await(what string, holds func(Snapshot) bool) (s Snapshot) {
	o.rig.T.Helper()
	testenv.Eventually(o.rig.T, func() (err error) {
		if s, err = o.TryGet(); err == nil && !holds(s) {
			err = lazyError(func() string { return fmt.Sprintf("waiting for %s:\n%s", what, s) })
		}
		return err
	})
	return s
}

type lazyError func() string

func (e lazyError) Error() string { return e() }

// Ready waits for [Snapshot.IsReady].
func (o *Object) Ready() *Object {
	o.rig.T.Helper()
	o.Await("Ready and Synced", Snapshot.IsReady)
	return o
}

// AwaitCondition waits until a condition for the current spec has a reason, and a message with all the given texts.
func (o *Object) AwaitCondition(t xpv2.ConditionType, reason xpv2.ConditionReason, texts ...string) Snapshot {
	o.rig.T.Helper()
	return o.Await(fmt.Sprintf("%s with reason %s and %q", t, reason, texts), func(s Snapshot) bool {
		c := s.Condition(t)
		for _, text := range texts {
			if !strings.Contains(c.Message, text) {
				return false
			}
		}
		return c.Reason == reason && c.ObservedGeneration == s.GetGeneration()
	})
}

// Poll has the object reconciled, and returns it afterwards.
func (o *Object) Poll() Snapshot {
	o.rig.T.Helper()
	token := rand.Text()
	o.Annotate(meta.AnnotationKeyReconcileRequestedAt, token)
	return o.Await("a reconcile", func(s Snapshot) bool { return s.Field("status.lastHandledReconcileAt") == token })
}

// AwaitGone waits until the object no longer exists.
func (o *Object) AwaitGone() {
	o.rig.T.Helper()
	testenv.Eventually(o.rig.T, func() error {
		s, err := o.TryGet()
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(err, lazyError(func() string { return "waiting for this to go:\n" + s.String() }))
	})
}

// State returns the object's state Secret, or nil.
func (o *Object) State() *corev1.Secret {
	o.rig.T.Helper()
	var secrets corev1.SecretList
	o.rig.check(o.rig.Cluster.Client.List(o.rig.ctx(), &secrets, client.InNamespace(o.rig.Namespace), client.HasLabels{"ramjet.io/state"}))
	for _, secret := range secrets.Items {
		if strings.HasPrefix(secret.Name, "ramjet-"+strings.ToLower(o.Kind)+"-") &&
			strings.HasPrefix(secret.Annotations["ramjet.io/owner"], o.APIVersion+"/") && strings.HasSuffix(secret.Annotations["ramjet.io/owner"], "/"+o.Namespace+"/"+o.Name) {
			return &secret
		}
	}
	return nil
}

// LoseState removes the object's state Secret, finalizer and all.
func (o *Object) LoseState() {
	o.rig.T.Helper()
	secret := o.State()
	secret.Finalizers = nil
	o.rig.check(o.rig.Cluster.Client.Update(o.rig.ctx(), secret))
	o.rig.check(o.rig.Cluster.Client.Delete(o.rig.ctx(), secret))
}
