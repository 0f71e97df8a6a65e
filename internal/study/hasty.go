package study

import (
	"context"

	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/store"
)

// isHasty reports whether the budget is too short for the engine's check, a candidate and a finalist. Each
// takes about as long as the baseline's build, and the coverage half that.
func (s *study) isHasty() bool {
	const builds = 5
	if s.timeLeft() > builds*s.baselines[s.baseline].Took || s.Strategy.Spec != search.Auto || s.knowledgeFile() == nil ||
		s.shown.Noisy() || s.isLeg || len(s.Others)+len(s.seeds) > 0 {
		return false
	}
	steps, err := s.folder.store.History(s.id)
	return err == nil && len(steps) == 0
}

// followAdvice makes a finalist of the likeliest recipe, and of the next while there is time.
func (s *study) followAdvice(ctx context.Context) (*Result, error) {
	s.phase(confirming)
	best := winner{Build: s.baselines[s.baseline]}
	for i, r := range s.search.Advice(racers) {
		if i > 0 && s.timeLeft() < s.finalistTime {
			break
		}
		found, err := s.rebuild(ctx, []store.Candidate{{Recipe: r}})
		if err != nil {
			return nil, err
		}
		s.ledger.Evaluations, s.ledger.DistinctPrograms, s.ledger.CleaningCut = i+1, i+1, true
		if len(found) > 0 && s.goal.Score(found[0].Values).Better(s.goal.Score(best.Values)) {
			best = winner{Build: found[0], improved: true}
		}
	}
	if s.goal.Score(best.Values).Excess > 0 {
		return nil, s.unmetBy(best.Values)
	}
	return s.deliver(ctx, best, true)
}
