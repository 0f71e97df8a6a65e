package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/compare"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/toolchain"
)

func resultOf(s compare.Summary) string {
	if s.Ratio == nil {
		return fmt.Sprint(s.Unmet, " missed the limits")
	}
	return Change(s.Ratio.Mean, 1)
}

// Strategies returns each one's results, and says what they are.
func Strategies(c *compare.Result) (t *Table, caption string) {
	programs := c.Programs
	if len(programs) == 1 {
		programs = nil
	}
	t = &Table{Texts: 1, Head: slices.Concat([]string{"strategy"}, programs, []string{"result", "95% interval", "own best", "candidates"})}
	for _, s := range c.Strategies {
		row, interval, found := []string{s.Name}, "", "-"
		for _, name := range programs {
			row = append(row, resultOf(s.ByProgram[name]))
		}
		if s.Ratio != nil {
			interval = between(s.Ratio.Interval)
		}
		if s.Found != nil {
			found = Change(s.Found.Mean, 1)
		}
		t.add(append(row, resultOf(s.Summary), cmp.Or(interval, "-"), found, fmt.Sprintf("%.0f", s.Evaluations))...)
	}
	each := fmt.Sprintf("%g s", c.Budget)
	if c.Evaluations > 0 {
		each = Count(c.Evaluations, "evaluation", "evaluations")
	}
	return t, fmt.Sprintf("Change in %s against the best standard build after %s, over %s; lower is better.\n"+
		"A result is never worse than that build. Own best is what the search found, even if it is.", c.Objective, each, Count(c.Seeds, "seed", "seeds"))
}

func (r *Report) comparison(c *compare.Result) {
	met := slices.DeleteFunc(slices.Clone(c.Strategies), func(s compare.Strategy) bool { return s.Ratio == nil })
	slices.SortStableFunc(met, func(a, b compare.Strategy) int { return cmp.Compare(a.Ratio.Mean, b.Ratio.Mean) })
	p := r.part(fmt.Sprintf("%s on %s", Count(len(c.Strategies), "strategy", "strategies"), Count(len(c.Programs), "program", "programs")), "No strategy has always kept to the limits.")
	var bars []chart.Bar
	for i, s := range met[:min(len(met), 2*mostBars)] {
		bar := chart.Bar{Label: s.Name, Value: 100 * (1 - s.Ratio.Mean), Text: Percent(1 - s.Ratio.Mean), Strong: i == 0}
		if own := s.Ratio.Interval; own != nil {
			bar.Interval = &[2]float64{100 * (1 - own[1]), 100 * (1 - own[0])}
		}
		bars = append(bars, bar)
	}
	s := p.section("Results", true)
	if len(met) > 0 {
		best := met[0].Ratio
		if p.Verdict = fmt.Sprintf("%s does best: %s in %s against the best standard build.", met[0].Name, ChangeWithin(best.Mean, 1, best.Interval), c.Objective); best.Mean >= 1 {
			p.Verdict = "No strategy beats the best standard build."
		} else if len(met) > 1 && (best.Interval == nil || best.Interval[1] >= met[1].Ratio.Interval[0]) {
			p.Verdict += " These seeds do not tell it apart from " + met[1].Name + "."
		}
		s.chart("strategies")(chart.Bars("gain in "+c.Objective+" (% of the best standard build)", bars))
	}
	table, caption := Strategies(c)
	s.table(table, "")
	s.text("%s", caption)
	if len(c.Strategies) <= mostBars && len(c.Studies) <= mostRows {
		p.section("Best so far", false).chart("curves")(c.Chart())
	}
}

// Crossed returns a transfer table with numbered columns, and what each of those is.
func Crossed(t *compare.Transfer) (cells, columns *Table) {
	cells, columns = &Table{Texts: 1, Head: []string{"recipe of"}}, &Table{Texts: 7, Head: []string{"column", "program of", "workload", "target", "LLVM", "objective", "against"}}
	for j, c := range t.Columns {
		cells.Head = append(cells.Head, strconv.Itoa(j+1))
		columns.add(strconv.Itoa(j+1), c.Study, cut(cmp.Or(c.Workload, "all"), 60), toolchain.Arch(c.Target), c.LLVM, c.Objective, "-"+c.Baseline)
	}
	for i, recipe := range t.Recipes {
		row := []string{recipe}
		for _, c := range t.Columns {
			row = append(row, Outcome(c.Cells[i]))
		}
		cells.add(row...)
	}
	return cells, columns
}

// MixedResults has a sentence for each recipe that wins on one workload and loses on another.
func MixedResults(t *compare.Transfer) (all []string) {
	for _, m := range t.Mixed {
		i, wins, loses := slices.Index(t.Recipes, m.Recipe), t.Columns[m.Wins], t.Columns[m.Loses]
		all = append(all, fmt.Sprintf("The recipe of %s wins on %s (%s) and loses on %s (%s).",
			m.Recipe, cut(wins.Workload, 60), Outcome(wins.Cells[i]), cut(loses.Workload, 60), Outcome(loses.Cells[i])))
	}
	return all
}

// TransferVerdict sums up a transfer table.
func TransferVerdict(t *compare.Transfer) string {
	counts := map[int]int{}
	for _, c := range t.Columns {
		for i := range c.Cells {
			counts[c.Gain(i)]++
		}
	}
	return fmt.Sprintf("Against each column's best standard build, the recipes gain in %d of %d trials and lose in %d. A ~ marks a change within the noise.",
		counts[1], len(t.Columns)*len(t.Recipes), counts[-1])
}

func (r *Report) transfer(t *compare.Transfer) {
	p := r.part(Count(len(t.Recipes), "recipe", "recipes")+" tried elsewhere", TransferVerdict(t))
	if p.Warnings = MixedResults(t); len(p.Warnings) > 0 {
		p.Tone = "doubt"
	}
	s := p.section("Each recipe in each setting", true)
	cells, columns := Crossed(t)
	const most = 60 // rows and columns that are drawn
	s.chart("transfer")(chart.Heat("column; blue is a gain, and orange a loss (change in %)", t.Recipes[:min(len(t.Recipes), most)], cells.Head[1:min(len(cells.Head), most+1)],
		func(i, j int) float64 {
			if cell := t.Columns[j].Cells[i]; cell.Status == eval.OK {
				return -100 * float64(t.Columns[j].Gain(i)) * math.Abs(cell.Ratio-1)
			}
			return math.NaN()
		},
		func(i, j int) string {
			if cell := t.Columns[j].Cells[i]; cell.Status == eval.OK {
				return fmt.Sprintf("%+.0f", 100*(cell.Ratio-1))
			}
			return "×"
		}))
	s.table(cells, "")
	s.table(columns, "")
	s.text("On another program, a recipe goes without what it does to single functions and loops. None of these builds was delivered.")
	for _, note := range t.Notes {
		s.text("Note: %s.", note)
	}
}
