package search

import (
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// line is how far the three layers have come from one beginning.
type line struct {
	moves    *moves
	module   *auto
	inlining *inlining
	treating *treating
	round    int          // the length of the module's turn
	before   metric.Score // when that round began
	best     Result       // of the three as they were last checked
}

// beginnings list the passes that a line's starts go without. These put code into forms that suit most
// programs, and all later passes build on them, so a climb seldom gets from one line to another.
var beginnings = []string{
	"",
	"instcombine",
	"instcombine aggressive-instcombine gvn early-cse licm loop-rotate indvars jump-threading reassociate correlated-propagation",
}

// scouting reports whether the line is one of the first few of a small program. Its candidates are cheap,
// so each beginning gets a short try before the best goes on.
func (l *layers) scouting() bool {
	return l.Baseline.Cost < smallProgram && l.begun <= len(beginnings) && len(l.scouts) < l.begun
}

// begin starts a line from the standard levels, with nothing in the other layers.
func (l *layers) begin() {
	m := newMoves(l.Setup)
	l.line = line{moves: m, module: newClimb(l.Setup, m), round: firstRound, best: Result{Score: metric.Worst}, before: metric.Worst}
	for name := range strings.FieldsSeq(beginnings[l.begun%len(beginnings)]) {
		for _, start := range l.module.urgent {
			if r, ok := rewrite(m.some(start.recipe.Units[0], name, true), nothing).on(start.recipe); ok {
				start.recipe = r
			}
		}
	}
	for _, start := range l.module.urgent {
		if r, ok := l.moves.coldSmall(hotNames(l.Functions, 0)).on(start.recipe); ok && l.Tight {
			l.module.urgent = append(l.module.urgent, &point{recipe: r, role: start.role})
		}
	}
	l.inlining = newInlining(l.Setup, func(decisions []decision) recipe.Recipe {
		return l.compose(l.module.best.recipe, decisions, l.treating.state)
	})
	l.treating = newTreating(l.moves, l.Setup, func(s state) recipe.Recipe { return l.compose(l.module.best.recipe, l.inlining.decisions, s) })
	// These compare the starts and settle the attributes, on which all else depends.
	l.turns, l.treating.attributesOnly = []turn{{nil, 0}, {l.treating, firstRound}}, true
	if l.begun++; l.scouting() {
		l.turns, l.round = append(l.turns, turn{nil, aloneTurn}), growth*firstRound
	} else if l.begun > 1 {
		l.turns, l.round = append(l.turns, turn{nil, 3 * aloneTurn}), longRound
	}
}

// Rounds grow, so that the course is good whenever the budget ends it. The inner layers come to
// fit the module's so well that it cannot move. So after a long round with less than leastGain
// another line begins, in which the module's layer climbs alone for a while. A scout's does that too.
const (
	firstRound, longRound, growth = 20, 180, 3
	aloneTurn, smallProgram       = 400, 8000 // requests, bytes
	leastGain                     = 0.01
)

// advance begins the next turn.
func (l *layers) advance() {
	if l.turns, l.asked = l.turns[1:], 0; len(l.turns) == 0 || !l.sound() {
		l.treating.attributesOnly = false
		if l.scouting() && (l.round >= longRound || !l.sound()) {
			if l.scouts = append(l.scouts, l.line); l.begun < len(beginnings) {
				l.begin()
				return
			}
			l.line = slices.MinFunc(l.scouts, func(a, b line) int { return a.best.Score.Compare(b.best.Score) })
		} else if !l.sound() || l.round > longRound && !l.best.Score.Better(l.before.Eased(-leastGain)) {
			l.begin()
			return
		}
		l.turns = []turn{{l.inlining, l.round}, {nil, l.round}, {l.treating, 3 * l.round / 2}}
		if l.round >= longRound {
			l.turns = []turn{{l.inlining, l.round}, {l.treating, l.round}, {nil, l.round}}
		}
		l.round, l.before = min(l.round*growth, growth*longRound), l.best.Score
	}
	if next := l.turns[0].layer; next == nil {
		l.module.rebase(l.best)
	} else {
		next.resume(l.best.Functions)
		l.checked = l.with(l.module.best.recipe).Identity()
	}
}
