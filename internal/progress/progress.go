// Package progress shows what a long command is doing. A quick one shows nothing.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	quiet   = 700 * time.Millisecond
	refresh = 100 * time.Millisecond
)

// A Display rewrites one line on a terminal, and elsewhere prints a line for each step.
type Display struct {
	out      io.Writer
	terminal bool
	start    time.Time

	mu          sync.Mutex
	timer       *time.Timer
	step, shown string
	done, total int
	paused      bool
}

// Start returns a display on out. The caller must call [Display.Stop].
func Start(out io.Writer) *Display {
	f, ok := out.(*os.File)
	d := &Display{out: out, terminal: ok && term.IsTerminal(int(f.Fd())), start: time.Now()}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer = time.AfterFunc(quiet, d.draw)
	return d
}

// Update sets the present step. Total is 0 for one that is not counted.
func (d *Display) Update(step string, done, total int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.step, d.done, d.total = step, done, total
}

// Pause leaves the output to the caller until resume is called.
func (d *Display) Pause() (resume func()) {
	set := func(paused bool) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.paused = paused
	}
	set(true)
	return func() { set(false) }
}

func (d *Display) draw() {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.timer == nil:
		return
	case d.paused:
		d.timer.Reset(refresh)
		return
	case d.terminal && d.total > 0:
		fmt.Fprintf(d.out, "\r%s: %d of %d (%.1fs)\x1b[K", d.step, d.done, d.total, time.Since(d.start).Seconds())
	case d.terminal:
		fmt.Fprintf(d.out, "\r%s (%.1fs)\x1b[K", d.step, time.Since(d.start).Seconds())
	case d.step != d.shown:
		fmt.Fprintf(d.out, "%s...\n", d.step)
	}
	d.shown = d.step
	d.timer.Reset(refresh)
}

// Stop clears the line. It may be called again.
func (d *Display) Stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer == nil {
		return
	}
	d.timer.Stop()
	if d.timer = nil; d.terminal && d.shown != "" {
		fmt.Fprint(d.out, "\r\x1b[K")
	}
}
