package report

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
)

const blindSpots = "A fault changes the result of one IR instruction. Values that stay in memory, and code outside the tuned files, get none."

// resilience adds the outcomes by build, and the lines that corrupt most.
func (t *tuning) resilience() {
	var labels, parts []string
	var outcomes []map[fault.Outcome]int
	var totals []int
	table := &Table{Texts: 1, Head: []string{"build", "faults"}}
	for _, o := range fault.Outcomes {
		parts, table.Head = append(parts, string(o)), append(table.Head, string(o))
	}
	for _, e := range entriesOf(t.Result) {
		total := 0
		for _, n := range e.faults.Outcomes {
			total += n
		}
		if total == 0 {
			continue
		}
		labels, outcomes, totals = append(labels, e.label), append(outcomes, e.faults.Outcomes), append(totals, total)
		row := []string{e.label, strconv.Itoa(total)}
		for _, o := range fault.Outcomes {
			row = append(row, Percent(float64(e.faults.Outcomes[o])/float64(total)))
		}
		table.add(row...)
	}
	if len(labels) == 0 {
		return
	}
	s := t.section("Outcomes of faults", true)
	s.chart("outcomes")(chart.Stacks("outcomes (% of faults)", labels, parts, func(row, part int) float64 {
		return 100 * float64(outcomes[row][fault.Outcomes[part]]) / float64(totals[row])
	}))
	s.table(table, "")
	s.text(blindSpots)
	t.places("The lines that corrupt most, in the delivered build", "lines", t.Faults["best"].Lines)
}

func (p *Part) places(heading, file string, places []campaign.Place) {
	table := &Table{Texts: 1, Head: []string{"place", "SDCs", "of faults", "rate", "95% interval"}}
	var bars []chart.Bar
	for _, at := range places {
		if name := cut(SourceLine(at.File, at.Line, at.Function), 300); at.SDCs > 0 {
			table.add(name, strconv.Itoa(at.SDCs), strconv.Itoa(at.Faults), Percent(at.SDC.Rate), Percent(at.SDC.Low)+" to "+Percent(at.SDC.High))
			if at.Line > 0 {
				name = fmt.Sprint(filepath.Base(at.File), ":", at.Line)
			}
			bars = append(bars, chart.Bar{Label: name, Value: float64(at.SDCs), Text: strconv.Itoa(at.SDCs), Strong: true})
		}
	}
	if len(bars) > 0 {
		s := p.section(heading, true)
		s.chart(file)(chart.Bars("silent corruptions (faults)", bars[:min(len(bars), mostBars)]))
		s.table(table, "Their rates")
	}
}

// Outcomes returns those of a campaign.
func Outcomes(c *campaign.Result) *Table {
	t := &Table{Texts: 1, Head: []string{"outcome", "faults", "rate", "95% interval"}}
	for i, rate := range rates(c) {
		t.add(string(fault.Outcomes[i]), strconv.Itoa(c.Outcomes[fault.Outcomes[i]]), Percent(rate.Rate), Percent(rate.Low)+" to "+Percent(rate.High))
	}
	return t
}

func rates(c *campaign.Result) []campaign.Rate {
	return []campaign.Rate{c.Benign, c.SDC, c.Crash, c.Hang}
}

// Exposure sums up what a campaign has measured beside the outcomes.
func Exposure(c *campaign.Result) string {
	value := func(m metric.Metric) string { return m.Format(c.Metrics[m.Name]) }
	return fmt.Sprintf("A run takes %s and executes %d sites. Vulnerability %s; tnvac %s, a reliability gain of %.3f.\nInjected %s into %s in %.1f s on LLVM %s, seed %d.",
		value(metric.Time), c.Sites, value(metric.Vulnerability), value(metric.TNVAC), c.Metrics[metric.ReliabilityGain],
		Count(c.Faults, "fault", "faults"), c.Pipeline, c.Seconds, c.LLVM, c.Seed)
}

func (r *Report) campaign(c *campaign.Result) {
	p := r.part("faults in "+cut(c.Pipeline, 80), fmt.Sprintf("%s of %s silently corrupt the result (95%% interval %s to %s).",
		Percent(c.SDC.Rate), Count(c.Faults, "fault", "faults"), Percent(c.SDC.Low), Percent(c.SDC.High)))
	if !c.Complete {
		p.Tone, p.Warnings = "doubt", []string{"The campaign was interrupted."}
	}
	var bars []chart.Bar
	for i, rate := range rates(c) {
		o := fault.Outcomes[i]
		bars = append(bars, chart.Bar{Label: string(o), Value: 100 * rate.Rate, Interval: &[2]float64{100 * rate.Low, 100 * rate.High}, Text: Percent(rate.Rate), Strong: o == fault.SDC})
	}
	s := p.section("Outcomes", true)
	s.chart("outcomes")(chart.Bars("outcomes (% of faults)", bars))
	s.table(Outcomes(c), "")
	s.text("%s %s", Exposure(c), blindSpots)
	for _, note := range c.Notes {
		s.text("Note: %s.", note)
	}
	p.places("The functions that corrupt most", "functions", c.Functions)
	if len(c.Lines) > 0 && c.Lines[0].Line > 0 {
		p.places("The lines that corrupt most", "lines", c.Lines)
	}
}
