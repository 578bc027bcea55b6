package generate

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

func schemaFile(t *testing.T, provider string) string {
	return filepath.Join(testenv.Must(testenv.Root())(t), "providers", provider, "schema.json")
}

func TestBadSources(t *testing.T) {
	scratch := t.TempDir()
	file := func(name, content string) string { return write(t, filepath.Join(scratch, name), content) }
	whole := read(t, schemaFile(t, "random"))
	unexecutable := file("unexecutable", "#!/bin/sh\n")
	must(t, os.Chmod(unexecutable, 0o644))
	for _, c := range []struct{ flag, file, want string }{
		{"--binary", filepath.Join(scratch, "missing"), "does not exist"},
		{"--binary", scratch, "folder"},
		{"--binary", unexecutable, "executable"},
		{"--binary", file("script", "#!/bin/sh\necho hello\n"), "Terraform"},
		{"--binary", file("schema.json", whole), "schema.json"},
		{"--schema", filepath.Join(scratch, "missing"), "no such file"},
		{"--schema", scratch, "is a directory"},
		{"--schema", file("empty.json", ""), "is empty"},
		{"--schema", file("cut.json", whole[:len(whole)/2]), "truncated"},
		{"--schema", file("other.json", `{"version": 4}`), "not the output of"},
		{"--schema", file("plugin", "\x7fELF\x02\x01"), "invalid JSON"},
	} {
		dir := filepath.Join(scratch, "project")
		got := exits(t, 1, "init", dir, c.flag, c.file)
		if !strings.Contains(got.Stderr, c.want) || !strings.Contains(got.Stderr, c.file) || strings.Count(got.Stderr, "ramjet: ") != 1 || got.Stdout != "" {
			t.Errorf("%s %s: got %q, want one error with the file and %q", c.flag, c.file, got.Stdout+got.Stderr, c.want)
		}
		if _, err := os.Stat(dir); err == nil {
			t.Fatalf("%s %s left a project", c.flag, c.file)
		}
	}
	for _, dir := range []string{scratch, filepath.Join(scratch, "missing")} {
		if got := exits(t, 1, "generate", dir).Stderr; !strings.Contains(got, "ramjet init") {
			t.Errorf("generating without a project gives %q", got)
		}
	}
}

func TestBinaryAndSchemaAgree(t *testing.T) {
	fromBinary, fromSchema := newProject(t, "postgresql"), t.TempDir()
	// As PowerShell saves it.
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(read(t, schemaFile(t, "postgresql")), "\n", "\r\n"))) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	exits(t, 0, "init", fromSchema, "--schema", write(t, filepath.Join(fromSchema, "schema.json"), string(encoded)))
	moved := filepath.Join(t.TempDir(), "moved")
	must(t, os.Rename(fromSchema, moved))
	exits(t, 0, "generate", moved)
	for _, folder := range []string{"apis", "package", "examples"} {
		if !maps.Equal(snapshot(t, filepath.Join(fromBinary, folder)), snapshot(t, filepath.Join(moved, folder))) {
			t.Errorf("%s differs", folder)
		}
	}
}

func TestCheck(t *testing.T) {
	dir := newProject(t, "random")
	exits(t, 0, "generate", dir, "--check")
	configure(t, dir, "exclude: random_pet")
	before := snapshot(t, dir)
	if got := exits(t, 1, "generate", dir, "--check").Stdout; !strings.Contains(got, "stale: ramjet.lock") || !maps.Equal(before, snapshot(t, dir)) {
		t.Errorf("the check printed %q, or changed a file", got)
	}
	exits(t, 0, "generate", dir)
	exits(t, 0, "generate", dir, "--check")
}

func TestOnlyTheLockedBinaryRuns(t *testing.T) {
	dir := t.TempDir()
	plugin := write(t, filepath.Join(dir, "plugin"), read(t, binary(t, "random@3.1.0")))
	exits(t, 0, "init", dir, "--binary", plugin)
	exits(t, 0, "generate", dir)
	write(t, plugin, read(t, binary(t, "random")))
	if got := exits(t, 1, "generate", dir).Stderr; !strings.Contains(got, "does not match the lock") {
		t.Errorf("got %q", got)
	}
	configure(t, dir, `accept: "*"`)
	exits(t, 0, "upgrade", dir)
	exits(t, 0, "generate", dir, "--check")
}

// TestModuleBuildsOnItsOwn links the provider from the copy of the runtime, far from the checkout.
func TestModuleBuildsOnItsOwn(t *testing.T) {
	dir := newProject(t, "random")
	run := func(name string, args ...string) testenv.Result {
		t.Helper()
		cmd := exec.Command(name, args...)
		cmd.Dir = dir
		return testenv.Must(testenv.Run(cmd))(t)
	}
	run("go", "build", "-ldflags=-s -w", "-o", "bin/provider", "./cmd/provider")
	if got := run(filepath.Join(dir, "bin/provider"), "--help"); !strings.Contains(got.Stdout+got.Stderr, "--poll") {
		t.Errorf("the provider prints %+v", got)
	}
	run("make", "generate", "RAMJET="+testenv.Must(testenv.Ramjet())(t))

	if got := exits(t, 1, "generate", dir, "--ramjet-source", t.TempDir()).Stderr; !strings.Contains(got, "pass --ramjet-source DIR") {
		t.Errorf("a folder without the source gives %q", got)
	}
	root := testenv.Must(testenv.Root())(t)
	exits(t, 0, "generate", dir, "--ramjet-source", root)
	exits(t, 0, "generate", dir, "--check")
	if got := run("go", "list", "-f", "{{.Dir}}", "github.com/ramjet-io/ramjet/runtime").Stdout; got != filepath.Join(root, "runtime")+"\n" {
		t.Errorf("the runtime comes from %s", got)
	}
	if _, err := os.Stat(filepath.Join(dir, "third_party")); err == nil {
		t.Error("the copy of the runtime is left behind")
	}
}
