package cli

import (
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/study"
)

// change returns by how much value differs from base, in per cent.
func change(value, base float64) string {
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

// printResult writes the table of levels and the verdict.
func printResult(to io.Writer, c study.Config, r *study.Result) error {
	var out strings.Builder
	printBuilds(&out, c, r)
	printWorkloads(&out, c, r)
	printFiles(&out, r)
	fmt.Fprintf(&out, "\n%s\n%s%s%s\n", verdict(c, r)+causes(c, r), patchVerdict(c, r), hotSpots(r), work(r))
	notes := r.Notes
	if unchecked := r.Coverage.Unchecked; len(unchecked) > 0 && r.Best.Validated && c.Eval.Program.Target.Opaque() {
		notes = append(notes, "passtune cannot see which functions run on this target, so all got only standard passes and options")
	} else if len(unchecked) > 0 && r.Best.Validated {
		notes = append(notes, fmt.Sprintf("no workload checks %d of %d functions, so they got only standard passes and options: %s",
			len(unchecked), r.Coverage.Functions, abridge(unchecked)))
	}
	printNotes(&out, notes)
	files := []string{build.ProgramFile, build.ObjectFile, study.RecipeFile, study.ScriptFile, study.ResultFile}
	if r.Project != nil {
		files = slices.Replace(files, 1, 2, r.Project.Libraries...)
	}
	if !r.Best.Validated && c.Eval.Program.Build == "" && !c.Eval.Program.Target.GPU {
		files = files[1:]
	}
	if r.Best.Profile != "" {
		files = append(files, r.Best.Profile)
	}
	if r.Patch != nil {
		files = append(files, r.Patch.File)
	}
	if len(c.Others) > 0 {
		files = append(files, study.FrontFolder+"/")
	}
	fmt.Fprintf(&out, "Wrote %s/{%s}\n", filepath.Clean(c.Out), strings.Join(files, ","))
	if r.Project != nil {
		fmt.Fprintf(&out, "To apply the recipe, clean your build and run:\n  %s\n", r.Project.Apply)
	}
	_, err := io.WriteString(to, out.String())
	return err
}

func validation(validated bool) string {
	if validated {
		return "passes every workload"
	}
	return "NOT validated"
}

// printFiles writes the table of a project's files that gained most, if there is one.
func printFiles(to io.Writer, r *study.Result) {
	const shown = 8
	if r.Project == nil || len(r.Project.Files) == 0 {
		return
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nfile\t-%s\ttuned\tchange\n", r.Baseline)
	for _, f := range r.Project.Files[:min(shown, len(r.Project.Files))] {
		name := f.Names[0]
		if len(f.Names) > 1 {
			name += fmt.Sprintf(" and %d more", len(f.Names)-1)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, metric.Size.Format(f.Baseline), metric.Size.Format(f.Tuned), change(f.Tuned, f.Baseline))
	}
	_ = table.Flush() // into memory
}

func verdict(c study.Config, r *study.Result) string {
	checked := validation(r.Best.Validated)
	best := "the best standard build"
	if len(c.Limits) > 0 {
		best += " for the limits"
	}
	if len(c.Others) > 0 {
		tuned := slices.DeleteFunc(slices.Clone(r.Front), func(p study.Point) bool { return p.Standard != "" })
		return fmt.Sprintf("The front has %s, %d of them tuned. Each is surely better than each other on some objective, and %s.\n"+
			"Their recipes are in %s/; %s and %s are those of the first.",
			count(len(r.Front), "build", "builds"), len(tuned), checked, study.FrontFolder, build.ProgramFile, study.RecipeFile)
	}
	if !r.Best.Improved {
		return fmt.Sprintf("No gain: -%s, %s, is the result; %s.", r.Baseline, best, checked)
	}
	name := c.Objective.Name
	gain := changeWithin(r.Best.Metrics[name], r.Baselines[r.Baseline][name], r.Best.Interval)
	if r.Function != "" && (name == metric.Time.Name || c.Objective.Counted) {
		name += " in " + r.Function
	}
	return fmt.Sprintf("Tuned %s: %s against -%s, %s; %s.", name, gain, r.Baseline, best, checked)
}

// causes splits a gain in vulnerability into its two factors.
func causes(c study.Config, r *study.Result) string {
	if !r.Best.Improved || len(c.Others) > 0 || c.Objective.Name != metric.Vulnerability.Name {
		return ""
	}
	of := func(m metric.Metric) string { return change(r.Best.Metrics[m.Name], r.Baselines[r.Baseline][m.Name]) }
	return fmt.Sprintf("\nThat is %s in time and %s in the SDC rate, on %d fresh faults.", of(metric.Time), of(metric.SDC), r.Faults["best"].Injected)
}

func changeWithin(value, base float64, interval *[2]float64) string {
	if interval == nil {
		return change(value, base)
	}
	return fmt.Sprintf("%s (95%% interval %s to %s)", change(value, base), change(interval[0], 1), change(interval[1], 1))
}

// printWorkloads writes the table of the winner on each workload, if there is one.
func printWorkloads(to io.Writer, c study.Config, r *study.Result) {
	if len(r.Workloads) == 0 {
		return
	}
	m := metric.Time
	if r.Workloads[0].Metric == c.Objective.Name {
		m = c.Objective.Metric
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nworkload\t-%s\ttuned\tchange\n", r.Baseline)
	for _, w := range r.Workloads {
		kind, gain := "run", changeWithin(w.Tuned, w.Baseline, w.Interval)
		if w.Holdout {
			kind = "hold-out"
		}
		if w.Baseline == 0 && r.Function != "" {
			gain = "it does not call " + r.Function
		} else if w.Interval == nil && w.Baseline > 0 {
			gain += " (from one run)"
		}
		fmt.Fprintf(table, "%s %d: %.40s\t%s\t%s\t%s\n", kind, w.Number, strings.Join(strings.Fields(w.Command), " "), m.Format(w.Baseline), m.Format(w.Tuned), gain)
	}
	_ = table.Flush() // into memory
}

func patchVerdict(c study.Config, r *study.Result) string {
	p, name := r.Patch, c.Objective.Name
	if p == nil {
		return ""
	}
	doubt := ""
	if !p.Improved {
		doubt = ", which is no confirmed gain"
	}
	return fmt.Sprintf("Pragmas alone (%s, built as -%s): %s%s.\n", p.File, p.Build, changeWithin(p.Metrics[name], r.Baselines[r.Baseline][name], p.Interval), doubt)
}

// hotSpots names the hottest inner loops or, without any, functions.
func hotSpots(r *study.Result) string {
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

func work(r *study.Result) string {
	s := r.Search
	var text strings.Builder
	text.WriteString(fmt.Sprintf("Tried %s (%s", count(s.Evaluations, "candidate", "candidates"), count(s.DistinctPrograms, "distinct program", "distinct programs")))
	for _, class := range slices.Sorted(maps.Keys(s.Failures)) {
		text.WriteString(fmt.Sprintf(", %d %s", s.Failures[class], class))
	}
	if s.Resumed > 0 {
		text.WriteString(fmt.Sprintf(", %d resumed", s.Resumed))
	}
	compiler, content := recipe.Recipe{LLVM: r.LLVM, GCC: r.GCC, Compiler: r.Compiler}.TunedWith(), count(r.Best.Passes, "pass", "passes")+" and "+count(r.Best.Options, "option", "options")
	if r.GCC != "" {
		content = count(r.Best.Options, "flag", "flags")
	}
	text.WriteString(fmt.Sprintf(") in %.0f s on %s, seed %d.", s.Seconds, compiler, r.Seed))
	if r.Best.Improved {
		text.WriteString("\nThe recipe has " + content)
		if s.CleaningCut {
			text.WriteString("; a longer search may shorten it")
		}
		text.WriteString(".")
	}
	if t := (recipe.Threading{Threads: r.Best.Threads, Schedule: r.Best.Schedule}).String(); t != "" {
		text.WriteString("\nThe program has " + t + " built in, as its default.")
	}
	return text.String()
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

func abridge(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), 4)] {
		shown = append(shown, eval.Readable(name))
	}
	if len(shown) == len(names) {
		return strings.Join(shown, ", ")
	}
	return fmt.Sprintf("%s and %d more (see %s)", strings.Join(shown, ", "), len(names)-len(shown), study.ResultFile)
}

func printNotes(to io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintf(to, "Note: %s.\n", note)
	}
}
