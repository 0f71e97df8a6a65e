package eval

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Queue evaluates jobs on all cores and returns the results in the order asked.
// Jobs with noisy metrics wait for Next, and are then done as one batch.
type Queue struct {
	// Deadline, if set, is when such a batch should be over.
	Deadline time.Time

	do      func(batch []*ticket) // nil if jobs are done as they come
	tickets chan *ticket
	waiting []*ticket
	cancel  context.CancelFunc
	cores   sync.WaitGroup

	guesses  chan recipe.Recipe // that no core has taken
	expected []string           // the identities of the last guesses
	begun    sync.Map           // those of them that a core has taken
}

type ticket struct {
	job     Job
	batched bool
	done    chan struct{}
	result  Result
	err     error
}

// note makes a candidate's failure the ticket's result, and returns any other error.
func (t *ticket) note(err error) error {
	f := failure.Of(err)
	if f == nil {
		return err
	}
	t.result = Result{Failure: f, Object: t.result.Object, Score: metric.Worst}
	return nil
}

// NewQueue returns a queue for up to window jobs at a time. The caller must
// Close it.
func (e *Evaluator) NewQueue(ctx context.Context, goal metric.Goal, window int) *Queue {
	q := &Queue{tickets: make(chan *ticket, window), guesses: make(chan recipe.Recipe, min(window, e.config.Jobs))}
	ctx, q.cancel = context.WithCancel(ctx)
	if goal.Noisy() {
		known := memo.New[Result](8<<20, nil)
		q.do = func(tickets []*ticket) { batch{e, goal, q, tickets, known}.run(ctx) }
		return q
	}
	for range e.config.Jobs {
		q.cores.Go(func() { q.serve(ctx, e, goal) })
	}
	return q
}

// serve is the work of one core. Jobs go before guesses.
func (q *Queue) serve(ctx context.Context, e *Evaluator, goal metric.Goal) {
	for {
		guesses := q.guesses
		if len(q.tickets) > 0 || ctx.Err() != nil {
			guesses = nil
		}
		select {
		case r := <-guesses:
			q.buildAhead(ctx, e, r)
		case t, open := <-q.tickets:
			if !open {
				return
			}
			if t.err = ctx.Err(); t.err == nil {
				t.err = t.note(e.evaluate(ctx, goal, t.job, &t.result))
			}
			close(t.done)
		}
	}
}

// Len returns how many jobs have been asked and not yet returned.
func (q *Queue) Len() int { return len(q.waiting) }

// Ask adds a job.
func (q *Queue) Ask(job Job) {
	t := &ticket{job: job, done: make(chan struct{})}
	if q.waiting = append(q.waiting, t); q.do == nil {
		q.tickets <- t
	}
}

// Next waits for the oldest job. An error means that no job can be done; a
// candidate's failure is in the result.
func (q *Queue) Next() (Job, Result, error) {
	t := q.waiting[0]
	if q.do == nil {
		<-t.done
	} else if !t.batched {
		tickets := q.waiting
		if other := slices.IndexFunc(tickets, func(u *ticket) bool { return !u.job.Rival.equal(t.job.Rival) }); other >= 0 {
			tickets = tickets[:other]
		}
		for _, u := range tickets {
			u.batched = true
		}
		q.do(tickets)
	}
	q.waiting = q.waiting[1:]
	return t.job, t.result, t.err
}

// Close abandons the jobs that are left.
func (q *Queue) Close() {
	q.cancel()
	close(q.tickets)
	q.cores.Wait()
}
