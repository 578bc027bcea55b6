//go:build !linux

package testenv

import "syscall"

func nobodyInNamespace() (syscall.SysProcAttr, bool) { return syscall.SysProcAttr{}, false }
