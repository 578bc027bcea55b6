package plugin

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// access is a set of Landlock's rights to files.
type access uint64

const (
	readFile   access = unix.LANDLOCK_ACCESS_FS_READ_FILE
	runFile           = readFile | unix.LANDLOCK_ACCESS_FS_EXECUTE
	writeFile         = readFile | unix.LANDLOCK_ACCESS_FS_WRITE_FILE
	readFolder        = readFile | unix.LANDLOCK_ACCESS_FS_READ_DIR
	runFolder         = readFolder | runFile
)

// systemFiles are what a program needs to start, resolve names and verify certificates. They hold nothing of the controller's.
var systemFiles = map[access][]string{
	runFolder:  {"/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/nix/store"},
	readFolder: {"/etc/ssl/certs", "/etc/ca-certificates", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/usr/share", "/usr/local/share/ca-certificates", "/sys/fs/cgroup"},
	readFile: {
		"/etc/ld.so.cache", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/localtime", "/etc/passwd", "/etc/group", "/dev/urandom",
		"/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/gai.conf", "/etc/nsswitch.conf", "/etc/services", "/etc/protocols",
	},
	writeFile: {"/dev/null"},
}

// rightsSince gives the rights that each version of Landlock added.
var rightsSince = map[uintptr]access{
	1: unix.LANDLOCK_ACCESS_FS_REFER - 1,
	2: unix.LANDLOCK_ACCESS_FS_REFER,
	3: unix.LANDLOCK_ACCESS_FS_TRUNCATE,
	9: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
}

// knownRights returns the rights that the kernel can withhold, which are none without Landlock.
func knownRights() (all access) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	for since, rights := range rightsSince {
		if errno == 0 && version >= since {
			all |= rights
		}
	}
	return all
}

// canSandbox reports whether the kernel can keep an isolated plugin from the controller's files.
func canSandbox() bool { return knownRights() != 0 }

// sandboxThread keeps the calling thread, and what it starts, from all files but
// a program, a scratch folder and the system's. It cannot be undone.
func sandboxThread(program, scratch string) error {
	all := knownRights()
	attr := unix.LandlockRulesetAttr{Handled_access_fs: uint64(all)}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(rules))
	for rights, paths := range systemFiles {
		for _, path := range paths {
			// No system has them all, and leaving one out only allows less.
			_ = allow(rules, path, rights)
		}
	}
	for path, rights := range map[string]access{program: runFile, scratch: all} {
		if err := allow(rules, path, rights); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allow(rules uintptr, path string, rights access) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: uint64(rights), Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
