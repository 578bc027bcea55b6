package registry

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/ramjet-io/ramjet/internal/interrupt"
)

const (
	maxArchiveFiles = 10_000
	// maxPackageSize bounds an archive and what it unpacks to.
	maxPackageSize = 8 << 30
)

// unzip unpacks an archive into the new folder dir. It checks every entry before it writes any.
func unzip(ctx context.Context, archive, dir string) error {
	r, err := zip.OpenReader(archive)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	defer r.Close()
	r.RegisterDecompressor(zip.Deflate, flate.NewReader)
	if err := checkEntries(r.File); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for _, f := range r.File {
		if f.Mode().IsDir() {
			continue
		}
		if err := extract(ctx, f, filepath.Join(dir, f.Name)); err != nil {
			return fmt.Errorf("cannot unpack %q: %w", f.Name, err)
		}
	}
	return nil
}

func checkEntries(files []*zip.File) error {
	if len(files) > maxArchiveFiles {
		return fmt.Errorf("it has more than %d files", maxArchiveFiles)
	}
	room := uint64(maxPackageSize)
	for _, f := range files {
		switch {
		case !filepath.IsLocal(f.Name) || strings.Contains(f.Name, `\`):
			return fmt.Errorf("the path %q escapes the archive", f.Name)
		case !f.Mode().IsRegular() && !f.Mode().IsDir():
			return fmt.Errorf("%q is a link or a device, which could lead out of the archive", f.Name)
		case f.UncompressedSize64 > room: // The reader fails a file that outgrows its stated size.
			return fmt.Errorf("it unpacks to more than %d GiB", maxPackageSize>>30)
		}
		room -= f.UncompressedSize64
	}
	return nil
}

func extract(ctx context.Context, f *zip.File, path string) error {
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	// Archives made on Windows have no execute bits.
	if f.Mode()&0o111 != 0 || strings.HasPrefix(f.Name, "terraform-provider-") {
		mode = 0o755
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, interrupt.Reader(ctx, in))
	if err == nil {
		err = out.Sync()
	}
	return errors.Join(err, out.Close())
}
