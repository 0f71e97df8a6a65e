package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

func setup(t *testing.T, seed uint64, unchecked ...string) Setup {
	c := recipe.Catalogue{
		Passes:  map[string][]recipe.Kind{"inline": {recipe.CGSCCKind}, "always-inline": {recipe.ModuleKind}, "globalopt": {recipe.ModuleKind}},
		Options: map[string]bool{"disable-lsr": true, "disable-machine-licm": true, "inline-threshold": true},
	}
	for _, name := range append([]string{"newgvn", "jump-threading", "dse"}, tidiers...) {
		c.Passes[name] = []recipe.Kind{recipe.FunctionKind}
	}
	space, err := recipe.NewSpace(c, recipe.Conditions{Unchecked: unchecked}, func(p []recipe.Pass) ([]recipe.Pass, error) { return p, nil })
	if err != nil {
		t.Fatal(err)
	}
	passes, err := recipe.ParsePipeline("function(sroa,dse),always-inline,cgscc(inline,function(gvn,jump-threading)),globalopt,function(simplifycfg)")
	if err != nil {
		t.Fatal(err)
	}
	start := recipe.Recipe{Units: []recipe.Unit{recipe.SpellOut("Oz", passes)}}
	return Setup{Space: space, Starts: []recipe.Recipe{start}, Random: rand.New(rand.NewPCG(seed, 0))}
}

// cost has four independent gains: two options, a pass to add and one to remove.
func cost(r recipe.Recipe) (total float64) {
	text := r.Identity()
	for _, met := range []bool{
		strings.Contains(text, "-disable-lsr"), strings.Contains(text, "-disable-machine-licm"),
		strings.Contains(text, "newgvn"), !strings.Contains(text, "jump-threading"),
	} {
		if !met {
			total++
		}
	}
	return total
}

// drive runs auto with a window, and returns all that it proposed.
func drive(s Setup, window, evaluations int) (proposed []recipe.Recipe) {
	strategy := newAuto(s)
	var open []Request
	for len(proposed) < evaluations {
		if request, ok := strategy.Propose(0); ok {
			open, proposed = append(open, request), append(proposed, request.Recipe)
			if len(open) < window {
				continue
			}
		}
		score := metric.Score{Cost: cost(open[0].Recipe)}
		strategy.Observe(Result{Score: score, Complete: score.Better(open[0].Cutoff), Object: fmt.Sprint(score)})
		open = open[1:]
	}
	return proposed
}

func TestAutoCombinesGainsThatArriveLate(t *testing.T) {
	for seed := range uint64(10) {
		for _, window := range []int{1, 16, 64} {
			if !slices.ContainsFunc(drive(setup(t, seed), window, 300), func(r recipe.Recipe) bool { return cost(r) == 0 }) {
				t.Errorf("seed %d, window %d: the optimum was not found", seed, window)
			}
		}
	}
}

func TestAutoDependsOnlyOnItsSeed(t *testing.T) {
	same := func(a, b recipe.Recipe) bool { return a.Identity() == b.Identity() }
	first := drive(setup(t, 1), 16, 600)
	if !slices.EqualFunc(first, drive(setup(t, 1), 16, 600), same) || slices.EqualFunc(first, drive(setup(t, 2), 16, 600), same) {
		t.Error("proposals do not follow the seed")
	}
}

func TestAutoKeepsUncheckedCodeStandard(t *testing.T) {
	experiments := 0
	for _, r := range drive(setup(t, 1, "unseen"), 16, 2000) {
		if !strings.Contains(r.Identity(), "always-inline") {
			t.Fatalf("a pass that programs need is gone:\n%s", r.Identity())
		}
		for _, s := range r.Units[0].Stages {
			if !strings.Contains(s.Passes.String(), "newgvn") {
				continue
			}
			if experiments++; !slices.Contains(s.Except, "unseen") {
				t.Fatalf("an experimental pass reaches unchecked code:\n%s", r.Identity())
			}
		}
	}
	if experiments == 0 {
		t.Error("no experimental pass was tried")
	}
}

func TestCleanerLeavesOnlyWhatIsNeeded(t *testing.T) {
	// Either of sroa and gvn will do, and dse is needed only while inline is there.
	asGood := func(r recipe.Recipe) bool {
		has := func(name string) bool {
			return slices.ContainsFunc(r.Parts(), func(p recipe.Part) bool { return p.Name == name })
		}
		return has("globalopt") && (has("sroa") || has("gvn")) && (has("dse") || !has("inline"))
	}
	for _, window := range []int{1, 3, 10} {
		cleaner := NewCleaner(setup(t, 0).Starts[0], false)
		var open []recipe.Recipe
		for {
			if len(open) < window {
				if r, ok := cleaner.Propose(); ok {
					open = append(open, r)
					continue
				}
			}
			if len(open) == 0 {
				break
			}
			cleaner.Observe(asGood(open[0]))
			open = open[1:]
		}
		if r := cleaner.without(nil); !asGood(r) || len(r.Parts()) != 2 {
			t.Errorf("window %d leaves %v", window, r.Parts())
		}
	}
}
