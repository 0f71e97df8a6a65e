package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/explain"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/toolchain"
)

type explainFlags struct {
	function, failure, llvm string
	budget                  time.Duration
	permutations, jobs      int
	json                    bool

	given  string // the folder, as the user wrote it
	folder *output.Folder
	status *status
}

func explainCommand() *cobra.Command {
	var x explainFlags
	cmd := &cobra.Command{
		Use:   "explain [flags] [DIR | DIR/failures/NAME.toml]",
		Short: "Show why a study's winner wins, or reduce a failed candidate to a bug report",
		Long: "Leave out each pass and option of the winner, shuffle its passes, and try each pass alone. The program is built and\n" +
			"run as the study in DIR did it. The findings are added to its " + study.ReportFile + ".",
		Example: "  passtune explain passtune-out\n  passtune explain passtune-out --function parse\n  passtune explain passtune-out --failure optimiser-crash-1",
		Args:    cobra.MaximumNArgs(1),
		RunE:    x.run,
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&x.function, "function", "", "only print the assembly of the function with this `name`, before and after")
	f.StringVar(&x.failure, "failure", "", "reduce this `candidate`: a name in DIR/failures, an evaluation's number, or a recipe file")
	f.Var((*duration)(&x.budget), "budget", "about the most `time` to take (default 11s, or more for a program that builds slowly)")
	f.IntVar(&x.permutations, "permutations", 20, "the `number` of random orders to try")
	f.StringVar(&x.llvm, "llvm", "", "the LLVM to use: a `version` or a path (default the study's)")
	f.IntVar(&x.jobs, "jobs", 0, "the `number` of cores to use (default all)")
	f.BoolVar(&x.json, "json", false, "print the result as JSON on standard output, and nothing else there")
	return cmd
}

func (x *explainFlags) run(cmd *cobra.Command, args []string) (err error) {
	x.given = append(args, defaultOut)[0]
	if within := filepath.Dir(x.given); filepath.Base(within) == study.FailuresFolder && x.failure == "" {
		x.given, x.failure = filepath.Dir(within), filepath.Base(x.given)
	}
	if x.function != "" && x.failure != "" || x.permutations < 0 || x.permutations > mostStudies {
		return fmt.Errorf("give at most one of --function and --failure, and --permutations from 0 to %d", mostStudies)
	}
	finished, err := study.ReadFinished(x.given)
	if err != nil {
		return failed(err)
	}
	candidate, err := x.candidate(finished)
	if err != nil {
		return failed(err)
	}
	if x.folder, err = study.OpenFolder(x.given); err != nil {
		return failed(err)
	}
	defer x.folder.Close()
	s, err := x.open(cmd, finished)
	if err != nil {
		return failed(err)
	}
	defer s.Eval.Close()
	switch ctx := cmd.Context(); {
	case x.failure != "":
		return failed(x.reduce(ctx, s, candidate))
	case x.function != "":
		return failed(x.assembly(ctx, s))
	default:
		return failed(x.winner(ctx, s))
	}
}

// candidate returns the recipe that --failure names, if any.
func (x *explainFlags) candidate(f study.Finished) (r recipe.Recipe, err error) {
	number, notNumber := strconv.Atoi(x.failure)
	kept := filepath.Join(x.given, study.FailuresFolder, strings.TrimSuffix(strings.TrimSuffix(x.failure, ".toml"), ".sh")+".toml")
	switch {
	case x.failure == "":
		return r, nil
	case exists(kept):
		return readRecipe(kept)
	case notNumber == nil:
		f.Recipe, err = f.Recorded(x.given, number)
		return f.Usable(x.given), err
	case exists(x.failure):
		return readRecipe(x.failure)
	}
	names, _ := filepath.Glob(filepath.Join(x.given, study.FailuresFolder, "*.toml"))
	for i, name := range names {
		names[i] = strings.TrimSuffix(filepath.Base(name), ".toml")
	}
	return r, fmt.Errorf("--failure %s is no file, and the study has kept no such failure (it has %s)", x.failure, strings.Join(append(names, "none")[:max(1, len(names))], ", "))
}

// open opens the study's program, in its folder.
func (x *explainFlags) open(cmd *cobra.Command, f study.Finished) (s explain.Subject, err error) {
	var more []string
	if x.llvm != "" {
		more = append(more, "--llvm="+anchored(x.llvm))
	}
	if x.jobs != 0 {
		more = append(more, fmt.Sprint("--jobs=", x.jobs))
	}
	p, err := recordedProgram(cmd, x.folder.Path, f, more...)
	if err == nil {
		err = os.Chdir(p.Dir)
	}
	var tc *toolchain.Toolchain
	if err == nil {
		tc, err = toolchain.Find(cmd.Context(), p.Config.LLVM)
	}
	if err != nil {
		return s, err
	}
	s = explain.Subject{Finished: f, Objective: p.Config.Objective, Winner: f.Usable(x.folder.Path)}
	p.Config.Eval.Judged = &s.Winner
	if s.Eval, err = eval.Open(cmd.Context(), tc, p.Config.Eval); err != nil {
		return s, err
	}
	if s.Winner, err = x.resolved(cmd.Context(), s, s.Winner); err != nil {
		s.Eval.Close()
		return s, err
	}
	x.status, s.Show = newState(5 * time.Second)
	return s, nil
}

func (x *explainFlags) resolved(ctx context.Context, s explain.Subject, r recipe.Recipe) (recipe.Recipe, error) {
	all, err := resolve(ctx, s.Eval.Toolchain, []subject{{place: "the recipe", recipe: r}})
	if err != nil {
		return r, err
	} else if s.Eval.IsProject() {
		return s.Eval.Aged(ctx, all[0])
	}
	return all[0], nil
}

func (x *explainFlags) winner(ctx context.Context, s explain.Subject) error {
	r, err := explain.Winner(ctx, s, x.budget, x.permutations)
	if x.status.close(); err != nil {
		return err
	}
	text, err := output.JSON(r)
	if err == nil {
		err = x.folder.Write(output.File{Name: explain.ResultFile, Data: text})
	}
	if err != nil {
		return err
	}
	if writeReport(x.folder.Path); x.json {
		return printIndented(r)
	}
	var out strings.Builder
	some := func(heading string, effects []explain.Effect, most int) {
		telling := report.Telling(effects)
		report.Effects(heading, s.Objective.Name, telling[:min(len(telling), most)]).Print(&out, false)
		if len(telling) > most {
			fmt.Fprintf(&out, "%d more have smaller effects. ", len(telling)-most)
		}
		fmt.Fprintf(&out, "%s\n\n", report.Rest(effects))
	}
	fmt.Fprintf(&out, "%s\n\n", report.Verdict(&s.Result))
	some("left out", r.Parts, 15)
	fmt.Fprintf(&out, "%s\n\n", report.Shuffled(r))
	if len(r.Passes) > 0 {
		some("alone, against no pass", r.Passes, 5)
	}
	if a := r.Assembly; a != nil {
		listings := report.Listings(a, s.Baseline)
		fmt.Fprintf(&out, "Assembly of %s: %s; %s. --function NAME prints any.\n", eval.Readable(a.Function), listings[0].Heading, listings[1].Heading)
	}
	printNotes(&out, r.Notes)
	_, err = fmt.Printf("%sWrote %s/{%s,%s}\n", &out, filepath.Clean(x.given), explain.ResultFile, study.ReportFile)
	return err
}

func (x *explainFlags) assembly(ctx context.Context, s explain.Subject) error {
	a, err := explain.Function(ctx, s, x.function)
	if x.status.close(); err != nil {
		return err
	} else if x.json {
		return printIndented(a)
	}
	listings := report.Listings(a, s.Baseline)
	table := &report.Table{Head: []string{listings[0].Heading, listings[1].Heading}}
	for i := range max(len(a.Baseline), len(a.Tuned)) {
		line := func(lines []string) string {
			return append(slices.Clip(lines[min(i, len(lines)):min(i+1, len(lines))]), "")[0]
		}
		table.Rows = append(table.Rows, []string{fmt.Sprintf("%.60s", line(a.Baseline)), line(a.Tuned)})
	}
	table.Print(os.Stdout, true)
	return nil
}

func (x *explainFlags) reduce(ctx context.Context, s explain.Subject, r recipe.Recipe) error {
	r, err := x.resolved(ctx, s, r)
	var d *explain.Reduction
	if err == nil {
		d, err = explain.Reduce(ctx, s, r)
	}
	if x.status.close(); err != nil {
		return err
	}
	name := filepath.Join(study.FailuresFolder, study.FolderName(strings.TrimSuffix(filepath.Base(x.failure), filepath.Ext(x.failure)))+"-reduced")
	files, err := d.Files(ctx, s.Eval, x.folder.Path, name)
	if err = errors.Join(err, x.folder.Write(files...)); err != nil {
		return err
	} else if x.json {
		return printIndented(d)
	}
	where := "no single function"
	if len(d.Functions) > 0 {
		where = abridge(d.Functions)
	}
	fmt.Printf("%s: %s\n\nReduced from %d passes and options to %d, in %s:\n  %s\n", d.Class, d.Detail, d.Before, len(d.Passes)+len(d.Options), where, strings.Join(slices.Concat(d.Passes, d.Options), " "))
	if d.Command != "" {
		fmt.Printf("This %s:\n  %s\n", map[bool]string{true: "fails with stock LLVM", false: "shows what is done to the code"}[d.InLLVM], d.Command)
	}
	var names []string
	for _, f := range files {
		if f.Data != nil {
			names = append(names, filepath.Base(f.Name))
		}
	}
	_, err = fmt.Printf("Wrote %s/{%s}\n", filepath.Join(x.given, name), strings.Join(names, ","))
	return err
}
