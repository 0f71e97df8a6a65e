package report

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"

	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/store"
	"github.com/passtune/passtune/internal/study"
)

// A curve shows at most so many candidates, and so many gains.
const mostDots, mostSteps = 400, 600

// course is a search's over time, as costs.
type course struct {
	best, tried plotter.XYs
	end         float64
	firsts      map[failure.Class]string // the detail of each class's first failure
}

// search adds the best so far, and the failures.
func (t *tuning) search(folder string) error {
	record, err := study.OpenRecord(folder)
	if err != nil {
		return err
	}
	o := metric.Objective{Metric: t.objective, Maximise: t.Objective != t.objective.Name}
	c, err := t.course(record, o)
	s := t.section("The search", false)
	if len(c.tried) > 0 {
		label, factor := axis(t.objective, t.base)
		scaled := func(points plotter.XYs, most int) (some plotter.XYs) {
			for i := 0; i < len(points); i += 1 + len(points)/most {
				some = append(some, plotter.XY{X: points[i].X, Y: factor * o.Cost(points[i].Y)})
			}
			return some
		}
		last := plotter.XY{X: c.end, Y: c.best[len(c.best)-1].Y}
		room := max(0.03*t.base, (c.best[0].Y-last.Y)/2)
		near := slices.DeleteFunc(c.tried, func(p plotter.XY) bool { return p.Y > c.best[0].Y+room || p.Y < last.Y })
		s.chart("search")(chart.Curves("time (seconds)", label, 0,
			chart.Series{Name: "some candidates", Style: chart.Cloud, Points: scaled(near, mostDots)},
			chart.Series{Name: "-" + t.Baseline, Style: chart.Level, Points: scaled(plotter.XYs{c.best[0], {X: c.end, Y: c.best[0].Y}}, 3)},
			chart.Series{Name: "best so far", Points: append(scaled(c.best, mostSteps), scaled(plotter.XYs{last}, 2)...)}))
	}
	if s.text("%s The target is %s.", Work(t.Result), t.Target); !t.objective.Exact && len(c.tried) > 0 {
		s.text("A search's own figures on a noisy metric flatter it. Only the final race, on fresh runs, is claimed.")
	}
	t.failures(c)
	return errors.Join(err, record.Close())
}

func (t *tuning) course(record *store.Store, o metric.Objective) (*course, error) {
	c := &course{best: plotter.XYs{{Y: o.Cost(t.base)}}, firsts: map[failure.Class]string{}}
	steps, err := t.finished.Course(record, o)
	for _, step := range steps {
		if class := failure.Class(step.Status); step.Status != eval.OK && c.firsts[class] == "" && err == nil {
			c.firsts[class], err = detail(record, step.Key, step.Number)
		}
		if step.OnCourse {
			c.end = step.Seconds
		}
		if at := (plotter.XY{X: step.Seconds, Y: step.Score.Cost}); step.Scored {
			if c.tried = append(c.tried, at); step.Complete && at.Y < c.best[len(c.best)-1].Y {
				c.best = append(c.best, at)
			}
		}
	}
	return c, err
}

func detail(record *store.Store, key string, number int) (string, error) {
	e, err := record.Evaluation(key, number)
	if e == nil {
		return "", err
	}
	return cut(e.Failure.Detail, 500) + " ", err
}

func (t *tuning) failures(c *course) {
	s := t.section("Failures", false)
	if len(t.Search.Failures) == 0 {
		s.text("No candidate failed to build or gave a wrong result.")
		return
	}
	table, classes := &Table{Texts: 3, Head: []string{"class", "candidates", "the first"}}, slices.Sorted(maps.Keys(t.Search.Failures))
	var bars []chart.Bar
	for _, class := range classes {
		n := t.Search.Failures[class]
		table.add(string(class), strconv.Itoa(n), c.firsts[class])
		bars = append(bars, chart.Bar{Label: string(class), Value: float64(n), Text: strconv.Itoa(n)})
	}
	s.chart("failures")(chart.Bars("candidates", bars))
	s.table(table, "")
	s.text("All of these were rejected. To reduce one to a bug report:")
	s.add(Block{Code: "passtune explain " + proc.Quote(t.finished.Out) + " --failure " + string(classes[0]) + "-1"})
}
