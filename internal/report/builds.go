package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/study"
)

// entry is a build in a study's result.
type entry struct {
	label    string
	values   metric.Values
	interval *[2]float64 // of the objective over the baseline's
	faults   study.Faults
	stopped  bool
	tuned    bool
}

func entriesOf(r *study.Result) (all []entry) {
	for _, name := range eval.StandardNames() {
		if values, ok := r.Baselines[name]; ok {
			all = append(all, entry{label: "-" + name, values: values, faults: r.Faults[name], stopped: slices.Contains(r.Stopped, name)})
			if interval, raced := r.Intervals[name]; raced {
				all[len(all)-1].interval = &interval
			}
		}
	}
	if r.Patch != nil {
		all = append(all, entry{label: "patched", values: r.Patch.Metrics, interval: r.Patch.Interval})
	}
	if len(r.Objectives) < 2 {
		if r.Best.Improved {
			all = append(all, entry{label: "tuned", values: r.Best.Metrics, interval: r.Best.Interval, faults: r.Faults["best"], tuned: true})
		}
		return all
	}
	for i, p := range r.Front {
		own := entry{label: strings.TrimSuffix(fmt.Sprintf("front %d: -%s", i+1, p.Standard), ": -"), values: p.Metrics, tuned: true}
		if p.Faults != nil {
			own.faults = *p.Faults
		}
		all = append(all, own)
	}
	return all
}

// Builds returns each build's metrics. With those of resilience there is room to
// set only the objectives beside the baseline's.
func Builds(r *study.Result) *Table {
	names := slices.Clone(r.Shown)
	for _, m := range []metric.Metric{metric.Size, metric.Code, metric.Registers} {
		if r.Units[m.Name] == m.Unit && !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	t := &Table{Texts: 1}
	for _, e := range entriesOf(r) {
		row := []string{e.label}
		t.Head = []string{"build"}
		cell := func(heading, text string) { t.Head, row = append(t.Head, heading), append(row, text) }
		for _, name := range names {
			m, bound, value := metricOf(r, name), "", e.values[name]
			if m.Timed && e.stopped {
				bound = "> "
			}
			cell(name, bound+m.Format(value))
			if !slices.Contains(names, metric.SDC.Name) || slices.Contains(r.Objectives, name) || slices.Contains(r.Objectives, "max:"+name) {
				cell("vs -"+r.Baseline, bound+Change(value, r.Baselines[r.Baseline][name]))
			}
			switch name {
			case metric.SDC.Name:
				cell("95% interval", fmt.Sprintf("%.1f to %.1f", 100*e.faults.SDC[0], 100*e.faults.SDC[1]))
			case metric.TNVAC.Name:
				cell("gain", fmt.Sprintf("%.2f", e.values[metric.ReliabilityGain]))
			}
		}
		t.add(row...)
	}
	return t
}

// Workloads returns the winner on each, if there are several.
func Workloads(r *study.Result) *Table {
	t := &Table{Texts: 1, Head: []string{"workload", "-" + r.Baseline, "tuned", "change"}}
	for _, w := range r.Workloads {
		m, kind, gain := metric.Time, "run", ChangeWithin(w.Tuned, w.Baseline, w.Interval)
		if w.Metric != m.Name {
			m = metricOf(r, w.Metric)
		}
		if w.Holdout {
			kind = "hold-out"
		}
		if w.Baseline == 0 && r.Function != "" {
			gain = "it does not call " + r.Function
		} else if w.Interval == nil && w.Baseline > 0 {
			gain += " (from one run)"
		}
		t.add(fmt.Sprintf("%s %d: %.40s", kind, w.Number, strings.Join(strings.Fields(w.Command), " ")), m.Format(w.Baseline), m.Format(w.Tuned), gain)
	}
	return t
}

// Files returns those of a project that have gained.
func Files(r *study.Result) *Table {
	t := &Table{Texts: 1, Head: []string{"file", "-" + r.Baseline, "tuned", "change"}}
	for i := 0; r.Project != nil && i < len(r.Project.Files); i++ {
		f := r.Project.Files[i]
		name := f.Names[0]
		if len(f.Names) > 1 {
			name += fmt.Sprintf(" and %d more", len(f.Names)-1)
		}
		t.add(name, metric.Size.Format(f.Baseline), metric.Size.Format(f.Tuned), Change(f.Tuned, f.Baseline))
	}
	return t
}
