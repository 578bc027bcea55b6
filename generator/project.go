package generator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ramjet-io/ramjet/generator/internal/config"
	"github.com/ramjet-io/ramjet/generator/internal/lock"
	"github.com/ramjet-io/ramjet/generator/internal/output"
	"github.com/ramjet-io/ramjet/internal/text"
)

// Open returns the request for the release that the project in dir has locked.
func Open(ctx context.Context, dir string) (Request, error) {
	if err := output.Settle(ctx, dir); err != nil {
		return Request{}, err
	}
	_, c, err := readConfig(dir)
	if err != nil {
		return Request{}, err
	}
	req := Request{Dir: dir, Provider: c.Provider}
	data, err := readLock(dir)
	if data != nil {
		req.Locked, err = lock.DecodeProvider(data)
	}
	return req, err
}

// IsProject reports whether dir has a config or a lock.
func IsProject(dir string) bool {
	return slices.ContainsFunc([]string{config.File, lock.File}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// Path returns the file that a path in the config stands for.
func (r Request) Path(setting string) string { return resolve(r.Dir, setting) }

func resolve(dir, setting string) string {
	if filepath.IsAbs(setting) {
		return setting
	}
	return filepath.Join(dir, filepath.FromSlash(setting))
}

// ConfigPath returns a file as the config of the project in dir should name
// it: relative if it is within the project, so that the project can move.
func ConfigPath(dir, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if file, err = filepath.Abs(file); err != nil {
		return "", err
	}
	if within, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(within) {
		return filepath.ToSlash(within), nil
	}
	return file, nil
}

func errNoProject(dir string) error {
	return fmt.Errorf("%s does not exist: start a project with ramjet init", filepath.Join(dir, config.File))
}

func readConfig(dir string) ([]byte, *config.Config, error) {
	data, err := text.ReadFile(filepath.Join(dir, config.File), config.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		err = errNoProject(dir)
	}
	if err != nil {
		return nil, nil, err
	}
	c, err := config.Parse(data)
	return data, c, err
}

// readLock returns nil if there is no lock.
func readLock(dir string) ([]byte, error) {
	data, err := text.ReadFile(filepath.Join(dir, lock.File), lock.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
