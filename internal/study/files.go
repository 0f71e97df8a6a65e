package study

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// byFiles reports whether the study tunes a project's files one after another. That needs
// sizes which add up, and nothing else to measure.
func (s *study) byFiles() bool {
	return s.eval.IsProject() && !s.Undivided && !s.eval.Program.UsesLTO() && s.Objective.String() == metric.Size.Name && len(s.Others) == 0 &&
		len(s.shown.Metrics()) == 1 && s.Strategy.Enumerate == nil
}

// A search of some files needs this many times as long as they take to compile: for its set-up,
// a few candidates and its finalist. The finalist alone needs finalistCost.
const leastSearch, finalistCost = 12, 3

// tuneFiles gives each portion of a project a search, with a share of the budget by its bytes.
// The folder gets each gain as it comes.
func (s *study) tuneFiles(ctx context.Context) (*Result, error) {
	best := winner{Build: s.baselines[s.baseline]}
	portions, err := s.eval.Portions(ctx, best.Build)
	if err != nil {
		return nil, err
	}
	left := 0.0
	for _, p := range portions {
		left += p.Bytes
	}
	var general []recipe.Recipe // what the largest portion has found
	var skipped []string
	for _, p := range portions {
		if err := s.keepSoFar(ctx, best); err != nil {
			return nil, err
		}
		share := p.Bytes / max(left, 1)
		left -= p.Bytes
		if s.meetsUntil(best.Values) {
			break
		}
		leg := s.legFor(p, share)
		if leg == nil {
			skipped = append(skipped, p.Files...)
			continue
		}
		leg.seeds = append(leg.seeds, general...)
		found, err := s.tunePortion(ctx, leg, p, best.Build)
		switch {
		case err != nil && found != nil: // it was interrupted
			return nil, errors.Join(err, s.keepSoFar(context.WithoutCancel(ctx), winner{Build: found, improved: true}))
		case err != nil:
			return nil, err
		case found == nil:
			continue
		}
		s.files = append(s.files, Files{p.Files, p.Bytes, p.Weigh(found)})
		if best = (winner{Build: found, improved: true}); general == nil {
			general = []recipe.Recipe{{Units: []recipe.Unit{found.Recipe.Units[len(found.Recipe.Units)-1].General()}}}
		}
	}
	if len(skipped) > 0 && s.ledger.Evaluations > 0 {
		s.notes = append(s.notes, fmt.Sprintf("the budget left no time for %d of the files, which get -%s: %.200s", len(skipped), s.baseline, strings.Join(skipped, ", ")))
	}
	if s.goal.Score(best.Values).Excess > 0 {
		return nil, s.unmetBy(best.Values)
	}
	return s.deliver(ctx, best, true)
}

// keepSoFar puts a build in the folder if that holds nothing as good. A resumed study passes
// through worse ones.
func (s *study) keepSoFar(ctx context.Context, w winner) error {
	score := s.goal.Score(w.Values)
	if earlier := s.earlier(); earlier != nil && s.delivered == metric.Worst {
		s.delivered = s.goal.Score(earlier.Best.Metrics)
	}
	if score.Excess > 0 || !score.Better(s.delivered) {
		return nil
	}
	s.delivered = score
	_, err := s.deliver(ctx, w, false)
	return err
}

// legFor returns the search of a portion that has a share of the bytes which are left, or nil if
// the budget allows none.
func (s *study) legFor(p eval.Portion, share float64) *study {
	leg := s.newLeg(metric.Goal{Objective: s.Objective})
	leg.id, leg.Until, leg.seeds = memo.Key{}.With(s.id).With(p.Files...).String(), nil, s.startFor(p.Files[0])
	if s.Evaluations > 0 {
		leg.Evaluations = int(share*float64(s.Evaluations-s.ledger.Evaluations) + 0.5)
	}
	if s.Budget > 0 {
		leg.Budget = s.timeFor(p, share)
	}
	if (s.Budget == 0 || leg.Budget > 0) && (s.Evaluations == 0 || leg.Evaluations > 0) {
		return leg
	}
	// What an earlier command or an old recipe has found is there to be taken.
	if steps, _ := s.folder.store.History(leg.id); len(steps) > 0 || len(leg.seeds) > 0 && s.timeLeft() > 0 {
		leg.Budget, leg.Evaluations = max(time.Millisecond, s.timeLeft()), 1
		return leg
	}
	return nil
}

// timeFor returns a portion's time to search. One that is due too little for a search takes it
// from the smaller ones, unless it is due far less or that would leave them nothing.
func (s *study) timeFor(p eval.Portion, share float64) time.Duration {
	took, left := p.Took/time.Duration(min(s.Eval.Jobs, len(p.Files))), s.timeLeft()
	due, least := time.Duration(share*float64(left)), leastSearch*took+time.Second
	switch isFirst := len(s.files) == 0; {
	case due >= least:
	case 4*due > least && least < left:
		due = least
	case left < least/2 || !isFirst && left < 4*least:
		return 0
	}
	return due - finalistCost*took
}

// tunePortion returns whole with the portion tuned, or nil if that makes the program no smaller.
// If ctx ends, it returns the best so far with that error.
func (s *study) tunePortion(ctx context.Context, leg *study, p eval.Portion, whole *eval.Build) (better *eval.Build, err error) {
	if leg.eval, leg.baselines, err = s.eval.Narrow(p, whole); err != nil {
		return nil, err
	}
	defer leg.eval.Close()
	size, before := whole.Values[metric.Size.Name], p.Weigh(whole)
	leg.show = func(at Progress) {
		at.Best, at.Base, at.Baseline = size-before+min(before, at.Best), s.progress.Base, s.baseline
		at.Evaluations, at.Deadline, at.Files = at.Evaluations+s.ledger.Evaluations, s.progress.Deadline, p.Files
		s.show(at)
	}
	finalists, err := s.runLeg(ctx, leg, leg.standards())
	s.coverage.Functions += leg.coverage.Functions
	s.coverage.Unchecked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.coverage.Unchecked, leg.coverage.Unchecked))))
	s.notes = append(s.notes, leg.eval.Notes()...)
	if err == nil {
		return s.widen(ctx, leg, p, whole, finalists)
	} else if ctx.Err() == nil || len(leg.ledger.stairs) == 0 {
		return nil, err
	}
	last, cancel := leg.lastChance(ctx)
	defer cancel()
	if finalists, err = leg.rebuild(last, leg.ledger.finalists(leg.baselineScore())); err == nil {
		better, _ = s.widen(last, leg, p, whole, finalists)
	}
	return better, ctx.Err()
}

// widen returns whole with a leg's finalist or its best standard build, if the program then links,
// passes and is smaller.
func (s *study) widen(ctx context.Context, leg *study, p eval.Portion, whole *eval.Build, finalists []*eval.Build) (*eval.Build, error) {
	for _, b := range append(finalists, leg.baselines[leg.baseline]) {
		if b.Values[metric.Size.Name] >= p.Weigh(whole) {
			break
		}
		better, err := s.eval.Widen(ctx, whole, p, leg.eval, b)
		if f := failure.Of(err); f != nil {
			s.ledger.fail(f) // the leg's own count has been added already
			if err := leg.reject(ctx, b.Recipe, f); err != nil {
				return nil, err
			}
		} else if err != nil {
			return nil, err
		} else if better.Values[metric.Size.Name] < whole.Values[metric.Size.Name] {
			return better, nil
		}
	}
	return nil, nil
}

// startFor returns the user's old recipe as a seed for a file.
func (s *study) startFor(file string) []recipe.Recipe {
	if s.From == nil {
		return nil
	}
	r := *s.From
	u, ok := r.UnitFor(file)
	if !ok || r.Link == recipe.LTO || len(u.Stages)+len(u.Codegen) == 0 {
		return nil
	}
	r.Units = []recipe.Unit{u}
	return []recipe.Recipe{r}
}
