package eval

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/workload"
)

// batch does jobs with noisy metrics. It builds them on all cores, has the machine to
// itself to time them, and injects faults on all cores again. All have the same rival.
type batch struct {
	*Evaluator
	goal     metric.Goal
	deadline time.Time // zero for none
	tickets  []*ticket
	ahead    []recipe.Recipe
}

func newBatch(e *Evaluator, t Task) batch {
	b := batch{Evaluator: e, goal: t.Goal, ahead: t.Ahead}
	if t.Left != Forever {
		b.deadline = time.Now().Add(t.Left)
	}
	for _, job := range t.Jobs {
		b.tickets = append(b.tickets, &ticket{job: job})
	}
	return b
}

func (b batch) left() time.Duration {
	if b.deadline.IsZero() {
		return Forever
	}
	return time.Until(b.deadline)
}

// sampleTime is about how long a candidate's part in a round takes. It falls with the
// rival's time where slow candidates are stopped.
func (b batch) sampleTime() time.Duration {
	job, reference := b.tickets[0].job, b.SampleTime(workload.Measured)
	if b.courseFor(job).stop != 1 || b.timer != "" || b.config.Workloads.Meter != nil {
		return reference
	}
	return min(reference, tooSlow(time.Duration(job.Rival.Values[metric.Time.Name]*float64(time.Second))))
}

func (b batch) run(ctx context.Context) (a Answer, err error) {
	err = b.settle(ctx)
	for i, t := range b.tickets {
		if a.Results = append(a.Results, t.result); t.err != nil {
			a.Late = append(a.Late, i)
		}
	}
	return a, err
}

// settle gives every ticket its result, or ErrOutOfTime.
func (b batch) settle(ctx context.Context) error {
	entrants := make([]*entrant, len(b.tickets))
	err := parallel.For(ctx, b.config.Jobs, len(b.tickets)+len(b.ahead), func(ctx context.Context, i int) (err error) {
		if i >= len(b.tickets) {
			limited, cancel := context.WithTimeout(ctx, b.patience(b.tickets[0].job))
			defer cancel()
			b.buildAhead(limited, b.ahead[i-len(b.tickets)])
			return nil
		}
		t := b.tickets[i]
		// Each candidate so far needs about two runs, and so does the rival.
		if b.left() < time.Duration(2*i+2*race.FewestRounds)*b.sampleTime() {
			t.err = ErrOutOfTime
			return nil
		}
		limited, cancel := context.WithTimeout(ctx, b.patience(t.job))
		defer cancel()
		if entrants[i], err = b.prepare(limited, t); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			t.result, err = Result{Score: metric.Worst}, nil
		}
		return t.result.note(err)
	})
	var timed, surveyed []*ticket
	var forTiming, forSurvey []*entrant
	first := map[string]*ticket{} // with each object
	for i, t := range b.tickets {
		if n := entrants[i]; n != nil {
			defer n.remove()
			if t.job.Survey {
				surveyed, forSurvey = append(surveyed, t), append(forSurvey, n)
			} else if twin := first[t.result.Object]; twin != nil {
				defer func() { t.result = twin.result }()
			} else {
				first[t.result.Object], timed, forTiming = t, append(timed, t), append(forTiming, n)
			}
		}
	}
	if err == nil && len(surveyed) > 0 {
		err = b.survey(ctx, surveyed, forSurvey)
	}
	if err == nil && len(timed) > 0 {
		err = b.measure(ctx, timed, forTiming)
	}
	return err
}

// patience is how long a candidate may take to build and screen. Polly can take a
// hundred times as long as -O3, and the whole batch would wait.
func (b batch) patience(job Job) time.Duration {
	if b.deadline.IsZero() || job.Rival == nil {
		return Forever
	}
	return 1500*time.Millisecond + 8*b.reference.Took + 3*b.workloads.Duration(workload.Screen) + b.left()/50
}

// Forever stands for the time left when there is no deadline.
const Forever = 10_000 * time.Hour

// prepare builds and screens a candidate. It returns nil if the result is known
// without timing it.
func (b batch) prepare(ctx context.Context, t *ticket) (*entrant, error) {
	if t.job.Survey {
		if t.result.Score = metric.Worst; !b.Program.Platform.IsHost() { // the sampler needs this machine's signals
			return nil, nil
		}
		return b.sampled(ctx, t.job.Recipe)
	}
	job := t.job
	if job.Interest != nil && job.Cutoff.Better(*job.Interest) {
		job.Cutoff = *job.Interest
	}
	object, x, hopeful, err := b.compile(ctx, b.goal, job, &t.result)
	if err != nil || !hopeful {
		return nil, err
	}
	if earlier, ok := b.known.Get(memo.Sum([]byte(t.result.Object))); ok {
		t.result = earlier
		return nil, nil
	}
	n, err := b.newEntrant(object, b.timer)
	if err != nil {
		return nil, err
	}
	n.exposure = x
	b.keepExact(n, t.result.Values)
	roles := []workload.Role{workload.Screen}
	if !b.goal.Timed() { // else the timed runs are the check
		roles = append(roles, workload.Measured)
	}
	program, err := b.program(ctx, n, b.courseFor(t.job).first)
	if err == nil {
		err = b.workloads.Run(ctx, program, roles...)
	}
	if err != nil {
		n.remove()
		return nil, err
	}
	return n, nil
}

func (b batch) courseFor(job Job) course {
	if job.Rival == nil {
		return course{role: workload.Measured, layouts: 1}
	}
	c := course{role: workload.Measured, layouts: maxLayouts, first: b.heats % maxLayouts}
	if b.timedGoal().Objective.Name == metric.Time.Name && !b.goal.Objective.Maximise && len(b.goal.Limits) == 0 {
		if c.stop = 1; job.Interest != nil {
			c.stop = min(anyPipeline, max(1, job.Interest.Cost/b.goal.Score(job.Rival.Values).Cost))
		}
	}
	return c
}

// A candidate has between minRounds and maxRounds, as many as fit in laneTime.
const (
	minRounds, maxRounds = 4, 12
	laneTime             = time.Second
)

func (b batch) measure(ctx context.Context, tickets []*ticket, entrants []*entrant) error {
	most := int(max(minRounds, min(laneTime/b.sampleTime(), maxRounds)))
	var outcomes []race.Outcome
	var err error
	if job := tickets[0].job; job.Rival == nil {
		if outcomes, err = b.alone(ctx, entrants, b.courseFor(job), most); err == nil && b.goal.Faulted() {
			err = b.strikeAlone(ctx, tickets, entrants, outcomes)
		}
	} else {
		outcomes, err = b.heat(ctx, tickets, entrants, most)
	}
	if err != nil {
		return err
	}
	for i, o := range outcomes {
		r := &tickets[i].result
		switch {
		case errors.Is(o.Out, workload.ErrSlow):
			r.Score = metric.Worst
		case o.Out != nil:
			_ = r.note(o.Out)
		default:
			maps.Copy(r.Values, b.goal.Wanted(o.Values))
			r.Score, r.Complete = b.goal.Score(r.Values), o.Ahead
		}
		b.known.Put(memo.Sum([]byte(r.Object)), *r)
	}
	return nil
}

// alone measures entrants as they would be delivered, with no rival.
func (b batch) alone(ctx context.Context, entrants []*entrant, c course, rounds int) ([]race.Outcome, error) {
	const longRun = 5 * time.Second
	if b.SampleTime(workload.Measured) > longRun || !b.goal.Timed() {
		rounds = 1
	}
	lanes, err := race.Run(len(entrants), 1, b.rounds(ctx, entrants, c), func(n int) bool { return n < rounds })
	outcomes := make([]race.Outcome, len(lanes))
	for i, lane := range lanes {
		outcomes[i] = race.Outcome{Values: lane.Means(), Ahead: true, Out: lane.Out}
	}
	return outcomes, err
}
