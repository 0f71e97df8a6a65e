package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const tmp = "/tmp"

// withOwnMounts has a process start in new user and mount namespaces, as the same user.
func withOwnMounts(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags, attributes.AmbientCaps = unix.CLONE_NEWUSER|unix.CLONE_NEWNS, []uintptr{unix.CAP_SYS_ADMIN}
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
}

// ownTmp is a runner's own /tmp. It lists what shows through from the real one.
type ownTmp map[string]bool

// mountTmp puts an empty folder over /tmp, in which the real one's files can still be read.
// The folder writable stays so. The process must have its own mounts.
func mountTmp(writable string) (ownTmp, error) {
	shared, err := os.Open(tmp)
	if err != nil {
		return nil, err
	}
	defer shared.Close()
	under := func(name string) string { return fmt.Sprintf("/proc/self/fd/%d/%s", shared.Fd(), name) }
	entries, err := shared.ReadDir(0)
	if err = errors.Join(err, unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")); err == nil {
		err = unix.Mount("tmpfs", tmp, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "size=1g")
	}
	shown := ownTmp{}
	for i := 0; i < len(entries) && err == nil; i++ {
		shown[entries[i].Name()] = true
		err = show(under(entries[i].Name()), filepath.Join(tmp, entries[i].Name()), entries[i].Type())
	}
	if inside, ok := strings.CutPrefix(writable, tmp+"/"); ok && err == nil {
		err = unix.Mount(under(inside), writable, "", unix.MS_BIND, "")
	}
	return shown, err
}

// show makes a file readable at a new path. One that has gone, or is not ours to see, is left out.
func show(from, at string, kind os.FileMode) error {
	if bind(from, at, kind) != nil || kind&os.ModeSymlink != 0 {
		return nil
	}
	return unix.MountSetattr(unix.AT_FDCWD, at, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// empty removes what a run has left.
func (shown ownTmp) empty() {
	entries, _ := os.ReadDir(tmp)
	for _, entry := range entries {
		if !shown[entry.Name()] {
			_ = os.RemoveAll(filepath.Join(tmp, entry.Name()))
		}
	}
}
