// Package registrytest serves a provider registry and a network mirror on loopback.
package registrytest

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// A Server is a registry under its own address, and a mirror of registry.terraform.io under /mirror/.
type Server struct {
	*httptest.Server
	// Key signs what is published next, with Config. If it is nil, releases list no key.
	Key    *openpgp.Entity
	Config *packet.Config

	t        testing.TB
	mu       sync.Mutex
	files    map[string][]byte
	handlers map[string]http.HandlerFunc
	versions map[string][]string
	hits     map[string]int
	token    string
}

// New starts a server that speaks https; its Client trusts it.
func New(t testing.TB) *Server {
	s := unstarted(t)
	s.StartTLS()
	return s
}

// NewPlain starts a server that speaks http.
func NewPlain(t testing.TB) *Server {
	s := unstarted(t)
	s.Start()
	return s
}

func unstarted(t testing.TB) *Server {
	s := &Server{
		Key:      NewKey(t, &packet.Config{}),
		t:        t,
		files:    map[string][]byte{"/.well-known/terraform.json": []byte(`{"providers.v1": "/v1/providers/", "login.v1": {}}`)},
		handlers: map[string]http.HandlerFunc{},
		versions: map[string][]string{},
		hits:     map[string]int{},
	}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	t.Cleanup(s.Close)
	return s
}

// NewKey returns a signing key.
func NewKey(t testing.TB, config *packet.Config) *openpgp.Entity {
	config.Algorithm = packet.PubKeyAlgoEdDSA
	key, err := openpgp.NewEntity("Releases", "", "releases@example.com", config)
	check(t, err)
	return key
}

// Host returns the host of the server's source addresses.
func (s *Server) Host() string { return s.Listener.Addr().String() }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.hits[r.URL.Path]++
	data, found := s.files[r.URL.Path]
	handler, token := s.handlers[r.URL.Path], s.token
	s.mu.Unlock()
	switch {
	case token != "" && r.Header.Get("Authorization") != "Bearer "+token:
		w.WriteHeader(http.StatusUnauthorized)
	case handler != nil:
		handler(w, r)
	case found:
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		if !strings.HasPrefix(r.URL.Path, "/files/") {
			w.Header().Set("Content-Type", "application/json")
		}
		_, _ = w.Write(data)
	default:
		http.NotFound(w, r)
	}
}

// RequireToken makes every path need a bearer token.
func (s *Server) RequireToken(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token = token
}

// Handle overrides a path, or restores it if handler is nil.
func (s *Server) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[path] = handler
}

// File returns what was published at a path.
func (s *Server) File(path string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files[path]
}

// Hits counts the requests whose path ends in suffix.
func (s *Server) Hits(suffix string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, hits := range s.hits {
		if strings.HasSuffix(path, suffix) {
			n += hits
		}
	}
	return n
}

// FilePath returns the path of a release's file: PLATFORM.zip, SHA256SUMS or SHA256SUMS.sig.
func FilePath(providerType, version, file string) string {
	return "/files/terraform-provider-" + providerType + "_" + version + "_" + file
}

// Publish adds a version of NAMESPACE/TYPE, with an archive for each platform.
func (s *Server) Publish(provider, version string, archives map[string][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, providerType, _ := strings.Cut(provider, "/")
	sumsPath := FilePath(providerType, version, "SHA256SUMS")
	var sums bytes.Buffer
	mirrored := map[string]any{}
	for _, platform := range slices.Sorted(maps.Keys(archives)) {
		path := FilePath(providerType, version, platform+".zip")
		name, sum := strings.TrimPrefix(path, "/files/"), fmt.Sprintf("%x", sha256.Sum256(archives[platform]))
		goos, arch, _ := strings.Cut(platform, "_")
		fmt.Fprintf(&sums, "%s  %s\n", sum, name)
		s.files[path] = archives[platform]
		mirrored[platform] = map[string]any{"url": path, "hashes": []string{"zh:" + sum}}
		s.putJSON("/v1/providers/"+provider+"/"+version+"/download/"+goos+"/"+arch, map[string]any{
			"protocols": []string{"5.0"}, "os": goos, "arch": arch, "filename": name, "download_url": path,
			"shasum": sum, "shasums_url": sumsPath, "shasums_signature_url": sumsPath + ".sig",
			"signing_keys": map[string]any{"gpg_public_keys": s.publicKeys()},
		})
	}
	s.files[sumsPath] = sums.Bytes()
	if s.Key != nil {
		s.files[sumsPath+".sig"] = Sign(s.t, s.Key, sums.Bytes(), s.Config)
	}

	s.versions[provider] = append(s.versions[provider], version)
	listed, indexed := []any{}, map[string]any{}
	for _, v := range s.versions[provider] {
		listed, indexed[v] = append(listed, map[string]any{"version": v, "protocols": []string{"5.0"}}), struct{}{}
	}
	s.putJSON("/v1/providers/"+provider+"/versions", map[string]any{"versions": listed})
	s.putJSON("/mirror/registry.terraform.io/"+provider+"/index.json", map[string]any{"versions": indexed})
	s.putJSON("/mirror/registry.terraform.io/"+provider+"/"+version+".json", map[string]any{"archives": mirrored})
}

func (s *Server) putJSON(path string, v any) {
	data, err := json.Marshal(v)
	check(s.t, err)
	s.files[path] = data
}

func (s *Server) publicKeys() []any {
	if s.Key == nil {
		return nil
	}
	var out bytes.Buffer
	w, err := armor.Encode(&out, openpgp.PublicKeyType, nil)
	check(s.t, err)
	check(s.t, s.Key.Serialize(w))
	check(s.t, w.Close())
	return []any{map[string]string{"key_id": s.Key.PrimaryKey.KeyIdString(), "ascii_armor": out.String()}}
}

// Sign returns a detached signature.
func Sign(t testing.TB, key *openpgp.Entity, document []byte, config *packet.Config) []byte {
	var signature bytes.Buffer
	check(t, openpgp.DetachSign(&signature, key, bytes.NewReader(document), config))
	return signature.Bytes()
}

// A File is an entry of an archive.
type File struct {
	Name string
	Data []byte
	Mode fs.FileMode
}

// Zip returns an archive of the files, uncompressed so that large ones are quick.
func Zip(t testing.TB, files ...File) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.Name}
		header.SetMode(f.Mode | 0o644)
		w, err := archive.CreateHeader(header)
		check(t, err)
		_, err = w.Write(f.Data)
		check(t, err)
	}
	check(t, archive.Close())
	return out.Bytes()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
