package gocode

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/generator/internal/shape"
	"github.com/ramjet-io/ramjet/schema"
)

// An apiPackage is the Go package of one API group and version.
type apiPackage struct {
	group, version, alias string
	kinds                 []string
}

// Register emits the scheme registration of every API package, and of all of them together.
func (m Module) Register(d *schema.Descriptor, kinds []*schema.Kind) error {
	packages := map[string]*apiPackage{}
	add := func(root schema.Scope, group, version, kind string) {
		dir := apiDir(root, group, version)
		if packages[dir] == nil {
			alias := root.String() + strings.ReplaceAll(group, "-", "") + version
			packages[dir] = &apiPackage{group: d.APIGroup(root, group), version: version, alias: alias}
		}
		packages[dir].kinds = append(packages[dir].kinds, kind)
	}
	for _, r := range shape.Configs(d) {
		add(r.Root, "", schema.ConfigVersion, r.Kind)
	}
	for _, k := range kinds {
		for _, scope := range schema.Scopes() {
			add(scope, k.Group, k.Version, k.Kind)
			for _, v := range k.Versions {
				add(scope, k.Group, v.Name, k.Kind)
			}
		}
	}

	all := newFile("apis")
	all.PackageComment("Package apis registers every API type of the " + d.Name + " provider.")
	var adders []jen.Code
	aliases := naming.Namespace{}
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		p := packages[dir]
		if err := m.render(path.Join(dir, "zz_register.go"), p.registration()); err != nil {
			return err
		}
		all.ImportAlias(m.importPath(dir), aliases.Claim(p.alias))
		adders = append(adders, jen.Qual(m.importPath(dir), "AddToScheme"))
	}
	all.Var().Id("builder").Op("=").Qual(k8sRuntimePackage, "SchemeBuilder").Add(lines("{", "}", adders))
	addToScheme(all, "every kind, in both scopes,", jen.Return(jen.Id("builder").Dot("AddToScheme").Call(jen.Id("s"))))
	return m.render("apis/zz_register.go", all)
}

func (p *apiPackage) registration() *jen.File {
	f := newFile(p.version)
	f.PackageComment("Package " + p.version + " holds the types of " + p.group + "/" + p.version + ".")
	f.PackageComment("//")
	f.PackageComment("+groupName=" + p.group)
	f.Comment("SchemeGroupVersion is the group and version of this package's kinds.")
	f.Var().Id("SchemeGroupVersion").Op("=").Qual(k8sSchemaPackage, "GroupVersion").Values(
		jen.Id("Group").Op(":").Lit(p.group), jen.Id("Version").Op(":").Lit(p.version))
	objects := []jen.Code{jen.Id("SchemeGroupVersion")}
	for _, kind := range p.kinds {
		objects = append(objects, jen.List(jen.Op("&").Id(kind).Values(), jen.Op("&").Id(kind+"List").Values()))
	}
	addToScheme(f, "this package's kinds",
		jen.Id("s").Dot("AddKnownTypes").Add(lines("(", ")", objects)),
		jen.Qual(shape.Meta.Path, "AddToGroupVersion").Call(jen.Id("s"), jen.Id("SchemeGroupVersion")),
		jen.Return(jen.Nil()))
	return f
}

func addToScheme(f *jen.File, what string, body ...jen.Code) {
	f.Line().Comment("AddToScheme adds " + what + " to a scheme.")
	f.Func().Id("AddToScheme").Params(jen.Id("s").Op("*").Qual(k8sRuntimePackage, "Scheme")).Error().Block(body...)
}
