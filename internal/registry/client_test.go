package registry

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/ramjet-io/ramjet/internal/plugincache"
	"github.com/ramjet-io/ramjet/internal/registry/registrytest"
)

const (
	here      = plugincache.Platform
	elsewhere = "plan9_mips"
	plugin    = "terraform-provider-demo_v1.2.0"
)

var (
	archivePath = registrytest.FilePath("demo", "1.2.0", here+".zip")
	sumsPath    = registrytest.FilePath("demo", "1.2.0", "SHA256SUMS")
)

// TestMain keeps the tests away from the user's tokens.
func TestMain(m *testing.M) {
	os.Setenv("TF_CLI_CONFIG_FILE", os.DevNull)
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o755))
}

func demoArchive(t *testing.T, content string) []byte {
	return registrytest.Zip(t,
		registrytest.File{Name: plugin, Data: []byte(content)},
		registrytest.File{Name: "docs/LICENSE", Data: []byte("licence")})
}

func demoServer(t *testing.T) *registrytest.Server {
	s := registrytest.New(t)
	s.Publish("acme/demo", "1.2.0", map[string][]byte{here: demoArchive(t, "plugin"), elsewhere: demoArchive(t, "other")})
	return s
}

// newClient returns a client whose every connection, whatever the host, goes to s. With a nil s it has none.
func newClient(t *testing.T, s *registrytest.Server, opts Options) *Client {
	transport := &http.Transport{}
	if s != nil {
		transport = s.Client().Transport.(*http.Transport).Clone()
		if transport.TLSClientConfig != nil {
			transport.TLSClientConfig.ServerName = "127.0.0.1"
		}
	}
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		if s == nil {
			return nil, errors.New("offline")
		}
		return net.Dial("tcp", s.Host())
	}
	opts.Transport = transport
	if opts.CacheDir == "" {
		opts.CacheDir = t.TempDir()
	}
	c, err := New(opts)
	must(t, err)
	c.web.backoff = time.Millisecond
	return c
}

func resolve(t *testing.T, c *Client, requirement string) (Release, *Package, error) {
	req, err := ParseRequirement(requirement)
	must(t, err)
	return c.Resolve(t.Context(), req)
}

func wantPlugin(t *testing.T, pkg *Package, content string) {
	t.Helper()
	got, err := os.ReadFile(pkg.Binary)
	must(t, err)
	if string(got) != content {
		t.Fatalf("the plugin holds %q, want %q", got, content)
	}
}

// cached lists the cache's files and links, without its locks.
func cached(t *testing.T, c *Client) (files []string) {
	must(t, filepath.WalkDir(c.cache.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) != ".lock" {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func serve(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

func TestResolveLocksEveryPlatform(t *testing.T) {
	s := demoServer(t)
	s.Publish("acme/demo", "2.0.0", map[string][]byte{here: demoArchive(t, "next")})
	var progress bytes.Buffer
	c := newClient(t, s, Options{Progress: &progress})
	release, pkg, err := resolve(t, c, "registry.example.com/acme/demo@~> 1")
	must(t, err)
	wantPlugin(t, pkg, "plugin")

	archive := filepath.Join(t.TempDir(), "a.zip")
	write(t, archive, s.File(archivePath))
	h1, err := dirhash.HashZip(archive, dirhash.Hash1)
	must(t, err)
	want := Release{Source: Source{"registry.example.com", "acme", "demo"}, Version: "1.2.0", Hashes: Hashes{
		here:      {h1, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("plugin"))), fmt.Sprintf("zh:%x", sha256.Sum256(s.File(archivePath)))},
		elsewhere: {fmt.Sprintf("zh:%x", sha256.Sum256(demoArchive(t, "other")))},
	}}
	if diff := cmp.Diff(want, release); diff != "" {
		t.Error(diff)
	}
	if info, err := os.Stat(pkg.Binary); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the plugin is not executable: %v, %v", info, err)
	}
	if got := progress.String(); !strings.Contains(got, "Downloading") || !strings.Contains(got, s.Key.PrimaryKey.KeyIdString()) {
		t.Errorf("the progress names no download or no key:\n%s", got)
	}

	_, err = c.Install(t.Context(), release, elsewhere)
	must(t, err)
	// The cache works offline, from a new place, and for a compiled provider.
	moved := filepath.Join(t.TempDir(), "moved")
	must(t, os.Rename(c.cache.root, moved))
	offline := newClient(t, nil, Options{CacheDir: moved})
	for platform, content := range map[string]string{here: "plugin", elsewhere: "other"} {
		pkg, err := offline.Install(t.Context(), release, platform)
		must(t, err)
		wantPlugin(t, pkg, content)
	}
	t.Setenv(plugincache.EnvDir, moved)
	found, err := plugincache.Find(release.Source.String(), release.Version)
	must(t, err)
	wantPlugin(t, &Package{Binary: found}, "plugin")
	if _, err := offline.Install(t.Context(), release, "aix_ppc64"); !errors.Is(err, ErrPlatformNotLocked) {
		t.Errorf("a platform that is not locked gave %v", err)
	}
}

func TestBadDownloadsLeaveTheCacheSound(t *testing.T) {
	signed := func(files ...registrytest.File) func(*testing.T, *registrytest.Server) {
		return func(t *testing.T, s *registrytest.Server) {
			files := append([]registrytest.File{{Name: plugin}}, files...)
			s.Publish("acme/demo", "1.2.0", map[string][]byte{here: registrytest.Zip(t, files...)})
		}
	}
	halfThen := func(end func(*http.Request)) func(*testing.T, *registrytest.Server) {
		return func(_ *testing.T, s *registrytest.Server) {
			s.Handle(archivePath, func(w http.ResponseWriter, r *http.Request) {
				data := s.File(archivePath)
				w.Header().Set("Content-Length", fmt.Sprint(len(data)))
				_, _ = w.Write(data[:len(data)/2])
				w.(http.Flusher).Flush()
				end(r)
			})
		}
	}
	cases := map[string]struct {
		spoil func(*testing.T, *registrytest.Server)
		want  string
	}{
		"tampered archive": {func(t *testing.T, s *registrytest.Server) {
			s.Handle(archivePath, serve(demoArchive(t, "evil")))
		}, "damaged or was tampered with"},
		"tampered checksums": {func(t *testing.T, s *registrytest.Server) {
			s.Handle(sumsPath+".sig", serve(s.File(sumsPath+".sig")))
			s.Publish("acme/demo", "1.2.0", map[string][]byte{here: demoArchive(t, "evil")})
		}, "bad signature"},
		"checksum outside the signed list": {func(t *testing.T, s *registrytest.Server) {
			s.Handle(sumsPath, serve(s.File(sumsPath)))
			s.Handle(sumsPath+".sig", serve(s.File(sumsPath+".sig")))
			s.Publish("acme/demo", "1.2.0", map[string][]byte{here: demoArchive(t, "evil")})
		}, "list of checksums does not have"},
		"signed by a stranger": {func(t *testing.T, s *registrytest.Server) {
			s.Handle(sumsPath+".sig", serve(registrytest.Sign(t, registrytest.NewKey(t, &packet.Config{}), s.File(sumsPath), nil)))
		}, "not signed with a key that the registry lists"},
		"empty signature": {func(_ *testing.T, s *registrytest.Server) { s.Handle(sumsPath+".sig", serve(nil)) }, "bad signature"},
		"no key": {func(t *testing.T, s *registrytest.Server) {
			s.Key = nil
			signed()(t, s)
		}, "not signed"},
		"parent path":    {signed(registrytest.File{Name: "a/../../../../escaped"}), "escapes the archive"},
		"absolute path":  {signed(registrytest.File{Name: filepath.Join(t.TempDir(), "escaped")}), "escapes the archive"},
		"backslash path": {signed(registrytest.File{Name: `..\escaped`}), "escapes the archive"},
		"link":           {signed(registrytest.File{Name: "up", Data: []byte(".."), Mode: fs.ModeSymlink}), "is a link"},
		"doubled file":   {signed(registrytest.File{Name: plugin}), "file exists"},
		"no plugin": {func(t *testing.T, s *registrytest.Server) {
			s.Publish("acme/demo", "1.2.0", map[string][]byte{here: registrytest.Zip(t, registrytest.File{Name: "terraform-provider-demonic"})})
		}, "no file named terraform-provider-demo"},
		"dropped connection": {halfThen(func(*http.Request) {}), "was interrupted"},
		"stalled download":   {halfThen(func(r *http.Request) { <-r.Context().Done() }), "stopped sending"},
		"plain http": {func(_ *testing.T, s *registrytest.Server) {
			s.Handle(archivePath, http.RedirectHandler("http://files.example.com/a.zip?signature=secret", http.StatusFound).ServeHTTP)
		}, "refusing http://files.example.com/a.zip: only https"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			s := demoServer(t)
			tc.spoil(t, s)
			c := newClient(t, s, Options{})
			if name == "stalled download" {
				c.web.patience = 2 * time.Second
			}
			_, _, err := resolve(t, c, "registry.example.com/acme/demo")
			wantError(t, err, tc.want)
			if files := cached(t, c); len(files) > 0 {
				t.Errorf("the cache kept %v", files)
			}
			_, pkg, err := resolve(t, newClient(t, demoServer(t), Options{CacheDir: c.cache.root}), "registry.example.com/acme/demo")
			must(t, err)
			wantPlugin(t, pkg, "plugin")
		})
	}
}

func TestToleratedSignatures(t *testing.T) {
	t.Run("no key in the default registry", func(t *testing.T) {
		s := registrytest.New(t)
		s.Key = nil
		s.Publish("acme/demo", "1.2.0", map[string][]byte{here: demoArchive(t, "plugin")})
		var progress bytes.Buffer
		_, _, err := resolve(t, newClient(t, s, Options{Progress: &progress}), "acme/demo")
		must(t, err)
		if !strings.Contains(progress.String(), "not signed") {
			t.Errorf("no warning in:\n%s", &progress)
		}
	})
	t.Run("expired key", func(t *testing.T) {
		s := registrytest.New(t)
		s.Config = &packet.Config{KeyLifetimeSecs: 60, Time: func() time.Time { return time.Now().Add(-time.Hour) }}
		s.Key = registrytest.NewKey(t, s.Config)
		s.Publish("acme/demo", "1.2.0", map[string][]byte{here: demoArchive(t, "plugin")})
		var progress bytes.Buffer
		_, _, err := resolve(t, newClient(t, s, Options{Progress: &progress}), "acme/demo")
		must(t, err)
		if !strings.Contains(progress.String(), "expired") {
			t.Errorf("no warning in:\n%s", &progress)
		}
		s.Handle(sumsPath, serve(append(s.File(sumsPath), '\n')))
		_, _, err = resolve(t, newClient(t, s, Options{}), "acme/demo")
		wantError(t, err, "bad signature")
	})
}

func TestLockOutranksTheRegistry(t *testing.T) {
	s := demoServer(t)
	first := newClient(t, s, Options{})
	release, _, err := resolve(t, first, "acme/demo")
	must(t, err)
	s.Publish("acme/demo", "1.2.0", map[string][]byte{here: demoArchive(t, "new"), elsewhere: demoArchive(t, "new")})
	c := newClient(t, s, Options{})
	for _, platform := range []string{here, elsewhere} {
		if _, err := c.Install(t.Context(), release, platform); !errors.Is(err, ErrLockMismatch) {
			t.Errorf("%s: got %v, want a mismatch", platform, err)
		}
	}
	if files := cached(t, c); len(files) > 0 {
		t.Errorf("the cache kept %v", files)
	}

	// Two projects that lock different builds of one version share a cache.
	_, pkg, err := resolve(t, first, "acme/demo")
	must(t, err)
	wantPlugin(t, pkg, "new")
	pkg, err = first.Install(t.Context(), release, here)
	must(t, err)
	wantPlugin(t, pkg, "plugin")
}

func TestDamagedCacheIsRepaired(t *testing.T) {
	c := newClient(t, demoServer(t), Options{})
	release, _, err := resolve(t, c, "acme/demo")
	must(t, err)
	for platform, content := range map[string]string{here: "plugin", elsewhere: "other"} {
		pkg, err := c.Install(t.Context(), release, platform)
		must(t, err)
		write(t, pkg.Binary, []byte("evil"))
		_, err = newClient(t, nil, Options{CacheDir: c.cache.root}).Install(t.Context(), release, platform)
		wantError(t, err, "offline")
		pkg, err = c.Install(t.Context(), release, platform)
		must(t, err)
		wantPlugin(t, pkg, content)
	}
}

func TestConcurrentClientsDownloadOnce(t *testing.T) {
	s, dir := demoServer(t), t.TempDir()
	// What a killed download leaves.
	write(t, filepath.Join(dir, "work", key("acme/demo 1.2.0 for "+here), "package", plugin), []byte("plu"))
	var wg sync.WaitGroup
	for range 8 {
		c := newClient(t, s, Options{CacheDir: dir})
		wg.Go(func() {
			_, pkg, err := c.Resolve(t.Context(), Requirement{Source: Source{Namespace: "acme", Type: "demo"}})
			if err != nil {
				t.Error(err)
			} else if got, _ := os.ReadFile(pkg.Binary); string(got) != "plugin" {
				t.Errorf("the plugin holds %q", got)
			}
		})
	}
	wg.Wait()
	if n := s.Hits(".zip"); n != 1 {
		t.Errorf("%d downloads, want 1", n)
	}
}

func TestRegistryErrors(t *testing.T) {
	s := demoServer(t)
	c := newClient(t, s, Options{})
	_, _, err := resolve(t, c, "acme/absent")
	wantError(t, err, "cannot find acme/absent in the registry registry.opentofu.org: not found")
	_, _, err = resolve(t, c, "acme/demo@3.0.0")
	wantError(t, err, `no version matches "3.0.0"; the newest are 1.2.0`)

	const versions = "/v1/providers/acme/demo/versions"
	s.Handle(versions, func(w http.ResponseWriter, _ *http.Request) {
		s.Handle(versions, nil)
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	_, _, err = resolve(t, c, "acme/demo")
	must(t, err)

	s.Handle("/.well-known/terraform.json", serve([]byte("{}")))
	_, _, err = resolve(t, c, "acme/demo")
	wantError(t, err, "not a provider registry")
}

func TestLoopbackRegistryMaySpeakHTTP(t *testing.T) {
	s := registrytest.NewPlain(t)
	s.Publish("acme/demo", "1.2.0", map[string][]byte{here: demoArchive(t, "plugin")})
	c := newClient(t, s, Options{})
	_, pkg, err := resolve(t, c, s.Host()+"/acme/demo")
	must(t, err)
	wantPlugin(t, pkg, "plugin")
	_, _, err = resolve(t, c, "registry.example.com/acme/demo")
	wantError(t, err, "HTTP response to HTTPS client")
}

func TestVerifyBinaryRemembersUntouchedFiles(t *testing.T) {
	c := newClient(t, nil, Options{})
	c.cache.settleTime = 0
	path, content := filepath.Join(t.TempDir(), plugin), make([]byte, rememberFrom)
	write(t, path, content)
	hash, err := c.HashBinary(path)
	must(t, err)
	must(t, c.VerifyBinary(path, Hashes{here: {hash}}, here))

	// A forged note shows that the file is not read again.
	note := cached(t, c)[0]
	honest, err := os.ReadFile(note)
	must(t, err)
	forged := strings.Repeat("0", 64)
	write(t, note, append(bytes.Clone(honest[:len(honest)-64]), forged...))
	must(t, c.VerifyBinary(path, Hashes{here: {binaryScheme + forged}}, here))
	write(t, note, honest)

	// The same size, inode and modification time do not hide a change.
	before, err := os.Stat(path)
	must(t, err)
	time.Sleep(20 * time.Millisecond)
	content[0] = 1
	write(t, path, content)
	must(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
	if err := c.VerifyBinary(path, Hashes{here: {hash}}, here); !errors.Is(err, ErrLockMismatch) {
		t.Errorf("got %v, want a mismatch", err)
	}
}
