// Package study runs one tuning: baselines, search, finalists, delivery. It owns
// the budget and the output folder, and builds and runs nothing itself.
package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/store"
	"github.com/passtune/passtune/internal/toolchain"
	"github.com/passtune/passtune/internal/workload"
)

// Searching is the phase in which candidates are tried.
const Searching = "searching"

// Progress is a study's state, for showing.
type Progress struct {
	Phase       string
	Files       []string  // of a project, that it is about
	Warning     string    // what the user may not want to wait for
	Evaluations int       // in all
	Fresh       int       // since Searching
	Searching   time.Time // when this command began to search
	Deadline    time.Time // zero without a budget
	Objective   metric.Objective
	Baseline    string
	Base, Best  float64 // values of the objective
}

// setup is what the strategy starts from. It is recorded, so that a resumed study
// replays even if timings or flags have changed.
type setup struct {
	Window int `json:"window"`
	standards
	Profiles eval.Profiles `json:"profiles,omitempty"`
	Hot      *hot.Map      `json:"hot,omitempty"`
	Description
}

type study struct {
	Config
	show      func(Progress)
	progress  Progress
	began     time.Time // moved back by the time that earlier commands spent
	folder    *folder
	eval      *eval.Evaluator
	record    *store.Study
	id        string // its key
	setup     setup
	pace      eval.Pace
	goal      metric.Goal // of the search
	shown     metric.Goal // with all else that the result shows
	baselines map[string]*eval.Build
	measured  standards // as this command found them
	standing  map[string]standing
	latest    map[string]race.Lane  // of each baseline that this command has raced
	doubts    map[string][2]float64 // likewise, of a noisy objective
	samples   []hot.Sample          // of the baseline, if this command took any
	sampling  time.Duration         // how long that took
	baseline  string
	coverage  eval.Coverage
	search    search.Setup
	seeds     []recipe.Recipe // for the search, as they were found
	files     []Files         // the portions that have gained
	ledger    ledger
	notes     []string
	exhausted bool // the strategy has nothing more to ask
	hasty     bool // it has time only for what the knowledge advises
	isLeg     bool // it is one of a study's searches, and delivers nothing

	delivered      metric.Score  // of what the folder holds
	nextCheckpoint time.Time     // not before this
	finalistTime   time.Duration // what it takes to rebuild and check one
}

func newStudy(config Config, show func(Progress)) *study {
	return &study{Config: config, show: show, began: time.Now(), delivered: metric.Worst, latest: map[string]race.Lane{}, doubts: map[string][2]float64{}}
}

// Tune runs a study to its end and writes the output folder. If ctx ends first,
// the folder holds the best so far and the error is the context's.
func Tune(ctx context.Context, config Config, show func(Progress)) (result *Result, err error) {
	s := newStudy(config, show)
	tc, err := toolchain.Find(ctx, config.LLVM)
	if err != nil {
		return nil, err
	}
	if s.folder, err = openFolder(config.Out); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil && s.delivered == metric.Worst && s.folder.Has(ResultFile) {
			err = fmt.Errorf("%w\nThe files in %s are from an earlier command.", err, config.Out)
		}
		err = errors.Join(err, s.folder.close())
	}()

	s.phase(config.firstPhase())
	if seen := s.Eval.Program.Record; len(seen.Commands) == 0 {
		*seen = *ReadBuild(s.folder.Path)
	}
	config.Eval.Program, config.Eval.OnlyHot = s.Eval.Program, !slices.ContainsFunc(s.Shown().Metrics(), func(m metric.Metric) bool { return m.Static })
	go func() { _, _ = tc.Catalogue(ctx) }() // on the cores that one build leaves idle
	config.Eval.Exclude, config.Eval.Compared = cmp.Or(config.Eval.Exclude, s.folder.Path), true
	if s.eval, err = eval.Open(ctx, tc, config.Eval); err == nil {
		defer s.eval.Close()
	}
	if err = errors.Join(err, s.folder.keepBuild(config.Eval.Program.Record)); err == nil {
		err = s.prepare(ctx)
	}
	if err != nil {
		return nil, err
	}
	if s.pace == eval.Minimal {
		return s.withoutSearch(ctx)
	}
	if s.byFiles() {
		return s.tuneFiles(ctx)
	} else if len(s.Others) > 0 {
		result, err = s.tuneFront(ctx)
	} else if s.hasty {
		result, err = s.followAdvice(ctx)
	} else if err = s.explore(ctx); err == nil {
		result, err = s.conclude(ctx)
	}
	if ctx.Err() != nil {
		last, cancel := s.lastChance(ctx)
		defer cancel()
		return nil, errors.Join(ctx.Err(), s.checkpoint(last))
	}
	return result, err
}

// lastChance returns the context in which an interrupted study saves its best so far.
func (s *study) lastChance(ctx context.Context) (context.Context, context.CancelFunc) {
	s.phase("saving the best so far")
	return context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second+2*s.finalistTime)
}

// withoutSearch delivers the baseline, unless a larger budget has done better.
func (s *study) withoutSearch(ctx context.Context) (*Result, error) {
	if earlier := s.confirmed(); earlier != nil {
		earlier.Notes = append(earlier.Notes, "this budget allows no search, so the folder keeps the result of an earlier command")
		return earlier, nil
	}
	return s.deliver(ctx, winner{Build: s.baselines[s.baseline]}, true)
}

func (s *study) phase(name string) {
	s.progress.Phase = name
	s.report()
}

func (s *study) report() {
	if s.Budget > 0 {
		s.progress.Deadline = s.began.Add(s.Budget)
	}
	s.progress.Evaluations = s.ledger.Evaluations
	s.show(s.progress)
}

// prepare does all that comes before the first candidate.
func (s *study) prepare(ctx context.Context) (err error) {
	s.goal = metric.Goal{Objective: s.Objective, Limits: s.Limits}
	for _, l := range s.Until {
		s.goal.Also = append(s.goal.Also, l.Metric)
	}
	s.shown, s.pace = s.Shown(), s.choosePace()
	s.phase("building the standard levels")
	if s.baselines, err = s.eval.Baselines(ctx, s.shown, s.pace); err != nil {
		return err
	}
	if s.id, err = s.key(ctx); err != nil {
		return err
	}
	if s.pace == eval.Minimal {
		return cmp.Or(s.eval.Repeats(ctx), s.bind(s.standards()))
	}
	// That check waits for the clock's next second, so it comes after the other work.
	defer func() {
		if err != nil && s.record == nil && ctx.Err() == nil {
			err = cmp.Or(s.eval.Repeats(ctx), err)
		}
	}()
	s.setup = setup{Window: s.Window}
	resumed, err := s.folder.store.Setup(s.id, &s.setup)
	if err != nil {
		return err
	}
	if err := s.addProfiled(ctx, resumed); err != nil {
		return err
	}
	if err := s.rankBaselines(ctx); err != nil {
		return err
	}
	if s.measured = s.standards(); !resumed {
		s.setup.standards = s.measured
		if !s.folder.wasEmpty {
			s.notes = append(s.notes, "the program, the workloads or the settings have changed, so this is a new study; the earlier ones stay in "+RecordFile)
		}
	}
	if resumed && s.shown.Noisy() && s.confirmed() != nil {
		s.delivered = metric.Unbeatable // only another race may replace it
	}
	s.seeds = s.startFor(s.eval.Program.Sources[0].Name)
	return s.open(ctx, resumed)
}

// open readies the search that s.setup describes, and its record.
func (s *study) open(ctx context.Context, resumed bool) error {
	s.Window = s.setup.Window
	if err := s.bind(s.setup.standards); err != nil {
		return err
	}
	s.finalistTime = 2*s.baselines[s.baseline].Took + s.eval.SampleTime(workload.Measured) + s.eval.SampleTime(workload.Holdout)

	s.phase("preparing the search")
	start := s.baselines[s.baseline].Recipe
	if s.isLeg || !s.byFiles() {
		if err := s.prepareSearch(ctx, resumed); err != nil {
			return err
		}
		start = s.search.Starts[0]
	}
	if !s.isLeg {
		if err := s.eval.Repeats(ctx); err != nil {
			return err
		}
	}
	first, err := start.MarshalText()
	if err == nil {
		s.record, err = s.folder.store.Study(s.id, s.setup, first)
	}
	if err != nil {
		return err
	}
	s.search.Rollouts = s.rollouts(ctx)
	return s.enumerate(ctx)
}
