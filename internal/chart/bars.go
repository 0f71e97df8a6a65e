package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Bar is a row of a bar chart.
type Bar struct {
	Label    string
	Value    float64
	Interval *[2]float64
	Text     string // beside its end
	Strong   bool
}

// rowsPlot returns a plot with a row for each name, the first on top, and its height.
func rowsPlot(axis string, names []string) (*plot.Plot, vg.Length) {
	p := newPlot(axis, "")
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = label(name, 30)
	}
	slices.Reverse(names)
	p.NominalY(names...)
	p.Y.Padding = 5
	return p, vg.Length(rowHeight*len(names) + 46)
}

func newBars(values plotter.Values, fill color.Color) (*plotter.BarChart, error) {
	slices.Reverse(values)
	bars, err := plotter.NewBarChart(values, rowHeight-5)
	if err == nil {
		bars.Horizontal, bars.Color, bars.LineStyle.Width = true, fill, 0
	}
	return bars, err
}

// Bars draws values from zero, with their intervals.
func Bars(axis string, bars []Bar) (SVG, error) {
	n := len(bars)
	names, texts, ends := make([]string, n), make([]string, n), make(plotter.XYs, n)
	plain, strong := make(plotter.Values, n), make(plotter.Values, n)
	var whiskers struct {
		plotter.XYs
		plotter.XErrors
	}
	for i, b := range bars {
		y := float64(n - 1 - i)
		if names[i], texts[i], ends[i], plain[i] = b.Label, b.Text, (plotter.XY{X: max(0, b.Value), Y: y}), b.Value; b.Strong {
			plain[i], strong[i] = 0, b.Value
		}
		if b.Interval != nil {
			ends[i].X, whiskers.XYs = max(ends[i].X, b.Interval[1]), append(whiskers.XYs, plotter.XY{X: b.Value, Y: y})
			whiskers.XErrors = append(whiskers.XErrors, struct{ Low, High float64 }{b.Value - b.Interval[0], b.Interval[1] - b.Value})
		}
	}
	p, height := rowsPlot(axis, names)
	for i, values := range []plotter.Values{plain, strong} {
		drawn, err := newBars(values, []color.Color{muted, palette[0]}[i])
		if err != nil {
			return nil, err
		}
		p.Add(drawn)
	}
	if len(whiskers.XYs) > 0 {
		drawn, err := plotter.NewXErrorBars(whiskers)
		if err != nil {
			return nil, err
		}
		p.Add(drawn)
	}
	beside, err := labels(ends, texts, text.XLeft)
	if err != nil {
		return nil, err
	}
	beside.Offset.X = 4
	p.Add(beside)
	return render(p, height, nil)
}

// Stacks draws a bar for each row, made of its value of each part.
func Stacks(axis string, rows, parts []string, value func(row, part int) float64) (SVG, error) {
	p, height := rowsPlot(axis, rows)
	var keys []key
	var before *plotter.BarChart
	for j, part := range parts {
		values := make(plotter.Values, len(rows))
		for i := range rows {
			values[i] = value(i, j)
		}
		bars, err := newBars(values, palette[j%len(palette)])
		if err != nil {
			return nil, err
		} else if before != nil {
			bars.StackOn(before)
		}
		p.Add(bars)
		before, keys = bars, append(keys, key{part, bars})
	}
	return render(p, height, keys)
}

// grid is changes in per cent, the first row on top.
type grid struct {
	rows, columns int
	change        func(row, column int) float64
}

func (g grid) Dims() (columns, rows int) { return g.columns, g.rows }
func (g grid) Z(column, row int) float64 { return g.change(g.rows-1-row, column) }
func (g grid) X(column int) float64      { return float64(column) }
func (g grid) Y(row int) float64         { return float64(row) }

// diverging goes from blue through nothing to orange. It is see-through, so text on it can be read on any page.
type diverging struct{}

func (diverging) Colors() (colors []color.Color) {
	const half = 10
	for i := -half; i <= half; i++ {
		c := color.NRGBAModel.Convert(palette[max(0, min(1, i))]).(color.NRGBA)
		c.A = uint8(10 + 16*max(i, -i))
		colors = append(colors, c)
	}
	return colors
}

// Heat draws a change in per cent for each row and column, or NaN where there is none. Columns go by number.
func Heat(axis string, rows, columns []string, change func(row, column int) float64, written func(row, column int) string) (SVG, error) {
	const mostWritten = 10 // columns
	p, height := rowsPlot(axis, rows)
	p.NominalX(columns...)
	var at plotter.XYs
	var texts []string
	most := 5.0
	for i := range len(rows) * len(columns) {
		row, column := i/len(columns), i%len(columns)
		if value := math.Abs(change(row, column)); !math.IsNaN(value) {
			most = max(most, min(value, 50))
		}
		at, texts = append(at, plotter.XY{X: float64(column), Y: float64(len(rows) - 1 - row)}), append(texts, written(row, column))
	}
	heat, colors := plotter.NewHeatMap(grid{len(rows), len(columns), change}, diverging{}), diverging{}.Colors()
	heat.Min, heat.Max, heat.Underflow, heat.Overflow = -most, most, colors[0], colors[len(colors)-1]
	p.Add(heat)
	if len(columns) <= mostWritten {
		numbers, err := labels(at, texts, text.XCenter)
		if err != nil {
			return nil, err
		}
		p.Add(numbers)
	}
	return render(p, height+vg.Length(6*len(rows)+10), nil)
}
