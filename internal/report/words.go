package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/study"
)

// Change returns by how much value differs from base, in per cent.
func Change(value, base float64) string {
	switch {
	case value == base:
		return "0.0%"
	case base == 0:
		return "-"
	}
	share := (value - base) / math.Abs(base)
	if math.Abs(share) < 0.0005 {
		return "~0.0%"
	}
	return fmt.Sprintf("%+.1f%%", 100*share)
}

// ChangeWithin adds the interval of the ratio, if there is one.
func ChangeWithin(value, base float64, interval *[2]float64) string {
	if interval == nil {
		return Change(value, base)
	}
	return fmt.Sprintf("%s (95%% interval %s)", Change(value, base), between(interval))
}

func between(interval *[2]float64) string {
	if interval == nil {
		return ""
	}
	return Change(interval[0], 1) + " to " + Change(interval[1], 1)
}

// Percent returns a share as that.
func Percent(share float64) string { return metric.SDC.Format(share) }

// Count returns a number with its noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// Validation says whether a build was checked.
func Validation(validated bool) string {
	if validated {
		return "passes every workload"
	}
	return "NOT validated"
}

// SourceLine names a place that faults struck.
func SourceLine(file string, line int, function string) string {
	if line == 0 {
		return function
	}
	return fmt.Sprintf("%s:%d in %s", file, line, function)
}

func metricOf(r *study.Result, objective string) metric.Metric {
	name := metric.Named(objective).Name
	return metric.Recorded(name, r.Units[name])
}

// Verdict sums up a study.
func Verdict(r *study.Result) string {
	checked, best, m := Validation(r.Best.Validated), "the best standard build", metricOf(r, r.Objective)
	if len(r.Limits) > 0 {
		best += " for the limits"
	}
	switch {
	case !r.Complete && !r.Best.Improved:
		return fmt.Sprintf("The study has not ended, and has confirmed no gain over -%s, %s; its best so far %s.", r.Baseline, best, strings.Replace(checked, "NOT", "is NOT", 1))
	case len(r.Objectives) > 1:
		tuned := slices.DeleteFunc(slices.Clone(r.Front), func(p study.Point) bool { return p.Standard != "" })
		return fmt.Sprintf("The front has %s, %d of them tuned. Each is surely better than each other on some objective, and %s.\n"+
			"Their recipes are in %s/; %s and %s are those of the first.",
			Count(len(r.Front), "build", "builds"), len(tuned), checked, study.FrontFolder, build.ProgramFile, study.RecipeFile)
	case !r.Best.Improved:
		return fmt.Sprintf("No gain: -%s, %s, is the result; %s.", r.Baseline, best, checked)
	}
	of := func(m metric.Metric, interval *[2]float64) string {
		return ChangeWithin(r.Best.Metrics[m.Name], r.Baselines[r.Baseline][m.Name], interval)
	}
	name := m.Name
	if r.Function != "" && (name == metric.Time.Name || m.Counted) {
		name += " in " + r.Function
	}
	text := fmt.Sprintf("Tuned %s: %s against -%s, %s; %s.", name, of(m, r.Best.Interval), r.Baseline, best, checked)
	if m.Is(metric.Vulnerability) {
		text += fmt.Sprintf("\nThat is %s in time and %s in the SDC rate, on %d fresh faults.", of(metric.Time, nil), of(metric.SDC, nil), r.Faults["best"].Injected)
	}
	return text
}

// PatchVerdict is that of the pragmas, or "".
func PatchVerdict(r *study.Result) string {
	p, name := r.Patch, metricOf(r, r.Objective).Name
	if p == nil {
		return ""
	}
	doubt := ""
	if !p.Improved {
		doubt = ", which is no confirmed gain"
	}
	return fmt.Sprintf("Pragmas alone (%s, built as -%s): %s%s.\n", p.File, p.Build, ChangeWithin(p.Metrics[name], r.Baselines[r.Baseline][name], p.Interval), doubt)
}

// HotSpots names the hottest inner loops or, without any, functions; or nothing.
func HotSpots(r *study.Result) string {
	if r.Hot == nil {
		return ""
	}
	var spots []string
	whole := 1.0
	if r.Function != "" {
		whole = r.Hot.Share
	}
	for _, l := range r.Hot.Loops {
		if l.Height == 0 {
			spots = append(spots, fmt.Sprintf("%s:%d %.0f%%", eval.Readable(l.Name.Function), l.Name.Line, 100*l.Share/whole))
		}
	}
	kind := "loops"
	if len(spots) == 0 {
		kind = "functions"
		for _, f := range r.Hot.Functions {
			spots = append(spots, fmt.Sprintf("%s %.0f%%", eval.Readable(f.Name), 100*f.Share/whole))
		}
	}
	if len(spots) == 0 {
		return ""
	}
	return fmt.Sprintf("Hottest %s: %s.\n", kind, strings.Join(spots[:min(len(spots), 3)], ", "))
}

// Work sums up the search and the recipe.
func Work(r *study.Result) string {
	s := r.Search
	counts := []string{Count(s.DistinctPrograms, "distinct program", "distinct programs")}
	for _, class := range slices.Sorted(maps.Keys(s.Failures)) {
		counts = append(counts, fmt.Sprint(s.Failures[class], " ", class))
	}
	if s.Resumed > 0 {
		counts = append(counts, fmt.Sprint(s.Resumed, " resumed"))
	}
	compiler, content := recipe.Recipe{LLVM: r.LLVM, GCC: r.GCC, Compiler: r.Compiler}.TunedWith(), Count(r.Best.Passes, "pass", "passes")+" and "+Count(r.Best.Options, "option", "options")
	if r.GCC != "" {
		content = Count(r.Best.Options, "flag", "flags")
	}
	text := fmt.Sprintf("Tried %s (%s) in %.0f s on %s, seed %d.", Count(s.Evaluations, "candidate", "candidates"), strings.Join(counts, ", "), s.Seconds, compiler, r.Seed)
	if r.Best.Improved {
		text += "\nThe recipe has " + content
		if s.CleaningCut {
			text += "; a longer search may shorten it"
		}
		text += "."
	}
	if t := (recipe.Threading{Threads: r.Best.Threads, Schedule: r.Best.Schedule}).String(); t != "" {
		text += "\nThe program has " + t + " built in, as its default."
	}
	return text
}
