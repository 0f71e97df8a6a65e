package search

import (
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// layers is auto for size at function scope. A recipe has three layers: what holds for the
// whole module, which functions are inlined, and what each function gets afterwards. They
// take turns, each with the others held still.
type layers struct {
	Setup
	stateless
	line
	begun  int    // lines so far
	scouts []line // those that have had their short try, while others are to come
	turns  []turn // the first is under way
	asked  int    // in this turn

	pending []func(Result)
	// Since the last check:
	trials   int
	checking bool
	checked  string // the identity of its recipe
}

type turn struct {
	layer layer // nil: the module's
	most  int   // requests
}

// layer changes many functions in one build, and credits each change with the size of the
// functions that it reaches.
type layer interface {
	resume(sizes metric.Values)
	// trial returns a recipe to build and what takes its result, or false if it has none now.
	trial() (recipe.Recipe, func(Result), bool)
	// verdict returns what keeps or drops the gains so far, once they have been checked.
	verdict() func(result Result, keep bool)
}

func newLayers(setup Setup) *layers {
	if setup.Tight { // a trial takes no time, so it must not touch what does
		setup.Fixed = slices.Concat(setup.Fixed, hotNames(setup.Functions, 0))
	}
	l := &layers{Setup: setup}
	l.begin()
	return l
}

func (l *layers) compose(r recipe.Recipe, decisions []decision, s state) recipe.Recipe {
	u := l.treating.over(r.Units[0], s)
	callees := map[string][]string{}
	for _, d := range decisions {
		callees[d.attribute] = append(callees[d.attribute], d.callee)
	}
	for _, attribute := range []string{recipe.Inline, recipe.NoInline} {
		if len(callees[attribute]) > 0 {
			u = u.WithAttribute(attribute, callees[attribute]...)
		}
	}
	return r.WithUnit(0, u)
}

func (l *layers) with(r recipe.Recipe) recipe.Recipe {
	return l.compose(r, l.inlining.decisions, l.treating.state)
}

func (l *layers) Propose(float64) (Request, bool) {
	const turns = 8 // more than a round and a new beginning
	for range turns {
		next := l.fromLayer
		if l.turns[0].layer == nil {
			next = l.fromModule
		}
		if request, ok := next(); ok || len(l.pending) > 0 || l.stuck() {
			return request, ok
		}
		l.advance()
	}
	return Request{}, false
}

// sound reports whether there is a build that works and keeps to the limits. The other layers need one.
func (l *layers) sound() bool { return l.best.Complete && l.best.Score.Excess == 0 }

// stuck reports whether the first line has no such build yet. A later line without one is given up.
func (l *layers) stuck() bool { return l.begun == 1 && !l.sound() }

func (l *layers) ask(request Request, then func(Result)) (Request, bool) {
	request.ByFunction, l.pending = true, append(l.pending, then)
	l.asked++
	return request, true
}

// moduleHasAsked reports whether the module's turn has had its requests. It goes on until a
// build is sound, though it waits for the first results to show that.
func (l *layers) moduleHasAsked() bool {
	awaitsFirst := len(l.pending) > 0 && l.asked <= len(l.pending)+1
	return l.asked >= l.turns[0].most && !l.module.starting() && (!l.stuck() || awaitsFirst)
}

func (l *layers) fromModule() (Request, bool) {
	// A short turn keeps few requests open, so that its edits can build on each other.
	if l.moduleHasAsked() || len(l.pending) >= min(l.Window, max(4, l.round/8)) {
		return Request{}, false
	}
	request, ok := l.module.Propose(0)
	if !ok {
		return request, false
	}
	request.Recipe = l.with(request.Recipe)
	return l.ask(request, func(result Result) {
		l.module.Observe(result)
		l.best = l.module.best.result
	})
}

// A trial's result holds only for functions that have not changed since it was planned, so
// a quarter of the window is used. Gains are checked together after so many trials.
const checkEvery = 5

func (l *layers) fromLayer() (Request, bool) {
	if len(l.pending) >= max(1, l.Window/4) {
		return Request{}, false
	}
	if l.trials >= checkEvery {
		if request, ok := l.check(); ok {
			return request, true
		}
	}
	if l.asked < l.turns[0].most {
		if r, then, ok := l.turns[0].layer.trial(); ok {
			return l.ask(Request{Recipe: r, Cutoff: metric.Unbeatable}, func(result Result) {
				l.trials++
				then(result)
			})
		}
	}
	return l.check()
}

// check asks for the whole recipe, if that is new: sizes may not add up, and nothing has been run.
func (l *layers) check() (Request, bool) {
	r := l.with(l.module.best.recipe)
	identity := r.Identity()
	if l.checking || identity == l.checked {
		return Request{}, false
	}
	verdict := l.turns[0].layer.verdict()
	l.trials, l.checking, l.checked = 0, true, identity
	return l.ask(Request{Recipe: r, Cutoff: l.best.Score.Eased(1e-9)}, func(result Result) {
		keep := result.Complete && !l.best.Score.Better(result.Score)
		if verdict(result, keep); keep {
			l.best = result
		} else {
			l.checked = l.with(l.module.best.recipe).Identity()
		}
		l.checking = false
	})
}

func (l *layers) Observe(result Result) {
	then := l.pending[0]
	l.pending = l.pending[1:]
	then(result)
}
