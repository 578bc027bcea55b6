package xpkg

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	extension = ".xpkg"
	blobsDir  = "blobs/sha256"
	indexFile = "index.json"
	workDir   = ".ramjet-work"

	// Annotations of the layout's entries.
	refAnnotation      = "org.opencontainers.image.ref.name"
	providerAnnotation = "ramjet.io/provider"
	packageAnnotation  = "ramjet.io/package"
)

func archDir(arch string) string { return "linux_" + arch }

// A folder is the output: an OCI image layout with .xpkg files beside it. New
// files wait in a work folder until all are written.
type folder struct {
	dir, work string
	index     v1.IndexManifest
	lock      *flock.Flock
}

func openFolder(dir string) (*folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	f := &folder{dir: dir, work: filepath.Join(dir, workDir), lock: flock.New(dir, flock.SetFlag(os.O_RDONLY))}
	// A file system without locks is no reason to fail.
	if locked, err := f.lock.TryLock(); err == nil && !locked {
		return nil, fmt.Errorf("another ramjet package is writing to %s", dir)
	}
	err := cmp.Or(f.readIndex(), os.RemoveAll(f.work), os.MkdirAll(filepath.Join(f.work, blobsDir), 0o755))
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) readIndex() error {
	path := filepath.Join(f.dir, indexFile)
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		f.index = v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
		return nil
	}
	if err == nil && (json.Unmarshal(data, &f.index) != nil || f.index.SchemaVersion != 2) {
		return fmt.Errorf("%s is not an OCI index and would be overwritten: choose another output folder", path)
	}
	return err
}

func (f *folder) close() {
	_ = os.RemoveAll(f.work)
	_ = f.lock.Unlock()
}

// addBlob stores what write produces under its digest.
func (f *folder) addBlob(mediaType types.MediaType, write func(io.Writer) error) (v1.Descriptor, error) {
	out, err := os.CreateTemp(f.work, "blob")
	if err != nil {
		return v1.Descriptor{}, err
	}
	sum := sha256.New()
	err = write(io.MultiWriter(out, sum))
	size, seekErr := out.Seek(0, io.SeekCurrent)
	if err := cmp.Or(err, seekErr, out.Chmod(0o644), out.Close()); err != nil {
		return v1.Descriptor{}, err
	}
	blob := v1.Descriptor{MediaType: mediaType, Size: size, Digest: digestOf(sum)}
	return blob, os.Rename(out.Name(), filepath.Join(f.work, blobsDir, blob.Digest.Hex))
}

func (f *folder) addJSON(mediaType types.MediaType, doc any) (v1.Descriptor, error) {
	data, err := json.Marshal(doc)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return f.addBlob(mediaType, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// commit moves the new files into place. They replace the earlier builds of
// the same members or, if all is set, of the whole provider.
func (f *folder) commit(provider string, packages []*Package, all bool) error {
	var replaced []v1.Descriptor
	kept := slices.DeleteFunc(slices.Clone(f.index.Manifests), func(old v1.Descriptor) bool {
		rebuilt := slices.ContainsFunc(packages, func(p *Package) bool { return p.Name == old.Annotations[packageAnnotation] })
		if rebuilt || all && old.Annotations[providerAnnotation] == provider {
			replaced = append(replaced, old)
			return true
		}
		return false
	})
	for _, pkg := range packages {
		entry := pkg.top
		entry.Annotations = map[string]string{refAnnotation: pkg.Name + ":" + pkg.Version, providerAnnotation: provider, packageAnnotation: pkg.Name}
		kept = append(kept, entry)
	}
	slices.SortStableFunc(kept, func(a, b v1.Descriptor) int {
		return cmp.Compare(a.Annotations[refAnnotation], b.Annotations[refAnnotation])
	})
	f.index.Manifests = kept
	index, err := json.MarshalIndent(f.index, "", "  ")
	if err != nil {
		return err
	}
	err = cmp.Or(
		os.WriteFile(filepath.Join(f.work, indexFile), append(index, '\n'), 0o644),
		os.WriteFile(filepath.Join(f.work, "oci-layout"), []byte(`{"imageLayoutVersion": "1.0.0"}`+"\n"), 0o644))
	if err != nil {
		return err
	}
	moved, err := f.moveIn()
	if err != nil {
		return err
	}
	f.sweep(replaced, moved)
	return nil
}

// moveIn empties the work folder. The blobs go first, so that no file refers to one that is missing.
func (f *folder) moveIn() (map[string]bool, error) {
	moved := map[string]bool{}
	for _, root := range []string{blobsDir, "."} {
		err := fs.WalkDir(os.DirFS(f.work), root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir():
				return os.MkdirAll(filepath.Join(f.dir, name), 0o755)
			}
			moved[name] = true
			return os.Rename(filepath.Join(f.work, name), filepath.Join(f.dir, name))
		})
		if err != nil {
			return nil, err
		}
	}
	return moved, nil
}

// sweep removes what only the replaced entries used. Whatever it cannot remove is harmless.
func (f *folder) sweep(replaced []v1.Descriptor, fresh map[string]bool) {
	for _, old := range replaced {
		name := filepath.Base(old.Annotations[packageAnnotation]) + extension
		files := []string{name}
		for _, arch := range Architectures() {
			files = append(files, filepath.Join(archDir(arch), name))
		}
		for _, file := range files {
			if !fresh[file] {
				_ = os.Remove(filepath.Join(f.dir, file))
			}
		}
	}
	used, unused := map[v1.Hash]bool{}, map[v1.Hash]bool{}
	if len(replaced) == 0 || !f.reach(f.index.Manifests, used) {
		return
	}
	f.reach(replaced, unused)
	for digest := range unused {
		if !used[digest] {
			_ = os.Remove(filepath.Join(f.dir, blobsDir, digest.Hex))
		}
	}
}

// reach adds the blobs that roots lead to, and reports whether it could follow them all.
func (f *folder) reach(roots []v1.Descriptor, blobs map[v1.Hash]bool) bool {
	for _, root := range roots {
		if blobs[root.Digest] || root.Digest.Hex == "" {
			continue
		}
		blobs[root.Digest] = true
		if !root.MediaType.IsIndex() && !root.MediaType.IsImage() {
			continue
		}
		var doc struct {
			Manifests, Layers []v1.Descriptor
			Config            v1.Descriptor
		}
		data, err := os.ReadFile(filepath.Join(f.dir, blobsDir, root.Digest.Hex))
		if err != nil || json.Unmarshal(data, &doc) != nil || !f.reach(append(slices.Concat(doc.Manifests, doc.Layers), doc.Config), blobs) {
			return false
		}
	}
	return true
}
