package hot

import (
	"cmp"
	"slices"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/recipe"
)

// Index finds the loops that a sample lies in.
type Index map[string][]namedLoop // by function, inner loops before outer

type namedLoop struct {
	ir.Loop
	name recipe.LoopName
}

// NewIndex names the loops of modules that have line tables. A name has a column
// only where the line alone would mean several loops.
func NewIndex(modules []ir.Module) Index {
	index := Index{}
	for _, m := range modules {
		for _, l := range m.Loops {
			index[l.Function] = append(index[l.Function], namedLoop{l, recipe.LoopName{Function: l.Function, Line: l.Start.Line}})
		}
	}
	for _, loops := range index {
		slices.SortStableFunc(loops, func(a, b namedLoop) int { return b.Start.Compare(a.Start) })
		for i := 1; i < len(loops); i++ {
			if a, b := &loops[i-1], &loops[i]; a.Start.Line == b.Start.Line && a.Start != b.Start {
				a.name.Column, b.name.Column = a.Start.Column, b.Start.Column
			}
		}
	}
	return index
}

// around returns the loops that hold a sample, innermost first.
func (x Index) around(s Sample) (loops []namedLoop) {
	for _, f := range s.Frames {
		for _, l := range x[f.Function] {
			if l.Holds(f.Function, f.Place) && !slices.ContainsFunc(loops, func(m namedLoop) bool { return m.name == l.name }) {
				loops = append(loops, l)
			}
		}
	}
	return loops
}

// Seconds returns the time in each loop, by the text of its name.
func (x Index) Seconds(samples []Sample) map[string]float64 {
	seconds := map[string]float64{}
	for _, s := range samples {
		for _, l := range x.around(s) {
			seconds[l.name.String()] += s.Seconds
		}
	}
	return seconds
}

// hottest returns the loops with at least so many seconds. Those that the source
// has a pragma for are left as their author wants them.
func (x Index) hottest(samples []Sample, wanted map[string]bool, least, total float64) []Loop {
	seconds := x.Seconds(samples)
	found := map[recipe.LoopName]*Loop{}
	// A loop that is inlined in several places is within the loops of its hottest.
	samples = slices.SortedStableFunc(slices.Values(samples), func(a, b Sample) int { return cmp.Compare(b.Seconds, a.Seconds) })
	for _, s := range samples {
		loops := slices.DeleteFunc(x.around(s), func(l namedLoop) bool {
			return seconds[l.name.String()] < least || l.Directed || !wanted[l.Function]
		})
		for height, l := range loops {
			if found[l.name] == nil {
				found[l.name] = &Loop{Name: l.name, File: l.File, Share: seconds[l.name.String()] / total}
				for _, outer := range loops[height+1:] {
					found[l.name].Within = append(found[l.name].Within, outer.name)
				}
			}
			found[l.name].Height = max(found[l.name].Height, height)
		}
	}
	loops := []Loop{}
	for _, l := range found {
		loops = append(loops, *l)
	}
	slices.SortFunc(loops, func(a, b Loop) int { return cmp.Or(cmp.Compare(b.Share, a.Share), a.Name.Compare(b.Name)) })
	return loops[:min(len(loops), mostLoops)]
}
