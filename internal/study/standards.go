package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/workload"
)

// standards is what is known of the standard builds.
type standards struct {
	Baselines map[string]metric.Values `json:"baselines"`
	Standing  map[string]standing      `json:"standing,omitempty"`
}

// standing is how a standard build came out of the last race.
type standing int

const (
	sure    standing = iota // it keeps to the limits
	unraced                 // its values are older, and may flatter it
	unsure                  // it may break a limit
)

func (s *study) standards() standards {
	values := map[string]metric.Values{}
	for name, b := range s.baselines {
		values[name] = maps.Clone(b.Values)
	}
	return standards{values, s.standing}
}

// bind gives the baselines values, and works out from them the limits' bounds and
// the best standard build.
func (s *study) bind(known standards) (err error) {
	values := known.Baselines
	for name, b := range s.baselines {
		if _, recorded := values[name]; recorded { // a larger budget may have added some
			b.Values = maps.Clone(values[name])
		}
	}
	s.goal.Limits, s.Until = slices.Clone(s.Limits), slices.Clone(s.Until)
	for _, limits := range [][]metric.Limit{s.goal.Limits, s.Until} {
		for i := range limits {
			if limits[i], err = limits[i].Bind(values); err != nil {
				return err
			}
		}
	}
	s.standing = known.Standing
	s.baseline = slices.MinFunc(s.goal.Rank(values), func(a, b string) int { return cmp.Compare(s.standingOf(a), s.standingOf(b)) })
	s.progress.Objective, s.progress.Baseline, s.progress.Base = s.Objective, s.baseline, values[s.baseline][s.Objective.Name]
	s.progress.Best = s.progress.Base
	return nil
}

func (s *study) standingOf(name string) standing {
	if b := s.baselines[name]; b == nil || s.goal.Score(b.Values).Excess > 0 {
		return unsure
	}
	return s.standing[name]
}

// baselineScore is the score to beat. Any build that surely keeps to the limits beats
// one that may not.
func (s *study) baselineScore() metric.Score {
	score := s.goal.Score(s.baselines[s.baseline].Values)
	if score.Excess == 0 && s.standing[s.baseline] == unsure {
		score.Excess = race.Margin
	}
	return score
}

func (s *study) hasNoisyLimit() bool {
	return slices.ContainsFunc(s.Limits, func(l metric.Limit) bool { return !l.Exact })
}

// How far behind the best a standard build may seem, and yet be the best but for
// noise: after one run, after a few in several layouts, and after some hundred faults.
const (
	firstDoubt = 0.3
	lastDoubt  = 0.05
	faultDoubt = 0.15
)

// doubtOf returns the doubt that is left once the standard builds are ranked.
func doubtOf(m metric.Metric) float64 {
	switch {
	case m.Exact:
		return 0
	case m.Faulted:
		return faultDoubt
	}
	return lastDoubt
}

// rankBaselines measures the standard builds that may be the best a few more times.
func (s *study) rankBaselines(ctx context.Context) error {
	if !s.shown.Noisy() {
		return nil
	}
	if err := s.bind(s.standards()); err != nil {
		return err
	}
	within := s.rankingTime()
	if s.shown.Faulted() {
		s.phase("injecting faults into the standard levels")
		all := s.goal.Rank(s.standards().Baselines)
		if _, _, err := s.raceWithBaselines(ctx, nil, all, len(all), within, s.portion(firstFaultsShare)); err != nil || !s.goal.Faulted() {
			return err
		}
	}
	if within < 2*s.laneTime() {
		return nil
	}
	room := int(within / s.laneTime())
	if s.goal.Faulted() {
		room = min(room, mostRivals+1)
	}
	doubt := firstDoubt
	if s.Objective.Exact {
		doubt = 0
	}
	_, _, err := s.raceWithBaselines(ctx, nil, s.rivals(doubt), room, within, s.portion(rankingFaultsShare))
	return err
}

// rivals returns the baselines to race, the most needed first: the best, those
// that limits refer to, those that are within doubt of the best, and those near a front.
func (s *study) rivals(doubt float64) []string {
	names := []string{s.baseline}
	for _, l := range s.goal.Limits {
		if l.Relative && !l.Exact {
			names = append(names, l.Baseline)
		}
	}
	for _, name := range s.goal.Rank(s.standards().Baselines) {
		if b := s.baselines[name]; !b.Stopped && s.goal.Score(b.Values).Better(s.baselineScore().Eased(doubt)) {
			names = append(names, name)
		}
	}
	if len(s.Others) > 0 {
		names = append(names, s.undominated()...)
	}
	return names
}

// lastRace races builds beside the baselines that matter. If none of those keeps to the
// limits, the next best has not been compared with them, and there is another.
func (s *study) lastRace(ctx context.Context, builds []*eval.Build, room int) (lanes []race.Lane, rivals map[string]race.Lane, err error) {
	for err == nil && (rivals == nil || s.standingOf(s.baseline) == unraced) {
		timing, faults := s.lastRaceTimes()
		lanes, rivals, err = s.raceWithBaselines(ctx, builds, s.rivals(doubtOf(s.Objective.Metric)), room, timing, faults)
	}
	return lanes, rivals, err
}

// raceWithBaselines races builds beside as many of the named baselines as there are
// lanes for, and gives the baselines their new values.
func (s *study) raceWithBaselines(ctx context.Context, builds []*eval.Build, names []string, room int, timing, faults time.Duration) ([]race.Lane, map[string]race.Lane, error) {
	own := len(builds)
	laneOf := map[string]int{} // levels with the same code share a lane
	for _, name := range names {
		b := s.baselines[name]
		i := slices.IndexFunc(builds[own:], func(c *eval.Build) bool { return c.Object.Code() == b.Object.Code() })
		needed := name == s.baseline || slices.ContainsFunc(s.goal.Limits, func(l metric.Limit) bool { return l.Baseline == name })
		if i >= 0 {
			laneOf[name] = own + i
		} else if needed || len(builds) < room {
			laneOf[name], builds = len(builds), append(slices.Clip(builds), b)
		}
	}
	lanes, err := s.eval.Race(ctx, builds, workload.Measured, eval.Cycle, timing)
	if err == nil && s.shown.Faulted() {
		err = s.eval.Strike(ctx, builds, lanes, faults)
	}
	if err != nil {
		return nil, nil, err
	}
	rivals := map[string]race.Lane{}
	for name, i := range laneOf {
		if rivals[name], s.baselines[name].Struck = lanes[i], builds[i].Struck; lanes[i].Out != nil {
			return nil, nil, fmt.Errorf("the standard build -%s fails when it is linked at other addresses or run again, "+
				"so candidates cannot be checked\n%s", name, failure.Of(lanes[i].Out).Detail)
		}
	}
	return lanes[:own], rivals, s.remeasure(rivals)
}

func (s *study) valuesOf(lane race.Lane) metric.Values {
	means := lane.Means()
	values := s.shown.Wanted(means)
	if values[metric.Size.Name] = means[metric.Size.Name]; s.shown.Faulted() {
		values[metric.Sites] = means[metric.Sites]
	}
	return values
}

// remeasure gives the baselines a race's values. One that did not race keeps the ratio
// of its time to the earlier baseline's, since the machine's speed drifts.
func (s *study) remeasure(rivals map[string]race.Lane) error {
	known, after := s.standards(), map[string]metric.Values{}
	for name, lane := range rivals {
		after[name], s.latest[name] = s.valuesOf(lane), lane
	}
	before, now := maps.Clone(known.Baselines[s.baseline]), after[s.baseline]
	for _, m := range s.shown.Metrics() {
		by := m.Name
		if m.Faulted {
			by = metric.Time.Name
		}
		for _, values := range known.Baselines {
			if m.Timed && before[by] > 0 && now[by] > 0 {
				values[m.Name] *= now[by] / before[by]
			}
		}
	}
	maps.Copy(known.Baselines, after)
	if err := s.bind(known); err != nil {
		return err
	}
	s.noteDoubts(rivals)
	known.Standing = map[string]standing{}
	v := verdict{study: s, Claims: 1, rivals: rivals}
	for name := range s.baselines {
		if lane, raced := rivals[name]; !raced {
			known.Standing[name] = max(unraced, s.standing[name])
		} else if !v.keeps(lane) {
			known.Standing[name] = unsure
		}
	}
	return s.bind(known)
}

// noteDoubts keeps, for each standard build of a race, the factors by which its objective may be off beside the baseline's.
func (s *study) noteDoubts(rivals map[string]race.Lane) {
	base, raced := rivals[s.baseline]
	for name, lane := range rivals {
		if !raced || s.Objective.Exact || name == s.baseline {
			delete(s.doubts, name)
		} else if i := (race.Judge{Claims: 1}).Ratio(lane, base, s.Objective.Metric); i != nil && i[1] > 0 {
			mean := lane.Means()[s.Objective.Name] / base.Means()[s.Objective.Name]
			s.doubts[name] = [2]float64{i[0] / mean, i[1] / mean}
		}
	}
}

// intervals returns those of the standard builds' objective over the baseline's.
func (s *study) intervals() map[string][2]float64 {
	all, name := map[string][2]float64{}, s.Objective.Name
	for level, doubt := range s.doubts {
		if mean := s.baselines[level].Values[name] / s.baselines[s.baseline].Values[name]; level != s.baseline && doubt[1] > doubt[0] && mean > 0 {
			all[level] = [2]float64{mean * doubt[0], mean * doubt[1]}
		}
	}
	return all
}
