package registry

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// A meter reports a download: in place on a terminal, and a line now and then in a log.
type meter struct {
	out         io.Writer
	name        string
	terminal    bool
	done, total int64
	next        time.Time
}

func newMeter(out io.Writer, name string) *meter {
	f, ok := out.(*os.File)
	return &meter{out: out, name: name, terminal: ok && term.IsTerminal(int(f.Fd()))}
}

// start takes the size, which is negative if unknown.
func (m *meter) start(total int64) {
	m.total = total
	m.report()
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	if time.Now().After(m.next) {
		m.report()
	}
	return len(p), nil
}

func (m *meter) report() {
	line := fmt.Sprintf("Downloading %s: %s", m.name, megabytes(m.done))
	if m.total >= 0 {
		line += " of " + megabytes(m.total)
	}
	if m.terminal {
		fmt.Fprint(m.out, "\r", line)
		m.next = time.Now().Add(100 * time.Millisecond)
		return
	}
	fmt.Fprintln(m.out, line)
	m.next = time.Now().Add(5 * time.Second)
}

func (m *meter) finish() {
	if m.terminal {
		m.report()
		fmt.Fprintln(m.out)
	}
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f MB", float64(n)/1e6) }
