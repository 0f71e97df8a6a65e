package eval

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// Faults says how resilience is measured.
type Faults struct {
	fault.Model     // with functions as the user names them
	Count       int // for each figure that is reported; 0: as time allows
	Seed        uint64
	Plain       bool // never fork
}

// exposure is a build's optimised IR, which is all that its resilience depends on.
type exposure struct {
	key     memo.Key
	texts   [][]byte
	dir     string // of subject
	subject *fault.Subject
}

func (x *exposure) remove() {
	if x != nil && x.dir != "" {
		_ = os.RemoveAll(x.dir)
	}
}

// prepareFaults finds the symbols that the model names, and builds the runtime.
func (e *Evaluator) prepareFaults(ctx context.Context) (err error) {
	e.model, e.forecast = e.config.Faults.Model, fault.NewForecast()
	if e.model.Only, err = e.symbols(ctx, "--only-function", e.model.Only...); err != nil {
		return err
	}
	if e.model.Skip, err = e.symbols(ctx, "--skip-function", e.model.Skip...); err != nil {
		return err
	}
	if len(e.model.Only) == 0 && len(e.focus) > 0 {
		modules, err := e.modules(ctx, referenceLevel, e.builder.IR)
		if err != nil {
			return err
		}
		e.model.Only = slices.Sorted(maps.Keys(ir.Callees(modules, e.focus...)))
	}
	if !proc.FixesAddresses() {
		e.note("address randomisation cannot be switched off here (a container's seccomp profile may forbid it), so about 1% of outcomes differ from run to run")
	}
	if w := e.config.Workloads; len(w.Figures) > 0 && w.Check == "" {
		e.note("lines that hold a --metric are not compared, so a fault that changes only them counts as benign")
	}
	e.key = e.key.With(fmt.Sprint(e.model))
	source, defines := fault.Runtime(e.Program.Flags)
	e.injector, err = e.compileRuntime(ctx, "injector", source, defines)
	return err
}

// expose returns a recipe's optimised IR. It has line tables, which change no instruction.
func (e *Evaluator) expose(ctx context.Context, r recipe.Recipe, stock bool) (*exposure, error) {
	texts, err := e.builder.Optimised(ctx, r, stock, e.host, build.Probes{Lines: true})
	x := &exposure{texts: texts}
	for _, text := range texts {
		_, named, _ := bytes.Cut(text, []byte("\ntarget ")) // what comes before names files
		x.key = x.key.With(memo.Sum(named).String())
	}
	return x, err
}

func (x *exposure) code() []*ir.Code {
	modules := make([]*ir.Code, len(x.texts))
	for i, text := range x.texts {
		modules[i] = ir.Read(text)
	}
	return modules
}

// count builds instrumented modules in dir, and makes the counting runs.
func (e *Evaluator) count(ctx context.Context, in *fault.Instrumented, dir string) (*fault.Subject, error) {
	if len(in.Skipped) > 0 {
		e.note("resilience leaves out functions with tokens or with outputs of asm goto: " + strings.Join(in.Skipped, ", "))
	}
	objects := make([]string, len(in.Modules))
	err := parallel.For(ctx, e.config.Jobs, len(objects), func(ctx context.Context, i int) error {
		objects[i] = e.Program.ObjectPath(dir, i)
		return e.builder.Instrumented(ctx, e.Program.Sources[i], in.Modules[i], objects[i])
	})
	program := filepath.Join(dir, build.ProgramFile)
	if err == nil {
		err = e.host.Link(ctx, program, target.Inputs{Code: objects, After: []string{e.injector}, ForLinker: fault.LinkFlags})
	}
	if err != nil {
		return nil, err
	}
	return fault.Count(ctx, e.workloads, program, in)
}

// subjectOf returns the program that x's faults are injected into.
func (e *Evaluator) subjectOf(ctx context.Context, x *exposure) (_ *fault.Subject, err error) {
	if x.subject != nil {
		return x.subject, nil
	}
	if x.dir, err = e.scratch.Sub("bin"); err == nil {
		x.subject, err = e.count(ctx, fault.Instrument(x.code(), e.model), x.dir)
	}
	return x.subject, err
}

func (e *Evaluator) tnvac(ctx context.Context, x *exposure) (float64, error) {
	return e.tnvacs.Do(x.key, func() (float64, error) {
		counted, err := e.weighLive(ctx, x, false)
		if err != nil {
			return 0, err
		}
		return float64(counted.Count), nil
	})
}

func (e *Evaluator) weighLive(ctx context.Context, x *exposure, byFunction bool) (*fault.Subject, error) {
	dir, err := e.scratch.Sub("bin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	return e.count(ctx, fault.Weigh(x.code(), byFunction), dir)
}

// UnoptimisedTNVAC returns what the reliability gain is measured against.
func (e *Evaluator) UnoptimisedTNVAC(ctx context.Context) (float64, error) {
	r, _ := recipe.Standard(recipe.Levels[0])
	return e.tnvacOf(ctx, r)
}

func (e *Evaluator) tnvacOf(ctx context.Context, r recipe.Recipe) (float64, error) {
	x, err := e.expose(ctx, r, true)
	if err != nil {
		return 0, err
	}
	value, err := e.tnvac(ctx, x)
	return value, e.uninstrumentable(ctx, "a build at -"+r.StandardName(), err)
}

// exposeBuild returns a build's exposure with its subject, and adds the exact figures of
// resilience to values.
func (e *Evaluator) exposeBuild(ctx context.Context, b *Build, values metric.Values) (*exposure, error) {
	x, err := e.expose(ctx, b.Recipe, true)
	if err != nil {
		return nil, err
	}
	var subject *fault.Subject
	var tnvac float64
	err = parallel.For(ctx, e.config.Jobs, 2, func(ctx context.Context, i int) (err error) {
		if i == 0 {
			subject, err = e.subjectOf(ctx, x)
		} else {
			tnvac, err = e.tnvac(ctx, x)
		}
		return err
	})
	if err != nil {
		return nil, e.uninstrumentable(ctx, "a build at -"+b.Recipe.StandardName(), err)
	}
	values[metric.TNVAC.Name], values[metric.Sites] = tnvac, float64(subject.Count)
	return x, nil
}

// uninstrumentable explains the failure, if any, of a build that passes without instrumentation.
func (e *Evaluator) uninstrumentable(ctx context.Context, what string, err error) error {
	f := failure.Of(err)
	if f == nil {
		return err
	}
	advice := "Such runs cannot use the network or change a file's mode, their output goes to files, and they make no tail calls that return a value."
	if f.Class == failure.WrongOutput {
		if err := e.Repeats(ctx); err != nil {
			return err
		}
		advice += "\nWith -ffast-math or -ffp-contract=fast they may round differently: allow for that with --tolerance."
	}
	return errors.New(what + " fails once it is instrumented for faults, though none was injected\n  " + f.Detail + "\n" + advice)
}
