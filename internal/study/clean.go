package study

import (
	"context"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/store"
)

// cleaningWindow is small, since each removal outdates the requests that are open.
const cleaningWindow = 3

// cleaningTrials is the most that cleaning may take for each of --evaluations.
const cleaningTrials = 3

// clean drops the passes and options without which c is no worse, for as long as
// the budget allows. Where a metric is noisy, the code must stay the very same.
// A recipe for speed keeps its level's passes, so that cold code keeps its treatment.
func (s *study) clean(ctx context.Context, c store.Candidate) (store.Candidate, error) {
	if earlier, err := s.record.Cleaned(); err != nil {
		return c, err
	} else if earlier != nil && !c.Score.Better(earlier.Score) {
		c = *earlier
	}
	limited, cancel := context.WithTimeout(ctx, s.cleaningTime())
	defer cancel()
	goal := s.goal
	if goal.Noisy() { // nothing is run
		goal = metric.Goal{Objective: metric.Objective{Metric: metric.Size}}
	}
	queue := s.eval.NewQueue(limited, goal, cleaningWindow)
	defer queue.Close()
	cleaner := search.NewCleaner(c.Recipe, s.Objective.ForSpeed())
	for trials := 0; ; trials++ {
		if s.Evaluations > 0 && trials > cleaningTrials*(2+s.Evaluations) {
			s.ledger.CleaningCut = true
			return c, nil // unrecorded, so that a longer study comes out as if it had run at once
		}
		for queue.Len() < cleaningWindow {
			r, ok := cleaner.Propose()
			if !ok {
				break
			}
			job := eval.Job{Recipe: r, Cutoff: c.Score.Eased(1e-9)}
			if s.goal.Noisy() {
				job.Cutoff = metric.Unbeatable
			}
			queue.Ask(job)
		}
		if queue.Len() == 0 {
			break
		}
		job, result, err := queue.Next()
		if err != nil && limited.Err() != nil && ctx.Err() == nil {
			s.ledger.CleaningCut = true
			break
		} else if err != nil {
			return c, err
		}
		same := result.Failure == nil && result.Object == c.Object
		if cleaner.Observe(same || result.Complete && !c.Score.Better(result.Score)) {
			if c.Recipe = job.Recipe; !same {
				c.Result = result
			}
		}
	}
	return c, s.record.SetCleaned(c)
}
