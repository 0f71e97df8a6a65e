package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/stats"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// Job asks for one candidate. It is plain data, so it can be sent to a worker.
type Job struct {
	Recipe recipe.Recipe
	// Cutoff is the score to beat. Work stops as soon as the candidate cannot.
	Cutoff metric.Score
	// Interest, if set, is a worse score up to which noisy metrics are still estimated.
	Interest *metric.Score
	Stock    bool // build with stock tools, not the engine
	// Rival, if set, is what noisy metrics are measured against.
	Rival *Rival
	// Survey asks for no score, but for the seconds in each loop as the values.
	Survey bool
	// ByFunction asks for Result.Functions.
	ByFunction bool
}

// Rival is a build with its values. A candidate runs beside it, and gets these
// values changed by as much as the two differ, whatever the machine's speed then is.
type Rival struct {
	Recipe recipe.Recipe
	Values metric.Values
}

func (r *Rival) equal(other *Rival) bool {
	return r == other || r != nil && other != nil && maps.Equal(r.Values, other.Values) && r.Recipe.Identity() == other.Recipe.Identity()
}

// Result is what became of a candidate.
type Result struct {
	Failure *failure.Failure `json:"failure,omitempty"`
	Object  string           `json:"object,omitempty"` // a hash
	Values  metric.Values    `json:"values,omitempty"`
	// Functions has each one's part of the size.
	Functions metric.Values `json:"-" cbor:"functions,omitempty"`
	// Faults is the SDC rate, if it was measured without a rival. It is not recorded.
	Faults stats.Rate `json:"-" cbor:"faults"`
	// Score is only a bound or an estimate, unless Complete.
	Score metric.Score `json:"score"`
	// Complete says that it was measured in full and passed the workloads, if
	// there are any. Against a rival, it was also clearly ahead of its cut-off.
	Complete bool `json:"complete"`
}

// OK is the status of a candidate that has not failed.
const OK = "ok"

// Status returns OK or the class of the failure.
func (r Result) Status() string {
	if r.Failure != nil {
		return string(r.Failure.Class)
	}
	return OK
}

// note makes a candidate's failure the result, and returns any other error.
func (r *Result) note(err error) error {
	f := failure.Of(err)
	if f == nil {
		return err
	}
	*r = Result{Failure: f, Object: r.Object, Score: metric.Worst}
	return nil
}

// evaluate does a job that needs no timed run.
func (e *Evaluator) evaluate(ctx context.Context, goal metric.Goal, job Job, result *Result) error {
	object, _, hopeful, err := e.compile(ctx, goal, job, result)
	roles := []workload.Role{workload.Screen}
	if _, counted := e.counts.Get(object.Key()); !counted || e.Program.Platform.IsHost() { // else that run was the check
		roles = append(roles, workload.Measured)
	}
	if hopeful && e.workloads != nil && (len(roles) > 1 || len(e.workloads.Of(workload.Screen)) > 0) {
		_, err = e.checks.Do(object.Key(), func() (struct{}, error) {
			return struct{}{}, e.linked(ctx, object, func(program string) error { return e.workloads.Run(ctx, program, roles...) })
		})
	}
	result.Complete = hopeful && err == nil
	return err
}

// compile builds a job's object and fills in its exact metrics. hopeful says that
// the candidate may still beat its cut-off.
func (e *Evaluator) compile(ctx context.Context, goal metric.Goal, job Job, result *Result) (object target.Object, x *exposure, hopeful bool, err error) {
	if object, err = e.object(ctx, job.Recipe, job.Stock, e.probes()); err != nil {
		return object, nil, false, err
	}
	key := object.Key()
	if e.config.Faults != nil {
		if x, err = e.expose(ctx, job.Recipe, job.Stock); err != nil {
			return object, nil, false, err
		}
		key = key.With(x.key.String())
	}
	w, err := e.weigh(ctx, goal, object, job.ByFunction)
	if result.Object, result.Values = key.String(), w.values; err != nil {
		return object, nil, false, err
	} else if job.ByFunction {
		result.Functions = w.functions
	}
	figures, err := e.scripted(ctx, job.Recipe, object, job.Stock)
	if maps.Copy(result.Values, figures); err != nil {
		return object, nil, false, err
	} else if len(figures) > 0 {
		result.Object = key.With(fmt.Sprint(figures)).String()
	}
	if goal.Has(metric.TNVAC) && goal.Score(result.Values).Better(job.Cutoff) {
		if result.Values[metric.TNVAC.Name], err = e.tnvac(ctx, x); err != nil {
			return object, nil, false, err
		}
	}
	if slices.ContainsFunc(goal.Metrics(), func(m metric.Metric) bool { return m.Counted }) && goal.Score(result.Values).Better(job.Cutoff) {
		counts, err := e.countsOf(ctx, object)
		if maps.Copy(result.Values, counts); err != nil {
			return object, nil, false, err
		}
	}
	result.Score = goal.Score(result.Values)
	hopeful = result.Score.Better(job.Cutoff)
	if _, known := result.Values[goal.Objective.Name]; !hopeful && !known {
		result.Score.Cost = metric.Worst.Cost
	}
	return object, x, hopeful, nil
}

func (e *Evaluator) object(ctx context.Context, r recipe.Recipe, stock bool, probes build.Probes) (target.Object, error) {
	if stock {
		return e.builder.Stock(ctx, r, e.host, probes)
	}
	return e.builder.Engine(ctx, r, probes)
}
