package eval

import (
	"context"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Task is a piece of work on one machine: jobs, faults, or a count of live values.
type Task struct {
	Goal metric.Goal
	Jobs []Job // one, or with noisy metrics any number that have the same rival
	// For noisy metrics:
	Series uint64          // tasks of one series remember each other's results
	Left   time.Duration   // until they should be over
	Ahead  []recipe.Recipe // for the cores that have no job

	Strike *Strike
	Live   *Live
}

// Strike asks for some faults of the user's campaign.
type Strike struct {
	Recipe   recipe.Recipe
	From, To int
}

// Live asks for tnvac.
type Live struct {
	Recipe     recipe.Recipe
	Printed    [][]byte // its optimised IR, if that is at hand
	ByFunction bool
}

// Answer is what a task has given.
type Answer struct {
	Results []Result // one for each job, or for Live
	Late    []int    // the jobs that there was no time for
	Records []fault.Record
	Notes   []string
}

// A doer does tasks: on this machine, or in a cluster. An error means that none can be done.
type doer func(context.Context, Task) (Answer, error)

// isAlone reports whether a task needs a machine to itself, to time runs or to use all cores.
func (t Task) isAlone() bool { return t.Strike != nil || t.Goal.Noisy() }

// do is the doer on this machine. Nothing else may be under way if the task isAlone.
func (e *Evaluator) do(ctx context.Context, t Task) (a Answer, err error) {
	switch {
	case t.Strike != nil:
		a.Records, err = e.strike(ctx, *t.Strike)
		return a, err
	case t.Goal.Noisy():
		if t.Series != e.series {
			e.series, e.known = t.Series, memo.New[Result](8<<20, nil)
		}
		return newBatch(e, t).run(ctx)
	case t.Live != nil:
		a.Results = make([]Result, 1)
		return a, a.Results[0].note(e.live(ctx, *t.Live, &a.Results[0]))
	}
	a.Results = make([]Result, 1)
	return a, a.Results[0].note(e.evaluate(ctx, t.Goal, t.Jobs[0], &a.Results[0]))
}

func (e *Evaluator) strike(ctx context.Context, s Strike) (records []fault.Record, err error) {
	if identity := s.Recipe.Identity(); identity != e.struckIdentity {
		subject, err := e.Subject(ctx, s.Recipe)
		if err != nil {
			return nil, err
		}
		e.struck, e.struckIdentity = subject, identity
	}
	defer e.NoteObstacles(e.struck)
	records = slices.Grow(records, s.To-s.From+1)
	err = e.struck.Inject(ctx, e.Campaign(s.From, s.To), func(r fault.Record) error {
		records = append(records, r)
		return nil
	})
	return records, err
}

func (e *Evaluator) live(ctx context.Context, l Live, result *Result) (err error) {
	x := &exposure{texts: l.Printed}
	if l.Printed == nil {
		if x, err = e.expose(ctx, l.Recipe, true); err != nil {
			return err
		}
	}
	counted, err := e.weighLive(ctx, x, l.ByFunction)
	if err == nil {
		result.Values, result.Functions = metric.Values{metric.TNVAC.Name: float64(counted.Count)}, counted.Functions
	}
	return err
}
