package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ramjet-io/ramjet/generator"
	"github.com/ramjet-io/ramjet/internal/plugincache"
	"github.com/ramjet-io/ramjet/internal/registry"
)

const (
	mirrorFlag = "mirror"
	mirrorEnv  = "RAMJET_MIRROR"
)

var errNoPlugin = errors.New("the project has a schema but no plugin: pass --provider-binary, or set provider.binary, or provider.source and provider.version, in ramjet.yaml")

// providerBinary returns the plugin of the project in dir for this machine,
// checked against the lock and downloaded if need be. Given is --provider-binary.
func providerBinary(cmd *cobra.Command, dir, given string) (string, error) {
	req, err := generator.Open(cmd.Context(), dir)
	if err != nil {
		return "", err
	}
	p, err := newPlugins(cmd, req)
	if err != nil {
		return "", err
	}
	if file := cmp.Or(given, os.Getenv(plugincache.EnvBinary), p.configured()); file != "" {
		return p.verify(file, plugincache.Platform)
	}
	_, pkg, err := p.install(cmd.Context(), plugincache.Platform)
	if err != nil {
		return "", err
	}
	return pkg.Binary, nil
}

// plugins gets the builds of a project's Terraform provider.
type plugins struct {
	generator.Request
	client   *registry.Client
	progress io.Writer
}

func newPlugins(cmd *cobra.Command, req generator.Request) (*plugins, error) {
	configured := req.Provider.Mirror
	if configured != "" && !isURL(configured) {
		configured = req.Path(configured)
	}
	flag, _ := cmd.Flags().GetString(mirrorFlag) // Not every command has it.
	client, err := registry.New(registry.Options{Mirror: cmp.Or(flag, os.Getenv(mirrorEnv), configured), Progress: cmd.ErrOrStderr()})
	return &plugins{Request: req, client: client, progress: cmd.ErrOrStderr()}, err
}

func isURL(mirror string) bool { return strings.Contains(mirror, "://") }

// configured returns the file that provider.binary names, if it is set.
func (p *plugins) configured() string {
	if p.Provider.Binary == "" {
		return ""
	}
	return p.Path(p.Provider.Binary)
}

// locks reports whether the lock says what the plugin for a platform must be.
func (p *plugins) locks(platform string) bool { return len(p.Locked.Hashes[platform]) > 0 }

// verify returns the absolute path of a plugin file, unless the lock has another plugin for the platform.
func (p *plugins) verify(file, platform string) (string, error) {
	if p.locks(platform) {
		err := p.client.VerifyBinary(file, p.Locked.Hashes, platform)
		if errors.Is(err, registry.ErrLockMismatch) {
			return "", fmt.Errorf("%w; to move to it, run ramjet upgrade --binary %s", err, file)
		}
		if errors.Is(err, os.ErrNotExist) {
			return "", fmt.Errorf("the provider binary %s does not exist", file)
		}
		if err != nil {
			return "", fmt.Errorf("cannot use the provider binary: %w", err)
		}
	}
	return filepath.Abs(file)
}

// install returns the release that provider.source and provider.version stand for: the locked one, if there is one.
func (p *plugins) install(ctx context.Context, platform string) (registry.Release, *registry.Package, error) {
	// A schema of an unknown version must not run against the newest plugin.
	if p.Provider.Source == "" || p.Provider.Schema != "" && p.Provider.Version == "" {
		return registry.Release{}, nil, errNoPlugin
	}
	source, err := registry.ParseSource(p.Provider.Source)
	if err != nil {
		return registry.Release{}, nil, fmt.Errorf("provider.source: %w", err)
	}
	wanted := registry.Requirement{Source: source, Constraint: p.Provider.Version}
	move := fmt.Sprintf("ramjet upgrade --provider '%s@%s'", source, cmp.Or(wanted.Constraint, p.Locked.Version))
	release := registry.Release{Source: source, Version: p.Locked.Version, Hashes: p.Locked.Hashes}
	switch {
	case len(release.Hashes) == 0:
		var pkg *registry.Package
		if release, pkg, err = p.client.Resolve(ctx, wanted); err != nil || platform == plugincache.Platform {
			return release, pkg, err
		}
	case p.Locked.Source != p.Provider.Source || wanted.Constraint != "" && !wanted.Allows(release.Version):
		return release, nil, fmt.Errorf("ramjet.lock has %s, not what ramjet.yaml asks for: run %s",
			cmp.Or(strings.TrimSpace(p.Locked.Source+" "+release.Version), "a plugin file"), move)
	}
	pkg, err := p.client.Install(ctx, release, platform)
	switch {
	case errors.Is(err, registry.ErrLockMismatch):
		err = fmt.Errorf("%w; if you trust it, run %s", err, move)
	case errors.Is(err, registry.ErrPlatformNotLocked):
		err = fmt.Errorf("%w; if the registry or mirror has it now, run %s", err, move)
	}
	return release, pkg, err
}
