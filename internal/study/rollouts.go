package study

import (
	"context"
	"iter"
	"math/rand/v2"

	"github.com/passtune/passtune/internal/agent"
	"github.com/passtune/passtune/internal/environment"
	"github.com/passtune/passtune/internal/recipe"
)

// rollouts returns the passes of each episode of the strategy's policy, if it has one. They depend on
// nothing but the program and the seed.
func (s *study) rollouts(ctx context.Context) iter.Seq2[recipe.Sequence, error] {
	policy := s.Strategy.Policy
	if policy == nil {
		return nil
	}
	return func(yield func(recipe.Sequence, error) bool) {
		player, err := agent.Load(policy.Network)
		config := environment.Config{Objective: s.Objective, Groups: policy.Groups, Steps: policy.Network.Steps}
		if err == nil {
			config.Moves, err = s.moves(policy.Groups)
		}
		var world *environment.Environment
		if err == nil {
			world, err = environment.Open(ctx, s.eval, config)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer world.Close()
		var random *rand.Rand
		for i := range s.Strategy.Rollouts {
			episode := world.Reset("")
			if _, err := player.Play([]agent.World{episode.World(ctx, false)}, random); !yield(episode.Passes(), err) {
				return
			}
			random = rand.New(rand.NewPCG(s.Seed, uint64(i)))
		}
	}
}
