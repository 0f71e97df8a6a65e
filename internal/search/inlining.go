package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// inlining is the layer that overrules the inliner, callee by callee. Callees that reach no
// function in common are tried in one build.
type inlining struct {
	recipeWith     func([]decision) recipe.Recipe
	functions      []Function
	calls, callers map[string][]string
	untried        []decision // the most promising first
	lost           map[string]bool
	inlined                // now
	kept           inlined // when last checked
}

type inlined struct {
	decisions []decision
	sizes     map[string]float64
}

type decision struct {
	callee, attribute string
	promise           float64
}

func newInlining(setup Setup, recipeWith func([]decision) recipe.Recipe) *inlining {
	n := &inlining{recipeWith: recipeWith, calls: map[string][]string{}, callers: map[string][]string{}, lost: map[string]bool{}}
	for _, f := range setup.Functions {
		n.calls[f.Name] = f.Calls
		for _, callee := range f.Calls {
			n.callers[callee] = append(n.callers[callee], f.Name)
		}
	}
	n.functions = slices.DeleteFunc(slices.Clone(setup.Functions), func(f Function) bool {
		return setup.Space.OrderOnly || len(n.callers[f.Name]) == 0 || f.Decided || slices.Contains(f.Calls, f.Name) || slices.Contains(setup.Fixed, f.Name)
	})
	return n
}

// manySites is more calls than a callee has in most C files.
const manySites = 12

// resume starts with the decisions that have been tried least.
func (n *inlining) resume(sizes metric.Values) {
	n.sizes, n.untried = sizes, nil
	n.kept = n.inlined
	merged := n.recipeWith(nil).Link == recipe.Merge
	for _, f := range n.functions {
		for _, d := range guess(f, float64(len(n.callers[f.Name])), sizes[f.Name], merged) {
			// Among hundreds of callees, few get a build, so what is at stake must count too.
			if d.promise *= max(1, float64(len(n.callers[f.Name]))/manySites); n.lost[d.callee+d.attribute] {
				d.promise /= 100
			}
			n.untried = append(n.untried, d)
		}
	}
	slices.SortStableFunc(n.untried, func(a, b decision) int { return cmp.Compare(b.promise, a.promise) })
}

// guess returns the decisions that may gain for a callee, which is left with so many bytes.
func guess(f Function, sites, bytes float64, merged bool) []decision {
	// What a function costs beyond its body, and a call beyond the inlined code, in bytes.
	const frame, call = 45, 14
	if bytes == 0 {
		body := float64(f.Size)
		if sites == 1 { // only where it crowds the caller's registers
			return []decision{{f.Name, recipe.NoInline, min(1, body/300) / 4}}
		}
		return []decision{{f.Name, recipe.NoInline, min(2, (sites-1)*body/(frame+sites*call)/2)}}
	}
	body, saved := max(1, bytes-frame), sites*call
	if f.Static || merged {
		saved += bytes
	}
	all := []decision{{f.Name, recipe.Inline, min(2, saved/(sites*body))}}
	if all[0].promise < 0.35 {
		all = nil
	}
	if bytes < 4*frame { // it may be inlined in some places
		all = append(all, decision{f.Name, recipe.NoInline, 0.3})
	}
	return all
}

// reach returns the functions whose size may change with a callee's fate: its callers, those
// that they are inlined into, and the functions that are inlined into it. It returns none if
// one of them is taken.
func (n *inlining) reach(callee string, taken map[string]bool) []string {
	all, seen, free := []string{callee}, map[string]bool{callee: true}, !taken[callee]
	var visit func(from string, next map[string][]string, present bool)
	visit = func(from string, next map[string][]string, present bool) {
		for _, name := range next[from] {
			if _, defined := n.calls[name]; free && defined && !seen[name] && (present || n.sizes[name] == 0) {
				if all, seen[name], free = append(all, name), true, !taken[name]; n.sizes[name] == 0 {
					visit(name, next, present)
				}
			}
		}
	}
	visit(callee, n.callers, true)
	if visit(callee, n.calls, false); !free {
		return nil
	}
	return all
}

func (n *inlining) trial() (recipe.Recipe, func(Result), bool) {
	var tried []decision
	var reaches [][]string
	reached, decided := map[string]bool{}, map[string]bool{}
	for _, d := range n.decisions {
		decided[d.callee] = true
	}
	n.untried = slices.DeleteFunc(n.untried, func(d decision) bool {
		if decided[d.callee] {
			return true
		}
		reach := n.reach(d.callee, reached)
		if reach == nil {
			return false
		}
		for _, name := range reach {
			reached[name] = true
		}
		tried, reaches = append(tried, d), append(reaches, reach)
		return true
	})
	before := n.sizes
	return n.recipeWith(slices.Concat(n.decisions, tried)), func(result Result) {
		n.sizes = maps.Clone(n.sizes)
		for i := 0; i < len(tried) && result.Functions != nil; i++ {
			n.learn(tried[i], reaches[i], before, result.Functions)
		}
	}, len(tried) > 0
}

func (n *inlining) learn(d decision, reach []string, before, after metric.Values) {
	gain, stale := 0.0, false
	for _, name := range reach {
		gain, stale = gain+before[name]-after[name], stale || before[name] != n.sizes[name]
	}
	switch {
	case gain <= 0:
		n.lost[d.callee+d.attribute] = true
	case stale:
		n.untried = slices.Insert(n.untried, 0, d)
	default:
		n.decisions = append(slices.Clip(n.decisions), d)
		for _, name := range reach {
			n.sizes[name] = after[name]
		}
	}
}

func (n *inlining) verdict() func(Result, bool) {
	checked := n.inlined
	return func(result Result, keep bool) {
		if !keep {
			n.inlined = n.kept
			return
		}
		sizes := maps.Clone(result.Functions)
		for name, size := range n.sizes {
			if size != checked.sizes[name] { // it has gained since
				sizes[name] = size
			}
		}
		n.kept, n.sizes = inlined{checked.decisions, result.Functions}, sizes
	}
}
