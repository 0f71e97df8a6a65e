package search

import (
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// treating is the layer that gives functions their own passes and attributes. After the shared
// stages comes a row of treatments, each for some functions. A trial adds a treatment for all
// functions, or turns one round for all, and each function that got smaller keeps the change.
type treating struct {
	*moves
	recipeOf  func(state) recipe.Recipe
	free      []string // the functions that may be treated
	unchecked map[string]bool
	kinds     []*kind
	row       []*treatment
	state     state
	kept      state // when last checked

	seen      map[memo.Key]bool
	due       []*treatment // to be tried before any new one
	fruitless int          // trials since the last gain

	attributesOnly bool // no passes are tried yet
}

// treatment is a stage without its functions.
type treatment struct {
	recipe.Stage
	kind *kind
}

// state has an entry for each function that the object holds.
type state map[string]*treated

type treated struct {
	with map[*treatment]bool // never changed
	size float64
}

// A place in the row must be worth a share of the size, which grows to fullWorth as the row
// fills. That keeps a recipe readable, and its rebuild quick.
const fullRow, fullWorth = 30, 0.0006

// treatingPatience is how many trials without a gain end a turn.
const treatingPatience = 24

func newTreating(m *moves, setup Setup, recipeOf func(state) recipe.Recipe) *treating {
	t := &treating{moves: m, recipeOf: recipeOf, kinds: m.kinds(), unchecked: map[string]bool{}, seen: map[memo.Key]bool{}}
	for _, name := range m.space.Unchecked {
		t.unchecked[name] = true
	}
	for _, f := range setup.Functions {
		if !slices.Contains(setup.Fixed, f.Name) {
			t.free = append(t.free, f.Name)
		}
	}
	return t
}

// resume tries the attributes again, since the code has changed.
func (t *treating) resume(sizes metric.Values) {
	before := t.state
	t.state, t.fruitless = state{}, 0
	for _, name := range t.free {
		if size := sizes[name]; size > 0 {
			if t.state[name] = (&treated{size: size}); before[name] != nil {
				t.state[name].with = before[name].with
			}
		}
	}
	t.kept = maps.Clone(t.state)
	if t.row == nil {
		for _, attribute := range t.space.Attributes(t.recipeOf(nil).Units[0].Level) {
			t.row = append(t.row, &treatment{Attributes: []string{attribute}})
		}
	}
	t.due = slices.DeleteFunc(slices.Clone(t.row), func(own *treatment) bool { return own.kind != nil })
}

// over returns u with the treatments of a state.
func (t *treating) over(u recipe.Unit, s state) recipe.Unit {
	functions := map[*treatment][]string{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		for own := range s[name].with {
			functions[own] = append(functions[own], name)
		}
	}
	u.Stages = slices.Clone(u.Stages)
	for _, own := range t.row {
		if stage := own.Stage; len(functions[own]) > 0 {
			stage.Functions = functions[own]
			u.Stages = append(u.Stages, t.space.Unhindered(stage, u.Level)...)
		}
	}
	return u
}

func (t *treating) inUse() []*treatment {
	has := map[*treatment]bool{}
	for _, f := range t.state {
		maps.Copy(has, f.with)
	}
	return slices.DeleteFunc(slices.Clone(t.row), func(own *treatment) bool { return !has[own] })
}

func (t *treating) trial() (recipe.Recipe, func(Result), bool) {
	const attempts = 100
	for i := 0; i < attempts && len(t.state) > 0 && (len(t.due) > 0 || !t.attributesOnly && t.fruitless < treatingPatience); i++ {
		used := t.inUse()
		own := t.next(used)
		before, tried := maps.Clone(t.state), t.turnedRound(own)
		r := t.recipeOf(tried)
		if key := keyOf(r); !t.seen[key] && r.Safe() {
			t.seen[key] = true
			return r, func(result Result) { t.learn(own, !slices.Contains(used, own), before, tried, result) }, true
		}
		own.kind.note(0)
	}
	return recipe.Recipe{}, nil, false
}

func (t *treating) turnedRound(own *treatment) state {
	tried, experimental := maps.Clone(t.state), own.Passes.IsExperimental()
	for name, f := range t.state {
		if !experimental || !t.unchecked[name] {
			with := maps.Collect(maps.All(f.with))
			if with[own] = true; f.with[own] {
				delete(with, own)
			}
			tried[name] = &treated{with: with}
		}
	}
	return tried
}

// next returns the treatment to turn round. A new one goes after the other passes, or among them.
func (t *treating) next(used []*treatment) (own *treatment) {
	if len(t.due) > 0 {
		own, t.due = t.due[0], t.due[1:]
		return own
	} else if len(used) > 3 && t.random.IntN(8) == 0 {
		return choose(t.random, used)
	}
	own = t.draw(t.kinds)
	at := slices.IndexFunc(t.row, func(other *treatment) bool { return other.kind == nil })
	if at < 0 {
		at = len(t.row)
	}
	if len(used) > 0 && t.random.IntN(4) == 0 {
		at = min(at, slices.Index(t.row, choose(t.random, used)))
	}
	t.row = slices.Insert(t.row, at, own)
	return own
}

func (t *treating) learn(own *treatment, isNew bool, before, tried state, result Result) {
	gain, missed, total := 0.0, 0.0, 0.0
	for name, f := range tried {
		size, now := result.Functions[name], t.state[name]
		if total += now.size; size == 0 || f == before[name] {
			continue
		}
		if f.size, gain = size, gain+max(0, now.size-size); now != before[name] && size >= now.size {
			missed += max(0, before[name].size-size) // it has changed meanwhile, and may gain from both
		}
	}
	used := float64(len(t.inUse()))
	worth := total * fullWorth * used / fullRow * max(1, 2*(used-fullRow))
	if own.kind.note((gain + missed) / total); missed > worth {
		t.due = append(t.due, own)
	}
	if t.fruitless++; gain > worth {
		t.fruitless = 0
	} else if isNew {
		return
	}
	for name, f := range tried {
		if now := t.state[name]; f.size > 0 && f != before[name] && (f.size < now.size || f.size == now.size && len(f.with) < len(now.with)) {
			t.state[name] = f
		}
	}
}

func (t *treating) verdict() func(Result, bool) {
	checked := maps.Clone(t.state)
	return func(result Result, keep bool) {
		if !keep {
			t.state = maps.Clone(t.kept)
			return
		}
		t.kept = checked
		for name, f := range checked {
			if size := result.Functions[name]; size > 0 {
				f.size = size
			}
		}
	}
}
