package gocode

import (
	"fmt"
	"strings"
	"sync"

	"github.com/dave/jennifer/jen"

	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/schema"
)

// placeholder stands for the kind in a stencil.
const placeholder = "KIND"

// A stencil is the list type and the methods that many kinds have in common,
// formatted once. Its layout does not depend on the length of the kind.
type stencil struct {
	code    string
	imports map[string]string
}

func stencilFor(r *shape.Resource) stencil {
	switch {
	case r.Terraform != "" && r.Root == schema.Namespaced:
		return namespacedStencil()
	case r.Terraform != "":
		return clusterStencil()
	case r.HasStatus:
		return configStencil()
	default:
		return usageStencil()
	}
}

func crossplane(name string) *jen.Statement { return jen.Qual(shape.Crossplane.Path, name) }

func pointerTo(name string) *jen.Statement { return jen.Op("*").Add(crossplane(name)) }

var (
	namespacedStencil = newStencil(func(f *jen.File) {
		managedMethods(f, "LocalSecretReference", "ProviderConfigReference")
	})
	clusterStencil = newStencil(func(f *jen.File) {
		managedMethods(f, "SecretReference", "Reference")
		accessors(f, "Spec", "DeletionPolicy", crossplane("DeletionPolicy"))
	})
	configStencil = newStencil(func(f *jen.File) {
		conditionMethods(f)
		accessors(f, "Status", "Users", jen.Int64())
	})
	usageStencil = newStencil(func(*jen.File) {})
)

func newStencil(addMethods func(*jen.File)) func() stencil {
	return sync.OnceValue(func() stencil {
		f := newFile("stencil")
		listType(f)
		copyMethods(f, placeholder)
		copyMethods(f, placeholder+"List")
		addMethods(f)
		header, code, _ := strings.Cut(f.GoString(), "\n)\n")
		s := stencil{code: code, imports: map[string]string{k8sRuntimePackage: "runtime"}}
		for _, p := range []shape.Package{shape.Crossplane, shape.Ramjet} {
			if strings.Contains(header, p.Path) {
				s.imports[p.Path] = p.Alias
			}
		}
		return s
	})
}

func listType(f *jen.File) {
	f.Comment("+kubebuilder:object:root=true").Line()
	f.Commentf("%sList is a list of %[1]s objects.", placeholder)
	f.Type().Id(placeholder+"List").Struct(
		jen.Qual(shape.Meta.Path, "TypeMeta").Tag(map[string]string{"json": ",inline"}),
		jen.Qual(shape.Meta.Path, "ListMeta").Tag(map[string]string{"json": "metadata,omitzero"}).Line(),
		jen.Id("Items").Index().Id(placeholder).Tag(map[string]string{"json": "items"}),
	)
}

func method(f *jen.File, receiver, name, doc string) *jen.Statement {
	f.Line().Comment(name + " " + doc)
	return f.Func().Params(jen.Id("in").Op("*").Id(receiver)).Id(name)
}

func copyMethods(f *jen.File, receiver string) {
	deepCopy := jen.Qual(shape.Ramjet.Path, "DeepCopy").Call(jen.Id("in"))
	method(f, receiver, "DeepCopy", "returns a copy that shares no memory.").Params().Op("*").Id(receiver).Block(jen.Return(deepCopy))
	method(f, receiver, "DeepCopyObject", "implements runtime.Object.").Params().Qual(k8sRuntimePackage, "Object").Block(jen.Return(deepCopy))
}

func managedMethods(f *jen.File, secretReference, configReference string) {
	conditionMethods(f)
	accessors(f, "Spec", "ManagementPolicies", crossplane("ManagementPolicies"))
	accessors(f, "Spec", "ProviderConfigReference", pointerTo(configReference))
	accessors(f, "Spec", "WriteConnectionSecretToReference", pointerTo(secretReference))
}

func conditionMethods(f *jen.File) {
	status := func() *jen.Statement { return jen.Id("in").Dot("Status") }
	method(f, placeholder, "GetCondition", "returns the condition of a type.").
		Params(jen.Id("t").Add(crossplane("ConditionType"))).Add(crossplane("Condition")).
		Block(jen.Return(status().Dot("GetCondition").Call(jen.Id("t"))))
	method(f, placeholder, "SetConditions", "sets conditions, replacing those of the same types.").
		Params(jen.Id("c").Op("...").Add(crossplane("Condition"))).
		Block(status().Dot("SetConditions").Call(jen.Id("c").Op("...")))
}

func accessors(f *jen.File, part, field string, typ jen.Code) {
	value := func() *jen.Statement { return jen.Id("in").Dot(part).Dot(field) }
	method(f, placeholder, "Get"+field, fmt.Sprintf("returns %s.%s.", part, field)).Params().Add(typ).Block(jen.Return(value()))
	method(f, placeholder, "Set"+field, fmt.Sprintf("sets %s.%s.", part, field)).Params(jen.Id("v").Add(typ)).Block(value().Op("=").Id("v"))
}
