package study

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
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
