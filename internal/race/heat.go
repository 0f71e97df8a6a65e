package race

import (
	"fmt"
	"maps"
	"math"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/stats"
)

// Heat races candidates against a rival, each only until it is clearly ahead or
// has no good chance. It learns the noise as it goes.
type Heat struct {
	Goal   metric.Goal
	jitter []float64 // recent differences between successive rounds of one lane
}

// Entry is a candidate.
type Entry struct {
	Values metric.Values // those that are exact
	Cutoff metric.Score
}

// Outcome is what a heat made of an Entry.
type Outcome struct {
	// Values are in the rival's terms: its given value, changed by as much as the
	// candidate differed from it.
	Values metric.Values
	Ahead  bool // it clearly beats its cut-off
	Out    error
}

// FewestRounds is what a candidate needs to win a heat. Two wild runs of the rival
// in a row do happen.
const FewestRounds = 3

// manyRounds are enough for wild runs to be the minority.
const manyRounds = 8

// winErrors is how many standard errors ahead a candidate must be to win after some
// rounds. A few can agree by the luck of their layouts, though not on a large gain.
func winErrors(rounds int) float64 {
	switch {
	case rounds < FewestRounds:
		return 1e6
	case rounds < 4:
		return 8
	case rounds < manyRounds:
		return 4
	}
	return 2.2
}

// stayErrors is how many it may be behind to stay in after some rounds. From the
// third on it must be ever further ahead, or it will not win in any likely number.
func stayErrors(rounds int) float64 { return max(-1.5, 0.9-0.3*float64(rounds)) }

// Run races entries in lanes 1 and up against the rival in lane 0, for as long as
// any is undecided and more says.
func (h *Heat) Run(rival metric.Values, entries []Entry, round Round, more func(rounds int) bool) ([]Outcome, error) {
	outcomes := make([]Outcome, len(entries))
	changes := make([]map[string]series, len(entries))
	live := []int{0}
	for i := range entries {
		live, changes[i] = append(live, i+1), map[string]series{}
	}
	for n := 0; len(live) > 1 && (n == 0 || more(n)); n++ {
		samples, err := round(n, live)
		if err != nil {
			return nil, err
		}
		if out := samples[0].Out; out != nil {
			// Not wrapped: this is no verdict on a candidate.
			return nil, fmt.Errorf("a build passes on some runs and not on others, so candidates cannot be checked\n%s", out.Error())
		}
		undecided := []int{0}
		for j, lane := range live[1:] {
			i, sample := lane-1, samples[j+1]
			if outcomes[i].Out = sample.Out; sample.Out != nil {
				continue
			}
			h.note(changes[i], sample, samples[0].Values)
			if h.judge(&outcomes[i], entries[i], rival, changes[i]) {
				undecided = append(undecided, lane)
			}
		}
		live = undecided
	}
	return outcomes, nil
}

// series is how one metric of a lane differed from the rival's, as shares of that.
type series struct {
	changes []float64 // by round
	doubt   float64   // the standard error of each, if it is known
}

func (h *Heat) note(all map[string]series, own Sample, rival metric.Values) {
	const memory = 64
	for _, m := range h.Goal.Metrics() {
		value, sampled := own.Values[m.Name]
		if m.Exact || !sampled {
			continue
		}
		change, earlier := share(value-rival[m.Name], rival[m.Name]), all[m.Name].changes
		all[m.Name] = series{append(earlier, change), share(own.Doubt[m.Name], rival[m.Name])}
		if own.Doubt == nil && len(earlier) > 0 {
			h.jitter = append(h.jitter[max(0, len(h.jitter)-memory):], math.Abs(change-earlier[len(earlier)-1]))
		}
	}
}

// noise returns the standard deviation of one round's change. For normal noise, the
// median difference of two rounds is about that.
func (h *Heat) noise() float64 {
	const guess, least = 0.03, 0.003
	return max(least, stats.Median(append([]float64{guess, guess, guess}, h.jitter...)))
}

// judge updates an outcome, and reports whether it is still open.
func (h *Heat) judge(o *Outcome, e Entry, rival metric.Values, changes map[string]series) bool {
	rounds := 0
	at := func(errors float64, toWin bool) metric.Values {
		values := maps.Clone(e.Values)
		for name, s := range changes {
			samples := s.changes
			// The first rounds are why it is still in, so they flatter it.
			spread := stats.Spread(samples)
			if rounds = len(samples); rounds >= manyRounds {
				samples = samples[2:]
			} else if toWin && rounds > 1 { // a slow spell of the machine can hit the rival in most of a few
				spread = max(spread, stats.Deviation(samples))
			}
			if spread = max(spread, h.noise()); s.doubt > 0 {
				spread = s.doubt
			}
			change := stats.Centre(samples) + errors*spread/math.Sqrt(float64(len(samples)))
			values[name] = rival[name] + change*math.Abs(rival[name])
			if rival[name] == 0 {
				values[name] = change
			}
		}
		return values
	}
	// hoping returns the score with so many standard errors in the candidate's favour,
	// or against it if they are fewer than none.
	hoping := func(errors float64, toWin bool) metric.Score {
		a, b := h.Goal.Score(at(-errors, toWin)), h.Goal.Score(at(errors, toWin))
		if a.Better(b) == (errors > 0) {
			return a
		}
		return b
	}
	bar := e.Cutoff
	if !h.Goal.Objective.Exact {
		bar = bar.Eased(-Margin)
	}
	o.Values = at(0, false)
	o.Ahead = hoping(-winErrors(rounds), true).Better(bar)
	return !o.Ahead && hoping(stayErrors(rounds), false).Better(bar)
}
