// Package output writes the files of a command's result: into a folder that it alone uses,
// and none until all are on disk. It knows nothing of their content.
package output

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Folder is an output folder, locked against other commands.
type Folder struct {
	Path string // absolute, without links
	lock *os.File
	made bool // by this command
}

// Open makes or opens a folder. It refuses one that holds files and no marker, unless
// welcome says that they may be there.
func Open(out, marker string, welcome func(name string) bool) (_ *Folder, err error) {
	f := &Folder{}
	_, err = os.Stat(out)
	f.made = errors.Is(err, fs.ErrNotExist)
	if err = os.MkdirAll(out, 0o777); err == nil {
		f.Path, err = filepath.Abs(out)
	}
	if err == nil {
		f.Path, err = filepath.EvalSymlinks(f.Path)
	}
	if err == nil {
		f.lock, err = os.Open(f.Path)
	}
	if err != nil {
		return nil, fmt.Errorf("the output folder: %w; choose another with --out", err)
	}
	names, err := f.lock.Readdirnames(0)
	marked := slices.Contains(names, marker)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, pending) || welcome(name) })
	if errors.Is(unix.Flock(int(f.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		err = fmt.Errorf("another study is running in %s; wait for it, or choose another folder with --out", out)
	} else if len(names) > 0 && !marked {
		err = fmt.Errorf("%s holds %s but no %s, so it is not a study's folder; choose a new or empty one with --out", out, slices.Min(names), marker)
	}
	if err != nil {
		_ = f.lock.Close()
		return nil, err
	}
	return f, nil
}

// Close removes the folder if this command made it and left it empty.
func (f *Folder) Close() {
	if f.made {
		_ = os.Remove(f.Path)
	}
	_ = f.lock.Close()
}

// Has reports whether the folder holds a file.
func (f *Folder) Has(name string) bool {
	_, err := os.Stat(filepath.Join(f.Path, name))
	return err == nil
}

// File is a file to write; without data, one to remove.
type File struct {
	Name       string
	Data       []byte
	Executable bool
}

const pending = ".new"

// Write replaces files. None is touched until all are safely on disk.
func (f *Folder) Write(files ...File) error {
	path := func(file File) string { return filepath.Join(f.Path, file.Name) }
	for _, file := range files {
		if file.Data == nil {
			continue
		}
		defer os.Remove(path(file) + pending)
		mode := fs.FileMode(0o666)
		if file.Executable {
			mode = 0o777
		}
		err := os.MkdirAll(filepath.Dir(path(file)), 0o777)
		if err == nil {
			err = os.WriteFile(path(file)+pending, file.Data, mode)
		}
		if err != nil {
			return fmt.Errorf("cannot write the result: %w", err)
		}
	}
	for _, file := range files {
		if file.Data == nil {
			_ = os.Remove(path(file))
		} else if err := os.Rename(path(file)+pending, path(file)); err != nil {
			return err
		}
	}
	return nil
}

// JSON returns a value as result files hold it.
func JSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return text.Bytes(), err
}

// CSV returns a table.
func CSV(rows [][]string) []byte {
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // into memory
	return text.Bytes()
}

// Inert keeps a spreadsheet from taking text for a formula.
func Inert(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
