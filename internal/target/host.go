// Package target turns tuned code into something that runs: it builds the
// harness and links, or links as a project's own build does. It also reads object files.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/toolchain"
)

// Host links programs, for this machine or for another.
type Host struct {
	tc       *toolchain.Toolchain
	program  *program.Program
	dir      string // holds the built harness
	cxx      bool
	linker   []string // the linker's own command line, with the two placeholders below
	paddings *memo.Cache[string]

	// In a project:
	scratch *proc.Scratch
	fixed   []string // by compile, the object that stands unless it is tuned; "" for the tree's
	held    string   // the folder of those that With has written
}

// The linker is run directly: going through clang would double the cost of a link.
const (
	inputPlaceholder  = "/dev/null"
	outputPlaceholder = "@output@"
)

// NewHost builds the harness in scratch. sample is any build of the tuned code.
func NewHost(ctx context.Context, tc *toolchain.Toolchain, p *program.Program, scratch *proc.Scratch, sample Object, jobs int) (*Host, error) {
	dir, err := scratch.Sub("harness")
	if err != nil {
		return nil, err
	}
	h := &Host{tc: tc, program: p, dir: dir, paddings: memo.New[string](1<<20, nil)}
	if p.Platform.GPU {
		return h, nil
	}
	if err := parallel.Each(ctx, jobs, h.HarnessCommands(dir), func(ctx context.Context, _ int, args []string) error {
		_, err := proc.Tool{Args: args, Dir: p.Dir, Env: p.EnvIn("", nil)}.Run(ctx)
		return err
	}); proc.Exited(err) != nil {
		return nil, fmt.Errorf("the harness does not compile:\n%w", err)
	} else if err != nil {
		return nil, err
	}
	undefined := sample.undefined()
	for _, path := range h.harnessObjects(dir) {
		if data, err := os.ReadFile(path); err == nil {
			undefined = append(undefined, Join([][]byte{data}).undefined()...)
		}
	}
	h.cxx = !p.Platform.Bare && (p.Has(program.CXX) || slices.ContainsFunc(undefined, cxxSymbol.MatchString))
	if h.linker = h.LinkCommand([]string{inputPlaceholder}, dir, outputPlaceholder); !tc.ByFlags() {
		h.linker, err = toolchain.Expand(ctx, "", h.linker)
	}
	return h, err
}

// HarnessCommands returns the commands that compile the harness into dir.
func (h *Host) HarnessCommands(dir string) [][]string {
	var commands [][]string
	for i, object := range h.harnessObjects(dir) {
		if s := h.untuned()[i]; s.Language != program.Object {
			commands = append(commands, slices.Concat([]string{h.tc.Compiler(), "-O2"}, s.Flags, []string{"-c", s.Path, "-o", object}))
		}
	}
	return commands
}

func (h *Host) untuned() []program.Source { return slices.Concat(h.program.Harness, h.program.Support) }

func (h *Host) harnessObjects(dir string) []string {
	objects := make([]string, len(h.untuned()))
	for i, s := range h.untuned() {
		objects[i] = filepath.Join(cmp.Or(dir, h.dir), fmt.Sprintf("harness-%d.o", i))
		if s.Language == program.Object {
			objects[i] = s.Path
		}
	}
	return objects
}

// LinkCommand returns the clang command that links objects with the harness in
// harnessDir, by default the one that has been built. The objects come first, so that their copy of an inline function
// is the one that runs.
func (h *Host) LinkCommand(objects []string, harnessDir, output string) []string {
	if h.program.Platform.GPU { // the driver takes PTX as it is
		return []string{"cp", objects[0], output}
	}
	args := h.tc.Linker(h.cxx)
	if h.tc.LLD && !h.program.Platform.OwnLinker {
		args = append(args, "-fuse-ld=lld")
	}
	return slices.Concat(args, objects, h.harnessObjects(harnessDir), h.program.Flags, h.program.Platform.Link, []string{"-o", output})
}

// UsesLLD reports whether the linker is lld, which the user's flags may overrule.
func (h *Host) UsesLLD() bool {
	return len(h.linker) > 0 && strings.Contains(filepath.Base(h.linker[0]), "lld")
}

// Inputs is what a link takes, beside the harness.
type Inputs struct {
	Code          []string // the tuned objects; in a project, one for each source
	Before, After []string // other objects
	ForLinker     []string
	Unstripped    bool // keep symbols and line tables, whatever the flags say
	Counting      bool // the code counts its branches, with LLVM's run-time library
}

const countingFlag = "-fprofile-generate"

// ObjectFile is the name of tuned code that is one object.
const ObjectFile = "program.o"

// Place writes tuned code into dir, and returns its paths.
func (h *Host) Place(dir string, object Object) ([]string, error) {
	if h.program.Plan == nil {
		path := filepath.Join(dir, ObjectFile)
		return []string{path}, os.WriteFile(path, object.Bytes, 0o600)
	}
	paths := make([]string, len(object.Parts))
	for i, part := range object.Parts {
		paths[i] = h.program.ObjectPath(dir, i)
		if err := errors.Join(os.MkdirAll(filepath.Dir(paths[i]), 0o700), os.WriteFile(paths[i], part.Bytes, 0o600)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Link makes the program at output. A project's shared libraries go beside it.
func (h *Host) Link(ctx context.Context, output string, in Inputs) error {
	if h.program.Plan != nil {
		return h.linkProject(ctx, output, in)
	} else if h.program.Platform.GPU {
		return os.Link(in.Code[0], output)
	}
	args := slices.DeleteFunc(slices.Clone(h.linker), func(arg string) bool { return in.Unstripped && project.Strips(arg) })
	args[slices.Index(args, outputPlaceholder)] = output
	at := slices.Index(args, inputPlaceholder)
	args = slices.Replace(args, at, at+1, slices.Concat(in.Before, in.Code, in.After, in.ForLinker)...)
	if in.Counting {
		args = append(h.LinkCommand(in.Code, h.dir, output), countingFlag)
	} else if h.UsesLLD() {
		args = append(args, "--threads=1") // the other cores have their own candidates
	}
	_, err := run(ctx, proc.Tool{Args: args, Dir: h.program.Dir})
	return err
}

func run(ctx context.Context, tool proc.Tool) ([]byte, error) {
	out, err := tool.Run(ctx)
	if exit := proc.Exited(err); exit != nil {
		return nil, failure.New(failure.Link, "%s", exit)
	}
	return out, err
}
