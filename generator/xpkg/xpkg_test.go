package xpkg

import (
	"archive/tar"
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/ramjet-io/ramjet/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// executable returns an ELF file, dynamically linked if it has a loader, that spans several compression blocks.
func executable(machine elf.Machine, loader string, seed byte) []byte {
	const headerSize, segmentSize = 64, 56
	header := elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1, Phoff: headerSize, Phentsize: segmentSize, Phnum: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	segment := elf.Prog64{Off: headerSize + segmentSize, Filesz: uint64(len(loader))}
	if loader != "" {
		segment.Type = uint32(elf.PT_INTERP)
	}
	data := must(binary.Append(must(binary.Append(nil, binary.LittleEndian, header)), binary.LittleEndian, segment))
	noise := make([]byte, 20_000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise)
	return slices.Concat(data, []byte(loader), bytes.Repeat(noise, 120))
}

// demo returns options for a family of the given groups, each with one kind.
func demo(t *testing.T, lineEnd string, groups ...string) Options {
	dir := t.TempDir()
	d := &schema.Descriptor{
		Format: schema.DescriptorFormat, Name: "demo", Version: "1.2.0", Binary: filepath.Join(dir, "plugin"),
		Root: "demo.io", NamespacedRoot: "demo.m.io", Config: &schema.Type{Kind: schema.Object},
	}
	crd := func(plural, group string) {
		doc := "# Generated.\n---\nkind: CustomResourceDefinition\nmetadata:\n  name: " + plural + "." + group + "\n"
		write(t, filepath.Join(dir, crdDir, group+"_"+plural+".yaml"), []byte(strings.ReplaceAll(doc, "\n", lineEnd)))
	}
	crd("providerconfigs", d.Root)
	for _, group := range groups {
		kind := schema.Names{Group: group, Kind: "Thing", Plural: "things"}
		if group != "" {
			kind.Package = "provider-demo-" + group
		}
		d.Kinds = append(d.Kinds, kind)
		write(t, filepath.Join(dir, schema.DescriptorDir, kind.File()), []byte("{}"+lineEnd))
		for _, scope := range schema.Scopes() {
			crd("things", d.APIGroup(scope, group))
		}
	}
	write(t, filepath.Join(dir, schema.DescriptorDir, schema.DescriptorFile), must(json.Marshal(d)))

	opts := Options{Dir: dir, Out: filepath.Join(dir, "out"), Registry: "registry.example.com/acme"}
	for _, machine := range []elf.Machine{elf.EM_X86_64, elf.EM_AARCH64} {
		arch := machines[machine].arch
		write(t, filepath.Join(dir, arch, "LICENSE"), []byte("licence"))
		opts.Targets = append(opts.Targets, Target{
			Arch:       arch,
			Controller: write(t, filepath.Join(dir, "controller-"+arch), executable(machine, "", 1)),
			Plugin:     write(t, filepath.Join(dir, arch, "terraform-provider-demo"), executable(machine, "", 2)),
			PluginDir:  filepath.Join(dir, arch),
		})
	}
	return opts
}

func mustBuild(t *testing.T, opts Options) []*Package {
	t.Helper()
	packages, err := Build(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return packages
}

// flatten returns an image's headers and contents by path.
func flatten(img v1.Image) (map[string]*tar.Header, map[string]string) {
	headers, contents := map[string]*tar.Header{}, map[string]string{}
	archive := tar.NewReader(mutate.Extract(img))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return headers, contents
		}
		headers[strings.TrimSuffix(must(header, err).Name, "/")] = header
		if header.Typeflag == tar.TypeReg {
			contents[header.Name] = string(must(io.ReadAll(archive)))
		}
	}
}

// snapshot returns the digest of each file in dir.
func snapshot(t *testing.T, dir string) map[string]v1.Hash {
	files := map[string]v1.Hash{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], _, err = v1.SHA256(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, name)))))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func check[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var crdNames = regexp.MustCompile(`(?m)(?:things|providerconfigs)\.\S+$`)

func TestFamily(t *testing.T) {
	opts := demo(t, "\n", "ec2", "iam")
	packages := mustBuild(t, opts)
	var images []v1.Image
	for _, pkg := range packages {
		for i, file := range []string{pkg.File, filepath.Join(opts.Out, "linux_arm64", pkg.Name+".xpkg")} {
			img := must(tarball.ImageFromPath(file, nil))
			if err := validate.Image(img); err != nil {
				t.Errorf("%s: %v", file, err)
			}
			check(t, "the digest of "+file, pkg.images[i].manifest.Digest, must(img.Digest()))
			check(t, "the architecture of "+file, opts.Targets[i].Arch, must(img.ConfigFile()).Architecture)
			images = append(images, img)
		}
	}
	config, ec2, iam := images[0], images[2], images[4]
	check(t, "shared layers", must(ec2.Manifest()).Layers[:3], must(iam.Manifest()).Layers[:3])

	headers, files := flatten(ec2)
	check(t, "files", []string{
		"etc/group", "etc/nsswitch.conf", "etc/passwd", "etc/ssl/certs/ca-certificates.crt", "package.yaml", "plugin/LICENSE",
		"plugin/terraform-provider-demo", "reconcilers/ec2/zz_thing.kind.json", "reconcilers/zz_provider.json", "usr/local/bin/provider",
	}, slices.Sorted(maps.Keys(files)))
	check(t, "modes", []int64{0o1777, 0o755, 0o755}, []int64{headers["tmp"].Mode, headers["usr/local/bin/provider"].Mode, headers["plugin/terraform-provider-demo"].Mode})
	check(t, "user", "2000:2000", must(ec2.ConfigFile()).Config.User)
	check(t, "entry point", []string{
		"/usr/local/bin/provider", "run", "/", "--provider-binary=/plugin/terraform-provider-demo", "--groups=ec2", "--provider-configs=false",
	}, must(ec2.ConfigFile()).Config.Entrypoint)
	check(t, "CRDs", []string{"things.ec2.demo.io", "things.ec2.demo.m.io"}, crdNames.FindAllString(files["package.yaml"], -1))
	if !strings.Contains(files["package.yaml"], "package: registry.example.com/acme/provider-family-demo\n    version: '>=v1.2.0'") {
		t.Errorf("the member does not depend on the config package:\n%s", files["package.yaml"])
	}

	_, files = flatten(config)
	check(t, "the config package's CRDs", []string{"providerconfigs.demo.io"}, crdNames.FindAllString(files["package.yaml"], -1))
	check(t, "the config package's flags", []string{"--groups=", "--provider-configs=true"}, must(config.ConfigFile()).Config.Entrypoint[4:])
}

func TestSinglePackageWithCompiledController(t *testing.T) {
	opts := demo(t, "\n", "")
	opts.Compiled, opts.Targets = true, opts.Targets[:1]
	packages := mustBuild(t, opts)
	check(t, "packages", 1, len(packages))
	img := must(tarball.ImageFromPath(filepath.Join(opts.Out, "provider-demo.xpkg"), nil))
	check(t, "digest", packages[0].Digest, must(img.Digest()).String())
	check(t, "entry point", []string{"/usr/local/bin/provider", "--provider-binary=/plugin/terraform-provider-demo"}, must(img.ConfigFile()).Config.Entrypoint)
	_, files := flatten(img)
	check(t, "CRDs", []string{"providerconfigs.demo.io", "things.demo.io", "things.demo.m.io"}, crdNames.FindAllString(files["package.yaml"], -1))
	if strings.Contains(files["package.yaml"], "family") {
		t.Errorf("a single package names a family:\n%s", files["package.yaml"])
	}
}

func TestReproducible(t *testing.T) {
	first, second := demo(t, "\n", "ec2", "iam"), demo(t, "\r\n", "ec2", "iam")
	mustBuild(t, first)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	mustBuild(t, second)
	check(t, "another path, time, line end and number of cores", snapshot(t, first.Out), snapshot(t, second.Out))
}

func TestSharedLayersKeepTheDigests(t *testing.T) {
	opts := demo(t, "\n", "ec2")
	opts.Targets = opts.Targets[:1]
	want := mustBuild(t, opts)[1]
	full := must(os.ReadFile(want.File))
	plugin := must(os.ReadFile(filepath.Join(opts.Out, blobsDir, want.images[0].large[1].Hex)))
	check(t, "the plugin layer's offset within a block", 0, bytes.Index(full, plugin)%fileSystemBlock)

	opts.Layers = ShareLayers
	got := mustBuild(t, opts)[1]
	if bytes.Contains(must(os.ReadFile(got.File)), plugin) {
		t.Error("the file holds the plugin")
	}
	thin := must(tarball.ImageFromPath(got.File, nil))
	check(t, "digest", want.Digest, must(thin.Digest()).String())
	if err := validate.Image(must(must(layout.FromPath(opts.Out)).Image(must(thin.Digest())))); err != nil {
		t.Errorf("the layout lacks the image: %v", err)
	}
}

func TestAutoLayersShareOnlyWhenCopiesAreLarge(t *testing.T) {
	shared := []sharedLayers{{plugin: &layer{Descriptor: v1.Descriptor{Size: 300 << 20}}}}
	for count, want := range map[int]bool{1: false, 10: false, 200: true} {
		b := &build{Options: Options{Layers: AutoLayers, Progress: io.Discard}, members: make([]member, count)}
		check(t, fmt.Sprint(count, " members"), want, b.decideSharing(shared))
	}
}

func TestRebuildReplacesOnlyItsOwnFiles(t *testing.T) {
	old, fresh := demo(t, "\n", "ec2", "iam"), demo(t, "\n", "ec2")
	fresh.Version, fresh.Targets = "2.0.0", fresh.Targets[:1]
	for _, opts := range []Options{old, fresh} {
		write(t, filepath.Join(opts.Out, "mine.xpkg"), nil)
		mustBuild(t, opts)
	}
	before := snapshot(t, old.Out)
	old.Groups = []string{"iam"}
	check(t, "packages for one group", 2, len(mustBuild(t, old)))
	check(t, "after building one group again", before, snapshot(t, old.Out))

	want := snapshot(t, fresh.Out)
	fresh.Out = old.Out
	mustBuild(t, fresh)
	check(t, "after a new version", want, snapshot(t, old.Out))
}

func TestErrorsChangeNothing(t *testing.T) {
	opts := demo(t, "\n", "ec2", "iam")
	mustBuild(t, opts)
	before := snapshot(t, opts.Out)
	opts.Version = "v9.0.0"
	withPlugin := func(data []byte) func(*Options) {
		return func(o *Options) {
			o.Targets = []Target{{Arch: "amd64", Controller: o.Targets[0].Controller, Plugin: write(t, filepath.Join(t.TempDir(), "plugin"), data)}}
		}
	}
	for want, spoil := range map[string]func(*Options){
		"did you mean iam":            func(o *Options) { o.Groups = []string{"IAM"} },
		"not of the form v1.2.3":      func(o *Options) { o.Version = "latest" },
		"REGISTRY/ORGANIZATION":       func(o *Options) { o.Registry = "acme" },
		"with no scheme":              func(o *Options) { o.Registry = "https://registry.example.com/acme" },
		"holds no PEM certificate":    func(o *Options) { o.Certificates = []byte("text") },
		"run ramjet generate":         func(o *Options) { o.Dir = t.TempDir() },
		"is not a Linux executable":   withPlugin([]byte("#!/bin/sh\n")),
		"built for arm64, not amd64":  withPlugin(executable(elf.EM_AARCH64, "", 0)),
		"has no /lib/ld-unknown.so.1": withPlugin(executable(elf.EM_X86_64, "/lib/ld-unknown.so.1", 0)),
		"iam.demo.m.io_things.yaml: no such file": func(o *Options) {
			o.Dir = demo(t, "\n", "ec2", "iam").Dir
			os.Remove(filepath.Join(o.Dir, crdDir, "iam.demo.m.io_things.yaml"))
		},
	} {
		bad := opts
		spoil(&bad)
		if _, err := Build(t.Context(), bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Build(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted build gave %v", err)
	}
	check(t, "the output", before, snapshot(t, opts.Out))
}

func TestLoaderComesFromTheSysroot(t *testing.T) {
	opts := demo(t, "\n", "")
	opts.Targets, opts.Sysroot = opts.Targets[1:], t.TempDir()
	write(t, opts.Targets[0].Plugin, executable(elf.EM_AARCH64, "/lib/ld.so.1", 2))
	loader := executable(elf.EM_AARCH64, "", 3)
	write(t, filepath.Join(opts.Sysroot, "lib/real/ld-2.so"), loader)
	if err := os.Symlink("/lib/real/ld-2.so", filepath.Join(opts.Sysroot, "lib/ld.so.1")); err != nil {
		t.Fatal(err)
	}
	_, files := flatten(must(tarball.ImageFromPath(mustBuild(t, opts)[0].File, nil)))
	if files["lib/ld.so.1"] != string(loader) {
		t.Errorf("the image lacks the loader: %v", slices.Sorted(maps.Keys(files)))
	}
}

func TestPushUsesDockerCredentials(t *testing.T) {
	backend := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); r.Method != http.MethodGet && user+password != "meword" || r.URL.Path == "/v2/" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	host, docker := server.Listener.Addr().String(), t.TempDir()
	t.Setenv("DOCKER_CONFIG", docker)
	write(t, filepath.Join(docker, "config.json"), []byte("{}"))

	opts := demo(t, "\n", "ec2", "iam", "s3")
	opts.Layers = ShareLayers
	packages := mustBuild(t, opts)
	if err := Push(t.Context(), opts.Out, host+"/acme", packages, io.Discard); err == nil || !strings.Contains(err.Error(), "401") {
		t.Fatalf("a push without credentials gave %v", err)
	}
	write(t, filepath.Join(docker, "config.json"), fmt.Appendf(nil, `{"auths": {%q: {"username": "me", "password": "word"}}}`, host))
	if err := Push(t.Context(), opts.Out, host+"/acme", packages, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, pkg := range packages {
		index := must(remote.Index(must(name.NewTag(host + "/acme/" + pkg.Name + ":v1.2.0"))))
		check(t, "the digest of "+pkg.Name, pkg.Digest, must(index.Digest()).String())
		if err := validate.Index(index); err != nil {
			t.Errorf("%s: %v", pkg.Name, err)
		}
	}
}
