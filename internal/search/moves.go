package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
)

// move is a kind of edit, with what the search has seen of it.
type move struct {
	prior float64 // a weight of the allow-list
	// draw returns an edit for a unit. The first that a move is asked for is its
	// most promising.
	draw         func(u recipe.Unit, first bool) edit
	needs        func(recipe.Unit) bool // nil: it suits any
	lever        bool                   // it may gain so much that it is tried before anything else
	family       *family                // nil: it stands alone
	tried        bool
	gains, tries float64
}

// family is moves that tend to have an effect, or none, together: the ways to
// restructure one nest, or to vectorise one loop.
type family struct {
	standing float64
	patience float64 // the share of its standing that it keeps after an edit without effect
}

// newFamily is the more patient, the more important the loop.
func (m *moves) newFamily(l hot.Loop) *family { return &family{1, 0.5 + 0.35*m.importance(l)} }

// weight returns the move's prior, less what its family has lost.
func (mv *move) weight() float64 {
	if mv.family == nil {
		return mv.prior
	}
	return mv.prior * mv.family.standing
}

type outcome int

const (
	gain outcome = iota
	loss
	slight // a loss too small to show that the edit did what it is for
	noEffect
	repeated // the recipe has been tried
)

// moves chooses edits: first every promising move once, then by their record.
type moves struct {
	space     recipe.Space
	hot       hot.Map
	fast      bool // recipes have the stages for speed
	templates bool // the code is C++, in which many functions tend to be the same
	random    *rand.Rand
	all       []*move
	opening   []*move
	opened    bool // the opening is over
	tags      int
}

// openingWeight is the least weight of a move that is tried before all others.
const openingWeight = 3

func newMoves(setup Setup) *moves {
	m := &moves{space: setup.Space, hot: setup.Hot, random: setup.Random}
	m.fast = m.space.Aim == recipe.Fast && m.space.Maskable && !m.space.OrderOnly
	m.templates = slices.ContainsFunc(setup.Functions, func(f Function) bool { return strings.HasPrefix(f.Name, "_Z") })
	add := func(prior float64, draw func(recipe.Unit, bool) edit) { m.add(&move{prior: prior, draw: draw}) }
	aim := m.space.Aim
	var helps []knowledge.Help
	if setup.Knowledge != nil {
		helps = setup.Knowledge.Helps()
	}
	for _, row := range m.space.Options {
		row = heed(row, aim, helps)
		add(row.Weights[aim], func(u recipe.Unit, first bool) edit { return m.setOption(u, row, first) })
	}
	for _, row := range m.space.Passes {
		add(row.Weights[aim], func(u recipe.Unit, first bool) edit { return m.insert(u, row, first) })
		add(cmp.Or(row.Remove[aim], 0.5), func(u recipe.Unit, first bool) edit { return m.remove(u, row.Name, first) })
		for _, param := range row.Params {
			add(recipe.ParamWeights(param)[aim], func(u recipe.Unit, first bool) edit { return m.setParam(u, row.Name, param, first) })
		}
	}
	shift := func(u recipe.Unit, _ bool) edit { return m.shift(u) }
	if m.fast {
		add(2, shift)
		m.addSpeedMoves()
	} else if !m.space.NoPasses {
		add(8, shift)
		add(5, m.repeat)
	}
	if m.addThreadMoves(); !setup.Objective.Additive {
		m.addFunctionMoves(setup)
	}
	for _, mv := range m.all {
		if mv.prior >= openingWeight {
			m.opening = append(m.opening, mv)
		}
	}
	slices.SortStableFunc(m.opening, func(a, b *move) int { return cmp.Compare(b.prior, a.prior) })
	return m
}

func (m *moves) add(mv *move) {
	if mv.prior > 0 {
		m.all = append(m.all, mv)
	}
}

// levers returns an edit of each move that is one, the least promising first:
// where two conflict, the later holds.
func (m *moves) levers(r recipe.Recipe) (edits []edit) {
	for _, mv := range slices.Backward(m.opening) {
		if mv.lever {
			edits = append(edits, m.edit(mv, r))
		}
	}
	return edits
}

// usualWeights are the least weights of an option that helps on most programs, and on many.
var usualWeights = []float64{7, 6}

// usual returns r with all such options at once, which is a good guess when there
// is time for few candidates.
func (m *moves) usual(r recipe.Recipe, least float64) recipe.Recipe {
	for _, row := range m.space.Options {
		if row.Weights[m.space.Aim] >= least && row.Tier == recipe.StandardTier {
			r, _ = m.setOption(r.Units[0], row, true).on(r)
		}
	}
	if row, usable := m.space.Row(recipe.MergePass); usable && m.templates {
		r, _ = m.insert(r.Units[0], row, true).on(r)
	}
	return r
}

// promise estimates the chance that the move's next edit gains. The prior counts
// as much as a few tries.
func (mv *move) promise() float64 {
	const priorTries, gainsPerWeight = 3, 0.04
	return (mv.gains + priorTries*gainsPerWeight*mv.weight()) / (mv.tries + priorTries)
}

func (m *moves) draw(r recipe.Recipe) edit {
	suits := func(mv *move) bool { return mv.needs == nil || mv.needs(r.Units[0]) }
	slices.SortStableFunc(m.opening, func(a, b *move) int { return cmp.Compare(b.weight(), a.weight()) })
	if i := slices.IndexFunc(m.opening, suits); i >= 0 && m.opening[i].weight() >= openingWeight {
		mv := m.opening[i]
		m.opening = slices.Delete(m.opening, i, i+1)
		return m.edit(mv, r)
	}
	m.opened = true
	return m.edit(m.pick(func(mv *move) float64 {
		if !suits(mv) {
			return 0
		}
		return mv.promise()
	}), r)
}

// drawJump draws an edit that is likely to change the code, for better or worse.
func (m *moves) drawJump(r recipe.Recipe) edit {
	return m.edit(m.pick(func(mv *move) float64 { return mv.gains + 0.01*mv.prior }), r)
}

func (m *moves) edit(mv *move, r recipe.Recipe) edit {
	e := mv.draw(r.Units[0], !mv.tried)
	e.move, mv.tried = mv, true
	return e
}

func (m *moves) pick(weight func(*move) float64) *move {
	total := 0.0
	for _, mv := range m.all {
		total += weight(mv)
	}
	at := m.random.Float64() * total
	for _, mv := range m.all {
		if at -= weight(mv); at < 0 {
			return mv
		}
	}
	return m.all[len(m.all)-1]
}

func (m *moves) learn(e edit, o outcome) {
	if e.move == nil { // it came from a survey
		return
	}
	switch o {
	case gain:
		e.move.gains++
		e.move.tries++
	case loss, slight:
		e.move.tries++
	case noEffect, repeated:
		e.move.tries += 3
	}
	if f := e.move.family; f != nil && o == gain {
		f.standing = 1
	} else if f != nil && (o == slight || o == noEffect) {
		f.standing = max(0.1, f.standing*f.patience)
	}
}

// forget weakens the record, which a new climb finds less true.
func (m *moves) forget() {
	for _, mv := range m.all {
		mv.gains, mv.tries = mv.gains*0.8, mv.tries*0.8
	}
}

// addedTag starts the tag of a pass that the search has added.
const addedTag = "+"

func (m *moves) newTag() string {
	m.tags++
	return fmt.Sprint(addedTag, m.tags)
}

func choose[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func firstOrAny[T any](random *rand.Rand, items []T, first bool) T {
	if first {
		return items[0]
	}
	return choose(random, items)
}
