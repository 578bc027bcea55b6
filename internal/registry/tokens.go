package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/hcl"
	hclparser "github.com/hashicorp/hcl/hcl/parser"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/ramjet-io/ramjet/internal/plugincache"
	"github.com/ramjet-io/ramjet/internal/text"
)

const (
	tokenPrefix      = "TF_TOKEN_"
	maxCLIConfigSize = 1 << 20
)

// tokens holds the user's tokens, from the places where the Terraform and
// OpenTofu CLIs look: the environment, then the CLI configuration, then its credentials helper.
type tokens struct {
	mu         sync.Mutex
	byHost     map[string]string
	helper     string
	helperArgs []string
}

// cliConfig is the part of a CLI configuration file that concerns tokens.
type cliConfig struct {
	Credentials map[string]map[string]any `hcl:"credentials"`
	Helpers     map[string]*struct {
		Args []string `hcl:"args"`
	} `hcl:"credentials_helper"`
}

func loadTokens() (*tokens, error) {
	t := &tokens{byHost: map[string]string{}}
	for _, path := range cliConfigFiles() {
		data, err := text.ReadFile(path, maxCLIConfigSize)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read registry tokens: %w", err)
		}
		if err := t.addConfig(data); err != nil {
			return nil, fmt.Errorf("cannot read registry tokens: %s: %w", path, err)
		}
	}
	for _, variable := range os.Environ() {
		name, token, _ := strings.Cut(variable, "=")
		if host, ok := strings.CutPrefix(name, tokenPrefix); ok {
			t.add(strings.NewReplacer("__", "-", "_", ".").Replace(host), token)
		}
	}
	return t, nil
}

func (t *tokens) add(host, token string) {
	if name, err := svchost.ForComparison(svchost.ForDisplay(host)); err == nil && token != "" {
		t.byHost[name.String()] = strings.TrimSpace(token)
	}
}

// addConfig reads one file. Its errors never quote the file, which holds secrets.
func (t *tokens) addConfig(data []byte) (err error) {
	malformed := errors.New("it is not a valid CLI configuration")
	// These files are in HCL 1, whose decoder panics on some malformed input.
	defer func() {
		if recover() != nil {
			err = malformed
		}
	}()
	var config cliConfig
	if err := hcl.Unmarshal(data, &config); err != nil {
		if at, ok := errors.AsType[*hclparser.PosError](err); ok && at.Pos.Line > 0 {
			return fmt.Errorf("%w: see line %d", malformed, at.Pos.Line)
		}
		return malformed
	}
	for host, block := range config.Credentials {
		token, _ := block["token"].(string)
		t.add(host, token)
	}
	for name, helper := range config.Helpers {
		t.helper, t.helperArgs = name, helper.Args
	}
	return nil
}

// cliConfigDirs returns the CLIs' own folders.
func cliConfigDirs() []string {
	var dirs []string
	if xdg := os.Getenv("XDG_CONFIG_HOME"); xdg != "" {
		dirs = append(dirs, filepath.Join(xdg, "opentofu"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, filepath.Join(home, ".terraform.d"))
	}
	return dirs
}

// cliConfigFiles returns the files that may hold tokens. A later one overrides an earlier one.
func cliConfigFiles() []string {
	if only := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); only != "" {
		return []string{only}
	}
	var files []string
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(home, ".terraformrc"), filepath.Join(home, ".tofurc"))
	}
	for _, dir := range cliConfigDirs() {
		entries, _ := os.ReadDir(dir) // Most users have no such folder.
		for _, entry := range entries {
			if name := entry.Name(); name == "tofurc" || strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfrc") {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files
}

// forHost returns a host's token, which is empty if it has none.
func (t *tokens) forHost(ctx context.Context, host string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if token, ok := t.byHost[host]; ok || t.helper == "" {
		return token, nil
	}
	token, err := t.askHelper(ctx, host)
	if err != nil {
		return "", fmt.Errorf("cannot get a token for %s from the credentials helper %q: %w", host, t.helper, err)
	}
	t.byHost[host] = token
	return token, nil
}

func (t *tokens) askHelper(ctx context.Context, host string) (string, error) {
	program, err := findHelper("terraform-credentials-" + t.helper)
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, t.helperArgs...)
	cmd.Args, cmd.Stderr = append(cmd.Args, "get", host), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	var answer struct {
		Token string `json:"token"`
	}
	if json.Unmarshal(out, &answer) != nil {
		return "", errors.New("it did not print a JSON object")
	}
	return answer.Token, nil
}

func findHelper(program string) (string, error) {
	for _, dir := range cliConfigDirs() {
		for _, folder := range []string{filepath.Join(dir, "plugins"), filepath.Join(dir, "plugins", plugincache.Platform)} {
			entries, _ := os.ReadDir(folder)
			for _, entry := range entries {
				if entry.Name() == program || strings.HasPrefix(entry.Name(), program+"_v") {
					return filepath.Join(folder, entry.Name()), nil
				}
			}
		}
	}
	return "", fmt.Errorf("~/.terraform.d/plugins has no %s", program)
}

// tokenHint says how to give a token for a host.
func tokenHint(host string) string {
	if strings.Contains(host, ":") { // Shells take no colon in a variable's name.
		return fmt.Sprintf("put a token for %q in ~/.terraform.d/credentials.tfrc.json", host)
	}
	return "set " + tokenPrefix + strings.NewReplacer("-", "__", ".", "_").Replace(host) + " to a token, or add one to ~/.terraform.d/credentials.tfrc.json"
}
