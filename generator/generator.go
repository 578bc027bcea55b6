// Package generator makes a Crossplane provider from a Terraform provider's
// schema: [Init] starts a project and [Generate] writes its files.
//
// It starts no plugin and downloads nothing. The caller's [Loader] does that.
package generator

import (
	"context"
	"io/fs"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/lock"
	"github.com/ramjet-io/ramjet/schema"
)

// Provider is the provider section of ramjet.yaml: where the schema and the plugin come from.
type Provider = config.Provider

// Release is the upstream release that ramjet.lock pins.
type Release = lock.Provider

// A Request asks for a provider's schema.
type Request struct {
	// Dir is the project, which the paths in Provider may be relative to. It need not exist yet.
	Dir      string
	Provider Provider
	// Locked is the release that the plugin must be. It is zero when the project starts or upgrades.
	Locked Release
}

// Upstream is a release of a Terraform provider.
type Upstream struct {
	Schema *schema.Provider
	// Provider is that of the request, with an exact version and whatever else loading has found out.
	Provider Provider
	// Hashes holds the plugin's checksums by platform, if a plugin was read.
	Hashes map[string][]string
}

// A Loader reads the release that a request names.
type Loader func(context.Context, Request) (*Upstream, error)

// Options are common to the commands.
type Options struct {
	// Dir is the project's folder.
	Dir  string
	Load Loader
	// Runtime is Ramjet's source, which is copied into the project unless it names a checkout.
	Runtime fs.FS
	// Checkout, if set, becomes go.ramjetSource of the config.
	Checkout string
	// Progress, if set, is told of each step, from any goroutine. Total is 0 for a step that is not counted.
	Progress func(step string, done, total int)
}

func (o *Options) progress(step string, done, total int) {
	if o.Progress != nil {
		o.Progress(step, done, total)
	}
}
