package eval

import (
	"context"
	"fmt"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/workload"
)

// Subject builds r with stock tools and readies it for faults, with their source lines.
// values are its exact metrics and its time.
func (e *Evaluator) Subject(ctx context.Context, r recipe.Recipe) (_ *fault.Subject, values metric.Values, err error) {
	defer func() {
		if f := failure.Of(err); f != nil {
			err = fmt.Errorf("this build fails without any fault (%s)\n%s", f.Class, f.Detail)
		}
	}()
	if err := e.prepareFor(ctx, []recipe.Recipe{r}); err != nil {
		return nil, nil, err
	}
	e.workloads.Tighten(anyPipeline)
	object, err := e.builder.Stock(ctx, r, e.host, build.Probes{})
	if err != nil {
		return nil, nil, err
	}
	n, err := e.enterTimed(ctx, &Build{Recipe: r, Object: object})
	if err != nil {
		return nil, nil, err
	}
	timed, err := batch{Evaluator: e, goal: metric.Goal{Objective: metric.Objective{Metric: metric.Time}}}.alone(ctx, []*entrant{n}, course{role: workload.Measured, layouts: 1}, race.FewestRounds)
	if err == nil && timed[0].Out != nil {
		if err = e.Repeats(ctx); err == nil {
			err = timed[0].Out
		}
	}
	if err != nil {
		return nil, nil, err
	}
	values = metric.Values{metric.Size.Name: timed[0].Values[metric.Size.Name], metric.Time.Name: timed[0].Values[metric.Time.Name]}
	x, err := e.exposeBuild(ctx, &Build{Recipe: r}, values)
	if err != nil {
		return nil, nil, err
	} else if x.subject.Count == 0 {
		return nil, nil, ErrNoSites
	}
	return x.subject, values, nil
}

// Repeats refuses a program whose result changes by itself, as one that prints the time.
func (e *Evaluator) Repeats(ctx context.Context) error {
	return e.workloads.Repeats(ctx, e.reference.Program)
}
