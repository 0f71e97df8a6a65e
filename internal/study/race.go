package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/stats"
)

// risk is the chance of claiming what is not so, shared among the finalists.
const risk = 0.05

// race measures the finalists afresh beside the baselines that matter. The winner
// is the best finalist that surely keeps to the limits and surely beats each of
// those baselines, if there is one.
func (s *study) race(ctx context.Context, finalists []*eval.Build) (winner, error) {
	builds := slices.Clone(finalists)
	laneOf := map[string]int{} // levels with the same code share a lane
	for _, name := range s.rivals() {
		b := s.baselines[name]
		i := slices.IndexFunc(builds[len(finalists):], func(c *eval.Build) bool { return c.Object.Code() == b.Object.Code() })
		needed := name == s.baseline || slices.ContainsFunc(s.goal.Limits, func(l metric.Limit) bool { return l.Baseline == name })
		if i >= 0 {
			laneOf[name] = len(finalists) + i
		} else if needed || len(builds) < s.lanes() {
			laneOf[name], builds = len(builds), append(builds, b)
		}
	}
	lanes, err := s.eval.Race(ctx, s.goal, builds, max(min(s.raceTime(), s.timeLeft()), s.raceTime()/2))
	if err != nil {
		return winner{}, err
	}
	rivals := map[string]eval.Lane{}
	for name, i := range laneOf {
		if rivals[name] = lanes[i]; lanes[i].Failure != nil {
			return winner{}, fmt.Errorf("the standard build -%s fails when it is linked at other addresses or run again, "+
				"so candidates cannot be checked\n%s", name, lanes[i].Failure.Detail)
		}
	}
	limits := s.goal.Limits // as the race was set up
	if err := s.remeasure(rivals); err != nil {
		return winner{}, err
	}

	var best winner
	bar := s.baselineScore()
	for i, b := range finalists {
		if f := lanes[i].Failure; f != nil {
			s.ledger.fail(f)
			continue
		}
		b.Values = means(lanes[i])
		v := verdict{lanes[i], risk / float64(len(finalists))}
		if score := s.goal.Score(b.Values); score.Better(bar) && v.keeps(limits, rivals) && s.beatsAll(v, rivals) {
			best, bar = winner{Build: b, improved: true, interval: s.interval(v, rivals)}, score
		}
	}
	if !best.improved {
		s.notes = append(s.notes, "the search's best candidates did not hold up on fresh runs: their gain, or their margin to a limit, is within the noise")
	}
	return best, nil
}

// rivals returns the baselines to race, the most needed first: the best, those
// that limits refer to, and those that might be the best but for noise.
func (s *study) rivals() []string {
	const doubt = 0.25
	names := []string{s.baseline}
	for _, l := range s.goal.Limits {
		if l.Relative && !l.Static {
			names = append(names, l.Baseline)
		}
	}
	for _, name := range s.goal.Rank(s.baselineValues()) {
		if !s.Objective.Static && !s.baselineScore().Eased(doubt).Better(s.goal.Score(s.baselines[name].Values)) {
			names = append(names, name)
		}
	}
	return names
}

// remeasure gives the baselines the race's values. One that did not race keeps its
// ratio to the best, since the machine's speed drifts.
func (s *study) remeasure(rivals map[string]eval.Lane) error {
	before, after := s.baselines[s.baseline].Values, means(rivals[s.baseline])
	for name, b := range s.baselines {
		if lane, raced := rivals[name]; raced {
			b.Values = means(lane)
			continue
		}
		for m := range b.Values {
			if before[m] > 0 && after[m] > 0 {
				b.Values[m] *= after[m] / before[m]
			}
		}
	}
	return s.bind(s.baselineValues())
}

func means(lane eval.Lane) metric.Values {
	values := metric.Values{}
	for name, samples := range lane.Samples {
		values[name] = stats.MeanInterval(samples, risk).Mean
	}
	return values
}

// verdict tests one finalist's samples.
type verdict struct {
	eval.Lane
	risk float64
}

// worst returns the least favourable cost that the samples allow.
func (v verdict) worst(o metric.Objective, samples []float64) float64 {
	interval := stats.MeanInterval(samples, v.risk)
	return max(o.Cost(interval.Low), o.Cost(interval.High))
}

func (v verdict) keeps(limits []metric.Limit, rivals map[string]eval.Lane) bool {
	return !slices.ContainsFunc(limits, func(l metric.Limit) bool {
		switch {
		case l.Static:
			return false
		case l.Relative:
			return v.worst(l.Objective, stats.Differences(v.Samples[l.Name], l.Factor, rivals[l.Baseline].Samples[l.Name])) > 0
		}
		return v.worst(l.Objective, v.Samples[l.Name]) > l.Cost(l.Bound)
	})
}

// beatsAll reports whether the finalist surely gains on every raced baseline that
// keeps to the limits.
func (s *study) beatsAll(v verdict, rivals map[string]eval.Lane) bool {
	o := s.Objective
	for name, rival := range rivals {
		values := s.baselines[name].Values
		if o.Static || s.goal.Score(values).Excess > 0 {
			continue
		}
		if v.worst(o, stats.Differences(v.Samples[o.Name], 1, rival.Samples[o.Name])) >= -timeNoise*math.Abs(values[o.Name]) {
			return false
		}
	}
	return true
}

// interval returns the confidence interval of the finalist's objective over the
// baseline's.
func (s *study) interval(v verdict, rivals map[string]eval.Lane) *[2]float64 {
	name, base := s.Objective.Name, s.baselines[s.baseline].Values[s.Objective.Name]
	rival, raced := rivals[s.baseline]
	if s.Objective.Static || !raced || base <= 0 {
		return nil
	}
	gap := stats.MeanInterval(stats.Differences(v.Samples[name], 1, rival.Samples[name]), v.risk)
	return &[2]float64{1 + gap.Low/base, 1 + gap.High/base}
}
