package search

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// shelf is a Library with one graph.
type shelf struct{ graph *knowledge.Graph }

func (s shelf) Graph(string) (*knowledge.Graph, error)      { return s.graph, nil }
func (shelf) Groups(string, int) ([]knowledge.Group, error) { return nil, nil }

func (shelf) Policy(string) (*knowledge.Policy, string, error) { return nil, "", nil }

var smallGraph = knowledge.NewGraph(
	recipe.Sequence{"sroa", "gvn", "dse"}, recipe.Sequence{"sroa", "gvn", "sroa", "gvn", "sroa", "instcombine", "gvn"},
	recipe.Sequence{"instcombine", "sroa"},
)

// course is a strategy's run on a made-up metric.
type course struct {
	tried   []recipe.Sequence
	guessed int // requests that an earlier one had among its first guesses
}

func sequenceOf(r recipe.Recipe) recipe.Sequence {
	return recipe.Pipeline(r.Units[0].Passes()).Searchable()
}

func orderOnly(t *testing.T, seed uint64, maxLength int) Setup {
	s := setup(t, seed)
	s.Space.Options, s.MaxLength, s.Window, s.Unoptimised = nil, maxLength, 1, 1000
	s.Space.Pool = recipe.Sequence{"dse", "early-cse", "gvn", "instcombine", "jump-threading", "simplifycfg", "sroa"}
	return s
}

func follow(t *testing.T, spec string, s Setup, evaluations int, cost func(recipe.Sequence) float64) (c course) {
	t.Helper()
	plan, err := Find(spec, shelf{smallGraph})
	if err != nil {
		t.Fatal(err)
	}
	strategy := plan.New(s)
	var open []Request
	var guesses []string
	for {
		if len(c.tried) < evaluations && len(open) < s.Window {
			if request, ok := strategy.Propose(float64(len(c.tried)) / float64(evaluations)); ok {
				if open, c.tried = append(open, request), append(c.tried, sequenceOf(request.Recipe)); slices.Contains(guesses, request.Recipe.Identity()) {
					c.guessed++
				}
				continue
			}
		}
		if len(open) == 0 {
			break
		}
		if guesses = nil; open[0].Ahead != nil && s.Window > 1 {
			for r := range open[0].Ahead {
				if guesses = append(guesses, r.Identity()); len(guesses) == 2 {
					break
				}
			}
		}
		strategy.Observe(Result{Score: metric.Score{Cost: cost(sequenceOf(open[0].Recipe))}, Complete: true})
		open = open[1:]
	}
	if err := strategy.Close(); err != nil {
		t.Fatal(err)
	}
	return c
}

// pairs rewards each gvn that follows sroa, and charges a little for length.
func pairs(s recipe.Sequence) float64 {
	return 1000 - 50*float64(strings.Count(s.String(), "sroa,gvn")) + float64(len(s))
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if math.Abs(got-want) > within {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func TestCourseDependsOnTheSeedAndNotOnTheWindow(t *testing.T) {
	for _, spec := range []string{"random", "insertion", "ga", "ga:form=nobre,population=20", "sa", "sa:form=narayanamurthy", "itergraph", "sa-graph"} {
		run := func(seed uint64, window int) course {
			s := orderOnly(t, seed, 12)
			s.Window, s.Own = window, recipe.Sequence{"sroa", "sroa"}
			return follow(t, spec, s, 200, pairs)
		}
		one, many := run(1, 1), run(1, 16)
		if !slices.EqualFunc(one.tried, many.tried, slices.Equal) || spec != "insertion" && slices.EqualFunc(one.tried, run(2, 1).tried, slices.Equal) {
			t.Errorf("%s: the course does not follow from the seed alone", spec)
		}
		seen := map[string]bool{}
		for _, s := range one.tried {
			if seen[s.String()] || len(s) > 12 || slices.Contains(s, "newgvn") {
				t.Errorf("%s: %v is a repeat, too long, or not from the pool", spec, s)
			}
			seen[s.String()] = true
		}
		if one.tried[0].String() != "sroa,sroa" || !slices.ContainsFunc(one.tried, func(s recipe.Sequence) bool { return pairs(s) < 970 }) {
			t.Errorf("%s starts at %v, or finds nothing", spec, one.tried[0])
		}
		if (spec == "sa" || spec == "ga") && many.guessed < len(many.tried)/2 {
			t.Errorf("%s: only %d of %d requests were guessed, so cores would stand idle", spec, many.guessed, len(many.tried))
		}
	}
}

func TestRandomIsUniformAndEndsWithItsSpace(t *testing.T) {
	lengths, passes, all := 0, map[string]float64{}, 0.0
	for _, s := range follow(t, "random", orderOnly(t, 1, 100), 1000, pairs).tried {
		lengths += len(s)
		for _, pass := range s {
			passes[pass]++
			all++
		}
	}
	near(t, "the mean length", float64(lengths)/1000, 50.5, 3)
	for pass, n := range passes {
		near(t, "the share of "+pass, n/all, 1.0/7, 0.01)
	}
	if n := len(follow(t, "random", orderOnly(t, 1, 2), 1000, pairs).tried); n != 7+49 {
		t.Errorf("%d sequences of up to two of seven passes", n)
	}
}

func TestInsertionTriesEveryPositionAndKeepsTheBest(t *testing.T) {
	s := orderOnly(t, 1, 8)
	s.Space.Pool = recipe.Sequence{"gvn", "sroa"}
	costs := map[string]float64{"": 9, "gvn": 8, "sroa,gvn": 5, "gvn,sroa": 7, "gvn,sroa,gvn": 4}
	got := follow(t, "insertion", s, 100, func(s recipe.Sequence) float64 {
		if cost, ok := costs[s.String()]; ok {
			return cost
		}
		return 10
	})
	want := "[ gvn sroa,gvn gvn,sroa " + // the first round
		"gvn,sroa,gvn sroa,gvn,gvn sroa,gvn,sroa,gvn gvn,sroa,sroa,gvn gvn,sroa,gvn,sroa " +
		"gvn,gvn,sroa,gvn gvn,sroa,gvn,gvn]" // the third gains nothing
	if fmt.Sprint(got.tried) != want {
		t.Errorf("got %v", got.tried)
	}
}

func settings(t *testing.T, spec string) *Settings {
	s, err := ParseSpec(spec)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTemperaturesAreThePapers(t *testing.T) {
	a := readAnnealing(settings(t, "sa"), Moves)
	near(t, "the first chance of a step 100% worse", math.Exp(-1/a.temperature(0, 0)), 0.5, 1e-9)
	near(t, "the last chance of a step 0.001% worse", math.Exp(-1e-5/a.temperature(1000, 1)), 0.01, 1e-9)
	alpha := math.Pow(a.coldest/a.hottest, 1.0/1000)
	near(t, "the geometric step", a.temperature(401, 0.401)/a.temperature(400, 0.4), alpha, 1e-9)
	near(t, "the linear middle", readAnnealing(settings(t, "sa:cooling=linear"), Moves).temperature(500, 0.5), (a.hottest+a.coldest)/2, 1e-9)
	near(t, "the logarithmic", readAnnealing(settings(t, "sa:cooling=logarithmic"), Moves).temperature(1000, 0.5), a.hottest/math.Log(1000+math.E), 1e-9)
	near(t, "Narayanamurthy's after 100 steps", readAnnealing(settings(t, "sa:form=narayanamurthy"), Moves).temperature(100, 0.9), 0.1*math.Pow(0.99, 100), 1e-9)
}

func TestWorseStepsPassAtTheMetropolisRate(t *testing.T) {
	// Each insertion is worse by delta, so the sequence grows by one for each that is accepted.
	for _, delta := range []float64{0, 50, 100, 300} {
		const steps, temperature = 150, 100
		grown, tried := 0, 0
		for seed := range uint64(5) {
			s := orderOnly(t, seed, 1000)
			s.Own = recipe.Sequence(strings.Fields(strings.Repeat("dse gvn sroa ", 30))) // so that few neighbours repeat
			c := follow(t, "sa:temperature=10%,alpha=1", s, steps, func(s recipe.Sequence) float64 { return delta * float64(len(s)) })
			grown, tried = grown+len(c.tried[steps-1])-1-len(s.Own), tried+steps-2
		}
		near(t, fmt.Sprint("the rate for ", delta), float64(grown)/float64(tried), math.Exp(-delta/temperature), 0.045)
	}
}

func TestAnnealingInsertsUpToTheLengthAndThenReplaces(t *testing.T) {
	tried := follow(t, "sa", orderOnly(t, 1, 10), 60, func(recipe.Sequence) float64 { return 1 }).tried
	for i, s := range tried {
		if len(s) != min(i, 10) {
			t.Fatalf("step %d has %v", i, s)
		}
	}
}

// withWalk gives a test a strategy's view, with every score from cost.
func withWalk(s Setup, cost func(recipe.Sequence) float64, run func(*Walk)) {
	strategy := Walking(func(w *Walk) error { run(w); return nil })(s)
	for request, ok := strategy.Propose(0); ok; request, ok = strategy.Propose(0) {
		strategy.Observe(Result{Score: metric.Score{Cost: cost(sequenceOf(request.Recipe))}, Complete: true})
	}
}

func TestAChildReplacesOnlyTheWeakestAndOnlyIfFitter(t *testing.T) {
	g, replaced, kept := readGenetic(settings(t, "ga")), 0, 0
	withWalk(orderOnly(t, 1, 20), pairs, func(w *Walk) {
		population, _ := measureAll(w, g.first(w))
		if first := fmt.Sprint(population[0].sequence, population[1].sequence, population[2].sequence); len(population) != 10 || first != "instcombine gvn early-cse" {
			t.Errorf("the first population is %v", population)
		}
		for step := range 500 {
			want := slices.Clone(population)
			child := g.child(w.Editor.at(7, step), population)
			weakest := slices.MaxFunc(want, fitter)
			if pairs(child) < weakest.score.Cost {
				want[slices.IndexFunc(want, func(m member) bool { return m.score == weakest.score })] = member{child, metric.Score{Cost: pairs(child)}}
				replaced++
			} else {
				kept++
			}
			if population, _ = g.replaceWeakest(w, population, 7, step); fmt.Sprint(population) != fmt.Sprint(want) {
				t.Fatalf("step %d gives %v, want %v", step, population, want)
			}
		}
	})
	if replaced < 10 || kept < 10 {
		t.Errorf("%d children replaced a member and %d did not", replaced, kept)
	}
}

func TestChildrenComeAtThePublishedRates(t *testing.T) {
	population := []member{{recipe.Sequence{"a", "a"}, metric.Score{Cost: 3}}, {recipe.Sequence{"b", "b"}, metric.Score{Cost: 1}}, {recipe.Sequence{"c", "c"}, metric.Score{Cost: 2}}}
	share := func(spec string, counts func(child string) bool) (total float64) {
		g, e := readGenetic(settings(t, spec)), newEditor(orderOnly(t, 1, 20))
		for range 4000 {
			if counts(g.child(e, population).String()) {
				total += 1.0 / 4000
			}
		}
		return total
	}
	near(t, "the mutation rate", share("ga:crossover=0", func(c string) bool { return len(c) != 3 }), 0.3, 0.025)
	near(t, "the rate of appending", share("ga:mutation=0", func(c string) bool { return len(c) == 7 }), 0.6/2, 0.025)
	near(t, "children of the two fittest", share("ga:parents=fittest,mutation=0,crossover=1,crossovers=join", func(c string) bool { return c == "b,b,c,c" }), 1, 1e-6)
	near(t, "the fittest's wins in a tournament", share("ga:parents=tournament,mutation=0,crossover=0", func(c string) bool { return c == "b,b" }), 2.0/3, 0.025)
}

func TestGenerationsAndStagnation(t *testing.T) {
	flat := func(recipe.Sequence) float64 { return 1 }
	if n := len(follow(t, "ga:stall=25", orderOnly(t, 1, 20), 1000, flat).tried); n != 7+25 {
		t.Errorf("it stopped after %d evaluations", n)
	}
	g := readGenetic(settings(t, "ga:form=nobre"))
	withWalk(orderOnly(t, 1, 30), pairs, func(w *Walk) {
		first, _ := measureAll(w, g.first(w))
		second, _ := g.replaceAll(w, first, 1, 0)
		if len(first) != 300 || len(second) != 300 || second[0].score != slices.MinFunc(first, fitter).score || w.Tried() < 400 {
			t.Errorf("generations of %d and %d, from %d evaluations", len(first), len(second), w.Tried())
		}
	})
}

func TestWalksFollowTheEdgeFrequencies(t *testing.T) {
	e, walked := newEditor(orderOnly(t, 1, 50)), knowledge.NewGraph()
	for range 3000 {
		s := e.follow(smallGraph, smallGraph.MostFrequent(), repetition{length: -1})
		if walked.Add(s); s[0] != "sroa" || s[len(s)-1] != "dse" && len(s) != 50 {
			t.Fatalf("%v starts or ends at the wrong pass", s)
		}
	}
	share := func(g *knowledge.Graph, from, to string) float64 {
		total := 1e-9
		for _, pass := range g.Passes() {
			total += g.Weight(from, pass)
		}
		return g.Weight(from, to) / total
	}
	for _, from := range smallGraph.Passes() {
		for _, to := range smallGraph.Passes() {
			near(t, from+" -> "+to, share(walked, from, to), share(smallGraph, from, to), 0.025)
		}
	}
	for spec, repeats := range map[string]bool{"itergraph": true, "itergraph:repeats=1": false, "itergraph:repeat-length=1": false} {
		if text := fmt.Sprint(follow(t, spec, orderOnly(t, 1, 12), 40, pairs).tried); strings.Contains(text, "sroa,gvn,sroa,gvn") != repeats {
			t.Errorf("%s gives %s", spec, text)
		}
	}
}

func TestGraphAnnealingKeepsToTheEdges(t *testing.T) {
	tried := follow(t, "sa-graph", orderOnly(t, 1, 12), 150, pairs).tried
	for _, s := range tried {
		for i := 1; i < len(s); i++ {
			if smallGraph.Weight(s[i-1], s[i]) == 0 {
				t.Fatalf("%v leaves the graph", s)
			}
		}
	}
	e, gvn := newEditor(orderOnly(t, 1, 50)), 0.0
	for range 2000 {
		if e.fit(smallGraph, "sroa", recipe.Sequence{"sroa", "sroa"}, func(Editor, recipe.Sequence) (int, int) { return 1, 0 })[1] == "gvn" {
			gvn++
		}
	}
	if near(t, "the share of the heavier edge", gvn/2000, 0.75, 0.03); len(tried) < 30 {
		t.Errorf("it tried only %v", tried)
	}
}

func TestSequencesKeepUncheckedCodeStandardAndAvoidHazards(t *testing.T) {
	s := setup(t, 1, "unseen")
	r, err := NewFrame(s, s.Starts[0]).Recipe(recipe.Sequence{"newgvn", "sroa", "-disable-lsr", "newgvn", "dse"})
	var got []string
	for _, stage := range r.Compact().Units[0].Stages {
		got = append(got, fmt.Sprint(stage.Except, stage.Passes))
	}
	if want := "[[] function(sroa) [unseen] function(newgvn) [] function(dse),always-inline]"; err != nil || fmt.Sprint(got) != want || len(r.Units[0].Codegen) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWrongSettingsNameTheirCause(t *testing.T) {
	for spec, want := range map[string]string{
		"sa-grahp": `did you mean "sa-graph"`, "ga:mutatoin=1": `did you mean "mutation"`, "ga:mutation=3": "a number from 0 to 1",
		"sa:moves=swap,replace": "+ between", "sa:moves=swop": "some of append", "auto:x=1": "has no settings",
		"ga:population=1e3": "a whole number", "sa:alpha=NaN": "a number from", "ga:stall=1,stall=2": "two values",
	} {
		if _, err := Find(spec, shelf{smallGraph}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}
