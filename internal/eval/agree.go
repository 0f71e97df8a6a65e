package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/workload"
)

// agree runs the named standard builds, refuses the program if one differs from
// the reference, and takes a first measurement of each.
func (e *Evaluator) agree(ctx context.Context, names []string, goal metric.Goal, pace Pace) error {
	// Levels often give the same code, which needs running only once.
	var distinct []string
	for _, name := range names {
		if b := e.baselines[name]; b != nil {
			i := slices.IndexFunc(distinct, func(other string) bool { return e.baselines[other].Object.Key() == b.Object.Key() })
			if i < 0 {
				distinct = append(distinct, name)
				continue
			}
			twin := e.baselines[distinct[i]]
			defer func() { b.Values, b.Stopped, b.checked = maps.Clone(twin.Values), twin.Stopped, twin.checked }()
		}
	}
	if err := e.addExactTo(ctx, distinct); err != nil {
		return err
	}
	roles := []workload.Role{workload.Screen}
	if !goal.Noisy() || e.timer != "" { // else the timed run is the check
		roles = append(roles, workload.Measured)
	}
	// Long hold-outs are for the build that is delivered.
	everything := e.workloads.Duration(workload.Holdout) < time.Second
	if everything {
		roles = append(roles, workload.Holdout)
	}
	verdicts := make([]error, len(distinct))
	err := parallel.For(ctx, e.config.Jobs, len(distinct), func(ctx context.Context, i int) (err error) {
		b := e.baselines[distinct[i]]
		if !b.checked {
			verdicts[i] = e.workloads.Run(ctx, b.Program, roles...)
		}
		if goal.Noisy() && b.entrant == nil {
			b.entrant, err = e.enterTimed(ctx, b)
		}
		return err
	})
	for i := 0; i < len(distinct) && err == nil; i++ {
		b := e.baselines[distinct[i]]
		if err = verdicts[i]; err == nil && goal.Noisy() {
			err = e.timeOnce(ctx, b, goal, pace)
		}
		b.checked = b.checked || everything && !b.Stopped
		err = e.Disagrees(ctx, distinct[i], err)
	}
	// One wild run must not put the best build out of the races. Short runs are hit hardest.
	const short = 300 * time.Millisecond
	for i := 0; i < len(distinct) && err == nil && goal.Noisy() && e.SampleTime(workload.Measured) < short; i++ {
		b := e.baselines[distinct[i]]
		first, took := maps.Clone(b.Values), b.entrant.took
		if err = e.Disagrees(ctx, distinct[i], e.timeOnce(ctx, b, goal, pace)); b.entrant.took > took {
			b.Values = first
		}
	}
	return err
}

// Disagrees explains the failure, if any, of a standard build on a workload.
func (e *Evaluator) Disagrees(ctx context.Context, name string, err error) error {
	if f := failure.Of(workload.Disagreement(err, "-"+name, "-"+e.referenceName)); f != nil {
		return fmt.Errorf("the standard builds -%s and -%s disagree, so there is no one right result\n%s\n%s",
			e.referenceName, name, f.Detail, e.blame(ctx, name))
	}
	return err
}

func (e *Evaluator) timeOnce(ctx context.Context, b *Build, goal metric.Goal, pace Pace) error {
	timing := e.timing(workload.Measured)
	if pace != Thorough && e.timer == "" {
		if b == e.reference {
			b.Values[metric.Time.Name] = e.workloads.ReferenceTime().Seconds()
			return nil
		}
		timing.Within = tooSlow(e.workloads.Duration(workload.Measured))
	}
	program, err := e.program(ctx, b.entrant, 0)
	if err != nil {
		return err
	}
	values, err := e.sample(ctx, b.entrant, program, timing)
	if b.Stopped = errors.Is(err, workload.ErrSlow); b.Stopped {
		values, err = metric.Values{metric.Time.Name: timing.Within.Seconds()}, nil
	}
	maps.Copy(b.Values, goal.Wanted(values))
	return err
}

// blame names the likely cause of a level's disagreement with the reference.
func (e *Evaluator) blame(ctx context.Context, name string) string {
	const tolerate = "allow for rounding with --tolerance 1e-9."
	config := e.config
	config.Program.Flags = append(slices.Clone(config.Program.Flags), "-ffp-contract=off")
	if !e.IsProject() && e.agreesWith(ctx, config, name) {
		return "The cause is floating-point contraction: the compiler fuses a*b+c at one level and not at the other.\n" +
			"Add -ffp-contract=off after --, or " + tolerate
	}
	if slices.Contains(e.Program.Flags, "-ffast-math") {
		return "-ffast-math lets each level round differently. Leave it out, or " + tolerate
	}
	return "The usual cause is undefined behaviour: build with -fsanitize=undefined,address to find it.\n" +
		"If the difference is harmless, use --ignore, --tolerance or --check."
}

// agreesWith reports whether a standard build passes the workloads under another configuration.
func (e *Evaluator) agreesWith(ctx context.Context, config Config, name string) bool {
	other, err := Open(ctx, e.Toolchain, config)
	if err != nil {
		return false
	}
	defer other.Close()
	b, err := other.standard(ctx, name)
	return err == nil && other.Check(ctx, b) == nil
}
