package output

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// A Change gathers the files that a project should have. Each that differs is
// staged at once, so memory does not grow with the output. It is safe for concurrent use.
type Change struct {
	ctx    context.Context
	dir    string
	dryRun bool
	lock   *os.File

	mu      sync.Mutex
	wanted  map[string]bool
	written []string
	foreign []string
	// present says which folders of the project exist, and staged which have been made in newDir.
	present, staged map[string]bool
	err             error
}

// A Plan is how a project differs from the files that it should have.
type Plan struct {
	// Write and Remove are sorted paths.
	Write, Remove []string
	// Files counts all that the project should have.
	Files int
}

// Begin waits until no other command is changing the project in dir, and
// settles any change that was interrupted. The caller must call [Change.Close].
func Begin(ctx context.Context, dir string, dryRun bool) (*Change, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err = lock(ctx, f); err == nil {
		err = finishInterrupted(dir)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Change{
		ctx: ctx, dir: dir, dryRun: dryRun, lock: f,
		wanted: map[string]bool{}, present: map[string]bool{".": true}, staged: map[string]bool{},
	}, nil
}

// Settle finishes a change that was killed half-way, for commands that only read the project.
func Settle(ctx context.Context, dir string) error {
	if !exists(filepath.Join(dir, journalFile)) {
		return nil
	}
	c, err := Begin(ctx, dir, true)
	if err == nil {
		c.Close()
	}
	return err
}

// Close drops whatever has not been committed.
func (c *Change) Close() {
	if !exists(filepath.Join(c.dir, journalFile)) {
		_ = discardStaging(c.dir) // The next command tries again.
	}
	_ = c.lock.Close()
}

// Has reports whether any of the project's files matches a pattern.
func (c *Change) Has(pattern string) bool {
	matches, _ := fs.Glob(os.DirFS(c.dir), pattern)
	return len(matches) > 0
}

// Err returns the first error of [Change.Add].
func (c *Change) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Emit adds a [Generated] file.
func (c *Change) Emit(name string, data []byte) { c.Add(name, Generated, data) }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Add says what a file should hold, and does not keep data. A generated file
// gets the header that marks it as such. [Change.Commit] returns any error.
func (c *Change) Add(name string, role Role, data []byte) {
	want := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(want)
	if want.Reset(); role == Generated || role == Replaceable {
		want.WriteString(header(name))
	}
	want.Write(data)

	state, err := outdated, error(nil)
	if c.hasFolder(path.Dir(name)) {
		state, err = inspect(filepath.Join(c.dir, name), name, role, want.Bytes())
	}
	if state == outdated && !c.dryRun {
		err = c.stage(name, role, want.Bytes())
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wanted[name] {
		err = fmt.Errorf("two generated files would be %s: give a kind or group another name", name)
	}
	c.wanted[name], c.err = true, cmp.Or(c.err, err)
	switch state {
	case outdated:
		c.written = append(c.written, name)
	case usurped:
		c.foreign = append(c.foreign, name)
	case current:
	}
}

func (c *Change) hasFolder(dir string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.present[dir]; !known {
		c.present[dir] = exists(filepath.Join(c.dir, dir))
	}
	return c.present[dir]
}

func (c *Change) stage(name string, role Role, data []byte) error {
	if err := c.stageFolder(path.Dir(name)); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if role == Edited {
		if info, err := os.Stat(filepath.Join(c.dir, name)); err == nil {
			mode = info.Mode().Perm()
		}
	}
	return os.WriteFile(filepath.Join(c.dir, newDir, name), data, mode)
}

func (c *Change) stageFolder(dir string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.staged[dir] {
		return nil
	}
	c.staged[dir] = true
	return os.MkdirAll(filepath.Join(c.dir, newDir, dir), 0o755)
}

// Commit makes the change, unless it is a dry run, and removes the generated
// files in the given folders that were not added. Cancelling the context stops
// it only while the project is untouched.
func (c *Change) Commit(folders []string) (Plan, error) {
	if c.err != nil {
		return Plan{}, c.err
	}
	if len(c.foreign) > 0 {
		return Plan{}, foreignError(c.dir, c.foreign)
	}
	p := Plan{Write: slices.Sorted(slices.Values(c.written)), Files: len(c.wanted)}
	for _, folder := range folders {
		stale, err := c.findStale(folder)
		if err != nil {
			return Plan{}, err
		}
		p.Remove = append(p.Remove, stale...)
	}
	slices.Sort(p.Remove)
	if err := context.Cause(c.ctx); err != nil || c.dryRun || len(p.Write)+len(p.Remove) == 0 {
		return p, err
	}

	j := &journal{Remove: p.Remove}
	for _, name := range p.Write {
		// A folder that is new moves in with one rename.
		for !c.hasFolder(path.Dir(name)) {
			name = path.Dir(name)
		}
		j.Install = append(j.Install, name)
	}
	j.Install = slices.Compact(j.Install)
	if err := j.write(c.dir); err != nil {
		return Plan{}, err
	}
	return p, j.commit(c.dir)
}

func foreignError(dir string, names []string) error {
	first, more := filepath.Join(dir, slices.Min(names)), ""
	if len(names) > 1 {
		more = fmt.Sprintf(", and so are %d more", len(names)-1)
	}
	return fmt.Errorf("%s is in the place of a generated file and was not written by ramjet%s: move or delete it", first, more)
}

type state int

const (
	current state = iota
	outdated
	usurped
)

func inspect(file, name string, role Role, want []byte) (state, error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return outdated, nil
	}
	if err != nil {
		return current, err
	}
	defer f.Close()
	if role == Seed {
		return current, nil
	}
	buf := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buf)
	buf.Reset()
	// Twice the size leaves room for CRLF line ends.
	if _, err := buf.ReadFrom(io.LimitReader(f, int64(2*len(want)+len(name)+headSize))); err != nil {
		return current, err
	}
	switch have := buf.Bytes(); {
	case bytes.Equal(have, want) || bytes.Equal(bytes.ReplaceAll(have, []byte("\r\n"), []byte("\n")), want):
		return current, nil
	case role == Edited || isGenerated(name, have):
		return outdated, nil
	case role == Replaceable:
		return current, nil
	default:
		return usurped, nil
	}
}

func (c *Change) findStale(folder string) (stale []string, err error) {
	err = fs.WalkDir(os.DirFS(c.dir), folder, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || c.wanted[name] || !entry.Type().IsRegular() {
			return err
		}
		f, err := os.Open(filepath.Join(c.dir, name))
		if err != nil {
			return nil // The generator's files can be read, so this is the user's.
		}
		defer f.Close()
		head, err := io.ReadAll(io.LimitReader(f, int64(len(name)+headSize)))
		if isGenerated(name, head) {
			stale = append(stale, name)
		}
		return err
	})
	return stale, err
}
