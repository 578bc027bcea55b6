package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ramjet-io/ramjet/bench/internal/widget"
	"github.com/ramjet-io/ramjet/internal/testenv"
)

// A provider is a Terraform provider's binary, which lies in a filesystem mirror.
type provider struct{ name, binary string }

func (p provider) version() string { return filepath.Base(filepath.Dir(filepath.Dir(p.binary))) }

func (b *bench) provider(ctx context.Context, name string) (provider, error) {
	if name != widget.Name {
		binary, err := testenv.Provider(name)
		return provider{name, binary}, err
	}
	binary := filepath.Join(b.work, "plugins/registry.terraform.io/hashicorp", name, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+name+"_v1.0.0")
	_, err := testenv.Run(b.command(ctx, filepath.Join(b.root, "bench"), "go", "build", "-o", binary, "./cmd/terraform-provider-widget"))
	return provider{name, binary}, err
}

// cliConfig writes a Terraform CLI configuration that knows the provider's mirror and nothing else.
func (b *bench) cliConfig(p provider) (string, error) {
	mirror, _, _ := strings.Cut(p.binary, "/registry.terraform.io/")
	path := filepath.Join(b.work, p.name+".tfrc")
	return path, testenv.WriteCLIConfig(path, mirror)
}

// fullSchema returns what `providers schema -json` prints. A released provider is asked once.
func (b *bench) fullSchema(p provider) ([]byte, error) {
	cached := filepath.Join(b.work, "schemas", filepath.Base(p.binary)+".json")
	if data, err := os.ReadFile(cached); !errors.Is(err, fs.ErrNotExist) && p.name != widget.Name {
		return data, err
	}
	dir, err := b.emptyDir("tofu")
	if err != nil {
		return nil, err
	}
	tofu, err := testenv.OpenTofu(dir)
	if err != nil {
		return nil, err
	}
	if tofu.CLIConfig, err = b.cliConfig(p); err != nil {
		return nil, err
	}
	data, err := tofu.Schema(p.name, p.version())
	if err != nil {
		return nil, err
	}
	return data, writeFile(cached, data)
}

// A source is what both sides generate from: a schema file with only the chosen resources.
type source struct {
	provider

	schema    string
	resources int
}

// source writes the schema of the resource types that choose picks from the sorted names.
func (b *bench) source(ctx context.Context, name string, choose func(types []string) []string) (source, error) {
	p, err := b.provider(ctx, name)
	if err != nil {
		return source{}, err
	}
	data, err := b.fullSchema(p)
	if err != nil {
		return source{}, err
	}
	var file struct {
		FormatVersion string                                           `json:"format_version"`
		Providers     map[string]map[string]map[string]json.RawMessage `json:"provider_schemas"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return source{}, fmt.Errorf("cannot read the schema of %s: %w", name, err)
	}
	s := source{provider: p, schema: filepath.Join(b.work, "schemas", name+"-chosen.json")}
	for _, parts := range file.Providers {
		chosen := choose(slices.Sorted(maps.Keys(parts["resource_schemas"])))
		for _, part := range []string{"resource_schemas", "resource_identity_schemas"} {
			maps.DeleteFunc(parts[part], func(name string, _ json.RawMessage) bool { return !slices.Contains(chosen, name) })
		}
		s.resources = len(parts["resource_schemas"])
		maps.DeleteFunc(parts, func(part string, _ map[string]json.RawMessage) bool {
			return part != "provider" && !strings.HasPrefix(part, "resource_") // Neither side generates from the rest.
		})
	}
	if data, err = json.Marshal(file); err != nil {
		return source{}, err
	}
	return s, writeFile(s.schema, data)
}

func just(resource string) func([]string) []string {
	return func([]string) []string { return []string{resource} }
}
