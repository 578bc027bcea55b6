package preview

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/ramjet-io/ramjet/runtime/internal/conversion"
	"github.com/ramjet-io/ramjet/runtime/internal/document"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/runtime/internal/workspace"
	"github.com/ramjet-io/ramjet/schema"
)

// admit returns the item for an object, or nil if it is none of the projects' managed resources.
func (p *planner) admit(obj *document.Object) (*item, error) {
	var writer struct {
		Spec struct {
			To object.NamedRef `json:"writeConnectionSecretToRef"`
		} `json:"spec"`
	}
	// Another provider's object may have any shape.
	if json.Unmarshal(obj.JSON, &writer) == nil {
		to := writer.Spec.To
		p.promised[kube.Ref{Resource: kube.Secrets, Namespace: cmp.Or(to.Namespace, obj.Namespace, p.Namespace), Name: to.Name}] = true
	}
	gk := obj.GroupVersionKind().GroupKind()
	kind, scope := p.Projects.ForGroupKind(gk)
	switch {
	case kind == nil && p.Projects.Serve(gk.Group) && gk.Kind != object.UsageKind:
		return nil, fmt.Errorf("%s has no kind %s", p.Projects, gk)
	case kind == nil:
		return nil, nil
	case obj.Name == "":
		return nil, errors.New("metadata.name is needed")
	}
	metadata := metav1.ObjectMeta{Name: obj.Name}
	if scope == schema.Namespaced {
		metadata.Namespace = cmp.Or(obj.Namespace, p.Namespace)
	}
	it := &item{file: obj, Managed: workspace.Managed{Kind: kind, Object: &object.Managed{ObjectMeta: metadata}}}
	it.Resource = &Resource{APIVersion: obj.APIVersion, Kind: obj.Kind, Namespace: metadata.Namespace, Name: obj.Name, title: it.Managed.String()}
	ref := it.Owner().Ref
	if first := p.items[ref]; first != nil {
		return nil, fmt.Errorf("%s is also in %s", it.title, first.file.Place)
	}
	p.items[ref] = it
	ref.Name = ""
	p.collections[ref] = append(p.collections[ref], it)
	return it, nil
}

// load makes the item's object what applying its manifest would. It fails only if the cluster does.
func (p *planner) load(ctx context.Context, it *item) error {
	raw, err := p.Live(ctx, it.Owner().Ref)
	if err == nil {
		it.live, err = p.Managed(ctx, it.Owner().Ref)
	}
	if err != nil {
		return err
	}
	if err := it.apply(raw); err != nil {
		it.Error = it.file.Place + ": " + err.Error()
	}
	return nil
}

func (it *item) apply(rawLive json.RawMessage) error {
	given, err := it.inStoredVersion(it.file.JSON)
	if err != nil {
		return err
	}
	live, err := value.ParseObject(rawLive)
	if err != nil {
		return err
	}
	var last map[string]any
	if it.live != nil {
		if it.live.DeletionTimestamp != nil {
			return errors.New("the object is being deleted")
		}
		if last, err = it.lastApplied(live); err != nil {
			return err
		}
	}
	delete(given, "status")
	delete(last, "status")
	// kubectl always writes an annotation, so a manifest without any does not remove those of others.
	if metadata, ok := given["metadata"].(map[string]any); ok && metadata["annotations"] == nil {
		metadata["annotations"] = map[string]any{}
	}
	merged := merge(live, last, given)
	// Manifest data always marshals.
	spec, _ := json.Marshal(map[string]any{"spec": merged["spec"]})
	var strict struct {
		Spec object.Spec `json:"spec"`
	}
	unknown, err := strictjson.UnmarshalStrict(spec, &strict)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return err
	}
	if strict.Spec.ForProvider == nil {
		return errors.New("spec.forProvider is needed")
	}
	text, _ := json.Marshal(merged)
	obj := &object.Managed{}
	if err := json.Unmarshal(text, obj); err != nil {
		return err
	}
	if obj.Namespace = it.Object.Namespace; obj.Spec.ManagementPolicies == nil {
		obj.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	}
	it.Object = obj
	return obj.Policy(true).Validate()
}

func (it *item) inStoredVersion(raw []byte) (map[string]any, error) {
	t, err := it.Managed.Kind.Type()
	if err != nil {
		return nil, err
	}
	var head metav1.TypeMeta
	data, err := value.ParseObject(raw)
	if err := cmp.Or(err, json.Unmarshal(raw, &head)); err != nil {
		return nil, err
	}
	return data, conversion.Convert(t.Kind, data, head.GroupVersionKind().Version, t.Version)
}

// lastApplied returns the parts of the live object that go if the manifest lacks them: those of
// the last `kubectl apply`, or else all of the spec that the controller did not write itself.
func (it *item) lastApplied(live map[string]any) (map[string]any, error) {
	if text := it.live.Annotations[corev1.LastAppliedConfigAnnotation]; text != "" {
		return it.inStoredVersion([]byte(text))
	}
	last := map[string]any{"spec": live["spec"]}
	for _, entry := range it.live.ManagedFields {
		if entry.Manager == kube.FieldManager && entry.FieldsV1 != nil {
			// Fields always marshal.
			text, _ := entry.FieldsV1.MarshalJSON()
			owned, err := value.ParseObject(text)
			if err != nil {
				return nil, err
			}
			last = without(last, owned)
		}
	}
	return last, nil
}

// without returns data less the fields in a manager's set.
func without(data, owned map[string]any) map[string]any {
	rest := maps.Clone(data)
	for key, v := range data {
		below, isOwned := owned["f:"+key].(map[string]any)
		if !isOwned {
			continue
		}
		delete(rest, key)
		if entries, isMap := v.(map[string]any); isMap && len(below) > 0 {
			if entries = without(entries, below); len(entries) > 0 {
				rest[key] = entries
			}
		}
	}
	return rest
}

// merge is the three-way merge of `kubectl apply` for a custom resource: objects by key, all else whole.
func merge(live, last, given map[string]any) map[string]any {
	out := map[string]any{}
	for key, v := range live {
		if _, applied := last[key]; !applied {
			out[key] = v
		}
	}
	for key, v := range given {
		switch in := v.(type) {
		case nil:
			delete(out, key)
		case map[string]any:
			liveEntries, _ := live[key].(map[string]any)
			lastEntries, _ := last[key].(map[string]any)
			out[key] = merge(liveEntries, lastEntries, in)
		default:
			out[key] = v
		}
	}
	return out
}
