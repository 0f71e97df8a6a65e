package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

func name(line int) recipe.LoopName { return recipe.LoopName{Function: "kernel", Line: line} }

// speedSetup has a nest and five flat loops in one hot function.
func speedSetup(t *testing.T, seed uint64, when recipe.Conditions) Setup {
	c := recipe.Catalogue{Passes: map[string][]recipe.Kind{"inline": {recipe.CGSCCKind}, "globaldce": {recipe.ModuleKind}}, Options: map[string]bool{}}
	for name := range strings.FieldsSeq("sroa early-cse instcombine simplifycfg gvn newgvn float2int loop-vectorize loop-unroll polly") {
		c.Passes[name] = []recipe.Kind{recipe.FunctionKind}
	}
	for name := range strings.FieldsSeq("loop-rotate indvars loop-unroll-and-jam") {
		c.Passes[name] = []recipe.Kind{recipe.LoopKind}
	}
	for name := range strings.FieldsSeq("process-unprofitable invariant-load-hoisting delicm-overapproximate-writes " +
		"pattern-matching-based-opts vectorizer prevect-width default-tile-size") {
		c.Options["polly-"+name] = true
	}
	for name := range strings.FieldsSeq("disable-lsr inline-threshold force-vector-width unroll-count") {
		c.Options[name] = true
	}
	when.Aim = recipe.Fast
	space, err := recipe.NewSpace(c, when, func(p []recipe.Pass) ([]recipe.Pass, error) { return p, nil })
	passes, readErr := c.Read("function(sroa),cgscc(inline,function(gvn)),function(float2int,loop-vectorize,loop-unroll,simplifycfg),globaldce")
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	found := hot.Map{Share: 1, Treated: []string{"kernel"}, Loops: []hot.Loop{
		{Name: name(1), Share: 0.5, Height: 1}, {Name: name(2), Share: 0.5, Within: []recipe.LoopName{name(1)}},
	}}
	for line := 10; line < 15; line++ {
		found.Loops = append(found.Loops, hot.Loop{Name: name(line), Share: 0.1})
	}
	return Setup{
		Space: space, Starts: []recipe.Recipe{{Units: []recipe.Unit{recipe.SpellOut("O3", passes)}}}, Hot: found,
		Baseline: metric.Score{Cost: 1}, Noise: 0.005, Window: 16, Random: rand.New(rand.NewPCG(seed, 0)),
	}
}

// seconds has the nest gain from Polly, more with large tiles, and each flat loop
// from another hint.
func seconds(r recipe.Recipe) (loops metric.Values, total float64) {
	u := r.Units[0]
	loops = metric.Values{name(2).String(): 0.5}
	if s := treatmentOf(u, hot.Loop{Name: name(1)}); slices.Contains(s.Options, "-polly-default-tile-size=256") {
		loops[name(2).String()] = 0.1
	} else if s.Passes.Has(recipe.Polly) {
		loops[name(2).String()] = 0.2
	}
	for i, best := range []recipe.Hints{{recipe.Unroll: 4}, {recipe.Unroll: 1}, {recipe.Width: 8}, {recipe.Interleave: 4}, {recipe.Unroll: 2}} {
		if loops[name(10+i).String()] = 0.1; u.HintsOf(name(10+i)) == best {
			loops[name(10+i).String()] = 0.06
		}
	}
	for _, l := range []int{2, 10, 11, 12, 13, 14} {
		total += loops[name(l).String()]
	}
	return loops, total
}

func driveSpeed(s Setup, evaluations int) (proposed []recipe.Recipe, best float64) {
	strategy, best := newAuto(s), 1.0
	for len(proposed) < evaluations {
		var open []Request
		for request, ok := strategy.Propose(0); ok; request, ok = strategy.Propose(0) {
			open, proposed = append(open, request), append(proposed, request.Recipe)
		}
		for _, request := range open {
			loops, total := seconds(request.Recipe)
			if request.Survey {
				strategy.Observe(Result{Score: metric.Worst, Values: loops})
				continue
			}
			best = min(best, total)
			strategy.Observe(Result{Score: metric.Score{Cost: total}, Complete: total < 0.99*request.Cutoff.Cost, Object: fmt.Sprint(loops)})
		}
	}
	return proposed, best
}

func TestGenerationsFindEachLoopsSettingInFewBuilds(t *testing.T) {
	for seed := range uint64(10) {
		if _, best := driveSpeed(speedSetup(t, seed, recipe.Conditions{}), 40); best > 0.401 {
			t.Errorf("seed %d: %.2f, and the best is 0.40", seed, best)
		}
	}
}

func TestGenerationsLeaveColdCodeItsPasses(t *testing.T) {
	for _, spare := range []bool{false, true} {
		proposed, _ := driveSpeed(speedSetup(t, 1, recipe.Conditions{Unchecked: []string{"unseen"}, Spare: spare}), 600)
		standard, wide := proposed[0].Units[0], 0
		for _, r := range proposed {
			u := r.Units[0]
			if err := r.Check(); err != nil {
				t.Fatal(err)
			}
			if len(u.Codegen) > 0 || !slices.Equal(u.Options, standard.Options) {
				wide++
			}
			for _, s := range u.Stages {
				if !slices.Equal(s.Functions, []string{"kernel"}) && (spare || s.Tag != preInlineStage) && !slices.ContainsFunc(standard.Stages, s.DoesAs) {
					t.Fatalf("a searched stage reaches cold code:\n%s", r.Identity())
				}
			}
		}
		if (wide == 0) != spare {
			t.Errorf("spare is %v, and %d recipes have options for the whole file", spare, wide)
		}
	}
}

func TestAdoptedRecipesKeepModulePassesOnce(t *testing.T) {
	s := speedSetup(t, 1, recipe.Conditions{})
	u := newMoves(s).adopt(s.Starts[0]).Units[0]
	counts := map[string]int{}
	for _, pass := range u.Passes() {
		counts[pass.Name]++
	}
	if counts["globaldce"] != 1 || counts["loop-vectorize"] != 2 || !u.Stages[u.StageAt(hotStage)].Passes.Has("loop-vectorize") {
		t.Errorf("the stages are %+v", u.Stages)
	}
}

func TestGenerationsFollowAdviceOnlyForALargeGain(t *testing.T) {
	for advised, follows := range map[float64]bool{0.97: false, 0.8: true} {
		g := newGenerations(speedSetup(t, 1, recipe.Conditions{})).(*generations)
		g.starts = append(g.starts, g.starts[0])
		advice := &plan{start: g.advised, recipe: g.starts[0], result: Result{Score: metric.Score{Cost: advised}, Complete: true}}
		own := &plan{recipe: g.starts[0], result: Result{Score: metric.Score{Cost: 0.98}, Complete: true}}
		if g.followTrials([]*plan{own, advice}); (g.present == advice) != follows || (g.present == own) == follows {
			t.Errorf("advice that takes %v of the time: the search goes on from %+v", advised, g.present.result)
		}
	}
}
