package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/explain"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/stats"
)

// Outcome returns a trial's change, or why it has none.
func Outcome(t eval.Trial) string {
	switch {
	case t.Status != eval.OK:
		return t.Status
	case t.Same:
		return "same code"
	case t.Interval != nil && t.Sure() == 0:
		return "~" + Change(t.Ratio, 1)
	}
	return Change(t.Ratio, 1)
}

// Telling returns the effects that are sure, the largest first, and then the failures.
func Telling(effects []explain.Effect) []explain.Effect {
	effects = slices.DeleteFunc(slices.Clone(effects), func(e explain.Effect) bool {
		return e.Status == eval.Unmeasured || e.Status == eval.OK && e.Sure() == 0
	})
	size := func(e explain.Effect) float64 { return math.Abs(math.Log(cmp.Or(e.Ratio, 1))) }
	slices.SortStableFunc(effects, func(a, b explain.Effect) int { return cmp.Compare(size(b), size(a)) })
	return effects
}

// Effects returns them as a table.
func Effects(heading, change string, effects []explain.Effect) *Table {
	t := &Table{Texts: 1, Head: []string{heading, change}}
	noisy := slices.ContainsFunc(effects, func(e explain.Effect) bool { return e.Interval != nil })
	if noisy {
		t.Head = append(t.Head, "95% interval")
	}
	for _, e := range effects {
		name := e.Name
		if e.Place != "" {
			name += " (" + cut(e.Place, 80) + ")"
		}
		t.add([]string{name, Outcome(e.Trial), between(e.Interval)}[:len(t.Head)]...)
	}
	return t
}

// Rest sums up the effects that are not telling, or is "".
func Rest(effects []explain.Effect) string {
	var tried, same, unclear int
	for _, e := range effects {
		if e.Status != eval.Unmeasured {
			tried++
		}
		if e.Same {
			same++
		} else if e.Status == eval.OK && e.Sure() == 0 {
			unclear++
		}
	}
	var clauses []string
	if same > 0 {
		clauses = append(clauses, fmt.Sprint("the code stays the same for ", same))
	}
	if unclear > 0 {
		clauses = append(clauses, fmt.Sprint("it changes with no clear effect for ", unclear))
	}
	if len(clauses) == 0 {
		return ""
	}
	return fmt.Sprintf("Of the %d tried, %s.", tried, strings.Join(clauses, ", and "))
}

// Shuffled sums up the permutations.
func Shuffled(x *explain.Result) string {
	ratios, failed, good := shuffledRatios(x), 0, 0
	for _, e := range x.Permutations {
		if worse := map[bool]int{false: 1, true: -1}[metric.Named(x.Objective).Maximise]; e.Status == eval.OK && e.Sure() != worse {
			good++
		} else if e.Status != eval.OK && e.Status != eval.Unmeasured {
			failed++
		}
	}
	switch {
	case len(x.Permutations) == 0:
		return "The recipe has no passes to put in another order."
	case len(ratios) == 0:
		return fmt.Sprintf("No random order of the same passes was measured; %d failed.", failed)
	}
	return fmt.Sprintf("In %s of the same passes, %s changes by %s to %s, with a median of %s. Not clearly worse: %d. Failed: %d.",
		Count(len(ratios), "random order", "random orders"), metric.Named(x.Objective).Name,
		Change(ratios[0], 1), Change(ratios[len(ratios)-1], 1), Change(stats.Median(ratios), 1), good, failed)
}

func shuffledRatios(x *explain.Result) (ratios []float64) {
	for _, e := range x.Permutations {
		if e.Status == eval.OK {
			ratios = append(ratios, e.Ratio)
		}
	}
	slices.Sort(ratios)
	return ratios
}

// Listings returns a function's assembly before and after.
func Listings(a *explain.Assembly, baseline string) *[2]Listing {
	of := func(heading string, lines []string) Listing {
		n := len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.HasSuffix(line, ":") }))
		if n == 0 {
			return Listing{heading + ": inlined everywhere", ""}
		}
		return Listing{heading + ": " + Count(n, "instruction", "instructions"), strings.Join(lines, "\n")}
	}
	return &[2]Listing{of("-"+baseline, a.Baseline), of("tuned", a.Tuned)}
}

func (t *tuning) explanation(x *explain.Result) {
	name := t.objective.Name
	s := t.section("What each pass and option contributes", true)
	s.text("Each was left out of the recipe in turn. Parts that can stand in for each other show nothing alone. %s", Rest(x.Parts))
	t.effects(s, "parts", "left out", "change in "+name, x.Parts)
	for _, note := range x.Notes {
		s.text("Note: %s.", note)
	}

	s = t.section("Other orders", false)
	s.text("%s", Shuffled(x))
	if ratios := shuffledRatios(x); len(ratios) > 1 {
		orders := chart.Series{Name: "a random order", Style: chart.Marks}
		for i, ratio := range ratios {
			orders.Points = append(orders.Points, plotter.XY{X: float64(i + 1), Y: 100 * (ratio - 1)})
		}
		s.chart("permutations")(chart.Curves("orders, from the lowest", "change in "+name+" (%)", 0, orders,
			chart.Series{Name: "the winner", Style: chart.Level, Points: plotter.XYs{{X: 0}, {X: float64(len(ratios))}}}))
	}

	if len(x.Passes) > 0 && x.Bare != 0 {
		s = t.section("Each pass alone", false)
		s.text("Each ran by itself on the front end's IR, whose %s without any is %s. %s", name, t.objective.Format(x.Bare), Rest(x.Passes))
		t.effects(s, "passes", "pass", "change in "+name, x.Passes)
	}

	if a := x.Assembly; a != nil {
		listings := Listings(a, t.Baseline)
		for i, l := range listings {
			lines := strings.SplitAfter(l.Code, "\n")
			listings[i].Code = cut(strings.Join(lines, ""), min(mostText, len(strings.Join(lines[:min(len(lines), mostLines)], ""))))
		}
		t.section("Assembly of "+cut(eval.Readable(a.Function), 100), false).add(Block{Beside: listings, Name: "Before and after"})
	}
}

func (t *tuning) effects(s *Section, file, heading, change string, effects []explain.Effect) {
	var bars []chart.Bar
	telling := Telling(effects)
	for _, e := range telling {
		if bar := (chart.Bar{Label: e.Name, Value: 100 * (e.Ratio - 1), Text: Change(e.Ratio, 1), Strong: true}); e.Status == eval.OK && len(bars) < mostBars {
			if e.Interval != nil {
				bar.Interval = &[2]float64{100 * (e.Interval[0] - 1), 100 * (e.Interval[1] - 1)}
			}
			bars = append(bars, bar)
		}
	}
	if len(bars) > 0 {
		s.chart(file)(chart.Bars(change+" (%)", bars))
	}
	rest := slices.DeleteFunc(slices.Clone(effects), func(e explain.Effect) bool { return e.Status != eval.OK || e.Same || e.Sure() != 0 })
	s.table(Effects(heading, change, slices.Concat(telling, rest)), "All that change the code")
}
