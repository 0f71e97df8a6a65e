package study

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/store"
)

// The files of the output folder, beside those that rebuild.sh makes.
const (
	RecipeFile     = "recipe.toml"
	ScriptFile     = "rebuild.sh"
	ResultFile     = "result.json"
	PatchFile      = "loops.patch"
	FrontFolder    = "front"
	recordFile     = "study.db"
	failuresFolder = "failures"
)

// folder is the output folder, locked against other studies.
type folder struct {
	path     string // absolute, without links
	lock     *os.File
	store    *store.Store
	made     bool // by this command
	wasEmpty bool // of studies
}

func openFolder(out string) (_ *folder, err error) {
	f := &folder{}
	_, err = os.Stat(out)
	f.made = errors.Is(err, fs.ErrNotExist)
	if err = os.MkdirAll(out, 0o777); err == nil {
		f.path, err = filepath.Abs(out)
	}
	if err == nil {
		f.path, err = filepath.EvalSymlinks(f.path)
	}
	if err == nil {
		f.lock, err = os.Open(f.path)
	}
	if err != nil {
		return nil, fmt.Errorf("the output folder: %w; choose another with --out", err)
	}
	defer func() {
		if err != nil {
			_ = f.lock.Close()
		}
	}()
	if errors.Is(unix.Flock(int(f.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return nil, fmt.Errorf("another study is running in %s; wait for it, or choose another folder with --out", out)
	}
	names, err := f.lock.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, campaign.Writes) // one out in passtune.toml serves both commands
	if len(names) > 0 && !slices.Contains(names, recordFile) {
		return nil, fmt.Errorf("%s holds %s but no %s, so it is not a study's folder; choose a new or empty one with --out", out, slices.Min(names), recordFile)
	}
	if f.store, err = store.Open(filepath.Join(f.path, recordFile)); err != nil {
		return nil, err
	}
	f.wasEmpty, err = f.store.Empty()
	return f, err
}

// close leaves nothing behind if no study got under way.
func (f *folder) close() error {
	defer f.lock.Close()
	empty, _ := f.store.Empty()
	err := f.store.Close()
	if empty && !f.has(ResultFile) { // without the record, the next command would refuse the folder
		_ = os.Remove(filepath.Join(f.path, recordFile))
		if f.made {
			_ = os.Remove(f.path)
		}
	}
	return err
}

func (f *folder) has(name string) bool {
	_, err := os.Stat(filepath.Join(f.path, name))
	return err == nil
}

// file is a file to write; without data, one to remove.
type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// write replaces files. None is touched until all are safely on disk.
func (f *folder) write(files ...file) error {
	path := func(file file) string { return filepath.Join(f.path, file.name) }
	const pending = ".new"
	for _, file := range files {
		if file.data == nil {
			continue
		}
		defer os.Remove(path(file) + pending)
		err := os.MkdirAll(filepath.Dir(path(file)), 0o777)
		if err == nil {
			err = os.WriteFile(path(file)+pending, file.data, file.mode)
		}
		if err != nil {
			return fmt.Errorf("cannot write the result: %w", err)
		}
	}
	for _, file := range files {
		if file.data == nil {
			_ = os.Remove(path(file))
		} else if err := os.Rename(path(file)+pending, path(file)); err != nil {
			return err
		}
	}
	return nil
}
