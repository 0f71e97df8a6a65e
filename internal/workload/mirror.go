package workload

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// savedTime is the modification time of what a mirror has saved. The kernel's clock for
// files is too coarse to tell two writes apart.
var savedTime = inputTime.Add(time.Second)

// mirror remembers the files of a paused run. That may have them open, so they are put
// back in place: with the same inode.
type mirror struct {
	slot    *slot
	stash   string // holds a link to each written file, in case it loses its name
	links   int
	entries []entry // parents first
	paths   map[string]bool
}

type entry struct {
	path string
	stamp
	data []byte // of a written file
	link string // in the stash; "" for an input as it was copied
}

func (e entry) changed() bool {
	info, err := os.Lstat(e.path)
	return err != nil || stampOf(info) != e.stamp
}

func (m *mirror) save(roots ...string) error {
	changed, layout := m.changes()
	if m.entries != nil && !layout {
		for _, e := range changed {
			if err := m.read(e); err != nil {
				return err
			}
		}
		return nil
	}
	old := map[string]entry{}
	for _, e := range m.entries {
		old[e.path] = e
	}
	if m.entries == nil {
		if err := errors.Join(os.RemoveAll(m.stash), os.Mkdir(m.stash, 0o700)); err != nil {
			return err
		}
	}
	m.entries, m.paths = nil, map[string]bool{}
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			e := old[path]
			if e.path = path; err == nil && e.changed() {
				err = m.read(&e)
			}
			m.entries, m.paths[path] = append(m.entries, e), true
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// changes returns the entries that are not as they were saved. layout says that files may
// have come, gone or moved.
func (m *mirror) changes() (changed []*entry, layout bool) {
	for i := range m.entries {
		if e := &m.entries[i]; e.changed() {
			changed, layout = append(changed, e), layout || e.mode.IsDir()
		}
	}
	return changed, layout
}

func (m *mirror) original(e *entry) string { return strings.TrimPrefix(e.path, m.slot.root()) }

func (m *mirror) read(e *entry) error {
	info, err := os.Lstat(e.path)
	if err != nil {
		return err
	}
	switch now := stampOf(info); {
	case now == m.slot.intact[m.original(e)]:
		e.stamp = now
		return nil
	case info.IsDir():
		return e.seal(savedTime)
	case e.link == "" || now.inode != e.inode:
		m.links++
		e.link = filepath.Join(m.stash, fmt.Sprint(m.links))
		if err := os.Link(e.path, e.link); err != nil {
			return err
		}
	}
	if e.stamp = stampOf(info); !info.Mode().IsRegular() {
		return nil
	}
	e.data, err = os.ReadFile(e.path)
	return errors.Join(err, e.seal(savedTime))
}

func (e *entry) seal(at time.Time) error {
	if err := os.Chtimes(e.path, at, at); err != nil {
		return err
	}
	info, err := os.Lstat(e.path)
	if err == nil {
		e.stamp = stampOf(info)
	}
	return err
}

func (m *mirror) restore() error {
	changed, _ := m.changes()
	for _, e := range changed {
		if err := m.putBack(e); err != nil {
			return fmt.Errorf("cannot undo what a faulted run did: %w", err)
		}
	}
	for _, e := range changed {
		if e.mode.IsDir() {
			if err := e.seal(savedTime); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *mirror) putBack(e *entry) error {
	info, err := os.Lstat(e.path)
	same := err == nil && stampOf(info).inode == e.inode && info.Mode().Type() == e.mode.Type()
	if !same {
		if err := forceRemove(e.path); err != nil {
			return err
		}
	}
	switch {
	case e.mode.IsDir():
		return m.emptyOut(e.path)
	case e.link == "":
		return m.putBackInput(e, same)
	case !same:
		if err := os.Link(e.link, e.path); err != nil {
			return err
		}
	}
	if !e.mode.IsRegular() {
		return nil
	}
	return errors.Join(overwrite(e.path, e.data), e.seal(savedTime))
}

// emptyOut leaves a folder only what was saved of it.
func (m *mirror) emptyOut(folder string) error {
	err := os.MkdirAll(folder, 0o700)
	children, _ := os.ReadDir(folder)
	for _, child := range children {
		path := filepath.Join(folder, child.Name())
		if !m.paths[path] {
			err = errors.Join(err, forceRemove(path))
		}
	}
	return err
}

func (m *mirror) putBackInput(e *entry, inPlace bool) error {
	original := m.original(e)
	if !inPlace {
		err := m.slot.restore(original)
		e.stamp = m.slot.intact[original]
		return err
	}
	data, err := os.ReadFile(filepath.Join(m.slot.inputs.root, original))
	return errors.Join(err, overwrite(e.path, data), e.seal(inputTime))
}

// overwrite does not empty the file first, since ext4 would then write it to the disk.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Close())
}
