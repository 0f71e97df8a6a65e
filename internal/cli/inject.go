package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/study"
)

type injectFlags struct {
	programFlags
	subjectFlags
	cluster     clusterFlags
	margin, out string
	replay      int
}

func injectCommand() *cobra.Command {
	var i injectFlags
	cmd := &cobra.Command{
		Use:   "inject (--pipeline P | --recipe FILE) [flags] FILE... [-- CLANG-FLAGS]",
		Short: "Flip bits in a running program, and count the silent corruptions",
		Long: "Run the program once for each fault: one bit of one instruction's result is flipped, and the run is\n" +
			"benign, a silent data corruption (SDC), a crash or a hang. Only FILE gets faults, not the harness.",
		Example: "  passtune inject --pipeline O2 --faults 3000 solver.c --run '{program} input.txt'\n" +
			"  passtune inject --pipeline O2 --replay 17 solver.c --run '{program} input.txt'",
		RunE: i.run,
	}
	i.subjectFlags.register(cmd, false)
	f := cmd.Flags()
	f.StringVar(&i.margin, "margin", "", "inject until the SDC rate's 95% interval is within this `share` to each side, such as 0.01 or 1%")
	f.IntVar(&i.replay, "replay", 0, "run only the fault with this `id` again, and show what it does")
	f.StringVar(&i.out, "out", "passtune-faults", "the `folder` for "+campaign.RecordFile+" and "+campaign.ResultFile)
	i.programFlags.register(cmd)
	i.cluster.register(cmd)
	f.Lookup("faults").Usage = "the `number` of faults (default 1000); with --margin, the most"
	f.Lookup("function").Usage = "inject into, and time, only the function with this `name` and what it calls"
	for _, name := range []string{"objective", "no-run", "holdout", "screen"} { // they may stand in the file, for tune
		f.Lookup(name).Hidden = true
	}
	return cmd
}

func (i *injectFlags) run(cmd *cobra.Command, args []string) error {
	c, err := i.completeCampaign(cmd, args)
	if err != nil {
		return err
	}
	subjects, err := i.subjects(false)
	if err != nil {
		return err
	} else if len(subjects) != 1 {
		return errors.New("say which build to inject into, with one --pipeline (such as O2) or one --recipe")
	}
	ctx := cmd.Context()
	if i.replay == 0 {
		leave, err := i.cluster.join(ctx, &i.config)
		if err != nil {
			return err
		}
		defer leave()
		cmd.Annotations = map[string]string{onInterrupt: "; the same command resumes the campaign"}
	}
	e, recipes, err := i.open(ctx, subjects)
	if err != nil {
		return err
	}
	defer e.Close()
	if c.Label, c.Recipe = subjects[0].label, recipes[0]; i.replay > 0 {
		return failed(i.replayOne(ctx, e, c.Recipe))
	}
	var counts campaign.Progress
	status := newStatus(os.Stderr, 5*time.Second, faultsLine(&counts))
	result, err := campaign.Run(ctx, e, c, &counts)
	if status.close(); result != nil {
		writeReport(c.Out)
	}
	switch {
	case result == nil:
	case i.json:
		printNotes(os.Stderr, result.Notes)
		err = errors.Join(err, printIndented(result))
	default:
		err = errors.Join(err, printCampaign(os.Stdout, result, c.Out))
	}
	return failed(err)
}

func (i *injectFlags) completeCampaign(cmd *cobra.Command, args []string) (c campaign.Config, err error) {
	if _, err := i.complete(cmd, args); err != nil {
		return c, err
	} else if err := i.offered(metric.SDC); err != nil {
		return c, err
	}
	if i.margin != "" {
		number, percent := strings.CutSuffix(strings.TrimSpace(i.margin), "%")
		if c.Margin, err = strconv.ParseFloat(strings.TrimSpace(number), 64); percent {
			c.Margin /= 100
		}
		if err != nil || !(c.Margin >= 0.0001 && c.Margin < 0.5) {
			return c, fmt.Errorf("--margin %s: write a share from 0.0001 to under 0.5, such as 0.01 or 1%%", i.margin)
		}
	} else if i.faults.Count == 0 {
		i.faults.Count = defaultFaults
	}
	switch {
	case i.config.NoRun:
		return c, errors.New("faults are injected into runs, so inject does not go with --no-run")
	case cmd.Flags().Changed("replay") && i.replay < 1:
		return c, errors.New("--replay takes a fault's id, which counts from 1")
	case i.out == "":
		return c, errors.New("--out names no folder")
	}
	i.config.Workloads.Holdouts, i.config.Workloads.Screens = nil, nil
	i.config.Faults, c.Faults, c.Out = &i.faults, i.faults, i.out
	i.config.Exclude, err = filepath.Abs(i.out)
	return c, err
}

func faultsLine(counts *campaign.Progress) func() string {
	var began time.Time
	var before int64
	return func() string {
		planned := counts.Planned.Load()
		done := min(counts.Done.Load(), planned)
		if planned == 0 {
			return "building and counting"
		} else if began.IsZero() || done <= before {
			began, before = time.Now(), done
			return fmt.Sprintf("injecting: %d of %d", done, planned)
		}
		rate := float64(done-before) / time.Since(began).Seconds()
		return fmt.Sprintf("injecting: %d of %d, %.0f/s, %s left", done, planned, rate, time.Duration(float64(planned-done)/rate)*time.Second)
	}
}

func printCampaign(to io.Writer, r *campaign.Result, folder string) error {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	report.Outcomes(r).Print(&out, false)
	const shown = 5
	for i, places := range [][]campaign.Place{r.Functions, r.Lines} {
		if r.Outcomes[fault.SDC] == 0 || i == 1 && places[0].Line == 0 {
			break
		}
		fmt.Fprintf(table, "\nSDCs\tof faults\trate\t  %s\n", []string{"function", "line"}[i])
		for _, p := range places[:min(len(places), shown)] {
			if p.SDCs > 0 {
				fmt.Fprintf(table, "%d\t%d\t%s\t  %s\n", p.SDCs, p.Faults, report.Percent(p.SDC.Rate), report.SourceLine(p.File, p.Line, p.Function))
			}
		}
	}
	_ = table.Flush() // into memory
	fmt.Fprintf(&out, "\n%s\n", report.Exposure(r))
	printNotes(&out, r.Notes)
	fmt.Fprintf(&out, "Wrote %s/{%s,%s,%s}; add --replay ID to see one fault again.\n", filepath.Clean(folder), campaign.RecordFile, campaign.ResultFile, study.ReportFile)
	_, err := io.WriteString(to, out.String())
	return err
}

func (i *injectFlags) replayOne(ctx context.Context, e *eval.Evaluator, r recipe.Recipe) error {
	subject, err := e.Subject(ctx, r)
	if err != nil {
		return err
	}
	f, stdout, stderr, err := subject.Replay(ctx, e.Campaign(i.replay, i.replay))
	if err != nil {
		return err
	}
	const shown = 64 << 10
	stdout, stderr, f.Function = stdout[:min(len(stdout), shown)], stderr[:min(len(stderr), shown)], eval.Readable(f.Function)
	if i.json {
		return printJSON(struct {
			fault.Record
			Stdout string `json:"stdout"`
			Stderr string `json:"stderr"`
		}{f, string(stdout), string(stderr)})
	}
	_, err = fmt.Printf("Fault %d: %s of bit %s in the %s result of %s at %s, as site %d of %d.\nOutcome: %s. %s\n",
		f.ID, i.faults.Effect, strings.Trim(fmt.Sprint(f.Bits), "[]"), f.Type, f.Opcode, report.SourceLine(f.File, f.Line, f.Function), f.Position, subject.Count, f.Outcome, f.Detail)
	return err
}
