package search

import (
	"iter"
	"slices"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Walk runs a strategy that is written as its paper gives it: a loop that asks for
// scores and waits for them. Its course does not depend on the number of cores, which
// are kept busy by batches and by guesses of what it will ask next.
type Walk struct {
	Setup
	Editor Editor
	Frame  *Frame

	resume func() (struct{}, bool)
	stop   func()
	pause  func(struct{}) bool
	ended  bool
	err    error

	waiting []Request // of the batch that the strategy waits for
	open    []memo.Key
	known   map[memo.Key]Result
	repeats int // batches in a row with nothing new
	best    metric.Score

	began, spent float64

	successor Strategy
	over      func(recipe.Recipe) recipe.Recipe
}

// mostRepeats ends a strategy that has run out of new sequences.
const mostRepeats = 20_000

// Walking returns the constructor of a strategy that runs until it returns.
func Walking(run func(*Walk) error) func(Setup) Strategy {
	return func(setup Setup) Strategy {
		w := &Walk{Setup: setup, Editor: newEditor(setup), Frame: NewFrame(setup, setup.Starts[0]), known: map[memo.Key]Result{}, best: metric.Worst, began: -1}
		if len(setup.Groups) > 0 {
			w.Frame = PlainFrame(setup)
		}
		if setup.Estimated { // a race needs a rival worth beating
			w.best = setup.Baseline
		}
		w.resume, w.stop = iter.Pull(func(pause func(struct{}) bool) {
			w.pause = pause
			w.Try(setup.Seeds, Request{})
			w.err = run(w)
		})
		return w
	}
}

// Propose is part of Strategy.
func (w *Walk) Propose(spent float64) (Request, bool) {
	if w.began < 0 {
		w.began = spent
	}
	if w.spent = spent; len(w.open) == 0 {
		w.resume()
	}
	if w.successor != nil {
		return w.fromSuccessor(spent)
	} else if len(w.waiting) == 0 {
		return Request{}, false
	}
	request := w.waiting[0]
	request.Cutoff, w.waiting = w.best, w.waiting[1:]
	return request, true
}

// Observe is part of Strategy.
func (w *Walk) Observe(result Result) {
	if w.successor != nil {
		w.successor.Observe(result)
		return
	}
	result.Values = nil
	w.known[w.open[0]], w.open = result, w.open[1:]
	if result.Complete && result.Score.Better(w.best) {
		w.best = result.Score
	}
}

// Close is part of Strategy.
func (w *Walk) Close() error {
	w.stop()
	return w.err
}

// Going reports whether the strategy should go on. After that, every score is the worst.
func (w *Walk) Going() bool { return !w.ended && w.repeats < mostRepeats }

// Spent returns the share of the search's own budget that is gone.
func (w *Walk) Spent() float64 { return max(0, min(1, (w.spent-w.began)/max(1e-9, 1-w.began))) }

// Tried returns how many different candidates have been asked for.
func (w *Walk) Tried() int { return len(w.known) }

// batch says what to measure.
type batch struct {
	Sequences []recipe.Sequence
	// Interest, if set, is a score from which on all are as bad as each other.
	Interest *metric.Score
	Ahead    iter.Seq[recipe.Sequence] // as in Request
}

// measure returns the scores of a batch.
func (w *Walk) measure(b batch) ([]metric.Score, error) {
	recipes := make([]recipe.Recipe, len(b.Sequences))
	for i, s := range b.Sequences {
		var err error
		if recipes[i], err = w.Frame.Recipe(s); err != nil {
			return nil, err
		}
	}
	scores := make([]metric.Score, len(recipes))
	for i, result := range w.Try(recipes, Request{Interest: b.Interest, Ahead: w.guesses(b.Ahead)}) {
		scores[i] = result.Score
	}
	return scores, nil
}

// Try returns the results of recipes, each asked for with the rest of like. One seen
// before costs no evaluation.
func (w *Walk) Try(recipes []recipe.Recipe, like Request) []Result {
	keys := make([]memo.Key, len(recipes))
	for i, r := range recipes {
		keys[i] = keyOf(r)
		if _, seen := w.known[keys[i]]; !seen && w.Going() {
			w.known[keys[i]] = Result{Score: metric.Worst}
			w.waiting, w.open = append(w.waiting, Request{Recipe: r, Interest: like.Interest}), append(w.open, keys[i])
		}
	}
	if w.repeats++; len(w.waiting) > 0 {
		w.waiting[len(w.waiting)-1].Ahead = like.Ahead
		w.repeats, w.ended = 0, !w.pause(struct{}{})
	}
	results := make([]Result, len(recipes))
	for i, key := range keys {
		if results[i] = w.known[key]; !w.Going() {
			results[i] = Result{Score: metric.Worst}
		}
	}
	return results
}

func keyOf(r recipe.Recipe) memo.Key { return memo.Sum([]byte(r.Identity())) }

// guesses returns the recipes of those sequences that are new.
func (w *Walk) guesses(ahead iter.Seq[recipe.Sequence]) iter.Seq[recipe.Recipe] {
	if ahead == nil {
		return nil
	}
	return func(yield func(recipe.Recipe) bool) {
		looked := 0
		for s := range ahead {
			r, err := w.Frame.Recipe(s)
			if looked++; err != nil || looked > 4*w.Window {
				return
			}
			if _, seen := w.known[keyOf(r)]; !seen && !yield(r) {
				return
			}
		}
	}
}

// measureOne is measure for one sequence.
func (w *Walk) measureOne(s recipe.Sequence, interest metric.Score, ahead iter.Seq[recipe.Sequence]) (metric.Score, error) {
	scores, err := w.measure(batch{[]recipe.Sequence{s}, &interest, ahead})
	if err != nil {
		return metric.Worst, err
	}
	return scores[0], nil
}

// sample measures sequences whose choice does not depend on any score.
func (w *Walk) sample(sequences iter.Seq[recipe.Sequence]) error {
	next, stop := iter.Pull(sequences)
	defer stop()
	for more := true; more && w.Going(); {
		var some []recipe.Sequence
		for s := recipe.Sequence(nil); more && len(some) < 8*w.Window; {
			if s, more = next(); more {
				some = append(some, s)
			}
		}
		tried := w.Tried()
		if _, err := w.measure(batch{Sequences: some}); err != nil {
			return err
		} else if w.Tried() == tried {
			w.repeats += len(some)
		}
	}
	return nil
}

// forever returns what draw gives, after the user's start if there is one.
func (w *Walk) forever(draw func() recipe.Sequence) iter.Seq[recipe.Sequence] {
	return func(yield func(recipe.Sequence) bool) {
		for going := len(w.Own) == 0 || yield(slices.Clone(w.Own)); going; {
			going = yield(draw())
		}
	}
}
