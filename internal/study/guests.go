package study

import (
	"context"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
	"github.com/passtune/passtune/internal/workload"
)

// Guest is another study's recipe.
type Guest struct {
	Recipe      recipe.Recipe
	Target      string
	SameProgram bool
}

// Unfit is the status of a guest that cannot be applied.
const Unfit = "unfit"

// Hosted is how guests have fared on a program, beside its best standard build.
type Hosted struct {
	Baseline, LLVM, Target string
	Workloads              []string // the runs, and then the hold-outs
	Trials                 []eval.Trial
}

// Host tries guests on a program. Each gets about each of time, if the objective is noisy. It writes nothing.
func Host(ctx context.Context, config Config, guests []Guest, each time.Duration, show func(Progress)) (*Hosted, error) {
	tc, err := toolchain.Find(ctx, config.LLVM)
	if err != nil {
		return nil, err
	}
	config.Knowledge.None, config.Budget = true, 0
	s, err := openStandards(ctx, config, tc, show)
	if err != nil {
		return nil, err
	}
	defer s.eval.Close()
	s.setup.standards = s.standards()
	for _, g := range guests {
		s.seeds = append(s.seeds, g.Recipe.Portable()) // for their levels
	}
	if err := s.prepareSearch(ctx, false); err != nil {
		return nil, err
	}
	h := &Hosted{
		Baseline: s.baseline, LLVM: tc.Version, Target: s.eval.Program.Machine.Triple, Trials: make([]eval.Trial, len(guests)),
		Workloads: s.eval.Workloads(workload.Measured),
	}
	for _, command := range s.eval.Workloads(workload.Holdout) {
		h.Workloads = append(h.Workloads, command+" (hold-out)")
	}
	var recipes []recipe.Recipe
	var numbers []int
	for i, g := range guests {
		r, ok, err := s.fitGuest(ctx, g)
		if h.Trials[i].Status = Unfit; err != nil {
			return nil, err
		} else if ok {
			recipes, numbers = append(recipes, r), append(numbers, i)
		}
	}
	s.phase("measuring the recipes")
	deadline := time.Now().Add(eval.Forever / 2)
	if !s.Objective.Exact {
		deadline = time.Now().Add(max(each, 6*s.laneTime()) * time.Duration(len(recipes)+1))
	}
	trials, err := s.eval.Beside(ctx, s.Objective.Metric, s.baselines[s.baseline].Recipe, recipes, deadline, true)
	for j, i := range numbers {
		h.Trials[i] = trials[j+1]
	}
	return h, err
}

// fitGuest returns a recipe as it is for its own program, compiler and target. On another compiler or target it
// loses what those lack, and on another program what it does to single functions.
func (s *study) fitGuest(ctx context.Context, g Guest) (r recipe.Recipe, ok bool, err error) {
	tc := s.eval.Toolchain
	catalogue, err := tc.Catalogue(ctx)
	switch r = g.Recipe; {
	case err != nil:
		return r, false, err
	case !tc.Takes(r):
		return r, false, nil
	case g.SameProgram && tc.Suits(r) == nil && g.Target == s.eval.Program.Machine.Triple && s.eval.IsProject():
		r, err = s.eval.Aged(ctx, r)
		return r, true, err
	case g.SameProgram && tc.Suits(r) == nil && g.Target == s.eval.Program.Machine.Triple:
		r, err = catalogue.ResolveRecipe(r)
		return r, err == nil && s.eval.CheckLoops(ctx, r) == nil, nil
	case !g.SameProgram || len(r.Units) > 1:
		r = r.Portable()
	}
	known, err := tc.Parses(ctx, catalogue, r.Parameterised())
	if r = catalogue.Salvage(r, known); err != nil {
		return r, false, err
	} else if !g.SameProgram && !r.ByFlags() || len(g.Recipe.Units) > 1 {
		r, ok = s.search.Take(r)
		return r, ok, nil
	}
	s.seeds = []recipe.Recipe{r}
	if fitted := s.fitSeeds(); len(fitted) > 0 {
		return fitted[0], true, nil
	}
	return r, false, nil
}
