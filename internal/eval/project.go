package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// IsProject reports whether the program comes from the user's own build.
func (e *Evaluator) IsProject() bool { return e.Program.Plan != nil }

// openProject makes the user's own build the reference, and keeps to the sources that are in it.
func (e *Evaluator) openProject(ctx context.Context) (err error) {
	spec, plan := e.config.Program, e.Program.Plan
	if e.host, err = target.NewProjectHost(ctx, e.Toolchain, e.Program, e.scratch, e.config.Jobs); err != nil {
		return err
	}
	if spec.Build == "" && e.config.NoRun {
		e.host = nil
	} else if spec.Build == "" {
		if err := e.host.LinkAll(spec.Executable, slices.Concat(spec.Harness, spec.Flags)); err != nil {
			return err
		}
	}
	err = e.keep(ctx, func(s program.Source, _ int) bool {
		entry, _ := cmp.Or(e.config.Judged, &recipe.Recipe{}).SourceFor(s.File, s.Settings, s.Level)
		return plan.Takes(s.Compile) && (entry.File == "" || entry.Level+entry.Code != "")
	})
	if err != nil {
		return err
	}
	if e.Program.UsesLTO() {
		return nil
	}
	scales, err := e.scalesOf(ctx, e.reference)
	if err != nil {
		return err
	}
	parts := e.reference.Object.Parts
	return e.keep(ctx, func(_ program.Source, i int) bool {
		_, functions := scales[i].Weigh(parts[i])
		return len(functions) > 0
	})
}

// keep leaves all but some sources as the user's build makes them, and builds the reference anew.
func (e *Evaluator) keep(ctx context.Context, wanted func(s program.Source, i int) bool) error {
	var sources []program.Source
	for i, s := range e.Program.Sources {
		if wanted(s, i) {
			sources = append(sources, s)
		}
	}
	if len(sources) == 0 {
		return errors.New("none of the files to tune has code in the program; check --program, --include and --exclude")
	} else if len(sources) == len(e.Program.Sources) && e.reference != nil {
		return nil
	}
	*e.Program, e.referenceName = *e.Program.With(sources), ""
	own, err := e.standard(ctx, e.Program.OwnLevel())
	if f := failure.Of(err); f != nil {
		advice := "passtune repeats the build's link away from its tree, and that fails"
		if e.config.Program.Build == "" {
			advice = "a compile_commands.json has no link, so give the libraries after --, as in: -- -lm. The program does not link"
		}
		return errors.New(advice + ":\n" + f.Detail)
	} else if err != nil {
		return err
	}
	own.Took = e.compileTime() / time.Duration(min(e.config.Jobs, len(sources)))
	e.reference, e.referenceName = own, e.Program.OwnLevel()
	return nil
}

// compileTime is what the user's build takes for the sources, on one core.
func (e *Evaluator) compileTime() (total time.Duration) {
	for _, s := range e.Program.Sources {
		total += e.Program.Plan.Compiles[s.Compile].Took
	}
	return total
}

// keepHot keeps to the sources that take time. Those of shared libraries cannot be told apart.
func (e *Evaluator) keepHot(ctx context.Context) error {
	const fewFiles, leastShare = 3, 0.003
	if len(e.Program.Sources) <= fewFiles || e.Program.UsesLTO() || len(e.Program.Plan.Libraries()) > 0 {
		return nil
	}
	key, record := e.workloads.Key().With(e.reference.Object.Key().String()).String(), e.config.Program.Record
	names, known := record.Hot[key]
	if !known {
		samples, err := e.samplesOf(ctx, e.reference.Object)
		if unable(err) {
			return nil
		} else if err != nil {
			return err
		}
		seconds, total := map[string]float64{}, 0.0
		for _, s := range samples {
			if total += s.Seconds; len(s.Frames) > 0 {
				seconds[s.Frames[len(s.Frames)-1].Function] += s.Seconds
			}
		}
		for i, part := range e.reference.Object.Parts {
			own := 0.0
			for name := range part.Functions() {
				name, _, _ = strings.Cut(name, ".")
				own += seconds[name]
			}
			if own > leastShare*total {
				names = append(names, e.Program.Sources[i].Name)
			}
		}
		record.Hot = map[string][]string{key: names}
	}
	err := e.keep(ctx, func(s program.Source, _ int) bool { return len(names) == 0 || slices.Contains(names, s.Name) })
	e.reference.checked = true // it has the same objects
	return err
}

// Libraries returns the project's shared libraries that lie beside a build's program.
func (e *Evaluator) Libraries(b *Build) (paths []string) {
	if e.IsProject() && b.Program != "" {
		for _, name := range e.Program.Plan.Libraries() {
			paths = append(paths, filepath.Join(b.dir, name))
		}
	}
	return paths
}

// launched builds a project with stock tools, and sees that passtune cc makes the same objects.
func (e *Evaluator) launched(ctx context.Context, r recipe.Recipe, dir string) (object target.Object, err error) {
	again := make([][]byte, len(e.Program.Sources))
	err = parallel.For(ctx, e.config.Jobs, 1+len(again), func(ctx context.Context, i int) (err error) {
		if i--; i < 0 {
			object, err = e.builder.Stock(ctx, r, e.host, build.Probes{})
			return err
		} else if u, _ := r.Compact().UnitFor(e.Program.Sources[i].Name); len(u.Stages) == 0 {
			return nil // both run the same command
		}
		b, output := e.builder.For(e.Program.With(e.Program.Sources[i:i+1]), 1), filepath.Join(dir, fmt.Sprint("launched-", i))
		defer b.Close()
		if _, err = b.Launch(ctx, r, build.Launch{Output: output}); err == nil {
			again[i], err = os.ReadFile(output)
		}
		return err
	})
	for i := 0; i < len(again) && err == nil; i++ {
		if again[i] != nil && !slices.Equal(again[i], object.Parts[i].Bytes) {
			err = failure.New(failure.NotReproducible, "passtune cc and the stock tools give different objects for %s", e.Program.Sources[i].Name)
		}
	}
	return object, err
}

// Pinned returns r as it is delivered: with the compiler and the files that it is for.
func (e *Evaluator) Pinned(ctx context.Context, r recipe.Recipe) (recipe.Recipe, error) {
	return e.builder.Pinned(ctx, e.Toolchain.Stamp(r))
}

// Aged returns r as passtune cc would apply it now, and notes the files that have changed.
func (e *Evaluator) Aged(ctx context.Context, r recipe.Recipe) (recipe.Recipe, error) {
	aged, changed, err := e.builder.Aged(ctx, r)
	if len(changed) > 0 {
		e.note(fmt.Sprintf("these have changed since they were tuned, so they get only the recipe's standard passes: %.400s", strings.Join(changed, ", ")))
	}
	var fresh []string
	for _, s := range e.Program.Sources {
		if entry, _ := r.SourceFor(s.File, s.Settings, s.Level); entry == (recipe.Source{}) && e.IsProject() {
			fresh = append(fresh, s.Name)
		}
	}
	if len(fresh) > 0 {
		e.note(fmt.Sprintf("the recipe does not know these files, so they are built as without it: %.400s", strings.Join(fresh, ", ")))
	}
	return aged, err
}
