// Command pack builds Ramjet's release archives. `make release` runs it from the checkout's root.
package main

import (
	"archive/tar"
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ramjet-io/ramjet/generator/xpkg"
	"github.com/ramjet-io/ramjet/internal/release"
)

func main() {
	log.SetFlags(0)
	p := &packer{built: map[string]string{}}
	flag.StringVar(&p.version, "version", "", "the version, such as v1.2.3")
	flag.StringVar(&p.out, "out", "dist", "the folder for the archives")
	platforms := flag.String("platforms", "linux_amd64,linux_arm64,darwin_amd64,darwin_arm64", "the platforms to make archives for")
	flag.Parse()
	if err := p.run(strings.Split(*platforms, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

type packer struct {
	version, out, work string
	// built holds the executables by platform.
	built map[string]string
}

// An entry is a file of an archive.
type entry struct {
	name, source string
	mode         int64
}

func (p *packer) run(platforms []string) (err error) {
	if p.version == "" || strings.ContainsAny(p.version, "/ '\"") {
		return fmt.Errorf("%q cannot be a version: give one such as VERSION=v1.2.3", p.version)
	}
	if err := os.MkdirAll(p.out, 0o755); err != nil {
		return err
	}
	if p.work, err = os.MkdirTemp(p.out, ".work"); err != nil {
		return err
	}
	defer os.RemoveAll(p.work)

	var sums []byte
	for _, platform := range platforms {
		entries, err := p.entries(platform)
		if err != nil {
			return err
		}
		folder := "ramjet_" + p.version + "_" + platform
		name := folder + ".tar.gz"
		sum, err := writeArchive(filepath.Join(p.work, name), folder, entries)
		if err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(p.work, name), filepath.Join(p.out, name)); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sum, name)
		fmt.Println(filepath.Join(p.out, name))
	}
	return os.WriteFile(filepath.Join(p.out, "ramjet_"+p.version+"_SHA256SUMS"), sums, 0o644)
}

// entries lists a platform's archive. Ramjet for Linux is also the stock
// controller, so each archive has those builds of it that it is not itself.
func (p *packer) entries(platform string) ([]entry, error) {
	ramjet, err := p.build(platform)
	if err != nil {
		return nil, err
	}
	entries := []entry{{"LICENSE", "LICENSE", 0o644}, {"ramjet", ramjet, 0o755}}
	pages, _ := filepath.Glob("*.md") // The pattern is well formed.
	for _, page := range pages {
		entries = append(entries, entry{page, page, 0o644})
	}
	for _, arch := range xpkg.Architectures() {
		controller, err := p.build("linux_" + arch)
		if err != nil {
			return nil, err
		}
		if controller != ramjet {
			entries = append(entries, entry{release.ControllerName(p.version, arch), controller, 0o755})
		}
	}
	return entries, nil
}

func (p *packer) build(platform string) (string, error) {
	if executable, ok := p.built[platform]; ok {
		return executable, nil
	}
	log.Println("Building for", platform)
	executable := filepath.Join(p.work, platform)
	goos, arch, _ := strings.Cut(platform, "_")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", executable,
		"-ldflags=-s -w -X github.com/ramjet-io/ramjet/internal/release.version="+p.version, "./cmd/ramjet")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("cannot build for %s: %w", platform, err)
	}
	p.built[platform] = executable
	return executable, nil
}

// writeArchive writes the entries under folder, without times or owners, and returns the archive's SHA-256.
func writeArchive(name, folder string, entries []entry) ([]byte, error) {
	out, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	sum := sha256.New()
	compressed := gzip.NewWriter(io.MultiWriter(out, sum))
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		data, err := os.ReadFile(e.source)
		if err != nil {
			return nil, err
		}
		if err := archive.WriteHeader(&tar.Header{Name: path.Join(folder, e.name), Size: int64(len(data)), Mode: e.mode}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(data); err != nil {
			return nil, err
		}
	}
	err = cmp.Or(archive.Close(), compressed.Close(), out.Close())
	return sum.Sum(nil), err
}
