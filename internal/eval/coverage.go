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
	"github.com/passtune/passtune/internal/parallel"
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
	if e.Toolchain.ByFlags() { // its search keeps to the standard tier
		return Coverage{Unchecked: []string{}}, nil
	}
	byLevel := make([][]ir.Module, len(levels))
	err := parallel.For(ctx, e.config.Jobs/len(e.Program.Sources)+1, len(levels), func(ctx context.Context, i int) (err error) {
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
	var functions, names []string
	for i, m := range modules {
		for _, f := range m.Functions {
			functions, names = append(functions, identity(f, i)), append(names, f.Name)
		}
	}
	checked := map[string]bool{}
	if e.workloads == nil || len(functions) == 0 || e.Program.Platform.Opaque() {
		return checked, nil
	}
	traced, entered := false, false
	program, err := e.buildMarking(ctx, modules, len(functions))
	for _, w := range e.workloads.Workloads {
		if err != nil || w.Role == workload.Holdout {
			break
		}
		var marks []byte
		marks, err = e.marks(ctx, program, w, names)
		traced = traced || marks != nil
		for i, mark := range marks[:min(len(marks), len(functions))] {
			entered = entered || mark != 0
			checked[functions[i]] = checked[functions[i]] || mark != 0 && e.workloads.Checks(w)
		}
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

// marks returns a byte for each function, which is not 0 if a workload enters it.
func (e *Evaluator) marks(ctx context.Context, program string, w *workload.Workload, names []string) (marks []byte, err error) {
	if !e.Program.Platform.Simulated() {
		err = e.workloads.Trace(ctx, program, w, func(trace []byte) error { marks = trace; return nil })
		return marks, err
	}
	entered, err := e.entered(ctx, program, w)
	for i := 0; i < len(names) && err == nil; i++ {
		if marks = append(marks, 0); entered[names[i]] {
			marks[i] = 1
		}
	}
	return marks, err
}

// buildMarking builds a program whose functions mark their entry in a file. A simulator sees that
// for itself, as long as nothing is inlined.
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
	first, simulated := 0, e.Program.Platform.Simulated()
	for i, m := range modules {
		tools = append(tools, proc.Tool{
			Dir:   e.Program.Sources[i].Dir,
			Args:  slices.Concat([]string{clang}, e.Program.Sources[i].IRFlags, []string{level, "-x", "ir"}),
			Stdin: m.MarkEntries("passtune_entered", first),
		})
		if first += len(m.Functions); simulated {
			tools[i].Args, tools[i].Stdin = append(tools[i].Args, "-O1", "-Xclang", "-disable-llvm-passes"), m.Text()
		}
	}
	objects := make([]string, len(tools))
	if !simulated {
		objects = append(objects, "")
	}
	err = parallel.For(ctx, e.config.Jobs, len(objects), func(ctx context.Context, i int) (err error) {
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
