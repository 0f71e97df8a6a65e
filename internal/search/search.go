// Package search holds the strategies, which choose the recipes to try. They
// know no compiler, clock, file or process: the same seed and the same results
// give the same requests, so a study resumes by replaying its record.
package search

import (
	"iter"
	"math/rand/v2"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Request asks for a candidate.
type Request struct {
	Recipe recipe.Recipe
	Cutoff metric.Score // a candidate that cannot beat this need not be run
	// Interest, if set, is a worse score up to which an estimate is still wanted.
	Interest   *metric.Score
	Survey     bool // it wants the seconds in each loop, and no score
	ByFunction bool // it wants the size of each function too
	// Ahead, if set, guesses the requests to come, the likeliest first, so that idle
	// cores can build them. It holds only until the next result.
	Ahead iter.Seq[recipe.Recipe]
}

// Result answers a Request.
type Result struct {
	Score     metric.Score // metric.Worst after a failure; only a bound or an estimate unless Complete
	Complete  bool
	Object    string        // equal for equal code; "" if it did not compile
	Values    metric.Values // of a survey: seconds, by the text of a loop's name
	Functions metric.Values // bytes, by name
}

// Strategy proposes candidates. Several requests may be open at once, and each
// gets its result in the order asked.
type Strategy interface {
	// Propose returns the next request, given the share of the budget that is
	// spent, or false if it has nothing new to ask for now.
	Propose(spent float64) (Request, bool)
	Observe(Result)
	// Close ends the strategy, and says why it gave up if it did.
	Close() error
}

// Setup is all that a strategy knows of a study.
type Setup struct {
	Space     recipe.Space
	Starts    []recipe.Recipe // the standard levels, spelled out; the most promising first
	Seeds     []recipe.Recipe // what earlier searches have found; tried before all else
	Own       recipe.Sequence // the user's start, which Starts then hold too
	MaxLength int             // of a sequence; 0 for the default
	Baseline  metric.Score    // of the best standard build
	Objective metric.Objective
	// Unoptimised is the objective's value at -O0.
	Unoptimised float64
	Noise       float64    // a gain below this share of the cost means nothing; 0 for an exact objective
	Estimated   bool       // some metric of the goal is noisy
	Hot         hot.Map    // as much of it as the scope allows; empty unless the aim is speed
	Focus       []string   // with --function: the only functions whose treatment may change
	Functions   []Function // none at module scope
	Loops       []Loop     // if the Plan wants them
	Tight       bool       // both size and time count
	Fixed       []string   // those of them that get no treatment of their own
	Window      int        // how many requests may be open at once
	Random      *rand.Rand
	// Distinct lists the sequences that an enumeration has found, if the Plan asks for one.
	Distinct  iter.Seq[recipe.Sequence]
	Rollouts  iter.Seq2[recipe.Sequence, error] // likewise, of its policy
	Knowledge *knowledge.Base                   // nil if there is none that this search may use
	Features  features.Program                  // set with it
	Groups    []knowledge.Group                 // if set, the only items of a sequence
}

// stateless is for strategies that hold nothing but memory.
type stateless struct{}

func (stateless) Close() error { return nil }
