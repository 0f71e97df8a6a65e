package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
)

// larger are programs with tens of times the instructions of those that the policy was trained on.
var larger = []string{"stb_sprintf", "stb_image_write", "stb_ds", "stb_image_resize"}

// contenders search the policy's action space. Each result is a mean over seeds.
var contenders = []struct {
	spec               string
	evaluations, seeds int
}{{"ga", 5, 10}, {"sa", 5, 10}, {"ga", 25, 2}, {"sa", 25, 2}}

// gains are reliability gains on one program.
type gains struct {
	Instructions, Policy, O3 float64
	Searches                 []float64
	All                      []float64 // of each sequence, unless the program is large
	Fixed                    float64
}

// policy sets one rollout of the built-in policy beside other ways to choose among its sequences.
func (b *bench) policy(ctx context.Context) error {
	fmt.Print("\nReliability gain\n\n| program | instructions | policy | ga, 5 | sa, 5 | ga, 25 | sa, 25 | best fixed | optimum | -O3 |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	sums := make([]float64, len(sequences())) // of each sequence, on the first set
	best := func() int { return slices.Index(sums, slices.Max(sums)) }
	for set, programs := range [][]program{
		exposed,
		slices.DeleteFunc(slices.Clone(kernels), func(p program) bool { return !p.setAside }),
		slices.DeleteFunc(slices.Clone(corpus), func(p program) bool { return !slices.Contains(larger, p.name) }),
	} {
		programs = slices.DeleteFunc(slices.Clone(programs), func(p program) bool { return !slices.Contains(b.only, p.name) })
		rows := make([]gains, len(programs))
		if err := parallel.Each(ctx, 2, programs, func(ctx context.Context, i int, p program) (err error) { // nothing is timed
			rows[i], err = once(b.results, "policy-"+p.name, func(dir string) (gains, error) { return b.gains(ctx, p, dir, p.rounds == 0, best()) })
			return err
		}); err != nil {
			return err
		}
		for i := 0; set == 0 && i < len(rows); i++ {
			floats.Add(sums, rows[i].All)
		}
		printGains(programs, rows, best())
	}
	return nil
}

func printGains(programs []program, rows []gains, fixed int) {
	var columns [8][]float64
	for i, g := range rows {
		optimum := math.NaN()
		if g.All != nil {
			g.Fixed, optimum = g.All[fixed], slices.Max(g.All)
		}
		fmt.Printf("| %s | %.0f |", programs[i].name, g.Instructions)
		for j, gain := range slices.Concat([]float64{g.Policy}, g.Searches, []float64{g.Fixed, optimum, g.O3}) {
			columns[j] = append(columns[j], gain)
			fmt.Print(gainCell(gain))
		}
		fmt.Println()
	}
	if len(rows) > 0 {
		fmt.Print("| mean | |")
		for _, column := range columns {
			fmt.Print(gainCell(stat.Mean(column, nil)))
		}
		fmt.Println()
	}
}

func gainCell(gain float64) string {
	if math.IsNaN(gain) {
		return " |"
	}
	return fmt.Sprintf(" %.3f |", gain)
}

// sequences returns all of four groups, up to the length of an episode.
func sequences() [][]int {
	all := [][]int{nil}
	for i := 0; len(all[i]) < knowledge.ROICFSteps; i++ {
		for group := range 4 {
			all = append(all, append(slices.Clip(all[i]), group))
		}
	}
	return all
}

func (b *bench) gains(ctx context.Context, p program, dir string, exhaustive bool, fixed int) (g gains, err error) {
	r, err := b.tune(ctx, p.folder(), "tnvac", dir, time.Hour, nil, "--strategy", "policy", "--evaluations", "1", "--faults", "10")
	if err != nil {
		return g, err
	}
	steps, err := history(dir, r)
	if err != nil {
		return g, err
	}
	g.Policy, g.O3 = 1-steps[0].Score.Cost/r.Baselines["O0"]["tnvac"], r.Baselines["O3"][metric.ReliabilityGain]

	e, err := b.environment(ctx, p, "--objective", "tnvac")
	if err != nil {
		return g, err
	}
	defer func() { err = errors.Join(err, e.close()) }()
	gain := func(sequence []int) float64 {
		a, failed := e.episode(append(slices.Clip(sequence), len(e.Groups)))
		err = cmp.Or(err, failed)
		return a.Reward
	}
	start, err := e.episode(nil)
	g.Instructions, g.Fixed = start.Observation.Instructions(), gain(sequences()[fixed])
	for _, sequence := range sequences() {
		if exhaustive {
			g.All = append(g.All, gain(sequence))
		}
	}
	setup, byRecipe, failed := b.groupSetup(ctx, e.Groups)
	for i := 0; i < len(contenders) && failed == nil; i++ {
		c, sum := contenders[i], 0.0
		var plan search.Plan
		plan, failed = search.Find(c.spec, nil)
		for seed := 0; seed < c.seeds && failed == nil; seed++ {
			setup.Random = rand.New(rand.NewPCG(uint64(b.seed+seed), 0))
			sum += bestOf(plan.New(setup), c.evaluations, func(r recipe.Recipe) float64 { return gain(byRecipe[r.Identity()]) })
		}
		g.Searches = append(g.Searches, sum/float64(c.seeds))
	}
	return g, cmp.Or(err, failed)
}

// groupSetup returns that of a search over groups, as STRATEGY:groups=roicf has it, and the groups in each recipe.
func (b *bench) groupSetup(ctx context.Context, groups []knowledge.Group) (setup search.Setup, byRecipe map[string][]int, err error) {
	catalogue, err := b.tc.Catalogue(ctx)
	if err != nil {
		return setup, nil, err
	}
	start, _ := recipe.FromText("", "", false)
	setup = search.Setup{Starts: []recipe.Recipe{start}, Groups: groups, MaxLength: knowledge.ROICFSteps, Objective: metric.Objective{Metric: metric.TNVAC}, Unoptimised: 1, Window: 1}
	setup.Space, err = recipe.NewSpace(catalogue, recipe.Conditions{Major: b.tc.Major, OrderOnly: true}, func(p []recipe.Pass) ([]recipe.Pass, error) { return p, nil })
	frame, byRecipe := search.PlainFrame(setup), map[string][]int{}
	for _, sequence := range sequences() {
		var passes recipe.Sequence
		for _, group := range sequence {
			passes = append(passes, groups[group].Passes...)
		}
		r, failed := frame.Recipe(passes)
		byRecipe[r.Identity()], err = sequence, cmp.Or(err, failed)
	}
	return setup, byRecipe, err
}

// bestOf returns the highest gain among a strategy's first candidates. The empty sequence, at which sa starts, is free.
func bestOf(s search.Strategy, evaluations int, gain func(recipe.Recipe) float64) (best float64) {
	defer s.Close()
	for tried := 0; tried < evaluations; {
		request, ok := s.Propose(float64(tried) / float64(evaluations))
		if !ok {
			break
		} else if len(request.Recipe.Units[0].Passes()) > 1 {
			tried++
		}
		own := gain(request.Recipe)
		best = max(best, own)
		s.Observe(search.Result{Score: metric.Score{Cost: 1 - own}, Complete: true})
	}
	return best
}
