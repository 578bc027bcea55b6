package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

const (
	// holdCommand runs the tour in the background process that up starts.
	holdCommand = "hold"
	// The background process locks this file and writes its id there, so an id
	// left by a crash is never taken for a live one.
	lockFile = "pid"
	lastLine = "Stop it with `make demo-down`."
)

func playground() (string, error) {
	root, err := testenv.Root()
	return filepath.Join(root, ".demo"), err
}

// up relays the background process's tour, and leaves once it is over.
func up(ctx context.Context) error {
	if err := down(); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, holdCommand)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		fmt.Println(lines.Text())
		if lines.Text() == lastLine {
			// Returning would cancel ctx, which ends the background process.
			os.Exit(0)
		}
	}
	return cmd.Wait()
}

func hold(ctx context.Context) error {
	dir, err := playground()
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	lock, err := os.Create(filepath.Join(dir, lockFile))
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := fmt.Fprint(lock, os.Getpid()); err != nil {
		return err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return show(ctx, dir, os.Stdout, func(t *tour) error {
		kubeconfig := filepath.Join(dir, "kubeconfig")
		if err := os.Symlink(t.cluster.Kubeconfig, kubeconfig); err != nil {
			return err
		}
		t.heading("Your turn")
		t.printf("export KUBECONFIG=%s\nalias kubectl=%s\n", shellQuote(kubeconfig), shellQuote(shellQuote(t.kubectlPath)))
		t.printf("kubectl get managed --all-namespaces\n\nThe provider, its examples and the controller's log are in %s.\n%s\n", dir, lastLine)
		<-ctx.Done()
		return nil
	})
}

func shellQuote(text string) string {
	if !strings.ContainsAny(text, " \t\n\"'`$&|;<>()[]{}*?!#~\\") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// down stops the background process, if there is one, and removes its folder.
func down() error {
	dir, err := playground()
	if err != nil {
		return err
	}
	if err := stopHolder(filepath.Join(dir, lockFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot stop the running demo: %w", err)
	}
	return os.RemoveAll(dir)
}

func stopHolder(path string) error {
	lock, err := os.Open(path)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(content))
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		return err
	}
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
}
