package study

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
)

// point is a Point with its recipe.
type point struct {
	Point
	recipe recipe.Recipe
}

// legs returns the goals of the searches that make a front. Each objective is searched
// alone, for the front's ends, and then with the others held near their best standard
// builds, for its middle.
func (s *study) legs() (goals []metric.Goal) {
	for _, held := range []bool{false, true} {
		for _, o := range s.Objectives() {
			goal := metric.Goal{Objective: o, Limits: slices.Clone(s.Limits)}
			for _, other := range s.Objectives() {
				if held && other.Name != o.Name {
					goal.Limits = append(goal.Limits, other.NearBest())
				}
			}
			goals = append(goals, goal)
		}
	}
	return goals
}

// tuneFront searches toward a Pareto front, and delivers it.
func (s *study) tuneFront(ctx context.Context) (*Result, error) {
	if err := s.checkpoint(ctx); err != nil {
		return nil, err
	}
	var finalists []*eval.Build
	legs := s.legs()
	for i, goal := range legs {
		leg := s.newLeg(goal)
		leg.Evaluations = (s.Evaluations + len(legs) - 1 - i) / len(legs)
		if s.Budget > 0 {
			rebuilding := time.Duration(s.finalistCount()) * s.finalistTime // each leg does its own
			leg.Budget = max(time.Millisecond, (s.timeLeft()-s.confirmationTime()+rebuilding)/time.Duration(len(legs)-i)-s.finalistTime)
		}
		if s.Evaluations > 0 && leg.Evaluations == 0 {
			break
		}
		found, err := s.towardFront(ctx, leg, i)
		if err != nil {
			return nil, err
		}
		finalists = append(finalists, found...)
	}
	s.phase("measuring the front")
	w, err := s.raceFront(ctx, finalists)
	if err != nil {
		return nil, err
	}
	return s.deliver(ctx, w, true)
}

// towardFront runs a leg. The first has the study's own goal and record.
func (s *study) towardFront(ctx context.Context, leg *study, number int) ([]*eval.Build, error) {
	leg.show = func(p Progress) {
		p.Evaluations, p.Deadline = p.Evaluations+s.ledger.Evaluations, s.progress.Deadline
		s.show(p)
	}
	if number > 0 {
		leg.id = memo.Key{}.With(s.id, fmt.Sprint(number)).String()
	}
	finalists, err := s.runLeg(ctx, leg, s.setup.standards)
	if number == 0 {
		s.ledger.stairs = leg.ledger.stairs
	}
	return finalists, errors.Join(err, s.bind(s.setup.standards))
}

// raceFront measures the finalists afresh beside the standard builds that may be on the
// front. The winner is the front's best on the first objective.
func (s *study) raceFront(ctx context.Context, finalists []*eval.Build) (winner, error) {
	if err := s.bind(s.measured); err != nil {
		return winner{}, err
	}
	lanes, rivals, err := s.lastRace(ctx, finalists, len(finalists)+len(s.baselines))
	if err != nil {
		return winner{}, err
	}
	v := verdict{study: s, Claims: max(1, len(finalists)), rivals: rivals}
	var entered []winner
	for _, name := range s.goal.Rank(s.standards().Baselines) {
		if lane, raced := rivals[name]; raced && s.standingOf(name) == sure {
			entered = append(entered, winner{Build: s.baselines[name], lane: lane})
		}
	}
	for i, b := range finalists {
		if lanes[i].Out != nil {
			if err := s.reject(ctx, b.Recipe, failure.Of(lanes[i].Out)); err != nil {
				return winner{}, err
			}
		} else if b.Values = s.valuesOf(lanes[i]); v.holds(lanes[i]) {
			entered = append(entered, winner{Build: b, improved: true, interval: v.interval(lanes[i]), lane: lanes[i]})
		}
	}
	if len(entered) == 0 {
		return winner{}, s.unmet()
	}
	best, err := s.frontOf(ctx, v.Judge, entered)
	if err == nil && best.improved {
		best.workloads, err = s.byWorkload(ctx, best.Build, best.lane, rivals)
	}
	return best, err
}

// undominated returns the standard builds that no other beats on every objective, beyond doubt.
func (s *study) undominated() []string {
	values := s.standards().Baselines
	names := slices.Sorted(maps.Keys(values))
	covers := func(a, b string) bool {
		return !slices.ContainsFunc(s.Objectives(), func(o metric.Objective) bool {
			return metric.Score{Cost: o.Cost(values[a][o.Name])}.Eased(doubtOf(o.Metric)).Cost > o.Cost(values[b][o.Name])
		})
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool {
			return s.standingOf(other) != unsure && covers(other, name) && !covers(name, other)
		})
	})
}

// frontOf returns the best of the front on the first objective, with all the front's points.
func (s *study) frontOf(ctx context.Context, judge race.Judge, entered []winner) (winner, error) {
	var lanes []race.Lane
	for _, w := range entered {
		lanes = append(lanes, w.lane)
	}
	front := judge.Front(lanes, s.Objectives())
	slices.SortStableFunc(front, func(a, b int) int { return s.goal.Score(entered[a].Values).Compare(s.goal.Score(entered[b].Values)) })
	best := entered[front[0]]
	for number, i := range front {
		w := entered[i]
		p := Point{Metrics: w.Values, Recipe: path.Join(FrontFolder, fmt.Sprint(number+1, ".toml")), Faults: faultsOf(w.lane, w.Values)}
		if !w.improved {
			p.Standard = w.Recipe.StandardName()
		}
		if err := s.eval.Disagrees(ctx, p.Standard, s.eval.Check(ctx, w.Build)); err != nil {
			return winner{}, err
		}
		best.front = append(best.front, point{p, w.Recipe})
	}
	return best, nil
}
