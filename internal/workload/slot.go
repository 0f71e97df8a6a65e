package workload

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/passtune/passtune/internal/proc"
)

// inputTime is the modification time of every copied input. A file that has
// another after a run was written by it.
var inputTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// slot is a sandbox with its own copy of the inputs. The copy lies at the inputs'
// absolute paths below root, so that relative paths work, even through "..".
type slot struct {
	*proc.Sandbox
	inputs *snapshot
	intact map[string]stamp // of each copied input, as it was made
	// For the next run.
	timed     bool // with the meter and the counters
	launch    Launcher
	core      proc.Core
	allowance time.Duration // 0: only the workload's own limit
}

func (sl *slot) within(limits proc.Usage) proc.Usage {
	if sl.allowance > 0 {
		limits.Wall = min(limits.Wall, sl.allowance)
	}
	return limits
}

type stamp struct {
	inode    uint64
	modified int64
	size     int64
	mode     fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Sys().(*syscall.Stat_t).Ino, info.ModTime().UnixNano(), info.Size(), info.Mode()}
}

func (s *Set) newSlot() (*slot, error) {
	sandbox, err := proc.NewSandbox(s.scratch)
	return &slot{Sandbox: sandbox, launch: s.spec.Launch, inputs: s.inputs, intact: map[string]stamp{}}, err
}

func (sl *slot) root() string { return filepath.Join(sl.Dir, "root") }
func (sl *slot) temp() string { return filepath.Join(sl.Dir, "tmp") }

// at returns where one of the user's absolute paths lies in the slot.
func (sl *slot) at(path string) string { return filepath.Join(sl.root(), path) }

// changes returns the paths in the slot that are not inputs as they were copied,
// and the inputs that are.
func (sl *slot) changes() (changed []string, intact map[string]bool) {
	intact = map[string]bool{}
	_ = filepath.WalkDir(sl.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == sl.Dir {
			return nil // an unreadable folder was listed as changed before it was read
		}
		original, inside := strings.CutPrefix(path, sl.root())
		original = filepath.Join("/", original)
		if info, err := entry.Info(); inside && err == nil {
			if entry.IsDir() && sl.inputs.entries[original].IsDir() && info.Mode().Perm() == 0o700 || sl.intact[original] == stampOf(info) {
				intact[original] = true
				return nil
			}
		}
		if changed = append(changed, path); entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return changed, intact
}

// reset undoes what the last run did, copying again only what it touched.
func (sl *slot) reset() error {
	changed, intact := sl.changes()
	for _, path := range changed {
		if err := forceRemove(path); err != nil {
			return err
		}
	}
	for _, path := range sl.inputs.order {
		if !intact[path] {
			if err := sl.restore(path); err != nil {
				return err
			}
		}
	}
	return os.Mkdir(sl.temp(), 0o700)
}

func (sl *slot) restore(path string) error {
	mode, to := sl.inputs.entries[path], sl.at(path)
	if mode.IsDir() {
		return os.Mkdir(to, 0o700)
	}
	err := writeFile(to, mode, func(w io.Writer) error { return readFile(filepath.Join(sl.inputs.root, path), w) })
	if err = errors.Join(err, os.Chtimes(to, inputTime, inputTime)); err != nil {
		return err
	}
	info, err := os.Lstat(to)
	if err == nil {
		sl.intact[path] = stampOf(info)
	}
	return err
}

// forceRemove removes a tree even if a run has made its folders read-only.
func forceRemove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// showSurroundings adds links to all else that a run in dir would see, except
// the paths in hidden. The sandbox keeps the run from writing through them.
func (sl *slot) showSurroundings(hidden map[string]bool) {
	for _, folder := range sl.inputs.order {
		if !sl.inputs.entries[folder].IsDir() {
			continue
		}
		children, _ := os.ReadDir(folder)
		for _, child := range children {
			if path := filepath.Join(folder, child.Name()); !hidden[path] {
				_ = os.Symlink(path, sl.at(path)) // fails where there is a copy already
			}
		}
	}
}
