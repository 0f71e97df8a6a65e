package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/toolchain"
)

const defaultBudget, defaultOut = time.Minute, "passtune-out"

// mostPasses keeps a sequence within the limit on a pipeline's text.
const mostPasses = 1000

type tuneFlags struct {
	programFlags
	cluster                                 clusterFlags
	study                                   study.Config
	limits, until                           []string
	scope, space, strategy, pool, knowledge string
}

func tuneCommand() *cobra.Command {
	var t tuneFlags
	cmd := &cobra.Command{
		Use:   "tune [flags] (FILE... | --build CMD --program PATH) [-- CLANG-FLAGS]",
		Short: "Search for the best recipe, check it, and write the program",
		Long: "Search for the recipe that makes the program smallest, fastest or most resilient, check it on the workloads,\n" +
			"and write the program, the recipe and a script that rebuilds both with stock LLVM.\n" +
			"Every flag may also stand in " + configFile + ".",
		Example: "  passtune tune --objective size main.c parser.c --run '{program} sample.txt' -- -Iinclude -lm\n" +
			"  passtune tune --harness bench.c --limit 'size<=O2' --budget 5m codec.c\n" +
			"  passtune tune --objective size --build 'make -j2' --program app --run '{program} input'",
		RunE: t.run,
	}
	cmd.Flags().StringVar(&t.strategy, "strategy", search.Auto, "`NAME[:KEY=VALUE,...]`: "+strings.Join(search.Names(), ", ")+", or FILE.star")
	t.registerStudy(cmd)
	t.cluster.register(cmd)
	return cmd
}

func (t *tuneFlags) registerStudy(cmd *cobra.Command) {
	t.register(cmd)
	f := cmd.Flags()
	f.StringArrayVar(&t.limits, "limit", nil, "a `bound` such as 'size<=4KiB', 'time<=1.05x' or 'size<=O2' (repeatable)")
	f.StringArrayVar(&t.until, "until", nil, "stop searching once this `bound` is met (repeatable)")
	f.Var((*duration)(&t.study.Budget), "budget", "the `time` for the whole command (default 60s, or none with --evaluations)")
	f.IntVar(&t.study.Evaluations, "evaluations", 0, "the `number` of candidates to try")
	f.StringVar(&t.scope, "scope", string(study.Loop), "the finest `unit` that may get its own treatment: module, function or loop")
	f.BoolVar(&t.study.NoProfile, "no-profile", false, "use no profile of branch counts, in recipes or in baselines")
	f.StringVar(&t.space, "space", "all", "`what` to search: all, or order for pass sequences only")
	f.StringVar(&t.pool, "pool", "", "the only `passes` that the search may add: a list, or a file of them")
	f.IntVar(&t.study.MaxLength, "max-length", 0, "the most items in a sequence, a `number` (default 128); not for auto")
	f.StringVar(&t.study.Start, "start", "", "an old recipe.toml, a level such as O2, or a list of `passes`, to search from")
	f.StringVar(&t.knowledge, "knowledge", "", "the `folder` that passtune learn wrote, or none (default: what is built in)")
	f.IntVar(&t.study.Window, "window", 16, "the `number` of candidates under way at once; raise it with more than 16 cores")
	f.StringVar(&t.study.Out, "out", defaultOut, "the output `folder`; the same command on it resumes")
}

func (t *tuneFlags) run(cmd *cobra.Command, args []string) error {
	if err := t.completeStudy(cmd, args); err != nil {
		return err
	}
	if err := t.completeStrategy(cmd); err != nil {
		return err
	}
	leave, err := t.cluster.join(cmd.Context(), &t.study.Eval)
	if err != nil {
		return err
	}
	defer leave()
	progress := newProgress(os.Stderr, t.study)
	result, err := study.Tune(cmd.Context(), t.study, progress.update)
	progress.close()
	if _, gone := os.Stat(t.study.Out); gone == nil {
		cmd.Annotations = map[string]string{onInterrupt: "; the same command resumes the study"}
	}
	if err == nil || cmd.Context().Err() != nil && exists(filepath.Join(t.study.Out, study.ResultFile)) {
		writeReport(t.study.Out)
	}
	if err != nil {
		return failed(err)
	}
	if !t.json {
		return failed(printResult(os.Stdout, t.study, result))
	}
	printNotes(os.Stderr, result.Notes)
	return failed(printIndented(result))
}

func (t *tuneFlags) completeStrategy(cmd *cobra.Command) (err error) {
	var l *library
	if t.strategy != search.Auto {
		l, err = openLibrary(cmd.Context(), t.llvm)
	} else if t.study.MaxLength > 0 {
		err = errors.New("auto edits the levels' own pipelines, so it takes no --max-length; choose another --strategy")
	}
	if err == nil {
		t.study.Strategy, err = l.plan(t.strategy)
	}
	return err
}

// completePasses reads the user's own start and pool.
func (t *tuneFlags) completePasses(cmd *cobra.Command) error {
	c := &t.study
	if t.pool == "" && c.Start == "" {
		return nil
	}
	l, err := openLibrary(cmd.Context(), t.llvm)
	if err == nil && filepath.Ext(c.Start) == ".toml" {
		c.From, err = l.oldRecipe(c.Start)
		c.Start = ""
	}
	if err == nil && l.tc.ByFlags() && c.Start+t.pool != "" {
		return errors.New("--pool is for clang, and with another compiler --start takes only a recipe")
	}
	if err == nil && t.pool != "" {
		c.Pool, err = l.pool(t.pool)
	}
	if level := strings.TrimPrefix(strings.TrimSpace(c.Start), "-"); slices.Contains(recipe.Levels, level) {
		c.Start = level
	} else if err == nil {
		_, err = l.sequence("--start", c.Start)
	}
	return err
}

func (t *tuneFlags) completeStudy(cmd *cobra.Command, args []string) error {
	objectives, err := t.complete(cmd, args)
	if err != nil {
		return err
	}
	c := &t.study
	c.LLVM, c.Seed, c.Objective, c.OrderOnly = t.llvm, t.seed, objectives[0], t.space == "order"
	c.Scope, c.Others, c.Invocation = study.Scope(t.scope), objectives[1:], t.invocation
	switch {
	case len(c.Others) > 0 && len(t.until) > 0:
		return errors.New("--until stops the search for one objective, so it does not go with several")
	case t.space != "all" && t.space != "order":
		return fmt.Errorf("--space %s: use all or order", t.space)
	case !slices.Contains([]study.Scope{study.Module, study.Function, study.Loop}, c.Scope):
		return fmt.Errorf("--scope %s: use module, function or loop", t.scope)
	case t.config.Function != "" && (c.Scope == study.Module || c.OrderOnly):
		return errors.New("--function gives one function its own treatment, so it does not go with --scope module or --space order")
	case cmd.Flags().Changed("evaluations") && c.Evaluations < 1:
		return errors.New("--evaluations must be 1 or more")
	case c.Window < 1 || c.Window > 4*maxJobs:
		return fmt.Errorf("--window must be from 1 to %d", 4*maxJobs)
	case cmd.Flags().Changed("max-length") && (c.MaxLength < 1 || c.MaxLength > mostPasses):
		return fmt.Errorf("--max-length must be from 1 to %d", mostPasses)
	case toolchain.IsGCC(t.compiler) && !plugin.Named(t.compiler) && c.OrderOnly:
		return errors.New("GCC's passes have a fixed order, so --space order does not go with it")
	case c.Out == "":
		return errors.New("--out names no folder")
	}
	if toolchain.ByFlags(t.compiler) {
		c.Scope = study.Module
	}
	if c.Budget == 0 && c.Evaluations == 0 {
		c.Budget = defaultBudget
	}
	if c.Limits, err = t.parseLimits(t.limits); err != nil {
		return err
	}
	if c.Until, err = t.parseLimits(t.until); err != nil {
		return err
	}
	goals := []metric.Goal{c.Shown()}
	for _, o := range objectives {
		goals = append(goals, metric.Goal{Objective: o, Limits: c.Limits})
	}
	if err := t.completeFor(cmd.Context(), goals...); err != nil {
		return err
	}
	if c.Eval, c.Knowledge.None = t.config, t.knowledge == "none"; t.knowledge != "" && !c.Knowledge.None {
		if c.Knowledge.File, err = readLearned(t.knowledge, knowledge.BaseFile, &knowledge.Base{}); err != nil {
			return failed(fmt.Errorf("--knowledge: %w", err))
		}
	}
	return t.completePasses(cmd)
}

func (t *tuneFlags) parseLimits(texts []string) ([]metric.Limit, error) {
	limits := make([]metric.Limit, len(texts))
	for i, text := range texts {
		var err error
		if limits[i], err = metric.ParseLimit(text, t.metrics); err != nil {
			return nil, err
		}
		if err := t.measurable(limits[i].Metric); err != nil {
			return nil, err
		}
	}
	return limits, nil
}
