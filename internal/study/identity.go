package study

import (
	"context"
	"fmt"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/toolchain"
)

// Identify checks a program, and returns a hash of it and of all settings but the strategy,
// the seed and the budget.
func Identify(ctx context.Context, c Config) (string, error) {
	tc, err := toolchain.Find(ctx, c.LLVM)
	if err != nil {
		return "", err
	}
	c.Seed, c.Strategy = 0, search.Plan{Learned: true}
	s := &study{Config: c, goal: c.Shown()}
	if s.eval, err = eval.Open(ctx, tc, c.Eval); err != nil {
		return "", err
	}
	defer s.eval.Close()
	if _, err = s.eval.Baselines(ctx, metric.Goal{Objective: metric.Objective{Metric: metric.Size}}, eval.Minimal); err == nil {
		err = s.eval.Repeats(ctx)
	}
	if err != nil {
		return "", err
	}
	key, err := s.key(ctx)
	for _, l := range c.Until {
		key += l.Text
	}
	return fmt.Sprint(key, c.Window, c.Scope, c.Eval.Jobs), err
}

// key identifies a study. The budget is no part of it, so that a larger one goes on.
func (s *study) key(ctx context.Context) (string, error) {
	key := memo.Key{}.With(s.eval.Key(), s.Objective.String(), s.Strategy.Spec, fmt.Sprint(s.OrderOnly, s.Seed, s.Eval.NoRun))
	if s.Strategy.Content+s.Start+s.Pool.String() != "" || s.MaxLength > 0 {
		key = key.With(s.Strategy.Content, s.Start, s.Pool.String(), fmt.Sprint(s.MaxLength))
	}
	if data := s.knowledgeFile(); data != nil {
		key = key.With(memo.Sum(data).String())
	}
	if s.From != nil {
		key = key.With(s.From.Identity())
	}
	if s.anyUsesLevers() || s.Strategy.WantsLoops && !s.eval.Toolchain.ByFlags() {
		loops, err := s.eval.LoopsKey(ctx)
		if err != nil {
			return "", err
		}
		key = key.With(loops, string(s.Scope), fmt.Sprint(s.NoProfile))
	}
	if s.Scope == Module && !s.anyUsesLevers() {
		key = key.With(string(s.Scope))
	}
	for _, l := range s.Limits {
		key = key.With(l.Text)
	}
	for _, m := range s.goal.Metrics() {
		key = key.With(m.Name)
	}
	for _, o := range s.Others {
		key = key.With("also", o.String())
	}
	return key.String(), nil
}
