package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/study"
)

// printResult writes the table of levels and the verdict.
func printResult(to io.Writer, c study.Config, r *study.Result) error {
	var out strings.Builder
	report.Builds(r).Print(&out, false)
	const shownFiles = 8
	gains := report.Files(r)
	gains.Rows = gains.Rows[:min(len(gains.Rows), shownFiles)]
	for _, table := range []*report.Table{report.Workloads(r), gains} {
		if len(table.Rows) > 0 {
			out.WriteString("\n")
			table.Print(&out, true)
		}
	}
	fmt.Fprintf(&out, "\n%s\n%s%s%s\n", report.Verdict(r), report.PatchVerdict(r), report.HotSpots(r), report.Work(r))
	notes := r.Notes
	if unchecked := r.Coverage.Unchecked; len(unchecked) > 0 && r.Best.Validated && c.Eval.Program.Target.Opaque() {
		notes = append(notes, "passtune cannot see which functions run on this target, so all got only standard passes and options")
	} else if len(unchecked) > 0 && r.Best.Validated {
		notes = append(notes, fmt.Sprintf("no workload checks %d of %d functions, so they got only standard passes and options: %s",
			len(unchecked), r.Coverage.Functions, abridge(unchecked)))
	}
	printNotes(&out, notes)
	files := []string{build.ProgramFile, build.ObjectFile, study.RecipeFile, study.ScriptFile, study.ResultFile, study.ReportFile}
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
