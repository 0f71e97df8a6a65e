package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/meter"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/toolchain"
)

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
