package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path string, data []byte, mode os.FileMode) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, mode))
	return path
}

// A user has ramjet and an empty home folder, and no other program: no Go, Docker or Terraform.
type user struct {
	t            *testing.T
	ramjet, home string
	env          []string
}

func newUser(t *testing.T) *user {
	home := t.TempDir()
	return &user{t: t, ramjet: testenv.Must(testenv.Ramjet())(t), home: home, env: []string{
		"HOME=" + home, "PATH=" + home, "RAMJET_CACHE_DIR=" + filepath.Join(home, "cache"),
	}}
}

func (u *user) path(elements ...string) string {
	return filepath.Join(u.home, filepath.Join(elements...))
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.ramjet, args...)
	cmd.Dir, cmd.Env = u.home, u.env
	return cmd
}

func (u *user) run(args ...string) testenv.Result {
	u.t.Helper()
	return testenv.Must(testenv.Run(u.command(args...)))(u.t)
}

// refused expects the command to fail with a message that holds want.
func (u *user) refused(want string, args ...string) {
	u.t.Helper()
	result, err := testenv.Run(u.command(args...))
	if err == nil || result.Stdout != "" || !strings.Contains(result.Stderr, want) {
		u.t.Fatalf("ramjet %s: want an error with %q, got exit %d and\n%s%s", strings.Join(args, " "), want, result.ExitCode, result.Stdout, result.Stderr)
	}
}

// generate makes the project p from a provider of the real parts, with more settings in its ramjet.yaml.
func (u *user) generate(provider, settings string) {
	u.t.Helper()
	u.run("init", "p", "--provider", "hashicorp/"+provider, "--mirror", testenv.Must(testenv.Mirror())(u.t))
	config := u.path("p", "ramjet.yaml")
	write(u.t, config, append(testenv.Must(os.ReadFile(config))(u.t), settings...), 0o644)
	u.run("generate", "p")
}

// A built is a line of what ramjet package prints.
type built struct{ Digest, File string }

// packages returns what ramjet package printed, by package name.
func (u *user) packages(result testenv.Result) map[string]built {
	all := map[string]built{}
	for line := range strings.Lines(result.Stdout) {
		fields := strings.Fields(line)
		name, _, _ := strings.Cut(fields[0], ":")
		all[name] = built{Digest: fields[1], File: u.path(fields[2])}
	}
	return all
}
