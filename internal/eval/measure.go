package eval

import (
	"context"
	"slices"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// engineFrom is the number of recipes from which the engine repays its check.
const engineFrom = 4

// Measure evaluates each recipe in full and gives the results to emit, in order.
func (e *Evaluator) Measure(ctx context.Context, goal metric.Goal, recipes []recipe.Recipe, emit func(i int, r Result) error) error {
	first := slices.IndexFunc(recipes, recipe.Recipe.Spelled)
	useEngine := first >= 0 && len(recipes) >= engineFrom
	if useEngine {
		if _, err := e.CheckEngine(ctx, recipes[first]); err != nil && failure.Of(err) == nil {
			return err
		}
	}
	if e.workloads != nil {
		// Only -O2 has run, and a pipeline may be as slow as -O0.
		e.workloads.Tighten(50)
	}
	window := 4 * e.config.Jobs
	queue := e.NewQueue(ctx, goal, window)
	defer queue.Close()
	repeats := false
	for i := range recipes {
		for next := i + queue.Len(); next < len(recipes) && queue.Len() < window; next++ {
			r := recipes[next]
			queue.Ask(Job{Program: e.Key(), Recipe: r, Cutoff: metric.Worst, Stock: !useEngine || !r.Spelled()})
		}
		_, result, err := queue.Next()
		if result.Status() == string(failure.WrongOutput) && !repeats {
			// Before blaming a candidate, see that the reference is not printing the time.
			repeats = true
			_, err = e.repeats(ctx)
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
