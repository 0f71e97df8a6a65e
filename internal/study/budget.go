package study

import (
	"time"

	"github.com/passtune/passtune/internal/eval"
)

// forever stands for the time left when there is no budget.
const forever = 10_000 * time.Hour

// What comes after the search may take these shares of the budget.
const (
	cleaningShare = 0.15
	raceShare     = 0.2
)

// cleaningCost is about how many of the search's evaluations cleaning costs.
const cleaningCost = 400

// racers is how many finalists are raced when a metric is noisy.
const racers = 3

func (s *study) timeLeft() time.Duration {
	if s.Budget == 0 {
		return forever
	}
	return s.Budget - time.Since(s.began)
}

// spent returns the share of the budget that is gone when a request is made.
// With --evaluations it does not depend on the clock.
func (s *study) spent(number int) float64 {
	if s.Evaluations > 0 {
		return float64(number) / float64(s.Evaluations)
	}
	return time.Since(s.began).Seconds() / s.Budget.Seconds()
}

func (s *study) share(of float64) time.Duration { return time.Duration(of * float64(s.Budget)) }

func (s *study) searchTimeLeft() time.Duration {
	// A plain build takes as long as two or three of the engine's, and cleaning runs little.
	each := s.baselines[s.baseline].Took / time.Duration(2*min(s.Eval.Jobs, cleaningWindow))
	if s.progress.Fresh > 0 {
		each = min(each, time.Since(s.progress.Searching)/time.Duration(s.progress.Fresh))
	}
	return s.timeLeft() - min(s.share(cleaningShare), cleaningCost*each) - s.confirmationTime()
}

// confirmationTime is what rebuilding, checking and racing the finalists takes.
func (s *study) confirmationTime() time.Duration {
	if !s.goal.Noisy() {
		return s.finalistTime
	}
	return time.Duration(s.finalistCount())*s.finalistTime + s.raceTime()
}

func (s *study) raceTime() time.Duration {
	const least, most = 5 * time.Second, time.Minute
	if s.Budget == 0 {
		return max(least, 3*s.laneTime())
	}
	return max(min(s.share(raceShare), max(most, 10*s.laneTime())), 2*s.laneTime())
}

// laneTime is the least time that one build needs in a race.
func (s *study) laneTime() time.Duration {
	const link = 30 * time.Millisecond
	return eval.MinLayouts * (s.eval.RunTime() + link)
}

// lanes is how many builds a race has time for: at least two.
func (s *study) lanes() int { return int(s.raceTime() / s.laneTime()) }

func (s *study) finalistCount() int {
	if !s.goal.Noisy() {
		return 1
	}
	return min(racers, max(1, s.lanes()/3))
}
