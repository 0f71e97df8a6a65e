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
