package proc

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// These tell a helper of its tree, the folder in it to work in, and that it has mounts of its own.
const treeVariable, dirVariable, mountsVariable = "PASSTUNE_TREE", "PASSTUNE_TREE_DIR", "PASSTUNE_TREE_MOUNTS"

// OpenIn starts a helper that takes many requests at once, and returns the line to it. The folder tree holds
// another machine's files, each under its absolute path. The helper sees them at those paths, over this machine's
// own, and works in dir. Without user namespaces it only works in the tree's copy of dir.
func (h *Helper) OpenIn(tree, dir string) (io.ReadWriteCloser, error) {
	env := append(slices.Clip(h.Env), treeVariable+"="+tree, dirVariable+"="+dir)
	h.Env, h.OwnMounts = append(slices.Clip(env), mountsVariable+"=1"), true
	err := h.start()
	if err != nil {
		h.Env, h.OwnMounts = env, false
		err = h.start()
	}
	return line{h.replies, h.requests}, err
}

type line struct {
	io.Reader
	io.WriteCloser
}

// End closes a helper that OpenIn has started, and says how it has ended.
func (h *Helper) End() error {
	cmd := h.cmd
	h.Close()
	return exitError(h.Role, cmd, h.stderr, false)
}

// EnterTree is the helper's side of OpenIn. apart says that the files are not at their own paths. The process
// exits when the line closes.
func EnterTree() (_ io.ReadWriteCloser, apart bool, err error) {
	tree, dir := os.Getenv(treeVariable), os.Getenv(dirVariable)
	if os.Getenv(mountsVariable) != "" {
		runtime.LockOSThread() // capabilities are a thread's, so the process starts again without them
		if overlay(tree) == nil {
			_ = os.Unsetenv(treeVariable)
		}
		if err = errors.Join(os.Unsetenv(mountsVariable), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)); err == nil {
			err = unix.Exec("/proc/self/exe", os.Args, os.Environ())
		}
		return nil, false, err
	}
	dir = filepath.Join(tree, dir)
	err = errors.Join(os.Chdir(dir), os.Setenv("PWD", dir), os.Unsetenv(treeVariable), os.Unsetenv(dirVariable))
	return line{untilClosed{}, openReplies()}, tree != "", err
}

type untilClosed struct{}

func (untilClosed) Read(p []byte) (int, error) {
	n, err := os.Stdin.Read(p)
	if err != nil {
		os.Exit(0)
	}
	return n, nil
}

// overlay gives the process a new root, which has the tree's files and all others of the old one.
func overlay(tree string) error {
	root := tree + "-root"
	err := errors.Join(os.MkdirAll(root, 0o700), unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	if err == nil {
		err = unix.Mount("tmpfs", root, "tmpfs", 0, "")
	}
	if err == nil { // or binding the scratch folder would copy the new root into itself
		err = unix.Mount("", root, "", unix.MS_UNBINDABLE, "")
	}
	if err == nil {
		err = graft(tree, "/", root)
	}
	if err == nil {
		err = errors.Join(unix.Mount("", root, "", unix.MS_PRIVATE, ""), os.Chdir(root))
	}
	if err == nil {
		err = unix.PivotRoot(".", ".")
	}
	if err == nil {
		err = unix.Unmount(".", unix.MNT_DETACH)
	}
	return err
}

// graft fills the folder at with what two others hold. Where both have a file, it is that of over.
func graft(over, under, at string) error {
	entries, err := os.ReadDir(over)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := entries[i].Name()
		from, below, to := filepath.Join(over, name), filepath.Join(under, name), filepath.Join(at, name)
		if info, missing := os.Stat(below); missing == nil && info.IsDir() && entries[i].IsDir() {
			if err = os.Mkdir(to, 0o700); err == nil {
				err = graft(from, below, to)
			}
		} else {
			err = bind(from, to, entries[i].Type())
		}
	}
	others, _ := os.ReadDir(under)
	for _, other := range others {
		if to := filepath.Join(at, other.Name()); isMissing(to) {
			_ = bind(filepath.Join(under, other.Name()), to, other.Type()) // it has gone, or is not ours to see
		}
	}
	return err
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// bind makes a file, folder or link appear at a new path.
func bind(from, at string, kind fs.FileMode) (err error) {
	switch {
	case kind&fs.ModeSymlink != 0:
		target, _ := os.Readlink(from)
		return os.Symlink(target, at)
	case kind.IsDir():
		err = os.Mkdir(at, 0o700)
	case kind.IsRegular():
		err = os.WriteFile(at, nil, 0o600)
	}
	return errors.Join(err, unix.Mount(from, at, "", unix.MS_BIND|unix.MS_REC, ""))
}
