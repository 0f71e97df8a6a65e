package search

import (
	"slices"

	"github.com/passtune/passtune/internal/recipe"
)

// adopt gives a recipe from an earlier search the tags that edits go by.
func (m *moves) adopt(r recipe.Recipe) recipe.Recipe {
	if !m.fast {
		return m.prepare(r)
	}
	u := r.Units[0]
	u.Stages = slices.Clone(u.Stages)
	inline := slices.IndexFunc(u.Stages, func(s recipe.Stage) bool {
		return len(s.Functions)+len(s.Except) == 0 && s.Passes.Has("inline") && s.Passes.Has("gvn")
	})
	if inline < 0 {
		inline, u.Stages = len(u.Stages), append(u.Stages, recipe.Stage{})
	}
	for i := range u.Stages[:inline] {
		if s := &u.Stages[i]; len(s.Nests) > 0 {
			s.Tag = nestStage
		} else if s.Passes.Has("inline") {
			s.Tag = preInlineStage
		}
	}
	u.Stages[inline].Tag, u.Stages[inline].Passes = inlineStage, u.Stages[inline].Passes.Tagged("")

	// Edits put experimental passes into the hot stage, so that must reach no unchecked function.
	searched, at := m.hotFunctions(), len(u.Stages)
	for i := inline + 1; i < len(u.Stages); i++ {
		if u.Stages[i].Passes.Has("loop-vectorize") {
			at = i // of a pair, the hot one comes last
		}
	}
	if searched.Tag = hotStage; at == len(u.Stages) {
		return r.WithUnit(0, u.WithLast(searched))
	}
	old := u.Stages[at]
	if len(old.Functions)+len(old.Except) == 0 && len(searched.Functions)+len(searched.Except) > 0 {
		between, split := m.splitLate(old.Passes)
		split = slices.Insert(split, 0, recipe.Stage{Passes: between})
		for i := range split {
			split[i].Options = old.Options
		}
		u.Stages = slices.Replace(u.Stages, at, at+1, split...)
		return r.WithUnit(0, u)
	}
	old.Tag, old.Passes = hotStage, old.Passes.Tagged(hotStage)
	if len(old.Functions) > 0 && slices.ContainsFunc(old.Functions, func(name string) bool { return slices.Contains(m.space.Unchecked, name) }) ||
		len(old.Functions) == 0 && slices.ContainsFunc(m.space.Unchecked, func(name string) bool { return !slices.Contains(old.Except, name) }) {
		return r.WithUnit(0, u.WithLast(searched)) // it reaches unchecked code, so it stays as it is
	}
	return r.WithUnit(0, u.WithStage(at, old))
}
