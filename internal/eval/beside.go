package eval

import (
	"context"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/workload"
)

// Unmeasured is the status of a trial that there was no time for.
const Unmeasured = "unmeasured"

// Trial is a build beside a reference.
type Trial struct {
	Status   string      `json:"status"` // OK, Unmeasured or a class of failure
	Detail   string      `json:"detail,omitempty"`
	Same     bool        `json:"same,omitempty"` // its code is the reference's
	Value    float64     `json:"value,omitempty"`
	Ratio    float64     `json:"ratio,omitempty"` // to the reference's value
	Interval *[2]float64 `json:"interval,omitempty"`
	// Workloads has the same for each run and then each hold-out, if there are several and the objective is timed.
	Workloads []Trial `json:"-"`
}

// Sure returns -1 if the value is surely lower than the reference's, 1 if it is surely higher, and else 0.
func (t Trial) Sure() int {
	low, high := t.Ratio, t.Ratio
	if t.Interval != nil {
		low, high = t.Interval[0]-race.Margin, t.Interval[1]+race.Margin
	}
	switch {
	case t.Status != OK || t.Same:
	case high < 1:
		return -1
	case low > 1:
		return 1
	}
	return 0
}

func failedTrial(f *failure.Failure) Trial { return Trial{Status: string(f.Class), Detail: f.Detail} }

// Beside measures recipes beside a reference, in order, until about a deadline. It returns the reference's trial first.
// byWorkload asks for Trial.Workloads.
func (e *Evaluator) Beside(ctx context.Context, m metric.Metric, reference recipe.Recipe, recipes []recipe.Recipe, deadline time.Time, byWorkload bool) ([]Trial, error) {
	recipes = slices.Concat([]recipe.Recipe{reference}, recipes)
	trials := slices.Repeat([]Trial{{Status: Unmeasured}}, len(recipes))
	// No work starts after the deadline. What is under way then gets a little longer.
	limited, cancel := context.WithDeadline(ctx, deadline.Add(max(time.Second, time.Until(deadline)/4)))
	defer cancel()
	var err error
	if m.Exact {
		err = e.exactTrials(limited, m, recipes, trials, deadline)
	} else {
		err = (&races{Evaluator: e, m: m, recipes: recipes, trials: trials, deadline: deadline, byWorkload: byWorkload}).run(limited)
	}
	if limited.Err() != nil {
		err = ctx.Err()
	}
	return trials, err
}

func (e *Evaluator) exactTrials(ctx context.Context, m metric.Metric, recipes []recipe.Recipe, trials []Trial, deadline time.Time) error {
	var first Result
	wanted := func(i int) bool { return i < 2 || time.Now().Before(deadline) }
	return e.inOrder(ctx, metric.Goal{Objective: metric.Objective{Metric: m}}, recipes, true, wanted, func(i int, result Result) error {
		if i == 0 {
			first = result
		}
		switch value, base := result.Values[m.Name], first.Values[m.Name]; {
		case result.Failure != nil && i == 0:
			return result.Failure
		case result.Failure != nil:
			trials[i] = failedTrial(result.Failure)
		case base == 0:
			trials[i] = Trial{Status: OK, Same: result.Object == first.Object, Value: value, Ratio: 1 + min(value, 1)}
		default:
			trials[i] = Trial{Status: OK, Same: result.Object == first.Object, Value: value, Ratio: value / base}
		}
		return nil
	})
}

// races are trials of a noisy metric. Builds with the same code share one.
type races struct {
	*Evaluator
	m          metric.Metric
	recipes    []recipe.Recipe
	trials     []Trial
	deadline   time.Time
	byWorkload bool

	builds []*Build // by recipe; nil for one that needs no lane
	twins  []int    // the first recipe with the same code
	seen   map[memo.Key]int
}

// lanes returns how many builds the next race has beside the reference. Some may be far slower than that.
func (r *races) lanes() int {
	const most, slower = 5, 3
	return int(max(1, min(most, time.Until(r.deadline)/max(1, slower*Cycle*r.SampleTime(workload.Measured)))))
}

func (r *races) run(ctx context.Context) error {
	r.builds, r.twins, r.seen = make([]*Build, len(r.recipes)), make([]int, len(r.recipes)), map[memo.Key]int{}
	defer func() {
		for i, b := range r.builds {
			if b != nil {
				b.Remove()
			} else if r.trials[i].Status == "" {
				r.trials[i] = r.trials[r.twins[i]]
			}
		}
	}()
	var waiting []int
	var last time.Duration // the race's length
	for next := 0; next < len(r.recipes) || len(waiting) > 0; {
		if next > 0 && last > 0 && time.Until(r.deadline) < last/2 {
			break
		}
		if end := min(len(r.recipes), next+2*r.config.Jobs); len(waiting) < r.lanes() && next < end {
			fresh, err := r.build(ctx, next, end)
			if next, waiting = end, append(waiting, fresh...); err != nil {
				return err
			} else if last > 0 || time.Now().Before(r.deadline) {
				continue
			}
		}
		began, some := time.Now(), waiting[:min(len(waiting), r.lanes())]
		// What is left of the time is shared as if the recipes to come were as distinct as those so far.
		left := len(waiting) + (len(r.recipes)-next)*len(r.seen)/next
		if err := r.race(ctx, some, time.Until(r.deadline)*time.Duration(len(some))/time.Duration(max(1, left))); err != nil {
			return err
		}
		waiting, last = waiting[len(some):], time.Since(began)
	}
	return nil
}

// build makes some of the builds, and returns the numbers of those that need a lane.
func (r *races) build(ctx context.Context, from, to int) (fresh []int, err error) {
	keys := make([]memo.Key, to-from)
	err = parallel.For(ctx, r.config.Jobs, to-from, func(ctx context.Context, j int) error {
		i, recipe := from+j, r.recipes[from+j]
		object, err := r.object(ctx, recipe, !recipe.Spelled(), build.Probes{})
		if keys[j] = object.Code(); err == nil && r.m.Faulted { // faults go by the IR
			var x *exposure
			x, err = r.expose(ctx, recipe, !recipe.Spelled())
			keys[j] = keys[j].With(x.key.String())
		}
		if err == nil {
			r.builds[i], err = r.newBuild(ctx, recipe, object)
		}
		if f := failure.Of(err); f != nil && i > 0 {
			r.trials[i], err = failedTrial(f), nil
		}
		return err
	})
	for j := 0; j < len(keys) && err == nil; j++ {
		i := from + j
		if r.builds[i] == nil {
			continue
		}
		if twin, known := r.seen[keys[j]]; known {
			r.builds[i].Remove()
			r.builds[i], r.twins[i], r.trials[i].Status = nil, twin, ""
		} else if r.seen[keys[j]] = i; i > 0 {
			fresh = append(fresh, i)
		}
	}
	if from == 0 {
		r.trials[0] = Trial{Status: OK, Same: true, Ratio: 1}
	}
	return fresh, err
}

func (r *races) race(ctx context.Context, numbers []int, within time.Duration) error {
	builds := []*Build{r.builds[0]}
	for _, i := range numbers {
		builds = append(builds, r.builds[i])
	}
	if r.m.Faulted || r.byWorkload && len(r.Workloads(workload.Holdout)) > 0 {
		within /= 3
	}
	lanes, err := r.Race(ctx, builds, workload.Measured, Cycle, within)
	if err == nil && r.m.Faulted {
		err = r.Strike(ctx, builds, lanes, 2*within)
	}
	var holdouts []race.Lane
	runs, held := len(r.Workloads(workload.Measured)), len(r.Workloads(workload.Holdout))
	split := r.byWorkload && runs+held > 1 && !r.m.Faulted && r.m.Workload == 0
	if err == nil && split && held > 0 {
		holdouts, err = r.Race(ctx, builds, workload.Holdout, Cycle, within)
	}
	if err != nil {
		return err
	} else if lanes[0].Out != nil {
		return lanes[0].Out
	}
	for j, i := range append([]int{0}, numbers...) {
		r.trials[i] = trialOf(lanes[j], lanes[0], r.m)
		for n := 0; split && n < runs+held; n++ {
			if n < runs {
				r.trials[i].Workloads = append(r.trials[i].Workloads, trialOf(lanes[j], lanes[0], r.m.Of(n+1)))
			} else {
				r.trials[i].Workloads = append(r.trials[i].Workloads, trialOf(holdouts[j], holdouts[0], r.m.Of(n-runs+1)))
			}
		}
	}
	r.trials[0].Same, r.trials[0].Interval = true, nil
	return nil
}

func trialOf(lane, reference race.Lane, m metric.Metric) Trial {
	if f := failure.Of(lane.Out); f != nil {
		return failedTrial(f)
	}
	value, base := lane.Means()[m.Name], reference.Means()[m.Name]
	if base <= 0 || reference.Out != nil {
		return Trial{Status: Unmeasured}
	}
	interval := race.Judge{Claims: 1}.Ratio(lane, reference, m)
	if interval == nil { // it has no upper end
		interval = &[2]float64{0, 100}
	}
	return Trial{Status: OK, Value: value, Ratio: value / base, Interval: interval}
}
