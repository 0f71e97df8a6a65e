package metric

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/recipe"
)

// Limit is a bound on a metric.
type Limit struct {
	Text string
	Objective
	Strict   bool
	Relative bool    // the bound is Factor times a baseline's value
	Baseline string  // which one; Bind chooses it unless the user named a level
	Factor   float64 // for an absolute limit, the bound itself
	Bound    float64 // set by Bind
}

var limitForm = regexp.MustCompile(`^([\w.-]+)([<>])(=?)(.+)$`)

// ParseLimit reads a limit such as size<=4KiB, time<=1.05x or size<=O2.
func ParseLimit(text string, own []Metric) (Limit, error) {
	m := limitForm.FindStringSubmatch(strings.Join(strings.Fields(text), ""))
	if m == nil {
		return Limit{}, fmt.Errorf("%q is not a limit: write one like 'size<=4096', 'time<=1.05x' or 'size<=O2', in quotes", text)
	}
	metric, err := find(m[1], own)
	if err != nil {
		return Limit{}, fmt.Errorf("limit %q: %w", text, err)
	}
	l := Limit{Text: m[0], Objective: Objective{metric, m[2] == ">"}, Strict: m[3] == ""}
	level := strings.TrimPrefix(m[4], "-")
	if _, ok := recipe.Standard(level); ok {
		l.Relative, l.Baseline, l.Factor = true, level, 1
		return l, nil
	}
	number := Number.FindString(m[4])
	suffix, leads := strings.CutPrefix(m[4], number)
	scale, known := metric.scales[suffix]
	if l.Relative = suffix == "x"; l.Relative || suffix == "" {
		scale, known = 1, true
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !leads || !known || math.IsInf(value*scale, 0) {
		units := append([]string{"x for a multiple of the best level"}, slices.Sorted(maps.Keys(metric.scales))...)
		return Limit{}, fmt.Errorf("limit %q: %q is neither a level nor a number with one of the units %s", text, m[4], strings.Join(units, ", "))
	}
	if l.Factor = value * scale; metric.is(SDC) && !l.Relative && l.Factor > 1 {
		return Limit{}, fmt.Errorf("limit %q: a rate is from 0 to 1; for per cent, write %s%%", text, number)
	}
	return l, nil
}

// NearBest returns the limit that holds an objective at the best standard build's value
// or, if it is noisy, near enough to that for a race to tell.
func (o Objective) NearBest() Limit {
	slack := 0.05
	if o.Exact {
		slack = 0
	} else if o.Faulted {
		slack = 0.2
	}
	return Limit{Text: o.Name, Objective: o, Relative: true, Factor: 1 + o.Cost(slack)}
}

// Bind returns the limit with its bound worked out from the baselines.
func (l Limit) Bind(baselines map[string]Values) (Limit, error) {
	if l.Bound = l.Factor; !l.Relative {
		return l, nil
	}
	if l.Baseline == "" {
		l.Baseline = Goal{Objective: l.Objective}.Rank(baselines)[0]
	}
	values, ok := baselines[l.Baseline]
	if !ok {
		return Limit{}, fmt.Errorf("limit %q: this program has no %s build", l.Text, l.Baseline)
	}
	l.Bound *= values[l.Name]
	return l, nil
}

// Excess returns by what share of the bound a value breaks the limit; 0 if it
// does not.
func (l Limit) Excess(value float64) float64 {
	over := l.Cost(value) - l.Cost(l.Bound)
	if over < 0 || over == 0 && !l.Strict {
		return 0
	}
	const tiny = 1e-12
	return max(tiny, over/max(tiny, math.Abs(l.Bound)))
}
