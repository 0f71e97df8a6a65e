// Package metric names what can be measured and says which of two sets of
// measurements is better. It measures nothing itself.
package metric

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/suggest"
)

// Metric is something measured.
type Metric struct {
	Name string
	Unit string
	// Static says that it is read off the object, with no run. Exact says that one
	// measurement is enough; the others are noisy, and come from timed runs, from faults or from both.
	Static, Exact, Timed, Faulted bool
	// Counted says that it is exact and comes from a run, and Metered that it comes from an energy meter.
	Counted, Metered bool
	Speed            bool // it is exact, and falls as code gets faster
	Additive         bool // it is about the sum of the functions' sizes

	Workload int                // from 1, if it is of one workload; else 0
	scales   map[string]float64 // the suffixes that a limit may use
	format   func(float64) string
}

// Values holds measurements by metric name.
type Values map[string]float64

// The built-in metrics.
var (
	Size = Metric{
		Name: "size", Unit: "bytes", Static: true, Exact: true, Additive: true,
		scales: map[string]float64{"B": 1, "kB": 1e3, "MB": 1e6, "KiB": 1 << 10, "MiB": 1 << 20},
		format: func(v float64) string { return fmt.Sprintf("%.0f B", v) },
	}
	Time = Metric{
		Name: "time", Unit: "seconds", Timed: true,
		scales: map[string]float64{"s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6},
		format: func(v float64) string {
			if v < 1e-3 {
				return fmt.Sprintf("%.2f µs", v*1e6)
			} else if v < 1 {
				return fmt.Sprintf("%.2f ms", v*1e3)
			}
			return fmt.Sprintf("%.3f s", v)
		},
	}
	builtIn = []Metric{Size, Time, SDC, Vulnerability, TNVAC}
)

// Format returns a value as people read it.
func (m Metric) Format(value float64) string {
	if m.format != nil {
		return m.format(value)
	}
	if math.Abs(value) >= 1e5 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.5g", value)
}

// Of returns the metric for one workload alone, such as time.2 for the second.
func (m Metric) Of(workload int) Metric {
	m.Name, m.Workload = fmt.Sprint(m.Name, ".", workload), workload
	return m
}

var partName = regexp.MustCompile(`^(.+)\.([1-9]\d{0,5})$`)

// Figure is a metric that a workload prints.
type Figure struct {
	Name    string
	Pattern *regexp.Regexp
}

var figureName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// Number matches a decimal number.
var Number = regexp.MustCompile(`[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// ParseFigures reads definitions of the form NAME=REGEXP.
func ParseFigures(definitions []string) ([]Figure, error) {
	var figures []Figure
	for _, definition := range definitions {
		name, pattern, _ := strings.Cut(definition, "=")
		if name = strings.TrimSpace(name); !figureName.MatchString(name) || pattern == "" {
			return nil, fmt.Errorf("--metric %q: write NAME=REGEXP, such as 'kernel=took ([0-9.]+) ms'", definition)
		}
		if Taken(name, Printed(figures)) {
			return nil, fmt.Errorf("--metric %q: there is a metric called %s already", definition, name)
		}
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("--metric %q: %w", definition, err)
		}
		figures = append(figures, Figure{name, compiled})
	}
	return figures, nil
}

// Read returns the figure on a line: the first number in the pattern's first
// group or, without a group, from the start of the match on.
func (f Figure) Read(line string) (float64, bool) {
	at := f.Pattern.FindStringSubmatchIndex(line)
	if at == nil {
		return 0, false
	}
	text := line[at[0]:]
	if len(at) > 2 && at[2] >= 0 {
		text = line[at[2]:at[3]]
	}
	value, err := strconv.ParseFloat(Number.FindString(text), 64)
	return value, err == nil
}

// Printed returns the metrics of figures.
func Printed(figures []Figure) (metrics []Metric) {
	for _, f := range figures {
		metrics = append(metrics, Metric{Name: f.Name, Timed: true})
	}
	return metrics
}

// Taken reports whether a new metric cannot have a name, given those that the user has already added.
func Taken(name string, own []Metric) bool {
	return !figureName.MatchString(name) || slices.ContainsFunc(slices.Concat(builtIn, own), Metric{Name: name}.is)
}

// Recorded returns the metric that a result has under a name and a unit. One that is not built in has no format of its own.
func Recorded(name, unit string) Metric {
	if m, err := find(name, nil); err == nil && m.Unit == unit {
		return m
	}
	return Metric{Name: name, Unit: unit, Timed: true}
}

// find returns a built-in metric, or one of those that the user or the machine adds.
func find(name string, own []Metric) (Metric, error) {
	var names []string
	for _, m := range slices.Concat(builtIn, own, ofMachines) {
		if m.Name == name {
			return m, nil
		}
		if part := partName.FindStringSubmatch(name); part != nil && part[1] == m.Name && m.Timed && !m.Faulted {
			n, _ := strconv.Atoi(part[2])
			return m.Of(n), nil
		}
		if !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return Metric{}, fmt.Errorf("there is no metric %q (there are %s, and --metric adds others)%s",
		name, strings.Join(names, ", "), suggest.Hint(name, names))
}
