package eval

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// Code is a recipe's, as stock tools make it.
type Code struct {
	e      *Evaluator
	object target.Object
	// Functions has each one's size.
	Functions map[string]float64
}

// Code builds a recipe.
func (e *Evaluator) Code(ctx context.Context, r recipe.Recipe) (Code, error) {
	object, err := e.builder.Stock(ctx, r, e.host, build.Probes{})
	return Code{e, object, object.Functions()}, err
}

var (
	// A relocation stands on a line of its own, after its instruction.
	relocation = regexp.MustCompile(`(?m)(?:\s<L\d+>)?(?:[ \t]+[#@;] [^\n]*)?\n\s+(?:[0-9a-f]+:\s+)?R_\w+\s+(\S+?)(?:-0x4)?$`)
	label      = regexp.MustCompile(`(?m)^(<L\d+>):\n`)
	ownAddress = regexp.MustCompile(`(?m)\s(?:0x)?[0-9a-f]+ <[^<>\n]*\+0x[0-9a-f]+>`)
)

// Listing returns the assembly of a function, a line for each instruction or label. It has none if the function
// was inlined everywhere. For a GPU it is all the PTX.
func (c Code) Listing(ctx context.Context, symbol string) ([]string, error) {
	if c.e.Program.Platform.GPU {
		return strings.Split(strings.TrimSpace(string(c.object.Bytes)), "\n"), nil
	}
	parts := append(slices.Clip(c.object.Parts), c.object)
	i := slices.IndexFunc(parts, func(part target.Object) bool { return part.Bytes != nil && part.Functions()[symbol] > 0 })
	if i < 0 {
		return nil, nil
	}
	dir, err := c.e.scratch.Sub("bin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, build.ObjectFile)
	if err := os.WriteFile(path, parts[i].Bytes, 0o600); err != nil {
		return nil, err
	}
	text, err := proc.Tool{Args: c.e.Toolchain.Disassembler(path, symbol)}.Run(ctx)
	_, body, _ := strings.Cut(string(text), ">:\n")
	body = ownAddress.ReplaceAllString(relocation.ReplaceAllString(body, " → $1"), "")
	used := map[string]int{} // a call seems to go to the next instruction, until it is relocated
	for word := range strings.FieldsSeq(body) {
		used[word]++
	}
	body = label.ReplaceAllStringFunc(body, func(line string) string { return strings.Repeat(line, min(1, used[strings.TrimSuffix(line, ":\n")])) })
	var lines []string
	for line := range strings.Lines(body) {
		if words := strings.Fields(line); len(words) == 1 && strings.HasSuffix(words[0], ":") {
			lines = append(lines, words[0])
		} else if len(words) > 0 {
			lines = append(lines, "  "+strings.Join(words, " "))
		}
	}
	return lines, err
}

// Reproduce returns a failure of LLVM's on a recipe as a command on one file, or nil if stock tools do not fail.
func (e *Evaluator) Reproduce(ctx context.Context, r recipe.Recipe) (*build.Reproducer, error) {
	return e.builder.Reproduce(ctx, r)
}

// Functions returns the names of those that the front end makes at a level.
func (e *Evaluator) Functions(ctx context.Context, level string) (names []string, err error) {
	modules, err := e.modules(ctx, level, e.builder.IR)
	for _, m := range modules {
		for _, f := range m.Functions {
			if !f.Borrowed {
				names = append(names, f.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// Spelled returns r with the passes of its level written out, if it leaves them to clang.
func (e *Evaluator) Spelled(ctx context.Context, r recipe.Recipe) (recipe.Recipe, error) {
	level := r.Units[0].Level
	if r.Spelled() || len(r.Units) > 1 || level == recipe.Own {
		return r, nil
	}
	spelled, err := e.spellOut(ctx, level)
	u := spelled.Units[0]
	u.Files, u.Codegen, u.Loops, u.Threading = r.Units[0].Files, r.Units[0].Codegen, r.Units[0].Loops, r.Units[0].Threading
	return spelled.WithUnit(0, u), err
}

// CheckLoops refuses a recipe that names loops which the program lacks.
func (e *Evaluator) CheckLoops(ctx context.Context, r recipe.Recipe) error {
	return e.builder.CheckLoops(ctx, r)
}

// Fails returns how a recipe fails to build, to be measured without timing, or to pass any workload; or nil.
func (e *Evaluator) Fails(ctx context.Context, goal metric.Goal, r recipe.Recipe) (*failure.Failure, error) {
	if !goal.Objective.Exact || goal.OfResilience() {
		goal = metric.Goal{Objective: metric.Objective{Metric: metric.Size}}
	}
	object, _, _, err := e.compile(ctx, goal, Job{Recipe: r, Cutoff: metric.Worst, Stock: !r.Spelled()}, &Result{})
	if err == nil && e.workloads != nil {
		_, err = e.checks.Do(object.Key().With("all"), func() (struct{}, error) {
			return struct{}{}, e.linked(ctx, object, func(program string) error {
				return e.workloads.Run(ctx, program, workload.Screen, workload.Measured, workload.Holdout)
			})
		})
	}
	if f := failure.Of(err); f != nil {
		return f, nil
	}
	return nil, err
}

// Shown returns the front end's IR of some functions, or of all, and stock commands that do to it what r does.
func (e *Evaluator) Shown(ctx context.Context, r recipe.Recipe, functions []string) ([]byte, string, error) {
	return e.builder.Shown(ctx, r, functions)
}
