package registry

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Smaller files are hashed in about the time it takes to look them up.
	rememberFrom = 1 << 20
	// A file that changed this recently could change again without new times.
	settleTime = 2 * time.Second
)

// A stamp identifies one state of a file. It has the change time, which
// programs cannot set back, beside the modification time.
type stamp struct {
	file    string
	state   string
	changed time.Time
	size    int64
}

func stampOf(f *os.File) (stamp, error) {
	var st unix.Stat_t
	if err := unix.Fstat(int(f.Fd()), &st); err != nil {
		return stamp{}, &os.PathError{Op: "stat", Path: f.Name(), Err: err}
	}
	if st.Mode&unix.S_IFMT != unix.S_IFREG {
		return stamp{}, fmt.Errorf("%s is not a regular file", f.Name())
	}
	return stamp{
		file:    fmt.Sprintf("%d-%d", st.Dev, st.Ino),
		state:   fmt.Sprintf("%d %d %d ", st.Size, st.Mtim.Nano(), st.Ctim.Nano()),
		changed: time.Unix(st.Ctim.Unix()),
		size:    st.Size,
	}, nil
}

// fileSum returns a file's SHA-256 in hexadecimal. It remembers the sums of
// large files for as long as they are untouched, since a plugin can exceed a gigabyte.
func (c *cache) fileSum(path string) (string, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for ever.
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	before, err := stampOf(f)
	if err != nil {
		return "", err
	}
	note := filepath.Join(c.root, "sums", before.file)
	if data, err := os.ReadFile(note); err == nil {
		if sum, ok := strings.CutPrefix(string(data), before.state); ok && len(sum) == 2*sha256.Size {
			return sum, nil
		}
	}
	settled := time.Since(before.changed) >= c.settleTime

	hash := sha256.New()
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{f}, make([]byte, 256<<10)); err != nil {
		return "", err
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	// A note that is lost, or cut short, only costs the time to hash again.
	if settled && before.size >= rememberFrom && os.MkdirAll(filepath.Dir(note), 0o755) == nil {
		_ = os.WriteFile(note, []byte(before.state+sum), 0o644)
	}
	return sum, nil
}
