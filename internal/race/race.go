// Package race compares builds on noisy metrics. Builds run in lanes, side by side
// in rounds, and are compared only within a round, so that drift cancels. What a
// round does (timed runs in one link layout, say) is the caller's to say: this
// package knows no clock and runs nothing.
//
// A Heat sorts out a search's candidates cheaply. Run takes a number of rounds that
// does not depend on their outcome, as a claim requires.
package race

import (
	"math"
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/stats"
)

// Sample is what one lane did in one round.
type Sample struct {
	Values metric.Values
	Out    error // why it cannot go on, if it cannot
}

// Round returns a sample for each of some lanes, taken side by side.
type Round func(number int, lanes []int) ([]Sample, error)

// Lane is one build's part in a race.
type Lane struct {
	Out error
	// Blocks holds, by metric, the lower median in each block, since wild runs are
	// slow ones. Those at one index were taken side by side in every lane.
	Blocks map[string][]float64
}

// Run takes rounds for as long as more says, and at least one. Round n belongs to
// block n mod blocks. Rounds of one block may share a bias, such as that of a link
// layout, so only blocks count as independent.
func Run(lanes, blocks int, round Round, more func(rounds int) bool) ([]Lane, error) {
	all := make([]Lane, lanes)
	taken := make([]map[string][][]float64, lanes) // by metric and block
	var live []int
	for i := range lanes {
		live, taken[i] = append(live, i), map[string][][]float64{}
	}
	for n := 0; len(live) > 0 && (n == 0 || more(n)); n++ {
		samples, err := round(n, live)
		if err != nil {
			return nil, err
		}
		for j, i := range live {
			all[i].Out = samples[j].Out
			for name, value := range samples[j].Values {
				if n < blocks {
					taken[i][name] = append(taken[i][name], nil)
				}
				taken[i][name][n%blocks] = append(taken[i][name][n%blocks], value)
			}
		}
		live = slices.DeleteFunc(live, func(i int) bool { return all[i].Out != nil })
	}
	for i := range all {
		all[i].Blocks = map[string][]float64{}
		for name, byBlock := range taken[i] {
			for _, samples := range byBlock {
				all[i].Blocks[name] = append(all[i].Blocks[name], slices.Sorted(slices.Values(samples))[(len(samples)-1)/2])
			}
		}
	}
	return all, nil
}

// Means returns the lane's mean of each metric.
func (l Lane) Means() metric.Values {
	values := metric.Values{}
	for name, blocks := range l.Blocks {
		values[name] = stats.Mean(blocks)
	}
	return values
}

// Risk is the chance that some interval of a race misses the truth.
const Risk = 0.05

// Margin is the least share that counts as a gain or a loss. Below it lie biases
// that no number of rounds would show.
const Margin = 0.005

// Judge tests lanes, allowing for the number of claims that might be made.
type Judge struct{ Claims int }

func (j Judge) interval(samples []float64) stats.Interval {
	return stats.MeanInterval(samples, Risk/float64(j.Claims))
}

// Change returns by what share of the rival's value a lane's is higher.
func (j Judge) Change(l, rival Lane, name string) stats.Interval {
	gap, scale := j.interval(stats.Differences(l.Blocks[name], 1, rival.Blocks[name])), stats.Mean(rival.Blocks[name])
	return stats.Interval{Low: share(gap.Low, scale), Mean: share(gap.Mean, scale), High: share(gap.High, scale)}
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
	return worst(o, j.Change(l, rival, o.Name)) < -Margin && o.Cost(share(l.Blocks[o.Name][0]-first, first)) < clearly
}

// Loses reports whether a lane is surely worse than a rival.
func (j Judge) Loses(l, rival Lane, o metric.Objective) bool {
	change := j.Change(l, rival, o.Name)
	return min(o.Cost(change.Low), o.Cost(change.High)) > Margin
}

// Keeps reports whether a lane surely keeps to a limit on a noisy metric. A
// relative limit needs the lane of its baseline.
func (j Judge) Keeps(l Lane, limit metric.Limit, baseline Lane) bool {
	samples := l.Blocks[limit.Name]
	if limit.Relative {
		return worst(limit.Objective, j.interval(stats.Differences(samples, limit.Factor, baseline.Blocks[limit.Name]))) <= 0
	}
	return worst(limit.Objective, j.interval(samples)) <= limit.Cost(limit.Bound)
}
