package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/recipe"
)

// Cluster is workers on other machines.
type Cluster interface {
	// Post gives them a program's files and its description, and returns its name.
	Post(ctx context.Context, dir string, paths []string, description []byte) (program string, err error)
	// Await returns once one is ready for it.
	Await(ctx context.Context, program string) error
	Workers(program string) (workers, cores int)
	// Send has one of them do a task. The error is a Failure if the task keeps killing them. There is no answer
	// if one has failed at it.
	Send(ctx context.Context, program string, task []byte, alone bool) ([]byte, error)
}

// Tasks and answers travel as CBOR. JSON would turn recipes into text, and gob takes long to set up for each message.
var decoding, _ = cbor.DecOptions{
	MaxNestedLevels: 256, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid, // as in a program's output
}.DecMode()

// Exchange sends a task through a cluster.
func Exchange(ctx context.Context, c Cluster, program string, t Task) (a Answer, err error) {
	data, err := cbor.Marshal(t)
	if err == nil {
		data, err = c.Send(ctx, program, data, t.isAlone())
	}
	if err == nil && data == nil {
		err = errWorkerFailed
	} else if err == nil {
		err = decoding.Unmarshal(data, &a)
	}
	return a, err
}

var errWorkerFailed = errors.New("a worker has failed at the task")

// AwaitWorker returns once the cluster, if there is one, can take jobs.
func (e *Evaluator) AwaitWorker(ctx context.Context) error {
	if e.config.Cluster == nil {
		return nil
	}
	program, err := e.post(ctx)
	if err != nil {
		return err
	}
	return e.config.Cluster.Await(ctx, program)
}

// Cores returns those that do shared jobs now.
func (e *Evaluator) Cores() int {
	if e.config.Cluster == nil {
		return e.config.Jobs
	}
	_, cores := e.config.Cluster.Workers(e.posted)
	return cores
}

// send has one worker do a task. If that kills workers, each of its jobs gets another chance alone.
func (e *Evaluator) send(ctx context.Context, t Task) (Answer, error) {
	program, err := e.post(ctx)
	if err != nil {
		return Answer{}, err
	}
	a, err := Exchange(ctx, e.config.Cluster, program, t)
	for _, text := range a.Notes {
		e.note(text)
	}
	f := failure.Of(err)
	switch {
	case errors.Is(err, errWorkerFailed): // if the task is to blame, it fails here too
		e.standingIn.Lock()
		defer e.standingIn.Unlock()
		return e.do(ctx, t)
	case f == nil:
		return a, err
	case t.Strike != nil:
		return a, fmt.Errorf("the job of faults %d to %d has failed: %s", t.Strike.From, t.Strike.To, f.Detail)
	case len(t.Jobs) > 1:
		return e.divide(ctx, t, len(t.Jobs))
	}
	return Answer{Results: []Result{{Failure: f, Score: metric.Worst}}}, nil
}

// share is the doer in a cluster. A batch is divided among the workers, each of which runs its part beside
// the rival.
func (e *Evaluator) share(ctx context.Context, t Task) (Answer, error) {
	if !t.Goal.Noisy() {
		return e.send(ctx, t)
	}
	workers, _ := e.config.Cluster.Workers(e.posted)
	return e.divide(ctx, t, max(1, workers))
}

// divide deals a batch's jobs into parts. Those whose results would be seconds, and not ratios, stay on this machine.
func (e *Evaluator) divide(ctx context.Context, t Task, parts int) (Answer, error) {
	began, dealt, shared := time.Now(), make([][]int, parts+1), 0
	for i, job := range t.Jobs {
		part := parts
		if job.Rival != nil && !job.Survey {
			part, shared = shared%parts, shared+1
		}
		dealt[part] = append(dealt[part], i)
	}
	answers := make([]Answer, len(dealt))
	run := func(ctx context.Context, do doer, part int) (err error) {
		own := t
		if own.Jobs = pick(t.Jobs, dealt[part]); t.Left != Forever {
			own.Left -= time.Since(began)
		}
		if len(own.Jobs) > 0 {
			answers[part], err = do(ctx, own)
		}
		return err
	}
	err := parallel.For(ctx, parts, parts, func(ctx context.Context, part int) error { return run(ctx, e.send, part) })
	if err == nil { // afterwards, since a worker may be on this machine
		err = run(ctx, e.do, parts)
	}
	whole := Answer{Results: make([]Result, len(t.Jobs))}
	for part, a := range answers {
		for i, result := range a.Results {
			whole.Results[dealt[part][i]] = result
		}
		whole.Late = append(whole.Late, pick(dealt[part], a.Late)...)
	}
	return whole, err
}

// Inject gives emit the record of each fault of a campaign, in order. subject is that of r.
func (e *Evaluator) Inject(ctx context.Context, r recipe.Recipe, subject *fault.Subject, c fault.Campaign, emit func(fault.Record) error) error {
	if e.config.Cluster == nil || c.From > c.To {
		return subject.Inject(ctx, c, emit)
	}
	if filepath.IsAbs(r.Profile) {
		e.extra = []string{r.Profile}
	}
	if err := e.AwaitWorker(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var sending sync.WaitGroup
	defer sending.Wait()
	defer cancel()
	type reply struct {
		Answer
		err error
	}
	for open := []chan reply{}; c.From <= c.To || len(open) > 0; open = open[1:] {
		for workers, cores := e.config.Cluster.Workers(e.posted); c.From <= c.To && len(open) < 2*max(1, workers); {
			task, done := Task{Strike: &Strike{r, c.From, c.From + faultsFor(subject, c, max(1, workers), max(1, cores)) - 1}}, make(chan reply, 1)
			c.From, open = task.Strike.To+1, append(open, done)
			sending.Go(func() {
				a, err := e.send(ctx, task)
				done <- reply{a, err}
			})
		}
		first := <-open[0]
		for _, record := range first.Records {
			if first.err = errors.Join(first.err, emit(record)); c.Done != nil {
				c.Done()
			}
		}
		if first.err != nil {
			return first.err
		}
	}
	return nil
}

// faultsFor returns how many of a campaign's faults the next task gets: a few seconds' worth, and fewer near the
// end, so that the workers finish together. Each core's share costs a good run.
func faultsFor(subject *fault.Subject, c fault.Campaign, workers, cores int) int {
	const least, most, span = 16, 512, 3 * time.Second
	left, each := c.To-c.From+1, min(most, int(span/max(1, subject.Cost())))
	return min(left, max(least, min(each, left/(2*cores)))*max(1, cores/workers))
}
