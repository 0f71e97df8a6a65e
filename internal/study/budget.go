package study

import (
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/workload"
)

// What comes after the search may take these shares of the budget.
const (
	cleaningShare      = 0.07
	noisyCleaningShare = 0.03 // there, cleaning cannot gain
	raceShare          = 0.11
	holdoutShare       = 0.05
	rankingShare       = 0.04 // this one comes before the search
)

// Faults take these shares: on all standard builds, on the best of them, and on the finalists.
const (
	firstFaultsShare   = 0.08
	rankingFaultsShare = 0.05
	lastFaultsShare    = 0.18
)

// cleaningCost is about how many of the search's evaluations cleaning costs.
const cleaningCost = 400

// The most finalists and close baselines in a race.
const (
	racers     = 3
	mostRivals = 3
)

// A study of time needs about leastRuns runs of the workloads to find and confirm
// anything, and unhurriedRuns if slow levels are to run to their end. That matters
// only for runs of longRun or more.
const (
	leastRuns     = 24
	unhurriedRuns = 60
	longRun       = time.Second
)

func (s *study) choosePace() eval.Pace {
	run := s.eval.SampleTime(workload.Measured)
	switch {
	case s.Budget == 0 || run < longRun || s.Budget > unhurriedRuns*run || s.Objective.String() != metric.Time.Name || len(s.Limits)+len(s.Until)+len(s.Others) > 0:
		return eval.Thorough
	case s.Budget > leastRuns*run:
		return eval.Hurried
	}
	s.progress.Warning = s.tooLong()
	return eval.Minimal
}

func (s *study) timeLeft() time.Duration {
	if s.Budget == 0 {
		return eval.Forever
	}
	return s.Budget - time.Since(s.began)
}

// spent returns the share of the time up to the search's end that is gone when a request is made.
// With --evaluations it does not depend on the clock.
func (s *study) spent(number int) float64 {
	if s.Evaluations > 0 {
		return float64(number) / float64(s.Evaluations)
	}
	gone := time.Since(s.began)
	return gone.Seconds() / (gone + max(0, s.searchTimeLeft())).Seconds()
}

func (s *study) share(of float64) time.Duration { return time.Duration(of * float64(s.Budget)) }

func (s *study) searchTimeLeft() time.Duration {
	// A plain build takes as long as two or three of the engine's, and cleaning runs little.
	each := s.baselines[s.baseline].Took / time.Duration(2*min(s.Eval.Jobs, cleaningWindow))
	if s.progress.Fresh > 0 {
		each = min(each, time.Since(s.progress.Searching)/time.Duration(s.progress.Fresh))
	}
	cleaning := s.share(cleaningShare)
	if !s.Objective.Exact {
		cleaning = s.share(noisyCleaningShare)
	}
	if !s.Objective.Exact && len(s.ledger.stairs) == 0 && !s.isLeg { // so far there is nothing to confirm
		return s.timeLeft() - s.confirmationTime() + (s.raceTime()+s.faultsTime())/2
	}
	return s.timeLeft() - min(cleaning, cleaningCost*each) - s.confirmationTime()
}

func (s *study) cleaningTime() time.Duration {
	left := max(s.timeLeft()-s.confirmationTime(), s.share(0.02))
	if s.Objective.Exact {
		return left
	}
	return min(left, s.portion(2*noisyCleaningShare))
}

// grace is how long after the search's end a batch of timed runs may take to finish.
func (s *study) grace() time.Duration {
	if !s.goal.Noisy() {
		return 0
	}
	return s.share(noisyCleaningShare)
}

// confirmationTime is what rebuilding, checking and racing the finalists takes.
func (s *study) confirmationTime() time.Duration {
	if s.isLeg {
		return 0
	} else if !s.shown.Noisy() {
		return s.finalistTime
	}
	return time.Duration(s.finalistCount())*s.finalistTime + s.raceTime() + s.faultsTime() + s.holdoutTime() + min(s.sampling, s.share(0.02))
}

// faultsTime is for the last race's faults. Few will do if they are only shown.
func (s *study) faultsTime() time.Duration {
	switch {
	case s.goal.Faulted() || slices.ContainsFunc(s.Others, func(o metric.Objective) bool { return o.Faulted }):
		return s.portion(lastFaultsShare)
	case s.shown.Faulted():
		return s.portion(rankingFaultsShare)
	}
	return 0
}

// lastRaceTimes shares out what is left, but leaves the race at least half its due.
func (s *study) lastRaceTimes() (timing, faults time.Duration) {
	timing, faults = s.raceTime(), s.faultsTime()
	share := max(0.5, min(1, float64(s.timeLeft()-s.holdoutTime())/float64(timing+faults)))
	return time.Duration(share * float64(timing)), time.Duration(share * float64(faults))
}

// portion returns a share of the budget, or what stands in for it without one.
func (s *study) portion(share float64) time.Duration {
	if s.Budget == 0 {
		return time.Duration(share * float64(max(30*time.Second, 100*s.laneTime())))
	}
	return s.share(share)
}

func (s *study) raceTime() time.Duration {
	const lanes = 4
	share := raceShare
	if s.shown.Faulted() { // times are far surer than rates
		share /= 2
	}
	return max(min(s.portion(share*float64(1+len(s.Others))), lanes*s.laneTime()*eval.MaxRounds/eval.Cycle), 2*s.laneTime())
}

func (s *study) rankingTime() time.Duration {
	const lanes, cycles = 6, 2
	return min(s.portion(rankingShare), lanes*cycles*s.laneTime())
}

// laneTime is the least time that one build needs in a race.
func (s *study) laneTime() time.Duration {
	const link = 10 * time.Millisecond
	return eval.Cycle * (s.eval.SampleTime(workload.Measured) + link)
}

// lanes is how many builds a race has time for: at least two.
func (s *study) lanes() int { return int(s.raceTime() / s.laneTime()) }

// holdoutTime is what timing the hold-outs takes: at least one round of two builds.
func (s *study) holdoutTime() time.Duration {
	round := 2 * s.eval.SampleTime(workload.Holdout)
	return max(round, min(s.portion(holdoutShare), round*eval.MaxRounds/4))
}

func (s *study) holdoutStep() int {
	if s.holdoutTime() < 2*eval.Cycle*s.eval.SampleTime(workload.Holdout) {
		return 1
	}
	return eval.Cycle
}

// finalistCount is how many finalists are raced. The search's best on a noisy
// objective has beaten the others side by side, so it needs only a cheap stand-in.
func (s *study) finalistCount() int {
	switch {
	case len(s.Others) > 0:
		return 2 * len(s.Objectives())
	case !s.goal.Noisy() || s.isLeg:
		return 1
	case s.Objective.Exact || len(s.Limits) > 0:
		return min(racers, max(1, s.lanes()/3))
	case s.lanes() > 4*racers && s.finalistTime < s.portion(0.01):
		return 2
	}
	return 1
}
