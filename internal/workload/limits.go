package workload

import (
	"time"

	"github.com/passtune/passtune/internal/proc"
)

// referenceLimits bound runs of standard builds, whose needs are not known yet.
func (s *Set) referenceLimits() proc.Usage {
	return proc.Usage{
		Wall: s.spec.Timeout, Memory: 16 << 30, Output: 256 << 20, Processes: 1024,
		Disk: 4<<30 + s.inputs.bytes + 4096*int64(len(s.inputs.entries)),
	}
}

// Tighten sets the limits for candidates, from the most that any standard build
// has needed. A candidate may be slower by a factor of slower.
func (s *Set) Tighten(slower int) {
	s.peaks.Lock()
	defer s.peaks.Unlock()
	s.slack = 1
	for _, w := range s.Workloads {
		for time.Duration(s.slack)*max(w.took, time.Millisecond) < time.Duration(slower)*w.peak.Wall {
			s.slack *= 4
		}
		w.limits = proc.Usage{
			Wall:      time.Duration(slower)*w.peak.Wall + 2*time.Second,
			Memory:    4*w.peak.Memory + 512<<20,
			Output:    4*w.peak.Output + 1<<20,
			Disk:      2*w.peak.Disk + 256<<20,
			Processes: 4*w.peak.Processes + 64,
		}
	}
}

// Slack returns the factor with which Tighten gives at least the present time limits where only the reference has
// run, or 0 if there has been no Tighten. It is coarse, so that it seldom differs between two commands.
func (s *Set) Slack() int { return s.slack }
