package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/stats"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// Job asks for one candidate. It is plain data, and can be sent as JSON.
type Job struct {
	Program string        `json:"program"` // the Evaluator's Key
	Recipe  recipe.Recipe `json:"recipe"`
	// Cutoff is the score to beat. Work stops as soon as the candidate cannot.
	Cutoff metric.Score `json:"cutoff"`
	Stock  bool         `json:"stock,omitempty"` // build with stock tools, not the engine
}

// Result is what became of a candidate.
type Result struct {
	Failure *failure.Failure `json:"failure,omitempty"`
	Object  string           `json:"object,omitempty"` // a hash
	Values  metric.Values    `json:"values,omitempty"`
	// Score is a bound, the best that the candidate could get, unless Complete.
	Score metric.Score `json:"score"`
	// Complete says that it was measured in full and passed the workloads, if
	// there are any.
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

// Evaluate does a job. An error means that no job can be done; a candidate's
// failure is in the result.
func (e *Evaluator) Evaluate(ctx context.Context, goal metric.Goal, job Job) (Result, error) {
	if job.Program != e.Key() {
		return Result{}, fmt.Errorf("the job is for program %s, not %s", job.Program, e.Key())
	}
	result, err := e.evaluate(ctx, goal, job)
	if result.Failure = failure.Of(err); result.Failure != nil {
		return Result{Failure: result.Failure, Object: result.Object, Score: metric.Worst}, nil
	}
	return result, err
}

func (e *Evaluator) evaluate(ctx context.Context, goal metric.Goal, job Job) (Result, error) {
	object, err := shared(e, func() (target.Object, error) {
		if job.Stock {
			return e.builder.Stock(ctx, job.Recipe, e.host)
		}
		return e.builder.Engine(ctx, job.Recipe)
	})
	if err != nil {
		return Result{}, err
	}
	key := memo.Sum(object.Bytes)
	result := Result{Object: key.String(), Values: staticValues(object)}
	if result.Score = goal.Score(result.Values); !result.Score.Better(job.Cutoff) {
		if !goal.Objective.Static {
			result.Score.Cost = metric.Worst.Cost
		}
		return result, nil
	}
	if e.workloads != nil {
		values, err := e.runs.Do(key, func() (metric.Values, error) { return e.run(ctx, goal, job, object) })
		if err != nil {
			return result, err
		}
		maps.Copy(result.Values, values)
	}
	result.Score, result.Complete = goal.Score(result.Values), true
	return result, nil
}

// shared does work that may overlap anything but a timed run.
func shared[T any](e *Evaluator, work func() (T, error)) (T, error) {
	e.machine.RLock()
	defer e.machine.RUnlock()
	return work()
}

// run links an object and checks it on the workloads. It returns the values of
// the goal's noisy metrics.
func (e *Evaluator) run(ctx context.Context, goal metric.Goal, job Job, object target.Object) (metric.Values, error) {
	untimed := []workload.Role{workload.Screen}
	if !goal.Noisy() {
		untimed = append(untimed, workload.Measured)
	}
	b, err := shared(e, func() (*Build, error) {
		b, err := e.newBuild(ctx, job.Recipe, object)
		if err == nil {
			_, err = e.workloads.Run(ctx, b.Program, untimed...)
		}
		return b, err
	})
	if b != nil {
		defer b.Remove()
	}
	if err != nil || !goal.Noisy() {
		return nil, err
	}
	return e.sample(ctx, goal, b, job.Cutoff)
}

// A candidate is timed until it has had maxSamples runs, or minSamples and
// enoughTime, or is behind the cut-off by more than the noise of so many runs.
const (
	minSamples, maxSamples = 3, 9
	enoughTime             = 400 * time.Millisecond
	firstRunNoise          = 0.06
)

func (e *Evaluator) sample(ctx context.Context, goal metric.Goal, b *Build, cutoff metric.Score) (metric.Values, error) {
	e.machine.Lock()
	defer e.machine.Unlock()
	samples := series{}
	samples.add(b.Values)
	for n, began := 1, time.Now(); ; n++ {
		values, err := e.workloads.Run(ctx, b.Program, workload.Measured)
		if err != nil {
			return nil, err
		}
		samples.add(wanted(goal, values))
		medians := samples.medians()
		eased := cutoff.Eased(firstRunNoise / float64(n))
		eased.Excess += firstRunNoise / float64(n)
		score := goal.Score(medians)
		behind := score.Excess > eased.Excess || cutoff.Excess == 0 && score.Cost > eased.Cost
		if behind || n == maxSamples || n >= minSamples && time.Since(began) > enoughTime {
			return medians, nil
		}
	}
}

// wanted returns those of a run's values that the goal asks for.
func wanted(goal metric.Goal, values metric.Values) metric.Values {
	metrics := goal.Metrics()
	maps.DeleteFunc(values, func(name string, _ float64) bool {
		return !slices.ContainsFunc(metrics, func(m metric.Metric) bool { return m.Name == name })
	})
	return values
}

// series holds samples by metric name.
type series map[string][]float64

func (s series) add(values metric.Values) {
	for name, value := range values {
		s[name] = append(s[name], value)
	}
}

func (s series) medians() metric.Values {
	values := metric.Values{}
	for name, samples := range s {
		values[name] = stats.Median(samples)
	}
	return values
}
