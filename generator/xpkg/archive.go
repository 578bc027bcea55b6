package xpkg

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	tarBlock = 512
	// fileSystemBlock is the alignment at which XFS and Btrfs share blocks in place of copying them.
	fileSystemBlock = 4096
)

// addArchive writes an image as an .xpkg file, which has the format of docker
// save. Its entries have the paths that the blobs have in the output folder,
// so those that share leaves out are found beside it.
//
// It does not use tarball.Write, which drops the layers' annotations and copies through memory.
func (f *folder) addArchive(ctx context.Context, name string, img *image, share bool) error {
	name = filepath.Join(f.work, name)
	if err := cmp.Or(ctx.Err(), os.MkdirAll(filepath.Dir(name), 0o755)); err != nil {
		return err
	}
	out, err := os.Create(name)
	if err != nil {
		return err
	}
	return cmp.Or(f.writeArchive(&archive{out: out}, img, share), out.Close())
}

func (f *folder) writeArchive(a *archive, img *image, share bool) error {
	entry := func(blob v1.Descriptor) string { return path.Join(blobsDir, blob.Digest.Hex) }
	manifest := tarball.Descriptor{Config: entry(img.config), LayerSources: map[v1.Hash]v1.Descriptor{}}
	blobs := []v1.Descriptor{img.config}
	for _, l := range img.layers {
		manifest.Layers, manifest.LayerSources[l.diffID] = append(manifest.Layers, entry(l.Descriptor)), l.Descriptor
		if !share || !slices.Contains(img.large, l.Digest) {
			blobs = append(blobs, l.Descriptor)
		}
	}
	data, err := json.Marshal(tarball.Manifest{manifest})
	if err != nil {
		return err
	}
	a.add("manifest.json", data)
	for _, blob := range blobs {
		if slices.Contains(img.large, blob.Digest) {
			a.align(blob.Digest.Hex)
		}
		a.addFile(entry(blob), filepath.Join(f.work, entry(blob)), blob.Size)
	}
	a.write(make([]byte, 2*tarBlock))
	return a.err
}

// An archive writes a tar file whose entries the kernel copies. It stops at the first error.
type archive struct {
	out    *os.File
	offset int64
	err    error
}

func (a *archive) write(data []byte) {
	if a.err == nil {
		_, a.err = a.out.Write(data)
		a.offset += int64(len(data))
	}
}

func (a *archive) header(name string, size int64) {
	if a.err == nil {
		// A header of this format with so short a name is always one block.
		a.err = tar.NewWriter(a.out).WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o644, Format: tar.FormatUSTAR})
		a.offset += tarBlock
	}
}

func (a *archive) endEntry() { a.write(make([]byte, -a.offset&(tarBlock-1))) }

func (a *archive) add(name string, data []byte) {
	a.header(name, int64(len(data)))
	a.write(data)
	a.endEntry()
}

// align adds a filler, after which the next entry's content begins at a block of the file system.
func (a *archive) align(id string) {
	a.add("padding/"+id, make([]byte, -(a.offset+2*tarBlock)&(fileSystemBlock-1)))
}

func (a *archive) addFile(name, source string, size int64) {
	if a.header(name, size); a.err != nil {
		return
	}
	in, err := os.Open(source)
	if a.err = err; err != nil {
		return
	}
	defer in.Close()
	_, a.err = io.CopyN(a.out, in, size)
	a.offset += size
	a.endEntry()
}
