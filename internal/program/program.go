// Package program describes the user's code: its translation units, its harness
// and its flags. It checks them, and leaves building to package build.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/toolchain"
)

// Language is what a file holds.
type Language int

// The languages. Only a harness may be Assembly or an Object.
const (
	C Language = iota
	CXX
	OpenCL
	CUDA
	IR
	Assembly
	Object
)

var languages = map[string]Language{
	".c": C, ".i": C,
	".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".c++": CXX, ".C": CXX, ".ii": CXX,
	".cl": OpenCL, ".cu": CUDA,
	".ll": IR, ".bc": IR,
	".s": Assembly, ".S": Assembly,
	".o": Object, ".a": Object,
}

// IsSource reports whether a file's name is that of C, C++ or LLVM IR.
func IsSource(path string) bool {
	language, known := languages[filepath.Ext(path)]
	return known && (language == C || language == CXX || language == IR)
}

// Spec is a program as the user gives it. Paths are relative to the current folder.
type Spec struct {
	Files, Harness, Flags []string
	Target                platform.Spec
	Threads               int // the most that it may use; 0 leaves that to its own code
	// For a project:
	Build, Executable string
	Database          string // the text of the compile_commands.json that Files names
	Include, Exclude  []string
	Record            *project.Record // what earlier commands saw of the build, to be added to
	Plan              *project.Plan   // if set, the build is not run
}

// Threaded reports whether the program uses OpenMP, or may be made to.
func (spec Spec) Threaded() bool {
	return spec.Threads > 1 || slices.ContainsFunc(spec.Flags, func(flag string) bool { return flag == "-fopenmp" || strings.HasPrefix(flag, "-fopenmp=") })
}

// Source is a translation unit.
type Source struct {
	Path     string // as the compiler is given it
	Name     string // as a recipe's units have it
	File     string // its absolute path
	Language Language
	Flags    []string // to compile it with
	IRFlags  []string // to compile its IR with
	Machine  toolchain.Machine

	// In a project:
	Dir      string // where it is compiled
	Env      []string
	Level    string // in the user's build
	Settings string // a hash of its flags there
	Compile  int    // its place in the plan

	// FromO0 marks IR that clang made at -O0, whose optnone and noinline say
	// nothing of what the source asked for.
	FromO0 bool
	Naked  []string // functions in such IR that must stay noinline all the same
}

// Program is the user's code.
type Program struct {
	Dir      string
	Sources  []Source // tuned
	Harness  []Source // built once and linked
	Support  []Source // likewise: start-up code, and the target's own
	Flags    []string // for IR, and for the link
	Platform platform.Platform
	Machine  toolchain.Machine
	Epoch    int64         // the time that __DATE__ and __TIME__ show, so that builds repeat; 0 for the present
	Plan     *project.Plan // nil unless it is a project
	Notes    []string
	Threaded bool // as its Spec
}

// Open describes a program. For a project, it runs the user's build or reads its database.
func Open(ctx context.Context, tc *toolchain.Toolchain, spec Spec, scratch *proc.Scratch) (*Program, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	if spec.Target.OwnBuild = spec.IsProject(); spec.Threaded() {
		spec.Target.Threads = spec.Threads
	}
	ready, err := platform.Open(ctx, tc, spec.Target, spec.Flags, scratch)
	if err != nil {
		return nil, err
	}
	p := &Program{Dir: dir, Platform: *ready, Threaded: spec.Threaded()}
	if spec.IsProject() {
		return p.openProject(ctx, tc, spec, scratch)
	}
	return p.openFiles(ctx, tc, spec)
}

func (p *Program) openFiles(ctx context.Context, tc *toolchain.Toolchain, spec Spec) (*Program, error) {
	flags, err := cleanFlags(spec.Flags)
	if err != nil {
		return nil, err
	}
	flags = slices.Concat(p.Platform.Flags, flags, tc.Lenient()) // one list serves compiles and the link
	p.Flags = flagsFor(IR, flags)
	if p.Machine, err = tc.Machine(ctx, "", p.Flags); err != nil {
		return nil, fmt.Errorf("%s does not take the flags after --:\n%w", filepath.Base(tc.Compiler()), err)
	}
	seen := map[string]bool{}
	for i, path := range slices.Concat(spec.Files, spec.Harness, spec.Target.Startup) {
		tuned := i < len(spec.Files)
		s, err := p.load(ctx, tc, path, tuned)
		if err != nil {
			return nil, err
		}
		if seen[s.Path] {
			return nil, fmt.Errorf("%s is given twice; each file is either tuned or part of the harness", path)
		}
		seen[s.Path] = true
		s.Name, s.File, s.Flags, s.IRFlags, s.Machine = s.Path, cmdline.Abs(p.Dir, s.Path), flagsFor(s.Language, flags), p.Flags, p.Machine
		if s.Language == OpenCL || s.Language == CUDA {
			if s.Flags, err = p.Platform.KernelFlags(s.Language == CUDA, s.Flags); err != nil {
				return nil, err
			}
		}
		switch {
		case tuned:
			p.Sources = append(p.Sources, s)
		case i < len(spec.Files)+len(spec.Harness):
			p.Harness = append(p.Harness, s)
		default:
			p.Support = append(p.Support, s)
		}
	}
	for _, path := range p.Platform.Support {
		p.Support = append(p.Support, Source{Path: path, Language: C, Flags: slices.Concat(flagsFor(Assembly, flags), p.Platform.SupportFlags())})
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
	if tuned && tc.Driver != nil { // which knows its own languages
		language, known = C, true
	}
	if !known || info.IsDir() || tuned && language > IR {
		endings := slices.DeleteFunc(slices.Sorted(maps.Keys(languages)), func(e string) bool { return languages[e] > IR })
		return Source{}, fmt.Errorf("%s is not C, C++ or LLVM IR, nor a GPU's kernels: its name must end in one of %s.\nAssembly, objects and archives go with --harness",
			path, strings.Join(endings, " "))
	}
	if (language == OpenCL || language == CUDA) && !p.Platform.GPU {
		return Source{}, fmt.Errorf("%s holds kernels for a GPU; add --target nvptx", path)
	}
	p.Epoch = max(p.Epoch, info.ModTime().Unix())
	s := Source{Path: filepath.Clean(path), Language: language}
	if strings.ContainsAny(s.Path[:1], "-@") { // clang would read a flag or a response file
		s.Path = "./" + s.Path
	}
	if language != IR {
		return s, nil
	} else if tc.ByFlags() {
		return Source{}, fmt.Errorf("%s is LLVM IR, which GCC cannot compile", path)
	}
	text, err := proc.Tool{Args: []string{tc.Path("opt"), "-S", s.Path}}.Run(ctx)
	if proc.Exited(err) != nil {
		return Source{}, fmt.Errorf("LLVM %s cannot read %s:\n%w\nIf a newer LLVM made it, choose that one with --llvm", tc.Version, path, err)
	} else if err != nil {
		return Source{}, err
	}
	module := ir.Parse(text)
	if module.Triple != "" && toolchain.Arch(module.Triple) != toolchain.Arch(p.Machine.Triple) {
		return Source{}, fmt.Errorf("%s was made for %s, not for %s.\nChoose its machine with --target or, to tune its size unchecked, add: --no-run -- --target=%[2]s", path, module.Triple, p.Machine.Triple)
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

// EnvIn returns what a compiler needs in its environment, given its folder and its own
// variables, if it has any.
func (p *Program) EnvIn(dir string, own []string) []string {
	env := []string{"PWD=" + cmp.Or(dir, p.Dir)} // debug information names it, and rebuild.sh follows links too
	if _, set := os.LookupEnv("SOURCE_DATE_EPOCH"); !set && p.Epoch > 0 {
		env = append(env, fmt.Sprint("SOURCE_DATE_EPOCH=", p.Epoch))
	}
	return append(env, own...)
}
