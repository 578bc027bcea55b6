package testenv

import (
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// Usage is what a process and its descendants use.
type Usage struct {
	// CPU is the time used so far, in steps of 10 ms, also by children that have ended.
	CPU time.Duration
	// Memory is the bytes resident now. On Linux, a page that several processes
	// share is divided among them (PSS).
	Memory int64
	// PIDs are the live processes, the parent first.
	PIDs []int
}

// Usage measures the process and its descendants.
func (p *Process) Usage() (Usage, error) { return UsageOf(p.PID()) }

// UsageOf measures any process and its descendants.
func UsageOf(pid int) (Usage, error) {
	list := listWithPS
	if runtime.GOOS == "linux" {
		list = listWithProcfs
	}
	all, err := list()
	if err != nil {
		return Usage{}, fmt.Errorf("cannot list processes: %w", err)
	}
	var queue []processEntry
	children := map[int][]processEntry{}
	for _, entry := range all {
		children[entry.parent] = append(children[entry.parent], entry)
		if entry.pid == pid {
			queue = append(queue, entry)
		}
	}
	if len(queue) == 0 {
		return Usage{}, fmt.Errorf("process %d has ended", pid)
	}
	var usage Usage
	for ; len(queue) > 0; queue = queue[1:] {
		entry := queue[0]
		usage.CPU += entry.cpu
		usage.Memory += entry.memory()
		usage.PIDs = append(usage.PIDs, entry.pid)
		queue = append(queue, children[entry.pid]...)
	}
	return usage, nil
}

type processEntry struct {
	pid, parent int
	cpu         time.Duration
	memory      func() int64 // Costly on Linux, so asked only of the processes that count.
}

func listWithProcfs() ([]processEntry, error) {
	const tick = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports.
	procs, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	var entries []processEntry
	for _, proc := range procs {
		stat, err := proc.Stat()
		if err != nil {
			continue // It has just ended.
		}
		ticks := int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
		entries = append(entries, processEntry{stat.PID, stat.PPID, time.Duration(ticks) * tick, func() int64 {
			rollup, _ := proc.ProcSMapsRollup()
			return int64(rollup.Pss)
		}})
	}
	return entries, nil
}

// listWithPS reads the ps of macOS, whose times are "minutes:seconds.hundredths".
func listWithPS() ([]processEntry, error) {
	out, err := exec.Command("ps", "-A", "-S", "-o", "pid=,ppid=,rss=,time=").Output()
	if err != nil {
		return nil, err
	}
	var entries []processEntry
	for line := range strings.Lines(string(out)) {
		var entry processEntry
		var kilobytes int64
		var clock string
		if _, err := fmt.Sscan(line, &entry.pid, &entry.parent, &kilobytes, &clock); err != nil {
			return nil, fmt.Errorf("line %q: %w", line, err)
		}
		for part := range strings.SplitSeq(clock, ":") {
			value, err := strconv.ParseFloat(part, 64)
			if err != nil {
				return nil, fmt.Errorf("line %q: %w", line, err)
			}
			entry.cpu = entry.cpu*60 + time.Duration(value*float64(time.Second))
		}
		entry.memory = func() int64 { return kilobytes << 10 }
		entries = append(entries, entry)
	}
	return entries, nil
}
