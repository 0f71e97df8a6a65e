package project

import (
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
)

// NamedFiles returns the absolute paths of the files that the arguments of a command in dir name: as a whole, as
// an option's value, or as a library.
func NamedFiles(args []string, dir string) (paths []string) {
	for _, arg := range args {
		_, value, _ := strings.Cut(arg, "=")
		script, _, _ := strings.Cut(value, ":")
		words := []string{arg, value, script}
		if list, forLinker := strings.CutPrefix(arg, "-Wl,"); forLinker {
			paths = append(paths, NamedFiles(strings.Split(list, ","), dir)...)
		} else if name, isLibrary := strings.CutPrefix(arg, "-l"); isLibrary {
			words = append(words, findLibrary(name, args, dir, false), findLibrary(name, args, dir, true))
		}
		for _, word := range append(words, strings.TrimPrefix(arg, "-T"), strings.TrimPrefix(arg, "@")) {
			path := cmdline.Abs(dir, word)
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			if paths = append(paths, path); filepath.Ext(path) == ".so" { // programs ask for it with a version
				versions, _ := filepath.Glob(path + ".[0-9]*")
				paths = append(paths, versions...)
			}
		}
	}
	return paths
}

// Files returns the absolute paths of what the plan's commands take from the tree, but for headers.
func (p *Plan) Files() (paths []string) {
	for _, c := range p.Compiles {
		paths = append(append(paths, c.Dir, c.File(), c.Object), NamedFiles(c.Sorted.Quiet(), c.Dir)...)
	}
	for _, s := range p.Steps {
		words := make([]string, len(s.Words))
		for i, w := range s.Words {
			words[i] = w.Text
		}
		paths = append(append(paths, s.Dir, s.Archive), NamedFiles(words, s.Dir)...)
	}
	return paths
}

// Portable returns the plan without the objects that lie outside the tree, and with times so coarse that the
// next command likely has the same.
func (p Plan) Portable() *Plan {
	coarse := func(c *Command) { c.Took = 1 << (bits.Len64(uint64(c.Took)) | 1) }
	p.Compiles, p.Steps, p.Unused = slices.Clone(p.Compiles), slices.Clone(p.Steps), nil
	for i := range p.Compiles {
		if coarse(&p.Compiles[i].Command); !p.Compiles[i].Intact {
			p.Compiles[i].Object = ""
		}
	}
	for i := range p.Steps {
		p.Steps[i].Took = 0
	}
	return &p
}
