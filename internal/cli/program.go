package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/textfile"
	"github.com/passtune/passtune/internal/toolchain"
)

// programFlags describe a program, in the same way for every command.
type programFlags struct {
	config    eval.Config
	faults    eval.Faults
	llvm      string
	objective string
	figures   []string
	metrics   []metric.Metric // beside the built-in ones
	machineFlags
	compiler string
	seed     uint64
	json     bool

	invocation study.Invocation
	recorded   bool // the flags are a study's, so the configuration file is not read
}

func (p *programFlags) register(cmd *cobra.Command) {
	f, w, spec := cmd.Flags(), &p.config.Workloads, &p.config.Program
	f.SortFlags = false
	f.StringVar(&p.objective, "objective", "time", "the `metric` to minimise: size, time, instructions, cycles, energy, sdc, vulnerability, tnvac, and others; max:NAME maximises, and a list gives a Pareto front")
	f.StringArrayVar(&spec.Harness, "harness", nil, "a `file` that is linked in but neither tuned nor counted (repeatable)")
	f.StringVar(&spec.Build, "build", "", "in place of files: the shell `command` of your own build, which passtune watches")
	f.StringVar(&spec.Executable, "program", "", "the `path` of the executable that the build makes")
	f.StringArrayVar(&spec.Include, "include", nil, "of a build's files, tune only those at this `path` or pattern (repeatable)")
	f.StringArrayVar(&spec.Exclude, "exclude", nil, "leave the files at this `path` or pattern as the build makes them (repeatable)")
	f.StringArrayVar(&w.Runs, "run", nil, "a workload: a shell `command` with {program} for the candidate (repeatable; default {program})")
	f.StringArrayVar(&w.Inputs, "input", nil, "a `path` that workloads read and that --run does not name (repeatable)")
	f.StringArrayVar(&w.Outputs, "output", nil, "a `file` that a workload writes as part of its result (repeatable)")
	f.StringArrayVar(&w.Holdouts, "holdout", nil, "a workload `command` that only finalists see (repeatable)")
	f.StringArrayVar(&w.Screens, "screen", nil, "a quick workload `command` that rejects wrong candidates first (repeatable)")
	f.Float64Var(&w.Tolerance, "tolerance", 0, "numbers in the output may differ by this `share` of their size")
	f.Float64Var(&w.AbsTolerance, "abs-tolerance", 0, "numbers in the output may differ by this `amount`")
	f.StringArrayVar(&w.Ignore, "ignore", nil, "lines that match this `regexp` are not compared (repeatable)")
	f.StringVar(&w.Check, "check", "", "your own judge: a `command` that compares the folders {expected} and {actual}")
	f.IntVar(&w.ExitStatus, "exit-status", 0, "the exit `status` of a good run")
	f.StringArrayVar(&p.figures, "metric", nil, "`NAME=REGEXP`: a figure that the workload prints becomes a metric; or FILE.star, a script that measures the code (repeatable)")
	w.Timeout = 2 * time.Minute
	f.Var((*duration)(&w.Timeout), "timeout", "the longest `time` that a workload may take at -O2")
	f.StringVar(&p.config.Function, "function", "", "tune and time only the function with this `name`, and what it calls")
	f.BoolVar(&p.config.NoRun, "no-run", false, "for code that cannot run here: only what is read off the code, such as size, and not validated")
	f.IntVar(&p.faults.Count, "faults", 0, "the `number` of faults behind each reported SDC rate (default: as the budget allows)")
	f.StringVar((*string)(&p.faults.Effect), "effect", string(fault.Flip), "`what` a fault does to its bits: flip, stuck-at-0 or stuck-at-1")
	f.IntVar(&p.faults.Bits, "bits", 1, "the `number` of bits in one result that a fault strikes")
	f.StringSliceVar(&p.faults.Kinds, "kind", nil, "inject only into these `instructions`, such as load,fadd; or integer, float, compare, cast, address, call, vector")
	f.StringArrayVar(&p.faults.Only, "only-function", nil, "inject only into the function with this `name`, also where it is inlined (repeatable)")
	f.StringArrayVar(&p.faults.Skip, "skip-function", nil, "inject nothing into the function with this `name` (repeatable)")
	f.BoolVar(&p.faults.Plain, "plain", false, "give each fault a fresh process, even where forking would do")
	p.machineFlags.register(cmd, &p.config)
	f.StringVar(&p.compiler, "compiler", "clang", "clang, or the `name` of a GCC, such as gcc or arm-none-eabi-gcc, whose flags are then searched; or FILE.star")
	registerLLVM(cmd, &p.llvm)
	f.IntVar(&p.config.Jobs, "jobs", runtime.GOMAXPROCS(0), "the `number` of cores to use")
	f.Uint64Var(&p.seed, "seed", 1, "the `number` that random choices start from")
	f.BoolVar(&p.json, "json", false, "print the result as JSON on standard output, and nothing else there")
}

func registerLLVM(cmd *cobra.Command, choice *string) {
	cmd.Flags().StringVar(choice, "llvm", os.Getenv("PASSTUNE_LLVM"), "the LLVM to use: a `version` or a path; without it $PASSTUNE_LLVM, or the newest found")
}

// maxJobs is far above any machine's cores; each job is two processes.
const maxJobs = 1024

func checkJobs(jobs int) error {
	if jobs < 1 || jobs > maxJobs {
		return fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	}
	return nil
}

// A billion faults leave a rate 0.003% in doubt.
const defaultFaults, maxFaults = 1000, 1_000_000_000

// complete adds the configuration file and the arguments, checks it all, and
// returns the objectives.
func (p *programFlags) complete(cmd *cobra.Command, args []string) (_ []metric.Objective, err error) {
	spec := &p.config.Program
	var file arguments
	if !p.recorded {
		if file, err = applyConfig(cmd); err != nil {
			return nil, err
		}
	}
	if spec.Files, spec.Flags = splitAtDash(cmd, args); spec.Flags == nil {
		spec.Flags = file.flags
	}
	if len(spec.Files) == 0 {
		spec.Files = file.files
	}
	p.invocation = study.Invocation{Flags: programLine(cmd), Files: spec.Files, Clang: spec.Flags}
	p.config.Line = withArguments(slices.DeleteFunc(slices.Clone(p.invocation.Flags), func(flag string) bool { return strings.HasPrefix(flag, "--no-profile") }), spec.Files, spec.Flags)
	w := &p.config.Workloads
	switch {
	case len(spec.Files) == 0 && spec.Build == "":
		return nil, fmt.Errorf("name the C, C++, .ll or .bc files, here or as files = [...] in %s; or give your build with --build", configFile)
	case p.compiler != "clang" && !toolchain.ByFlags(p.compiler):
		return nil, fmt.Errorf("--compiler %s: use clang, a GCC such as gcc, or FILE.star; --llvm chooses among clangs", p.compiler)
	case checkJobs(p.config.Jobs) != nil:
		return nil, checkJobs(p.config.Jobs)
	case cmd.Flags().Changed("faults") && (p.faults.Count < 1 || p.faults.Count > maxFaults):
		return nil, fmt.Errorf("--faults must be from 1 to %d", maxFaults)
	case p.config.NoRun && len(w.Runs)+len(w.Screens)+len(w.Holdouts) > 0:
		return nil, errors.New("--no-run runs nothing, so it does not go with --run, --screen or --holdout")
	}
	if toolchain.ByFlags(p.compiler) {
		p.llvm = p.compiler
	}
	if err := completeProject(spec); err != nil {
		return nil, err
	}
	if err := p.completeMachine(cmd.Context()); err != nil {
		return nil, err
	}
	p.faults.Seed = p.seed
	for i, kind := range p.faults.Kinds {
		p.faults.Kinds[i] = strings.ToLower(strings.TrimSpace(kind))
	}
	spec.Harness = slices.DeleteFunc(spec.Harness, func(path string) bool { return path == "" })
	if err := errors.Join(spec.Validate(), w.Validate(), p.faults.Validate()); err != nil {
		return nil, err
	}
	if !cmd.Flags().Changed("objective") {
		p.objective = p.usualObjective().Name
	}
	objectives, err := metric.ParseObjectives(p.objective, p.metrics)
	if err != nil {
		return nil, err
	}
	for _, o := range objectives {
		if err := p.measurable(o.Metric); err != nil {
			return nil, err
		}
	}
	return objectives, nil
}

// completeProject reads a compile_commands.json, and checks that the ways to describe a program are not mixed.
func completeProject(spec *program.Spec) (err error) {
	spec.Record = &project.Record{} // for all of a command's studies, since only the first finds the build out of date
	if len(spec.Files) == 1 && project.IsDatabase(spec.Files[0]) && spec.Build == "" {
		if spec.Database, err = textfile.Read(spec.Files[0], maxPipelinesBytes); err == nil && strings.TrimSpace(spec.Database) == "" {
			err = fmt.Errorf("%s is empty", spec.Files[0])
		}
		return failed(err)
	}
	switch {
	case spec.Build != "" && len(spec.Files)+len(spec.Harness)+len(spec.Flags) > 0:
		return errors.New("--build takes the files and flags from the build, so give none; choose among its files with --include and --exclude")
	case spec.Build != "" && spec.Executable == "":
		return errors.New("--build needs --program PATH, the executable that it makes")
	case spec.Build == "" && (spec.Executable != "" || len(spec.Include)+len(spec.Exclude) > 0):
		return errors.New("--program, --include and --exclude go with --build or a compile_commands.json")
	}
	return nil
}

func (p *programFlags) measurable(m metric.Metric) error {
	if toolchain.ByFlags(p.compiler) && (m.OfResilience() || p.config.Function != "") {
		return errors.New("faults, tnvac and --function work on LLVM's IR, so they do not go with --compiler gcc or a script")
	}
	if p.config.NoRun && !m.Static {
		return fmt.Errorf("%s cannot be measured with --no-run; only what is read off the code, such as size, can", m.Name)
	}
	if runs := max(1, len(p.config.Workloads.Runs)); m.Workload > runs {
		return fmt.Errorf("%s: there is no --run number %d, only %d", m.Name, m.Workload, runs)
	}
	return p.offered(m)
}

// completeFor does what depends on the metrics of the goals that are pursued.
func (p *programFlags) completeFor(ctx context.Context, goals ...metric.Goal) error {
	for _, goal := range goals {
		if p.config.Function != "" && !goal.Noisy() && !slices.ContainsFunc(goal.Metrics(), func(m metric.Metric) bool { return m.Counted }) {
			return errors.New("--function is for time, counts and faults; size and tnvac are always those of all the tuned code")
		}
		for _, m := range goal.Metrics() {
			if !slices.ContainsFunc(p.config.Metrics, m.Is) {
				p.config.Metrics = append(p.config.Metrics, m)
			}
			if err := p.connect(ctx, m); err != nil {
				return err
			}
		}
		if goal.OfResilience() {
			p.config.Faults = &p.faults
		}
	}
	return nil
}

// duration is a flag for a positive time. A bare number is seconds.
type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	value, err := time.ParseDuration(text)
	if err != nil {
		value, err = time.ParseDuration(text + "s")
	}
	if err != nil || value <= 0 {
		return errors.New("write a time above zero, such as 90s, 10m or 1h30m")
	}
	*d = duration(value)
	return nil
}

// splitAtDash returns the arguments before --, and those after it. The latter are nil only if there is no --.
func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], append([]string{}, args[dash:]...)
	}
	return args, nil
}
