// Package program describes the user's code: its translation units, its harness
// and its flags. It checks them, and leaves building to package build.
package program

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/toolchain"
)

// Language is what a file holds.
type Language int

// The languages. Only a harness may be Assembly or an Object.
const (
	C Language = iota
	CXX
	IR
	Assembly
	Object
)

var languages = map[string]Language{
	".c": C, ".i": C,
	".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".c++": CXX, ".C": CXX, ".ii": CXX,
	".ll": IR, ".bc": IR,
	".s": Assembly, ".S": Assembly,
	".o": Object, ".a": Object,
}

// Spec is a program as the user gives it. Paths are relative to the current folder.
type Spec struct {
	Files, Harness, Flags []string
}

// Source is a translation unit.
type Source struct {
	Path     string
	Language Language
	Flags    []string // to compile it with
	// FromO0 marks IR that clang made at -O0, whose optnone and noinline say
	// nothing of what the source asked for.
	FromO0 bool
	Naked  []string // functions in such IR that must stay noinline all the same
}

// Program is the user's code.
type Program struct {
	Dir     string
	Sources []Source // tuned
	Harness []Source // built once and linked
	Flags   []string // for IR, and for the link
	Machine toolchain.Machine
	Epoch   int64 // the time that __DATE__ and __TIME__ show, so that builds repeat
}

// Load checks spec and describes the program.
func Load(ctx context.Context, tc *toolchain.Toolchain, spec Spec) (*Program, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	flags, err := cleanFlags(spec.Flags)
	if err != nil {
		return nil, err
	}
	p := &Program{Dir: dir, Flags: flagsFor(IR, flags)}
	if p.Machine, err = tc.Machine(ctx, p.Flags); err != nil {
		return nil, fmt.Errorf("clang does not take the flags after --:\n%w", err)
	}
	seen := map[string]bool{}
	for i, path := range slices.Concat(spec.Files, spec.Harness) {
		tuned := i < len(spec.Files)
		s, err := p.load(ctx, tc, path, tuned)
		if err != nil {
			return nil, err
		}
		if seen[s.Path] {
			return nil, fmt.Errorf("%s is given twice; each file is either tuned or part of the harness", path)
		}
		seen[s.Path] = true
		s.Flags = flagsFor(s.Language, flags)
		if tuned {
			p.Sources = append(p.Sources, s)
		} else {
			p.Harness = append(p.Harness, s)
		}
	}
	return p, nil
}

func (p *Program) load(ctx context.Context, tc *toolchain.Toolchain, path string, tuned bool) (Source, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Source{}, fmt.Errorf("%s does not exist", path)
	} else if err != nil {
		return Source{}, err
	}
	language, known := languages[filepath.Ext(path)]
	if !known || info.IsDir() || tuned && language > IR {
		endings := slices.DeleteFunc(slices.Sorted(maps.Keys(languages)), func(e string) bool { return languages[e] > IR })
		return Source{}, fmt.Errorf("%s is not C, C++ or LLVM IR: its name must end in one of %s.\nAssembly, objects and archives go with --harness",
			path, strings.Join(endings, " "))
	}
	p.Epoch = max(p.Epoch, info.ModTime().Unix())
	s := Source{Path: filepath.Clean(path), Language: language}
	if strings.ContainsAny(s.Path[:1], "-@") { // clang would read a flag or a response file
		s.Path = "./" + s.Path
	}
	if language != IR {
		return s, nil
	}
	text, err := proc.Tool{Args: []string{tc.Path("opt"), "-S", s.Path}}.Run(ctx)
	if proc.Exited(err) != nil {
		return Source{}, fmt.Errorf("LLVM %s cannot read %s:\n%w\nIf a newer LLVM made it, choose that one with --llvm", tc.Version, path, err)
	} else if err != nil {
		return Source{}, err
	}
	module := ir.Parse(text)
	if module.Triple != "" && toolchain.Arch(module.Triple) != toolchain.Arch(p.Machine.Triple) {
		return Source{}, fmt.Errorf("%s was made for %s, not for %s.\nTo tune its size, add: --no-run -- --target=%[2]s", path, module.Triple, p.Machine.Triple)
	}
	s.FromO0 = tuned && module.FromO0()
	for _, f := range module.Functions {
		if f.Has("naked") {
			s.Naked = append(s.Naked, f.Name)
		}
	}
	return s, nil
}

// Has reports whether any file, tuned or not, is in a language.
func (p *Program) Has(language Language) bool {
	return slices.ContainsFunc(slices.Concat(p.Sources, p.Harness), func(s Source) bool { return s.Language == language })
}

// Env returns what the compiler needs in its environment.
func (p *Program) Env() []string {
	env := []string{"PWD=" + p.Dir} // debug information names it, and rebuild.sh follows links too
	if _, set := os.LookupEnv("SOURCE_DATE_EPOCH"); set {
		return env
	}
	return append(env, fmt.Sprint("SOURCE_DATE_EPOCH=", p.Epoch))
}
