package registry

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNetworkMirror(t *testing.T) {
	s := demoServer(t)
	want, _, err := resolve(t, newClient(t, s, Options{}), "acme/demo")
	must(t, err)
	mirrored := func() *Client { return newClient(t, s, Options{Mirror: "https://mirror.example.com/mirror"}) }

	got, _, err := resolve(t, mirrored(), "acme/demo")
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the mirror gives another lock than the registry:\n%s", diff)
	}
	_, _, err = resolve(t, mirrored(), "registry.opentofu.org/acme/demo")
	wantError(t, err, "not found")

	const listing = "/mirror/registry.terraform.io/acme/demo/1.2.0.json"
	s.Handle(listing, serve(fmt.Appendf(nil, `{"archives": {%q: {"url": %q, "hashes": [%q]}}}`, here, archivePath, want.Hashes[here][0])))
	_, _, err = resolve(t, mirrored(), "acme/demo")
	must(t, err)
	s.Handle(archivePath, serve(demoArchive(t, "evil")))
	_, _, err = resolve(t, mirrored(), "acme/demo")
	wantError(t, err, "not the one that was listed")

	s.Handle(listing, serve(fmt.Appendf(nil, `{"archives": {%q: {"url": %q}}}`, here, archivePath)))
	if _, err := mirrored().Install(t.Context(), want, here); !errors.Is(err, ErrLockMismatch) {
		t.Errorf("a mirror without hashes gave %v, want a mismatch", err)
	}
}

func TestMirrorAddresses(t *testing.T) {
	for mirror, want := range map[string]string{
		"http://mirror.example.com":          "only https",
		"s3://bucket":                        "only https",
		"https://me:word@mirror.example.com": "TF_TOKEN_mirror_example_com",
		"https://":                           "not a valid URL",
	} {
		_, err := New(Options{Mirror: mirror, CacheDir: t.TempDir()})
		wantError(t, err, want)
	}
}

func TestFolderMirror(t *testing.T) {
	mirror := t.TempDir()
	packed := filepath.Join(mirror, "registry.opentofu.org/acme/demo")
	write(t, filepath.Join(packed, "terraform-provider-demo_1.2.0_"+here+".zip"), demoArchive(t, "plugin"))
	write(t, filepath.Join(packed, "terraform-provider-demo_1.2.0_"+elsewhere+".zip"), demoArchive(t, "other"))
	write(t, filepath.Join(packed, "index.json"), []byte("{}"))
	unpacked := filepath.Join(mirror, "registry.terraform.io/acme/demo/1.10.0")
	write(t, filepath.Join(unpacked, here, plugin), []byte("newer"))
	write(t, filepath.Join(unpacked, elsewhere, plugin), []byte("newer other"))
	c := newClient(t, nil, Options{Mirror: mirror})

	want, _, err := resolve(t, newClient(t, demoServer(t), Options{}), "acme/demo")
	must(t, err)
	got, pkg, err := resolve(t, c, "acme/demo@< 1.10")
	must(t, err)
	wantPlugin(t, pkg, "plugin")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the packed mirror gives another lock than the registry:\n%s", diff)
	}

	release, pkg, err := resolve(t, c, "acme/demo")
	must(t, err)
	wantPlugin(t, pkg, "newer")
	pkg, err = c.Install(t.Context(), release, elsewhere)
	must(t, err)
	wantPlugin(t, pkg, "newer other")

	// An unpacked package is used where it lies, and checked every time.
	write(t, filepath.Join(unpacked, here, "extra"), nil)
	if _, err := c.Install(t.Context(), release, here); !errors.Is(err, ErrLockMismatch) {
		t.Errorf("a changed package gave %v, want a mismatch", err)
	}
	_, _, err = resolve(t, c, "acme/absent")
	wantError(t, err, "no package under registry.opentofu.org/acme/absent or registry.terraform.io/acme/absent")
	_, _, err = resolve(t, newClient(t, nil, Options{Mirror: filepath.Join(mirror, "typo")}), "acme/demo")
	wantError(t, err, "no such file")
}
