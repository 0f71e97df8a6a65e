package fault

import (
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/stats"
)

// Tally sums up records. It grows with the program, and not with the faults.
type Tally struct {
	Faults           int
	Outcomes         map[Outcome]int
	Functions, Lines map[ir.Origin]stats.Rate // of SDCs
}

// NewTally returns one without faults.
func NewTally() *Tally {
	t := &Tally{Outcomes: map[Outcome]int{}, Functions: map[ir.Origin]stats.Rate{}, Lines: map[ir.Origin]stats.Rate{}}
	for _, o := range Outcomes {
		t.Outcomes[o] = 0
	}
	return t
}

// Add counts a record.
func (t *Tally) Add(r Record) {
	t.Faults++
	t.Outcomes[r.Outcome]++
	one, at := r.SDC(), r.Origin
	at.Column = 0
	t.Lines[at] = t.Lines[at].Plus(one)
	at.Line = 0
	t.Functions[at] = t.Functions[at].Plus(one)
}

// Rate returns that of an outcome.
func (t *Tally) Rate(o Outcome) stats.Rate { return stats.Rate{Hits: t.Outcomes[o], Trials: t.Faults} }
