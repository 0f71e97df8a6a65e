// Package workload runs a program as the user's workloads say, each time in a
// fresh copy of their inputs, and judges what it does. It does not know how the
// program was built.
package workload

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/passtune/passtune/internal/meter"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
)

// Placeholder stands for the program in a workload's command.
const Placeholder = "{program}"

// Role says when a workload is run.
type Role int

// The roles, in the order in which a candidate meets them.
const (
	Screen   Role = iota // rejects wrong candidates quickly; never timed
	Measured             // checks and times every candidate
	Holdout              // only finalists see it
)

// Spec is the workloads as the user gives them.
type Spec struct {
	Runs, Screens, Holdouts []string
	Inputs, Outputs         []string
	Tolerance, AbsTolerance float64
	Ignore                  []string
	Check                   string
	ExitStatus              int
	Figures                 []metric.Figure
	Timeout                 time.Duration // of a run of the reference

	// What the target and the metrics call for.
	Launch    Launcher // nil: programs just start
	Exclusive bool     // one run at a time, as on a board
	Devices   []string // patterns of the files outside their folder that runs may write to
	Meter     *meter.Meter
	Events    map[string]proc.Event // counted in timed runs
	Only      []string              // if set, the sorted absolute paths outside which nothing is copied as an input
	WallTime  bool                  // builds may differ in their threads, so CPU time is never the time
}

// Validate finds what is wrong with the spec on its face.
func (spec Spec) Validate() error {
	for _, command := range slices.Concat(spec.Runs, spec.Screens, spec.Holdouts) {
		if !strings.Contains(command, Placeholder) {
			return fmt.Errorf("the workload %q never runs the candidate: write %s where the program's name goes", command, Placeholder)
		}
	}
	for _, pattern := range spec.Ignore {
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf("--ignore %q: %w", pattern, err)
		}
	}
	switch {
	case !(spec.Tolerance >= 0 && spec.AbsTolerance >= 0):
		return fmt.Errorf("a tolerance must be 0 or more")
	case spec.ExitStatus < 0 || spec.ExitStatus > 255:
		return fmt.Errorf("--exit-status %d: a status is from 0 to 255", spec.ExitStatus)
	case spec.Check != "" && !strings.Contains(spec.Check, "{actual}"):
		return fmt.Errorf("--check %q never looks at a run's result: give it the folders {expected} and {actual}", spec.Check)
	}
	return nil
}

// Workload is one way to run the program, and what counts as the right result.
type Workload struct {
	Command string
	Role    Role

	expected result
	limits   proc.Usage
	peak     proc.Usage    // of all its runs so far
	slowest  time.Duration // the most that a standard build may take
	took     time.Duration // to run and judge the reference
	time     time.Duration // the reference's
	blind    bool          // it gives the same result whatever the program does
	wallTime bool          // it has threads, or waits, so CPU time is not its time
	pinning  pinning
	prints   []string // the figures that it prints
	reports  []string // those that its launcher does
	strays   []string // files that it writes and that are not judged
}

// Set is a program's workloads, and the sandboxes to run them in.
type Set struct {
	Workloads []*Workload

	spec    Spec
	dir     string // the user's folder
	exclude string // passtune's own output
	ignore  []*regexp.Regexp
	outputs []string // absolute
	inputs  *snapshot
	scratch *proc.Scratch
	slots   chan *slot
	benches chan *Bench // nil for one that is not made yet
	solo    *slot       // for timed and traced runs
	soloist sync.Mutex
	core    proc.Core // that timed runs keep to
	ownTmp  bool      // a workload insists on writing in /tmp
	began   time.Time // when the last expected result was taken
	peaks   sync.Mutex
	slack   int
	board   sync.Mutex // for Spec.Exclusive
}

// NewSet copies the inputs of a valid spec, to run up to jobs workloads at once
// as if in dir. The folder exclude is never an input. The caller must Close it.
func NewSet(spec Spec, dir, exclude string, scratch *proc.Scratch, jobs int) (*Set, error) {
	s := &Set{spec: spec, dir: dir, exclude: exclude, scratch: scratch, slots: make(chan *slot, jobs), benches: make(chan *Bench, jobs), core: 1}
	if len(spec.Runs) == 0 {
		spec.Runs = []string{Placeholder}
	}
	commands := []string{spec.Check}
	for role, list := range [][]string{Screen: spec.Screens, Measured: spec.Runs, Holdout: spec.Holdouts} {
		for _, command := range list {
			s.Workloads = append(s.Workloads, &Workload{Command: command, Role: Role(role)})
		}
		commands = append(commands, list...)
	}
	for _, pattern := range spec.Ignore {
		s.ignore = append(s.ignore, regexp.MustCompile(pattern))
	}
	for _, output := range spec.Outputs {
		if filepath.IsAbs(output) {
			return nil, fmt.Errorf("--output %s: workloads can write only in their own copy of the current folder, so use a relative path", output)
		}
		s.outputs = append(s.outputs, filepath.Join(dir, output))
	}
	var err error
	if s.inputs, err = takeSnapshot(scratch, dir, exclude, spec, commands, s.outputs); err != nil {
		return nil, err
	}
	if err := os.WriteFile(s.starter(), []byte(starter), 0o700); err != nil {
		return nil, err
	}
	for range jobs {
		sl, err := s.newSlot()
		if err != nil {
			return nil, err
		}
		s.slots <- sl
		s.benches <- nil
	}
	s.solo, err = s.newSlot()
	return s, err
}

// Close ends the sandboxes. No run may be under way.
func (s *Set) Close() {
	for range cap(s.slots) {
		(<-s.slots).Close()
		if b := <-s.benches; b != nil {
			b.slot.Close()
			b.judge.Close()
		}
	}
	s.solo.Close()
}

// Run checks program on each workload that has one of the roles, and returns the
// first failure.
func (s *Set) Run(ctx context.Context, program string, roles ...Role) error {
	sl := <-s.slots
	defer func() { s.slots <- sl }()
	for _, w := range s.Workloads {
		if slices.Contains(roles, w.Role) {
			if _, err := s.run(ctx, sl, w, program); err != nil {
				return err
			}
		}
	}
	return nil
}

// run executes a workload and judges the result.
func (s *Set) run(ctx context.Context, sl *slot, w *Workload, program string) (result, error) {
	got, err := s.execute(ctx, sl, w, program)
	sl.core, sl.allowance = proc.AnyCore, 0 // the user's judge has its own needs
	if err == nil {
		err = s.judge(ctx, sl, w, got)
	}
	return got, err
}

// Of returns the workloads that have a role.
func (s *Set) Of(role Role) []*Workload {
	return slices.DeleteFunc(slices.Clone(s.Workloads), func(w *Workload) bool { return w.Role != role })
}
