package workload

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
)

// Timing says how to measure a program.
type Timing struct {
	Role   Role
	Within time.Duration // if set, a program that needs longer is stopped
	// Clock, if set, reads the time from the trace that a run leaves.
	Clock func(trace []byte) time.Duration
}

// Wall names the seconds over which energy was measured.
const Wall = ".wall"

// ErrSlow says that a program was stopped for Timing.Within.
var ErrSlow = errors.New("it was stopped as too slow")

// Time checks program on the workloads that have a role. It returns their time and
// figures, each alone and summed, and how long the runs took. Nothing else should
// be running.
func (s *Set) Time(ctx context.Context, program string, t Timing) (values metric.Values, took time.Duration, err error) {
	s.soloist.Lock()
	defer s.soloist.Unlock()
	s.solo.timed, values = true, metric.Values{}
	defer func() { s.solo.timed = false }()
	for i, w := range s.Of(t.Role) {
		var allowance time.Duration
		if t.Within > 0 {
			allowance = max(t.Within-took, time.Millisecond)
		}
		got, err := s.runSteadily(ctx, w, program, allowance)
		if took += got.Used.Wall; got.TimedOut && allowance > 0 && allowance < w.limits.Wall {
			return nil, took, ErrSlow
		} else if err != nil {
			return nil, took, err
		}
		if got.figures[metric.Time.Name] = w.timeOf(got).Seconds(); t.Clock != nil {
			got.figures[metric.Time.Name] = t.Clock(got.trace).Seconds()
		}
		if maps.Copy(got.report, got.Counts); s.spec.Meter != nil {
			got.report[metric.Energy.Name], got.report[Wall] = got.joules, got.Used.Wall.Seconds()
		}
		maps.Copy(got.report, got.figures)
		for name, value := range got.report {
			values[name] += value
			values[metric.Metric{Name: name}.Of(i+1).Name] = value
		}
	}
	return values, took, nil
}

func (w *Workload) timeOf(r result) time.Duration {
	if w.wallTime {
		return r.Used.Wall
	}
	return r.CPU
}

// ReferenceTime returns the time of the measured workloads when they were calibrated.
func (s *Set) ReferenceTime() (total time.Duration) {
	for _, w := range s.Of(Measured) {
		total += w.time
	}
	return total
}

// pinning says whether a workload can be kept to one core.
type pinning int

const (
	untried pinning = iota
	pinned
	unpinned // its result depends on the number of cores that it sees
)

// runSteadily keeps a single-threaded workload on the core of the runs before it.
// Cores differ in speed, in a virtual machine by several times the noise on one.
func (s *Set) runSteadily(ctx context.Context, w *Workload, program string, allowance time.Duration) (result, error) {
	if s.solo.allowance = allowance; w.wallTime || w.pinning == unpinned {
		return s.run(ctx, s.solo, w, program)
	}
	s.solo.core = s.core
	got, err := s.run(ctx, s.solo, w, program)
	if got.Used.Wall > got.CPU*5/4+2*time.Millisecond { // something else wants this core
		s.core++
	}
	if err == nil {
		w.pinning = pinned
	} else if w.pinning == untried && failure.Of(err) != nil && !got.TimedOut {
		if got, err = s.run(ctx, s.solo, w, program); err == nil {
			w.pinning = unpinned
		}
	}
	return got, err
}

// TraceFolder returns where a timed or traced program may leave files.
func (s *Set) TraceFolder() string { return s.solo.temp() }

// TracePath returns the file in it that is a run's trace.
func (s *Set) TracePath() string { return filepath.Join(s.TraceFolder(), "trace") }

// Trace runs a program on a workload without judging it, and calls visit while
// what it left is still there. trace is nil if there is none.
func (s *Set) Trace(ctx context.Context, program string, w *Workload, visit func(trace []byte) error) error {
	s.soloist.Lock()
	defer s.soloist.Unlock()
	if w.pinning == pinned {
		s.solo.core = s.core
	}
	got, err := s.execute(ctx, s.solo, w, program)
	if s.solo.core = proc.AnyCore; err != nil {
		return err
	}
	return visit(got.trace)
}

// Waits reports whether a measured workload has threads, or mostly waits.
func (s *Set) Waits() bool {
	for _, w := range s.Of(Measured) {
		if w.wallTime {
			return true
		}
	}
	return false
}
