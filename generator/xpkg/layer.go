package xpkg

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/pgzip"

	"github.com/ramjet-io/ramjet/internal/interrupt"
)

// The compressed bytes, and so the digests, depend on these two but not on the number of cores.
const (
	compressionLevel = 4
	compressionBlock = 1 << 20
)

// A file is an entry of a layer: data, the content of source, or a folder.
type file struct {
	// path is absolute in the image.
	path   string
	data   []byte
	source string
	dir    bool
	// mode defaults to 0644.
	mode int64
	// owner defaults to root.
	owner int
}

// A layer is a compressed blob in the output folder.
type layer struct {
	v1.Descriptor
	diffID v1.Hash
}

// addLayer streams files into a blob.
func (f *folder) addLayer(ctx context.Context, files []file) (layer, error) {
	plain := sha256.New()
	blob, err := f.addBlob(types.DockerLayer, func(w io.Writer) error {
		gz, err := pgzip.NewWriterLevel(w, compressionLevel)
		if err != nil {
			return err
		}
		gz.ModTime = time.Unix(0, 0)
		if err := gz.SetConcurrency(compressionBlock, min(2*runtime.GOMAXPROCS(0), 32)); err != nil {
			return err
		}
		return cmp.Or(writeTar(ctx, io.MultiWriter(plain, gz), files), gz.Close())
	})
	return layer{Descriptor: blob, diffID: digestOf(plain)}, err
}

func digestOf(h hash.Hash) v1.Hash {
	return v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(h.Sum(nil))}
}

// writeTar writes files and the folders above them, in order of path.
func writeTar(ctx context.Context, w io.Writer, files []file) error {
	byPath := map[string]file{}
	for _, f := range files {
		for dir := path.Dir(f.path); dir != "/"; dir = path.Dir(dir) {
			if _, ok := byPath[dir]; !ok {
				byPath[dir] = file{path: dir, dir: true, mode: 0o755}
			}
		}
		byPath[f.path] = f
	}
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		if err := byPath[name].write(ctx, archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (f file) write(ctx context.Context, archive *tar.Writer) error {
	header := &tar.Header{
		Name: strings.TrimPrefix(f.path, "/"), Size: int64(len(f.data)),
		Mode: cmp.Or(f.mode, 0o644), Uid: f.owner, Gid: f.owner,
	}
	if f.dir {
		header.Name += "/"
	}
	if f.source == "" {
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err := archive.Write(f.data)
		return errors.Join(err, ctx.Err())
	}
	in, err := os.Open(f.source)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	header.Size = info.Size()
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	if _, err := io.CopyBuffer(archive, interrupt.Reader(ctx, in), make([]byte, compressionBlock)); err != nil {
		return fmt.Errorf("cannot pack %s: %w", f.source, err)
	}
	return nil
}
