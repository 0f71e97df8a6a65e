package study

import (
	"context"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
)

// checkpoint puts the best so far in the output folder, in case the study is
// killed. It is rebuilt and checked like a finalist, so it is done rarely enough
// to cost a twentieth of the time.
func (s *study) checkpoint(ctx context.Context) error {
	if s.isLeg {
		return nil
	}
	candidates := s.ledger.finalists(s.baselineScore())
	if len(candidates) > 0 && candidates[0].Score.Better(s.delivered) {
		b, err := s.finalist(ctx, candidates[0])
		if err != nil && failure.Of(err) == nil {
			return err
		}
		s.nextCheckpoint = time.Now().Add(max(time.Second, 20*s.finalistTime))
		if b != nil {
			defer b.Remove()
			s.delivered = candidates[0].Score
			_, err := s.deliver(ctx, winner{Build: b, improved: !s.goal.Noisy()}, false)
			return err
		}
	}
	if base := s.baselineScore(); s.delivered == metric.Worst && base.Excess == 0 {
		s.delivered, s.nextCheckpoint = base, time.Now().Add(max(time.Second, 4*s.finalistTime))
		_, err := s.deliver(ctx, winner{Build: s.baselines[s.baseline]}, false)
		return err
	}
	return nil
}
