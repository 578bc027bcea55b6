// Package upjet is the part of an Upjet provider that its maintainers write by
// hand: its configuration and its main function.
package upjet

import (
	"strings"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/pipeline/templates"

	"github.com/ramjet-io/ramjet/bench/internal/widget"
)

// Upjet is built here against Ramjet's newer crossplane-runtime, which puts a
// finalizer on each usage. The version that Upjet asks for does not, so it is
// spared those writes.
var controllerTemplate = strings.Replace(templates.ControllerTemplate, "managed.WithTimeout(",
	"managed.WithProviderConfigUsageCleaner(xpresource.NewNopProviderConfigUsageCleaner()),\nmanaged.WithTimeout(", 1)

// A Project is a provider for every resource of a schema. The widget provider
// is linked in; any other is driven through the Terraform CLI.
type Project struct {
	Name, Module string
	// Schema is the output of `providers schema -json`.
	Schema []byte
	// Synchronous applies changes within the reconcile, which is not Upjet's default.
	Synchronous bool
}

func (p Project) inProcess() bool { return p.Name == widget.Name }

// Configs returns Upjet's configuration for each scope.
func (p Project) Configs() (cluster, namespaced *config.Provider) {
	return p.config(p.Name + ".upbound.io"), p.config(p.Name + ".m.upbound.io")
}

func (p Project) config(rootGroup string) *config.Provider {
	options := []config.ProviderOption{
		config.WithRootGroup(rootGroup),
		config.WithBasePackages(config.BasePackages{}),
		config.WithControllerTemplate(controllerTemplate),
		config.WithFeaturesPackage("internal/features"),
		config.WithDefaultResourceOptions(func(r *config.Resource) {
			r.ExternalName = config.IdentifierFromProvider
			r.UseAsync = !p.Synchronous
		}),
	}
	if p.inProcess() {
		options = append(options,
			config.WithIncludeList(nil),
			config.WithTerraformPluginSDKIncludeList([]string{".+"}),
			config.WithTerraformProvider(widget.Provider()))
	}
	provider := config.NewProvider(p.Schema, p.Name, p.Module, nil, options...)
	provider.ConfigureResources()
	return provider
}
