package study

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/workload"
)

// advice returns the notes on what limits a result, each with the way out.
func (s *study) advice(r *Result) (notes []string) {
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	for _, w := range r.Workloads {
		if w.Slower && w.Holdout {
			add("the hold-out %q got SLOWER; add a --run like it, so that the search sees such input", w.Command)
		} else if w.Slower {
			bound := "<=1.02x"
			if w.Tuned < w.Baseline {
				bound = ">=0.98x"
			}
			add("the workload %q got SLOWER; to rule that out, add --limit '%s.%d%s'", w.Command, w.Metric, w.Number, bound)
		}
	}
	const tooShort, tooLittle = 5 * time.Millisecond, 0.5
	if took, timed := r.Baselines[r.Baseline][metric.Time.Name]; timed && r.Function == "" && s.Eval.Function == "" {
		if took < tooShort.Seconds() {
			add("the workloads take under 5 ms, much of which is the start of a process; give them more work, or time one function with --function")
		} else if r.Hot != nil && r.Hot.Share < tooLittle {
			add("only %.0f%% of the time is in tuned code that the workloads check, and no recipe changes the rest; --function times one function alone", 100*r.Hot.Share)
		}
	}
	if code := metric.Code.Name; s.Objective.Is(metric.Size) && r.Units[code] == metric.Code.Unit && r.Best.Metrics[code] > r.Baselines[r.Baseline][code] {
		add("the image is smaller but program.o is not, since the linker drops the functions that nothing calls; if your firmware calls those, tune with --objective code")
	}
	const fewFaults = 500
	if f, ok := r.Faults["best"]; ok && f.Injected < fewFaults && s.Eval.Faults.Count == 0 && s.faultsTime() > s.portion(rankingFaultsShare) {
		add("the last race had time for only %d faults on each build, so only a large gain can be confirmed; give a larger --budget or a shorter workload", f.Injected)
	}
	if names := s.passedOver(r); len(names) > 0 && r.Complete {
		add("these seem better than -%s, but too few runs or faults showed that, or that they keep to the limits: -%s", r.Baseline, strings.Join(names, ", -"))
	}
	if len(r.Stopped) > 0 {
		add("to save time, standard builds that fell far behind were stopped, and their output was not compared: -%s", strings.Join(r.Stopped, ", -"))
	}
	if len(s.Until) > 0 && s.ledger.Evaluations == 0 && s.done() {
		add("-%s already meets --until, so nothing was searched", r.Baseline)
	}
	switch {
	case s.pace == eval.Minimal:
		add("%s", s.tooLong())
	case s.exhausted:
		add("the strategy came to its end, or to no new sequence, before the budget did")
	case (r.Search.Evaluations == 0 || s.hasty) && r.Complete && !s.done():
		add("the budget left no time to search; try --budget %s", (3*(time.Since(s.began)+s.confirmationTime())).Truncate(10*time.Second)+10*time.Second)
	}
	return notes
}

// passedOver returns the standard builds that would be the baseline, but for their noise.
func (s *study) passedOver(r *Result) []string {
	return slices.DeleteFunc(s.goal.Rank(r.Baselines), func(name string) bool {
		return !s.goal.Score(r.Baselines[name]).Better(s.goal.Score(r.Baselines[r.Baseline]))
	})
}

// tooLong explains the Minimal pace.
func (s *study) tooLong() string {
	run := s.eval.SampleTime(workload.Measured)
	return fmt.Sprintf("the workloads take %s, so the budget allows no search, and only one run each of -O2 and -O3 chooses between those. "+
		"Give --budget %s, or search on a shorter --run and keep this one as a --holdout",
		run.Round(100*time.Millisecond), (unhurriedRuns*run).Truncate(time.Minute)+time.Minute)
}
