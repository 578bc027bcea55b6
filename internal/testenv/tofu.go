package testenv

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A Tofu runs OpenTofu in one folder, with no source of providers but the parts.
type Tofu struct {
	Dir string
	// CLIConfig is the path of the CLI configuration.
	CLIConfig string

	path string
	// installed is the provider that Init last installed. That takes seconds for a large one.
	installed string
}

// A TofuConfig is a configuration for one provider. Values are JSON, by
// Terraform name; OpenTofu evaluates "${...}" in them.
type TofuConfig struct {
	// Provider is a name, such as "random". An empty Version means the newest.
	Provider, Version string
	Settings          map[string]any
	// Resources holds the arguments of each resource, by type and then name.
	Resources map[string]map[string]any
}

// OpenTofu prepares an existing folder for OpenTofu.
func OpenTofu(dir string) (*Tofu, error) {
	path, err := Part("tofu")
	if err != nil {
		return nil, err
	}
	mirror, err := Mirror()
	if err != nil {
		return nil, err
	}
	t := &Tofu{Dir: dir, CLIConfig: filepath.Join(dir, "mirror.tfrc"), path: path}
	return t, WriteCLIConfig(t.CLIConfig, mirror)
}

// WriteCLIConfig writes a CLI configuration that installs providers from a folder only.
func WriteCLIConfig(path, mirror string) error {
	return os.WriteFile(path, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror), 0o600)
}

// StateFile returns the path of the state file.
func (t *Tofu) StateFile() string { return filepath.Join(t.Dir, "terraform.tfstate") }

// Run runs tofu with the given arguments.
func (t *Tofu) Run(args ...string) (Result, error) {
	cmd := exec.Command(t.path, args...)
	cmd.Dir = t.Dir
	cmd.Env = append(cmd.Environ(), "TF_CLI_CONFIG_FILE="+t.CLIConfig, "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color")
	return Run(cmd)
}

// Init replaces the folder's configuration, and installs its provider.
func (t *Tofu) Init(config TofuConfig) error {
	type object = map[string]any
	requirement := object{"source": mirrorNamespace + "/" + config.Provider}
	if config.Version != "" {
		requirement["version"] = config.Version
	}
	file := object{"terraform": object{"required_providers": object{config.Provider: requirement}}}
	if config.Settings != nil {
		file["provider"] = object{config.Provider: config.Settings}
	}
	if len(config.Resources) > 0 {
		file["resource"] = config.Resources
	}
	data, err := json.Marshal(file)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(t.Dir, "main.tf.json"), data, 0o600); err != nil {
		return err
	}
	if wanted := config.Provider + "@" + config.Version; t.installed != wanted {
		if _, err := t.Run("init", "-upgrade"); err != nil {
			return err
		}
		t.installed = wanted
	}
	return nil
}

// Apply makes the backend match a configuration.
func (t *Tofu) Apply(config TofuConfig) error {
	if err := t.Init(config); err != nil {
		return err
	}
	_, err := t.Run("apply", "-auto-approve")
	return err
}

// Schema returns what `providers schema -json` prints for a provider. An empty
// version means the newest. It replaces the folder's configuration.
func (t *Tofu) Schema(provider, version string) ([]byte, error) {
	if err := t.Init(TofuConfig{Provider: provider, Version: version}); err != nil {
		return nil, err
	}
	result, err := t.Run("providers", "schema", "-json")
	return []byte(result.Stdout), err
}
