package proc

import (
	"os"
	"path/filepath"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	fileWrites = ll.AccessFSWriteFile | ll.AccessFSTruncate
	allWrites  = fileWrites | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeChar |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo |
		ll.AccessFSMakeBlock | ll.AccessFSMakeSym | ll.AccessFSRefer
)

// Confines reports whether the kernel can keep a Sandbox's commands from writing
// outside it. That takes Landlock's second version (Linux 5.19): under the first,
// programs could not move files between their own folders.
func Confines() bool {
	version, err := ll.LandlockGetABIVersion()
	return err == nil && version >= 2
}

// ScopesSignals reports whether the kernel can keep them from signalling processes
// outside it (Linux 6.12).
func ScopesSignals() bool {
	version, err := ll.LandlockGetABIVersion()
	return err == nil && version >= 6
}

// confineThread restricts the calling thread, and so the processes that it
// starts, for good. The runner's other threads stay outside, where those
// processes cannot signal them.
func confineThread(writable, patterns []string) error {
	if !Confines() {
		return nil
	}
	devices := []string{"/dev/null", "/dev/zero", "/dev/full"}
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		devices = append(devices, found...)
	}
	config := landlock.Config{HandledAccessFS: allWrites, Scoped: ll.ScopeSignal}
	rules, flags, err := config.BestEffort().NewRulesetFD(
		landlock.PathAccess(allWrites, writable...),
		landlock.PathAccess(fileWrites, devices...).IgnoreIfMissing(),
	)
	if err != nil {
		return err
	}
	defer unix.Close(rules)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	return os.NewSyscallError("landlock_restrict_self", ll.LandlockRestrictSelf(rules, flags))
}
