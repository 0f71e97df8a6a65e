// Package hot works out where a program's time goes, from samples of where it was
// and from its IR. It takes no samples itself.
package hot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/recipe"
)

// Frame is a place in a function's source.
type Frame struct {
	Function string
	ir.Place
}

// Sample is time spent at one instruction.
type Sample struct {
	Frames  []Frame // its function, and then those that this is inlined into
	Seconds float64
	InFocus bool // the one function to tune was under way
}

// Map says where the time goes. Shares are of the whole run, and lists have the
// largest first.
type Map struct {
	Share     float64    `json:"share"`            // of the checked code that is tuned
	Others    float64    `json:"others,omitempty"` // with --function: of the rest, which Share then leaves out
	Functions []Function `json:"functions"`
	Loops     []Loop     `json:"loops"`
	// Treated are the functions that may hold hot code once others are inlined.
	Treated []string `json:"treated"`
	// Helpers are the functions that hot loops call, which may have left no sample.
	Helpers []string `json:"helpers,omitempty"`
}

// Function is a function of the source, without what it calls.
type Function struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

// Limits on what counts as hot. Below a hundredth of the time, no gain in a loop
// could be told from noise.
const (
	leastShare = 0.01
	mostLoops  = 32
)

// Find sums up samples. Time outside the wanted functions counts only toward the
// whole. Only tunable ones are treated.
func Find(modules []ir.Module, samples []Sample, wanted, tunable map[string]bool) Map {
	total, own, compiled := 0.0, map[string]float64{}, map[string]float64{}
	var tuned []Sample
	for _, s := range samples {
		if total += s.Seconds; len(s.Frames) > 0 && wanted[s.Frames[0].Function] {
			own[s.Frames[0].Function] += s.Seconds
			compiled[s.Frames[len(s.Frames)-1].Function] += s.Seconds
			tuned = append(tuned, s)
		}
	}
	m := Map{Functions: []Function{}}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		m.Share += own[name] / total
	}
	least := leastShare * m.Share * total
	for name, seconds := range own {
		if seconds >= least {
			m.Functions = append(m.Functions, Function{name, seconds / total})
		}
	}
	slices.SortFunc(m.Functions, func(a, b Function) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Name, b.Name)) })
	m.Loops = NewIndex(modules).hottest(tuned, wanted, least, total)

	treated := map[string]bool{}
	for _, s := range tuned {
		if compiled[s.Frames[len(s.Frames)-1].Function] >= least || own[s.Frames[0].Function] >= least {
			for _, f := range s.Frames {
				treated[f.Function] = true
			}
		}
	}
	m.Treated, m.Helpers = WithHosts(modules, treated, tunable), helpersOf(m.Loops, modules, tunable)
	return m
}

func helpersOf(loops []Loop, modules []ir.Module, tunable map[string]bool) []string {
	var called []string
	for _, m := range modules {
		for _, l := range m.Loops {
			if slices.ContainsFunc(loops, func(hot Loop) bool { return hot.Name.Matches(l) }) {
				called = append(called, l.Calls...)
			}
		}
	}
	return sortedAmong(ir.Callees(modules, called...), tunable)
}

func sortedAmong(functions, among map[string]bool) []string {
	return append([]string{}, slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool { return !among[name] })...)
}

// WithHosts returns the tunable ones among functions and their hosts, sorted. A
// function's only caller is its host: LLVM inlines it there whatever its size.
func WithHosts(modules []ir.Module, functions, tunable map[string]bool) []string {
	callers := map[string][]string{}
	for _, m := range modules {
		for _, f := range m.Functions {
			for _, callee := range f.Calls() {
				callers[callee] = append(callers[callee], f.Name)
			}
		}
	}
	all := map[string]bool{}
	for name := range functions {
		for !all[name] {
			if all[name] = true; len(callers[name]) == 1 {
				name = callers[name][0]
			}
		}
	}
	return sortedAmong(all, tunable)
}

// Loop is a loop of the source, with the loops in it and the calls inlined into it.
type Loop struct {
	Name  recipe.LoopName `json:"name"`
	File  string          `json:"file"`
	Share float64         `json:"share"`
	// Within holds the hot loops around it, innermost first.
	Within []recipe.LoopName `json:"within,omitempty"`
	// Height is how many levels of loops it holds.
	Height int `json:"height"`
}

// Overlaps reports whether one of two loops holds the other, or they are the same.
func (l Loop) Overlaps(other Loop) bool {
	return l.Name == other.Name || slices.Contains(l.Within, other.Name) || slices.Contains(other.Within, l.Name)
}

// Nests returns the loops that head a nest: the outermost; under a loop that holds
// several, each of those; and a kernel that a loop calls, as one over time steps does.
func (m Map) Nests() (nests []Loop) {
	const kernelShare = 0.3
	inner := map[recipe.LoopName]int{}
	for _, l := range m.Loops {
		if len(l.Within) > 0 {
			inner[l.Within[0]]++
		}
	}
	for _, l := range m.Loops {
		if l.Height > 0 && (len(l.Within) == 0 || inner[l.Within[0]] > 1 || l.Within[0].Function != l.Name.Function && l.Share > kernelShare) {
			nests = append(nests, l)
		}
	}
	return nests
}

// Elsewhere stands in a Split for all code that is not tuned.
const Elsewhere = "(other code)"

// Split shares out a total among the source's functions, by their samples.
func Split(samples []Sample, total float64) map[string]float64 {
	parts, sum := map[string]float64{}, 0.0
	for _, s := range samples {
		sum += s.Seconds
	}
	for _, s := range samples {
		name := Elsewhere
		if len(s.Frames) > 0 {
			name = cmp.Or(s.Frames[0].Function, name)
		}
		parts[name] += total * s.Seconds / sum
	}
	return parts
}
