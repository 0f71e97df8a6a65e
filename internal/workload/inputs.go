package workload

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
)

// Limits on what is copied for the workloads.
const (
	maxInputBytes = 16 << 30
	maxInputFiles = 200_000
)

// snapshot is a copy of the inputs as they were when the study began.
type snapshot struct {
	root    string                 // holds each input under its absolute path
	entries map[string]fs.FileMode // by absolute path, with every folder above them
	order   []string               // parents first
	inPlace []string               // those that are only hashed
	bytes   int64
	hash    memo.Key
	exclude string
	only    []string
}

// takeSnapshot copies the given inputs and the relative paths that commands name.
// Absolute paths are read where they are, so they are only hashed.
func takeSnapshot(scratch *proc.Scratch, dir, exclude string, spec Spec, commands, outputs []string) (*snapshot, error) {
	root, err := scratch.Sub("inputs")
	if err != nil {
		return nil, err
	}
	s := &snapshot{root: root, entries: map[string]fs.FileMode{"/": fs.ModeDir}, exclude: exclude, only: spec.Only}
	for _, input := range spec.Inputs {
		if _, err := os.Stat(input); err != nil {
			return nil, fmt.Errorf("--input: %w", err)
		}
		if !filepath.IsAbs(input) {
			input = filepath.Join(dir, input)
		}
		if err := s.add(input, nil); err != nil {
			return nil, err
		}
	}
	folders := []string{dir}
	for _, output := range outputs {
		folders = append(folders, filepath.Dir(output))
	}
	for _, command := range commands {
		for _, word := range namedPaths(command, dir) {
			s.hash = s.hash.With(strings.TrimPrefix(word, dir)) // it may come from a variable
			if err := s.addNamed(dir, word); err != nil {
				return nil, err
			}
			if !filepath.IsAbs(word) { // it may be a file that the workload is to write
				folders = append(folders, filepath.Dir(filepath.Join(dir, word)))
			}
		}
	}
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			if err := s.addFolder(folder); err != nil {
				return nil, err
			}
		}
	}
	s.order = slices.Sorted(maps.Keys(s.entries))
	return s, nil
}

func (s *snapshot) addNamed(dir, word string) error {
	if !filepath.IsAbs(word) {
		return s.add(filepath.Join(dir, word), nil)
	}
	if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || strings.HasPrefix(word, "/dev/") {
		return nil // not a file, so there is nothing to hash
	}
	s.inPlace = append(s.inPlace, word)
	return s.hashInto(io.Discard, word)
}

func (s *snapshot) addFolder(path string) error {
	for folder := path; s.entries[folder] == 0; folder = filepath.Dir(folder) {
		s.entries[folder] = fs.ModeDir
	}
	return os.MkdirAll(filepath.Join(s.root, path), 0o700)
}

// add copies a file or a folder, following links. above holds the folders being
// copied, to stop at a link back to one of them.
func (s *snapshot) add(path string, above []fs.FileInfo) error {
	info, err := os.Stat(path)
	_, listed := slices.BinarySearch(s.only, path)
	if err != nil || s.only != nil && !listed || path == s.exclude || path == filepath.Dir(s.root) ||
		slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return nil // a word that is no path, or a link that leads nowhere
	}
	if len(s.entries) > maxInputFiles || s.bytes+info.Size() > maxInputBytes {
		return fmt.Errorf("the workloads' inputs pass %d files or %d GiB at %s.\nName large inputs by absolute path, and they are read where they are",
			maxInputFiles, maxInputBytes>>30, path)
	}
	if !info.IsDir() {
		if _, copied := s.entries[path]; copied || !info.Mode().IsRegular() {
			return nil
		}
		return s.addFile(path, info)
	}
	if err := s.addFolder(path); err != nil {
		return err
	}
	children, err := os.ReadDir(path)
	for _, child := range children {
		if err == nil {
			err = s.add(filepath.Join(path, child.Name()), append(above, info))
		}
	}
	return err
}

func (s *snapshot) addFile(path string, info fs.FileInfo) error {
	if err := s.addFolder(filepath.Dir(path)); err != nil {
		return err
	}
	s.entries[path] = info.Mode().Perm() | 0o400
	s.bytes += info.Size()
	return writeFile(filepath.Join(s.root, path), 0o600, func(to io.Writer) error { return s.hashInto(to, path) })
}

// hashInto adds a file's content to the snapshot's hash as it copies it.
func (s *snapshot) hashInto(to io.Writer, path string) error {
	hash := xxh3.New()
	if err := readFile(path, io.MultiWriter(to, hash)); err != nil {
		return fmt.Errorf("an input of the workloads: %w", err)
	}
	s.hash = s.hash.With(filepath.Base(path), memo.Key(hash.Sum128().Bytes()).String())
	return nil
}

func readFile(path string, to io.Writer) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

func writeFile(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	// A process forked meanwhile would hold the file open for writing, and an
	// input that is a program could then not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(fill(to), to.Close())
}
