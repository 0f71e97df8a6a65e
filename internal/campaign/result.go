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

func resultOf(t *fault.Tally) *Result {
	return &Result{
		Format: 1, Faults: t.Faults, Outcomes: t.Outcomes, Functions: Places(t.Functions), Lines: Places(t.Lines),
		Benign: RateOf(t.Rate(fault.Benign)), SDC: RateOf(t.Rate(fault.SDC)), Crash: RateOf(t.Rate(fault.Crash)), Hang: RateOf(t.Rate(fault.Hang)),
	}
}

// Places returns those with the most SDCs first.
func Places(rates map[ir.Origin]stats.Rate) (all []Place) {
	for _, at := range slices.SortedFunc(maps.Keys(rates), func(a, b ir.Origin) int {
		return cmp.Or(rates[b].Hits-rates[a].Hits, cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Function, b.Function))
	}) {
		all = append(all, Place{eval.Readable(at.Function), at.File, at.Line, rates[at].Trials, rates[at].Hits, RateOf(rates[at])})
	}
	return all
}
