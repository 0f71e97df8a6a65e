package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/toolchain"
)

type verifyFlags struct {
	tuneFlags
	recipe string
}

func verifyCommand() *cobra.Command {
	var v verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [--recipe FILE] [flags] (FILE... | --build CMD --program PATH) [-- CLANG-FLAGS]",
		Short: "Fail if a recipe no longer passes the workloads, or no longer beats the best standard build",
		Long: "Build the program with a recipe as 'passtune cc' would today, run the workloads, and set it beside the standard\n" +
			"builds. Describe the program as for tune. The exit status is 1 if the recipe has aged too far.",
		Example: "  passtune verify --recipe recipe.toml --build 'make clean all' --program app --run '{program} input'",
		RunE:    v.run,
	}
	cmd.Flags().StringVar(&v.recipe, "recipe", "", "the recipe `file` (default: that in --out)")
	v.registerStudy(cmd)
	f := cmd.Flags()
	for _, name := range []string{"until", "evaluations", "scope", "space", "pool", "max-length", "start", "window"} { // they may stand in the file, for tune
		f.Lookup(name).Hidden = true
	}
	f.Lookup("objective").Usage, f.Lookup("objective").DefValue = "the `metric` on which the recipe must win (default: the one that it was tuned for)", ""
	f.Lookup("budget").Usage = "about the most `time` for timed runs (default 60s)"
	f.Lookup("out").Usage = "the `folder` of the study, if it is at hand; it knows a build that is up to date"
	return cmd
}

func (v *verifyFlags) run(cmd *cobra.Command, args []string) error {
	if _, err := applyConfig(cmd); err != nil {
		return err
	}
	path := cmp.Or(v.recipe, filepath.Join(v.study.Out, study.RecipeFile))
	r, err := readRecipe(path)
	if err != nil {
		return failed(err)
	}
	if !cmd.Flags().Changed("objective") && r.Objective != "" {
		_ = cmd.Flags().Set("objective", r.Objective) // any text will do
	}
	if r.GCC != "" && !cmd.Flags().Changed("compiler") {
		v.compiler = "gcc"
	}
	v.study.Start, v.study.Budget = "", cmp.Or(v.study.Budget, defaultBudget)
	if err := v.completeStudy(cmd, args); err != nil {
		return err
	}
	v.study.Evaluations, v.study.Others, v.study.Eval.Program.Record = 0, nil, study.ReadBuild(v.study.Out)
	tc, err := toolchain.Find(cmd.Context(), v.llvm)
	if err != nil {
		return failed(err)
	} else if err := tc.Suits(r); err != nil {
		return failed(fmt.Errorf("%w, so passtune cc does not apply it.\nTune again with --start %s", err, path))
	}
	resolved, err := resolve(cmd.Context(), tc, []subject{{place: path, recipe: r}})
	if err != nil {
		return err
	}
	progress := newProgress(os.Stderr, study.Config{})
	verdict, err := study.Verify(cmd.Context(), v.study, tc, resolved[0], progress.update)
	if progress.close(); err != nil {
		return failed(err)
	}
	return failed(v.print(verdict, path))
}

func (v *verifyFlags) print(verdict *study.Verdict, path string) (err error) {
	printNotes(os.Stderr, verdict.Notes)
	switch o := v.study.Objective; {
	case v.json:
		err = printIndented(verdict)
	case verdict.Passes:
		_, err = fmt.Printf("The recipe holds: %s %s, %s against -%s, the best standard build; %s.\n", o.Name, o.Format(verdict.Metrics[o.Name]),
			report.ChangeWithin(verdict.Metrics[o.Name], verdict.Baselines[verdict.Baseline][o.Name], verdict.Interval), verdict.Baseline, report.Validation(verdict.Validated))
	}
	if !verdict.Passes {
		err = errors.Join(err, fmt.Errorf("%s\nTune again with --start %s", verdict.Reason, path))
	}
	return err
}
