package race

import (
	"math"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/stats"
)

// Risk is the chance that some interval of a race misses the truth.
const Risk = 0.05

// Margin is the least share that counts as a gain or a loss. Below it lie biases
// that no number of rounds would show.
const Margin = 0.005

// Judge tests lanes, allowing for the number of claims that might be made.
type Judge struct{ Claims int }

// gap returns the interval of a lane's value less factor times the rival's.
func (j Judge) gap(l Lane, factor float64, rival Lane, m metric.Metric) stats.Interval {
	risk, differences := Risk/float64(j.Claims), stats.Differences(l.Blocks[m.Name], factor, rival.Blocks[m.Name])
	gap := stats.Interval{Low: differences[0], Mean: differences[0], High: differences[0]}
	own, other := 1.0, factor // what their rates are multiplied by
	if m.Timed {
		gap = stats.MeanInterval(differences, risk)
		own, other = stats.Mean(l.Blocks[metric.Time.Name]), factor*stats.Mean(rival.Blocks[metric.Time.Name])
	}
	switch {
	case !m.Faulted:
		return gap
	case l.campaign == rival.campaign:
		return gap.Widened(own-other, l.Faults.Interval(risk))
	}
	return gap.Widened(own, l.Faults.Interval(risk)).Widened(-other, rival.Faults.Interval(risk))
}

// Range returns the interval of a lane's own value.
func (j Judge) Range(l Lane, m metric.Metric) stats.Interval { return j.gap(l, 0, l, m) }

// Change returns by what share of the rival's value a lane's is higher.
func (j Judge) Change(l, rival Lane, m metric.Metric) stats.Interval {
	gap, scale := j.gap(l, 1, rival, m), stats.Mean(rival.Blocks[m.Name])
	change := stats.Interval{Low: share(gap.Low, scale), Mean: share(gap.Mean, scale), High: share(gap.High, scale)}
	if m.Faulted && scale > 0 { // the rival's own doubt is too large to divide by: Fieller's way
		change.Low = least(func(factor float64) bool { return j.gap(l, factor, rival, m).Low <= 0 }) - 1
		change.High = least(func(factor float64) bool { return j.gap(l, factor, rival, m).High < 0 }) - 1
	}
	return change
}

// least returns the factor from which something holds, which may be infinite.
func least(holds func(factor float64) bool) float64 {
	low, high := 0.0, 1e4
	if !holds(high) {
		return math.Inf(1)
	}
	for high-low > 1e-6 {
		if middle := (low + high) / 2; holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// share returns gap as a share of scale. Any gap from zero is the whole.
func share(gap, scale float64) float64 {
	if scale == 0 {
		return max(-1, min(1, gap))
	}
	return gap / math.Abs(scale)
}

func worst(o metric.Objective, i stats.Interval) float64 { return max(o.Cost(i.Low), o.Cost(i.High)) }

// Beats reports whether a lane surely gains on a rival. The first block is the one
// that users get, so there it must not clearly lose either.
func (j Judge) Beats(l, rival Lane, o metric.Objective) bool {
	const clearly = 0.02
	first := rival.Blocks[o.Name][0]
	change := o.Cost(share(l.Blocks[o.Name][0]-first, first))
	if o.Exact {
		return change < 0
	}
	return worst(o, j.Change(l, rival, o.Metric)) < -Margin && change < clearly
}

// Loses reports whether a lane is surely worse than a rival.
func (j Judge) Loses(l, rival Lane, o metric.Objective) bool {
	change := j.Change(l, rival, o.Metric)
	return min(o.Cost(change.Low), o.Cost(change.High)) > Margin
}

// Keeps reports whether a lane surely keeps to a limit. A relative limit on a noisy
// metric needs the lane of its baseline.
func (j Judge) Keeps(l Lane, limit metric.Limit, baseline Lane) bool {
	switch {
	case limit.Exact:
		return limit.Excess(l.Blocks[limit.Name][0]) == 0
	case limit.Relative:
		gap := worst(limit.Objective, j.gap(l, limit.Factor, baseline, limit.Metric))
		return gap < 0 || gap == 0 && !limit.Strict
	}
	return worst(limit.Objective, j.Range(l, limit.Metric)) <= limit.Cost(limit.Bound)
}

// Ratio returns the interval of a lane's value over the rival's, or nil if it has no upper end.
func (j Judge) Ratio(lane, rival Lane, m metric.Metric) *[2]float64 {
	change := j.Change(lane, rival, m)
	if math.IsInf(change.High, 0) || rival.Means()[m.Name] <= 0 {
		return nil
	}
	if m.Unit != "" { // only the user's own figures can be negative
		change.Low = max(change.Low, -1)
	}
	return &[2]float64{1 + change.Low, 1 + change.High}
}
