package study

import (
	"testing"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/stats"
)

func TestARaceRescalesOnlyByDriftAndChoosesASureBaseline(t *testing.T) {
	limit, err := metric.ParseLimit("sdc<=O0", nil)
	if err != nil {
		t.Fatal(err)
	}
	s := newStudy(Config{Objective: metric.Objective{Metric: metric.Time}, Limits: []metric.Limit{limit}}, nil)
	s.goal, s.shown, s.baselines = metric.Goal{Objective: s.Objective}, s.Shown(), map[string]*eval.Build{}
	for name, time := range map[string]float64{"O0": 40, "O1": 10, "Os": 8, "O3": 5} {
		s.baselines[name] = &eval.Build{Values: metric.Values{"time": time, "sdc": 0.5 + 1/time}}
	}
	if err := s.bind(s.standards()); err != nil || s.baseline != "O0" {
		t.Fatalf("before the race the baseline is %s: %v", s.baseline, err)
	}
	lane := func(time float64, hits int) race.Lane {
		return race.Lane{Blocks: map[string][]float64{"time": {time, time}}}.WithFaults(stats.Rate{Hits: hits, Trials: 1000}, hits)
	}
	// The machine has slowed by half. -Os seems to keep to the limit, but only -O1 surely does.
	err = s.remeasure(map[string]race.Lane{"O0": lane(60, 500), "O1": lane(15, 400), "Os": lane(12, 490)})
	if got := s.baselines["O3"].Values["time"]; err != nil || got != 7.5 || s.baseline != "O1" {
		t.Errorf("-O3 takes %v and the baseline is %s: %v", got, s.baseline, err)
	}
}
