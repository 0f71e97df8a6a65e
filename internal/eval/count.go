package eval

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// What our counters report beside the metrics.
const (
	reportedCalls   = ".calls"
	reportedThreads = ".threads"
)

func (e *Evaluator) launcher(profile bool) workload.Launcher {
	return func(ctx context.Context, program string) (string, error) {
		return e.Program.Platform.Launch(ctx, program, profile)
	}
}

// counted returns the wanted metrics that one run gives exactly.
func (e *Evaluator) counted() []metric.Metric {
	return slices.DeleteFunc(slices.Clone(e.config.Metrics), func(m metric.Metric) bool { return !m.Counted })
}

// seesAddresses reports whether our own counter runs the program, and so can tell what each instruction costs.
func (e *Evaluator) seesAddresses() bool {
	p := e.Program.Platform
	return p.Runner == nil && (p.Simulated() || p.Counted)
}

// linked calls use with an object's program, which has the probe for --function if there is one.
func (e *Evaluator) linked(ctx context.Context, object target.Object, use func(program string) error) error {
	n, err := e.newEntrant(object, e.timer)
	if err != nil {
		return err
	}
	defer n.remove()
	program, err := e.program(ctx, n, 0)
	if err != nil {
		return err
	}
	return use(program)
}

func (e *Evaluator) report(ctx context.Context, object target.Object) (report metric.Values, err error) {
	err = e.linked(ctx, object, func(program string) error {
		report, err = e.workloads.Count(ctx, program, e.workloads.Of(workload.Measured), e.launcher(false), nil)
		return err
	})
	return report, err
}

// countsOf runs an object once, checks it, and returns its counted metrics.
func (e *Evaluator) countsOf(ctx context.Context, object target.Object) (metric.Values, error) {
	return e.counts.Do(object.Key(), func() (metric.Values, error) {
		report, err := e.report(ctx, object)
		values := metric.Values{}
		for _, m := range e.counted() {
			if value, ok := report[m.Name]; ok || err != nil {
				values[m.Name] = value
			} else {
				err = failure.New(failure.RunCrash, "the run ended without a count of %s", m.Name)
			}
		}
		return values, err
	})
}

// probed returns a build's object with the probe for --function, if there is one.
func (e *Evaluator) probed(ctx context.Context, b *Build) (target.Object, error) {
	if e.timer == "" {
		return b.Object, nil
	}
	return e.builder.Stock(ctx, b.Recipe, e.host, build.Probes{Timed: e.focus, Flags: b.flags})
}

// addExact gives a build the exact metrics that take more than reading it.
func (e *Evaluator) addExact(ctx context.Context, b *Build) error {
	if len(e.counted()) > 0 {
		object, err := e.probed(ctx, b)
		if err != nil {
			return err
		}
		counts, err := e.countsOf(ctx, object)
		if maps.Copy(b.Values, counts); err != nil {
			return err
		}
	}
	figures, err := e.scripted(ctx, b.Recipe, b.Object, true)
	maps.Copy(b.Values, figures)
	return err
}

// checkCounts refuses a program whose counts would not be exact.
func (e *Evaluator) checkCounts(ctx context.Context) error {
	object, err := e.probed(ctx, e.reference)
	var reports [2]metric.Values
	if err == nil {
		err = parallel.For(ctx, e.config.Jobs, len(reports), func(ctx context.Context, i int) (err error) {
			reports[i], err = e.report(ctx, object)
			return err
		})
	}
	if f := failure.Of(err); f != nil {
		return cmp.Or(e.Repeats(ctx), fmt.Errorf("the standard build fails while it is counted, as it does if it has instructions that QEMU lacks, such as AVX-512\n  %s", f.Detail))
	} else if err != nil {
		return err
	}
	e.workloads.Tighten(2 * anyPipeline) // emulation may be far slower than the runs so far
	if reports[0][reportedThreads] > 0 {
		return errors.New("the program starts threads, so its count of instructions depends on how they are scheduled; tune it for time")
	} else if e.timer != "" && reports[0][reportedCalls] == 0 {
		return fmt.Errorf("--function %s: no --run workload calls it", e.config.Function)
	}
	for _, m := range e.counted() {
		if first, second := reports[0][m.Name], reports[1][m.Name]; first != second {
			return fmt.Errorf("two runs of the standard build count %s and %s %s, so the count is not exact.\n"+
				"Remove what depends on the clock or on chance, or count one --function that does not.", m.Format(first), m.Format(second), m.Name)
		}
	}
	return nil
}

// costs returns what each address of a program costs on some workloads. Those in --function have inFocus added.
func (e *Evaluator) costs(ctx context.Context, program string, on []*workload.Workload) (map[uint64]int, error) {
	costs := map[uint64]int{}
	_, err := e.workloads.Count(ctx, program, on, e.launcher(true), func(profile []byte) {
		for line := range bytes.Lines(profile) {
			var at uint64
			var outside, inside int
			if _, err := fmt.Sscan(string(line), &at, &outside, &inside); err == nil {
				costs[at&^inFocus] += outside
				costs[at|inFocus] += inside
			}
		}
	})
	maps.DeleteFunc(costs, func(_ uint64, cost int) bool { return cost == 0 })
	return costs, err
}

// countedSamples returns where an object's instructions or cycles go.
func (e *Evaluator) countedSamples(ctx context.Context, object target.Object) (samples []hot.Sample, err error) {
	err = e.linked(ctx, object, func(program string) error {
		costs, err := e.costs(ctx, program, e.workloads.Of(workload.Measured))
		if err == nil {
			samples, err = e.locate(ctx, program, costs, 1)
		}
		return err
	})
	return samples, err
}

// entered returns the names of the functions that a workload enters. Where several have one name, all must be.
func (e *Evaluator) entered(ctx context.Context, image string, w *workload.Workload) (map[string]bool, error) {
	costs, err := e.costs(ctx, image, []*workload.Workload{w})
	if err != nil {
		return nil, err
	}
	file, err := elf.Open(image)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	entered, tuned := map[string]bool{}, false
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FILE { // its local symbols follow
			tuned = slices.ContainsFunc(e.Program.Sources, func(own program.Source) bool {
				return own.Language == program.IR || filepath.Base(own.Path) == filepath.Base(s.Name)
			})
		}
		if others, seen := entered[s.Name]; elf.ST_TYPE(s.Info) == elf.STT_FUNC && (tuned || elf.ST_BIND(s.Info) != elf.STB_LOCAL) {
			at := platform.Address(file, s)
			entered[s.Name] = (others || !seen) && costs[at&^inFocus]+costs[at|inFocus] > 0
		}
	}
	return entered, err
}
