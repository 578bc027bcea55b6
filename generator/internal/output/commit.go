package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// A change is staged whole in StagingDir, and the journal is written last.
// Until it exists the project is untouched. Once it does, the renames that
// follow are finished by this process, undone by it on an error, or finished
// by the next one after a kill.
const (
	// StagingDir is the folder of a project in which changes are prepared.
	StagingDir = ".ramjet-staging"

	journalFile = StagingDir + "/journal.json"
	newDir      = StagingDir + "/new"
	oldDir      = StagingDir + "/old"
)

// A journal lists the paths to remove, and the files and new folders to move in from newDir.
type journal struct {
	Remove  []string `json:"remove"`
	Install []string `json:"install"`
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

func (j *journal) write(dir string) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, oldDir), 0o755); err != nil {
		return err
	}
	file := filepath.Join(dir, journalFile)
	if err := os.WriteFile(file+".tmp", data, 0o644); err != nil {
		return err
	}
	return os.Rename(file+".tmp", file)
}

// A move is one rename within the project.
type move struct{ from, to string }

// moves returns the renames that are still to do.
func (j *journal) moves(dir string) []move {
	var moves []move
	setAside := func(name string, i int) {
		if file := filepath.Join(dir, name); exists(file) {
			moves = append(moves, move{file, filepath.Join(dir, oldDir, fmt.Sprint(i))})
		}
	}
	for i, name := range j.Remove {
		setAside(name, i)
	}
	for i, name := range j.Install {
		if staged := filepath.Join(dir, newDir, name); exists(staged) {
			setAside(name, len(j.Remove)+i)
			moves = append(moves, move{staged, filepath.Join(dir, name)})
		}
	}
	return moves
}

func (j *journal) commit(dir string) error {
	moves := j.moves(dir)
	for i, m := range moves {
		if err := os.Rename(m.from, m.to); err != nil {
			return errors.Join(err, undo(dir, moves[:i]))
		}
	}
	for _, name := range j.Remove {
		// Removing a folder fails unless it is empty, which ends the climb.
		for name = path.Dir(name); name != "." && removeFolder(filepath.Join(dir, name)); {
			name = path.Dir(name)
		}
	}
	return discardStaging(dir)
}

func removeFolder(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && os.Remove(dir) == nil
}

func undo(dir string, done []move) error {
	for _, m := range slices.Backward(done) {
		if err := os.Rename(m.to, m.from); err != nil {
			return fmt.Errorf("cannot undo the change, so the next ramjet command will finish it: %w", err)
		}
	}
	return discardStaging(dir)
}

// discardStaging removes the journal first, so that what is left is never replayed.
func discardStaging(dir string) error {
	if err := os.Remove(filepath.Join(dir, journalFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, StagingDir))
}

// finishInterrupted completes or discards the change of a process that was killed.
func finishInterrupted(dir string) error {
	if !exists(filepath.Join(dir, StagingDir)) {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(dir, journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return discardStaging(dir)
	}
	if err != nil {
		return err
	}
	var j journal
	err = json.Unmarshal(data, &j)
	if err != nil || slices.ContainsFunc(slices.Concat(j.Remove, j.Install), func(name string) bool { return !filepath.IsLocal(name) }) {
		return fmt.Errorf("%s is damaged: delete its folder and run ramjet generate", filepath.Join(dir, journalFile))
	}
	// Unlike the process that staged it, this one cannot undo it all, so an error leaves the journal.
	for _, m := range j.moves(dir) {
		if err := os.Rename(m.from, m.to); err != nil {
			return fmt.Errorf("cannot finish an interrupted change: %w", err)
		}
	}
	return j.commit(dir)
}
