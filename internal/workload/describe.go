package workload

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
)

// Checks reports whether the workload's result shows what the program computed,
// and not merely that it ended.
func (s *Set) Checks(w *Workload) bool { return !w.blind && !s.silent(w) }

func (s *Set) silent(w *Workload) bool {
	for range s.judged(w.expected.Stdout) {
		return false
	}
	return !slices.ContainsFunc(w.expected.files, func(file []byte) bool { return len(file) > 0 })
}

// Notes returns what the user should know about the workloads' strength.
func (s *Set) Notes() []string {
	var notes []string
	if !proc.Confines() {
		notes = append(notes, "this kernel lacks Landlock (Linux 5.19 or later), so candidates are not kept from writing outside their scratch folder")
	}
	for _, w := range s.Workloads {
		if w.blind {
			notes = append(notes, fmt.Sprintf("the workload %q passes even when the program fails, so it checks nothing", w.Command))
		} else if s.silent(w) {
			notes = append(notes, fmt.Sprintf("the workload %q prints nothing that is compared, so only its exit status is checked; print results, or name files with --output", w.Command))
		}
		if len(w.strays) > 0 {
			notes = append(notes, fmt.Sprintf("the workload %q writes files that are not checked (%.200s); name those that matter with --output",
				w.Command, strings.Join(w.strays, ", ")))
		}
	}
	return notes
}

// Key hashes the workloads, their rules, their inputs and their results.
func (s *Set) Key() memo.Key {
	spec := s.spec
	key := s.inputs.hash.With(spec.Runs...).With(spec.Screens...).With(spec.Holdouts...).With(spec.Outputs...).With(spec.Ignore...)
	for _, figure := range spec.Figures {
		key = key.With(figure.Name, figure.Pattern.String())
	}
	// Results show a change in inputs that nobody named, where they are meant to repeat.
	if spec.Check == "" && spec.Tolerance == 0 && spec.AbsTolerance == 0 {
		for _, w := range s.Workloads {
			for _, output := range append([][]byte{w.expected.Stdout}, w.expected.files...) {
				for _, line := range s.judged(output) {
					key = key.With(line)
				}
			}
		}
	}
	return key.With(spec.Check, fmt.Sprint(spec.Tolerance, spec.AbsTolerance, spec.ExitStatus))
}

// Duration returns how long the workloads with a role took on the reference, with
// their judging.
func (s *Set) Duration(role Role) (total time.Duration) {
	for _, w := range s.Of(role) {
		total += w.took
	}
	return total
}

// Inputs returns the absolute paths of the files and folders that the workloads are known to need.
func (s *Set) Inputs() []string { return slices.Concat(s.inputs.order, s.inputs.inPlace) }
