package object

import (
	"encoding/json"
	"fmt"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/runtime/apis"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/schema"
)

// Names in the ProviderConfig API.
const (
	DefaultConfig     = "default"
	ConfigKind        = "ProviderConfig"
	ClusterConfigKind = "ClusterProviderConfig"
	UsageKind         = "ProviderConfigUsage"

	configs        = "providerconfigs"
	clusterConfigs = "clusterproviderconfigs"
)

// Config is a ProviderConfig or ClusterProviderConfig.
type Config struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Config      json.RawMessage   `json:"config"`
		Credentials *apis.Credentials `json:"credentials"`
	} `json:"spec"`
	Status xpv2.ProviderConfigStatus `json:"status"`
}

func rootResource(d *schema.Descriptor, scope schema.Scope, plural string) kube.Resource {
	return kube.Resource{Group: d.APIGroup(scope, ""), Version: schema.ConfigVersion, Resource: plural}
}

// ConfigResources returns the collections of a provider's three kinds of configuration.
func ConfigResources(d *schema.Descriptor) []kube.Resource {
	return []kube.Resource{
		rootResource(d, schema.Cluster, configs),
		rootResource(d, schema.Namespaced, configs),
		rootResource(d, schema.Namespaced, clusterConfigs),
	}
}

// UsageResource returns the collection that records the use of configurations in a scope.
func UsageResource(d *schema.Descriptor, scope schema.Scope) kube.Resource {
	return rootResource(d, scope, "providerconfigusages")
}

// KindOfConfig returns the kind of the configuration at ref.
func KindOfConfig(ref kube.Ref) string {
	if ref.Resource.Resource == clusterConfigs {
		return ClusterConfigKind
	}
	return ConfigKind
}

// ConfigRef returns the configuration that an object in a namespace, or in none, means by ref.
func ConfigRef(d *schema.Descriptor, namespace string, ref *NamedRef) (kube.Ref, error) {
	if ref == nil {
		ref = &NamedRef{Kind: ClusterConfigKind, Name: DefaultConfig}
	}
	switch {
	case namespace == "":
		return kube.Ref{Resource: rootResource(d, schema.Cluster, configs), Name: ref.Name}, nil
	case ref.Kind == ConfigKind:
		return kube.Ref{Resource: rootResource(d, schema.Namespaced, configs), Namespace: namespace, Name: ref.Name}, nil
	case ref.Kind == ClusterConfigKind:
		return kube.Ref{Resource: rootResource(d, schema.Namespaced, clusterConfigs), Name: ref.Name}, nil
	default:
		return kube.Ref{}, fmt.Errorf("spec.providerConfigRef.kind is %q, and must be %s or %s", ref.Kind, ConfigKind, ClusterConfigKind)
	}
}
