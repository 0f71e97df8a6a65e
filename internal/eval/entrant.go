package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/stats"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// entrant is an object that is run in several link layouts.
type entrant struct {
	dir      string
	objects  []string
	runtime  string // of its probe, if it has one
	code     memo.Key
	exact    metric.Values
	programs map[int]string // by layout
	took     time.Duration  // its last timed run
	exposure *exposure      // if resilience is measured
}

func (e *Evaluator) newEntrant(object target.Object, runtime string) (*entrant, error) {
	dir, err := e.scratch.Sub("bin")
	if err != nil {
		return nil, err
	}
	n := &entrant{dir: dir, runtime: runtime, code: object.Code(), exact: e.staticValues(object, object), programs: map[int]string{}}
	n.objects, err = e.host.Place(dir, object)
	return n, err
}

func (n *entrant) remove() {
	_ = os.RemoveAll(n.dir)
	n.exposure.remove()
}

// program returns an entrant linked in a layout.
func (e *Evaluator) program(ctx context.Context, n *entrant, layout int) (string, error) {
	if path, ok := n.programs[layout]; ok {
		return path, nil
	}
	// Programs may print their own name, and it moves their stack.
	path := filepath.Join(n.dir, fmt.Sprintf("%02d", layout), build.ProgramFile)
	in, err := e.host.InLayout(ctx, n.objects, layout)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return "", err
	}
	if n.runtime != "" {
		in.After, in.Unstripped = append(in.After, n.runtime), true
	}
	if err = e.host.Link(ctx, path, in); err == nil {
		n.programs[layout] = path
	}
	return path, err
}

// enter returns the entrant that stands for a build in races.
func (e *Evaluator) enter(ctx context.Context, b *Build) (_ *entrant, err error) {
	if b.entrant == nil {
		if b.entrant, err = e.enterTimed(ctx, b); err != nil {
			return nil, err
		}
	}
	if n := b.entrant; n.exposure == nil && e.config.Faults != nil {
		n.exposure, err = e.exposeBuild(ctx, b, n.exact)
	}
	return b.entrant, err
}

// enterTimed returns a new entrant for a build, fit only for timed runs.
func (e *Evaluator) enterTimed(ctx context.Context, b *Build) (_ *entrant, err error) {
	object, err := e.probed(ctx, b)
	if err != nil {
		return nil, err
	}
	n, err := e.newEntrant(object, e.timer)
	if err == nil {
		n.exact = e.staticValues(b.Object, b.Object)
		e.keepExact(n, b.Values)
	}
	return n, err
}

// keepExact gives an entrant those of a build's values that no timed run changes.
func (e *Evaluator) keepExact(n *entrant, values metric.Values) {
	for _, m := range append(slices.Clip(e.config.Metrics), metric.Size) {
		if value, known := values[m.Name]; known && m.Exact {
			n.exact[m.Name] = value
		}
	}
}

// course says how entrants are timed.
type course struct {
	role    workload.Role
	layouts int     // to go round
	first   int     // the layout and the lane to begin with
	stop    float64 // if set, stop those that are far slower than so many times lane 0
}

// rounds returns the race.Round that links entrants on all cores, and then times
// them one at a time.
func (e *Evaluator) rounds(ctx context.Context, entrants []*entrant, c course) race.Round {
	return func(number int, lanes []int) ([]race.Sample, error) {
		layout := (c.first + number) % c.layouts
		samples, programs := make([]race.Sample, len(lanes)), make([]string, len(lanes))
		err := parallel.For(ctx, e.config.Jobs, len(lanes), func(ctx context.Context, i int) (err error) {
			programs[i], err = e.program(ctx, entrants[lanes[i]], layout)
			return out(&samples[i].Out, err)
		})
		// Nobody always goes first, nor always in the same layout.
		start := c.first + number + number/c.layouts
		if entrants[0].took == 0 {
			start = 0
		}
		for turn := 0; turn < len(lanes) && err == nil; turn++ {
			if i := (start + turn) % len(lanes); samples[i].Out == nil {
				timing := e.timing(c.role)
				if c.stop > 0 && lanes[i] > 0 {
					timing.Within = tooSlow(time.Duration(c.stop * float64(entrants[0].took)))
				}
				samples[i].Values, err = e.sample(ctx, entrants[lanes[i]], programs[i], timing)
				err = out(&samples[i].Out, err)
			}
		}
		return samples, err
	}
}

// out makes err the reason that a lane is out, if it is the lane's own, and else returns it.
func out(reason *error, err error) error {
	if failure.Of(err) == nil && !errors.Is(err, workload.ErrSlow) {
		return err
	}
	*reason = err
	return nil
}

// tooSlow returns the time after which a build cannot be one that beats another.
// An unlucky layout or a late start must not be enough.
func tooSlow(other time.Duration) time.Duration { return other*13/10 + 15*time.Millisecond }

// A workload shorter than this is run several times for one sample.
const (
	sampleTime  = 10 * time.Millisecond
	mostRepeats = 9
)

func (e *Evaluator) repeatsOf(role workload.Role) int {
	each := max(1, e.workloads.Duration(role))
	if m := e.config.Workloads.Meter; m != nil { // its steps average out
		return int((m.Window + each - 1) / each)
	}
	return int(max(1, min(sampleTime/each, mostRepeats)))
}

// addEnergy takes means, since a meter may show nothing for most runs and a whole step for the others.
func addEnergy(values metric.Values, series map[string][]float64) {
	for name, samples := range series {
		if part, ok := strings.CutPrefix(name, workload.Wall); ok {
			joules := stats.Mean(series[metric.Energy.Name+part])
			values[metric.Energy.Name+part], values[metric.Power.Name+part] = joules, joules/stats.Mean(samples)
		}
	}
}

func (e *Evaluator) sample(ctx context.Context, n *entrant, program string, timing workload.Timing) (metric.Values, error) {
	series := map[string][]float64{}
	m, spent := e.config.Workloads.Meter, time.Duration(0)
	for runs := 0; m == nil && runs < e.repeatsOf(timing.Role) || m != nil && spent < m.Window; runs++ {
		values, took, err := e.workloads.Time(ctx, program, timing)
		if err != nil {
			return nil, err
		}
		n.took, spent = took, spent+took
		for name, value := range values {
			series[name] = append(series[name], value)
		}
	}
	values := metric.Values{}
	for name, samples := range series {
		values[name] = stats.Median(samples)
	}
	if m != nil {
		if addEnergy(values, series); values[metric.Energy.Name] == 0 {
			return nil, fmt.Errorf("%s did not move in %d runs of the workloads; give them more work, so that it can resolve them", m.Name, len(series[workload.Wall]))
		}
	}
	maps.Copy(values, n.exact)
	return values, nil
}
