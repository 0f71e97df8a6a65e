package eval

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// ErrOutOfTime answers a job that was not begun, since it could not be finished by
// the queue's deadline.
var ErrOutOfTime = errors.New("there is no time left for the job")

// Queue evaluates jobs side by side and returns the results in the order asked.
// Jobs with noisy metrics wait for Next, and are then done as one batch.
type Queue struct {
	// Deadline, if set, is when such a batch should be over.
	Deadline time.Time

	batch   func(tickets []*ticket) // nil if jobs are done as they come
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

// NewQueue returns a queue on this machine's cores, for up to window jobs at a time. The caller must Close it.
func (e *Evaluator) NewQueue(ctx context.Context, goal metric.Goal, window int) *Queue {
	return e.newQueue(ctx, goal, window, e.do, e.config.Jobs, min(window, e.config.Jobs))
}

// NewSharedQueue is NewQueue on the cluster's workers, if there is a cluster.
func (e *Evaluator) NewSharedQueue(ctx context.Context, goal metric.Goal, window int) *Queue {
	if e.config.Cluster == nil {
		return e.NewQueue(ctx, goal, window)
	}
	return e.newQueue(ctx, goal, window, e.share, window, 0)
}

func (e *Evaluator) newQueue(ctx context.Context, goal metric.Goal, window int, do doer, atOnce, guesses int) *Queue {
	q := &Queue{tickets: make(chan *ticket, window), guesses: make(chan recipe.Recipe, guesses)}
	ctx, q.cancel = context.WithCancel(ctx)
	if goal.Noisy() {
		series := rand.Uint64() | 1
		q.batch = func(tickets []*ticket) {
			task := Task{Goal: goal, Series: series, Left: Forever, Ahead: q.takeGuesses(guesses - len(tickets))}
			if !q.Deadline.IsZero() {
				task.Left = time.Until(q.Deadline)
			}
			settle(ctx, do, task, tickets...)
		}
		return q
	}
	for range atOnce {
		q.cores.Go(func() { q.serve(ctx, e, func(t *ticket) { settle(ctx, do, Task{Goal: goal}, t) }) })
	}
	return q
}

// settle makes the tickets' jobs a task's, and gives each ticket its result or an error.
func settle(ctx context.Context, do doer, task Task, tickets ...*ticket) {
	for _, t := range tickets {
		task.Jobs = append(task.Jobs, t.job)
	}
	answer, err := Answer{}, ctx.Err()
	if err == nil {
		answer, err = do(ctx, task)
	}
	for i, t := range tickets {
		if t.err = err; err == nil && slices.Contains(answer.Late, i) {
			t.err = ErrOutOfTime
		} else if err == nil {
			t.result = answer.Results[i]
		}
	}
}

// serve is the work of one core. Jobs go before guesses.
func (q *Queue) serve(ctx context.Context, e *Evaluator, settle func(*ticket)) {
	for {
		guesses := q.guesses
		if len(q.tickets) > 0 || ctx.Err() != nil {
			guesses = nil
		}
		select {
		case r := <-guesses:
			q.begun.Store(r.Identity(), true)
			e.buildAhead(ctx, r)
		case t, open := <-q.tickets:
			if !open {
				return
			}
			settle(t)
			close(t.done)
		}
	}
}

// Len returns how many jobs have been asked and not yet returned.
func (q *Queue) Len() int { return len(q.waiting) }

// Ask adds a job.
func (q *Queue) Ask(job Job) {
	t := &ticket{job: job, done: make(chan struct{})}
	if q.waiting = append(q.waiting, t); q.batch == nil {
		q.tickets <- t
	}
}

// Next waits for the oldest job. An error means that no job can be done; a
// candidate's failure is in the result.
func (q *Queue) Next() (Job, Result, error) {
	t := q.waiting[0]
	if q.batch == nil {
		<-t.done
	} else if !t.batched {
		tickets := q.waiting
		if other := slices.IndexFunc(tickets, func(u *ticket) bool { return !u.job.Rival.equal(t.job.Rival) }); other >= 0 {
			tickets = tickets[:other]
		}
		for _, u := range tickets {
			u.batched = true
		}
		q.batch(tickets)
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
