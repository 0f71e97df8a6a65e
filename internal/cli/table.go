package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/study"
)

// row is a build in the table of a study's result.
type row struct {
	label   string
	values  metric.Values
	faults  study.Faults
	stopped bool
}

func rowsOf(c study.Config, r *study.Result) (rows []row) {
	for _, name := range eval.StandardNames() {
		if values, ok := r.Baselines[name]; ok {
			rows = append(rows, row{"-" + name, values, r.Faults[name], slices.Contains(r.Stopped, name)})
		}
	}
	if r.Patch != nil {
		rows = append(rows, row{label: "patched", values: r.Patch.Metrics})
	}
	if len(c.Others) == 0 {
		if r.Best.Improved {
			rows = append(rows, row{label: "tuned", values: r.Best.Metrics, faults: r.Faults["best"]})
		}
		return rows
	}
	for i, p := range r.Front {
		own := row{label: strings.TrimSuffix(fmt.Sprintf("front %d: -%s", i+1, p.Standard), ": -"), values: p.Metrics}
		if p.Faults != nil {
			own.faults = *p.Faults
		}
		rows = append(rows, own)
	}
	return rows
}

// printBuilds writes each build's metrics. With those of resilience there is room to
// set only the objectives beside the baseline's.
func printBuilds(to io.Writer, c study.Config, r *study.Result) {
	shown, rows := c.Shown(), rowsOf(c, r)
	for _, m := range []metric.Metric{metric.Size, metric.Code, metric.Registers} {
		if r.Units[m.Name] == m.Unit {
			shown.Also = append(shown.Also, m)
		}
	}
	width := len("-O2-lto")
	for _, row := range rows {
		width = max(width, len(row.label))
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', tabwriter.AlignRight)
	for i, row := range slices.Insert(rows, 0, row{label: "build"}) {
		fmt.Fprintf(table, "%-*s\t", width, row.label)
		cell := func(heading, text string) { fmt.Fprint(table, []string{heading, text}[min(i, 1)], "\t") }
		for _, m := range shown.Metrics() {
			bound, value := "", row.values[m.Name]
			if m.Timed && row.stopped {
				bound = "> "
			}
			cell(m.Name, bound+m.Format(value))
			if !shown.Faulted() || slices.ContainsFunc(c.Objectives(), func(o metric.Objective) bool { return o.Name == m.Name }) {
				cell("vs -"+r.Baseline, bound+change(value, r.Baselines[r.Baseline][m.Name]))
			}
			switch m.Name {
			case metric.SDC.Name:
				cell("95% interval", fmt.Sprintf("%.1f to %.1f", 100*row.faults.SDC[0], 100*row.faults.SDC[1]))
			case metric.TNVAC.Name:
				cell("gain", fmt.Sprintf("%.2f", row.values[metric.ReliabilityGain]))
			}
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // into memory
}
