package eval

import (
	"context"
	"sync"

	"github.com/passtune/passtune/internal/metric"
)

// Queue evaluates jobs on all cores and returns the results in the order asked.
type Queue struct {
	tickets chan *ticket
	waiting []*ticket
	cancel  context.CancelFunc
	cores   sync.WaitGroup
}

type ticket struct {
	job    Job
	done   chan struct{}
	result Result
	err    error
}

// NewQueue returns a queue for up to window jobs at a time. The caller must
// Close it.
func (e *Evaluator) NewQueue(ctx context.Context, goal metric.Goal, window int) *Queue {
	q := &Queue{tickets: make(chan *ticket, window)}
	ctx, q.cancel = context.WithCancel(ctx)
	for range e.config.Jobs {
		q.cores.Go(func() {
			for t := range q.tickets {
				if t.err = ctx.Err(); t.err == nil {
					t.result, t.err = e.Evaluate(ctx, goal, t.job)
				}
				close(t.done)
			}
		})
	}
	return q
}

// Len returns how many jobs have been asked and not yet returned.
func (q *Queue) Len() int { return len(q.waiting) }

// Ask adds a job.
func (q *Queue) Ask(job Job) {
	t := &ticket{job: job, done: make(chan struct{})}
	q.waiting = append(q.waiting, t)
	q.tickets <- t
}

// Next waits for the oldest job.
func (q *Queue) Next() (Job, Result, error) {
	t := q.waiting[0]
	q.waiting = q.waiting[1:]
	<-t.done
	return t.job, t.result, t.err
}

// Close abandons the jobs that are left.
func (q *Queue) Close() {
	q.cancel()
	close(q.tickets)
	q.cores.Wait()
}
