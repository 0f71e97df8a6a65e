package study

import (
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/store"
)

// Tried is an evaluation, with its time and its cost in the terms of the whole study's result.
type Tried struct {
	store.Step
	Key    string // of its search in the record
	Number int
	// OnCourse is false in the later searches for a front, which have other objectives.
	OnCourse bool
	Scored   bool // it is on course, has a cost and keeps to the limits
}

// Course returns a study's evaluations in order. The search of some of a project's files goes on
// from the best so far, with its gains over its own baseline.
func (f Finished) Course(record *store.Store, o metric.Objective) (all []Tried, err error) {
	keys, base := f.Legs, o.Cost(f.Baselines[f.Baseline][o.Name])
	if len(keys) == 0 {
		keys = []string{f.Study}
	}
	best, end := base, 0.0
	for i, key := range keys {
		var first standards
		steps, err := record.History(key)
		if err == nil {
			_, err = record.Setup(key, &first)
		}
		if err != nil {
			return nil, err
		}
		own, began := o.Cost(first.Baselines[f.Baseline][o.Name]), end
		shift, scale := best-own, 1.0
		if !o.Exact && own != 0 { // the machine's speed has drifted since
			shift, scale = 0, base/own
		}
		for number, step := range steps {
			t := Tried{Step: step, Key: key, Number: number, OnCourse: i == 0 || len(f.Objectives) == 1}
			t.Scored = t.OnCourse && step.Status == eval.OK && step.Score.Excess == 0 && max(step.Score.Cost, -step.Score.Cost) != metric.Worst.Cost
			t.Seconds, t.Score.Cost = began+step.Seconds, scale*step.Score.Cost+shift
			if all, end = append(all, t), t.Seconds; t.Scored && t.Complete {
				best = min(best, t.Score.Cost)
			}
		}
	}
	return all, nil
}
