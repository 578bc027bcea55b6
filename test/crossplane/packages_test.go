package crossplane

import (
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xpkg"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xpkg/parser"
	pkgmeta "github.com/crossplane/crossplane/apis/v2/pkg/meta/v1"
	pkg "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

var providers = flag.String("providers", "postgresql,vault", "the providers to package, from the real parts")

// A member is a line of what ramjet package prints.
type member struct{ name, digest, file, tag string }

func TestPackages(t *testing.T) {
	t.Setenv("RAMJET_CACHE_DIR", t.TempDir())
	t.Setenv("RAMJET_MIRROR", filepath.Join(setting(t, "RAMJET_PARTS"), "plugins"))
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	for provider := range strings.SplitSeq(*providers, ",") {
		t.Run(provider, func(t *testing.T) {
			dir, registry := filepath.Join(t.TempDir(), "project"), newRegistry(t)
			ramjet(t, "init", dir, "--provider", "hashicorp/"+provider)
			ramjet(t, "generate", dir)
			var members []member
			for line := range strings.Lines(ramjet(t, "package", dir, "--out", t.TempDir(), "--version", "v1.0.0", "--push", registry.host+"/acme")) {
				fields := strings.Fields(line)
				name, _, _ := strings.Cut(fields[0], ":")
				members = append(members, member{name: name, digest: fields[1], file: fields[2], tag: registry.host + "/acme/" + fields[0]})
			}
			t.Logf("%d packages", len(members))
			t.Run("lint", func(t *testing.T) { lintAll(t, dir, members) })
			t.Run("pull", func(t *testing.T) { pullAll(t, registry, members) })
			t.Run("extract", func(t *testing.T) { extract(t, members[len(members)-1]) })
			t.Run("validate", func(t *testing.T) { validateExamples(t, dir, members) })
			if len(members) == 1 {
				t.Run("push with the CLI", func(t *testing.T) { pushWithCLI(t, members[0]) })
			}
		})
	}
}

// lint reads an image as Crossplane's package manager does.
func lint(t *testing.T, img v1.Image) (*pkgmeta.Provider, []string) {
	t.Helper()
	stream := must(xpkg.ExtractPackageYAML(img))(t)
	parsed := must(parser.New(must(xpkg.BuildMetaScheme())(t), must(xpkg.BuildObjectScheme())(t)).Parse(t.Context(), stream))(t)
	if err := xpkg.NewProviderLinter().Lint(parsed); err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, object := range parsed.GetObjects() {
		crd := object.(*extv1.CustomResourceDefinition)
		files = append(files, crd.Spec.Group+"_"+crd.Spec.Names.Plural+".yaml")
	}
	return parsed.GetMeta()[0].(*pkgmeta.Provider), files
}

func lintAll(t *testing.T, dir string, members []member) {
	var packed, generated []string
	for i, m := range members {
		meta, crds := lint(t, must(tarball.ImageFromPath(m.file, nil))(t))
		packed = append(packed, crds...)
		if meta.Name != m.name || !pkgmeta.CapabilitiesContainFuzzyMatch(meta.GetCapabilities(), pkgmeta.ProviderCapabilitySafeStart) {
			t.Errorf("%s has the name %s and the capabilities %v", m.name, meta.Name, meta.GetCapabilities())
		}
		if family := meta.Labels[pkg.LabelProviderFamily]; len(members) > 1 && family != members[0].name {
			t.Errorf("%s is in the family %q", m.name, family)
		}
		var want, got []string
		if i > 0 {
			want = []string{strings.Replace(members[0].tag, ":v1.0.0", " >=v1.0.0", 1)}
		}
		for _, dependency := range meta.GetDependencies() {
			got = append(got, *dependency.Package+" "+dependency.Version)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the dependencies of %s:\n%s", m.name, diff)
		}
	}
	for _, entry := range must(os.ReadDir(filepath.Join(dir, "package", "crds")))(t) {
		generated = append(generated, entry.Name())
	}
	slices.Sort(packed)
	if diff := cmp.Diff(generated, packed); diff != "" {
		t.Errorf("each CRD must be in exactly one package:\n%s", diff)
	}
	t.Logf("%d CRDs", len(packed))
}

func pullAll(t *testing.T, registry *registry, members []member) {
	var pulled v1.Image
	for _, m := range members {
		pulled = must(crane.Pull(m.tag))(t)
		local := must(tarball.ImageFromPath(m.file, nil))(t)
		for what, img := range map[string]v1.Image{"pulled image": pulled, "file": local} {
			if got := must(img.Digest())(t).String(); got != m.digest {
				t.Errorf("%s: the %s has the digest %s, not %s", m.name, what, got, m.digest)
			}
		}
		if err := validate.Image(pulled, validate.Fast); err != nil {
			t.Errorf("%s: %v", m.name, err)
		}
	}
	lint(t, pulled)
	for _, layer := range must(pulled.Layers())(t) {
		digest := must(layer.Digest())(t)
		content := must(layer.Compressed())(t)
		if got, _, err := v1.SHA256(content); err != nil || got != digest {
			t.Errorf("the layer %s came back as %s (%v)", digest, got, err)
		}
		content.Close()
		if n := registry.uploadsOf(digest.String()); n != 1 {
			t.Errorf("the layer %s was uploaded %d times", digest, n)
		}
	}
}

func extract(t *testing.T, m member) {
	out := filepath.Join(t.TempDir(), "out.gz")
	must(crossplane("xpkg", "extract", "--from-xpkg", m.file, "-o", out))(t)
	f := must(os.Open(out))(t)
	defer f.Close()
	if stream := must(io.ReadAll(must(gzip.NewReader(f))(t)))(t); !strings.Contains(string(stream), "name: "+m.name+"\n") {
		t.Errorf("the CLI extracted:\n%.500s", stream)
	}
}

func pushWithCLI(t *testing.T, m member) {
	tag := newRegistry(t).host + "/acme/copy:v1.0.0"
	must(crossplane("xpkg", "push", "-f", m.file, tag))(t)
	if got := must(crane.Digest(tag))(t); got != m.digest {
		t.Errorf("the CLI pushed %s, not %s", got, m.digest)
	}
}

// validateExamples has the CLI pull the packages and check the generated examples against them.
func validateExamples(t *testing.T, dir string, members []member) {
	var manifests []byte
	for _, m := range members {
		manifests = fmt.Appendf(manifests, "---\napiVersion: pkg.crossplane.io/v1\nkind: Provider\nmetadata:\n  name: %s\nspec:\n  package: %s\n", m.name, m.tag)
	}
	extensions := filepath.Join(t.TempDir(), "providers.yaml")
	if err := os.WriteFile(extensions, manifests, 0o644); err != nil {
		t.Fatal(err)
	}
	// With no image named, the CLI does not fetch Crossplane's own schemas from the internet.
	out, err := crossplane("validate", "--crossplane-image=", "--cache-dir", t.TempDir(), "--error-on-missing-schemas", "--skip-success-results",
		extensions, filepath.Join(dir, "examples"))
	summary := out[max(0, strings.LastIndex(out, "Total ")):]
	if err != nil || strings.HasPrefix(summary, "Total 0 ") {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Log(summary)
}
