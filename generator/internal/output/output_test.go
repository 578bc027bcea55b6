package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var (
	oldFiles = map[string]string{"a/same.go": "s", "a/changed.go": "1", "a/gone/x.go": "x", "top.yaml": "1"}
	newFiles = map[string]string{"a/same.go": "s", "a/changed.go": "2", "a/new.go": "n", "b/c/d.go": "d", "b/e.go": "e", "top.yaml": "2"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, dir string, files map[string]string) *Change {
	t.Helper()
	c, err := Begin(t.Context(), dir, false)
	must(t, err)
	for name, data := range files {
		c.Emit(name, []byte(data))
	}
	return c
}

func write(t *testing.T, dir string, files map[string]string) Plan {
	t.Helper()
	c := begin(t, dir, files)
	defer c.Close()
	p, err := c.Commit([]string{"a", "b"})
	must(t, err)
	return p
}

func check(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		got[name] = strings.TrimPrefix(string(data), header(name))
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyWhatDiffersIsWritten(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, oldFiles)
	before, err := os.Stat(filepath.Join(dir, "a/same.go"))
	must(t, err)
	want := Plan{Write: []string{"a/changed.go", "a/new.go", "b/c/d.go", "b/e.go", "top.yaml"}, Remove: []string{"a/gone/x.go"}, Files: 6}
	if diff := cmp.Diff(want, write(t, dir, newFiles)); diff != "" {
		t.Error(diff)
	}
	check(t, dir, newFiles)
	if after, err := os.Stat(filepath.Join(dir, "a/same.go")); err != nil || !os.SameFile(before, after) || exists(filepath.Join(dir, "a/gone")) {
		t.Error("an unchanged file was replaced, or an empty folder is left")
	}
}

// TestKilledAtEveryStep leaves the project as a process would that dies after each rename.
func TestKilledAtEveryStep(t *testing.T) {
	j := &journal{Remove: []string{"a/gone/x.go"}, Install: []string{"a/changed.go", "a/new.go", "b", "top.yaml"}}
	const renames = 7
	for done := -1; done <= renames; done++ {
		dir := t.TempDir()
		write(t, dir, oldFiles)
		c, want := begin(t, dir, newFiles), oldFiles
		if done >= 0 {
			must(t, j.write(dir))
			for _, m := range j.moves(dir)[:done] {
				must(t, os.Rename(m.from, m.to))
			}
			want = newFiles
		}
		must(t, c.lock.Close())
		begin(t, dir, nil).Close()
		check(t, dir, want)
	}
}

func TestFailedRenameIsUndone(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, oldFiles)
	c := begin(t, dir, newFiles)
	defer c.Close()
	// The last entry has no folder to move into.
	j := &journal{Remove: []string{"a/gone/x.go"}, Install: []string{"a/changed.go", "top.yaml", "b/c/d.go"}}
	must(t, j.write(dir))
	if err := j.commit(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("got the error %v", err)
	}
	check(t, dir, oldFiles)
}

func TestCommandsTakeTurns(t *testing.T) {
	dir := t.TempDir()
	first := begin(t, dir, oldFiles)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := Begin(ctx, dir, false); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the second command got the error %v", err)
	}
	_, err := first.Commit(nil)
	must(t, err)
	first.Close()
	check(t, dir, oldFiles)
}
