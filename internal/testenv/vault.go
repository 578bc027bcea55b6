package testenv

import (
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
)

// A Vault is a Vault server in dev mode: unsealed, in memory.
type Vault struct {
	*Process
	URL string
	// Token is the root token.
	Token string
}

// StartVault starts an empty Vault server.
func StartVault() (*Vault, error) {
	token := rand.Text()
	process, address, err := startServer("vault", func(cmd *exec.Cmd, a Address) {
		cmd.Args = append(cmd.Args, "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+token, "-dev-listen-address="+a.String())
	}, answers("/v1/sys/health"))
	if err != nil {
		return nil, err
	}
	// The server is healthy before it has its root token and its first mount.
	if err := process.UntilOutput("Root Token: "); err != nil {
		process.Close()
		return nil, err
	}
	return &Vault{Process: process, URL: address.url(), Token: token}, nil
}

// Settings returns the vault provider's settings for this server, by Terraform name.
func (v *Vault) Settings() map[string]any {
	return map[string]any{"address": v.URL, "token": v.Token}
}

// Run runs the vault command as root, and returns what it printed.
func (v *Vault) Run(args ...string) (string, error) {
	cmd := exec.Command(v.cmd.Path, args...)
	cmd.Env = append(os.Environ(), "VAULT_ADDR="+v.URL, "VAULT_TOKEN="+v.Token)
	result, err := Run(cmd)
	return strings.TrimSpace(result.Stdout), err
}
