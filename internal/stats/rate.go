package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Rate is how often something happened in independent trials.
type Rate struct{ Hits, Trials int }

// Plus returns the rate over the trials of both.
func (r Rate) Plus(s Rate) Rate { return Rate{r.Hits + s.Hits, r.Trials + s.Trials} }

// Value returns the share of hits; 0 without trials.
func (r Rate) Value() float64 { return float64(r.Hits) / float64(max(1, r.Trials)) }

// Variance estimates that of one trial. It is never 0, since no number of trials shows that.
func (r Rate) Variance() float64 {
	p := Rate{r.Hits + 1, r.Trials + 2}.Value()
	return p * (1 - p)
}

func quantile(risk float64) float64 { return distuv.UnitNormal.Quantile(1 - risk/2) }

// Interval returns Wilson's, which holds up with few hits or none. There must be trials.
func (r Rate) Interval(risk float64) Interval {
	z, n, p := quantile(risk), float64(r.Trials), r.Value()
	centre, half := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	i := Interval{(centre - half) / scale, p, (centre + half) / scale}
	switch r.Hits { // free of rounding
	case 0:
		i.Low = 0
	case r.Trials:
		i.High = 1
	}
	return i
}

// TrialsFor returns about how many trials in all would leave the interval no wider than
// a margin to each side.
func (r Rate) TrialsFor(margin, risk float64) int {
	z := quantile(risk)
	return int(math.Ceil(z * z * r.Variance() / (margin * margin)))
}

// Widened returns i with the doubt of an independent estimate added, of which factor
// times the mean is already in i. Each side grows by the root of the summed squares, as
// in Newcombe's interval for a difference.
func (i Interval) Widened(factor float64, by Interval) Interval {
	a, b := factor*(by.Low-by.Mean), factor*(by.High-by.Mean)
	return Interval{i.Mean - math.Hypot(i.Mean-i.Low, min(a, b)), i.Mean, i.Mean + math.Hypot(i.High-i.Mean, max(a, b))}
}
