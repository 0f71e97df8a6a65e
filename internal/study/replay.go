package study

import (
	"bytes"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/store"
)

// replay returns a strategy that has seen all recorded results, and the requests
// that it then has open. The caller must Close it, also after an error.
func (s *study) replay() (strategy search.Strategy, open []asked, err error) {
	strategy = s.newStrategy(s.search.Starts)
	inStep, seconds := true, 0.0
	for {
		// The window reaches beyond the batch, for the shares of the open requests.
		const batch = 1024
		from := s.ledger.Evaluations
		recorded, err := s.record.Evaluations(from, batch+s.Window)
		if err != nil {
			return strategy, nil, err
		}
		if len(recorded) == 0 {
			break
		}
		spent := func(number int) float64 { return recorded[min(number-from, len(recorded)-1)].Spent }
		for _, e := range recorded[:min(batch, len(recorded))] {
			if inStep {
				open = s.fill(strategy, open, spent)
				if inStep = len(open) > 0 && sameText(open[0].Recipe, e.Recipe); inStep {
					observe(strategy, e.Result)
					open = open[1:]
				}
			}
			if seconds = e.Seconds; s.ledger.count(e.Result) {
				c := store.Candidate{Result: e.Result}
				if err := c.Recipe.UnmarshalText(e.Recipe); err != nil {
					return strategy, nil, err
				}
				s.climb(c)
			}
		}
	}
	s.ledger.Resumed = s.ledger.Evaluations
	if earlier := time.Now().Add(-time.Duration(seconds * float64(time.Second))); earlier.Before(s.began) {
		s.began = earlier
	}
	if !inStep { // another release of passtune made the record: go on from its best
		starts := s.search.Starts
		if n := len(s.ledger.stairs); n > 0 && !s.Objective.ForSpeed() { // a search for speed needs the levels' own stages
			starts = slices.Insert(slices.Clone(starts), 0, s.ledger.stairs[n-1].Recipe)
		}
		_ = strategy.Close()
		return s.newStrategy(starts), nil, nil
	}
	return strategy, open, nil
}

func sameText(r recipe.Recipe, text []byte) bool {
	own, err := r.MarshalText()
	return err == nil && bytes.Equal(own, text)
}
