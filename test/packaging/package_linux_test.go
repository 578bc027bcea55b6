package packaging

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const someHooks = "package hooks\n\nfunc init() { println(\"the hooks ran\") }\n"

func TestPackageIsReproducibleAndPushed(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	organization := server.Listener.Addr().String() + "/acme"

	first, second := newUser(t), newUser(t)
	first.generate("random", "")
	want := first.packages(first.run("package", "p", "--out", "out"))["provider-random"].Digest
	must(t, os.Rename(first.path("p"), second.path("moved")))
	second.run("package", "moved", "--out", "dist", "--push", organization)
	tag := testenv.Must(name.ParseReference(organization + "/provider-random:v3.9.0"))(t)
	if got := testenv.Must(remote.Head(tag))(t).Digest.String(); got != want {
		t.Errorf("another user pushed %s, not %s", got, want)
	}
}

func TestPackageRefuses(t *testing.T) {
	u := newUser(t)
	u.refused("run ramjet generate", "package", "p", "--out", "out")
	u.generate("random", "")
	u.refused("--out", "package", "p")
	older := testenv.Must(testenv.ProviderVersion("random", "3.1.0"))(t)
	for flags, want := range map[string]string{
		"--push https://ghcr.io/acme":        "REGISTRY/ORGANIZATION",
		"--version latest":                   "not of the form v1.2.3",
		"--groups ec2":                       "single package",
		"--annotation x":                     "KEY=VALUE",
		"--platform windows/amd64":           "must be linux/amd64 or linux/arm64",
		"--platform linux/amd64,linux/arm64": "ramjet.lock has no plugin for it",
		"--controller compiled":              "needs the Go toolchain",
		"--provider-binary p/ramjet.yaml":    "not a Linux executable",
		"--provider-binary " + older:         "does not match the lock",
	} {
		u.refused(want, append([]string{"package", "p", "--out", "out"}, strings.SplitN(flags, " ", 2)...)...)
	}
	write(t, u.path("p", "hooks", "more.go"), []byte(someHooks), 0o644)
	u.refused("more.go has hooks", "package", "p", "--out", "out")
	if _, err := os.Stat(u.path("out")); err == nil {
		t.Error("a refused command made the output folder")
	}
}

func TestVersionAndCompletion(t *testing.T) {
	u := newUser(t)
	for args, want := range map[string]string{
		"version":                           "ramjet ",
		"completion bash":                   "__start_ramjet",
		"__complete pack":                   "package",
		"__complete package --controller s": "stock",
		"__complete generate p":             ":16\n", // Folders only.
	} {
		if got := u.run(strings.Fields(args)...).Stdout; !strings.Contains(got, want) {
			t.Errorf("ramjet %s printed no %q:\n%s", args, want, got)
		}
	}
}
