package race

import (
	"slices"

	"github.com/passtune/passtune/internal/metric"
)

// Stands reports whether a lane surely beats a rival on some objective.
func (j Judge) Stands(l, rival Lane, objectives []metric.Objective) bool {
	return slices.ContainsFunc(objectives, func(o metric.Objective) bool { return j.Beats(l, rival, o) })
}

// Front returns the lanes on a Pareto front that noise did not shape: each surely beats
// every other on some objective. Of lanes that cannot be told apart, the first stays.
func (j Judge) Front(lanes []Lane, objectives []metric.Objective) (front []int) {
	for i, l := range lanes {
		if !slices.ContainsFunc(front, func(k int) bool { return !j.Stands(l, lanes[k], objectives) }) {
			front = append(slices.DeleteFunc(front, func(k int) bool { return !j.Stands(lanes[k], l, objectives) }), i)
		}
	}
	return front
}
