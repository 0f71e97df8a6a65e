package environment

import (
	"context"
	"math"

	"github.com/passtune/passtune/internal/agent"
	"github.com/passtune/passtune/internal/knowledge"
)

// world is an episode as an agent takes it.
type world struct {
	ctx      context.Context
	episode  *Episode
	first    float64 // the instructions at its start
	rewarded bool
}

// World returns the episode for an agent. Unless it is rewarded, nothing is measured.
func (e *Episode) World(ctx context.Context, rewarded bool) agent.World {
	return &world{ctx, e, max(1, e.Features().Instructions()), rewarded}
}

// Observe gives each feature as a share of the instructions, so that what was learned on
// a function holds for a large program too; and then how far those have shrunk.
func (w *world) Observe() []float32 {
	v, seen := w.episode.Features(), make([]float32, 0, knowledge.Observed)
	size := max(1, v.Instructions())
	for _, value := range v.ROICF() {
		seen = append(seen, float32(math.Log1p(math.Sqrt(10*value/size))))
	}
	return append(seen, float32(math.Log(size/w.first)))
}

func (w *world) Act(action int) (reward float64, done bool, err error) {
	step := w.episode.Move
	if w.rewarded {
		step = w.episode.Step
	}
	o, err := step(w.ctx, action)
	return max(failedReward, o.Reward), w.episode.Done, err
}
