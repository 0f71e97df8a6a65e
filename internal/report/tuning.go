package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/explain"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/study"
)

// tuning is the part for a study.
type tuning struct {
	*Part
	*study.Result
	finished  study.Finished
	objective metric.Metric
	base      float64 // its value in the baseline
}

func (r *Report) tuning(folder string) error {
	f, err := study.ReadFinished(folder)
	if err != nil {
		return err
	}
	subject := cmp.Or(strings.Join(f.Invocation.Files, ", "), "the project in "+filepath.Base(f.Dir))
	t := &tuning{Part: r.part(fmt.Sprintf("%s of %s", strings.Join(f.Objectives, " and "), cut(subject, 80)), Verdict(&f.Result)), Result: &f.Result, finished: f}
	t.objective = metricOf(t.Result, f.Objective)
	t.base = f.Baselines[f.Baseline][t.objective.Name]
	t.head()
	t.levels()
	t.front()
	t.resilience()
	t.functions()
	err = with(filepath.Join(folder, explain.ResultFile), func(x *explain.Result) {
		if x.Of == explain.Of(f) {
			t.explanation(x)
		}
	})
	t.checks()
	err = errors.Join(err, t.search(folder))
	text, recipeErr := f.Recipe.MarshalText()
	t.section("The recipe", false).add(Block{Code: cut(string(text), mostText), Name: study.RecipeFile})
	return errors.Join(err, recipeErr)
}

func (t *tuning) head() {
	t.Apply = "sh " + proc.Quote(filepath.Join(t.finished.Out, study.ScriptFile)) + " tuned"
	if strings.HasPrefix(t.finished.Out, "-") {
		t.Apply = strings.Replace(t.Apply, "sh ", "sh -- ", 1)
	}
	if t.Project != nil {
		t.Apply = t.Project.Apply
	}
	if t.Best.Improved {
		t.Tone = "gain"
	}
	if !t.Complete {
		t.Warnings = append(t.Warnings, "The study has not ended; the same command resumes it.")
	}
	for _, w := range t.Workloads {
		if w.Slower {
			t.Warnings = append(t.Warnings, fmt.Sprintf("It surely loses on the workload %s: %s.", w.Command, ChangeWithin(w.Tuned, w.Baseline, w.Interval)))
		}
	}
	if !t.Best.Validated || len(t.Warnings) > 0 {
		t.Tone = "doubt"
	}
}

// axis returns the label of one for values up to some size, and the factor that gives them its unit.
func axis(m metric.Metric, largest float64) (label string, factor float64) {
	unit, factor := cmp.Or(m.Unit, "as the workload prints it"), 1
	switch largest = math.Abs(largest); {
	case m.Is(metric.SDC):
		unit, factor = "% of faults", 100
	case unit == metric.Time.Unit && largest < 1e-3:
		unit, factor = "microseconds", 1e6
	case unit == metric.Time.Unit && largest < 1:
		unit, factor = "milliseconds", 1e3
	case largest >= 1e9:
		unit, factor = "billion "+unit, 1e-9
	case largest >= 1e6:
		unit, factor = "million "+unit, 1e-6
	}
	if m.Is(metric.TNVAC) {
		unit = strings.Replace(unit, m.Unit, "live values", 1)
	}
	return fmt.Sprintf("%s (%s)", m.Name, unit), factor
}

// levels sets the delivered build beside each standard one.
func (t *tuning) levels() {
	s, name, entries := t.section("Against each standard build", true), t.objective.Name, entriesOf(t.Result)
	label, factor := axis(t.objective, t.base)
	against := &Table{Texts: 1, Head: []string{"against", name + " of the tuned build", "95% interval"}}
	var bars []chart.Bar
	for _, e := range entries {
		bar := chart.Bar{Label: e.label, Value: factor * e.values[name], Text: t.objective.Format(e.values[name]), Strong: e.tuned}
		if e.interval != nil {
			bar.Interval = &[2]float64{factor * t.base * e.interval[0], factor * t.base * e.interval[1]}
		}
		if bars = append(bars, bar); !strings.HasPrefix(e.label, "-") {
			continue
		}
		var interval *[2]float64
		if own := t.Best.Interval; e.label == "-"+t.Baseline {
			interval = own
		} else if own != nil && e.interval != nil && e.interval[0] > 0 {
			interval = &[2]float64{own[0] / e.interval[1], own[1] / e.interval[0]}
		}
		against.add(e.label, Change(t.Best.Metrics[name], e.values[name]), cmp.Or(between(interval), map[bool]string{true: "exact", false: "not raced"}[t.Best.Interval == nil]))
	}
	s.chart("levels")(chart.Bars(label, bars))
	s.table(Builds(t.Result), "")
	if t.Best.Interval != nil {
		s.text("Intervals are 95%% ones beside -%s, from runs taken in turns over several link layouts. The closest builds are raced, as far as the budget allows; the others have only a run or two.", t.Baseline)
		s.table(against, "")
	} else if t.Best.Improved && t.objective.Exact {
		s.text("%s is exact, so it has no interval.", name)
		against.Head = against.Head[:2]
		for i, row := range against.Rows {
			against.Rows[i] = row[:2]
		}
		s.table(against, "The tuned build against each")
	}
	s.table(Workloads(t.Result), "")
	if text := PatchVerdict(t.Result); text != "" {
		s.text("%s", text)
	}
	if len(t.Limits) > 0 {
		s.text("It keeps to %s.", strings.Join(t.Limits, " and "))
	}
}

func (t *tuning) front() {
	if len(t.Objectives) < 2 {
		return
	}
	s := t.section("The Pareto front", false)
	for _, objective := range t.Objectives[1:] {
		other := metricOf(t.Result, objective)
		x, xFactor := axis(t.objective, t.base)
		y, yFactor := axis(other, t.Baselines[t.Baseline][other.Name])
		series := []chart.Series{{Name: "the front", Style: chart.Marks}, {Name: "standard builds", Style: chart.Marks}}
		for _, e := range entriesOf(t.Result) {
			own, at := &series[1], plotter.XY{X: xFactor * e.values[t.objective.Name], Y: yFactor * e.values[other.Name]}
			if e.tuned {
				own, e.label = &series[0], strings.TrimPrefix(e.label, "front ")
			} else if e.label == "-O0" || slices.ContainsFunc(t.Front, func(p study.Point) bool { return "-"+p.Standard == e.label }) {
				continue
			}
			own.Points, own.Labels = append(own.Points, at), append(own.Labels, e.label)
		}
		s.chart("front-" + other.Name)(chart.Curves(x, y, 0, series...))
	}
	s.text("-O0 is left out. Build N of the front has the recipe %s/N.toml.", study.FrontFolder)
}

// functions shows where the gain is.
func (t *tuning) functions() {
	files := Files(t.Result)
	if t.ByFunction == nil && len(files.Rows) == 0 && t.Hot == nil {
		return
	}
	s := t.section("Gain by function", true)
	if s.table(files, ""); t.ByFunction == nil {
		s.text("%sThe study has no figures for the tuned build's functions.", HotSpots(t.Result))
		return
	}
	m, all := metricOf(t.Result, t.ByFunction.Metric), t.ByFunction.Functions
	table := &Table{Texts: 1, Head: []string{"function", "-" + t.Baseline, "tuned", "change"}}
	largest := 0.0
	for _, f := range all {
		table.add(cut(eval.Readable(f.Name), 200), m.Format(f.Baseline), m.Format(f.Tuned), Change(f.Tuned, f.Baseline))
		largest = max(largest, math.Abs(f.Tuned-f.Baseline))
	}
	label, factor := axis(m, largest)
	changed := slices.SortedStableFunc(slices.Values(all), func(a, b study.FunctionGain) int {
		return cmp.Compare(math.Abs(b.Tuned-b.Baseline), math.Abs(a.Tuned-a.Baseline))
	})
	var bars []chart.Bar
	for _, f := range all {
		if gain := f.Baseline - f.Tuned; slices.Contains(changed[:min(len(changed), mostBars)], f) {
			bars = append(bars, chart.Bar{Label: eval.Readable(f.Name), Value: factor * gain, Text: fmt.Sprintf("%.4g", factor*gain), Strong: gain > 0})
		}
	}
	s.chart("functions")(chart.Bars("saved "+label, bars))
	s.table(table, "Each function")
	if m.Static {
		s.text("A function that is inlined counts toward its callers. Data that no function owns is not shown.")
	} else {
		s.text("%sThese are shares of one sampled run each, so small differences mean nothing.", HotSpots(t.Result))
	}
}

// checks says what the workloads have covered.
func (t *tuning) checks() {
	s := t.section("What was checked", true)
	if c := t.Checks; c != nil {
		table := &Table{Texts: 2, Head: []string{"workload", "seen by"}}
		for i, commands := range [][]string{c.Runs, c.Screens, c.Holdouts} {
			for _, command := range commands {
				table.add(cut(command, 500), []string{"the search and the finalists", "the search, as a screen", "only the finalists"}[i])
			}
		}
		s.text("The delivered program was rebuilt with stock tools, and gives the reference's results on each workload. Compared: %s.", c.Compared)
		s.table(table, "")
		t.coverage(s)
	}
	var notes []string
	for _, note := range t.Notes[:min(len(t.Notes), mostRows)] {
		notes = append(notes, "Note: "+cut(note, 2000)+".")
	}
	if len(notes) > 0 {
		s.add(Block{List: notes})
	}
}

func (t *tuning) coverage(s *Section) {
	switch c := t.Coverage; {
	case t.Checks.Opaque:
		s.text("passtune cannot see which functions run on this target, so all got only standard passes and options.")
	case c.Functions == 0:
	case len(c.Unchecked) == 0:
		s.text("The workloads execute every tuned function (%d). That says nothing of the paths within them.", c.Functions)
	default:
		s.text("The workloads execute %d of %d tuned functions. The others got only standard passes and options.", c.Functions-len(c.Unchecked), c.Functions)
		table := &Table{Texts: 1, Head: []string{"function"}}
		for _, name := range c.Unchecked {
			table.add(cut(eval.Readable(name), 200))
		}
		s.table(table, "Functions that no workload checks")
	}
}
