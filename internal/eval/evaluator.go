// Package eval turns jobs into results: it builds a recipe, links it, checks it
// on the workloads and measures it. Every command goes through it. It never
// chooses what to try, and writes nothing outside its scratch folder.
package eval

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/toolchain"
	"github.com/passtune/passtune/internal/workload"
)

// referenceLevel is the standard build whose behaviour is taken as right. In a project, that
// is the user's own, and on a chip that it does not fit, a smaller one.
const referenceLevel = "O2"

// Config describes a program and how to run it.
type Config struct {
	Program   program.Spec
	Workloads workload.Spec
	NoRun     bool
	Metrics   []metric.Metric  // all that will be asked for
	Scripts   []*plugin.Script // that give metrics
	Function  string           // the only one to tune and to time, if set
	Faults    *Faults          // set if resilience is to be measured
	Compared  bool             // Baselines will be called
	Judged    *recipe.Recipe   // in a project, leave alone the files that its study did
	OnlyHot   bool             // in a project, leave alone the files that take no time
	Jobs      int
	Exclude   string   // a folder that is never an input
	Cluster   Cluster  // if set, it does the shared jobs
	Line      []string // the arguments from which a worker makes this Config
}

// Evaluator builds and measures one program.
type Evaluator struct {
	Toolchain *toolchain.Toolchain
	Program   *program.Program

	config        Config
	scratch       *proc.Scratch
	builder       *build.Builder
	host          *target.Host  // nil without runs
	workloads     *workload.Set // likewise
	reference     *Build
	referenceName string
	early         map[string]*Build // standard builds that were compiled beside the reference, and not linked
	whole         bool              // the tuned code is the whole program
	key           memo.Key
	baselines     map[string]*Build
	checks        *memo.Cache[struct{}] // objects that pass the workloads
	tnvacs        *memo.Cache[float64]  // by optimised IR
	samplers      *memo.Cache[string]
	counts        *memo.Cache[metric.Values] // by object
	weights       *memo.Cache[weight]        // by object
	scales        []target.Scale             // set if it is the evaluator of a portion

	focus []string // the symbols of Config.Function
	timer string   // the object that times them, if they are timed

	model     fault.Model // with symbols
	injector  string      // its runtime's object
	forecast  *fault.Forecast
	campaigns atomic.Uint64
	dearest   time.Duration // the most that a fault in a raced build has cost

	// From one heat to the next.
	noise         race.Heat
	heats         int
	rival         *entrant
	rivalIdentity string
	series        uint64
	known         *memo.Cache[Result] // in the series, by object

	// For a cluster.
	guest               bool       // it is a worker's
	parent              *Evaluator // of a portion
	portion             *Portion
	profiles            Profiles
	extra               []string // more files that recipes name
	files               []string // that workers need
	posting, standingIn sync.Mutex
	posted              string
	struck              *fault.Subject // on a worker
	struckIdentity      string

	noting sync.Mutex
	notes  []string
}

// ServeHelper does a helper's job if this process was started as one, and
// reports whether it was. main must call it first.
func ServeHelper() bool { return build.ServeWorker() || project.ServeObserver() || proc.ServeSandbox() }

// Open loads the program and, unless nothing is to be run, takes the reference
// results of its workloads. The caller must Close the evaluator.
func Open(ctx context.Context, tc *toolchain.Toolchain, config Config) (_ *Evaluator, err error) {
	e := &Evaluator{
		Toolchain: tc, config: config, referenceName: referenceLevel, baselines: map[string]*Build{}, weights: newWeights(),
		checks: memo.New[struct{}](8<<20, nil), tnvacs: memo.New[float64](8<<20, nil), samplers: memo.New[string](1, nil),
		counts: memo.New[metric.Values](8<<20, nil), profiles: Profiles{},
	}
	if e.scratch, err = proc.NewScratch(); err != nil {
		return nil, err
	}
	if config.Program.Target.Counted = len(e.counted()) > 0; e.wants(metric.Stack) {
		config.Program.Flags = append(slices.Clip(config.Program.Flags), target.StackFlag)
	}
	if e.Program, err = program.Open(ctx, tc, config.Program, e.scratch); err != nil {
		e.scratch.Close()
		return nil, err
	}
	e.builder = build.New(tc, e.Program, e.scratch, config.Jobs, build.DefaultLimits)
	if e.IsProject() {
		err = e.openProject(ctx)
	} else if e.Program.Platform.GPU && config.NoRun {
		err = e.buildReference(ctx)
	}
	if err == nil && e.wants(metric.Stack) {
		err = e.checkFrames(ctx)
	}
	if err == nil && !config.NoRun {
		err = e.calibrate(ctx)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close ends the helper processes and removes the scratch folder, unless those are another evaluator's.
func (e *Evaluator) Close() {
	if e.builder.Close(); e.scales != nil {
		if e.host != nil {
			e.host.Close()
		}
		return
	}
	if e.workloads != nil {
		e.workloads.Close()
	}
	e.scratch.Close()
}

// Notes returns what the user should know about how far results can be trusted.
func (e *Evaluator) Notes() []string {
	if e.workloads == nil {
		return append([]string{"nothing was run (--no-run), so the result is not validated"}, slices.Concat(e.Program.Notes, e.notes)...)
	}
	return slices.Concat(e.workloads.Notes(), e.Program.Notes, e.notes)
}

func (e *Evaluator) note(text string) {
	e.noting.Lock()
	defer e.noting.Unlock()
	if !slices.Contains(e.notes, text) {
		e.notes = append(e.notes, text)
	}
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// modules returns the IR of each source at a level, as read gives it.
func (e *Evaluator) modules(ctx context.Context, level string, read func(context.Context, program.Source, string) (ir.Module, error)) ([]ir.Module, error) {
	modules := make([]ir.Module, len(e.Program.Sources))
	return modules, parallel.For(ctx, e.config.Jobs, len(modules), func(ctx context.Context, i int) (err error) {
		modules[i], err = read(ctx, e.Program.Sources[i], level)
		return err
	})
}

func (e *Evaluator) calibrate(ctx context.Context) (err error) {
	spec := e.config.Workloads
	spec.WallTime = e.Program.Threaded
	if p := e.Program.Platform; p.Simulated() || p.Runner != nil {
		spec.Launch = e.launcher(false)
	}
	if e.Program.Platform.GPU {
		spec.Devices = slices.Concat(spec.Devices, platform.GPUFiles)
	}
	if e.workloads, err = workload.NewSet(spec, e.Program.Dir, e.config.Exclude, e.scratch, e.config.Jobs); err != nil {
		return err
	}
	if !e.IsProject() {
		err = e.buildReference(ctx)
	}
	if err == nil && e.config.Function != "" {
		e.focus, err = e.symbols(ctx, "--function", e.config.Function)
	}
	if err == nil {
		err = e.workloads.Calibrate(ctx, e.reference.Program)
	}
	if err != nil {
		return err
	}
	e.reference.checked, e.key = true, e.workloads.Key()
	if e.config.Faults != nil {
		err = e.prepareFaults(ctx)
	} else if e.IsProject() && e.config.OnlyHot && len(e.focus) == 0 {
		err = e.keepHot(ctx)
	}
	if err == nil && len(e.focus) > 0 {
		e.key, err = e.key.With(e.focus...), e.startTimer(ctx)
	}
	if err == nil && len(e.counted()) > 0 {
		err = e.checkCounts(ctx)
	}
	return err
}

// Build is a recipe's product, on disk in the scratch folder.
type Build struct {
	Recipe  recipe.Recipe
	Object  target.Object
	Program string // "" if nothing is linked
	Values  metric.Values
	Took    time.Duration // to build
	// Stopped says that its run was cut short, so its time is only a lower bound.
	Stopped bool
	Struck  *fault.Tally // the faults of its last race

	dir     string
	checked bool     // it has passed every workload
	flags   []string // more for clang
	entrant *entrant
}

// newBuild writes an object to a new folder and links it.
func (e *Evaluator) newBuild(ctx context.Context, r recipe.Recipe, object target.Object) (*Build, error) {
	dir, err := e.scratch.Sub("bin")
	if err != nil {
		return nil, err
	}
	b := e.buildIn(dir, r, object)
	if err = e.link(ctx, b, false); err != nil {
		b.Remove()
		return nil, err
	}
	return b, nil
}

// link makes a build's program, and settles its size.
func (e *Evaluator) link(ctx context.Context, b *Build, counting bool) error {
	if e.host != nil {
		code, err := e.host.Place(b.dir, b.Object)
		if err == nil {
			err = e.host.Link(ctx, b.Program, target.Inputs{Code: code, Counting: counting})
		}
		if err != nil {
			return err
		}
	}
	return e.weighBuild(ctx, b)
}

func (e *Evaluator) buildIn(dir string, r recipe.Recipe, object target.Object) *Build {
	b := &Build{Recipe: r, Object: object, dir: dir, Values: metric.Values{}}
	if e.host != nil {
		b.Program = filepath.Join(dir, build.ProgramFile)
	}
	return b
}

// Remove deletes the build's files.
func (b *Build) Remove() {
	if _ = os.RemoveAll(b.dir); b.entrant != nil {
		b.entrant.remove()
	}
}
