package metric

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Objective is a metric and the direction in which it gets better.
type Objective struct {
	Metric
	Maximise bool
}

// ParseObjectives reads a list such as "size,max:throughput".
func ParseObjectives(list string, own []Metric) ([]Objective, error) {
	var objectives []Objective
	for item := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		named := Named(strings.TrimPrefix(item, "min:"))
		m, err := find(named.Name, own)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(objectives, func(o Objective) bool { return o.is(m) }) {
			return nil, fmt.Errorf("--objective names %s twice", named.Name)
		}
		objectives = append(objectives, Objective{m, named.Maximise})
	}
	if len(objectives) == 0 {
		return nil, errors.New("--objective names no metric")
	}
	return objectives, nil
}

// Named returns the objective that String has written, with nothing of its metric but the name.
func Named(text string) Objective {
	name, maximise := strings.CutPrefix(text, "max:")
	return Objective{Metric{Name: name}, maximise}
}

// Ratio compares a value with a baseline's. Below 1 is a gain.
func (o Objective) Ratio(value, baseline float64) float64 {
	if o.Maximise {
		return baseline / value
	}
	return value / baseline
}

// ForSize reports whether a list of passes gets -Oz around it by default, and not -O3.
func (o Objective) ForSize() bool { return o.Static && !o.Speed }

func (o Objective) String() string {
	if o.Maximise {
		return "max:" + o.Name
	}
	return o.Name
}

// Cost turns a value into one for which less is better.
func (o Objective) Cost(value float64) float64 {
	if o.Maximise {
		return -value
	}
	return value
}

// Score orders candidates: by how far they break the limits, then by cost.
type Score struct {
	Excess float64 `json:"excess"`
	Cost   float64 `json:"cost"`
}

// Worst is the score of a candidate that failed, and Unbeatable a cut-off that
// lets no candidate run.
var (
	Worst      = Score{math.MaxFloat64, math.MaxFloat64}
	Unbeatable = Score{Excess: -1}
)

// Compare returns a negative number when s is better than t.
func (s Score) Compare(t Score) int {
	return cmp.Or(cmp.Compare(s.Excess, t.Excess), cmp.Compare(s.Cost, t.Cost))
}

// Better reports whether s is better than t.
func (s Score) Better(t Score) bool { return s.Compare(t) < 0 }

// Eased returns s with its cost raised by a share of its size, or lowered by a
// negative one.
func (s Score) Eased(share float64) Score {
	s.Cost = min(s.Cost+share*math.Abs(s.Cost), math.MaxFloat64)
	return s
}

// Goal is what a study is after.
type Goal struct {
	Objective Objective
	Limits    []Limit  // bound
	Also      []Metric // measured, with no bearing on the score
}

// Metrics returns the objective's metric, then the others, each once.
func (g Goal) Metrics() []Metric {
	metrics := []Metric{g.Objective.Metric}
	others := slices.Clone(g.Also)
	for _, l := range g.Limits {
		others = append(others, l.Metric)
	}
	if slices.ContainsFunc(slices.Concat(metrics, others), Vulnerability.is) {
		others = append(others, Time, SDC)
	}
	for _, m := range others {
		if !slices.ContainsFunc(metrics, m.is) {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

func (m Metric) is(other Metric) bool { return m.Name == other.Name }

// Has reports whether the goal measures m.
func (g Goal) Has(m Metric) bool { return slices.ContainsFunc(g.Metrics(), m.is) }

// Noisy reports whether any metric of the goal is.
func (g Goal) Noisy() bool { return g.Timed() || g.Faulted() }

// Timed reports whether any metric of the goal needs timed runs.
func (g Goal) Timed() bool {
	return slices.ContainsFunc(g.Metrics(), func(m Metric) bool { return m.Timed })
}

// ForSpeed reports whether any metric of the goal needs timed runs or is a count that stands for time.
func (g Goal) ForSpeed() bool {
	return slices.ContainsFunc(g.Metrics(), func(m Metric) bool { return m.Timed || m.Speed })
}

// Faulted reports whether any metric of the goal needs faults.
func (g Goal) Faulted() bool { return g.Has(SDC) }

// OfResilience reports whether any metric of the goal is one of resilience.
func (g Goal) OfResilience() bool { return slices.ContainsFunc(g.Metrics(), Metric.OfResilience) }

// Wanted returns those of a run's values that the goal asks for.
func (g Goal) Wanted(values Values) Values {
	wanted := Values{}
	for _, m := range g.Metrics() {
		if value, ok := values[m.Name]; ok {
			wanted[m.Name] = value
		}
	}
	return wanted
}

// Score scores values. A metric that is missing counts as perfect, so a
// candidate that loses on partial values cannot win on all of them.
func (g Goal) Score(values Values) Score {
	s := Score{Cost: -math.MaxFloat64}
	if value, ok := values[g.Objective.Name]; ok {
		s.Cost = g.Objective.Cost(value)
	}
	for _, l := range g.Limits {
		if value, ok := values[l.Name]; ok {
			s.Excess += l.Excess(value)
		}
	}
	return s
}

// Rank returns the names of builds, best first. Among equals a shorter name, and
// so a build without LTO, comes first, and then a higher level.
func (g Goal) Rank(builds map[string]Values) []string {
	return slices.SortedFunc(maps.Keys(builds), func(a, b string) int {
		return cmp.Or(g.Score(builds[a]).Compare(g.Score(builds[b])), len(a)-len(b), strings.Compare(b, a))
	})
}
