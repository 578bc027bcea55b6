package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	"github.com/ramjet-io/ramjet/schema"
)

// SpecPath parses a path that a user gave into forProvider, with or without that prefix.
func SpecPath(body *schema.Type, text string) (steps []string, path value.Path, err error) {
	if steps, err = value.SplitPath(text); err != nil {
		return nil, nil, err
	}
	steps = value.TrimSpecPrefix(body, steps)
	path, err = value.Resolve(body, steps)
	return steps, path, err
}

// PrivatePaths returns the fields that an object fills from Secrets although the schema does not mark them secret.
func PrivatePaths(body *schema.Type, obj *object.Managed) []value.Path {
	var paths []value.Path
	for _, from := range obj.Spec.ValuesFrom {
		if _, path, err := SpecPath(body, from.ToField); err == nil && from.SecretKeyRef != nil {
			paths = append(paths, path.UpToSet(body))
		}
	}
	return paths
}

// applyValuesFrom puts the values of spec.valuesFrom into forProvider's data.
func (b Builder) applyValuesFrom(ctx context.Context, r *reader, body *schema.Type, obj *object.Managed, data map[string]any) error {
	for i, from := range obj.Spec.ValuesFrom {
		steps, _, err := SpecPath(body, from.ToField)
		var v any
		if err == nil {
			v, err = b.valueFrom(ctx, r, from)
		}
		if b.Preview && from.ResourceFieldRef != nil && errors.Is(err, errNotReady) || errors.Is(err, ErrPending) {
			v, err = value.Unknown{}, nil
		}
		if err == nil {
			_, err = Put(body, data, steps, v)
		}
		if err != nil {
			return blame("spec.valuesFrom["+strconv.Itoa(i)+"]", fmt.Errorf("for %s: %w", from.ToField, err))
		}
	}
	return nil
}

func (b Builder) valueFrom(ctx context.Context, r *reader, from apis.ValueFrom) (any, error) {
	switch resource, configMap, secret := from.ResourceFieldRef, from.ConfigMapKeyRef, from.SecretKeyRef; {
	case resource != nil && configMap == nil && secret == nil:
		data, err := b.resourceField(ctx, r.namespace, *resource)
		return value.Resolved{JSON: data}, err
	case resource == nil && configMap != nil && secret == nil:
		return r.configMapKey(ctx, *configMap)
	case resource == nil && configMap == nil && secret != nil:
		text, err := r.secretKey(ctx, *secret)
		r.secrets.Add(string(text))
		return text, err
	default:
		return nil, errors.New("exactly one of resourceFieldRef, configMapKeyRef and secretKeyRef is needed")
	}
}

func (b Builder) resourceField(ctx context.Context, namespace string, ref apis.ResourceFieldRef) (any, error) {
	gv, err := k8sschema.ParseGroupVersion(ref.APIVersion)
	if err != nil {
		return nil, err
	}
	notManaged := fmt.Errorf("%s is not a managed resource", ref.Kind)
	if gv.Group == "" {
		return nil, notManaged
	}
	resource, namespaced, err := b.Sources.Resolve(ctx, gv.WithKind(ref.Kind))
	switch {
	case apierrors.IsNotFound(err):
		return nil, waiting("the cluster does not serve %s %s: install its provider", ref.APIVersion, ref.Kind)
	case err != nil:
		return nil, unavailable(err)
	case namespaced != (namespace != ""):
		return nil, fmt.Errorf("%s %s is not in the same scope as this object", ref.APIVersion, ref.Kind)
	}
	at := kube.Ref{Resource: resource, Namespace: namespace, Name: ref.Name}
	m, err := b.Sources.Managed(ctx, at)
	if err != nil {
		return nil, unavailable(fmt.Errorf("cannot read %s %s: %w", ref.Kind, at, err))
	}
	// The controller's permissions must not open other kinds to the object's author.
	if m != nil && m.Spec.ForProvider == nil {
		return nil, notManaged
	}
	if err := ready(m, ref.Kind, at); err != nil {
		return nil, err
	}
	return fieldOf(m, ref.FieldPath)
}

// fieldOf returns the data at a path in a managed resource.
func fieldOf(m *object.Managed, path string) (any, error) {
	steps, err := value.SplitPath(path)
	if err != nil {
		return nil, fmt.Errorf("fieldPath: %w", err)
	}
	text, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	data, err := value.ParseJSON(text)
	for _, step := range steps {
		list, isList := data.([]any)
		entries, _ := data.(map[string]any)
		if i, notIndex := strconv.Atoi(step); isList && notIndex == nil && i >= 0 && i < len(list) {
			data = list[i]
		} else if data = entries[step]; data == nil {
			return nil, waiting("%s %s has no %s", m.Kind, m.Name, path)
		}
	}
	return data, err
}
