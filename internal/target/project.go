package target

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/toolchain"
)

// NewProjectHost returns the host that links as the user's build does. Objects that the tree
// does not hold as the build made them are compiled again.
func NewProjectHost(ctx context.Context, tc *toolchain.Toolchain, p *program.Program, scratch *proc.Scratch, jobs int) (*Host, error) {
	dir, err := scratch.Sub("project")
	if err != nil {
		return nil, err
	}
	h := &Host{tc: tc, program: p, dir: dir, scratch: scratch, fixed: make([]string, len(p.Plan.Compiles)), paddings: memo.New[string](1<<20, nil)}
	return h, parallel.For(ctx, jobs, len(p.Plan.Compiles), func(ctx context.Context, i int) error {
		c := &p.Plan.Compiles[i]
		if c.Intact {
			return nil
		}
		h.fixed[i] = p.Plan.ObjectPath(dir, i)
		began, err := time.Now(), os.MkdirAll(filepath.Dir(h.fixed[i]), 0o700)
		if err == nil {
			_, err = proc.Tool{Args: c.Again(h.fixed[i]), Dir: c.Dir, Env: p.EnvIn(c.Dir, c.Env)}.Run(ctx)
		}
		if c.Object, c.Took = h.fixed[i], time.Since(began); err != nil {
			return fmt.Errorf("%s does not compile:\n%w", c.File(), err)
		}
		return nil
	})
}

// LinkAll has a program from a database link all its objects. Of several that define main,
// it takes the one that name chooses.
func (h *Host) LinkAll(name string, flags []string) error {
	plan := h.program.Plan
	var mains []int
	var names []string
	for i, c := range plan.Compiles {
		if data, err := os.ReadFile(c.Object); err == nil && slices.Contains(Join([][]byte{data}).Exported(), "main") {
			mains, names = append(mains, i), append(names, c.File())
		}
	}
	others := slices.DeleteFunc(slices.Clone(mains), func(i int) bool {
		return len(mains) == 1 || name != "" && strings.HasSuffix(cmdline.Stem(plan.Compiles[i].File()), "/"+cmdline.Stem(name))
	})
	if len(mains) > 0 && len(mains)-len(others) != 1 {
		return fmt.Errorf("several files define main; name one with --program FILE: %.400s", strings.Join(names, ", "))
	}
	tool := h.tc.Compiler()
	if slices.ContainsFunc(plan.Compiles, func(c project.Compile) bool { return c.Language == "c++" }) {
		tool = h.tc.CXX()
	}
	plan.LinkAll(tool, h.program.Dir, others, flags)
	return nil
}

// With returns a host for some of the program's sources. The others keep their part of object.
func (h *Host) With(p *program.Program, object Object) (_ *Host, err error) {
	narrow := *h
	narrow.program, narrow.fixed = p, slices.Clone(h.fixed)
	if narrow.held, err = h.scratch.Sub("fixed"); err != nil {
		return nil, err
	}
	paths, err := h.Place(narrow.held, object)
	for i, path := range paths {
		narrow.fixed[h.program.Sources[i].Compile] = path
	}
	return &narrow, err
}

// Close removes the objects that With has put on disk.
func (h *Host) Close() { _ = os.RemoveAll(h.held) }

// Relink returns the commands that link a project's objects, which are by compile.
func (h *Host) Relink(objects []string, work, output string, in Inputs) []project.Run {
	r := project.Relink{
		Objects: objects, Before: in.Before, After: in.After, ForLinker: in.ForLinker, Unstripped: in.Unstripped,
		Archiver: h.tc.Archiver(), Work: work, Output: output,
	}
	if in.Counting {
		r.Flags = []string{countingFlag}
	}
	return h.program.Plan.Runs(r)
}

func (h *Host) linkProject(ctx context.Context, output string, in Inputs) error {
	work, err := h.scratch.Sub("link")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	objects := slices.Clone(h.fixed)
	for i, path := range in.Code {
		objects[h.program.Sources[i].Compile] = path
	}
	for _, r := range h.Relink(objects, work, output, in) {
		out, err := run(ctx, proc.Tool{Args: r.Args, Dir: r.Dir, Env: append(slices.Clip(r.Env), "TMPDIR="+work)})
		if err == nil && r.Stdout != "" {
			err = os.WriteFile(r.Stdout, out, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Image reads a linked program, with a project's shared libraries beside it.
func (h *Host) Image(program string) (Object, error) {
	var files [][]byte
	names := []string{filepath.Base(program)}
	if h.program.Plan != nil {
		names = append(h.program.Plan.Libraries(), names...)
	}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(program), name))
		if err != nil {
			return Object{}, err
		}
		files = append(files, data)
	}
	return Join(files), nil
}
