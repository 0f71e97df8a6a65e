package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/compare"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/suggest"
)

// mostStudies would take a week at ten seconds each.
const mostStudies = 60_000

type compareFlags struct {
	tuneFlags
	strategies, sweeps []string
	seeds              int
}

func (c *compareFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVar(&c.strategies, "strategy", nil, "a strategy as tune takes it: `NAME[:KEY=VALUE,...]` or FILE.star (repeatable; default all built-in ones but kset, nearest and policy)")
	f.StringArrayVar(&c.sweeps, "sweep", nil, "`KEY=VALUE,VALUE,...`: try each value, in each strategy that has the setting (repeatable)")
	f.IntVar(&c.seeds, "seeds", 3, "the `number` of seeds, from --seed on")
	c.registerStudy(cmd)
	f.Lookup("budget").Usage = "the `time` for each study (default 60s, or none with --evaluations)"
}

func compareCommand() *cobra.Command {
	var c compareFlags
	cmd := &cobra.Command{
		Use:   "compare [flags] (FOLDER... | FILE...) [-- CLANG-FLAGS]",
		Short: "Compare strategies on programs, at equal time or equal evaluations",
		Long: "Tune each program with each strategy and seed, and set the results side by side. FILE... is one program;\n" +
			"each FOLDER is one too, described by its " + configFile + ". The same command resumes.",
		Example: "  passtune compare --objective size --budget 20s --strategy auto --strategy sa codec/ parser/\n" +
			"  passtune compare --objective size --evaluations 500 --strategy ga --sweep mutation=0.1,0.3,0.5 main.c",
		RunE: c.run,
	}
	c.register(cmd)
	return cmd
}

func (c *compareFlags) run(cmd *cobra.Command, args []string) error {
	config, err := c.completeComparison(cmd, args)
	if err != nil {
		return err
	}
	state := ""
	status := newStatus(os.Stderr, 10*time.Second, func() string { return state })
	result, err := compare.Run(cmd.Context(), config, func(done, all int, label string, p study.Progress) {
		status.Lock()
		defer status.Unlock()
		state = fmt.Sprintf("study %d of %d (%s): %s, %d tried", done+1, all, label, p.Phase, p.Evaluations)
	})
	status.close()
	cmd.Annotations = map[string]string{onInterrupt: "; the same command resumes the comparison"}
	if err != nil {
		return failed(err)
	} else if c.json {
		return failed(printIndented(result))
	}
	return failed(printComparison(os.Stdout, result, config.Out))
}

func (c *compareFlags) completeComparison(cmd *cobra.Command, args []string) (config compare.Config, err error) {
	named := args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		named = args[:dash]
	}
	folders := slices.DeleteFunc(slices.Clone(named), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
	if len(folders) > 0 && len(folders) < len(named) {
		odd := named[slices.IndexFunc(named, func(path string) bool { return !slices.Contains(folders, path) })]
		return config, fmt.Errorf("%s is not a folder; name either the files of one program, or a folder for each program", odd)
	}
	for _, folder := range folders {
		p, err := programIn(folder, nil, cmd, args[len(named):], newCompareFlags)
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

func resultOf(s compare.Summary) string {
	if s.Ratio == nil {
		return fmt.Sprint(s.Unmet, " missed the limits")
	}
	return change(s.Ratio.Mean, 1)
}

func printComparison(to io.Writer, r *compare.Result, folder string) error {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	width := len("strategy")
	for _, s := range r.Strategies {
		width = max(width, len(s.Name))
	}
	programs := r.Programs
	if len(programs) == 1 {
		programs = nil
	}
	fmt.Fprintf(table, "%-*s\t%s\t\n", width, "strategy", strings.Join(append(slices.Clone(programs), "result", "95% interval", "own best", "candidates"), "\t"))
	for _, s := range r.Strategies {
		fmt.Fprintf(table, "%-*s\t", width, s.Name)
		for _, name := range programs {
			fmt.Fprintf(table, "%s\t", resultOf(s.ByProgram[name]))
		}
		interval, found := "-", "-"
		if s.Ratio != nil && s.Ratio.Interval != nil {
			interval = change(s.Ratio.Interval[0], 1) + " to " + change(s.Ratio.Interval[1], 1)
		}
		if s.Found != nil {
			found = change(s.Found.Mean, 1)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%.0f\t\n", resultOf(s.Summary), interval, found, s.Evaluations)
	}
	_ = table.Flush() // into memory
	each := fmt.Sprintf("%g s", r.Budget)
	if r.Evaluations > 0 {
		each = count(r.Evaluations, "evaluation", "evaluations")
	}
	fmt.Fprintf(&out, "\nChange in %s against the best standard build after %s, over %s; lower is better.\n",
		r.Objective, each, count(r.Seeds, "seed", "seeds"))
	out.WriteString("A result is never worse than that build. Own best is what the search found, even if it is.\n")
	fmt.Fprintf(&out, "Wrote %s/{%s}\n", filepath.Join(folder, study.CompareFolder),
		strings.Join([]string{compare.ResultFile, compare.SummaryFile, compare.StudiesFile, compare.CurvesFile, compare.ChartFile}, ","))
	_, err := io.WriteString(to, out.String())
	return err
}
