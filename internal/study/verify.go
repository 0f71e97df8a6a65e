package study

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

// Verdict is what has become of a recipe.
type Verdict struct {
	Passes    bool                     `json:"passes"`
	Reason    string                   `json:"reason,omitempty"` // why not
	Objective string                   `json:"objective"`
	Baselines map[string]metric.Values `json:"baselines"`
	Baseline  string                   `json:"baseline"`
	Metrics   metric.Values            `json:"metrics"`
	Interval  *[2]float64              `json:"interval,omitempty"` // of the objective over the baseline's
	Validated bool                     `json:"validated"`
	Notes     []string                 `json:"notes"`
}

// Verify builds a recipe as passtune cc would apply it today, and finds whether it still passes
// the workloads, keeps to the limits and beats the best standard build. It writes nothing.
func Verify(ctx context.Context, config Config, tc *toolchain.Toolchain, r recipe.Recipe, show func(Progress)) (v *Verdict, err error) {
	config.NoProfile, config.Eval.Judged = config.NoProfile || r.Profile == "", &r
	s, err := openStandards(ctx, config, tc, show)
	if err != nil {
		return nil, err
	}
	defer s.eval.Close()
	if r, err = s.eval.Aged(ctx, r); err != nil {
		return nil, err
	}
	s.phase("building the recipe")
	v = &Verdict{Objective: s.Objective.String(), Validated: !s.Eval.NoRun}
	b, err := s.eval.Finalist(ctx, r)
	if f := failure.Of(err); f != nil {
		v.Reason, err = fmt.Sprintf("the recipe no longer gives a program that passes the workloads (%s)\n%s", f.Class, f.Detail), nil
	} else if err == nil {
		err = s.judge(ctx, b, v)
	}
	v.Passes, v.Baselines, v.Baseline, v.Notes = v.Reason == "", s.standards().Baselines, s.baseline, append([]string{}, s.eval.Notes()...)
	return v, err
}

// judge sets a build that passes the workloads beside the standard ones.
func (s *study) judge(ctx context.Context, b *eval.Build, v *Verdict) error {
	// The recipe of a study without gain is a standard build, and need only keep up.
	bar, tuned := s.baselineScore(), slices.ContainsFunc(b.Recipe.Units, func(u recipe.Unit) bool { return len(u.Stages)+len(u.Codegen)+len(u.Loops) > 0 })
	wins := s.goal.Score(b.Values).Better(bar)
	if s.shown.Noisy() {
		s.phase("measuring the recipe")
		s.Budget, s.began = s.Budget*3, time.Now() // there is no search to leave time for
		w, err := s.race(ctx, []*eval.Build{b})
		if wins, v.Interval, bar = w.improved, w.interval, s.baselineScore(); err != nil {
			return err
		}
	}
	wins = wins || !tuned && !bar.Eased(doubtOf(s.Objective.Metric)).Better(s.goal.Score(b.Values))
	name := s.Objective.Name
	switch v.Metrics = b.Values; {
	case s.goal.Score(b.Values).Excess > 0:
		v.Reason = "the recipe no longer keeps to the limits\n" + strings.Join(s.limitLines(b.Values, "the recipe"), "\n")
	case !wins:
		v.Reason = fmt.Sprintf("the recipe no longer beats -%s, the best standard build: its %s is %s against %s",
			s.baseline, name, s.Objective.Format(b.Values[name]), s.Objective.Format(s.baselines[s.baseline].Values[name]))
	}
	return nil
}

// openStandards returns a study without a folder, once it knows the best standard build. The caller must Close its evaluator.
func openStandards(ctx context.Context, config Config, tc *toolchain.Toolchain, show func(Progress)) (s *study, err error) {
	s = newStudy(config, show)
	s.goal, s.shown = metric.Goal{Objective: s.Objective, Limits: s.Limits}, s.Shown()
	s.phase(config.firstPhase())
	if s.eval, err = eval.Open(ctx, tc, config.Eval); err != nil {
		return nil, err
	}
	s.phase("building the standard levels")
	for _, step := range []func() error{
		func() (err error) { s.baselines, err = s.eval.Baselines(ctx, s.shown, eval.Thorough); return err },
		func() error { return s.eval.Repeats(ctx) },
		func() error { return s.addProfiled(ctx, false) },
		func() error { return s.rankBaselines(ctx) },
		func() error { return s.bind(s.standards()) },
	} {
		if err := step(); err != nil {
			s.eval.Close()
			return nil, err
		}
	}
	return s, nil
}
