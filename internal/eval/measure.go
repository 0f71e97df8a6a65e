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
	useEngine := len(recipes) >= engineFrom
	if err := e.ready(ctx, recipes, useEngine); err != nil {
		return err
	}
	repeats := false
	return e.inOrder(ctx, goal, recipes, useEngine, func(int) bool { return true }, func(i int, result Result) error {
		if result.Status() == string(failure.WrongOutput) && !repeats {
			// Before blaming a candidate, see that the reference is not printing the time.
			repeats = true
			if err := e.Repeats(ctx); err != nil {
				return err
			}
		}
		return emit(i, result)
	})
}

// inOrder evaluates recipes side by side, up to the first that is not wanted when its turn comes.
func (e *Evaluator) inOrder(ctx context.Context, goal metric.Goal, recipes []recipe.Recipe, useEngine bool, wanted func(i int) bool, emit func(i int, r Result) error) error {
	window := 4 * e.config.Jobs
	queue := e.NewQueue(ctx, goal, window)
	defer queue.Close()
	for i := 0; ; i++ {
		for next := i + queue.Len(); next < len(recipes) && queue.Len() < window && wanted(next); next++ {
			queue.Ask(Job{Recipe: recipes[next], Cutoff: metric.Worst, Stock: !useEngine || !recipes[next].Spelled()})
		}
		if queue.Len() == 0 {
			return nil
		}
		_, result, err := queue.Next()
		if err == nil {
			err = emit(i, result)
		}
		if err != nil {
			return err
		}
	}
}

// Ready prepares the engine and the workloads for any recipes that are like these.
func (e *Evaluator) Ready(ctx context.Context, recipes ...recipe.Recipe) error {
	return e.ready(ctx, recipes, true)
}

func (e *Evaluator) ready(ctx context.Context, recipes []recipe.Recipe, useEngine bool) error {
	if err := e.prepareFor(ctx, recipes); err != nil {
		return err
	}
	if e.workloads != nil {
		e.workloads.Tighten(anyPipeline)
	}
	if i := slices.IndexFunc(recipes, recipe.Recipe.Spelled); i >= 0 && useEngine {
		if _, err := e.CheckEngine(ctx, recipes[i]); err != nil && failure.Of(err) == nil {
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
