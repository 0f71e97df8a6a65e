package eval

import (
	"context"
	"time"

	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// A race for a claim goes through whole cycles of layouts.
const (
	Cycle      = target.LayoutCycle
	MaxRounds  = 8 * maxLayouts
	maxLayouts = 4 * target.LayoutCycle
)

// SampleTime returns about how long one build's part in a round takes, on the
// workloads with a role.
func (e *Evaluator) SampleTime(role workload.Role) time.Duration {
	if e.workloads == nil {
		return 0
	}
	return e.workloads.Duration(role) * time.Duration(e.repeatsOf(role))
}

// Workloads returns the commands that have a role.
func (e *Evaluator) Workloads(role workload.Role) (commands []string) {
	if e.workloads == nil {
		return nil
	}
	for _, w := range e.workloads.Of(role) {
		commands = append(commands, w.Command)
	}
	return commands
}

// Race measures builds afresh, in turns and over several link layouts, so that
// neither a lucky run nor a lucky address decides. It takes step rounds at a
// time: once, and then while the time given allows.
func (e *Evaluator) Race(ctx context.Context, builds []*Build, role workload.Role, step int, within time.Duration) ([]race.Lane, error) {
	deadline := time.Now().Add(within)
	entrants := make([]*entrant, len(builds))
	err := parallel.For(ctx, e.config.Jobs, len(builds), func(ctx context.Context, i int) (err error) {
		entrants[i], err = e.enter(ctx, builds[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	// A layout should get a few runs, so that one wild run does not count.
	began, layouts := time.Now(), maxLayouts
	if within < time.Duration(3*layouts*len(builds))*e.SampleTime(role) {
		layouts /= 2
	}
	return race.Run(len(builds), layouts, e.rounds(ctx, entrants, course{role: role, layouts: layouts}), func(rounds int) bool {
		another := time.Since(began) * time.Duration(step) / time.Duration(rounds)
		return rounds%step != 0 || rounds < MaxRounds && time.Until(deadline) > another
	})
}
