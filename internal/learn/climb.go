package learn

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/workload"
)

// Candidates by default: on many programs together, and then on each alone.
const (
	DefaultTogether = 400
	defaultAlone    = 60
)

// byClimbing learns of size. It finds one recipe for all programs, adapts that to each, and tries
// each one's recipe on the others.
func (c *course) byClimbing(ctx context.Context, base *knowledge.Base, finished []found, together int) error {
	members, err := c.open(ctx, func(config *eval.Config) {
		config.NoRun, config.Workloads, config.Program.Harness = true, workload.Spec{}, nil
	})
	defer closeAll(members)
	if err != nil {
		return err
	}
	all, err := c.allSized(ctx, members)
	if err != nil {
		return err
	}
	var general []recipe.Recipe
	if len(all) > 0 {
		own := all[0].Program.Machine.Triple
		if base.Target != "" && base.Target != own {
			return fmt.Errorf("the studies are for %s, and the programs for %s; choose the programs' machine with --target", base.Target, own)
		}
		base.Target = own
	}
	if len(all) > 1 && together > 0 {
		r, ratio, err := c.climb(ctx, panel(all), nil, together, c.Searches)
		if err != nil {
			return err
		} else if ratio < 1 {
			general, base.Recipes = append(general, r), append(base.Recipes, knowledge.Learned{Recipe: r})
		}
	}
	programs, done := make([]found, len(all)), atomic.Int64{}
	if err := parallel.Each(ctx, c.Searches, all, func(ctx context.Context, i int, s *sized) (err error) {
		c.Show(fmt.Sprintf("searching program %d of %d (%s)", done.Add(1), len(all), s.name))
		programs[i], err = c.adapt(ctx, s, general, finished)
		return err
	}); err != nil {
		return err
	}
	programs = slices.Concat(programs, slices.DeleteFunc(finished, func(f found) bool {
		return slices.ContainsFunc(programs, func(p found) bool { return p.ID == f.ID })
	}))
	own := addRecipes(base, programs)
	done.Store(0)
	err = parallel.Each(ctx, c.Searches, all, func(ctx context.Context, i int, s *sized) error {
		c.Show(fmt.Sprintf("trying %d recipes on program %d of %d (%s)", len(base.Recipes), done.Add(1), len(all), s.name))
		return s.tabulate(ctx, &programs[i].Program, base.Recipes)
	})
	addPrograms(base, programs, own)
	return err
}

func (c *course) allSized(ctx context.Context, members []member) ([]*sized, error) {
	all := make([]*sized, len(members))
	err := parallel.Each(ctx, c.Jobs, members, func(ctx context.Context, i int, m member) error {
		c.Show(fmt.Sprintf("building the standard levels of program %d of %d (%s)", i+1, len(members), m.name))
		s, err := c.openSized(ctx, m)
		if err != nil {
			return c.leaveOut(ctx, m.name, err)
		}
		all[i] = s
		return nil
	})
	if all = slices.DeleteFunc(all, func(s *sized) bool { return s == nil }); err != nil || len(all) == 0 {
		return nil, err
	}
	space, err := all[0].Space(ctx, smallLevels[0], recipe.Conditions{Aim: recipe.Small, Undelivered: true})
	for _, s := range all {
		s.setup.Space = space
	}
	return all, err
}

// panel returns the programs that candidates are tried on together: an even choice of those that are not
// far larger than most.
func panel(all []*sized) (chosen []*sized) {
	const most, larger = 32, 4
	all = slices.SortedStableFunc(slices.Values(all), func(a, b *sized) int { return cmp.Compare(a.baseline.Value, b.baseline.Value) })
	median := all[len(all)/2].baseline.Value
	all = slices.DeleteFunc(all, func(s *sized) bool { return s.baseline.Value > larger*median })
	n := min(most, len(all))
	for i := range n {
		chosen = append(chosen, all[(2*i+1)*len(all)/(2*n)])
	}
	return chosen
}

// adapt climbs on one program, from the general recipe and from what the user's studies found for it.
func (c *course) adapt(ctx context.Context, s *sized, seeds []recipe.Recipe, finished []found) (f found, err error) {
	defer s.Rest()
	f.Program = s.describe()
	for _, earlier := range finished {
		if earlier.ID == f.ID && earlier.best != nil && earlier.best.Units[0].Level == smallLevels[0] {
			seeds = append(slices.Clip(seeds), *earlier.best)
		}
	}
	evaluations := cmp.Or(c.Programs[0].Config.Evaluations, defaultAlone)
	best, ratio, err := c.climb(ctx, []*sized{s}, seeds, evaluations, 1)
	if err == nil && ratio < 1 {
		f.best, f.ratio = &best, ratio
		f.Needs, err = s.needs(ctx, best)
	}
	return f, err
}

// climb is auto at module scope, on the geometric mean of some programs' sizes over their baselines'.
// It returns a portable recipe.
func (c *course) climb(ctx context.Context, programs []*sized, seeds []recipe.Recipe, evaluations, jobs int) (best recipe.Recipe, ratio float64, err error) {
	plan, err := search.Find(search.Auto, nil)
	if err != nil {
		return best, 0, err
	}
	setup := programs[0].setup
	setup.Space.Unchecked, setup.Seeds, setup.Objective = []string{recipe.AnyUnchecked}, seeds, c.Objective
	setup.Window, setup.Random = 4, rand.New(rand.NewPCG(c.Seed, binary.BigEndian.Uint64(programs[0].key[:])))
	if len(programs) > 1 { // each is woken once for a batch
		setup.Window = 12
	}
	strategy := plan.New(setup)
	defer strategy.Close()
	ratio = math.Inf(1)
	for tried := 0; tried < evaluations; {
		var batch []recipe.Recipe
		for len(batch) < min(setup.Window, evaluations-tried) {
			request, ok := strategy.Propose(0)
			if !ok {
				break
			}
			batch = append(batch, request.Recipe.Portable())
		}
		results, err := scores(ctx, programs, batch, jobs)
		if tried += len(batch); err != nil || len(batch) == 0 {
			return best, ratio, err
		}
		for i, result := range results {
			if strategy.Observe(result); result.Score.Cost < ratio {
				best, ratio = batch[i], result.Score.Cost
			}
		}
		if len(programs) > 1 {
			c.Show(fmt.Sprintf("searching %d programs together: %+.1f%% after %d of %d candidates", len(programs), 100*(ratio-1), tried, evaluations))
		}
	}
	return best, ratio, nil
}

func scores(ctx context.Context, programs []*sized, batch []recipe.Recipe, jobs int) ([]search.Result, error) {
	ratios := make([][]float64, len(batch))
	for i := range ratios {
		ratios[i] = make([]float64, len(programs))
	}
	err := parallel.Each(ctx, jobs, programs, func(ctx context.Context, j int, s *sized) error {
		if len(programs) > 1 {
			defer s.Rest()
		}
		for i, r := range batch {
			reading, err := s.read(ctx, r, false)
			if ratios[i][j] = reading.Value / s.baseline.Value; err != nil {
				return err
			}
		}
		return nil
	})
	results := make([]search.Result, len(batch))
	for i, row := range ratios {
		if results[i].Score = metric.Worst; slices.Min(row) > 0 {
			results[i] = search.Result{Score: metric.Score{Cost: stat.GeometricMean(row, nil)}, Complete: true, Object: fmt.Sprint(row)}
		}
	}
	return results, err
}
