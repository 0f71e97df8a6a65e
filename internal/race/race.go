// Package race compares builds on noisy metrics. Builds run in lanes, side by side
// in rounds, and are compared only within a round, so that drift cancels. What a
// round does (timed runs in one link layout, say) is the caller's to say: this
// package knows no clock and runs nothing.
//
// A Heat sorts out a search's candidates cheaply. Run takes a number of rounds that
// does not depend on their outcome, as a claim requires.
package race

import (
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/stats"
)

// Sample is what one lane did in one round.
type Sample struct {
	Values metric.Values
	Doubt  metric.Values // the standard errors, where the way of sampling gives them
	Out    error         // why it cannot go on, if it cannot
}

// Round returns a sample for each of some lanes, taken side by side.
type Round func(number int, lanes []int) ([]Sample, error)

// Lane is one build's part in a race.
type Lane struct {
	Out error
	// Blocks holds, by metric, the lower median in each block, since wild runs are
	// slow ones. Those at one index were taken side by side in every lane.
	Blocks   map[string][]float64
	Faults   stats.Rate // of SDCs; it has no trials unless WithFaults gave it some
	campaign int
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
		if values[name] = stats.Mean(blocks); slices.Min(blocks) == slices.Max(blocks) {
			values[name] = blocks[0] // with no rounding
		}
	}
	return values
}

// WithFaults returns the lane with an SDC rate, and the vulnerability that its times
// then have. Lanes with the same campaign share the rate, and so its error.
func (l Lane) WithFaults(rate stats.Rate, campaign int) Lane {
	l.Faults, l.campaign = rate, campaign
	for _, time := range l.Blocks[metric.Time.Name] {
		for name, value := range metric.OfFaults(rate.Value(), metric.Values{metric.Time.Name: time}) {
			l.Blocks[name] = append(l.Blocks[name], value)
		}
	}
	return l
}
