package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/compare"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/suggest"
)

// mostStudies would take a week at ten seconds each.
const mostStudies = 60_000

type compareFlags struct {
	tuneFlags
	strategies, sweeps    []string
	alsoLLVM, alsoTargets []string
	seeds                 int
	transfer              bool
}

func (c *compareFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVar(&c.strategies, "strategy", nil, "a strategy as tune takes it: `NAME[:KEY=VALUE,...]` or FILE.star (repeatable; default all built-in ones but kset, nearest and policy)")
	f.StringArrayVar(&c.sweeps, "sweep", nil, "`KEY=VALUE,VALUE,...`: try each value, in each strategy that has the setting (repeatable)")
	f.IntVar(&c.seeds, "seeds", 3, "the `number` of seeds, from --seed on")
	f.BoolVar(&c.transfer, "transfer", false, "then try each program's best recipe on the others, and on each workload")
	f.StringArrayVar(&c.alsoLLVM, "also-llvm", nil, "try the recipes with this LLVM `version` too (repeatable)")
	f.StringArrayVar(&c.alsoTargets, "also-target", nil, "try the recipes on the target with this `name` too (repeatable)")
	c.registerStudy(cmd)
	c.cluster.register(cmd)
	f.Lookup("budget").Usage = "the `time` for each study (default 60s, or none with --evaluations)"
}

func compareCommand() *cobra.Command {
	var c compareFlags
	cmd := &cobra.Command{
		Use:   "compare [flags] (FOLDER... | STUDY... | FILE... [-- CLANG-FLAGS])",
		Short: "Compare strategies at equal budgets, or try studies' recipes on other programs, workloads, targets and LLVMs",
		Long: "Tune each program with each strategy and seed, and set the results side by side. FILE... is one program;\n" +
			"each FOLDER is one too, described by its " + configFile + ". The same command resumes.\n" +
			"Given the output folders of finished studies, try each one's recipe on the programs and workloads of all.",
		Example: "  passtune compare --objective size --budget 20s --strategy auto --strategy sa codec/ parser/\n" +
			"  passtune compare --objective size --evaluations 500 --strategy ga --sweep mutation=0.1,0.3,0.5 main.c\n" +
			"  passtune compare --also-llvm 19 codec/passtune-out parser/passtune-out",
		RunE: c.run,
	}
	c.register(cmd)
	return cmd
}

func (c *compareFlags) run(cmd *cobra.Command, args []string) error {
	if slices.ContainsFunc(args, isStudy) {
		return c.crossStudies(cmd, args)
	}
	config, err := c.completeComparison(cmd, args)
	if err != nil {
		return err
	}
	leave, err := c.cluster.join(cmd.Context(), evalsOf(config.Programs)...)
	if err != nil {
		return err
	}
	defer leave()
	status, show := newStudies("study")
	result, err := compare.Run(cmd.Context(), config, show)
	status.close()
	cmd.Annotations = map[string]string{onInterrupt: "; the same command resumes the comparison"}
	if err != nil {
		return failed(err)
	}
	if writeReport(config.Out); !c.json {
		err = printComparison(os.Stdout, result, config.Out)
	}
	if err == nil && (c.transfer || len(c.alsoLLVM)+len(c.alsoTargets) > 0) {
		var donors []compare.Donor
		if donors, err = c.bestStudies(result); err == nil {
			result.Transfer, err = c.cross(cmd, donors)
		}
	}
	if err == nil && c.json {
		err = printIndented(result)
	}
	return failed(err)
}

// newStudies returns the status of a row of studies, or their like.
func newStudies(noun string) (*status, compare.Progress) {
	status, show := newState(10 * time.Second)
	return status, func(done, all int, label string, p study.Progress) {
		show(fmt.Sprintf("%s %d of %d (%s): %s, %d tried", noun, done+1, all, label, p.Phase, p.Evaluations))
	}
}

func (c *compareFlags) completeComparison(cmd *cobra.Command, args []string) (config compare.Config, err error) {
	named, flags := splitAtDash(cmd, args)
	folders := slices.DeleteFunc(slices.Clone(named), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
	if len(folders) > 0 && len(folders) < len(named) {
		odd := named[slices.IndexFunc(named, func(path string) bool { return !slices.Contains(folders, path) })]
		return config, fmt.Errorf("%s is not a folder; name either the files of one program, or a folder for each program", odd)
	}
	for _, folder := range folders {
		p, err := programIn(folder, nil, cmd, flags, newCompareFlags)
		if err != nil {
			return config, fmt.Errorf("%s: %w", folder, err)
		}
		config.Programs = append(config.Programs, p)
	}
	if len(folders) > 0 {
		_, err = applyConfig(cmd)
	} else if err = c.completeStudy(cmd, args); err == nil {
		p := study.Program{Name: filepath.Base(append(c.study.Eval.Program.Files, c.study.Eval.Program.Executable)[0]), Config: c.study}
		p.Dir, err = os.Getwd()
		config.Programs = append(config.Programs, p)
	}
	if err != nil {
		return config, err
	}
	if config.Strategies, err = c.plans(cmd); err != nil {
		return config, err
	}
	config.Seeds, config.Out = c.seeds, c.study.Out
	return config, checkComparison(config)
}

func newCompareFlags(cmd *cobra.Command) *tuneFlags {
	var c compareFlags
	c.register(cmd)
	return &c.tuneFlags
}

// plans returns the strategies, each with every combination of the swept values that it takes.
func (c *compareFlags) plans(cmd *cobra.Command) (plans []search.Plan, err error) {
	l, err := openLibrary(cmd.Context(), c.llvm)
	if err != nil {
		return nil, err
	}
	if len(c.strategies) == 0 {
		c.strategies = slices.DeleteFunc(search.Names(), func(name string) bool { return slices.Contains(search.Recalling, name) })
		if l.tc.ByFlags() {
			c.strategies = slices.DeleteFunc(c.strategies, func(name string) bool {
				_, needsPasses := l.plan(name)
				return needsPasses != nil
			})
		}
	}
	specs := c.strategies
	for round := 0; ; round++ {
		plans = make([]search.Plan, len(specs))
		for i, spec := range specs {
			if plans[i], err = l.plan(spec); err != nil {
				return nil, err
			}
		}
		if round == len(c.sweeps) {
			return plans, nil
		}
		if specs, err = sweep(plans, c.sweeps[round]); err != nil {
			return nil, err
		}
	}
}

func sweep(plans []search.Plan, text string) (specs []string, err error) {
	key, list, _ := strings.Cut(text, "=")
	key, values := strings.ReplaceAll(strings.TrimSpace(key), "_", "-"), strings.Fields(strings.ReplaceAll(list, ",", " "))
	var known []string
	for _, p := range plans {
		settings, _ := search.ParseSpec(p.Spec)
		if known = append(known, p.Settings...); !slices.Contains(p.Settings, key) {
			specs = append(specs, p.Spec)
			continue
		}
		for _, value := range values {
			specs = append(specs, settings.With(key, value))
		}
	}
	switch {
	case len(values) == 0:
		return nil, fmt.Errorf("--sweep %s: write KEY=VALUE,VALUE,..., such as mutation=0.1,0.3", text)
	case !slices.Contains(known, key):
		return nil, fmt.Errorf("--sweep %s: none of the strategies has the setting %q%s", text, key, suggest.Hint(key, known))
	case len(specs) > mostStudies:
		return nil, fmt.Errorf("the sweeps make over %d studies", mostStudies)
	}
	return specs, nil
}

func checkComparison(c compare.Config) error {
	if c.Seeds < 1 || c.Seeds > mostStudies/len(c.Programs)/len(c.Strategies) {
		return fmt.Errorf("--seeds must be 1 or more, and make at most %d studies", mostStudies)
	}
	first, seen := c.Programs[0].Config, map[string]bool{}
	for _, plan := range c.Strategies {
		if seen[plan.Spec] {
			return fmt.Errorf("the strategy %s is there twice", plan.Spec)
		}
		seen[plan.Spec] = true
	}
	clear(seen)
	for _, p := range c.Programs {
		switch own := p.Config; {
		case seen[p.Name]:
			return fmt.Errorf("two programs are called %s; name each once, by a path that starts below the current folder", p.Name)
		case len(own.Others) > 0:
			return errors.New("compare takes one objective; hold the others with --limit")
		case own.Objective.String() != first.Objective.String() || own.Budget != first.Budget || own.Evaluations != first.Evaluations:
			return fmt.Errorf("%s and %s differ in their objective or budget; give --objective, and --budget or --evaluations, here", c.Programs[0].Name, p.Name)
		}
		seen[p.Name] = true
	}
	return nil
}

func printComparison(to io.Writer, r *compare.Result, folder string) error {
	table, caption := report.Strategies(r)
	table.Print(to, false)
	_, err := fmt.Fprintf(to, "\n%s\nWrote %s/{%s,%s/{%s}}\n", caption, filepath.Clean(folder), study.ReportFile, study.CompareFolder,
		strings.Join([]string{compare.ResultFile, compare.SummaryFile, compare.StudiesFile, compare.CurvesFile, compare.ChartFile}, ","))
	return err
}
