//go:build !linux

package plugin

import (
	"os"
	"os/exec"
)

// Only Linux, where packages run, can tie a child's life to its parent's.
func tieToParent(*exec.Cmd) {}

func killGroup(p *os.Process) { _ = p.Kill() }

func privateMemory(int) int64 { return 0 }
