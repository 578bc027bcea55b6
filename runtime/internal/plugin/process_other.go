//go:build !linux

package plugin

import (
	"errors"
	"os"
	"os/exec"
)

// Only Linux, where packages run, can tie a child's life to its parent's.
func tieToParent(*exec.Cmd) {}

func killGroup(p *os.Process) { _ = p.Kill() }

func privateMemory(int) int64 { return 0 }

// canSandbox reports whether the kernel can keep an isolated plugin from the controller's files.
func canSandbox() bool { return false }

func sandboxThread(_, _ string) error { return errors.ErrUnsupported }
