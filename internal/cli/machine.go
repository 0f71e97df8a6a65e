package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/toolchain"
)

// machineFlags say where a program runs, and what measures it there.
type machineFlags struct {
	target string
}

func (m *machineFlags) register(cmd *cobra.Command, c *eval.Config) {
	f, spec := cmd.Flags(), &c.Program.Target
	f.StringVar(&m.target, "target", platform.Host, "the `name` of the machine that runs the program: "+strings.Join(platform.Names(), ", ")+", or FILE.star")
	f.StringVar(&spec.LinkerScript, "linker-script", "", "for a microcontroller, your own linker script `file`")
	f.StringArrayVar(&spec.Startup, "startup", nil, "for a microcontroller, a `file` of your own start-up code (repeatable)")
}

// completeMachine finds the target, and the metrics that it and the user add.
func (p *programFlags) completeMachine() (err error) {
	spec, w := &p.config.Program, &p.config.Workloads
	if w.Figures, err = metric.ParseFigures(p.figures); err != nil {
		return err
	}
	p.metrics = metric.Printed(w.Figures)
	t := &spec.Target
	if t.Target, err = platform.Find(p.target); err != nil {
		return err
	}
	switch {
	case !t.IsHost() && toolchain.IsGCC(p.compiler) && !spec.IsProject():
		return errors.New("--target builds with clang; for GCC, give your own build with --build")
	case (t.LinkerScript != "" || len(t.Startup) > 0) && (!t.Bare || spec.IsProject()):
		return errors.New("--linker-script and --startup are for listed files on a microcontroller; choose one with --target")
	case t.GPU && (len(spec.Files) != 1 || len(spec.Harness) > 0 || spec.IsProject()):
		return errors.New("--target nvptx takes one file of kernels, and no --harness; the --run workload is the host program that loads {program}")
	}
	p.config.NoRun = p.config.NoRun || t.GPU && len(w.Runs) == 0
	return nil
}

func (p *programFlags) usualObjective() metric.Metric {
	switch t := p.config.Program.Target; {
	case p.config.NoRun:
		return metric.Size
	case t.GPU && len(p.metrics) > 0:
		return p.metrics[0]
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
	case m.OfResilience() && !t.IsHost():
		return fmt.Errorf("%s: faults are injected only on the host", m.Name)
	case t.Simulated() && m.Timed && m.Unit != "":
		return fmt.Errorf("%s would be that of the simulator, not of %s; it counts %s", m.Name, t.Name, strings.Join(counted, " and "))
	case m.Counted && t.IsHost() && !slices.ContainsFunc(t.Counts, m.Is):
		return fmt.Errorf("%s needs hardware counters, and this kernel gives none; instructions are counted without them", m.Name)
	case m.Counted && t.GPU:
		return fmt.Errorf("%s are not counted on a GPU; have the host program print its kernel's time, and name that with --metric", m.Name)
	case m.Counted && !slices.ContainsFunc(t.Counts, m.Is):
		return fmt.Errorf("%s are not counted on %s: its simulator counts only %s. A real board can count them: see --target FILE.star", m.Name, t.Name, strings.Join(counted, " and "))
	case m.Is(metric.Registers) && !t.GPU:
		return errors.New("registers are those of a GPU's kernels, so they need --target nvptx")
	case t.GPU && (m.Is(metric.RAM) || m.Is(metric.Stack) || m.Is(metric.Code) || p.config.Function != ""):
		return errors.New("ram, stack, code and --function do not go with --target nvptx")
	case m.Is(metric.Stack) && (spec.IsProject() || toolchain.IsGCC(p.compiler)):
		return errors.New("stack needs a flag of clang's on each compile, so it is only for files that you list")
	}
	return nil
}
