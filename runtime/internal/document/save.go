package document

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// The permissions of files with and without secrets.
const (
	Private fs.FileMode = 0o600
	Public  fs.FileMode = 0o644
)

// Print writes parts one after another.
func Print(w io.Writer, parts ...[]byte) error {
	buffered := bufio.NewWriterSize(w, 1<<16)
	for _, part := range parts {
		// Flush reports the first failure.
		_, _ = buffered.Write(part)
	}
	return buffered.Flush()
}

// Save replaces a file in one step, so that it is never half-written, nor more readable than mode says.
func Save(path string, mode fs.FileMode, parts ...[]byte) error {
	if err := save(path, mode, parts); err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func save(path string, mode fs.FileMode, parts [][]byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A pipe or a device is written to, not replaced.
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(Print(f, parts...), f.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(Print(f, parts...), f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
