package search

import (
	"hash/fnv"
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// auto climbs from the standard levels by small edits to options and passes. With
// a noisy objective, generations does that instead.
//
// Many requests are open at once, so an edit's result usually comes when the
// climb has moved on. An edit that gained is then made again on the present
// recipe, and the climb goes on from there without waiting for the verdict.
type auto struct {
	Setup
	stateless
	moves *moves

	best    *point // the best that was measured in full
	settled *point // where the climb stands, as far as results are in
	present *point // settled, plus the gains that are still being confirmed
	open    []*point
	urgent  []*point
	seen    map[uint64]bool
	stalled int // results since the climb last gained
}

// point is a recipe on its way through the search.
type point struct {
	recipe recipe.Recipe
	role   role
	parent *point // dropped once the point has its result
	edit   edit
	result Result
}

type role int

const (
	start   role = iota
	trial        // one new edit
	merger       // an edit that gained elsewhere
	restart      // a jump away from the best, taken whatever it scores
)

// firstAdvice is how many learned recipes come before all else.
const firstAdvice = 3

// patience is how many results without a gain end a climb.
const patience = 250

func newAuto(setup Setup) Strategy {
	if setup.Noise > 0 {
		return newGenerations(setup)
	} else if setup.Objective.Additive && !setup.Objective.Maximise && len(setup.Functions) > 0 {
		return newLayers(setup)
	}
	return newClimb(setup, newMoves(setup))
}

func newClimb(setup Setup, m *moves) *auto {
	a := &auto{Setup: setup, moves: m, seen: map[uint64]bool{}}
	for _, r := range setup.Starts {
		a.urgent = append(a.urgent, &point{recipe: a.moves.prepare(r), role: start})
	}
	a.present = a.urgent[0]
	advice := setup.Advice(firstAdvice)
	for _, least := range usualWeights[:len(usualWeights)-min(len(advice), 1)] {
		if usual := a.moves.usual(a.present.recipe, least); usual.Identity() != a.present.recipe.Identity() {
			a.urgent = slices.Insert(a.urgent, 1, &point{recipe: usual, role: start})
		}
	}
	if m.fast {
		a.addSpeedStarts()
	}
	for _, r := range slices.Backward(slices.Concat(setup.Seeds, advice)) {
		a.urgent = slices.Insert(a.urgent, 0, &point{recipe: m.adopt(r), role: start})
	}
	a.present = a.urgent[0]
	a.best = &point{recipe: a.present.recipe, result: Result{Score: metric.Worst}}
	a.settled = a.best
	return a
}

// addSpeedStarts adds the large levers and, where size counts too, each level with its cold functions small.
func (a *auto) addSpeedStarts() {
	add := func(r recipe.Recipe, edits ...edit) {
		for _, e := range edits {
			if edited, ok := e.on(r); ok {
				r = edited
			}
		}
		if a.isNew(r) {
			a.urgent = append(a.urgent, &point{recipe: r, role: start})
		}
	}
	for _, p := range a.urgent {
		a.isNew(p.recipe)
	}
	add(a.present.recipe, a.moves.levers(a.present.recipe)...)
	for i := 0; i < len(a.Starts) && a.Tight && len(a.Focus) == 0; i++ {
		for _, hot := range [][]string{a.Hot.Treated, hotNames(a.Functions, 0.15)} {
			add(a.moves.prepare(a.Starts[i]), a.moves.coldSmall(hot))
		}
	}
}

// starting reports whether some start is still to be proposed.
func (a *auto) starting() bool { return len(a.urgent) > 0 && a.urgent[0].role == start }

// rebase goes on from the best recipe, whose result something else has changed. No request may be open.
func (a *auto) rebase(result Result) {
	a.best = &point{recipe: a.best.recipe, result: result}
	a.settled, a.present, a.urgent, a.stalled = a.best, a.best, nil, 0
	clear(a.seen)
}

func (a *auto) Propose(float64) (Request, bool) {
	p := a.next()
	if p == nil {
		return Request{}, false
	}
	a.open = append(a.open, p)
	return Request{Recipe: p.recipe, Cutoff: a.best.result.Score}, true
}

func (a *auto) next() *point {
	if a.stalled > patience && len(a.urgent) == 0 {
		a.jump()
	}
	if len(a.urgent) > 0 {
		p := a.urgent[0]
		a.urgent = a.urgent[1:]
		a.isNew(p.recipe)
		return p
	}
	const attempts = 200
	for range attempts {
		e := a.moves.draw(a.present.recipe)
		if r, ok := e.on(a.present.recipe); ok && a.isNew(r) {
			return &point{recipe: r, role: trial, parent: a.present, edit: e}
		}
		a.moves.learn(e, noEffect)
	}
	return nil
}

func (a *auto) isNew(r recipe.Recipe) bool {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(r.Identity()))
	key := hash.Sum64()
	known := a.seen[key]
	a.seen[key] = true
	return !known
}

// jump starts a new climb a few edits away from the best recipe.
func (a *auto) jump() {
	r := a.best.recipe
	for range 3 + a.Random.IntN(6) {
		if edited, ok := a.moves.drawJump(r).on(r); ok {
			r = edited
		}
	}
	a.moves.forget()
	a.present, a.stalled = &point{recipe: r, role: restart}, 0
	a.urgent = append(a.urgent, a.present)
}

func (a *auto) Observe(result Result) {
	p := a.open[0]
	a.open = a.open[1:]
	p.result = result
	a.stalled++
	if result.Complete && a.gains(p, a.best) {
		a.best = p
	}
	if p.role == trial {
		a.observeTrial(p)
	} else {
		a.observeStep(p)
	}
	p.parent = nil
}

func (a *auto) gains(p, over *point) bool {
	return p.result.Score.Better(over.result.Score) && p.result.Score != metric.Worst
}

func (a *auto) observeTrial(p *point) {
	parent := p.parent
	switch {
	case p.result.Score == metric.Worst && p.result.Object != "" && !parent.result.Complete && parent == a.present:
		// The parent was never run, so the fault may be its own.
		a.settled, a.present = a.best, a.best
	case p.result.Object == parent.result.Object:
		a.moves.learn(p.edit, noEffect)
		if parent == a.present && !p.edit.grows {
			a.settled, a.present = p, p
		}
	case !a.gains(p, parent):
		a.moves.learn(p.edit, loss)
		if parent == a.present && p.result.Score == parent.result.Score && p.result.Score != metric.Worst {
			a.settled, a.present = p, p
		}
	default:
		a.moves.learn(p.edit, gain)
		if a.gains(p, a.settled) {
			a.settled, a.stalled = p, 0
		}
		if parent == a.present {
			a.present = a.settled
		} else if !a.merge(p.edit) && !a.awaitsPresent() {
			a.present = a.settled
		}
	}
}

// awaitsPresent reports whether the present recipe's result is still to come.
func (a *auto) awaitsPresent() bool {
	return slices.Contains(a.open, a.present) || slices.Contains(a.urgent, a.present)
}

// merge makes an edit on the present recipe, and goes on from there.
func (a *auto) merge(e edit) bool {
	r, ok := e.on(a.present.recipe)
	if ok = ok && a.isNew(r); ok {
		a.present = &point{recipe: r, role: merger, parent: a.present, edit: e}
		a.urgent = append(a.urgent, a.present)
	}
	return ok
}

// observeStep takes the result of a point that the climb went on from unseen.
func (a *auto) observeStep(p *point) {
	won := a.gains(p, a.settled) || p.role == restart && p.result.Score != metric.Worst
	if won {
		a.settled, a.stalled = p, 0
	}
	if !a.awaitsPresent() {
		a.present = a.settled
	}
	// The edit may have lost only for an earlier merger that it was built on.
	if !won && p.role == merger && a.gains(a.settled, p.parent) && a.gains(p, p.parent) {
		a.merge(p.edit)
	}
}
