package study

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
)

// Result is result.json.
type Result struct {
	Format     int                      `json:"format"`
	Complete   bool                     `json:"complete"`        // false: the best so far of a study that has not ended
	Study      string                   `json:"study,omitempty"` // its key in the record
	LLVM       string                   `json:"llvm,omitempty"`
	GCC        string                   `json:"gcc,omitempty"`
	Compiler   string                   `json:"compiler,omitempty"` // one that a script drives
	Target     string                   `json:"target"`
	Seed       uint64                   `json:"seed"`
	Objective  string                   `json:"objective"`
	Objectives []string                 `json:"objectives"`
	Limits     []string                 `json:"limits"`
	Shown      []string                 `json:"metrics"` // those that were asked for, the objectives first
	Units      map[string]string        `json:"units"`
	Baselines  map[string]metric.Values `json:"baselines"`
	Baseline   string                   `json:"baseline"`
	Intervals  map[string][2]float64    `json:"intervals,omitempty"` // of raced baselines' objective over the best one's
	Best       Best                     `json:"best"`
	Front      []Point                  `json:"front"`
	Faults     map[string]Faults        `json:"faults,omitempty"` // by baseline, and for "best"
	Search     Search                   `json:"search"`
	Coverage   eval.Coverage            `json:"coverage"`
	Checks     *Checks                  `json:"checks,omitempty"`
	ByFunction *ByFunction              `json:"by_function,omitempty"`
	Stopped    []string                 `json:"stopped,omitempty"`  // baselines whose time is only a lower bound
	Function   string                   `json:"function,omitempty"` // what times are of, if not of whole runs
	Workloads  []Workload               `json:"workloads,omitempty"`
	Hot        *hot.Map                 `json:"hot,omitempty"`
	Patch      *Patch                   `json:"patch,omitempty"`
	Project    *Project                 `json:"project,omitempty"`
	Notes      []string                 `json:"notes"`
}

// Project is what a study of the user's own build adds.
type Project struct {
	Apply     string   `json:"apply"`     // the command that has the build use the recipe
	Libraries []string `json:"libraries"` // shared ones, beside the program
	Sources   int      `json:"sources"`   // that were open to tuning
	Files     []Files  `json:"files"`
}

// Files are some that share a unit of the recipe, with an estimate of the bytes that they add to the program.
type Files struct {
	Names    []string `json:"names"`
	Baseline float64  `json:"baseline"`
	Tuned    float64  `json:"tuned"`
}

func (s *study) project() *Project {
	plan, tc := s.eval.Program.Plan, s.eval.Toolchain
	if plan == nil {
		return nil
	}
	self, _ := os.Executable()
	launcher := []string{self, "cc", "--recipe", filepath.Join(s.folder.Path, RecipeFile)}
	return &Project{plan.ApplyCommand(launcher, tc.Compiler(), tc.CXX()), append([]string{}, plan.Libraries()...), len(s.eval.Program.Sources), append([]Files{}, s.files...)}
}

// Best is the delivered build.
type Best struct {
	Metrics   metric.Values `json:"metrics"`
	Improved  bool          `json:"improved"`
	Validated bool          `json:"validated"`
	Interval  *[2]float64   `json:"interval,omitempty"` // of the objective over the baseline's
	Passes    int           `json:"passes"`
	Options   int           `json:"options"`
	Profile   string        `json:"profile,omitempty"` // the file that the recipe needs
	Threads   int           `json:"threads,omitempty"`
	Schedule  string        `json:"schedule,omitempty"`
}

// Workload is the tuned build beside the baseline on one workload.
type Workload struct {
	Command  string      `json:"command"`
	Number   int         `json:"number"` // from 1, among the runs or among the hold-outs
	Holdout  bool        `json:"holdout"`
	Metric   string      `json:"metric"`
	Baseline float64     `json:"baseline"`
	Tuned    float64     `json:"tuned"`
	Interval *[2]float64 `json:"interval,omitempty"` // of tuned over baseline; none from one run
	Slower   bool        `json:"slower"`             // surely worse
}

// Patch is the recipe's loop hints as pragmas, measured as a build of their own.
type Patch struct {
	File     string        `json:"file"`
	Build    string        `json:"build"` // the standard build that the patched sources got
	Metrics  metric.Values `json:"metrics"`
	Interval *[2]float64   `json:"interval"` // of the objective over the baseline's
	Improved bool          `json:"improved"`
}

// Point is a build that no other beats on every objective.
type Point struct {
	Metrics  metric.Values `json:"metrics"`
	Recipe   string        `json:"recipe"`
	Standard string        `json:"standard,omitempty"` // its name, if it is a standard build
	Faults   *Faults       `json:"faults,omitempty"`
}

// Faults is how sure a build's figures of resilience are: their 95% intervals.
type Faults struct {
	Injected      int                   `json:"injected"`
	SDC           [2]float64            `json:"sdc"`
	Vulnerability [2]float64            `json:"vulnerability"`
	Outcomes      map[fault.Outcome]int `json:"outcomes,omitempty"`
	Lines         []campaign.Place      `json:"lines,omitempty"` // of the delivered build, those with the most SDCs
}

// faultsOf returns nil for a lane without any. values may have drifted since its race.
func faultsOf(lane race.Lane, values metric.Values) *Faults {
	if lane.Faults.Trials == 0 {
		return nil
	}
	judge, drift := race.Judge{Claims: 1}, values[metric.Time.Name]/lane.Means()[metric.Time.Name]
	sdc, v := judge.Range(lane, metric.SDC), judge.Range(lane, metric.Vulnerability)
	return &Faults{Injected: lane.Faults.Trials, SDC: [2]float64{max(0, sdc.Low), sdc.High}, Vulnerability: [2]float64{max(0, drift*v.Low), drift * v.High}}
}

// struck adds to a build's figures of resilience what else its last faults showed.
func struck(f *Faults, b *eval.Build, withLines bool) Faults {
	const mostLines = 20
	if tally := b.Struck; tally != nil {
		if f.Outcomes = tally.Outcomes; withLines {
			f.Lines = campaign.Places(tally.Lines)
			f.Lines = f.Lines[:min(len(f.Lines), mostLines)]
		}
	}
	return *f
}

// addResilience adds what follows from the builds' figures of resilience.
func (s *study) addResilience(r *Result, w winner) {
	unoptimised := r.Baselines[recipe.Levels[0]][metric.TNVAC.Name]
	r.Best.Metrics.AddReliabilityGain(unoptimised)
	for _, p := range r.Front {
		p.Metrics.AddReliabilityGain(unoptimised)
	}
	for name, values := range r.Baselines {
		if values.AddReliabilityGain(unoptimised); r.Complete {
			r.Faults[name] = struck(faultsOf(s.latest[name], values), s.baselines[name], false)
		}
	}
	if f := faultsOf(w.lane, w.Values); f != nil {
		r.Faults["best"] = struck(f, w.Build, true)
	} else if r.Complete {
		r.Faults["best"] = struck(new(r.Faults[r.Baseline]), s.baselines[r.Baseline], true)
	}
}

// Search counts the search's work, that of earlier commands included.
type Search struct {
	Evaluations      int                   `json:"evaluations"`
	Resumed          int                   `json:"resumed"` // evaluations that earlier commands made
	DistinctPrograms int                   `json:"distinct_programs"`
	Seconds          float64               `json:"seconds"`
	Failures         map[failure.Class]int `json:"failures"`
	CleaningCut      bool                  `json:"cleaning_cut"` // the budget ended before the recipe was at its shortest
}

func (s *study) result(w winner, complete bool) *Result {
	stamped := s.eval.Toolchain.Stamp(w.Recipe)
	r := &Result{
		Format: 1, Complete: complete, Study: s.id, LLVM: stamped.LLVM, GCC: stamped.GCC, Compiler: stamped.Compiler, Project: s.project(), Target: s.eval.Program.Machine.Triple,
		Seed: s.Seed, Objective: s.Objective.String(), Limits: []string{}, Units: map[string]string{},
		Baselines: s.standards().Baselines, Baseline: s.baseline,
		Best:   Best{Metrics: w.Values, Improved: w.improved, Validated: !s.Eval.NoRun, Interval: w.interval, Profile: w.Recipe.Profile},
		Front:  []Point{{Metrics: w.Values, Recipe: RecipeFile}},
		Search: s.ledger.Search, Coverage: s.coverage,
		Function: s.eval.Timed(), Workloads: w.workloads, Hot: s.setup.Hot,
		Intervals: s.intervals(), Checks: s.checks(), Notes: []string{},
	}
	r.Best.Threads, r.Best.Schedule = w.Recipe.Threading().Threads, w.Recipe.Threading().Schedule
	r.Best.Passes, r.Best.Options = w.Recipe.Count()
	r.Search.Seconds = time.Since(s.began).Round(time.Millisecond).Seconds()
	r.Coverage.Unchecked = append([]string{}, r.Coverage.Unchecked...)
	if r.Search.Failures == nil {
		r.Search.Failures = map[failure.Class]int{}
	}
	for _, o := range s.Objectives() {
		r.Objectives = append(r.Objectives, o.String())
	}
	if len(w.front) > 0 {
		r.Front = nil
	}
	for _, p := range w.front {
		r.Front = append(r.Front, p.Point)
	}
	if s.shown.Faulted() {
		r.Faults = map[string]Faults{}
		s.addResilience(r, w)
	}
	for _, m := range s.shown.Metrics() {
		r.Shown = append(r.Shown, m.Name)
	}
	for _, l := range s.Limits {
		r.Limits = append(r.Limits, l.Text)
	}
	for _, m := range append([]metric.Metric{metric.Size, metric.Code, metric.Registers}, s.shown.Metrics()...) {
		if _, measured := w.Values[m.Name]; measured || s.shown.Has(m) {
			r.Units[m.Name] = m.Unit
		}
	}
	for _, name := range eval.StandardNames() {
		if b := s.baselines[name]; b != nil && b.Stopped {
			r.Stopped = append(r.Stopped, name)
		}
	}
	for _, note := range slices.Concat(s.eval.Notes(), s.notes, s.advice(r)) {
		if !slices.Contains(r.Notes, note) { // legs repeat each other
			r.Notes = append(r.Notes, note)
		}
	}
	return r
}
