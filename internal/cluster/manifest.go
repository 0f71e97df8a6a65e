package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/passtune/passtune/internal/parallel"
)

// manifest is a program. Its hash is the program's name.
type manifest struct {
	Dir         string // where its commands run
	Files       []file
	Description json.RawMessage
}

type file struct {
	Path string // absolute
	content
}

type content struct {
	Hash string `json:",omitempty"` // none for a folder
	Mode fs.FileMode
	Time int64 `json:",omitempty"` // which __DATE__ shows
}

// transfers is how many files travel at once.
const transfers = 8

func (m *manifest) each(ctx context.Context, f func(context.Context, *file) error) error {
	return parallel.For(ctx, transfers, len(m.Files), func(ctx context.Context, i int) error { return f(ctx, &m.Files[i]) })
}

func newManifest(ctx context.Context, dir string, paths []string, description []byte) (*manifest, error) {
	m := &manifest{Dir: dir, Description: description}
	for _, path := range paths {
		m.Files = append(m.Files, file{Path: path})
	}
	return m, m.each(ctx, func(_ context.Context, f *file) error {
		from, err := os.Open(f.Path)
		if err != nil {
			return err
		}
		defer from.Close()
		info, err := from.Stat()
		if err == nil && !info.IsDir() {
			f.Mode, f.Time = info.Mode().Perm()|0o400, info.ModTime().Unix()
			f.Hash, err = hashOf(from)
		}
		return err
	})
}

// errChanged ends a command, since no retry helps.
var errChanged = errors.New("has changed since the command began, so the workers cannot have it")

// upload stores a program's files, and then the program.
func (l *Link) upload(ctx context.Context, m *manifest) (hash string, err error) {
	first := map[string]*file{}
	for i, f := range m.Files {
		first[f.Hash] = &m.Files[i]
	}
	err = m.each(ctx, func(ctx context.Context, f *file) error {
		if f.Hash == "" || first[f.Hash] != f {
			return nil
		}
		from := &unchanged{file: f}
		defer from.close()
		return l.put(ctx, f.Hash, from)
	})
	text, encoding := json.Marshal(m)
	if err = errors.Join(err, encoding); err != nil {
		return "", err
	}
	return l.putBytes(ctx, text)
}

// unchanged reads a file if it still has its hash, so that nothing else is ever stored under that.
type unchanged struct {
	*file
	open *os.File
}

func (u *unchanged) Read(p []byte) (_ int, err error) {
	if u.open == nil {
		var hash string
		if u.open, err = os.Open(u.Path); err == nil {
			hash, _ = hashOf(u.open)
			_, err = u.open.Seek(0, io.SeekStart)
		}
		if err != nil || hash != u.Hash {
			return 0, fmt.Errorf("%s %w", u.Path, errChanged)
		}
	}
	return u.open.Read(p)
}

func (u *unchanged) close() {
	if u.open != nil {
		_ = u.open.Close()
	}
}

// download puts a program's files in a folder, each under its absolute path. find returns another copy of
// a file, or "".
func (l *Link) download(ctx context.Context, m *manifest, folder string, find func(content) string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Join(".", m.Dir), 0o700); err != nil {
		return err
	}
	return m.each(ctx, func(ctx context.Context, f *file) error {
		name := filepath.Join(".", f.Path)
		if f.Hash == "" {
			return root.MkdirAll(name, 0o700)
		} else if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		} else if twin := find(f.content); twin != "" && filepath.IsLocal(name) && os.Link(twin, filepath.Join(folder, name)) == nil {
			return nil
		}
		to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.Mode.Perm())
		if err != nil {
			return err
		}
		at := time.Unix(f.Time, 0)
		return errors.Join(l.get(ctx, f.Hash, to), to.Close(), root.Chtimes(name, at, at))
	})
}
