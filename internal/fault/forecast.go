package fault

import (
	"math"
	"sync"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/stats"
)

// class is the sites that do the same for one place in the source, in whatever build.
type class struct {
	ir.Origin
	kind
}

type kind struct{ opcode, result string }

func (s Site) class() class { return class{s.Origin, kind{s.Opcode, s.Type}} }

// Forecast estimates a build's SDC rate from how often it executes each class of site,
// and from the faults that struck that class in any build of the program. What two builds
// share then cancels, so a few faults tell them apart where thousands of their own would
// not. It assumes that a class takes faults alike everywhere: fit for a search, not for a claim.
type Forecast struct {
	mu      sync.Mutex
	classes map[class]stats.Rate
	kinds   map[kind]stats.Rate
}

// NewForecast returns one that knows nothing.
func NewForecast() *Forecast {
	return &Forecast{classes: map[class]stats.Rate{}, kinds: map[kind]stats.Rate{}}
}

// Learn takes note of a fault.
func (f *Forecast) Learn(r Record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	c := r.class()
	f.classes[c], f.kinds[c.kind] = f.classes[c].Plus(r.SDC()), f.kinds[c.kind].Plus(r.SDC())
}

// of returns a class's rate, and its variance. Its kind's rate counts as two faults.
func (f *Forecast) of(c class) (rate, variance float64) {
	const prior = 2
	own, broad := f.classes[c], f.kinds[c.kind].Plus(stats.Rate{Hits: 1, Trials: 2})
	trials := float64(own.Trials + prior)
	return (float64(own.Hits) + prior*broad.Value()) / trials, own.Variance() / trials
}

func (s *Subject) share(c class) float64 { return s.census[c] / max(1, s.censusTotal) }

// Rate returns a subject's SDC rate, and the standard error of that or, given a rival, of
// its difference from the rival's.
func (f *Forecast) Rate(s, rival *Subject) (rate, doubt float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	gaps := map[class]float64{}
	for c := range s.census {
		own, _ := f.of(c)
		rate, gaps[c] = rate+s.share(c)*own, s.share(c)
	}
	if rival != nil {
		for c := range rival.census {
			gaps[c] -= rival.share(c)
		}
	}
	for c, gap := range gaps {
		_, variance := f.of(c)
		doubt += gap * gap * variance
	}
	const censusError = 0.002
	return rate, math.Hypot(math.Sqrt(doubt), censusError)
}
