package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

// Parcel describes a program to a worker, which has its files.
type Parcel struct {
	Line []string // as in Config
	// What the command has made of that:
	Metrics                    []metric.Metric
	Faults                     *Faults
	NoRun, OnlyHot             bool
	Harness, Screens, Holdouts []string
	Inputs                     []string // of the workloads, sorted
	Plan                       *project.Plan
	Record                     *project.Record
	Portion                    *Portion
	Profiles                   Profiles
	Engine, Slack              int

	Version string // of the compiler
	Marks   marks
}

// marks are what must be the same on a worker, for its results to count.
type marks struct{ Compiler, CPU, Code, Workloads string }

// post gives the cluster the program, once, and returns its name there.
func (e *Evaluator) post(ctx context.Context) (_ string, err error) {
	e.posting.Lock()
	defer e.posting.Unlock()
	if e.posted != "" {
		return e.posted, nil
	}
	c, whole := e.config, cmp.Or(e.parent, e)
	p := Parcel{
		Line: c.Line, Metrics: c.Metrics, Faults: c.Faults, NoRun: c.NoRun, OnlyHot: c.OnlyHot, Harness: c.Program.Harness,
		Screens: c.Workloads.Screens, Holdouts: c.Workloads.Holdouts,
		Portion: e.portion, Profiles: e.profiles, Engine: e.builder.Verdict(), Version: e.Toolchain.Version,
	}
	if p.Record = (&project.Record{Epoch: e.Program.Epoch}); c.Program.Record != nil {
		p.Record.Hot = c.Program.Record.Hot
	}
	if c.Program.Build != "" {
		p.Plan = e.Program.Plan.Portable()
	}
	if e.workloads != nil {
		p.Slack, p.Inputs = e.workloads.Slack(), slices.Sorted(slices.Values(e.workloads.Inputs()))
	}
	if p.Marks, err = machineMarks(e.Toolchain, c.Program, c.Metrics); err == nil {
		p.Marks.Code, p.Marks.Workloads, err = whole.programMarks(ctx)
	}
	if err == nil && whole.files == nil {
		whole.files, err = whole.listFiles(ctx)
	}
	if err != nil {
		return "", err
	}
	description, err := json.Marshal(p)
	if err == nil {
		e.posted, err = c.Cluster.Post(ctx, e.Program.Dir, whole.files, description)
	}
	return e.posted, err
}

var cpuModel = regexp.MustCompile(`(?m)^(?:model name|CPU part)\s*: *(.*)$`)

func machineMarks(tc *toolchain.Toolchain, spec program.Spec, metrics []metric.Metric) (m marks, err error) {
	if slices.ContainsFunc(metrics, func(m metric.Metric) bool { return m.Timed }) {
		text, _ := os.ReadFile("/proc/cpuinfo")
		if model := cpuModel.FindSubmatch(text); model != nil {
			m.CPU = string(model[1])
		}
		if spec.Threaded() {
			m.CPU += fmt.Sprintf(" with %d cores", runtime.NumCPU())
		}
	}
	m.Compiler, err = tc.Build()
	return m, err
}

func (e *Evaluator) programMarks(ctx context.Context) (code, workloads string, err error) {
	if e.workloads != nil {
		workloads = e.workloads.Key().String()
	}
	if b := e.reference; b != nil {
		return fmt.Sprint(b.Object.Key(), b.Values[metric.Size.Name]), workloads, nil
	}
	r, _ := recipe.Standard(referenceLevel)
	object, err := e.builder.Stock(ctx, r, nil, build.Probes{})
	return object.Key().String(), workloads, err
}
