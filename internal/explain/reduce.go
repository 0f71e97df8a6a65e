package explain

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/study"
)

// Reduction is the least of a recipe and a program that still fails.
type Reduction struct {
	failure.Failure
	LLVM      string   `json:"llvm"`
	Before    int      `json:"parts_before"` // passes and options
	Passes    []string `json:"passes"`
	Options   []string `json:"options"`
	Functions []string `json:"functions"` // none if it takes the whole module
	// Command fails on the reduced IR or, if it is the program that fails, shows what is done to it.
	Command string `json:"command"`
	InLLVM  bool   `json:"in_llvm"` // the command itself fails

	recipe recipe.Recipe
	text   []byte
}

// ErrPasses says that there is nothing to reduce.
var ErrPasses = errors.New("the candidate now builds and passes every workload, so there is nothing to reduce")

// Reduce drops passes, options and functions for as long as the class of failure stays.
func Reduce(ctx context.Context, s Subject, r recipe.Recipe) (*Reduction, error) {
	s.Show("building the candidate")
	r, err := s.Eval.Spelled(ctx, r)
	if err == nil {
		err = s.Eval.Ready(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	first, err := s.failureOf(ctx, r)
	if err != nil {
		return nil, err
	} else if first == nil {
		return nil, ErrPasses
	}
	d := &Reduction{Failure: *first, LLVM: s.Eval.Toolchain.Version, Before: len(r.Parts()), Passes: []string{}, Options: []string{}, Functions: []string{}, recipe: r}
	fails := func(r recipe.Recipe) bool {
		var f *failure.Failure
		if err == nil {
			f, err = s.failureOf(ctx, r)
		}
		if f == nil || f.Class != d.Class {
			return false
		}
		d.Failure, d.recipe = *f, r
		return true
	}
	shrink(indices(d.Before), func(kept []int) bool {
		s.Show(fmt.Sprintf("trying %d of %d passes and options", len(kept), d.Before))
		shorter := r.Without(func(i int) bool { return !slices.Contains(kept, i) }).Compact()
		return shorter.Check() == nil && fails(shorter)
	})
	if err == nil && !r.ByFlags() {
		s.Show("looking for the function")
		err = errors.Join(s.isolate(ctx, d, fails), err)
	}
	for _, part := range d.recipe.Parts() {
		if part.Option {
			d.Options = append(d.Options, part.Text)
		} else {
			d.Passes = append(d.Passes, part.Text)
		}
	}
	return d, err
}

func (s Subject) failureOf(ctx context.Context, r recipe.Recipe) (*failure.Failure, error) {
	return s.Eval.Fails(ctx, metric.Goal{Objective: s.Objective}, r)
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// shrink is delta debugging: it returns items of which no single one can go while holds does.
func shrink[T any](items []T, holds func([]T) bool) []T {
	for size := (len(items) + 1) / 2; size > 0; {
		before := len(items)
		for at := 0; at < len(items); {
			if rest := slices.Concat(items[:at], items[min(at+size, len(items)):]); holds(rest) {
				items = rest
			} else {
				at += size
			}
		}
		if size > 1 || len(items) == before {
			size = min(size/2, len(items))
		}
	}
	return items
}

// isolate finds the fewest functions. Where LLVM fails, they are cut out of the module. Where the program does,
// the passes are kept from the others.
func (s Subject) isolate(ctx context.Context, d *Reduction, fails func(recipe.Recipe) bool) error {
	crash, err := s.Eval.Reproduce(ctx, d.recipe)
	if err != nil {
		return err
	} else if d.InLLVM = crash != nil; !d.InLLVM {
		names, err := s.Eval.Functions(ctx, d.recipe.Units[0].Level)
		whole := d.recipe
		if some := shrink(names, func(some []string) bool { return len(some) > 0 && recipe.Maskable(names) && fails(whole.OnlyFor(some)) }); !fails(whole.OnlyFor(nil)) {
			d.Functions = some
		} else { // a pass on the whole module, or the code generator, is at fault
			d.recipe = whole
		}
		if err == nil {
			d.text, d.Command, err = s.Eval.Shown(ctx, d.recipe, d.Functions)
		}
		return err
	}
	names, err := crash.Functions(ctx)
	if d.Command = crash.Command(); err == nil {
		d.text, err = crash.Extract(ctx, nil)
	}
	defer func() {
		if len(d.Functions) == len(names) && len(names) > 1 {
			d.Functions = []string{}
		}
	}()
	d.Functions = shrink(names, func(some []string) bool {
		if len(some) == 0 || err != nil {
			return false
		}
		text, failed := crash.Extract(ctx, some)
		if failed != nil {
			err = ctx.Err()
			return false
		}
		var f *failure.Failure
		if f, err = crash.Try(ctx, text); f == nil {
			return false
		}
		d.text, d.Detail = text, f.Detail
		return true
	})
	return err
}

// The files of a reduction, beside its IR and the recipe's.
const reportFile = "bug.md"

// Files returns those of a reduction, in a folder within the study's.
func (d *Reduction) Files(ctx context.Context, e *eval.Evaluator, home, folder string) ([]output.File, error) {
	text, err := e.Toolchain.Stamp(d.recipe).MarshalText()
	if err != nil {
		return nil, err
	}
	script, err := e.Script(ctx, d.recipe, filepath.Join(home, folder))
	files := []output.File{
		{Name: study.RecipeFile, Data: text}, {Name: study.ScriptFile, Data: []byte(script), Executable: true},
		{Name: build.ReproducerInput, Data: d.text}, {Name: reportFile, Data: []byte(d.report(e.Program.Machine.Triple))},
	}
	for i := range files {
		files[i].Name = filepath.Join(folder, files[i].Name)
	}
	return files, err
}

// report is what LLVM's bug tracker wants to know.
func (d *Reduction) report(triple string) string {
	indented := func(text string) string {
		return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") + "\n\n"
	}
	text := fmt.Sprintf("# %s in LLVM %s on %s\n\n", d.Class, d.LLVM, triple)
	if d.InLLVM {
		text += "This command fails:\n\n" + indented(d.Command) + "It says:\n\n" + indented(d.Detail)
	} else {
		text += "The program that " + study.ScriptFile + " builds fails, and passes with any one pass or option less:\n\n" + indented(d.Detail)
		if d.Command != "" {
			text += "This command shows what is done to the code:\n\n" + indented(d.Command)
		}
		text += "Before reporting this, build with -fsanitize=undefined,address: undefined behaviour in the source looks the same.\n\n"
	}
	const longest = 40 << 10 // a report on GitHub has room for little more
	if len(d.text) > 0 && len(d.text) < longest {
		text += build.ReproducerInput + ":\n\n" + indented(string(d.text))
	}
	return strings.TrimSuffix(text, "\n")
}
