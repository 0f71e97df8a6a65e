package search

import (
	"math"
	"slices"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/recipe"
)

// The tags of the stages of a recipe for speed, in their order. Nests come before
// the inliner's stage, since its loop passes spoil them for the dependence analyses.
const (
	preInlineStage = "pre-inline" // only before nests, so that their small helpers are part of them
	nestStage      = "nest"
	inlineStage    = "inline"
	hotStage       = "hot" // the vectoriser and its neighbours; cold code has a standard copy
)

// focused reports whether only hot functions get searched passes.
func (m *moves) focused() bool { return len(m.hot.Treated) > 0 }

// hotFunctions returns an empty stage for the functions that experimental rows may reach.
func (m *moves) hotFunctions() recipe.Stage {
	if m.focused() {
		return recipe.Stage{Functions: m.hot.Treated}
	}
	return recipe.Stage{Except: m.space.Unchecked}
}

// splitForSpeed cuts a level's two stages where the levers need it.
func (m *moves) splitForSpeed(u recipe.Unit) recipe.Unit {
	early, inline := u.Stages[0], u.Stages[0]
	early.Passes, inline.Passes = early.Passes.CutBefore("inline")
	inline.Attributes, inline.Tag = nil, inlineStage
	between, late := m.splitLate(u.Stages[1].Passes)
	inline.Passes = slices.Concat(inline.Passes, between)
	u.Stages = append([]recipe.Stage{early, inline}, late...)
	return u
}

// splitLate returns the passes before the vectoriser's row, and stages for the rest. Only that row stands twice, for
// cold and for hot code: the module passes around it ignore masks, and a second cg-profile makes invalid IR.
func (m *moves) splitLate(passes recipe.Pipeline) (before recipe.Pipeline, stages []recipe.Stage) {
	before, rest := passes.CutBefore("loop-vectorize")
	late, last := rest.CutAfter("loop-vectorize")
	searched := m.hotFunctions()
	searched.Passes, searched.Tag = late.Tagged(hotStage), hotStage
	if len(searched.Functions)+len(searched.Except) > 0 {
		cold := searched.Complement()
		cold.Passes, cold.Tag = late, ""
		stages = append(stages, cold)
	}
	return before, append(stages, searched, recipe.Stage{Passes: last})
}

// beforeVectoriser is the first place in the hot stage.
var beforeVectoriser = place{hotStage, hotStage + "float2int#1"}

// read returns passes with new tags, or none if this LLVM lacks one.
func (m *moves) read(list string) recipe.Pipeline {
	passes, _ := m.space.Catalogue.Read(list)
	return passes.Joined().Tagged(m.newTag())
}

// simplifiers find what the inliner's one round has left, or the unroller has laid open.
const simplifiers = "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,instcombine," +
	"licm,simple-loop-unswitch<nontrivial>,simplifycfg,gvn,instcombine"

// addSpeedMoves adds the moves that only a recipe for speed has.
func (m *moves) addSpeedMoves() {
	for _, at := range []place{beforeVectoriser, {stage: hotStage}} {
		m.add(&move{prior: 2, draw: func(recipe.Unit, bool) edit {
			passes := m.read(simplifiers).Leaves()
			return edit{apply: func(u recipe.Unit) (recipe.Unit, bool) { return m.insertAt(u, at, passes...) }}
		}})
	}
	nests := m.hot.Nests()
	if len(m.hot.Loops) == 0 {
		nests = []hot.Loop{{}} // all at once, unnamed
	}
	for _, nest := range nests {
		m.addNestMoves(nest)
	}
	for _, l := range m.hot.Loops {
		vectoriser := m.newFamily(l)
		for _, row := range hintRows {
			family := vectoriser
			if row.hint != recipe.Width && row.hint != recipe.Interleave {
				family = nil
			}
			if row.height == l.Height && (!m.space.Micro || row.hint == recipe.Unroll || row.hint == recipe.Jam) {
				m.add(&move{prior: row.weight * m.importance(l), family: family, draw: func(_ recipe.Unit, first bool) edit {
					return m.setHint(l, row.hint, firstOrAny(m.random, row.values, first))
				}})
			}
		}
	}
}

// importance scales a move's weight for a loop, by its share of the hot time.
func (m *moves) importance(l hot.Loop) float64 {
	if l.Share == 0 {
		return 1
	}
	return math.Pow(l.Share/m.hot.Share, 0.75)
}

// hintRows are the hints to try on loops of each height, the most promising first.
var hintRows = []struct {
	hint   recipe.Hint
	height int
	values []int
	weight float64
}{
	{recipe.Unroll, 0, []int{4, 1, 2, 8, 3, 16}, 12},
	{recipe.Width, 0, []int{8, 1, 4, 16, 2}, 9},
	{recipe.Interleave, 0, []int{4, 1, 2, 8}, 7},
	{recipe.Align, 0, []int{64, 32}, 3},
	{recipe.Distribute, 0, []int{1}, 1.5},
	{recipe.Jam, 1, []int{4, 2, 8}, 5},
	{recipe.Unroll, 1, []int{2, 1, 4}, 2},
}

func (m *moves) setHint(l hot.Loop, hint recipe.Hint, value int) edit {
	jam := recipe.NewPass(recipe.JamPass, m.newTag())
	return edit{apply: func(u recipe.Unit) (recipe.Unit, bool) {
		hints := u.HintsOf(l.Name)
		hints[hint] = value
		if u = u.WithHints(l.Name, hints); hint == recipe.Jam && !u.Stages[u.StageAt(hotStage)].Passes.Has(jam.Name) {
			return m.insertAt(u, beforeVectoriser, jam)
		}
		return u, true
	}}
}
