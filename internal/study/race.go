package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/workload"
)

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
	if !s.Objective.Exact && !s.shown.Faulted() && s.lanes() > len(finalists)+1 {
		var err error
		if patched, err = s.eval.Patch(ctx, finalists[0].Recipe); err != nil {
			return winner{}, err
		} else if patched != nil {
			builds = append(slices.Clip(builds), patched.Build)
		}
	}
	lanes, rivals, err := s.lastRace(ctx, builds, min(s.lanes(), len(builds)+mostRivals))
	if err != nil {
		return winner{}, err
	}
	v := verdict{study: s, Claims: len(finalists), rivals: rivals}
	var best winner
	bar := s.baselineScore()
	for i, b := range finalists {
		if lanes[i].Out != nil {
			if err := s.reject(ctx, b.Recipe, failure.Of(lanes[i].Out)); err != nil {
				return winner{}, err
			}
			continue
		}
		b.Values = s.valuesOf(lanes[i])
		if score := s.goal.Score(b.Values); score.Better(bar) && v.holds(lanes[i]) {
			best, bar = winner{Build: b, improved: true, interval: v.interval(lanes[i]), lane: lanes[i]}, score
		}
	}
	if !best.improved {
		s.notes = append(s.notes, NotConfirmed)
		return best, nil
	}
	if own := lanes[len(lanes)-1]; patched != nil && own.Out == nil && best.Build == finalists[0] {
		best.patch = &patch{Patch{PatchFile, patched.Recipe.StandardName(), s.valuesOf(own), v.interval(own), v.holds(own)}, patched.Text}
	}
	best.workloads, err = s.byWorkload(ctx, best.Build, best.lane, rivals)
	return best, err
}

// verdict tests lanes against the baselines of their race.
type verdict struct {
	*study
	race.Judge
	rivals map[string]race.Lane
}

// keeps reports whether a lane surely keeps to the limits. One that refers to the best
// standard build goes by the best of the race.
func (v verdict) keeps(lane race.Lane) bool {
	for i, l := range v.goal.Limits {
		baseline, raced := v.rivals[l.Baseline]
		if l.Relative && !l.Exact && !raced {
			values := map[string]metric.Values{}
			for name, rival := range v.rivals {
				values[name] = rival.Means()
			}
			l, _ = v.Limits[i].Bind(values) // a build that the user names is always raced
			baseline = v.rivals[l.Baseline]
		}
		if !v.Keeps(lane, l, baseline) {
			return false
		}
	}
	return true
}

// holds reports whether a lane surely keeps to the limits, and surely gains on every
// raced baseline that does.
func (v verdict) holds(lane race.Lane) bool {
	for name, rival := range v.rivals {
		if v.standingOf(name) == sure && !v.Stands(lane, rival, v.Objectives()) {
			return false
		}
	}
	return v.keeps(lane)
}

// interval returns that of a lane's objective over the baseline's.
func (v verdict) interval(lane race.Lane) *[2]float64 {
	if rival, raced := v.rivals[v.baseline]; raced && !v.Objective.Exact {
		return v.Ratio(lane, rival, v.Objective.Metric)
	}
	return nil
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
	if o.Exact || o.Faulted || o.Workload > 0 {
		o = metric.Objective{Metric: metric.Time}
	}
	compare := func(commands []string, lane, rival race.Lane, holdout bool) {
		judge := race.Judge{Claims: 1}
		for i, command := range commands {
			if part := (metric.Objective{Metric: o.Of(i + 1), Maximise: o.Maximise}); lane.Blocks[part.Name] != nil {
				all = append(all, Workload{
					Command: command, Number: i + 1, Holdout: holdout, Metric: o.Name, Baseline: rival.Means()[part.Name], Tuned: lane.Means()[part.Name],
					Interval: judge.Ratio(lane, rival, part.Metric), Slower: judge.Loses(lane, rival, part),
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
