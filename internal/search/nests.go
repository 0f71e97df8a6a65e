package search

import (
	"slices"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/recipe"
)

// adjustWeight is the weight of each way to adjust a nest that has gained from Polly.
const adjustWeight = 14

// addNestMoves adds the moves for one nest. One without a name stands for all.
func (m *moves) addNestMoves(nest hot.Loop) {
	family := m.newFamily(nest)
	for i, t := range m.space.Treatments {
		m.add(&move{prior: t.Weight * m.importance(nest), lever: i == 0 && !m.space.Micro, family: family, draw: func(recipe.Unit, bool) edit { return m.treat(nest, t.Stage) }})
	}
	usesPolly := func(u recipe.Unit) bool { return treatmentOf(u, nest).Passes.Has(recipe.Polly) }
	for i, row := range m.space.NestOptions {
		m.add(&move{prior: adjustWeight * m.importance(nest) / (1 + float64(i)/4), needs: usesPolly, draw: func(u recipe.Unit, first bool) edit {
			s := treatmentOf(u, nest)
			s.Options = recipe.WithOption(s.Options, firstOrAny(m.random, row.Settings(), first))
			return m.treat(nest, s)
		}})
	}
}

func treats(s recipe.Stage, nest hot.Loop) bool {
	return s.Tag == nestStage && (len(s.Nests) == 0 || slices.Contains(s.Nests, nest.Name))
}

func treatmentOf(u recipe.Unit, nest hot.Loop) recipe.Stage {
	if i := slices.IndexFunc(u.Stages, func(s recipe.Stage) bool { return treats(s, nest) }); i >= 0 {
		return u.Stages[i]
	}
	return recipe.Stage{}
}

// treat returns the edit that gives a nest the passes and options of a stage, in
// place of any that it, or a loop in or around it, had. Nests with the same
// treatment share a stage.
func (m *moves) treat(nest hot.Loop, with recipe.Stage) edit {
	preInline := recipe.Stage{Tag: preInlineStage, Passes: m.read("cgscc(inline,function(sroa,early-cse,simplifycfg,instcombine))")}
	if m.focused() {
		preInline.Functions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.hot.Treated, m.hot.Helpers))))
	}
	overlaps := func(name recipe.LoopName) bool {
		return slices.ContainsFunc(m.hot.Loops, func(l hot.Loop) bool { return l.Name == name && l.Overlaps(nest) })
	}
	return edit{apply: func(u recipe.Unit) (recipe.Unit, bool) {
		own := m.hotFunctions()
		own.Tag, own.Options, own.Passes = nestStage, with.Options, with.Passes
		if nest.Name.Line > 0 {
			own.Nests = []recipe.LoopName{nest.Name}
		}
		var stages []recipe.Stage
		for _, s := range u.Stages {
			switch s.Tag {
			case preInlineStage:
			case nestStage:
				if s.Nests = slices.DeleteFunc(slices.Clone(s.Nests), overlaps); s.DoesAs(own) {
					own.Nests = slices.SortedFunc(slices.Values(slices.Concat(own.Nests, s.Nests)), recipe.LoopName.Compare)
				} else if len(s.Nests) > 0 {
					stages = append(stages, s)
				}
			case inlineStage:
				stages = append(stages, own, s)
			default:
				stages = append(stages, s)
			}
		}
		u.Stages = stages
		u.Stages = slices.Insert(stages, u.StageAt(nestStage), preInline)
		return u, true
	}}
}
