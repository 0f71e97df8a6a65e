package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// sizesOf is a made-up compiler for main, helper and f0 to f11. jump-threading afterwards makes
// the even ones smaller and the odd ones larger, newgvn makes all smaller, a frame pointer suits
// the first three, and helper is best inlined.
func sizesOf(r recipe.Recipe, functions []Function) (sizes metric.Values, total float64) {
	gets := func(name, what string) bool {
		return slices.ContainsFunc(r.Units[0].Stages, func(s recipe.Stage) bool {
			return slices.Contains(s.Functions, name) && (s.Passes.Has(what) || slices.Contains(s.Attributes, what))
		})
	}
	sizes = metric.Values{"main": 200, "helper": 60}
	if gets("helper", recipe.Inline) {
		sizes = metric.Values{"main": 220}
	}
	for i, f := range functions[2:] {
		sizes[f.Name] = 100
		for what, change := range map[string]float64{"jump-threading": float64(20*(i%2) - 10), "newgvn": -5, recipe.FramePointer: float64(8*min(1, i/3) - 4)} {
			if gets(f.Name, what) {
				sizes[f.Name] += change
			}
		}
	}
	for _, size := range sizes {
		total += size
	}
	return sizes, total
}

func runLayers(t *testing.T, window int, works func(recipe.Recipe) bool) (best recipe.Recipe, least float64) {
	s := setup(t, 1, "f0")
	s.Objective, s.Window, s.Space.FreeFrame = metric.Objective{Metric: metric.Size}, window, true
	s.Baseline.Cost = smallProgram
	s.Functions = []Function{{Name: "main", Calls: []string{"helper", "helper"}}, {Name: "helper", Static: true}}
	for i := range 12 {
		s.Functions = append(s.Functions, Function{Name: fmt.Sprint("f", i)})
	}
	strategy, least := newAuto(s), 1e9
	var open []Request
	for evaluations := 0; evaluations < 150; {
		if len(open) < window {
			if request, ok := strategy.Propose(0); ok {
				open = append(open, request)
				continue
			}
		}
		r := open[0]
		sizes, total := sizesOf(r.Recipe, s.Functions)
		result := Result{Score: metric.Score{Cost: total}, Object: fmt.Sprint(sizes), Functions: sizes}
		if result.Complete = result.Score.Better(r.Cutoff); result.Complete && !works(r.Recipe) {
			result = Result{Score: metric.Worst, Object: result.Object}
		} else if result.Complete && total < least {
			best, least = r.Recipe, total
		}
		strategy.Observe(result)
		open, evaluations = open[1:], evaluations+1
	}
	return best, least
}

func TestEachFunctionKeepsOnlyWhatHelpsIt(t *testing.T) {
	for _, window := range []int{1, 16, 64} {
		best, size := runLayers(t, window, func(recipe.Recipe) bool { return true })
		// f0 is unchecked, so it goes without newgvn.
		if want := 220.0 + 1200 - 6*10 - 11*5 - 3*4; size != want {
			t.Errorf("window %d: %g bytes, want %g, with\n%s", window, size, want, best.Identity())
		}
		if n := len(best.Compact().Units[0].Stages); n > 8 {
			t.Errorf("window %d: %d stages for four findings", window, n)
		}
	}
}

func TestGainsThatBreakTheProgramAreDropped(t *testing.T) {
	best, size := runLayers(t, 16, func(r recipe.Recipe) bool { return !strings.Contains(r.Identity(), recipe.Inline) })
	if size > 260+1200-6*10 {
		t.Errorf("%g bytes, with\n%s", size, best.Identity())
	}
}

func TestASmallProgramGoesOnFromItsBestBeginning(t *testing.T) {
	for name, c := range map[string]struct {
		last    metric.Score // the last beginning's score; the others have 1000
		follows bool
	}{"smaller": {metric.Score{Cost: 900}, true}, "larger": {metric.Score{Cost: 1100}, false}, "broken": {metric.Worst, false}} {
		s := setup(t, 1)
		s.Objective, s.Window, s.Baseline.Cost = metric.Objective{Metric: metric.Size}, 1, 1000
		s.Functions = []Function{{Name: "main"}}
		l := newLayers(s)
		for asked := 0; len(l.scouts) < len(beginnings); asked++ {
			request, ok := l.Propose(0)
			if !ok || asked > 3000 {
				t.Fatalf("%s: %d lines after %d requests", name, l.begun, asked)
			}
			if l.begun == len(beginnings) && l.asked == 1 && l.best.Score == metric.Worst && strings.Contains(request.Recipe.Identity(), "gvn") {
				t.Fatalf("%s: the last beginning has gvn", name)
			}
			score := metric.Score{Cost: 1000}
			if l.begun == len(beginnings) {
				score = c.last
			}
			l.Observe(Result{Score: score, Complete: score.Better(request.Cutoff), Object: "same", Functions: metric.Values{"main": score.Cost}})
		}
		if (l.module == l.scouts[2].module) != c.follows {
			t.Errorf("%s: the search goes on from a score of %v", name, l.best.Score)
		}
	}
}
