package shape

// A Package is a Go package that generated types import.
type Package struct{ Alias, Path string }

// RamjetModule is the path of Ramjet's own module.
const RamjetModule = "github.com/ramjet-io/ramjet"

// The packages of the shared types.
var (
	Crossplane = Package{"xpv2", "github.com/crossplane/crossplane/apis/v2/core/v2"}
	Ramjet     = Package{"ramjet", RamjetModule + "/runtime/apis"}
	Meta       = Package{"metav1", "k8s.io/apimachinery/pkg/apis/meta/v1"}
)

// A SharedType is a Go type that every provider uses. Its CRD schema comes from controller-tools.
type SharedType struct {
	Package
	Name string
}

// String returns the name as generated code spells it.
func (s SharedType) String() string { return s.Alias + "." + s.Name }

// SharedTypes lists every type that a [Node] can name.
func SharedTypes() []SharedType { return sharedTypes }

var sharedTypes []SharedType

func shared(p Package, name string) *Node {
	sharedTypes = append(sharedTypes, SharedType{p, name})
	return &Node{Kind: Shared, Shared: SharedType{p, name}}
}

// byScope holds a type for each [schema.Scope].
type byScope [2]*Node

func scoped(p Package, namespaced, cluster string) byScope {
	return byScope{shared(p, namespaced), shared(p, cluster)}
}

var (
	typeMeta   = shared(Meta, "TypeMeta")
	objectMeta = shared(Meta, "ObjectMeta")

	number    = shared(Ramjet, "Number")
	anyValue  = shared(Ramjet, "JSON")
	anyObject = shared(Ramjet, "Object")

	crossplaneSpec   = scoped(Crossplane, "ManagedResourceSpec", "ClusterManagedResourceSpec")
	crossplaneStatus = shared(Crossplane, "ManagedResourceStatus")
	ramjetSpec       = shared(Ramjet, "ManagedSpec")
	ramjetStatus     = shared(Ramjet, "ManagedStatus")

	secretKey     = scoped(Crossplane, "LocalSecretKeySelector", "SecretKeySelector")
	wholeSecret   = scoped(Crossplane, "LocalSecretReference", "SecretReference")
	reference     = scoped(Crossplane, "NamespacedReference", "Reference")
	selector      = scoped(Crossplane, "NamespacedSelector", "Selector")
	kindReference = scoped(Ramjet, "NamespacedKindReference", "KindReference")
	kindSelector  = scoped(Ramjet, "NamespacedKindSelector", "KindSelector")

	credentials  = shared(Ramjet, "Credentials")
	configStatus = shared(Crossplane, "ProviderConfigStatus")
	configUsage  = scoped(Crossplane, "TypedProviderConfigUsage", "ProviderConfigUsage")
)
