// Package target turns tuned code into something that runs: it builds the
// harness and links. It also reads object files. The host is the only target.
package target

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/toolchain"
)

// Host links programs for this machine.
type Host struct {
	tc       *toolchain.Toolchain
	program  *program.Program
	dir      string // holds the built harness
	cxx      bool
	linker   []string // the linker's own command line, with the two placeholders below
	paddings *memo.Cache[string]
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
	h := &Host{tc: tc, program: p, dir: dir, cxx: p.Has(program.CXX) || sample.needsCXX(), paddings: memo.New[string](1<<20, nil)}
	g, building := errgroup.WithContext(ctx)
	g.SetLimit(jobs)
	for _, args := range h.HarnessCommands(dir) {
		g.Go(func() error {
			_, err := proc.Tool{Args: args, Env: p.Env()}.Run(building)
			return err
		})
	}
	if err := g.Wait(); proc.Exited(err) != nil {
		return nil, fmt.Errorf("the harness does not compile:\n%w", err)
	} else if err != nil {
		return nil, err
	}
	for _, path := range h.harnessObjects(dir) {
		if data, err := os.ReadFile(path); err == nil {
			object, err := ReadObject(data) // fails on an archive
			h.cxx = h.cxx || err == nil && object.needsCXX()
		}
	}
	h.linker, err = toolchain.Expand(ctx, h.LinkCommand([]string{inputPlaceholder}, dir, outputPlaceholder))
	return h, err
}

// HarnessCommands returns the commands that compile the harness into dir.
func (h *Host) HarnessCommands(dir string) [][]string {
	var commands [][]string
	for i, object := range h.harnessObjects(dir) {
		if s := h.program.Harness[i]; s.Language != program.Object {
			commands = append(commands, slices.Concat([]string{h.tc.Path("clang")}, s.Flags, []string{"-O2", "-c", s.Path, "-o", object}))
		}
	}
	return commands
}

func (h *Host) harnessObjects(dir string) []string {
	objects := make([]string, len(h.program.Harness))
	for i, s := range h.program.Harness {
		objects[i] = filepath.Join(dir, fmt.Sprintf("harness-%d.o", i))
		if s.Language == program.Object {
			objects[i] = s.Path
		}
	}
	return objects
}

// LinkCommand returns the clang command that links objects with the harness in
// harnessDir. The objects come first, so that their copy of an inline function
// is the one that runs.
func (h *Host) LinkCommand(objects []string, harnessDir, output string) []string {
	args := []string{h.tc.Path("clang")}
	if h.cxx {
		args = append(args, "--driver-mode=g++")
	}
	if h.tc.LLD {
		args = append(args, "-fuse-ld=lld")
	}
	return slices.Concat(args, objects, h.harnessObjects(harnessDir), h.program.Flags, []string{"-o", output})
}

// UsesLLD reports whether the linker is lld, which the user's flags may overrule.
func (h *Host) UsesLLD() bool { return strings.Contains(filepath.Base(h.linker[0]), "lld") }

// Link links objects with the harness into output.
func (h *Host) Link(ctx context.Context, output string, objects ...string) error {
	return h.link(ctx, slices.Clone(h.linker), output, objects)
}

// LinkUnstripped is Link that keeps symbols and line tables, whatever the flags say.
func (h *Host) LinkUnstripped(ctx context.Context, output string, objects ...string) error {
	strips := func(arg string) bool { return arg == "-s" || arg == "-S" || strings.HasPrefix(arg, "--strip-") }
	return h.link(ctx, slices.DeleteFunc(slices.Clone(h.linker), strips), output, objects)
}

// LinkCounting links an object that counts its branches, with LLVM's run-time library.
func (h *Host) LinkCounting(ctx context.Context, output, object string) error {
	return run(ctx, append(h.LinkCommand([]string{object}, h.dir, output), "-fprofile-generate"))
}

func (h *Host) link(ctx context.Context, args []string, output string, objects []string) error {
	args[slices.Index(args, outputPlaceholder)] = output
	at := slices.Index(args, inputPlaceholder)
	args = slices.Replace(args, at, at+1, objects...)
	if h.UsesLLD() {
		args = append(args, "--threads=1") // the other cores have their own candidates
	}
	return run(ctx, args)
}

func run(ctx context.Context, args []string) error {
	_, err := proc.Tool{Args: args}.Run(ctx)
	if exit := proc.Exited(err); exit != nil {
		return failure.New(failure.Link, "%s", exit)
	}
	return err
}
