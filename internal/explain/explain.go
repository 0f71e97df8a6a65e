// Package explain finds out why a study's winner wins, and reduces a failure to its cause. It builds
// and runs through eval.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/study"
)

// ResultFile holds a Result in the study's folder.
const ResultFile = "explain.json"

// Result is what explains a winner. Each ratio is of the objective.
type Result struct {
	Format       int       `json:"format"`
	Of           string    `json:"of"` // a hash of the recipe
	Objective    string    `json:"objective"`
	Winner       float64   `json:"winner"`
	Parts        []Effect  `json:"parts"`        // the winner without each, over the winner
	Permutations []Effect  `json:"permutations"` // likewise, with its passes shuffled
	Bare         float64   `json:"bare"`         // with no pass at all
	Passes       []Effect  `json:"passes"`       // each alone, over that
	Assembly     *Assembly `json:"assembly,omitempty"`
	Notes        []string  `json:"notes"`
}

// Effect is that of one change.
type Effect struct {
	Name  string `json:"name"`
	Place string `json:"place,omitempty"` // in the recipe
	eval.Trial
}

// Of identifies what a Result explains.
func Of(f study.Finished) string { return memo.Key{}.With(f.Study, f.Recipe.Identity()).String()[:16] }

// Subject is a study's result, with its program open.
type Subject struct {
	study.Finished
	Eval      *eval.Evaluator
	Objective metric.Objective
	Winner    recipe.Recipe // as Eval takes it
	Show      func(state string)
}

// The shares of the time for the parts and for the permutations. Single passes get the rest.
const partsShare, permutationsShare = 0.6, 0.15

// Winner does all the studies. Without a budget it takes one that suits the program.
func Winner(ctx context.Context, s Subject, budget time.Duration, permutations int) (r *Result, err error) {
	began := time.Now()
	r = &Result{Format: 1, Of: Of(s.Finished), Objective: s.Objective.String(), Notes: []string{}}
	baseline, _ := recipe.Standard(s.Baseline)
	s.Show("building the winner")
	winner, err := s.Eval.Spelled(ctx, s.Winner)
	if err == nil {
		err = s.Eval.Ready(ctx, winner, baseline)
	}
	if err == nil {
		r.Assembly, err = s.assembly(ctx, "")
	}
	if err != nil {
		return nil, err
	}
	const usual, slow, setUps = 11 * time.Second, 4 * time.Second, 8
	if took := time.Since(began); budget == 0 && took > slow {
		budget = setUps * took
	}
	end := began.Add(cmp.Or(budget, usual))
	measure := func(what string, reference recipe.Recipe, variants []recipe.Variant, share float64) (effects []Effect, base float64) {
		if effects = []Effect{}; err != nil || len(variants) == 0 {
			return effects, 0
		}
		s.Show(fmt.Sprintf("trying %d %s", len(variants), what))
		effects, base, err = s.effects(ctx, reference, variants, time.Now().Add(time.Duration(share*float64(time.Until(end)))))
		if n := len(slices.DeleteFunc(slices.Clone(effects), func(e Effect) bool { return e.Status != eval.Unmeasured })); n > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("there was no time for %d of the %d %s; give a larger --budget", n, len(effects), what))
		}
		return effects, base
	}
	catalogue, err := s.Eval.Toolchain.Catalogue(ctx)
	r.Parts, r.Winner = measure("omissions", winner, winner.Omissions(), partsShare)
	r.Permutations, _ = measure("permutations", winner, catalogue.Permutations(winner, permutations, rand.New(rand.NewPCG(s.Seed, 0))), permutationsShare/(1-partsShare))
	bare, singles := catalogue.Singles(winner)
	r.Passes, r.Bare = measure("single passes", bare, singles, 1)
	if f := failure.Of(err); f != nil {
		return nil, fmt.Errorf("the recipe no longer gives a program that passes the workloads; have the sources changed?\n%w", f)
	}
	if recorded := s.Best.Metrics[s.Objective.Name]; s.Objective.Exact && r.Winner != 0 && r.Winner != recorded {
		r.Notes = append(r.Notes, fmt.Sprintf("the winner now has %s where the study had %s, so the sources or the compiler have changed", s.Objective.Format(r.Winner), s.Objective.Format(recorded)))
	}
	if !s.Best.Improved {
		r.Notes = append(r.Notes, fmt.Sprintf("the study found no gain, so this explains -%s", s.Winner.StandardName()))
	}
	return r, err
}

func (s Subject) effects(ctx context.Context, reference recipe.Recipe, variants []recipe.Variant, deadline time.Time) (effects []Effect, base float64, err error) {
	recipes := make([]recipe.Recipe, len(variants))
	for i, v := range variants {
		recipes[i] = v.Recipe
	}
	trials, err := s.Eval.Beside(ctx, s.Objective.Metric, reference, recipes, deadline, false)
	for i, v := range variants {
		effects = append(effects, Effect{v.Name, v.Place, trials[i+1]})
	}
	return effects, trials[0].Value, err
}
