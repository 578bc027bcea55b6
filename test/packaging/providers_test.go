package packaging

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/ramjet-io/ramjet/internal/plugincache"
	"github.com/ramjet-io/ramjet/internal/registry/registrytest"
	"github.com/ramjet-io/ramjet/internal/testenv"
)

var archivePath = registrytest.FilePath("random", "3.9.0", plugincache.Platform+".zip")

// randomArchive returns a real release of the random provider, with more files.
func randomArchive(t *testing.T, version string, more ...registrytest.File) []byte {
	plugin := testenv.Must(os.ReadFile(testenv.Must(testenv.ProviderVersion("random", version))(t)))(t)
	return registrytest.Zip(t, append(more, registrytest.File{Name: "terraform-provider-random_v" + version, Data: plugin, Mode: 0o755})...)
}

// newRegistry returns a registry that has random 3.9.0, and that provider's address.
func newRegistry(t *testing.T) (*registrytest.Server, string) {
	server := registrytest.NewPlain(t)
	server.Publish("acme/random", "3.9.0", map[string][]byte{
		plugincache.Platform: randomArchive(t, "3.9.0"),
		"freebsd_386":        registrytest.Zip(t, registrytest.File{Name: "terraform-provider-random"}),
	})
	return server, server.Host() + "/acme/random"
}

func (u *user) wantIn(file string, wanted ...string) {
	u.t.Helper()
	content := string(testenv.Must(os.ReadFile(u.path(file)))(u.t))
	for _, want := range wanted {
		if !strings.Contains(content, want) {
			u.t.Errorf("%s lacks %q:\n%.2000s", file, want, content)
		}
	}
}

func TestProviderFromARegistry(t *testing.T) {
	server, source := newRegistry(t)
	server.Publish("acme/random", "3.1.0", map[string][]byte{plugincache.Platform: randomArchive(t, "3.1.0")})
	u := newUser(t)
	u.refused("the newest are 3.9.0, 3.1.0", "init", "p", "--provider", source+"@~> 4.0")
	u.run("init", "p", "--provider", source+"@< 3.5")
	u.run("generate", "p")
	u.wantIn("p/ramjet.lock", "3.1.0", plugincache.Platform, "h1:", "zh:")

	u.run("upgrade", "p", "--provider", source+"@3.1.0")
	u.run("generate", "p", "--check")
	if n := server.Hits(".zip"); n != 1 {
		t.Errorf("the archive was downloaded %d times", n)
	}

	// A teammate's cache is empty.
	mate := newUser(t)
	mate.run("generate", u.path("p"), "--check")

	// The release is then replaced, and signed as it should be.
	server.Publish("acme/random", "3.1.0", map[string][]byte{plugincache.Platform: randomArchive(t, "3.1.0", registrytest.File{Name: "extra"})})
	late := newUser(t)
	for _, command := range [][]string{{"generate"}, {"run"}, {"package", "--out", "out"}} {
		late.refused("does not match the lock", append(command, u.path("p"))...)
	}
	server.Close()
	mate.run("generate", u.path("p"), "--check")
}

func TestBinaryMustMatchTheLock(t *testing.T) {
	u := newUser(t)
	plugin := testenv.Must(os.ReadFile(testenv.Must(testenv.Provider("random"))(t)))(t)
	binary := write(t, u.path("terraform-provider-random_v3.9.0"), plugin, 0o755)
	u.run("init", "p", "--binary", binary)
	u.run("generate", "p")
	other := testenv.Must(testenv.ProviderVersion("random", "3.1.0"))(t)
	u.refused("does not match the lock", "run", "p", "--provider-binary", other)

	write(t, binary, append(plugin, 0), 0o755)
	for _, command := range []string{"generate", "run"} {
		u.refused("does not match the lock", command, "p")
	}
	u.run("upgrade", "p", "--binary", binary)
	u.run("generate", "p", "--check")
}

func TestBadDownloadsAreRefused(t *testing.T) {
	half := func(s *registrytest.Server, then func(*http.Request)) {
		s.Handle(archivePath, func(w http.ResponseWriter, r *http.Request) {
			data := s.File(archivePath)
			w.Header().Set("Content-Length", fmt.Sprint(len(data)))
			_, _ = w.Write(data[:len(data)/2])
			then(r)
		})
	}
	signal := func(sig syscall.Signal) func(*user, *registrytest.Server, []string) {
		return func(u *user, s *registrytest.Server, args []string) {
			stalled := make(chan struct{})
			half(s, func(r *http.Request) { close(stalled); <-r.Context().Done() })
			process := testenv.NewProcess(u.t, u.command(args...))
			select {
			case <-stalled:
			case <-process.Exited():
			}
			must(u.t, syscall.Kill(process.PID(), sig))
			if process.Wait() == nil {
				u.t.Error("the command succeeded")
			}
		}
	}
	cases := map[string]func(*user, *registrytest.Server, []string){
		"tampered archive": func(u *user, s *registrytest.Server, args []string) {
			evil := randomArchive(u.t, "3.1.0")
			s.Handle(archivePath, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(evil) })
			u.refused("damaged or was tampered with", args...)
		},
		"bad signature": func(u *user, s *registrytest.Server, args []string) {
			sums := registrytest.FilePath("random", "3.9.0", "SHA256SUMS")
			forged := registrytest.Sign(u.t, registrytest.NewKey(u.t, &packet.Config{}), s.File(sums), nil)
			s.Handle(sums+".sig", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(forged) })
			u.refused("not signed with a key that the registry lists", args...)
		},
		"path that escapes": func(u *user, s *registrytest.Server, args []string) {
			s.Publish("acme/random", "3.9.0", map[string][]byte{plugincache.Platform: randomArchive(u.t, "3.9.0", registrytest.File{Name: "../../../../escaped"})})
			u.refused("escapes the archive", args...)
		},
		"dropped connection": func(u *user, s *registrytest.Server, args []string) {
			half(s, func(*http.Request) {})
			u.refused("was interrupted", args...)
		},
		"Ctrl-C":  signal(syscall.SIGINT),
		"kill -9": signal(syscall.SIGKILL),
	}
	for name, spoil := range cases {
		t.Run(name, func(t *testing.T) {
			server, source := newRegistry(t)
			u, args := newUser(t), []string{"init", "p", "--provider", source}
			spoil(u, server, args)
			must(t, fs.WalkDir(os.DirFS(u.home), ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "cache/work/") {
					t.Errorf("%s was left behind", name)
				}
				return err
			}))

			server.Handle(archivePath, nil)
			server.Handle(registrytest.FilePath("random", "3.9.0", "SHA256SUMS.sig"), nil)
			server.Publish("acme/random", "3.9.0", map[string][]byte{plugincache.Platform: randomArchive(t, "3.9.0")})
			u.run(args...)
			u.run("generate", "p")
			if left, _ := filepath.Glob(u.path("cache", "work", "*", "*")); len(left) > 0 {
				t.Errorf("the cache kept %v", left)
			}
		})
	}
}
