package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/agent"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/learn"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/toolchain"
)

type learnFlags struct {
	tuneFlags
	actionFlags
	effort   learn.Effort
	training learn.Training
	policy   bool
}

const learnOut = "passtune-learned"

func (l *learnFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.IntVar(&l.effort.Together, "together", learn.DefaultTogether, "for size, the `number` of candidates to try on many programs at once")
	f.IntVar(&l.effort.K, "k", knowledge.DefaultK, "the `number` of recipes to write out")
	f.Float64Var(&l.effort.Delta, "delta", knowledge.DefaultDelta, "how far one's mean gain may be below the best's, as a `share`")
	f.BoolVar(&l.policy, "policy", false, "train an agent for --strategy policy; the default objective is then tnvac")
	l.actionFlags.register(cmd)
	f.IntVar(&l.training.Episodes, "episodes", 15_000, "the `number` of episodes to train a policy for")
	f.Float64Var(&l.training.Discount, "discount", agent.DefaultDiscount, "the `share` of a reward that is left one step earlier")
	l.registerStudy(cmd)
	l.cluster.register(cmd)
	f.Lookup("budget").Usage = "the `time` for each program's study (default 20s); size goes by --evaluations"
	f.Lookup("evaluations").Usage = "the `number` of candidates for each program alone (default 60 for size)"
	out := f.Lookup("out")
	out.DefValue, l.study.Out = learnOut, learnOut
	for _, name := range []string{"knowledge", "start", "pool", "max-length", "until"} {
		f.Lookup(name).Hidden = true
	}
}

func learnCommand() *cobra.Command {
	var l learnFlags
	cmd := &cobra.Command{
		Use:   "learn [flags] SOURCE... [-- CLANG-FLAGS]",
		Short: "Build knowledge, or train a policy, from programs or from finished studies",
		Long: "Learn recipes that do well on programs like yours, for tune --knowledge. A SOURCE is a file that is a program, a folder\n" +
			"with a " + configFile + ", a study's output folder, or a folder that holds any of these. The same command resumes.",
		Example: "  passtune learn --objective size src/*.c -- -Iinclude\n  passtune learn --objective time studies/\n  passtune learn --policy kernels/ -- -lm",
		RunE:    l.run,
	}
	l.register(cmd)
	return cmd
}

func (l *learnFlags) run(cmd *cobra.Command, args []string) error {
	config, err := l.corpus(cmd, args)
	if err != nil {
		return err
	}
	if l.policy {
		library, err := openLibrary(cmd.Context(), config.LLVM)
		if err == nil {
			l.training.Config, err = l.config(library, config.Objective)
		}
		if err != nil {
			return err
		}
	}
	leave, err := l.cluster.join(cmd.Context(), evalsOf(config.Programs)...)
	if err != nil {
		return err
	}
	defer leave()
	if config.Searches = config.Jobs; l.cluster.isUsed() && config.Objective.Exact {
		config.Searches = l.study.Window
	}
	var status *status
	status, config.Show = newState(10 * time.Second)
	cmd.Annotations = map[string]string{onInterrupt: "; the same command resumes"}
	if l.policy {
		debug.SetGCPercent(400) // each update of the network leaves much garbage, and little that lives
		r, err := learn.Policy(cmd.Context(), config, l.training)
		if status.close(); err != nil {
			return failed(err)
		}
		printNotes(os.Stderr, r.Notes)
		return failed(l.printPolicy(r))
	}
	r, err := learn.Knowledge(cmd.Context(), config, l.effort)
	if status.close(); err != nil {
		return failed(err)
	}
	printNotes(os.Stderr, r.Notes)
	return failed(l.printKnowledge(r))
}

// corpus finds the programs and the studies, and checks the flags.
func (l *learnFlags) corpus(cmd *cobra.Command, args []string) (c learn.Config, err error) {
	sources, flags := splitAtDash(cmd, args)
	switch f := cmd.Flags(); {
	case len(sources) == 0:
		return c, errors.New("name what to learn from: files, or folders of programs or of studies")
	case l.effort.Together < 0 || l.effort.K < 1 || l.training.Episodes < 1:
		return c, errors.New("--k and --episodes must be 1 or more, and --together 0 or more")
	case !(l.effort.Delta >= 0 && l.effort.Delta <= 1 && l.training.Discount > 0 && l.training.Discount <= 1):
		return c, errors.New("--delta and --discount must be from 0 to 1")
	case l.policy && l.steps > mostPolicySteps:
		return c, fmt.Errorf("--max-steps must be at most %d for a policy", mostPolicySteps)
	case l.policy && !f.Changed("objective"):
		_ = f.Set("objective", metric.TNVAC.Name)
	}
	if !cmd.Flags().Changed("budget") && !cmd.Flags().Changed("evaluations") {
		_ = cmd.Flags().Set("budget", learn.DefaultBudget.String())
	}
	c = learn.Config{LLVM: l.llvm, Jobs: l.programFlags.config.Jobs, Seed: l.seed, Out: l.study.Out}
	out, _ := filepath.Abs(c.Out)
	for _, source := range sources {
		if err := l.add(cmd, &c, source, flags, out); err != nil {
			return c, err
		}
	}
	return c, l.agree(cmd, &c)
}

// mostPolicySteps bounds the LSTM, whose graph has nodes for each step.
const mostPolicySteps = 200

// add adds a source: a file, or what is in a folder.
func (l *learnFlags) add(cmd *cobra.Command, c *learn.Config, source string, flags []string, out string) error {
	if info, err := os.Stat(source); err != nil {
		return failed(err)
	} else if !info.IsDir() && !program.IsSource(source) {
		return fmt.Errorf("%s is not C, C++ or LLVM IR, nor a folder", source)
	} else if info.IsDir() {
		source += string(filepath.Separator) // it may be a link
	}
	described := "" // the folder of the program whose files are being passed over
	return filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		path = filepath.Clean(path)
		absolute, _ := filepath.Abs(path)
		inProgram := described != "" && strings.HasPrefix(absolute, described)
		var p study.Program
		switch {
		case err != nil:
			return failed(err)
		case entry.IsDir() && (absolute == out || path != filepath.Clean(source) && strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case entry.IsDir() && isStudy(path):
			c.Studies = append(c.Studies, path)
			return filepath.SkipDir
		case entry.IsDir() && exists(filepath.Join(path, configFile)):
			described = absolute + string(filepath.Separator)
			p, err = programIn(path, nil, cmd, flags, newLearnFlags)
		case !entry.IsDir() && !inProgram && program.IsSource(path):
			p, err = programIn(".", []string{path}, cmd, flags, newLearnFlags)
		default:
			return nil
		}
		if c.Programs = append(c.Programs, p); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}

func newLearnFlags(cmd *cobra.Command) *tuneFlags {
	var l learnFlags
	l.register(cmd)
	return &l.tuneFlags
}

// agree settles the objective, which all programs must share. Without any, it is the first study's.
func (l *learnFlags) agree(cmd *cobra.Command, c *learn.Config) error {
	switch {
	case len(c.Programs) > 0:
		c.Objective, c.LLVM = c.Programs[0].Config.Objective, c.Programs[0].Config.LLVM
	case l.policy || len(c.Studies) == 0:
		return errors.New("there is no program to learn from; a policy needs programs, and knowledge needs those or studies")
	default:
		for i := 0; i < len(c.Studies) && !cmd.Flags().Changed("objective"); i++ {
			if first, err := study.ReadFinished(c.Studies[i]); err == nil {
				l.objective = first.Objective
				break
			}
		}
		c.Objective = metric.Named(l.objective)
	}
	for _, p := range c.Programs {
		first := c.Programs[0]
		switch {
		case len(p.Config.Others) > 0 || toolchain.ByFlags(p.Config.LLVM):
			return errors.New("learn takes one objective, and clang")
		case l.policy && p.Config.Eval.Program.IsProject():
			return fmt.Errorf("%s: a policy is trained on files, not on a --build", p.Name)
		case p.Config.Objective.String() != c.Objective.String() || p.Config.Eval.Program.Target.Name != first.Config.Eval.Program.Target.Name:
			return fmt.Errorf("%s and %s differ in their objective or target; give --objective and --target here", first.Name, p.Name)
		}
	}
	return nil
}

func (l *learnFlags) printKnowledge(r *learn.Result) error {
	if l.json {
		return printIndented(r)
	}
	const shown = 5
	fmt.Printf("Learned %s for %s from %s and %s.\n", report.Count(r.Recipes, "recipe", "recipes"), r.Objective,
		report.Count(r.Programs, "program", "programs"), report.Count(r.Examples-r.Programs, "function", "functions"))
	for i, m := range r.KSet {
		if i == 0 || i == shown-1 || i == len(r.KSet)-1 {
			fmt.Printf("  the best of %2d: %s against the best standard build, on those programs\n", i+1, report.Change(m.Ratio, 1))
		}
	}
	var options []string
	for _, h := range r.Options[:min(shown, len(r.Options))] {
		options = append(options, fmt.Sprintf("%s (%.0f%%)", h.Setting, 100*h.Share))
	}
	if len(options) > 0 {
		fmt.Println("Options that help most often:", strings.Join(options, ", "))
	}
	_, err := fmt.Printf("Wrote %s/{%s,%s,%s/,%s}\nUse it with: passtune tune --knowledge %s\n",
		l.study.Out, knowledge.BaseFile, learn.GraphFile, learn.KSetFolder, learn.ResultFile, proc.Quote(l.study.Out))
	return err
}

func (l *learnFlags) printPolicy(r *learn.Trained) error {
	if l.json {
		return printIndented(r)
	}
	table := report.Table{Texts: 1, Head: []string{"set", "programs", "examples", "mean gain", "on whole programs"}}
	for _, name := range learn.SetNames {
		s := r.Sets[name]
		table.Rows = append(table.Rows, []string{name, strconv.Itoa(len(s.Programs)), strconv.Itoa(s.Examples), fmt.Sprintf("%.3f", s.Gain), fmt.Sprintf("%.3f", s.Whole)})
	}
	table.Print(os.Stdout, false)
	_, err := fmt.Printf("\nGain in %s over -O0, in one rollout. Trained for %d episodes in %.0f s; the policy is that after %d.\nWrote %s/{%s,%s,%s,%s}\nUse it with: passtune tune --objective %s --strategy %s\n",
		r.Objective, r.Episodes, r.Seconds, r.Kept, l.study.Out, knowledge.PolicyFile, learn.CheckpointFile, learn.CurveFile, learn.ResultFile, r.Objective, proc.Quote("policy:file="+l.study.Out))
	return err
}
