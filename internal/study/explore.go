package study

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/store"
)

// asked is a request that has no result yet.
type asked struct {
	search.Request
	spent float64
}

// explore replays the record and then searches until the budget's share for that
// is spent.
func (s *study) explore(ctx context.Context) (err error) {
	strategy, open, err := s.replay()
	defer func() { err = errors.Join(err, strategy.Close()) }()
	if err != nil {
		return err
	}
	if err := s.checkpoint(ctx); err != nil {
		return err
	}
	if err := s.awaitWorker(ctx); err != nil {
		return err
	}
	s.progress.Searching = time.Now()
	s.phase(Searching)

	searching, stop := context.WithCancel(ctx)
	defer stop()
	timer := time.AfterFunc(eval.Forever, stop)
	defer timer.Stop()
	queue := s.eval.NewSharedQueue(searching, s.goal, s.Window)
	defer queue.Close()
	defer func() { err = errors.Join(err, s.record.Save()) }()

	for searching.Err() == nil && !s.done() {
		left := s.searchTimeLeft()
		if left <= 0 && queue.Len() == 0 {
			break
		}
		queue.Deadline = time.Now().Add(left)
		timer.Reset(left + s.grace())
		open = s.fill(strategy, open, s.spent)
		for _, a := range open[queue.Len():] {
			if s.Evaluations == 0 || s.ledger.Evaluations+queue.Len() < s.Evaluations {
				queue.Ask(eval.Job{Recipe: a.Recipe, Cutoff: a.Cutoff, Interest: a.Interest, Rival: s.rival(), Survey: a.Survey, ByFunction: a.ByFunction})
			}
		}
		if len(open) == 0 {
			s.exhausted = s.Strategy.Spec != search.Auto
			break
		}
		queue.Expect(open[len(open)-1].Ahead)
		_, result, err := queue.Next()
		if err != nil && searching.Err() != nil || errors.Is(err, eval.ErrOutOfTime) {
			break
		} else if err != nil {
			return err
		}
		observe(strategy, result)
		if err := s.note(ctx, open[0], result); err != nil {
			return err
		}
		open = open[1:]
	}
	s.noteCores()
	return ctx.Err()
}

// awaitWorker stops the budget's clock until a cluster can take jobs, if there are any to give.
func (s *study) awaitWorker(ctx context.Context) error {
	if s.Eval.Cluster == nil || s.done() || s.searchTimeLeft() <= 0 {
		return nil
	}
	since := time.Now()
	s.progress.Deadline = time.Time{}
	s.show(Progress{Phase: "sending the program to the workers", Warning: s.progress.Warning})
	err := s.eval.AwaitWorker(ctx)
	s.began = s.began.Add(time.Since(since))
	return err
}

// noteCores says where a cluster has too few workers, or too many for the window.
func (s *study) noteCores() {
	switch cores := s.eval.Cores(); {
	case s.Eval.Cluster == nil || s.progress.Fresh == 0:
	case cores == 0 && !s.done():
		s.notes = append(s.notes, "all workers had left when the budget ended; a larger --budget goes on from here")
	case cores > s.Window:
		s.notes = append(s.notes, fmt.Sprintf("the workers have %d cores, but only %d candidates were under way at once; give a new study --window %d", cores, s.Window, 2*cores))
	}
}

// rival returns what candidates are timed beside: the best build so far if they
// compete on a noisy metric, and the baseline if that only limits them.
func (s *study) rival() *eval.Rival {
	if !s.goal.Noisy() {
		return nil
	}
	if base := s.baselines[s.baseline]; s.Objective.Exact {
		return &eval.Rival{Recipe: base.Recipe, Values: base.Values}
	}
	return s.leader()
}

// fill tops up the open requests to the window's size.
func (s *study) fill(strategy search.Strategy, open []asked, spent func(number int) float64) []asked {
	for len(open) < s.Window {
		share := spent(s.ledger.Evaluations + len(open))
		request, ok := strategy.Propose(share)
		if !ok {
			break
		}
		open = append(open, asked{request, share})
	}
	return open
}

func observe(strategy search.Strategy, r eval.Result) {
	strategy.Observe(search.Result{Score: r.Score, Complete: r.Complete, Object: r.Object, Values: r.Values, Functions: r.Functions})
}

// note records a fresh result and does what it calls for.
func (s *study) note(ctx context.Context, a asked, result eval.Result) error {
	text, err := a.Recipe.MarshalText()
	if err != nil {
		return err
	}
	entry := store.Evaluation{Number: s.ledger.Evaluations, Spent: a.spent, Seconds: time.Since(s.began).Seconds(), Recipe: text, Result: result}
	best := s.ledger.count(result)
	if best {
		s.climb(store.Candidate{Recipe: a.Recipe, Result: result})
	}
	if err := s.record.Add(entry, best); err != nil {
		return err
	}
	s.progress.Fresh++
	s.report()
	if result.Failure != nil {
		return s.keepReproducer(ctx, a.Recipe, result.Failure)
	}
	if time.Now().After(s.nextCheckpoint) && s.searchTimeLeft() > 2*s.finalistTime {
		return s.checkpoint(ctx)
	}
	return nil
}

func (s *study) climb(c store.Candidate) {
	s.ledger.stairs = append(s.ledger.stairs, c)
	s.progress.Best = s.leader().Values[s.Objective.Name]
}

// done reports whether the search has had its evaluations or met --until.
func (s *study) done() bool {
	if s.Evaluations > 0 && s.ledger.Evaluations >= s.Evaluations {
		return true
	}
	return s.meetsUntil(s.leader().Values)
}

func (s *study) meetsUntil(values metric.Values) bool {
	return len(s.Until) > 0 && metric.Goal{Limits: slices.Concat(s.Until, s.goal.Limits)}.Score(values).Excess == 0
}

// leader returns the best build so far, tuned or standard.
func (s *study) leader() *eval.Rival {
	if s.ledger.bestScore().Better(s.baselineScore()) {
		best := s.ledger.stairs[len(s.ledger.stairs)-1]
		return &eval.Rival{Recipe: best.Recipe, Values: best.Values}
	}
	base := s.baselines[s.baseline]
	return &eval.Rival{Recipe: base.Recipe, Values: base.Values}
}
