package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/meter"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/toolchain"
)

// machineFlags say where a program runs, and what measures it there.
type machineFlags struct {
	target, meter string
	emulate       bool
}

func (m *machineFlags) register(cmd *cobra.Command, c *eval.Config) {
	f, spec := cmd.Flags(), &c.Program.Target
	f.StringVar(&m.target, "target", platform.Host, "the `name` of the machine that runs the program: "+strings.Join(platform.Names(), ", ")+", or FILE.star")
	f.StringVar(&spec.LinkerScript, "linker-script", "", "for a microcontroller, your own linker script `file`")
	f.StringArrayVar(&spec.Startup, "startup", nil, "for a microcontroller, a `file` of your own start-up code (repeatable)")
	f.BoolVar(&m.emulate, "emulate", false, "count the host's instructions exactly, in QEMU, even where there are hardware counters")
	f.StringVar(&m.meter, "meter", "", "for energy and power: rapl[:FOLDER], nvml[:GPU], or a `command` that prints the joules used so far (default rapl, or nvml for nvptx)")
	f.IntVar(&c.Program.Threads, "threads", 0, "the most threads that the program may use, a `number`; above 1, Polly may run loops in parallel (default for OpenMP: all cores)")
}

// completeMachine finds the target, and the metrics that it and the user add.
func (p *programFlags) completeMachine(ctx context.Context) (err error) {
	spec, w := &p.config.Program, &p.config.Workloads
	t := &spec.Target
	if err = p.readMetrics(ctx); err == nil {
		err = p.findTarget(ctx)
	}
	switch {
	case err != nil:
		return err
	case plugin.Named(p.compiler) && spec.IsProject():
		return errors.New("a compiler's script is for files that you list, and not for a build")
	case !t.IsHost() && (metric.Taken(metric.Code.Name, p.metrics) || metric.Taken(metric.Registers.Name, p.metrics)):
		return errors.New("targets have the metrics code and registers, so give your figure another name")
	case p.config.Function != "" && t.Runner != nil:
		return errors.New("--function needs passtune's own counters or clock, so it does not go with a target's script")
	case !t.IsHost() && toolchain.ByFlags(p.compiler) && !spec.IsProject():
		return errors.New("--target builds with clang; for GCC, give your own build with --build")
	case (t.LinkerScript != "" || len(t.Startup) > 0) && (!t.Bare || spec.IsProject()):
		return errors.New("--linker-script and --startup are for listed files on a microcontroller; choose one with --target")
	case spec.Threads < 0 || spec.Threads > maxJobs:
		return fmt.Errorf("--threads must be from 1 to %d", maxJobs)
	case spec.Threads > 0 && (!t.IsHost() || spec.IsProject() || p.compiler != "clang"):
		return errors.New("--threads is for files that you list, built by clang for the host")
	case t.GPU && (len(spec.Files) != 1 || len(spec.Harness) > 0 || spec.IsProject()):
		return errors.New("--target nvptx takes one file of kernels, and no --harness; the --run workload is the host program that loads {program}")
	}
	for _, m := range []metric.Metric{metric.Instructions, metric.Cycles} {
		if t.IsHost() && t.Runner == nil && !p.emulate && p.config.Function == "" && proc.HardwareEvents[m.Name].Counts() {
			p.metrics = append(p.metrics, m.Sampled())
		}
	}
	p.config.NoRun = p.config.NoRun || t.GPU && t.Runner == nil && len(w.Runs) == 0
	return nil
}

func (p *programFlags) readMetrics(ctx context.Context) (err error) {
	w := &p.config.Workloads
	if w.Figures, err = metric.ParseFigures(slices.DeleteFunc(slices.Clone(p.figures), plugin.Named)); err != nil {
		return err
	}
	p.metrics, p.config.Scripts, p.config.Metrics = metric.Printed(w.Figures), nil, nil
	for _, spec := range p.figures {
		if !plugin.Named(spec) {
			continue
		}
		s, err := plugin.LoadMetric(ctx, spec)
		if err == nil {
			p.config.Scripts, err = append(p.config.Scripts, s), p.addMetrics(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *programFlags) addMetrics(s *plugin.Script) error {
	for _, m := range s.Figures {
		if metric.Taken(m.Name, p.metrics) {
			return fmt.Errorf("two scripts, or a script and a --metric, both give a figure called %s", m.Name)
		}
		p.metrics = append(p.metrics, m)
	}
	return nil
}

func (p *programFlags) findTarget(ctx context.Context) (err error) {
	spec, w := &p.config.Program, &p.config.Workloads
	if !plugin.Named(p.target) {
		spec.Target.Target, err = platform.Find(p.target)
		return err
	}
	script, err := plugin.LoadTarget(ctx, p.target)
	if err != nil {
		return err
	}
	if spec.Target.Target, err = platform.Find(cmp.Or(script.Base, platform.Host)); err != nil {
		return fmt.Errorf("%s: base: %w", p.target, err)
	}
	self, err := os.Executable()
	spec.Target.Runner, spec.Target.RunnerIdentity = []string{self, executeName, script.Spec}, script.Identity()
	if w.Exclusive, w.Devices = script.Exclusive, script.Devices; !spec.IsProject() {
		spec.Flags = slices.Concat(script.Flags, spec.Flags)
	}
	return errors.Join(err, p.addMetrics(script.Script))
}

// connect readies the meter or the counter that a metric needs.
func (p *programFlags) connect(ctx context.Context, m metric.Metric) error {
	w := &p.config.Workloads
	name, _, _ := strings.Cut(m.Name, ".")
	if event, ok := proc.HardwareEvents[name]; ok && m.Timed && m.Unit != "" {
		if w.Events == nil {
			w.Events = map[string]proc.Event{}
		}
		w.Events[name] = event
	}
	if !m.Metered || w.Meter != nil {
		return nil
	}
	usual := meter.RAPL
	if p.config.Program.Target.GPU {
		usual = meter.NVML
	}
	found, err := meter.Open(ctx, cmp.Or(p.meter, usual))
	if w.Meter = &found; err != nil {
		return failed(fmt.Errorf("%s needs a meter, and is never estimated from time: %w\nAnother meter goes with --meter.", m.Name, err))
	}
	return nil
}

func (p *programFlags) usualObjective() metric.Metric {
	switch t := p.config.Program.Target; {
	case len(p.config.Scripts) > 0:
		return p.config.Scripts[0].Figures[0]
	case p.config.NoRun:
		return metric.Size
	case (t.GPU || t.Runner != nil) && len(p.metrics) > 0:
		return p.metrics[0]
	case t.Runner != nil && !t.IsHost():
		return metric.Size
	case t.Simulated():
		return t.Counts[len(t.Counts)-1]
	}
	return metric.Time
}

// offered refuses a metric that the target does not really measure.
func (p *programFlags) offered(m metric.Metric) error {
	spec := p.config.Program
	t := spec.Target
	var counted []string
	for _, c := range t.Counts {
		counted = append(counted, c.Name)
	}
	switch {
	case m.Timed && t.Simulated() && p.config.Function != "":
		return fmt.Errorf("on %s, --function goes only with %s", t.Name, strings.Join(counted, " and "))
	case m.Counted && spec.Threads > 0:
		return fmt.Errorf("%s are counted for one thread, so they do not go with --threads", m.Name)
	case m.Unit == "": // the user's own
		return nil
	case t.Runner != nil && (m.Counted || m.OfResilience() || m.Timed && !m.Metered && !t.IsHost()):
		return fmt.Errorf("%s is not among the figures of %s", m.Name, p.target)
	case m.OfResilience() && !t.IsHost():
		return fmt.Errorf("%s: faults are injected only on the host", m.Name)
	case m.Metered && p.config.Function != "":
		return fmt.Errorf("%s is that of whole runs, so it does not go with --function", m.Name)
	case t.Simulated() && t.Runner == nil && m.Timed:
		return fmt.Errorf("%s would be that of the simulator, not of %s; it counts %s", m.Name, t.Name, strings.Join(counted, " and "))
	case m.Counted && t.IsHost() && !slices.ContainsFunc(t.Counts, m.Is):
		return fmt.Errorf("%s need hardware counters, which this kernel does not give, or which --emulate or --function has ruled out; instructions do not", m.Name)
	case m.Counted && t.GPU:
		return fmt.Errorf("%s are not counted on a GPU; have the host program print its kernel's time, and name that with --metric", m.Name)
	case m.Counted && !slices.ContainsFunc(t.Counts, m.Is):
		return fmt.Errorf("%s are not counted on %s: its simulator counts only %s. A real board can count them: see --target FILE.star", m.Name, t.Name, strings.Join(counted, " and "))
	case m.Is(metric.Registers) && !t.GPU:
		return errors.New("registers are those of a GPU's kernels, so they need --target nvptx")
	case t.GPU && (m.Is(metric.RAM) || m.Is(metric.Stack) || m.Is(metric.Code) || p.config.Function != ""):
		return errors.New("ram, stack, code and --function do not go with --target nvptx")
	case m.Is(metric.Stack) && (spec.IsProject() || toolchain.ByFlags(p.compiler)):
		return errors.New("stack needs a flag of clang's on each compile, so it is only for files that you list")
	}
	return nil
}
