package eval

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// engineFrom is the number of recipes from which the engine repays its check.
const engineFrom = 4

// anyPipeline is how much slower than the reference a user's pipeline may be: as slow as -O0.
const anyPipeline = 50

// Measure evaluates each recipe in full and gives the results to emit, in order.
func (e *Evaluator) Measure(ctx context.Context, goal metric.Goal, recipes []recipe.Recipe, emit func(i int, r Result) error) error {
	if err := e.prepareFor(ctx, recipes); err != nil {
		return err
	}
	first := slices.IndexFunc(recipes, recipe.Recipe.Spelled)
	useEngine := first >= 0 && len(recipes) >= engineFrom
	if useEngine {
		if _, err := e.CheckEngine(ctx, recipes[first]); err != nil && failure.Of(err) == nil {
			return err
		}
	}
	if e.workloads != nil {
		e.workloads.Tighten(anyPipeline)
	}
	window := 4 * e.config.Jobs
	queue := e.NewQueue(ctx, goal, window)
	defer queue.Close()
	repeats := false
	for i := range recipes {
		for next := i + queue.Len(); next < len(recipes) && queue.Len() < window; next++ {
			r := recipes[next]
			queue.Ask(Job{Recipe: r, Cutoff: metric.Worst, Stock: !useEngine || !r.Spelled()})
		}
		_, result, err := queue.Next()
		if result.Status() == string(failure.WrongOutput) && !repeats {
			// Before blaming a candidate, see that the reference is not printing the time.
			repeats = true
			err = e.Repeats(ctx)
		}
		if err == nil {
			err = emit(i, result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prepareFor checks the loops that recipes name, and gathers the profiles of
// standard builds. A recipe from a file names its profile by absolute path.
func (e *Evaluator) prepareFor(ctx context.Context, recipes []recipe.Recipe) error {
	var levels []string
	for _, r := range recipes {
		if err := e.builder.CheckLoops(ctx, r); err != nil {
			return err
		}
		if level := r.Units[0].Level; r.Profile != "" && !filepath.IsAbs(r.Profile) && !slices.Contains(levels, level) {
			levels = append(levels, level)
		}
	}
	if len(levels) == 0 {
		return nil
	} else if !e.CanGather() {
		return errors.New("a profile comes from running the program on the host, so it goes with neither --no-run nor another --target")
	}
	profiles, err := e.Gather(ctx, levels...)
	if err == nil && profiles == nil {
		err = errors.New(strings.Join(e.notes, "; "))
	}
	return errors.Join(err, e.Use(profiles))
}
