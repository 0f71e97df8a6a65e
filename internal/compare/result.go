package compare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/stats"
	"github.com/passtune/passtune/internal/study"
)

// The files of a comparison, in study.CompareFolder.
const (
	ResultFile  = "compare.json"
	SummaryFile = "summary.csv"
	StudiesFile = "studies.csv"
	CurvesFile  = "curves.csv"
	ChartFile   = "curves.svg"
)

// Result is a comparison.
type Result struct {
	Format      int        `json:"format"`
	LLVM        string     `json:"llvm"`
	Objective   string     `json:"objective"`
	Budget      float64    `json:"budget,omitempty"` // seconds
	Evaluations int        `json:"evaluations,omitempty"`
	Seeds       int        `json:"seeds"`
	Programs    []string   `json:"programs"`
	Strategies  []Strategy `json:"strategies"`
	Studies     []Study    `json:"studies"`
	Transfer    *Transfer  `json:"transfer,omitempty"` // only as --json prints it
}

// Strategy sums up one strategy's studies.
type Strategy struct {
	Name string `json:"name"`
	Summary
	ByProgram map[string]Summary `json:"by_program"`
}

// Summary is the geometric means of some studies.
type Summary struct {
	Unmet       int     `json:"unmet"`       // studies in which no build keeps to the limits
	Ratio       *Mean   `json:"ratio"`       // nil if there are any
	Found       *Mean   `json:"found"`       // nil if some search found no candidate that works
	Evaluations float64 `json:"evaluations"` // their plain mean
}

// Mean has the 95% interval over seeds, if there are several.
type Mean struct {
	Mean     float64     `json:"mean"`
	Interval *[2]float64 `json:"interval,omitempty"`
}

func where(studies []Study, keep func(Study) bool) []Study {
	return slices.DeleteFunc(slices.Clone(studies), func(s Study) bool { return !keep(s) })
}

func sumUp(c Config, studies []Study) *Result {
	first := c.Programs[0].Config
	r := &Result{
		Format: 1, Objective: first.Objective.String(), Budget: first.Budget.Seconds(), Evaluations: first.Evaluations,
		Seeds: c.Seeds, Studies: studies,
	}
	for _, s := range studies {
		r.LLVM = cmp.Or(r.LLVM, s.llvm)
	}
	for _, p := range c.Programs {
		r.Programs = append(r.Programs, p.Name)
	}
	for _, plan := range c.Strategies {
		own := where(studies, func(s Study) bool { return s.Strategy == plan.Spec })
		row := Strategy{plan.Spec, summarise(own, c.Seeds), map[string]Summary{}}
		for _, name := range r.Programs {
			row.ByProgram[name] = summarise(where(own, func(s Study) bool { return s.Program == name }), c.Seeds)
		}
		r.Strategies = append(r.Strategies, row)
	}
	return r
}

// summarise takes studies in the order of their seeds.
func summarise(studies []Study, seeds int) (s Summary) {
	mean := func(of func(Study) float64) Mean {
		logs, each := make([]float64, seeds), len(studies)/seeds
		for i, study := range studies {
			logs[i/each] += math.Log(of(study)) / float64(each)
		}
		i := stats.MeanInterval(logs, 0.05)
		if seeds == 1 {
			return Mean{Mean: math.Exp(i.Mean)}
		}
		return Mean{math.Exp(i.Mean), &[2]float64{math.Exp(i.Low), math.Exp(i.High)}}
	}
	if s.Unmet = len(where(studies, func(s Study) bool { return s.Unmet })); s.Unmet == 0 {
		s.Ratio = new(mean(func(s Study) float64 { return s.Ratio }))
	}
	if !slices.ContainsFunc(studies, func(s Study) bool { return s.Found == 0 }) {
		s.Found = new(mean(func(s Study) float64 { return s.Found }))
	}
	for _, study := range studies {
		s.Evaluations += float64(study.Evaluations) / float64(len(studies))
	}
	return s
}

func (m *Mean) cells() []any {
	switch {
	case m == nil:
		return []any{"", "", ""}
	case m.Interval == nil:
		return []any{m.Mean, "", ""}
	}
	return []any{m.Mean, m.Interval[0], m.Interval[1]}
}

func line(cells ...any) (texts []string) {
	for _, cell := range cells {
		switch value := cell.(type) {
		case string:
			texts = append(texts, output.Inert(value))
		case float64:
			texts = append(texts, fmt.Sprintf("%.8g", value))
		default:
			texts = append(texts, fmt.Sprint(value))
		}
	}
	return texts
}

func (r *Result) write(folder *output.Folder) error {
	summary := [][]string{{"strategy", "program", "ratio", "low", "high", "found", "found_low", "found_high", "evaluations", "unmet"}}
	for _, s := range r.Strategies {
		add := func(program string, of Summary) {
			summary = append(summary, line(slices.Concat([]any{s.Name, program}, of.Ratio.cells(), of.Found.cells(), []any{of.Evaluations, of.Unmet})...))
		}
		for _, name := range r.Programs {
			add(name, s.ByProgram[name])
		}
		add("", s.Summary)
	}
	studies := [][]string{{"strategy", "program", "seed", "baseline", "baseline_value", "value", "ratio", "found", "evaluations", "seconds", "folder"}}
	curves := [][]string{{"strategy", "program", "seed", "evaluation", "seconds", "ratio"}}
	for _, s := range r.Studies {
		row := line(s.Strategy, s.Program, s.Seed, s.Baseline, s.Base, s.Value, s.Ratio, s.Found, s.Evaluations, s.Seconds, s.Folder)
		if studies = append(studies, row); s.Unmet {
			clear(row[3 : len(row)-1])
		} else if s.Found == 0 {
			row[7] = ""
		}
		for _, p := range s.Curve {
			curves = append(curves, line(s.Strategy, s.Program, s.Seed, p.Evaluation, p.Seconds, p.Ratio))
		}
	}
	text, jsonErr := output.JSON(r)
	curve, chartErr := r.Chart()
	if err := errors.Join(jsonErr, chartErr); err != nil {
		return err
	}
	var files []output.File
	for name, data := range map[string][]byte{
		ResultFile: text, SummaryFile: output.CSV(summary), StudiesFile: output.CSV(studies), CurvesFile: output.CSV(curves), ChartFile: curve.File(),
	} {
		files = append(files, output.File{Name: filepath.Join(study.CompareFolder, name), Data: data})
	}
	return folder.Write(files...)
}
