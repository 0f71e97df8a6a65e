package eval

import (
	"context"
	"errors"
	"math/rand/v2"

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
	task := Task{Goal: metric.Goal{Objective: metric.Objective{Metric: m}}, Series: rand.Uint64() | 1, Left: Forever}
	if m.Is(metric.TNVAC) {
		task.Live = &Live{r, printed, byFunction}
	} else {
		task.Jobs = []Job{{Recipe: r, Cutoff: metric.Worst, Stock: !r.Spelled(), ByFunction: byFunction && m.Additive}}
	}
	do := e.do
	if e.config.Cluster != nil && r.Spelled() {
		do = e.share
	}
	a, err := do(ctx, task)
	if err != nil {
		return Reading{}, err
	} else if f := a.Results[0].Failure; f != nil {
		return Reading{}, f
	}
	return Reading{a.Results[0].Values[m.Name], a.Results[0].Functions}, nil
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
