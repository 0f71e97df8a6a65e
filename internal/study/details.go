package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/workload"
)

// FunctionGain is a function's part of a metric, in the baseline and in the delivered build.
type FunctionGain struct {
	Name     string  `json:"name"`
	Baseline float64 `json:"baseline"`
	Tuned    float64 `json:"tuned"`
}

// ByFunction has the functions that changed most, first those that gained.
type ByFunction struct {
	Metric    string         `json:"metric"`
	Functions []FunctionGain `json:"functions"`
}

const mostGains = 200

// byFunction splits a confirmed gain: by sizes, or by samples if the objective is for speed and time allows.
func (s *study) byFunction(ctx context.Context, w winner) (*ByFunction, error) {
	base := s.baselines[s.baseline]
	split, before, after := &ByFunction{Metric: metric.Size.Name}, base.Object.Functions(), w.Object.Functions()
	if !s.Objective.Static {
		const overrun = 0.04 // of the budget
		name := s.Objective.Name
		if len(s.samples) == 0 || s.eval.Timed() != "" || !s.Objective.Is(metric.Time) && !s.Objective.Counted ||
			s.timeLeft() < s.sampling-s.share(overrun) {
			return nil, nil
		}
		samples, err := s.eval.Samples(ctx, w.Recipe)
		if err != nil || len(samples) == 0 {
			return nil, err
		}
		split.Metric, before, after = name, hot.Split(s.samples, base.Values[name]), hot.Split(samples, w.Values[name])
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	for name := range both {
		if before[name] != after[name] {
			split.Functions = append(split.Functions, FunctionGain{name, before[name], after[name]})
		}
	}
	slices.SortFunc(split.Functions, func(a, b FunctionGain) int {
		return cmp.Or(cmp.Compare(a.Tuned-a.Baseline, b.Tuned-b.Baseline), cmp.Compare(a.Name, b.Name))
	})
	if n := len(split.Functions); n == 0 {
		return nil, nil
	} else if n > mostGains {
		split.Functions = slices.Delete(split.Functions, mostGains*3/4, n-mostGains/4)
	}
	return split, nil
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

// Checks is what the delivered build has passed.
type Checks struct {
	Runs     []string `json:"runs"`
	Screens  []string `json:"screens,omitempty"`
	Holdouts []string `json:"holdouts,omitempty"`
	Compared string   `json:"compared"`         // what counts as the same result, in words
	Opaque   bool     `json:"opaque,omitempty"` // it cannot be seen which functions run
}

func (s *study) checks() *Checks {
	if s.Eval.NoRun {
		return nil
	}
	w := s.Eval.Workloads
	compared := strings.Join(append([]string{"exit status", "standard output"}, w.Outputs...), ", ")
	switch {
	case w.Check != "":
		compared = "by the command " + w.Check
	case w.Tolerance+w.AbsTolerance > 0:
		compared += fmt.Sprintf(", with numbers within %g of their size or within %g", w.Tolerance, w.AbsTolerance)
	default:
		compared += ", exactly"
	}
	if len(w.Ignore) > 0 && w.Check == "" {
		compared += ", without lines that match " + strings.Join(w.Ignore, " or ")
	}
	of := s.eval.Workloads
	return &Checks{of(workload.Measured), of(workload.Screen), of(workload.Holdout), compared, s.eval.Program.Platform.Opaque()}
}

// struck adds to a build's figures of resilience what else its last faults showed.
func struck(f *Faults, b *eval.Build, withLines bool) Faults {
	const mostLines = 20
	if tally := b.Struck; tally != nil {
		if f.Outcomes = tally.Outcomes; withLines {
			f.Lines = campaign.Places(tally.Lines)
			f.Lines = f.Lines[:min(len(f.Lines), mostLines)]
		}
	}
	return *f
}
