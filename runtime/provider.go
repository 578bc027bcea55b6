// Package runtime runs a generated provider: it drives the Terraform plugin and
// reconciles every kind with one reconciler.
package runtime

import (
	"context"
	"io/fs"

	"github.com/ramjet-io/ramjet/runtime/internal/catalog"
	"github.com/ramjet-io/ramjet/runtime/internal/kube"
	"github.com/ramjet-io/ramjet/runtime/internal/manifest"
	"github.com/ramjet-io/ramjet/runtime/internal/object"
	"github.com/ramjet-io/ramjet/runtime/internal/plugin"
)

// A Provider is a generated provider, ready to run.
type Provider struct {
	// Descriptor is the content of the provider's descriptor file.
	Descriptor string
	// Kinds are the kinds that this binary reconciles.
	Kinds []Reconciler
	// OmitConfigs leaves the ProviderConfig kinds to another member of the family.
	OmitConfigs bool
	// Credentials, if set, may change a ProviderConfig's settings before the plugin gets them.
	Credentials CredentialsHook
	// InProcess, if set, is used in place of a plugin binary; see package sdkv2.
	InProcess InProcess

	// loaded replaces Descriptor and Kinds.
	loaded *catalog.Catalog
}

// InProcess is a Terraform provider that is linked into the program.
type InProcess interface {
	Launch(ctx context.Context, isolated bool) (plugin.Conn, error)
}

// ProviderConfig is what a [CredentialsHook] sees.
type ProviderConfig struct {
	Kind, Name string
	// Namespace is empty for cluster-wide configs. A hook must not lend the
	// controller's own identity to a config that has one.
	Namespace string
	// Settings are the provider's settings by Terraform name, as JSON values.
	Settings map[string]any
}

// A CredentialsHook changes config.Settings in place. It runs up to every five seconds,
// and new settings start a new plugin, so it should cache. What it adds is kept out of logs.
type CredentialsHook func(ctx context.Context, config *ProviderConfig) error

// Load returns the provider of a generated project, with no compile step and so without its hooks.
func Load(project fs.FS) (Provider, error) {
	c, err := catalog.Load(project)
	return Provider{loaded: c}, err
}

func (p Provider) catalog() (*catalog.Catalog, error) {
	if p.loaded != nil {
		return p.loaded, nil
	}
	sources := make(map[string]Reconciler, len(p.Kinds))
	for _, kind := range p.Kinds {
		sources[kind.file()] = kind
	}
	return catalog.New([]byte(p.Descriptor), func(file string) *catalog.Source {
		if kind := sources[file]; kind != nil {
			return kind.source()
		}
		return nil
	})
}

func (p Provider) settingsHook() manifest.SettingsHook {
	if p.Credentials == nil {
		return nil
	}
	return func(ctx context.Context, ref kube.Ref, settings map[string]any) error {
		return p.Credentials(ctx, &ProviderConfig{Kind: object.KindOfConfig(ref), Name: ref.Name, Namespace: ref.Namespace, Settings: settings})
	}
}
