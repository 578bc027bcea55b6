package testenv_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

// archive packs files that each hold their own base name.
func archive(t *testing.T, name string, files ...string) []byte {
	tree := fstest.MapFS{}
	for _, file := range files {
		tree[file] = &fstest.MapFile{Data: []byte(path.Base(file)), Mode: 0o644}
	}
	var out bytes.Buffer
	var err error
	if strings.HasSuffix(name, ".zip") {
		w := zip.NewWriter(&out)
		err = errors.Join(w.AddFS(tree), w.Close())
	} else {
		for _, file := range files {
			for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
				tree[dir] = &fstest.MapFile{Mode: os.ModeDir | 0o755}
			}
		}
		compressed := gzip.NewWriter(&out)
		w := tar.NewWriter(compressed)
		err = errors.Join(w.AddFS(tree), w.Close(), compressed.Close())
	}
	return testenv.Must(out.Bytes(), err)(t)
}

// releases is a copy, in miniature, of the makers' download sites.
func releases(t *testing.T) fstest.MapFS {
	underscored, dashed := runtime.GOOS+"_"+runtime.GOARCH, runtime.GOOS+"-"+runtime.GOARCH
	site := fstest.MapFS{}
	add := func(prefix, name, sums string, files ...string) {
		data := archive(t, name, files...)
		site[prefix+name] = &fstest.MapFile{Data: data}
		site[prefix+sums] = &fstest.MapFile{Data: fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(data), path.Base(prefix+name))}
	}
	add("releases.hashicorp.com/terraform-provider-random/3.9.0/terraform-provider-random_3.9.0_",
		underscored+".zip", "SHA256SUMS", "LICENSE.txt", "terraform-provider-random_v3.9.0_x5")
	add("github.com/Mastercard/terraform-provider-restapi/releases/download/v3.0.0/terraform-provider-restapi_3.0.0_",
		underscored+".zip", "SHA256SUMS", "README.md", "terraform-provider-restapi_v3.0.0")
	add("github.com/opentofu/opentofu/releases/download/v1.11.5/tofu_1.11.5_", underscored+".zip", "SHA256SUMS", "LICENSE", "tofu")
	add("github.com/golangci/golangci-lint/releases/download/v2.12.2/golangci-lint-2.12.2-",
		dashed+".tar.gz", "checksums.txt", "golangci-lint-2.12.2-"+dashed+"/golangci-lint")

	name := "envtest-v1.34.1-" + dashed + ".tar.gz"
	envtest := archive(t, name, "controller-tools/envtest/etcd", "controller-tools/envtest/kube-apiserver", "controller-tools/envtest/kubectl")
	site["github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.1/"+name] = &fstest.MapFile{Data: envtest}
	site["raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml"] = &fstest.MapFile{
		Data: fmt.Appendf(nil, "releases:\n  v1.34.1:\n    %s:\n      hash: %x\n", name, sha512.Sum512(envtest)),
	}
	return site
}

func fetchParts(t *testing.T, site fstest.MapFS, names ...string) error {
	server := httptest.NewServer(http.FileServerFS(site))
	defer server.Close()
	cmd := exec.Command(filepath.Join(testenv.Must(testenv.Root())(t), "scripts", "parts"), names...)
	cmd.Env = append(os.Environ(), "RAMJET_PARTS_FROM=releases", "RAMJET_PARTS_MIRROR="+server.URL, "no_proxy=127.0.0.1")
	_, err := testenv.Run(cmd)
	return err
}

func TestPartsComeFromTheMakersReleases(t *testing.T) {
	t.Setenv("RAMJET_PARTS", filepath.Join(t.TempDir(), "with space"))
	names := []string{"demo", "lint", "tofu", "terraform-provider-restapi"}
	if err := fetchParts(t, releases(t), names...); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		testenv.Must(testenv.Provider("random"))(t):  "terraform-provider-random_v3.9.0_x5",
		testenv.Must(testenv.Provider("restapi"))(t): "terraform-provider-restapi_v3.0.0",
	}
	for _, name := range []string{"etcd", "kube-apiserver", "kubectl", "tofu", "golangci-lint"} {
		want[testenv.Must(testenv.Part(name))(t)] = name
	}
	for file, content := range want {
		if got := string(testenv.Must(os.ReadFile(file))(t)); got != content {
			t.Errorf("%s holds %q, want %q", file, got, content)
		}
	}
	if err := fetchParts(t, fstest.MapFS{}, names...); err != nil {
		t.Errorf("a second run downloads again: %v", err)
	}
}

func TestPartsRefuseABadDownload(t *testing.T) {
	t.Setenv("RAMJET_PARTS", t.TempDir())
	tampered := releases(t)
	for name, file := range tampered {
		if strings.HasSuffix(name, ".zip") {
			file.Data = archive(t, name, "tofu", "extra")
		}
	}
	for want, site := range map[string]fstest.MapFS{"the checksum of": tampered, "cannot download": {}} {
		if err := fetchParts(t, site, "tofu"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error is %v, want %q in it", err, want)
		}
		if _, err := testenv.Part("tofu"); err == nil {
			t.Error("tofu is installed all the same")
		}
	}
}
