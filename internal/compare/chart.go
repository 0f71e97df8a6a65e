package compare

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/passtune/passtune/internal/chart"
)

// Chart draws each strategy's best so far, as the geometric mean of its studies.
func (r *Result) Chart() (chart.SVG, error) {
	x, place := "time (seconds)", func(at Point) float64 { return at.Seconds }
	if r.Evaluations > 0 {
		x, place = "candidates", func(at Point) float64 { return float64(at.Evaluation) }
	}
	end, top, bottom := 1.0, 1.0, 1.0
	for _, s := range r.Studies {
		end = max(end, place(Point{Evaluation: s.Evaluations, Seconds: s.Seconds}))
	}
	all := []chart.Series{{Name: "the best standard build", Style: chart.Level, Points: plotter.XYs{{X: 0, Y: 1}, {X: end, Y: 1}}}}
	for _, strategy := range r.Strategies {
		if points := meanCurve(where(r.Studies, func(s Study) bool { return s.Strategy == strategy.Name }), place); len(points) > 0 {
			last := points[len(points)-1].Y
			all, top, bottom = append(all, chart.Series{Name: strategy.Name, Points: append(points, plotter.XY{X: end, Y: last})}), max(top, last), min(bottom, last)
		}
	}
	// Searches from the empty sequence start far above all that matters.
	return chart.Curves(x, r.Objective+" (ratio to the best standard build)", top+max(0.05, top-bottom)/2, all...)
}

// meanCurve starts where every study has a candidate.
func meanCurve(studies []Study, place func(Point) float64) (points plotter.XYs) {
	type event struct {
		study int
		Point
	}
	var events []event
	for i, s := range studies {
		for _, p := range s.Curve {
			events = append(events, event{i, p})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(place(a.Point), place(b.Point)) })
	latest, sum := map[int]float64{}, 0.0
	for _, e := range events {
		sum, latest[e.study] = sum+math.Log(e.Ratio)-latest[e.study], math.Log(e.Ratio)
		if len(latest) == len(studies) {
			points = append(points, plotter.XY{X: place(e.Point), Y: math.Exp(sum / float64(len(studies)))})
		}
	}
	return points
}
