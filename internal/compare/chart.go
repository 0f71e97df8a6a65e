package compare

import (
	"bytes"
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// chart draws each strategy's best so far, as the geometric mean of its studies.
func (r *Result) chart() ([]byte, error) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "seconds", "best "+r.Objective+" so far / best standard build"
	place := func(at Point) float64 { return at.Seconds }
	if r.Evaluations > 0 {
		p.X.Label.Text, place = "evaluations", func(at Point) float64 { return float64(at.Evaluation) }
	}
	end, legend, top := 1.0, plot.NewLegend(), 1.0
	for _, s := range r.Studies {
		end = max(end, place(Point{Evaluation: s.Evaluations, Seconds: s.Seconds}))
	}
	level, err := plotter.NewLine(plotter.XYs{{X: 0, Y: 1}, {X: end, Y: 1}})
	if err != nil {
		return nil, err
	}
	level.Color = color.Gray{Y: 150}
	p.Add(level)
	widest := vg.Length(0)
	for i, strategy := range r.Strategies {
		points := meanCurve(where(r.Studies, func(s Study) bool { return s.Strategy == strategy.Name }), place)
		if len(points) == 0 {
			continue
		}
		last := points[len(points)-1].Y
		curve, err := plotter.NewLine(append(points, plotter.XY{X: end, Y: last}))
		if err != nil {
			return nil, err
		}
		curve.StepStyle, curve.Width = plotter.PostStep, 1.5
		curve.Color, curve.Dashes = plotutil.DarkColors[i%len(plotutil.DarkColors)], plotutil.Dashes(i/len(plotutil.DarkColors))
		p.Add(curve)
		legend.Add(strategy.Name, curve)
		top, widest = max(top, last), max(widest, legend.TextStyle.Width(strategy.Name))
	}
	// Searches from the empty sequence start far above all that matters.
	p.Y.Max = min(p.Y.Max, top+max(0.05, top-p.Y.Min)/2)
	const width, height, gap = 520, 340, 12
	margin := 1.25*widest + legend.ThumbnailWidth + 2*gap
	canvas := vgsvg.New(width+margin, max(height, vg.Length(18*len(r.Strategies))))
	whole := draw.New(canvas)
	whole.FillPolygon(color.White, []vg.Point{whole.Min, {X: whole.Max.X}, whole.Max, {Y: whole.Max.Y}})
	p.Draw(draw.Crop(whole, gap, -margin, gap, -gap))
	legend.Top, legend.Left, legend.Padding = true, true, 3
	legend.Draw(draw.Crop(whole, width+gap, 0, 0, -gap))
	var svg bytes.Buffer
	_, err = canvas.WriteTo(&svg)
	return svg.Bytes(), err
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
