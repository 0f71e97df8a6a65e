package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// Coverage says which of the tuned functions the workloads check.
type Coverage struct {
	Functions int         `json:"functions"`
	Unchecked []string    `json:"unchecked"`
	All       []string    `json:"-"`
	Modules   []ir.Module `json:"-"` // at the first level
}

// Coverage finds the functions that no workload checks, among those that the
// front end makes at any of the levels.
func (e *Evaluator) Coverage(ctx context.Context, levels []string) (Coverage, error) {
	if e.Toolchain.GCC != "" { // its search keeps to the standard tier
		return Coverage{Unchecked: []string{}}, nil
	}
	byLevel := make([][]ir.Module, len(levels))
	err := each(ctx, e.config.Jobs/len(e.Program.Sources)+1, len(levels), func(ctx context.Context, i int) (err error) {
		byLevel[i], err = e.modules(ctx, levels[i], e.builder.IR)
		return err
	})
	if err != nil {
		return Coverage{}, err
	}
	checked, err := e.checked(ctx, byLevel[0])
	if err != nil {
		return Coverage{}, err
	}
	all, unchecked := map[string]bool{}, map[string]bool{}
	for i, m := range slices.Concat(byLevel...) {
		for _, f := range m.Functions {
			if f.Borrowed {
				continue
			}
			if all[f.Name] = true; !checked[identity(f, i%len(byLevel[0]))] {
				unchecked[f.Name] = true
			}
		}
	}
	return Coverage{len(all), append([]string{}, slices.Sorted(maps.Keys(unchecked))...), slices.Collect(maps.Keys(all)), byLevel[0]}, nil
}

// identity tells apart static functions of one name in different sources.
func identity(f ir.Function, source int) string {
	if f.Static {
		return fmt.Sprint(source, " ", f.Name)
	}
	return f.Name
}

// checked returns the identities of the functions that are entered by some
// workload whose result depends on them.
func (e *Evaluator) checked(ctx context.Context, modules []ir.Module) (map[string]bool, error) {
	var functions []string
	for i, m := range modules {
		for _, f := range m.Functions {
			functions = append(functions, identity(f, i))
		}
	}
	checked := map[string]bool{}
	if e.workloads == nil || len(functions) == 0 {
		return checked, nil
	}
	traced, entered := false, false
	program, err := e.buildMarking(ctx, modules, len(functions))
	for _, w := range e.workloads.Workloads {
		if err != nil || w.Role == workload.Holdout {
			break
		}
		err = e.workloads.Trace(ctx, program, w, func(marks []byte) error {
			traced = traced || marks != nil
			for i, mark := range marks[:min(len(marks), len(functions))] {
				entered = entered || mark != 0
				checked[functions[i]] = checked[functions[i]] || mark != 0 && e.workloads.Checks(w)
			}
			return nil
		})
	}
	switch {
	case err != nil && !unable(err):
		return nil, err
	case !traced:
		e.note("passtune could not trace which functions the workloads execute, so all count as unchecked")
	case !entered && e.scales == nil:
		return nil, errors.New("the workloads never run the candidate: the program starts, but enters none of the tuned functions.\n" +
			"Have the harness call them, or tune the size unchecked with --no-run.")
	}
	return checked, nil
}

// buildMarking builds a program whose functions mark their entry in a file.
func (e *Evaluator) buildMarking(ctx context.Context, modules []ir.Module, functions int) (string, error) {
	dir, err := e.scratch.Sub("bin")
	if err != nil {
		return "", err
	}
	const page = 1 << 16
	clang := e.Toolchain.Path("clang")
	level := "-O0" // quick to compile, slow to run
	if e.workloads.Duration(workload.Measured) > e.reference.Took/4 {
		level = "-O1"
	}
	var tools []proc.Tool
	first := 0
	for i, m := range modules {
		tools = append(tools, proc.Tool{
			Dir:   e.Program.Sources[i].Dir,
			Args:  slices.Concat([]string{clang}, e.Program.Sources[i].IRFlags, []string{level, "-x", "ir"}),
			Stdin: m.MarkEntries("passtune_entered", first),
		})
		first += len(m.Functions)
	}
	objects := make([]string, len(tools)+1)
	err = each(ctx, e.config.Jobs, len(objects), func(ctx context.Context, i int) (err error) {
		if i == len(tools) {
			objects[i], err = e.runtime(ctx, "coverage", fmt.Sprint("-DBYTES=", (functions/page+1)*page))
			return err
		}
		objects[i] = e.Program.ObjectPath(dir, i)
		tools[i].Args = append(tools[i].Args, "-c", "-", "-o", objects[i])
		if err = os.MkdirAll(filepath.Dir(objects[i]), 0o700); err == nil {
			_, err = tools[i].Run(ctx)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, build.ProgramFile)
	return program, e.host.Link(ctx, program, target.Inputs{Code: objects[:len(tools)], After: objects[len(tools):]})
}
