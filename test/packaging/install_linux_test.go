//go:build long

package packaging

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/generator/xpkg"
	"github.com/ramjet-io/ramjet/internal/plugincache"
	"github.com/ramjet-io/ramjet/internal/registry/registrytest"
	"github.com/ramjet-io/ramjet/internal/testenv"
)

func shell(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	return testenv.Must(testenv.Run(cmd))(t).Stdout
}

// withGo gives the user this machine's Go toolchain and its caches.
func (u *user) withGo() {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN", "GOENV"}
	for i, value := range strings.Split(shell(u.t, u.home, append([]string{"go", "env"}, names...)...), "\n")[:len(names)] {
		u.env = append(u.env, names[i]+"="+value)
	}
	u.env = append(u.env, "PATH="+os.Getenv("PATH"))
}

// clone returns a clone of the checkout's HEAD, made from a git URL.
func clone(t *testing.T) string {
	dir := t.TempDir()
	shell(t, dir, "git", "clone", "--quiet", "file://"+testenv.Must(testenv.Root())(t), ".")
	return dir
}

func TestInstalledFromAnArchive(t *testing.T) {
	u, checkout := newUser(t), clone(t)
	shell(t, checkout, "make", "release", "VERSION=v9.8.7", "PLATFORMS="+plugincache.Platform, "DIST="+u.path("dist"))
	must(t, os.RemoveAll(checkout))

	name := "ramjet_v9.8.7_" + plugincache.Platform
	archive := u.path("dist", name+".tar.gz")
	u.wantIn("dist/ramjet_v9.8.7_SHA256SUMS", fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(testenv.Must(os.ReadFile(archive))(t)), name))
	shell(t, u.home, "tar", "-xzf", archive)
	u.ramjet = u.path("ramjet") // People link it into a folder on their PATH.
	must(t, os.Symlink(u.path(name, "ramjet"), u.ramjet))
	if got := u.run("version").Stdout; !strings.HasPrefix(got, "ramjet v9.8.7 ") {
		t.Errorf("the version is %q", got)
	}
	t.Run("both architectures", func(t *testing.T) {
		other := newUser(t)
		other.ramjet = u.ramjet
		bothArchitectures(other, u.path(name))
	})
	doesTheJob(u)
	packsHooks(u)
}

func TestInstalledFromAGitURL(t *testing.T) {
	u, checkout := newUser(t), clone(t)
	shell(t, checkout, "env", "GOBIN="+u.path("bin"), "go", "install", "./cmd/ramjet")
	must(t, os.RemoveAll(checkout))
	u.ramjet = u.path("bin", "ramjet")
	doesTheJob(u)
}

// doesTheJob keeps one password through ramjet run, the stock image and the compiled provider, killing each.
func doesTheJob(u *user) {
	t := u.t
	u.generate("random", "")
	packages := u.packages(u.run("package", "p", "--out", "out"))
	c := newCrossplane(t)
	flags := []string{"--kubeconfig", c.Kubeconfig, "--metrics-bind-address=0", "--health-probe-bind-address=0"}
	controller := testenv.NewProcess(t, u.command(append([]string{"run", "p", "--install-crds"}, flags...)...))
	c.apply(`{apiVersion: random.m.crossplane.io/v1beta1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {}}`)
	password := c.apply(`{apiVersion: random.m.crossplane.io/v1alpha1, kind: Password, metadata: {name: db, namespace: default},
  spec: {forProvider: {length: 20}, writeConnectionSecretToRef: {name: db}}}`)
	want := c.password()
	if len(want) != 20 {
		t.Fatalf("the password has %d characters", len(want))
	}
	handOver := func(start func() *testenv.Process) {
		t.Helper()
		controller.Kill()
		c.remove(object(t, `{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: default}}`))
		controller = start()
		if got := c.password(); got != want {
			t.Fatal("the password changed")
		}
	}
	handOver(func() *testenv.Process { return c.install(packages["provider-random"].File).Process })

	u.withGo()
	build := exec.Command("go", "build", "-o", u.path("provider"), "./cmd/provider")
	build.Dir, build.Env = u.path("p"), u.env
	testenv.Must(testenv.Run(build))(t)
	compiled := exec.Command(u.path("provider"), flags...)
	compiled.Env = u.env
	handOver(func() *testenv.Process { return testenv.NewProcess(t, compiled) })
	c.remove(password)
}

// packsHooks expects the image of a project with hooks to run them.
func packsHooks(u *user) {
	write(u.t, u.path("p", "hooks", "more.go"), []byte(someHooks), 0o644)
	c := newCrossplane(u.t)
	pod := c.install(u.packages(u.run("package", "p", "--out", "out"))["provider-random"].File)
	pod.activate("pets.random.m.crossplane.io")
	c.apply(`{apiVersion: random.m.crossplane.io/v1beta1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {}}`)
	c.await(c.apply(`{apiVersion: random.m.crossplane.io/v1alpha1, kind: Pet, metadata: {name: rex, namespace: default}, spec: {forProvider: {}}}`), "Ready=True", "")
	must(u.t, pod.UntilOutput("the hooks ran"))
	pod.stop()
}

// password waits for the connection Secret.
func (c *crossplane) password() (password string) {
	testenv.Eventually(c.t, func() error {
		secret, err := c.api.CoreV1().Secrets("default").Get(c.t.Context(), "db", metav1.GetOptions{})
		if err == nil {
			password = string(secret.Data["attribute.result"])
		}
		return err
	})
	return password
}

// bothArchitectures packs a provider that a mirror has for amd64 and arm64, with no Go toolchain.
func bothArchitectures(u *user, installed string) {
	t := u.t
	foreign, _ := filepath.Glob(filepath.Join(installed, "ramjet-controller_*"))
	if len(foreign) != 1 {
		t.Fatalf("the archive has the controllers %v", foreign)
	}
	arch := testenv.Must(xpkg.Architecture(foreign[0]))(t)
	zip := func(platform string) string {
		return u.path("mirror", plugincache.DefaultHost, "acme", "random", "terraform-provider-random_3.9.0_"+platform+".zip")
	}
	write(t, zip(plugincache.Platform), randomArchive(t, "3.9.0"), 0o644)
	// The real parts are for this machine only, so any program stands in for the other one's plugin.
	write(t, zip("linux_"+arch), registrytest.Zip(t, registrytest.File{Name: "terraform-provider-random", Data: testenv.Must(os.ReadFile(foreign[0]))(t)}), 0o644)
	u.run("init", "p", "--provider", "acme/random", "--mirror", u.path("mirror"))
	u.run("generate", "p")
	u.run("package", "p", "--out", "out")
	files, _ := filepath.Glob(u.path("out", "*", "*.xpkg"))
	seen := map[string]bool{}
	for _, file := range append(files, u.path("out", "provider-random.xpkg")) {
		image := testenv.Must(tarball.ImageFromPath(file, nil))(t)
		config := testenv.Must(image.ConfigFile())(t)
		seen[config.Architecture] = true
		if got := testenv.Must(xpkg.Architecture(filepath.Join(unpack(t, image), config.Config.Entrypoint[0])))(t); got != config.Architecture {
			t.Errorf("the image for %s has a controller for %s", config.Architecture, got)
		}
	}
	if !seen[arch] || !seen[runtime.GOARCH] {
		t.Errorf("images were built for %v", seen)
	}
}
