package eval

import (
	"cmp"
	"context"
	"fmt"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/workload"
)

// Subject builds r with stock tools and readies it for faults.
func (e *Evaluator) Subject(ctx context.Context, r recipe.Recipe) (*fault.Subject, error) {
	if err := e.prepareFor(ctx, []recipe.Recipe{r}); err != nil {
		return nil, err
	}
	e.workloads.Tighten(anyPipeline)
	x, err := e.expose(ctx, r, true)
	if err != nil {
		return nil, e.failsAlone(ctx, err)
	}
	subject, err := e.subjectOf(ctx, x)
	if failure.Of(err) != nil {
		if _, own := e.timeAlone(ctx, r); own != nil {
			return nil, own
		}
	} else if err == nil && subject.Count == 0 {
		err = ErrNoSites
	}
	return subject, e.uninstrumentable(ctx, "this build", err)
}

// Identify returns a hash of all that the faults of the user's campaign on a subject depend on.
func (e *Evaluator) Identify(subject *fault.Subject) (string, error) {
	key, err := subject.Key()
	return key.With(e.Key(), fmt.Sprint(e.config.Faults.Seed, e.config.Faults.Plain)).String(), err
}

// Exposed returns the metrics of r that need no faults.
func (e *Evaluator) Exposed(ctx context.Context, r recipe.Recipe) (metric.Values, error) {
	values, err := e.timeAlone(ctx, r)
	if err != nil {
		return nil, err
	}
	var own, unoptimised float64
	err = parallel.For(ctx, e.config.Jobs, 2, func(ctx context.Context, i int) (err error) {
		if i == 0 {
			own, err = e.tnvacOf(ctx, r)
		} else {
			unoptimised, err = e.UnoptimisedTNVAC(ctx)
		}
		return err
	})
	values[metric.TNVAC.Name] = own
	values.AddReliabilityGain(unoptimised)
	return values, err
}

// timeAlone returns r's time and size.
func (e *Evaluator) timeAlone(ctx context.Context, r recipe.Recipe) (metric.Values, error) {
	b, err := e.reference, error(nil)
	if r.Identity() != b.Recipe.Identity() {
		b = &Build{Recipe: r}
		if b.Object, err = e.builder.Stock(ctx, r, e.host, build.Probes{}); err != nil {
			return nil, e.failsAlone(ctx, err)
		}
	}
	n, err := e.enterTimed(ctx, b)
	if err != nil {
		return nil, err
	}
	goal := metric.Goal{Objective: metric.Objective{Metric: metric.Time}, Also: []metric.Metric{metric.Size}}
	timed, err := batch{Evaluator: e, goal: goal}.alone(ctx, []*entrant{n}, course{role: workload.Measured, layouts: 1}, race.FewestRounds)
	if err != nil {
		return nil, err
	}
	return goal.Wanted(timed[0].Values), e.failsAlone(ctx, timed[0].Out)
}

// failsAlone explains the failure, if any, of a build that has had no fault.
func (e *Evaluator) failsAlone(ctx context.Context, err error) error {
	if f := failure.Of(err); f != nil {
		return cmp.Or(e.Repeats(ctx), fmt.Errorf("this build fails without any fault (%s)\n%s", f.Class, f.Detail))
	}
	return err
}

// Repeats refuses a program whose result changes by itself, as one that prints the time.
func (e *Evaluator) Repeats(ctx context.Context) error {
	if e.workloads == nil {
		return nil
	}
	return e.workloads.Repeats(ctx, e.reference.Program)
}
