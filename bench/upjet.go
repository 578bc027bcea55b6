package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"text/template"

	"golang.org/x/mod/modfile"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const (
	ramjetModule = "github.com/ramjet-io/ramjet"
	benchModule  = ramjetModule + "/bench"
	// Being under the bench's path lets a project import its internal packages.
	upjetModule = benchModule + "/provider"

	controllerGenPackage = "sigs.k8s.io/controller-tools/cmd/controller-gen"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "templates/*"))

func render(path, name string, data any) error {
	var out bytes.Buffer
	if err := templates.ExecuteTemplate(&out, name, data); err != nil {
		return err
	}
	return writeFile(path, out.Bytes())
}

// generateUpjet makes a project in an empty folder. The cost is that of
// Upjet's pipeline and of controller-gen, without building them.
func (b *bench) generateUpjet(ctx context.Context, dir string, s source) (cost, error) {
	pipeline, errPipeline := b.program(ctx, "./cmd/upjet-generate")
	controllerGen, errControllerGen := b.program(ctx, controllerGenPackage)
	_, errImports := b.program(ctx, "golang.org/x/tools/cmd/goimports")
	if err := errors.Join(errPipeline, errControllerGen, errImports, b.writeModule(dir, upjetModule), writeFile(filepath.Join(dir, "hack", "boilerplate.go.txt"), nil)); err != nil {
		return cost{}, err
	}
	spent, err := b.timed(ctx,
		b.command(ctx, dir, pipeline, "-name="+s.name, "-module="+upjetModule, "-schema="+s.schema, fmt.Sprint("-synchronous=", b.upjetSynchronous)),
		b.command(ctx, dir, controllerGen, "object", "crd:allowDangerousTypes=true,crdVersions=v1", "paths=./apis/...", "output:artifacts:config=package/crds"))
	if err != nil {
		return cost{}, err
	}
	schema, err := os.ReadFile(s.schema)
	return spent, errors.Join(err,
		writeAccessors(dir),
		writeFile(filepath.Join(dir, "cmd", "provider", "schema.json"), schema),
		render(filepath.Join(dir, "internal", "features", "features.go"), "features.go.tmpl", nil),
		render(filepath.Join(dir, "cmd", "provider", "main.go"), "main.go.tmpl", struct {
			Name, Module string
			Synchronous  bool
		}{s.name, upjetModule, b.upjetSynchronous}))
}

// writeModule makes dir a Go module with the bench's own dependencies.
func (b *bench) writeModule(dir, module string) error {
	own := filepath.Join(b.root, "bench")
	requirements, errMod := os.ReadFile(filepath.Join(own, "go.mod"))
	sums, errSum := os.ReadFile(filepath.Join(own, "go.sum"))
	if err := errors.Join(errMod, errSum); err != nil {
		return err
	}
	file, err := modfile.Parse("go.mod", requirements, nil)
	if err != nil {
		return err
	}
	err = errors.Join(
		file.AddModuleStmt(module),
		file.AddRequire(benchModule, "v0.0.0"),
		file.AddReplace(benchModule, "", own, ""),
		file.AddReplace(ramjetModule, "", b.root, ""))
	if err != nil {
		return err
	}
	requirements, err = file.Format()
	return errors.Join(err, writeFile(filepath.Join(dir, "go.mod"), requirements), writeFile(filepath.Join(dir, "go.sum"), sums))
}

var registeredKind = regexp.MustCompile(`SchemeBuilder\.Register\(&(\w+)\{\}`)

// writeAccessors stands in for angryjet, which cannot be had as a module. Its
// time is not counted, and it writes fewer lines: both favor Upjet.
func writeAccessors(dir string) error {
	for scope, fields := range map[string]map[string]string{
		"cluster": {
			"ManagementPolicies":               "xpv2.ManagementPolicies",
			"DeletionPolicy":                   "xpv2.DeletionPolicy",
			"ProviderConfigReference":          "*xpv2.Reference",
			"WriteConnectionSecretToReference": "*xpv2.SecretReference",
		},
		"namespaced": {
			"ManagementPolicies":               "xpv2.ManagementPolicies",
			"ProviderConfigReference":          "*xpv2.ProviderConfigReference",
			"WriteConnectionSecretToReference": "*xpv2.LocalSecretReference",
		},
	} {
		files, err := filepath.Glob(filepath.Join(dir, "apis", scope, "*", "*", "zz_*_types.go"))
		if err != nil {
			return err
		}
		kinds := map[string][]string{}
		for _, file := range files {
			code, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			for _, match := range registeredKind.FindAllSubmatch(code, -1) {
				kinds[filepath.Dir(file)] = append(kinds[filepath.Dir(file)], string(match[1]))
			}
		}
		for pkg, kinds := range kinds {
			err := render(filepath.Join(pkg, "zz_generated.managed.go"), "accessors.go.tmpl", struct {
				Package string
				Kinds   []string
				Fields  map[string]string
			}{filepath.Base(pkg), kinds, fields})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// upjetController generates and compiles an Upjet provider.
func (b *bench) upjetController(ctx context.Context, s source) (controller, error) {
	dir, err := b.emptyDir("upjet-" + s.name)
	if err != nil {
		return controller{}, err
	}
	if _, err := b.generateUpjet(ctx, dir, s); err != nil {
		return controller{}, err
	}
	controllerGen, err := b.program(ctx, controllerGenPackage)
	if err != nil {
		return controller{}, err
	}
	crds := crdFolder(dir)
	if _, err := testenv.Run(b.command(ctx, dir, controllerGen, "crd", "paths="+benchModule+"/internal/upjet/apis", "output:crd:dir="+crds)); err != nil {
		return controller{}, err
	}
	binary, err := b.compile(ctx, dir)
	return controller{crds: crds, command: []string{binary}}, err
}

// upjetCLIController is an Upjet provider that runs the Terraform CLI.
func (b *bench) upjetCLIController(ctx context.Context, s source) (controller, error) {
	terraform, errTerraform := testenv.Part("terraform")
	config, errConfig := b.cliConfig(s.provider)
	if err := errors.Join(errTerraform, errConfig); err != nil {
		return controller{}, err
	}
	c, err := b.upjetController(ctx, s)
	c.command = append(c.command, "--terraform-version=1.5.7", "--terraform-provider-version="+s.version())
	c.env = []string{
		"PATH=" + filepath.Dir(terraform) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TF_CLI_CONFIG_FILE=" + config,
		"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", // As Ramjet has them.
	}
	return c, err
}
