package campaign

import (
	"cmp"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/stats"
)

// Result is faults.json.
type Result struct {
	Format    int                   `json:"format"`
	Complete  bool                  `json:"complete"`
	Pipeline  string                `json:"pipeline"`
	LLVM      string                `json:"llvm"`
	Seed      uint64                `json:"seed"`
	Model     fault.Model           `json:"model"`
	Faults    int                   `json:"faults"`
	Sites     int64                 `json:"sites"`
	Outcomes  map[fault.Outcome]int `json:"outcomes"`
	Benign    Rate                  `json:"benign"`
	SDC       Rate                  `json:"sdc"`
	Crash     Rate                  `json:"crash"`
	Hang      Rate                  `json:"hang"`
	Metrics   metric.Values         `json:"metrics"`
	Functions []Place               `json:"functions"`
	Lines     []Place               `json:"lines"`
	Seconds   float64               `json:"seconds"` // that the faults took
	Notes     []string              `json:"notes"`
}

// Rate is a share of the faults, with its 95% interval.
type Rate struct {
	Rate float64 `json:"rate"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// RateOf returns a rate with its interval.
func RateOf(r stats.Rate) Rate {
	i := r.Interval(race.Risk)
	return Rate{i.Mean, i.Low, i.High}
}

// Place is a function, or a line, with the faults that struck there.
type Place struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line,omitempty"`
	Faults   int    `json:"faults"`
	SDCs     int    `json:"sdcs"`
	SDC      Rate   `json:"sdc"`
}

// tally sums up records. It grows with the program, and not with the faults.
type tally struct {
	faults           int
	outcomes         map[fault.Outcome]int
	functions, lines map[ir.Origin]stats.Rate
}

func newTally() *tally {
	t := &tally{outcomes: map[fault.Outcome]int{}, functions: map[ir.Origin]stats.Rate{}, lines: map[ir.Origin]stats.Rate{}}
	for _, o := range fault.Outcomes {
		t.outcomes[o] = 0
	}
	return t
}

func (t *tally) add(r fault.Record) {
	t.faults++
	t.outcomes[r.Outcome]++
	one, at := r.SDC(), r.Origin
	at.Column = 0
	t.lines[at] = t.lines[at].Plus(one)
	at.Line = 0
	t.functions[at] = t.functions[at].Plus(one)
}

func (t *tally) rate(o fault.Outcome) stats.Rate {
	return stats.Rate{Hits: t.outcomes[o], Trials: t.faults}
}

func (t *tally) result() *Result {
	return &Result{
		Format: 1, Faults: t.faults, Outcomes: t.outcomes, Functions: places(t.functions), Lines: places(t.lines),
		Benign: RateOf(t.rate(fault.Benign)), SDC: RateOf(t.rate(fault.SDC)), Crash: RateOf(t.rate(fault.Crash)), Hang: RateOf(t.rate(fault.Hang)),
	}
}

// places returns those with the most SDCs first.
func places(rates map[ir.Origin]stats.Rate) (all []Place) {
	for _, at := range slices.SortedFunc(maps.Keys(rates), func(a, b ir.Origin) int {
		return cmp.Or(rates[b].Hits-rates[a].Hits, cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Function, b.Function))
	}) {
		all = append(all, Place{eval.Readable(at.Function), at.File, at.Line, rates[at].Trials, rates[at].Hits, RateOf(rates[at])})
	}
	return all
}
