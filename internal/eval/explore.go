package eval

import (
	"context"
	"errors"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Explorer returns one for some moves, once the engine is known to make them as stock
// tools do. The caller must Close it.
func (e *Evaluator) Explorer(ctx context.Context, moves []recipe.Recipe) (*build.Explorer, error) {
	if _, err := e.CheckEngine(ctx, moves[0]); err != nil && failure.Of(err) == nil {
		return nil, err
	}
	return e.builder.NewExplorer(ctx, moves)
}

// CodeOf returns a hash of the code of a standard build, as plain clang makes it.
func (e *Evaluator) CodeOf(ctx context.Context, level string) (string, error) {
	b := e.baselines[level]
	if b == nil {
		r, _ := recipe.Standard(level)
		object, err := e.builder.Stock(ctx, r, nil, build.Probes{})
		if err != nil {
			return "", err
		}
		b = &Build{Object: object}
	}
	return b.Object.Content().String(), nil
}

// Reading is a metric's value for a whole program and, where that adds up, for each function.
type Reading struct {
	Value     float64       `json:"value"`
	Functions metric.Values `json:"functions,omitempty"`
}

// Read measures one metric of a recipe in full. A candidate's failure is the error. printed, if it is
// set, is the recipe's optimised IR, which spares tnvac the build.
func (e *Evaluator) Read(ctx context.Context, m metric.Metric, r recipe.Recipe, printed [][]byte, byFunction bool) (_ Reading, err error) {
	if m.Is(metric.TNVAC) {
		x := &exposure{texts: printed}
		if printed == nil {
			if x, err = e.expose(ctx, r, true); err != nil {
				return Reading{}, err
			}
		}
		counted, err := e.weighLive(ctx, x, byFunction)
		if err != nil {
			return Reading{}, err
		}
		return Reading{float64(counted.Count), counted.Functions}, nil
	}
	queue := e.NewQueue(ctx, metric.Goal{Objective: metric.Objective{Metric: m}}, 1)
	defer queue.Close()
	queue.Ask(Job{Program: e.Key(), Recipe: r, Cutoff: metric.Worst, Stock: !r.Spelled(), ByFunction: byFunction && m.Additive})
	_, result, err := queue.Next()
	if err == nil && result.Failure != nil {
		err = result.Failure
	}
	return Reading{result.Values[m.Name], result.Functions}, err
}

// Printed returns the IR of each source as the front end leaves it at a level.
func (e *Evaluator) Printed(ctx context.Context, level string) (texts [][]byte, err error) {
	modules, err := e.modules(ctx, level, e.builder.IR)
	for _, m := range modules {
		texts = append(texts, m.Text())
	}
	return texts, err
}

// Rest ends the compiling processes until they are needed again. No build may be under way.
func (e *Evaluator) Rest() { e.builder.Rest() }

// Optimised returns a recipe's IR as the code generator gets it.
func (e *Evaluator) Optimised(ctx context.Context, r recipe.Recipe) ([][]byte, error) {
	if err := e.prepareFor(ctx, []recipe.Recipe{r}); err != nil {
		return nil, err
	} else if r.Link == recipe.LTO && e.host == nil {
		return nil, errors.New("link-time optimisation needs a program that is linked and run")
	}
	return e.builder.Optimised(ctx, r, true, e.host, build.Probes{})
}
