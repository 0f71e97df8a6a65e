// Package search holds the strategies, which choose the recipes to try. They
// know no compiler, clock, file or process: the same seed and the same results
// give the same requests, so a study resumes by replaying its record.
package search

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/suggest"
)

// Request asks for a candidate.
type Request struct {
	Recipe recipe.Recipe
	Cutoff metric.Score // a candidate that cannot beat this need not be run
	Survey bool         // it wants the seconds in each loop, and no score
}

// Result answers a Request.
type Result struct {
	Score    metric.Score // metric.Worst after a failure; only a bound or an estimate unless Complete
	Complete bool
	Object   string        // equal for equal code; "" if it did not compile
	Values   metric.Values // of a survey: seconds, by the text of a loop's name
}

// Strategy proposes candidates. Several requests may be open at once, and each
// gets its result in the order asked.
type Strategy interface {
	// Propose returns the next request, given the share of the budget that is
	// spent, or false if it has nothing new to ask for now.
	Propose(spent float64) (Request, bool)
	Observe(Result)
}

// Setup is all that a strategy knows of a study.
type Setup struct {
	Space    recipe.Space
	Starts   []recipe.Recipe // the standard levels, spelled out; the most promising first
	Baseline metric.Score    // of the best standard build
	Noise    float64         // a gain below this share of the cost means nothing; 0 for an exact objective
	Hot      hot.Map         // as much of it as the scope allows; empty unless the aim is speed
	Window   int             // how many requests may be open at once
	Random   *rand.Rand
}

var strategies = map[string]func(Setup) Strategy{
	"auto": newAuto,
}

// Find returns the constructor of the strategy that spec names.
func Find(spec string) (func(Setup) Strategy, error) {
	name, settings, _ := strings.Cut(spec, ":")
	names := slices.Sorted(maps.Keys(strategies))
	create, ok := strategies[name]
	switch {
	case !ok:
		return nil, fmt.Errorf("there is no strategy %q (there is %s)%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
	case settings != "":
		return nil, fmt.Errorf("the strategy %s has no settings", name)
	}
	return create, nil
}
