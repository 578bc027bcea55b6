package testenv

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

// offline keeps children from probing metadata addresses and checking for updates.
var offline = []string{"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1"}

// A Process is a running program whose output is kept.
type Process struct {
	cmd    *exec.Cmd
	output *os.File
	exited chan struct{}
	err    error // Set before exited is closed.
	close  func()
}

// Start starts cmd, and keeps the output that cmd does not send elsewhere.
func Start(cmd *exec.Cmd) (*Process, error) {
	// A file, unlike a pipe, costs nothing to drain, and Wait does not wait
	// for the grandchildren that hold it open.
	output, err := os.CreateTemp("", "ramjet-output-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(output.Name())
	group, endGroup, err := startGroup()
	if err != nil {
		_ = output.Close()
		return nil, err
	}
	if cmd.Stdout == nil {
		cmd.Stdout = output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = output
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, group
	cmd.Env = append(cmd.Environ(), offline...)
	if err := cmd.Start(); err != nil {
		endGroup()
		_ = output.Close()
		return nil, fmt.Errorf("cannot start %s: %w", cmd.Path, err)
	}
	p := &Process{cmd: cmd, output: output, exited: make(chan struct{})}
	p.close = sync.OnceFunc(func() {
		endGroup()
		p.Kill()
		_ = output.Close()
	})
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// startGroup starts a process group that is killed by end, or by the death of
// this process: either one closes the pipe that the group's leader reads.
func startGroup() (id int, end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", "read -r _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return 0, nil, fmt.Errorf("cannot start a process group: %w", err)
	}
	return leader.Process.Pid, func() {
		_ = lifeline.Close()
		_ = leader.Wait()
	}, nil
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns what the process has printed so far. It is gone after Close.
func (p *Process) Output() string {
	data, _ := io.ReadAll(io.NewSectionReader(p.output, 0, math.MaxInt64))
	return string(data)
}

// Exited is closed when the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the process to end, and returns what [exec.Cmd.Wait] does.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// Kill is kill -9: it ends the process, but not its children.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Terminate sends SIGTERM and waits for the process to end.
func (p *Process) Terminate() error { return p.signal(syscall.SIGTERM) }

func (p *Process) signal(signal os.Signal) error {
	_ = p.cmd.Process.Signal(signal) // It fails only if the process has ended.
	select {
	case <-p.exited:
		return p.err
	case <-time.After(patience):
		return fmt.Errorf("%s still runs %s after the signal %q", p.cmd.Path, patience, signal)
	}
}

// Close kills the process and its children.
func (p *Process) Close() { p.close() }

// Until calls check until it returns nil. It fails, with the end of the output,
// as soon as the process ends, or after a long wait.
func (p *Process) Until(check func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return p.UntilContext(ctx, check)
}

// UntilOutput is [Process.Until] the process has printed text.
func (p *Process) UntilOutput(text string) error {
	return p.Until(func() error {
		if !strings.Contains(p.Output(), text) {
			return fmt.Errorf("it has not printed %q", text)
		}
		return nil
	})
}

// UntilContext is [Process.Until], waiting for as long as ctx lasts.
func (p *Process) UntilContext(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-p.exited:
			cancel(fmt.Errorf("the process ended (%s)", p.cmd.ProcessState))
		case <-ctx.Done():
		}
	}()
	if err := Until(ctx, check); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(p.cmd.Path), err, tail(p.Output()))
	}
	return nil
}

// A Result is what a finished command printed and cost.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
	// CPU includes the children that the command waited for.
	Wall, CPU time.Duration
	// PeakMemory is the most bytes that any one of those processes had resident.
	// On Linux it is never less than the caller's own peak so far.
	PeakMemory int64
}

// Run runs cmd to its end. If cmd fails, the result is still filled in, and the
// error holds the end of its standard error.
func Run(cmd *exec.Cmd) (Result, error) {
	var stdout strings.Builder
	cmd.Stdout = &stdout
	cmd.WaitDelay = 10 * time.Second // An orphan may hold the pipe open.
	start := time.Now()
	p, err := Start(cmd)
	if err != nil {
		return Result{ExitCode: -1}, err
	}
	defer p.Close()
	err = p.Wait()
	state := cmd.ProcessState
	result := Result{
		Wall:     time.Since(start),
		CPU:      state.UserTime() + state.SystemTime(),
		Stdout:   stdout.String(),
		Stderr:   p.Output(),
		ExitCode: state.ExitCode(),
	}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		result.PeakMemory = usage.Maxrss
		if runtime.GOOS != "darwin" {
			result.PeakMemory *= 1024
		}
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w\n%s", cmd, err, tail(result.Stderr))
	}
	return result, nil
}

func tail(output string) string {
	const limit = 16 << 10
	if len(output) <= limit {
		return output
	}
	return "..." + output[len(output)-limit:]
}
