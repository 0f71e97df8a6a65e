package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/report"
)

type measureFlags struct {
	programFlags
	subjectFlags
	unoptimised float64 // its tnvac
}

func measureCommand() *cobra.Command {
	var m measureFlags
	cmd := &cobra.Command{
		Use:   "measure (--pipeline P | --recipe FILE | --pipelines FILE) [flags] FILE... [-- CLANG-FLAGS]",
		Short: "Measure levels, pass lists or recipes",
		Long: "Build the program in each of the given ways, check it on the workloads, and print a line with\n" +
			"the metrics that --objective lists.",
		Example: "  passtune measure --objective size,time --pipeline O2 --recipe passtune-out/recipe.toml main.c\n" +
			"  passtune measure --no-run --pipeline sroa,instcombine,simplifycfg parser.c",
		RunE: m.run,
	}
	f := cmd.Flags()
	m.subjectFlags.register(cmd, true)
	m.programFlags.register(cmd)
	f.Lookup("faults").Usage = "the `number` of faults for sdc and vulnerability (default 1000)"
	f.Lookup("objective").Usage = "the `metrics` to measure, with commas: size, time, instructions, cycles, energy, sdc, vulnerability, tnvac, and others"
	return cmd
}

func (m *measureFlags) run(cmd *cobra.Command, args []string) error {
	objectives, err := m.complete(cmd, args)
	if err != nil {
		return err
	}
	goal := metric.Goal{Objective: objectives[0]}
	for _, o := range objectives {
		goal.Also = append(goal.Also, o.Metric)
	}
	if err := m.completeFor(cmd.Context(), goal); err != nil {
		return err
	}
	if m.faults.Count == 0 {
		m.faults.Count = defaultFaults
	}
	subjects, err := m.subjects(goal.Objective.ForSize())
	if err != nil {
		return err
	} else if len(subjects) == 0 {
		return errors.New("there is nothing to measure: give --pipeline, --recipe, or --pipelines with a file that is not empty")
	}
	ctx := cmd.Context()
	e, recipes, err := m.open(ctx, subjects)
	if err != nil {
		return err
	}
	defer e.Close()
	if goal.Has(metric.TNVAC) {
		if m.unoptimised, err = e.UnoptimisedTNVAC(ctx); err != nil {
			return failed(err)
		}
	}
	err = e.Measure(ctx, goal, recipes, func(i int, result eval.Result) error { return m.print(goal, subjects[i].label, result) })
	if err == nil {
		printNotes(os.Stderr, e.Notes())
	}
	return failed(err)
}

func (m *measureFlags) print(goal metric.Goal, label string, result eval.Result) error {
	line := struct {
		Pipeline string         `json:"pipeline"`
		Status   string         `json:"status"`
		Metrics  metric.Values  `json:"metrics"`
		Faults   int            `json:"faults,omitempty"`
		SDC      *campaign.Rate `json:"sdc,omitempty"`
		Detail   string         `json:"detail,omitempty"`
	}{Pipeline: label, Status: result.Status(), Metrics: metric.Values{}}
	text := ""
	if result.Failure != nil {
		line.Detail = result.Failure.Detail
		text = fmt.Sprintf("%s  %s\n    %s", line.Status, label, strings.ReplaceAll(line.Detail, "\n", "\n    "))
	} else {
		for _, wanted := range goal.Metrics() {
			line.Metrics[wanted.Name] = result.Values[wanted.Name]
			text += fmt.Sprintf("%s %10s  ", wanted.Name, wanted.Format(result.Values[wanted.Name]))
			if wanted.Name == metric.SDC.Name {
				line.Faults, line.SDC = result.Faults.Trials, new(campaign.RateOf(result.Faults))
				text += fmt.Sprintf("(%5s to %5s)  ", report.Percent(line.SDC.Low), report.Percent(line.SDC.High))
			}
		}
		line.Metrics.AddReliabilityGain(m.unoptimised)
		if gain, ok := line.Metrics[metric.ReliabilityGain]; ok {
			text += fmt.Sprintf("reliability gain %6.3f  ", gain)
		}
		text = line.Status + "  " + text + label
	}
	if m.json {
		return printJSON(line)
	}
	_, err := fmt.Println(text)
	return err
}
