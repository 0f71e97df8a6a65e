package eval

import (
	"context"
	"path/filepath"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/workload"
)

// A race has at least one run of each build in each of MinLayouts layouts, and
// takes more as time allows.
const (
	MinLayouts = 4
	maxLayouts = 12
	maxRounds  = 15
)

// Lane is one build's part in a race.
type Lane struct {
	Failure *failure.Failure
	// Samples holds, by metric, the median in each layout. Those at one index
	// were taken side by side in every lane.
	Samples map[string][]float64
}

// RunTime returns about how long the measured workloads take on the reference.
func (e *Evaluator) RunTime() time.Duration {
	if e.workloads == nil {
		return 0
	}
	return e.workloads.Duration()
}

// Race measures builds afresh, in turns and over several link layouts, so that
// neither a lucky run nor a lucky address decides. It aims to take the time given.
func (e *Evaluator) Race(ctx context.Context, goal metric.Goal, builds []*Build, within time.Duration) ([]Lane, error) {
	deadline := time.Now().Add(within)
	const linkTime = 30 * time.Millisecond
	layouts := min(max(int(within/(time.Duration(len(builds))*(e.RunTime()*3/2+linkTime))), MinLayouts), maxLayouts)
	programs, err := e.linkLayouts(ctx, builds, layouts)
	if err != nil {
		return nil, err
	}
	e.machine.Lock()
	defer e.machine.Unlock()
	lanes := make([]Lane, len(builds))
	samples := make([]series, len(programs))
	for round, took := 0, time.Duration(0); round == 0 || round < maxRounds && time.Until(deadline) > took; round++ {
		began := time.Now()
		for turn := range programs {
			layout := turn / len(builds)
			i := (turn + layout + round) % len(builds) // nobody always goes first
			if lanes[i].Failure != nil {
				continue
			}
			at := layout*len(builds) + i
			values, err := e.workloads.Run(ctx, programs[at], workload.Measured)
			if lanes[i].Failure = failure.Of(err); err != nil && lanes[i].Failure == nil {
				return nil, err
			}
			if samples[at] == nil {
				samples[at] = series{}
			}
			samples[at].add(wanted(goal, values))
		}
		took = time.Since(began)
	}
	for i, b := range builds {
		all := series{}
		for layout := range layouts {
			all.add(staticValues(b.Object))
			all.add(samples[layout*len(builds)+i].medians())
		}
		lanes[i].Samples = all
	}
	return lanes, nil
}

// linkLayouts returns every build linked in the first layout, then in the second,
// and so on.
func (e *Evaluator) linkLayouts(ctx context.Context, builds []*Build, layouts int) ([]string, error) {
	programs := make([]string, layouts*len(builds))
	err := each(ctx, e.config.Jobs, layouts, func(ctx context.Context, layout int) error {
		padding, err := e.host.Padding(ctx, layout)
		for i := 0; i < len(builds) && err == nil; i++ {
			var dir string
			if dir, err = e.scratch.Sub("bin"); err == nil {
				programs[layout*len(builds)+i] = filepath.Join(dir, build.ProgramFile)
				err = e.host.Link(ctx, programs[layout*len(builds)+i], padding, builds[i].ObjectPath)
			}
		}
		return err
	})
	return programs, err
}
