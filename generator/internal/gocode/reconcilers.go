package gocode

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/ramjet-io/ramjet/generator/internal/naming"
	"github.com/ramjet-io/ramjet/schema"
)

// HooksDir is the package of a project that holds the user's hooks.
const HooksDir = "hooks"

// Names that the packages of reconcilers export beside their kinds. The naming rules keep kinds off them.
const (
	kindsVariable      = "RamjetKinds"
	descriptorVariable = "RamjetDescriptor"
)

// Reconcilers emits a variable for each kind that binds its descriptor to the
// shared reconciler, and the main packages that run them.
func (m Module) Reconcilers(d *schema.Descriptor) error {
	byGroup := map[string][]schema.Names{"": nil}
	for _, n := range d.Kinds {
		byGroup[n.Group] = append(byGroup[n.Group], n)
	}
	groups := slices.Sorted(maps.Keys(byGroup))
	errs := []error{m.main("cmd/provider", mainFile("provider", "all controllers of the "+d.Name+" provider"), groups, false)}
	for _, group := range groups {
		errs = append(errs, m.group(d, group, byGroup[group]))
	}
	if d.Kinds[0].Package == "" {
		return errors.Join(errs...)
	}
	member := func(name, what string, groups ...string) {
		f := mainFile(name, what)
		// Without the tag, go build ./... would link a program for every service.
		f.HeaderComment("//go:build family")
		errs = append(errs, m.main("cmd/family/"+name, f, groups, len(groups) > 0))
	}
	member("provider-family-"+d.Name, "the controllers of the ProviderConfig kinds")
	for _, group := range groups {
		if kinds := byGroup[group]; kinds != nil {
			member(kinds[0].Package, "the controllers of "+d.APIGroup(schema.Cluster, group), group)
		}
	}
	return errors.Join(errs...)
}

func (m Module) group(d *schema.Descriptor, group string, kinds []schema.Names) error {
	name := naming.Package(cmp.Or(group, schema.DescriptorDir))
	f := newFile(name)
	f.PackageComment("Package " + name + " binds the kinds of " + d.APIGroup(schema.Cluster, group) + " to Ramjet's reconciler.")
	if group == "" {
		embed(f, descriptorVariable, schema.DescriptorFile)
	}
	all := make([]jen.Code, len(kinds))
	for i, n := range kinds {
		m.bind(f, n)
		all[i] = jen.Id(n.Kind)
	}
	f.Line().Comment(kindsVariable + " lists the kinds of this package.")
	f.Var().Id(kindsVariable).Op("=").Index().Qual(runtimePackage, "Reconciler").Add(lines("{", "}", all))
	return m.render(path.Join(schema.DescriptorDir, group, "zz_reconcilers.go"), f)
}

func embed(f *jen.File, variable, file string) {
	f.Anon("embed")
	f.Line().Comment("//go:embed " + file)
	f.Var().Id(variable).String()
}

func (m Module) bind(f *jen.File, n schema.Names) {
	types := m.importPath(apiDir(schema.Namespaced, n.Group, n.Version))
	f.ImportName(types, n.Version)
	variable := strings.ToLower(n.Kind) + "Descriptor"
	embed(f, variable, path.Base(n.File()))
	f.Line().Commentf("%s reconciles %s in both scopes, and takes its hooks.", n.Kind, n.Resource)
	f.Var().Id(n.Kind).Op("=").Qual(runtimePackage, "Bind").Types(jen.Qual(types, n.Kind+"Observation")).Call(jen.Lit(n.File()), jen.Id(variable))
}

func mainFile(command, what string) *jen.File {
	f := newFile("main")
	f.PackageComment("Command " + command + " runs " + what + ".")
	return f
}

// main emits into dir the program that runs the given groups.
func (m Module) main(dir string, f *jen.File, groups []string, omitConfigs bool) error {
	root, hooks := m.importPath(schema.DescriptorDir), m.importPath(HooksDir)
	f.ImportNames(map[string]string{root: schema.DescriptorDir, hooks: HooksDir, "slices": "slices"})
	aliases := naming.Namespace{}
	kinds := make([]jen.Code, len(groups))
	for i, group := range groups {
		if group != "" {
			// The suffix keeps groups such as runtime and string from hiding other names.
			f.ImportAlias(root+"/"+group, aliases.Claim(naming.Package(group)+"kinds"))
		}
		kinds[i] = jen.Qual(path.Join(root, group), kindsVariable)
	}
	fields := []jen.Code{jen.Id("Descriptor").Op(":").Qual(root, descriptorVariable)}
	switch len(kinds) {
	case 0:
	case 1:
		fields = append(fields, jen.Id("Kinds").Op(":").Add(kinds[0]))
	default:
		fields = append(fields, jen.Id("Kinds").Op(":").Qual("slices", "Concat").Add(lines("(", ")", kinds)))
	}
	if omitConfigs {
		fields = append(fields, jen.Id("OmitConfigs").Op(":").True())
	}
	f.Func().Id("main").Params().Block(
		jen.Id("p").Op(":=").Qual(runtimePackage, "Provider").Add(lines("{", "}", fields)),
		jen.Qual(hooks, "Customize").Call(jen.Op("&").Id("p")),
		jen.Qual(runtimePackage, "Main").Call(jen.Id("p")))
	return m.render(dir+"/zz_main.go", f)
}
