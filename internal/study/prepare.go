package study

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
)

// usesLevers reports whether the search is for speed, with more than pass order.
func (s *study) usesLevers() bool { return s.Objective.ForSpeed() && s.hasLevers() }

func (s *study) hasLevers() bool { return !s.OrderOnly && !s.eval.Toolchain.ByFlags() }

// needsHot reports whether the strategy asks where the time goes.
func (s *study) needsHot() bool {
	return !s.Eval.NoRun && (s.usesLevers() || s.Scope != Module && (s.Strategy.WantsLoops || s.goal.ForSpeed() || !s.Objective.Static))
}

func (s *study) anyUsesLevers() bool {
	return s.hasLevers() && slices.ContainsFunc(s.Objectives(), metric.Objective.ForSpeed)
}

// addProfiled gathers profiles, unless the record has them, and adds the standard
// builds that use them.
func (s *study) addProfiled(ctx context.Context, resumed bool) (err error) {
	if s.anyUsesLevers() && !s.NoProfile && !resumed && s.eval.CanGather() {
		s.phase("gathering a profile")
		levels := []string{"O3", "O2"}
		if s.pace == eval.Hurried {
			levels = levels[:1]
		}
		if s.setup.Profiles, err = s.eval.Gather(ctx, levels...); err != nil {
			return err
		}
	}
	return s.eval.AddProfiled(ctx, s.setup.Profiles, s.shown, s.pace)
}

func (s *study) prepareSearch(ctx context.Context, resumed bool) (err error) {
	levels := s.startLevels()
	if len(levels) == 0 {
		return errors.New("the program builds at none of -O2, -O3, -Os and -Oz, so there is nothing to search from:\n" + strings.Join(s.eval.Notes(), "\n"))
	}
	s.hasty = s.isHasty()
	g, both := errgroup.WithContext(ctx)
	g.SetLimit(s.Eval.Jobs)
	g.Go(func() (err error) {
		s.coverage, err = s.eval.Coverage(both, levels)
		return err
	})
	findHot := s.needsHot() && !resumed
	if findHot {
		g.Go(func() (err error) {
			began := time.Now()
			s.samples, err = s.eval.Samples(both, s.baselines[s.baseline].Recipe)
			s.sampling = time.Since(began)
			return err
		})
	}
	g.Go(func() (err error) {
		s.search.Starts, err = s.eval.Starts(both, levels, !s.hasty)
		return err
	})
	if err := g.Wait(); err != nil {
		return err
	}
	if findHot && len(s.samples) > 0 {
		found, err := s.eval.Hot(ctx, levels[0], s.samples, s.coverage)
		if err != nil {
			return err
		}
		s.setup.Hot = &found
	}
	when := recipe.Conditions{Aim: recipe.Small, Unchecked: s.coverage.Unchecked, OrderOnly: s.OrderOnly, Resilient: s.goal.OfResilience(), Pool: s.Pool}
	when.FreeFrame = !slices.Contains(s.eval.Program.Flags, "-fomit-frame-pointer") && !slices.ContainsFunc(s.coverage.Modules, func(m ir.Module) bool { return !m.FreeFrame() })
	when.IROnly = !slices.ContainsFunc(s.goal.Metrics(), func(m metric.Metric) bool { return m.Timed || !m.OfResilience() })
	if !s.Objective.Exact {
		s.search.Noise = race.Margin
	}
	if s.Objective.ForSpeed() {
		when.Aim, s.search.Hot = recipe.Fast, s.inScope()
		when.Spare = s.sparesOthers()
		ranks := s.goal.Rank(s.setup.Baselines)
		rank := func(r recipe.Recipe) int { return slices.Index(append(ranks, r.StandardName()), r.StandardName()) }
		slices.SortStableFunc(s.search.Starts, func(a, b recipe.Recipe) int { return rank(a) - rank(b) })
	}
	// It may be the only start that keeps to a limit.
	if when.Resilient && (s.Objective.Name != metric.Vulnerability.Name || len(s.Limits) > 0) {
		s.search.Starts = append(s.search.Starts, recipe.Recipe{LLVM: s.eval.Toolchain.Version, Units: []recipe.Unit{recipe.Bare(levels[0])}})
	}
	s.search.Baseline, s.search.Window = s.baselineScore(), s.Window
	s.search.Objective, s.search.Estimated, s.search.MaxLength = s.Objective, s.goal.Noisy(), s.MaxLength
	s.search.Unoptimised = s.setup.Baselines[recipe.Levels[0]][s.Objective.Name]
	s.search.Functions, s.search.Tight = s.functions(), s.isTight()
	if s.search.Loops, err = s.loops(ctx, levels[0]); err != nil {
		return err
	}
	if when.Spare {
		s.search.Focus = s.search.Hot.Treated
	}
	if s.search.Space, err = s.eval.Space(ctx, levels[0], when); err != nil {
		return err
	}
	if err := s.consult(ctx); err != nil {
		return err
	}
	if s.search.Seeds = s.fitSeeds(); s.Start == "" {
		return nil
	}
	return s.startFromOwn(ctx)
}

// fitSeeds returns the seeds as this search may try them: on today's compiler, profile and exports.
func (s *study) fitSeeds() (fitted []recipe.Recipe) {
	for _, seed := range s.seeds {
		fit := func(r recipe.Recipe) []bool {
			return []bool{r.Units[0].Level != seed.Units[0].Level, r.Link != seed.Link, (r.Profile == "") != (seed.Profile == "")}
		}
		r := slices.MinFunc(s.search.Starts, func(a, b recipe.Recipe) int { return strings.Compare(fmt.Sprint(fit(a)), fmt.Sprint(fit(b))) })
		u := s.search.Space.Fit(seed.Units[0])
		if len(u.Stages) == 0 {
			u.Stages = r.Units[0].Stages
		}
		if fitting := !fit(r)[0]; fitting && r.WithUnit(0, u).Safe() {
			fitted = append(fitted, r.WithUnit(0, u))
		}
	}
	return fitted
}

// isTight reports whether hot and cold functions should go different ways.
func (s *study) isTight() bool {
	return slices.ContainsFunc(s.goal.Metrics(), func(m metric.Metric) bool { return m.Additive }) && s.goal.ForSpeed() && !s.OrderOnly && s.Scope != Module
}

// sparesOthers reports whether the tuned code has time outside --function, which a
// setting for whole files could make longer with nobody timing it.
func (s *study) sparesOthers() bool {
	const negligible = 0.02
	return s.eval.Timed() != "" && (s.setup.Hot == nil || s.setup.Hot.Others > negligible*s.setup.Hot.Share)
}

// inScope returns the hot code that may get a treatment of its own.
func (s *study) inScope() hot.Map {
	if s.setup.Hot == nil || s.Scope == Module || !recipe.Maskable(s.coverage.All) {
		return hot.Map{}
	}
	m := *s.setup.Hot
	if s.Scope == Function {
		m.Loops = nil
	}
	return m
}

func (s *study) newStrategy(starts []recipe.Recipe) search.Strategy {
	setup := s.search
	setup.Starts, setup.Random = starts, rand.New(rand.NewPCG(s.Seed, 0))
	return s.Strategy.New(setup)
}

// startFromOwn makes the user's pipeline or level the only start.
func (s *study) startFromOwn(ctx context.Context) error {
	first, c := s.search.Starts[0], s.search.Space.Catalogue
	var own recipe.Pipeline
	if standard, ok := recipe.Standard(s.Start); ok {
		starts, err := s.eval.Starts(ctx, []string{standard.Units[0].Level}, true)
		if err != nil {
			return err
		}
		first = starts[max(0, slices.IndexFunc(starts, func(r recipe.Recipe) bool { return r.Profile == "" }))]
		for _, stage := range first.Units[0].Stages {
			own = append(own, stage.Passes...)
		}
	} else {
		var err error
		if own, err = c.Read(s.Start); err != nil {
			return err
		}
		first.Profile = ""
		first = first.WithUnit(0, recipe.Unit{Level: first.Units[0].Level, Stages: recipe.SpellOut("", own).Stages})
	}
	if s.search.Starts, s.search.Own = []recipe.Recipe{first}, c.Split(own); s.MaxLength > 0 && len(s.search.Own) > s.MaxLength {
		return fmt.Errorf("--start has %d passes, which is more than --max-length %d", len(s.search.Own), s.MaxLength)
	}
	return nil
}

// startLevels returns the two best levels to search from. Below -O2 clang turns
// passes off in ways that its printed pipeline does not show. -O3 is always one for
// speed, since its loop passes may be what a lever needs.
func (s *study) startLevels() []string {
	var levels []string
	add := func(level string) {
		if slices.Contains(recipe.Levels[2:], level) && s.baselines[level] != nil && !slices.Contains(levels, level) {
			levels = append(levels, level)
		}
	}
	for _, name := range s.goal.Rank(s.setup.Baselines) {
		if level, _, _ := strings.Cut(name, "-"); len(levels) < 2 {
			if add(level); len(levels) == 1 && s.usesLevers() && len(s.Limits) == 0 {
				add("O3")
			}
		}
	}
	if s.isTight() { // with its cold functions small
		add("O3")
	}
	for _, seed := range s.seeds {
		add(seed.Units[0].Level)
	}
	return levels
}
