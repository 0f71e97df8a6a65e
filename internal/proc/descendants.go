package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Descendants lists the processes below pid. One that forks meanwhile may have
// children that are missed.
func Descendants(pid int) []int {
	var found []int
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(field); err == nil {
				found = append(append(found, child), Descendants(child)...)
			}
		}
	}
	return found
}

// killDescendants returns when this process, a subreaper, has no child left.
func killDescendants() {
	for {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
		if errors.Is(err, unix.ECHILD) {
			return
		}
		if pid == 0 {
			for _, pid := range Descendants(os.Getpid()) {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
			time.Sleep(time.Millisecond)
		}
	}
}

// usageNow measures this process's descendants and their folder.
func usageNow(dir string) Usage {
	processes := Descendants(os.Getpid())
	u := Usage{Processes: len(processes), Disk: diskUsage(dir)}
	for _, pid := range processes {
		u.Memory += resident(pid)
	}
	return u
}

// resident returns the bytes of memory, other than mapped files, that pid holds.
func resident(pid int) int64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, pages, shared int64
	_, _ = fmt.Sscan(string(text), &size, &pages, &shared)
	return (pages - shared) * int64(os.Getpagesize())
}

// diskUsage counts a block for each entry too, so that empty files add up.
func diskUsage(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += 4096 + info.Size()
			}
		}
		return nil
	})
	return bytes
}
