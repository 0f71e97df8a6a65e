package compare

import (
	"errors"
	"fmt"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/study"
)

// Study is the outcome of one strategy on one program. Ratios are of the objective to the
// best standard build's, or the inverse if it is maximised: below 1 is a gain.
type Study struct {
	Program     string  `json:"program"`
	Strategy    string  `json:"strategy"`
	Seed        uint64  `json:"seed"`
	Folder      string  `json:"folder"`
	Unmet       bool    `json:"unmet,omitempty"` // no build keeps to the limits, so there are no figures
	Baseline    string  `json:"baseline"`
	Base        float64 `json:"baseline_value"`
	Value       float64 `json:"value"` // of the delivered build
	Ratio       float64 `json:"ratio"`
	Found       float64 `json:"found"` // the search's own best, also if that is above 1; 0 if it has none
	Evaluations int     `json:"evaluations"`
	Seconds     float64 `json:"seconds"`
	Curve       []Point `json:"curve"`
	llvm        string
}

// Point is where a search found a better candidate.
type Point struct {
	Evaluation int     `json:"evaluation"` // from 1
	Seconds    float64 `json:"seconds"`
	Ratio      float64 `json:"ratio"`
}

func read(p study.Program, r study.Finished, path, name string) (Study, error) {
	o := p.Config.Objective
	s := Study{
		Program: p.Name, Strategy: p.Config.Strategy.Spec, Seed: r.Seed, Folder: name, Baseline: r.Baseline, llvm: r.LLVM,
		Base: r.Baselines[r.Baseline][o.Name], Value: r.Best.Metrics[o.Name], Evaluations: r.Search.Evaluations, Seconds: r.Search.Seconds,
	}
	if s.Base <= 0 || s.Value <= 0 {
		return s, fmt.Errorf("%s is not above zero, so it has no ratio", o.Name)
	}
	if s.Ratio = 1; r.Best.Improved {
		s.Ratio = o.Ratio(s.Value, s.Base)
	}
	record, err := study.OpenRecord(path)
	if err != nil {
		return s, err
	}
	steps, err := r.Course(record, o)
	s.trace(o, steps)
	return s, errors.Join(err, record.Close())
}

// trace draws the curve. It never goes below the confirmed result, and an estimate counts
// only as far as it shows no gain.
func (s *Study) trace(o metric.Objective, steps []study.Tried) {
	s.Curve = []Point{}
	add := func(p Point) {
		if s.Found == 0 || p.Ratio < s.Found {
			s.Found, s.Curve = p.Ratio, append(s.Curve, p)
		}
	}
	for i, step := range steps {
		value := o.Cost(step.Score.Cost)
		if !step.Scored || value <= 0 {
			continue
		}
		if found := o.Ratio(value, s.Base); step.Complete {
			add(Point{i + 1, step.Seconds, max(found, s.Ratio)})
		} else if !o.Exact {
			add(Point{i + 1, step.Seconds, max(found, 1)})
		}
	}
	if s.Ratio < 1 { // shortening the recipe may have gained more
		add(Point{len(steps), s.Seconds, s.Ratio})
	}
}
