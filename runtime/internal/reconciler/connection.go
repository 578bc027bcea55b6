package reconciler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ramjet-io/ramjet/runtime/internal/reason"
	"github.com/ramjet-io/ramjet/runtime/internal/value"
	ramjet "github.com/ramjet-io/ramjet/schema"
)

// keysAnnotation lists the keys of a connection Secret that Ramjet wrote. It leaves others, such as an earlier provider's, alone.
const keysAnnotation = "ramjet.io/keys"

var errUnset = errors.New("the value is not set")

// publish writes the connection Secret, if the object asks for one.
func (s *session) publish(ctx context.Context) error {
	at, wanted := s.obj.ConnectionSecret()
	if !wanted {
		return nil
	}
	data, err := s.connectionDetails()
	if err != nil {
		return err
	}
	want := &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: at.Namespace, Name: at.Name,
			Annotations:     map[string]string{keysAnnotation: strings.Join(slices.Sorted(maps.Keys(data)), ",")},
			OwnerReferences: []metav1.OwnerReference{s.obj.AsController()},
		},
		Type: resource.SecretTypeConnection,
		Data: data,
	}
	have, err := s.view.Secret(ctx, at.Namespace, at.Name)
	if have != nil {
		if !s.mayTakeOver(have) {
			return reason.InvalidSpec.Errorf("spec.writeConnectionSecretToRef: Secret %s exists and is not this object's", at)
		}
		written := strings.Split(have.Annotations[keysAnnotation], ",")
		for key, old := range have.Data {
			if _, replaced := data[key]; !replaced && !slices.Contains(written, key) {
				data[key] = old
			}
		}
		for _, owner := range have.OwnerReferences {
			if owner.Controller == nil || !*owner.Controller {
				want.OwnerReferences = append(want.OwnerReferences, owner)
			}
		}
	}
	if err == nil {
		_, err = s.view.WriteSecret(ctx, have, want)
	}
	if err != nil {
		return fmt.Errorf("cannot write the connection Secret %s: %v", at, err) //nolint:errorlint // A conflict there is not one on the object.
	}
	return nil
}

// mayTakeOver compares owners by name, because a restore changes UIDs.
func (s *session) mayTakeOver(secret *corev1.Secret) bool {
	owner := metav1.GetControllerOfNoCopy(secret)
	if owner == nil {
		return secret.Type == resource.SecretTypeConnection
	}
	return owner.Name == s.obj.Name && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == s.obj.GroupVersionKind().GroupKind()
}

func (s *session) connectionDetails() (map[string][]byte, error) {
	t := s.Resource.Type
	data := value.ConnectionDetails(t.Body, s.Current.Value)
	if err := s.renderKeys(t.ConnectionKeys, data); err != nil {
		return nil, fmt.Errorf("the kind's connectionKeys%w", err)
	}
	if hook := t.Hooks.ConnectionDetails; hook != nil {
		extra, err := hook(t, s.Current.Value)
		if err != nil {
			return nil, fmt.Errorf("the connection details hook failed: %w", err)
		}
		maps.Copy(data, extra)
	}
	if err := s.renderKeys(s.obj.Spec.ConnectionKeys, data); err != nil {
		return nil, reason.InvalidSpec.Errorf("spec.connectionKeys%w", err)
	}
	return data, nil
}

// renderKeys adds keys to data. One whose template is empty, or names a value that is not set, is left out.
func (s *session) renderKeys(templates map[string]string, data map[string][]byte) error {
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		if problems := validation.IsConfigMapKey(key); len(problems) > 0 {
			return fmt.Errorf("[%s]: %s", key, problems[0])
		}
		template, err := ramjet.ParseTemplate(templates[key])
		var text string
		if err == nil {
			text, err = template.Render(s.attribute)
		}
		switch {
		case templates[key] == "" || errors.Is(err, errUnset):
			delete(data, key)
		case err != nil:
			return fmt.Errorf("[%s]: %w", key, err)
		default:
			data[key] = []byte(text)
		}
	}
	return nil
}

// attribute returns a value of the current resource: a scalar as text, and anything else as JSON.
func (s *session) attribute(steps []string) (string, error) {
	body := s.Resource.Body
	path, err := value.Resolve(body, steps)
	if err != nil {
		return "", err
	}
	v := path.Get(s.Current.Value)
	if v.IsNull() {
		return "", errUnset
	}
	if text, scalar := value.Text(v); scalar {
		return text, nil
	}
	text, err := json.Marshal(value.Encoder{View: value.Whole}.At(body, path, v))
	return string(text), err
}
