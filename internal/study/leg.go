package study

import (
	"cmp"
	"context"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
)

// newLeg returns one of the searches that a study is made of. It delivers nothing.
func (s *study) newLeg(goal metric.Goal) *study {
	leg := *s
	leg.Objective, leg.Others, leg.Limits, leg.goal = goal.Objective, nil, goal.Limits, goal
	leg.isLeg, leg.began, leg.ledger, leg.notes, leg.progress.Fresh = true, time.Now(), ledger{}, nil, 0
	return &leg
}

// runLeg returns a leg's finalist, if it has one, and adds its work to the study's. A leg with
// an id of its own gets a record, which starts from these standard builds.
func (s *study) runLeg(ctx context.Context, leg *study, start standards) (finalists []*eval.Build, err error) {
	began := leg.began
	if leg.id != s.id {
		leg.setup = setup{Window: s.Window}
		resumed, err := s.folder.store.Setup(leg.id, &leg.setup)
		if !resumed {
			leg.setup.Baselines = start.Baselines
		}
		if err == nil {
			err = leg.open(ctx, resumed)
		}
		if err != nil {
			return nil, err
		}
	}
	if err = leg.explore(ctx); err == nil {
		candidates, shortening := leg.shortlist(ctx)
		if err = shortening; err == nil {
			leg.phase(confirming)
			finalists, err = leg.rebuild(ctx, candidates)
		}
	}
	s.began, s.notes = s.began.Add(leg.began.Sub(began)), append(s.notes, leg.notes...)
	s.setup.Hot = cmp.Or(s.setup.Hot, leg.setup.Hot)
	s.ledger.add(leg.ledger)
	s.ledger.legs = append(s.ledger.legs, leg.id)
	return finalists, err
}
