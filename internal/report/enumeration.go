package report

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/enumerate"
)

// Lengths returns an enumeration's counts for each.
func Lengths(e *enumerate.Report) *Table {
	t := &Table{Head: []string{"length", "sequences", "new IR", "new objects", "redundant", "so far"}}
	row := func(label any, c enumerate.Counts, soFar string) {
		objects := fmt.Sprint(c.DistinctObjects)
		if e.DistinctObjects == 0 {
			objects = "-"
		}
		t.add(fmt.Sprint(label), fmt.Sprint(c.Sequences), fmt.Sprint(c.DistinctIR), objects, Percent(c.Redundancy), soFar)
	}
	for _, l := range e.ByLength {
		row(l.Length, l.Counts, Percent(l.SoFar))
	}
	row("all", e.Counts, "")
	return t
}

// Estimates returns how well long sequences are estimated from short ones.
func Estimates(e *enumerate.Report) *Table {
	t := &Table{Head: []string{"estimate from length", "sequences", "programs found", "experiments"}}
	for _, x := range e.Estimates {
		t.add(fmt.Sprint(x.Base), fmt.Sprint(x.Sequences), Percent(x.Accuracy), fmt.Sprintf("%.2fx", x.Increase))
	}
	return t
}

func (r *Report) enumeration(e *enumerate.Report) {
	p := r.part("sequences of "+Count(len(e.Groups), "group", "groups"), fmt.Sprintf("The %d sequences up to length %d give %s: %s of them are redundant.",
		e.Sequences, e.MaxLength, Count(e.DistinctIR, "distinct program", "distinct programs"), Percent(e.Redundancy)))
	s := p.section("Redundancy by length", true)
	measured, line := chart.Series{Name: "counted", Style: chart.Marks}, chart.Series{Name: "on a straight line", Style: chart.Level}
	for _, l := range e.ByLength {
		measured.Points = append(measured.Points, plotter.XY{X: float64(l.Length), Y: 100 * l.SoFar})
	}
	for _, l := range e.Extrapolated {
		line.Points = append(line.Points, plotter.XY{X: float64(l.Length), Y: 100 * l.SoFar})
	}
	s.chart("redundancy")(chart.Curves("longest sequence (groups)", "redundant (% of sequences)", 0, measured, line))
	s.table(Lengths(e), "")
	s.table(Estimates(e), "")
	for _, class := range slices.Sorted(maps.Keys(e.Failures)) {
		s.text("%d sequences end in %s.", e.Failures[class], class)
	}
	s.text("At -%s on LLVM %s. %s has the shortest sequence for each program.", e.Level, e.LLVM, enumerate.ProgramsFile)
	groups := &Table{Texts: 2, Head: []string{"group", "passes"}}
	for _, g := range e.Groups {
		groups.add(g.Name, cut(g.Passes.String(), 4000))
	}
	p.section("The groups", false).table(groups, "")
}
