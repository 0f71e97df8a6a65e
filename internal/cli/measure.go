package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

type measureFlags struct {
	programFlags
	pipeline, recipe []string
	pipelines, level string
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
	f.StringArrayVar(&m.pipeline, "pipeline", nil, "a level such as O2, or a list of `passes` (repeatable)")
	f.StringArrayVar(&m.recipe, "recipe", nil, "a recipe `file` (repeatable)")
	f.StringVar(&m.pipelines, "pipelines", "", "a `file` with one pipeline a line")
	f.StringVar(&m.level, "level", "", "the `level` of the front end and code generator around a pass list (default Oz for size, else O3)")
	m.register(cmd)
	f.Lookup("objective").Usage = "the `metrics` to measure, with commas: size, time, or those from --metric"
	return cmd
}

// subject is something to measure.
type subject struct {
	label  string // as the user wrote it
	place  string // where, for errors
	recipe recipe.Recipe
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
	if err := m.checkFunction(goal); err != nil {
		return err
	}
	subjects, err := m.subjects(goal)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	tc, err := toolchain.Find(ctx, m.llvm)
	if err != nil {
		return failed(err)
	}
	recipes, err := resolve(ctx, tc, subjects)
	if err != nil {
		return err
	}
	e, err := eval.Open(ctx, tc, m.config)
	if err != nil {
		return failed(err)
	}
	defer e.Close()
	err = e.Measure(ctx, goal, recipes, func(i int, result eval.Result) error { return m.print(goal, subjects[i].label, result) })
	if err == nil {
		printNotes(os.Stderr, e.Notes())
	}
	return failed(err)
}

func (m *measureFlags) subjects(goal metric.Goal) ([]subject, error) {
	m.level = strings.TrimPrefix(m.level, "-")
	if m.level != "" && !slices.Contains(recipe.Levels, m.level) {
		return nil, fmt.Errorf("--level %s: use one of %s", m.level, strings.Join(recipe.Levels, ", "))
	}
	var subjects []subject
	for _, text := range m.pipeline {
		subjects = append(subjects, subject{label: text, place: "--pipeline"})
	}
	if m.pipelines != "" {
		text, err := readText(m.pipelines, maxPipelinesBytes)
		if err != nil {
			return nil, failed(err)
		}
		for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
			line, _, _ = strings.Cut(line, "#")
			if line = strings.TrimSpace(line); line != "" {
				subjects = append(subjects, subject{label: line, place: fmt.Sprintf("%s line %d", m.pipelines, i+1)})
			}
		}
	}
	for i, s := range subjects {
		var err error
		if subjects[i].recipe, err = recipe.FromText(s.label, m.level, goal.Objective.Static); err != nil {
			return nil, fmt.Errorf("%s: %w", s.place, err)
		}
	}
	for _, path := range m.recipe {
		text, err := readText(path, maxConfigBytes)
		if err != nil {
			return nil, failed(err)
		}
		s := subject{label: path, place: path}
		if err := s.recipe.UnmarshalText([]byte(text)); err != nil {
			return nil, failed(fmt.Errorf("%s: %w", path, err))
		}
		if profile := &s.recipe.Profile; *profile != "" && !filepath.IsAbs(*profile) {
			if *profile, err = filepath.Abs(filepath.Join(filepath.Dir(path), *profile)); err != nil {
				return nil, failed(err)
			}
		}
		subjects = append(subjects, s)
	}
	if len(subjects) == 0 {
		return nil, errors.New("there is nothing to measure: give --pipeline, --recipe, or --pipelines with a file that is not empty")
	}
	return subjects, nil
}

// resolve checks every pass and option against the LLVM in use before any work.
func resolve(ctx context.Context, tc *toolchain.Toolchain, subjects []subject) ([]recipe.Recipe, error) {
	catalogue, err := tc.Catalogue(ctx)
	if err != nil {
		return nil, failed(err)
	}
	recipes := make([]recipe.Recipe, len(subjects))
	var passes []recipe.Pass
	firstPlace := map[string]string{}
	for i, s := range subjects {
		if recipes[i], err = catalogue.ResolveRecipe(s.recipe); err != nil {
			return nil, fmt.Errorf("%s: %w", s.place, err)
		}
		if v := s.recipe.LLVM; v != "" && v != tc.Version {
			printNotes(os.Stderr, []string{fmt.Sprintf("%s was tuned with LLVM %s, and this is %s", s.place, v, tc.Version)})
		}
		for _, pass := range recipes[i].Parameterised() {
			if _, seen := firstPlace[pass.String()]; !seen {
				firstPlace[pass.String()], passes = s.place, append(passes, pass)
			}
		}
	}
	valid, err := tc.Parses(ctx, catalogue, passes)
	if err != nil {
		return nil, failed(err)
	}
	for i, pass := range passes {
		if i >= len(valid) || valid[i].String() != pass.String() {
			return nil, fmt.Errorf("%s: LLVM %s does not take %s; 'opt --print-passes' lists each pass's parameters", firstPlace[pass.String()], tc.Version, pass)
		}
	}
	return recipes, nil
}

func (m *measureFlags) print(goal metric.Goal, label string, result eval.Result) error {
	line := struct {
		Pipeline string        `json:"pipeline"`
		Status   string        `json:"status"`
		Metrics  metric.Values `json:"metrics"`
		Detail   string        `json:"detail,omitempty"`
	}{Pipeline: label, Status: result.Status(), Metrics: metric.Values{}}
	text := ""
	if result.Failure != nil {
		line.Detail = result.Failure.Detail
		text = fmt.Sprintf("%s  %s\n    %s", line.Status, label, strings.ReplaceAll(line.Detail, "\n", "\n    "))
	} else {
		for _, wanted := range goal.Metrics() {
			line.Metrics[wanted.Name] = result.Values[wanted.Name]
			text += fmt.Sprintf("%s %10s  ", wanted.Name, wanted.Format(result.Values[wanted.Name]))
		}
		text = line.Status + "  " + text + label
	}
	if !m.json {
		_, err := fmt.Println(text)
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}
