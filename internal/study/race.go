package study

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/workload"
)

// How far behind the best a standard build may seem, and yet be the best but for
// noise: after one run, and after a few in several layouts.
const (
	firstDoubt = 0.3
	lastDoubt  = 0.05
)

// rankBaselines times the standard builds that may be the best a few more times.
func (s *study) rankBaselines(ctx context.Context) error {
	if !s.goal.Noisy() {
		return nil
	}
	if err := s.bind(s.baselineValues()); err != nil {
		return err
	}
	within := s.rankingTime()
	if within < 2*s.laneTime() {
		return nil
	}
	_, _, err := s.raceWithBaselines(ctx, nil, s.rivals(firstDoubt), int(within/s.laneTime()), within)
	return err
}

// rivals returns the baselines to race, the most needed first: the best, those
// that limits refer to, and those that are within doubt of the best.
func (s *study) rivals(doubt float64) []string {
	names := []string{s.baseline}
	for _, l := range s.goal.Limits {
		if l.Relative && !l.Static {
			names = append(names, l.Baseline)
		}
	}
	for _, name := range s.goal.Rank(s.baselineValues()) {
		if b := s.baselines[name]; !s.Objective.Static && !b.Stopped && !s.baselineScore().Eased(doubt).Better(s.goal.Score(b.Values)) {
			names = append(names, name)
		}
	}
	return names
}

// raceWithBaselines races builds beside as many of the named baselines as there are
// lanes for, and gives the baselines their new values.
func (s *study) raceWithBaselines(ctx context.Context, builds []*eval.Build, names []string, room int, within time.Duration) ([]race.Lane, map[string]race.Lane, error) {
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
	lanes, err := s.eval.Race(ctx, builds, workload.Measured, eval.Cycle, within)
	if err != nil {
		return nil, nil, err
	}
	rivals := map[string]race.Lane{}
	for name, i := range laneOf {
		if rivals[name] = lanes[i]; lanes[i].Out != nil {
			return nil, nil, fmt.Errorf("the standard build -%s fails when it is linked at other addresses or run again, "+
				"so candidates cannot be checked\n%s", name, failure.Of(lanes[i].Out).Detail)
		}
	}
	return lanes[:own], rivals, s.remeasure(rivals)
}

func (s *study) valuesOf(lane race.Lane) metric.Values {
	means := lane.Means()
	values := s.goal.Wanted(means)
	values[metric.Size.Name] = means[metric.Size.Name]
	return values
}

// remeasure gives the baselines a race's values. One that did not race keeps its
// ratio to the best that did, since the machine's speed drifts.
func (s *study) remeasure(rivals map[string]race.Lane) error {
	before, after := map[string]metric.Values{}, map[string]metric.Values{}
	for name, lane := range rivals {
		before[name], after[name] = s.baselines[name].Values, s.valuesOf(lane)
	}
	best := s.goal.Rank(after)[0]
	for name, b := range s.baselines {
		if values, raced := after[name]; raced {
			b.Values = values
			continue
		}
		for _, m := range s.goal.Metrics() {
			if old, fresh := before[s.baseline][m.Name], after[best][m.Name]; !m.Static && old > 0 && fresh > 0 {
				b.Values[m.Name] *= fresh / old
			}
		}
	}
	return s.bind(s.baselineValues())
}

// NotConfirmed is the note of a study whose finalists all lost their race.
const NotConfirmed = "the search's best candidates did not hold up on fresh runs: their gain, or their margin to a limit, is within the noise"

// patch is a Patch with its content.
type patch struct {
	Patch
	text []byte
}

// race measures the finalists afresh beside the baselines that matter. The winner
// is the best finalist that surely keeps to the limits and surely beats each of
// those baselines, if there is one.
func (s *study) race(ctx context.Context, finalists []*eval.Build) (winner, error) {
	builds := finalists
	var patched *eval.Patch
	if !s.Objective.Static && s.lanes() > len(finalists)+1 {
		var err error
		if patched, err = s.eval.Patch(ctx, finalists[0].Recipe); err != nil {
			return winner{}, err
		} else if patched != nil {
			builds = append(slices.Clip(builds), patched.Build)
		}
	}
	limits := s.goal.Limits // as the race is set up
	within := max(min(s.raceTime(), s.timeLeft()-s.holdoutTime()), s.raceTime()/2)
	lanes, rivals, err := s.raceWithBaselines(ctx, builds, s.rivals(lastDoubt), min(s.lanes(), len(builds)+mostRivals), within)
	if err != nil {
		return winner{}, err
	}
	v := verdict{study: s, Judge: race.Judge{Claims: len(finalists)}, rivals: rivals, limits: limits}
	var best winner
	bar, lane := s.baselineScore(), race.Lane{}
	for i, b := range finalists {
		if lanes[i].Out != nil {
			s.ledger.fail(failure.Of(lanes[i].Out))
			continue
		}
		b.Values = s.valuesOf(lanes[i])
		if score := s.goal.Score(b.Values); score.Better(bar) && v.holds(lanes[i]) {
			best, bar, lane = winner{Build: b, improved: true, interval: v.interval(lanes[i])}, score, lanes[i]
		}
	}
	if !best.improved {
		s.notes = append(s.notes, NotConfirmed)
		return best, nil
	}
	if own := lanes[len(lanes)-1]; patched != nil && own.Out == nil && best.Build == finalists[0] {
		best.patch = &patch{Patch{PatchFile, patched.Recipe.StandardName(), s.valuesOf(own), v.interval(own), v.holds(own)}, patched.Text}
	}
	best.workloads, err = s.byWorkload(ctx, best.Build, lane, rivals)
	return best, err
}

// verdict tests lanes against the baselines of their race.
type verdict struct {
	*study
	race.Judge
	rivals map[string]race.Lane
	limits []metric.Limit
}

// holds reports whether a lane surely keeps to the limits, and surely gains on every
// raced baseline that does.
func (v verdict) holds(lane race.Lane) bool {
	for _, l := range v.limits {
		if !l.Static && !v.Keeps(lane, l, v.rivals[l.Baseline]) || l.Static && l.Excess(lane.Means()[l.Name]) > 0 {
			return false
		}
	}
	for name, rival := range v.rivals {
		if !v.Objective.Static && v.goal.Score(v.baselines[name].Values).Excess == 0 && !v.Beats(lane, rival, v.Objective) {
			return false
		}
	}
	return true
}

// interval returns that of a lane's objective over the baseline's.
func (v verdict) interval(lane race.Lane) *[2]float64 {
	if rival, raced := v.rivals[v.baseline]; raced && !v.Objective.Static {
		return ratio(v.Judge, lane, rival, v.Objective.Name)
	}
	return nil
}

func ratio(j race.Judge, lane, rival race.Lane, name string) *[2]float64 {
	change := j.Change(lane, rival, name)
	if math.IsInf(change.High, 0) || rival.Means()[name] <= 0 {
		return nil
	}
	return &[2]float64{1 + change.Low, 1 + change.High}
}

// byWorkload sets the winner beside the baseline on each workload, if there are
// several. The hold-outs get a race of their own.
func (s *study) byWorkload(ctx context.Context, b *eval.Build, lane race.Lane, rivals map[string]race.Lane) (all []Workload, err error) {
	runs, holdouts := s.eval.Workloads(workload.Measured), s.eval.Workloads(workload.Holdout)
	rival, raced := rivals[s.baseline]
	if len(runs)+len(holdouts) < 2 || !raced {
		return nil, nil
	}
	o := s.Objective
	if o.Static || o.Workload > 0 {
		o = metric.Objective{Metric: metric.Time}
	}
	compare := func(commands []string, lane, rival race.Lane, holdout bool) {
		judge := race.Judge{Claims: 1}
		for i, command := range commands {
			if part := (metric.Objective{Metric: o.Of(i + 1), Maximise: o.Maximise}); lane.Blocks[part.Name] != nil {
				all = append(all, Workload{
					Command: command, Number: i + 1, Holdout: holdout, Metric: o.Name, Baseline: rival.Means()[part.Name], Tuned: lane.Means()[part.Name],
					Interval: ratio(judge, lane, rival, part.Name), Slower: judge.Loses(lane, rival, part),
				})
			}
		}
	}
	if compare(runs, lane, rival, false); len(holdouts) == 0 {
		return all, nil
	}
	s.progress.Best = b.Values[s.Objective.Name]
	s.phase("timing the hold-outs")
	lanes, err := s.eval.Race(ctx, []*eval.Build{b, s.baselines[s.baseline]}, workload.Holdout, s.holdoutStep(), s.holdoutTime())
	if err != nil {
		return nil, err
	}
	if out := lanes[0].Out; out != nil {
		return nil, fmt.Errorf("the tuned program passes a hold-out on some runs and not on others, so it cannot be trusted\n%s", failure.Of(out).Detail)
	}
	if err := s.eval.Disagrees(ctx, s.baseline, lanes[1].Out); err != nil {
		return nil, err
	}
	compare(holdouts, lanes[0], lanes[1], true)
	return all, nil
}
