package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

// unable reports whether an error says only that a probe does not work on this
// program or this installation.
func unable(err error) bool {
	return proc.Exited(err) != nil || failure.Of(err) != nil || errors.Is(err, fs.ErrNotExist)
}

// Samples returns where a standard build spends its time, as far as can be told.
func (e *Evaluator) Samples(ctx context.Context, r recipe.Recipe) ([]hot.Sample, error) {
	if e.Program.Platform.Opaque() {
		return nil, nil
	}
	object, err := e.builder.Stock(ctx, r, e.host, build.Probes{Lines: true, Timed: e.focus})
	var samples []hot.Sample
	if err == nil {
		samples, err = e.samplesOf(ctx, object)
	}
	if unable(err) {
		e.note(fmt.Sprintf("passtune could not see where the time goes, so all functions count as hot: %.200s", firstLine(err)))
		return nil, nil
	}
	return samples, err
}

// Located returns the IR of each source at a level, with its loops.
func (e *Evaluator) Located(ctx context.Context, level string) ([]ir.Module, error) {
	return e.modules(ctx, level, e.builder.Located)
}

// LoopsKey identifies where the loops are. A source can change that, which recipes
// go by, and compile to the same code.
func (e *Evaluator) LoopsKey(ctx context.Context) (string, error) {
	modules, err := e.Located(ctx, "O3")
	var key memo.Key
	for _, m := range modules {
		for _, l := range m.Loops {
			key = key.With(l.Function, fmt.Sprint(l.Start, l.Directed))
		}
	}
	return key.String(), err
}

// Hot finds the hot code among the checked functions or, with --function, among
// those that it calls.
func (e *Evaluator) Hot(ctx context.Context, level string, samples []hot.Sample, coverage Coverage) (hot.Map, error) {
	modules, err := e.Located(ctx, level)
	if err != nil {
		return hot.Map{}, err
	}
	checked := map[string]bool{}
	for _, m := range modules {
		for _, f := range m.Functions {
			checked[f.Name] = true
		}
	}
	for _, name := range coverage.Unchecked {
		delete(checked, name)
	}
	all := hot.Find(modules, samples, checked, checked)
	if len(e.focus) == 0 {
		return all, nil
	}
	// Samples also show what it calls through pointers.
	wanted, samples := ir.Callees(modules, e.focus...), slices.Clone(samples)
	for i, s := range samples {
		if !s.InFocus {
			samples[i].Frames = nil
			continue
		}
		for _, f := range s.Frames {
			if wanted[f.Function] = true; slices.Contains(e.focus, f.Function) {
				break
			}
		}
	}
	maps.DeleteFunc(wanted, func(name string, _ bool) bool { return !checked[name] })
	m := hot.Find(modules, samples, wanted, checked)
	m.Others, m.Treated = all.Share-m.Share, hot.WithHosts(modules, wanted, checked)
	return m, nil
}
