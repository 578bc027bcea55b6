package testenv

import "syscall"

// nobodyInNamespace makes a child nobody in a user namespace of its own, where
// it owns root's files and has none of root's privileges.
func nobodyInNamespace() (syscall.SysProcAttr, bool) {
	ids := []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
	return syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}, true
}
