package fault

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/workload"
)

// Subject is an instrumented program whose good runs have been counted.
type Subject struct {
	Count int64 // over all measured workloads: executed sites, or live values
	// Functions has each one's part of Count, if Weigh was asked for that. Threads may lose some of it.
	Functions map[string]float64

	program     string
	sites       []Site
	weighed     []string
	set         *workload.Set
	runs        []*goodRun
	census      map[class]float64 // about how often each ran
	censusTotal float64
}

// goodRun is what a workload does without a fault.
type goodRun struct {
	*workload.Workload
	number    int
	streams   []stream // by key, each with the status of its process
	count     int64
	cpu, wall time.Duration
	obstacle  atomic.Pointer[string] // why it cannot be forked
}

// Count runs a linked program once on each measured workload. The error is a Failure
// if it does not pass them.
func Count(ctx context.Context, set *workload.Set, program string, in *Instrumented) (*Subject, error) {
	b, err := set.Bench()
	if err != nil {
		return nil, err
	}
	defer b.Release()
	s := &Subject{program: program, sites: in.Sites, weighed: in.weighed, Functions: map[string]float64{}, set: set, census: map[class]float64{}}
	for i, w := range set.Of(workload.Measured) {
		run, err := s.count(ctx, b, w)
		if err != nil {
			return nil, err
		}
		run.number, s.runs, s.Count = i+1, append(s.runs, run), s.Count+run.count
	}
	return s, nil
}

func (s *Subject) count(ctx context.Context, b *workload.Bench, w *workload.Workload) (*goodRun, error) {
	census, start := make([]int64, min(len(s.sites)+len(s.weighed), censusSites)), int64(0)
	if len(s.sites) == 0 {
		start = math.MaxInt64 / 2
	}
	trial := workload.Trial{Workload: w, Program: s.program}
	outcome, err := converse(ctx, b, trial, plan{Mode: counting, Mark: start, Limit: start}, func(event) (any, error) { return nil, nil })
	if err == nil {
		err = b.Judge(ctx, trial, outcome)
	}
	if err != nil {
		return nil, b.WithLastWords(err)
	}
	run := &goodRun{Workload: w, cpu: outcome.CPU, wall: outcome.Used.Wall}
	if run.streams, err = readTable(b.Control(), census); err != nil {
		return nil, err
	}
	for i, count := range census {
		if len(s.weighed) > 0 {
			s.Functions[s.weighed[i]] += float64(count)
		} else if count > 0 {
			s.census[s.sites[i].class()] += float64(count)
			s.censusTotal += float64(count)
		}
	}
	statuses := map[int64]int64{} // by process, plus one
	for _, t := range run.streams {
		run.count, statuses[t.PID] = run.count+t.sites(), max(statuses[t.PID], t.Status+1)
	}
	for i, t := range run.streams {
		run.streams[i].Status = statuses[t.PID] - 1
	}
	slices.SortFunc(run.streams, func(a, b stream) int { return cmp.Compare(a.Key, b.Key) })
	switch {
	case len(statuses) > 1:
		run.refuse("it has several processes")
	case len(run.streams) > 1:
		run.refuse(obstacles[0])
	case !w.EndsWithProgram():
		run.refuse("its command is more than the program with arguments and redirections")
	}
	return run, nil
}

func (r *goodRun) refuse(obstacle string) { r.obstacle.CompareAndSwap(nil, &obstacle) }

// A run has hung when a thread has executed hangFactor times the good run's sites, and
// hangSlack more: nobody would call a run hung that ends 0.1 ms late. The clocks are for
// code without sites, and have more slack, since they depend on the machine's load.
const (
	hangFactor = 3
	hangSlack  = 100_000
)

func (r *goodRun) plan(mode int64, first place) plan {
	p := plan{
		Mode: mode, Key: r.streams[first.stream].Key, Mark: first.mark, Limit: hangFactor*r.count + hangSlack,
		CPU: 10*r.cpu + 100*time.Millisecond, Wall: 30*r.wall + 2*time.Second,
	}
	// Processes of one program may need to signal each other, which Landlock can allow.
	if !proc.ScopesSignals() || !slices.ContainsFunc(r.streams, func(s stream) bool { return s.PID != r.streams[0].PID }) {
		p.Alone = 1
	}
	return p
}

// Obstacles returns, by command, why workloads get a fresh process for each fault.
func (s *Subject) Obstacles() map[string]string {
	all := map[string]string{}
	for _, r := range s.runs {
		if obstacle := r.obstacle.Load(); obstacle != nil {
			all[r.Command] = *obstacle
		}
	}
	return all
}

// Cost returns about how long one fault keeps one core busy.
func (s *Subject) Cost() (cost time.Duration) {
	for _, r := range s.runs {
		own := r.wall + 3*time.Millisecond
		if r.obstacle.Load() == nil {
			own = r.wall/2 + time.Millisecond/2
		}
		cost += time.Duration(float64(own) * float64(r.count) / float64(max(1, s.Count)))
	}
	return cost
}

// Key identifies the program and its sites.
func (s *Subject) Key() (memo.Key, error) {
	linked, err := os.ReadFile(s.program)
	return memo.Sum(linked).With(fmt.Sprint(s.sites)), err
}
