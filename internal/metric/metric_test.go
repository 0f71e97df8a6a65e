package metric

import (
	"strings"
	"testing"
)

var baselines = map[string]Values{
	"O2": {"size": 2000, "time": 1, "rate": 8},
	"Oz": {"size": 1000, "time": 2, "rate": 4},
}

func TestLimits(t *testing.T) {
	figures, err := ParseFigures([]string{`rate=(\d+) MB/s`})
	if err != nil {
		t.Fatal(err)
	}
	for text, test := range map[string]struct{ meets, breaks float64 }{
		"size<=1500":    {1500, 1501},
		"size<1500":     {1499, 1500},
		"size <= 2 KiB": {2048, 2049},
		"size<=1.5kB":   {1500, 1501},
		"size<=1.1x":    {1100, 1101},
		"size<=-O2":     {2000, 2001},
		"time<=1.5x":    {1.5, 1.6},
		"time<=250ms":   {0.25, 0.26},
		"rate>=0.5x":    {4, 3.9},
		"rate>=Oz":      {4, 3.9},
	} {
		limit, err := ParseLimit(text, Printed(figures))
		if err == nil {
			limit, err = limit.Bind(baselines)
		}
		if err != nil || limit.Excess(test.meets) != 0 || limit.Excess(test.breaks) <= 0 {
			t.Errorf("%q gives the bound %v, %v", text, limit.Bound, err)
		}
	}
	for text, want := range map[string]string{
		"size":        "not a limit",
		"sise<=1":     `did you mean "size"`,
		"size<=4k":    "KiB",
		"size<=1,500": "neither a level nor a number",
		"time<=O9":    "neither a level nor a number",
	} {
		if _, err := ParseLimit(text, Printed(figures)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", text, err, want)
		}
	}
}

func TestLimitsComeBeforeTheObjective(t *testing.T) {
	goal := Goal{Objective: Objective{Metric: Time}}
	if best := goal.Rank(baselines)[0]; best != "O2" {
		t.Errorf("the fastest is %s", best)
	}
	goal.Limits = []Limit{{Metric: Size, Bound: 1500}}
	if best := goal.Rank(baselines)[0]; best != "Oz" {
		t.Errorf("the fastest within the limit is %s", best)
	}
	if partial := goal.Score(Values{"size": 1000}); !partial.Better(goal.Score(baselines["Oz"])) {
		t.Errorf("a candidate not yet timed scores %v", partial)
	}
}

func TestFigures(t *testing.T) {
	for definition, want := range map[string]float64{`k=kernel 2 took (\S+)`: 1.5e-3, `k=took`: 1.5e-3, `k=\d+ MB`: 40} {
		figures, err := ParseFigures([]string{definition})
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := figures[0].Read("kernel 2 took 1.5e-3s at 40 MB/s"); !ok || got != want {
			t.Errorf("%q reads %v, %v", definition, got, ok)
		}
	}
	for _, definition := range []string{"time=x", "k", "k=(", "=x"} {
		if _, err := ParseFigures([]string{definition}); err == nil {
			t.Errorf("%q is accepted", definition)
		}
	}
}
