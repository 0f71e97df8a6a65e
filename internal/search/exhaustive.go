package search

import (
	"fmt"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
)

// The lengths of sequences of groups: that of Ahmed and Ismail, and the most.
const (
	DefaultGroups = 6
	MostGroups    = 32
)

// MostClusters is more than -O3 has passes.
const MostClusters = 64

// Enumeration asks for the distinct programs among the sequences of some groups.
type Enumeration struct {
	Groups []knowledge.Group
	Length int
	Base   int    // if set, longer sequences are estimated from those up to this length
	From   string // a folder that may hold the answer already
}

// PlainFrame returns the frame of an enumeration. It is that of a pass list in measure, and
// depends on no workload.
func PlainFrame(setup Setup) *Frame {
	r, _ := recipe.FromText("", "", setup.Objective.Static)
	standard := setup.Starts[0].Units[0].Stages
	r.LLVM, r.Units[0].Stages = setup.Starts[0].LLVM, standard
	return NewFrame(setup, r)
}

// planExhaustive is REDUCER: each distinct program is measured once.
func planExhaustive(s *Settings, library Library, p *Plan) {
	groups, err := library.Groups(s.Text("groups"), s.count("k", 0, 1, MostClusters))
	s.check(err)
	p.Content = fmt.Sprint(groups)
	p.Enumerate = &Enumeration{groups, s.count("length", DefaultGroups, 1, MostGroups), s.count("base", 0, 1, MostGroups), s.Text("from")}
	p.New = Walking(func(w *Walk) error {
		w.Frame = PlainFrame(w.Setup)
		return w.sample(w.Distinct)
	})
}
