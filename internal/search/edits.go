package search

import (
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/recipe"
)

// edit is a change that can be made on a recipe and again on its relatives.
type edit struct {
	apply func(recipe.Unit) (recipe.Unit, bool) // nil: there was nothing to change
	grows bool                                  // it makes the recipe longer
	move  *move
}

func (e edit) on(r recipe.Recipe) (recipe.Recipe, bool) {
	if e.apply == nil {
		return r, false
	}
	u, ok := e.apply(r.Units[0])
	r = r.WithUnit(0, u)
	return r, ok && r.Safe()
}

// maxPasses bounds a recipe, and with it the time to build one.
const maxPasses = 400

// prepare gives a level's recipe its empty stages. One at the end lets edits there
// reuse all that comes before. If some functions are unchecked, a stage that
// leaves them out follows each of the level's own, for experimental passes.
func (m *moves) prepare(r recipe.Recipe) recipe.Recipe {
	u := r.Units[0]
	if m.fast {
		return r.WithUnit(0, m.splitForSpeed(u))
	}
	var stages []recipe.Stage
	for _, s := range u.Stages {
		s.Passes = s.Passes.Rewrite(func(p recipe.Pass) []recipe.Pass {
			if p.Tag == "" {
				p.Tag = m.newTag()
			}
			return []recipe.Pass{p}
		})
		if stages = append(stages, s); len(m.space.Unchecked) > 0 {
			stages = append(stages, recipe.Stage{Except: m.space.Unchecked})
		}
	}
	u.Stages = slices.Concat(stages, []recipe.Stage{{}})
	for i := range u.Stages {
		u.Stages[i].Tag = fmt.Sprint(i)
	}
	return r.WithUnit(0, u)
}

// mayHold reports whether a pass may stand in a stage.
func (m *moves) mayHold(s recipe.Stage, name string) bool {
	row, _ := m.space.Row(name)
	if m.fast && s.Tag != hotStage {
		return s.Tag == inlineStage && !m.focused() && row.Tier == recipe.StandardTier
	}
	if len(s.Attributes) > 0 && len(s.Passes) == 0 {
		return false
	} else if masked := len(s.Except)+len(s.Functions) > 0; masked {
		// Only function passes leave masked functions alone.
		return row.Tier == recipe.Experimental || m.space.Catalogue.Passes[name][0] >= recipe.FunctionKind
	}
	return row.Tier == recipe.StandardTier || len(m.space.Unchecked) == 0
}

func (m *moves) setOption(u recipe.Unit, row recipe.OptionRow, first bool) edit {
	inHotStage := m.fast && row.Pass != "" && (row.Tier == recipe.Experimental || m.focused())
	list := func(u *recipe.Unit) *[]string {
		if row.Codegen {
			return &u.Codegen
		} else if inHotStage {
			u.Stages = slices.Clone(u.Stages)
			return &u.Stages[u.StageAt(hotStage)].Options
		}
		return &u.Options
	}
	option := firstOrAny(m.random, row.Settings(), first)
	unset := slices.Contains(*list(&u), option)
	return edit{grows: !unset, apply: func(u recipe.Unit) (recipe.Unit, bool) {
		if options := list(&u); unset {
			*options = recipe.WithoutOption(*options, row.Name)
		} else {
			*options = recipe.WithOption(*options, option)
		}
		return u, true
	}}
}

// place is a spot in a recipe: after a pass, or at the end of a stage.
type place struct {
	stage, after string // tags
}

// place draws a spot for a pass. The ends of stages, where it costs least to try
// one, are drawn more often; the first spot is the last end.
func (m *moves) place(u recipe.Unit, name string, first bool) place {
	var ends, inside []place
	for i, s := range u.Stages {
		if m.mayHold(s, name) {
			if len(s.Except) > 0 || i == len(u.Stages)-1 || m.fast {
				ends = append(ends, place{stage: s.Tag})
			}
			for _, pass := range s.Passes.Leaves() {
				if _, listed := m.space.Row(pass.Name); listed {
					inside = append(inside, place{s.Tag, pass.Tag})
				}
			}
		}
	}
	switch row, _ := m.space.Row(name); {
	case len(ends) == 0:
		return place{stage: "nowhere"}
	case m.fast && row.Early:
		return beforeVectoriser
	case first:
		return ends[len(ends)-1]
	case len(inside) == 0 || m.random.IntN(4) == 0:
		return choose(m.random, ends)
	}
	return choose(m.random, inside)
}

func (m *moves) insertAt(u recipe.Unit, at place, passes ...recipe.Pass) (recipe.Unit, bool) {
	stage := u.StageAt(at.stage)
	if stage < 0 {
		return u, false
	}
	s, ok := u.Stages[stage], true
	passes = recipe.Pipeline(passes).Rewrite(func(p recipe.Pass) []recipe.Pass {
		if !m.space.InPool(p.Name) {
			return nil
		}
		return []recipe.Pass{p}
	})
	if at.after == "" {
		s.Passes = slices.Concat(s.Passes, passes)
	} else {
		s.Passes, ok = s.Passes.Replace(at.after, func(p recipe.Pass) []recipe.Pass { return append([]recipe.Pass{p}, passes...) })
	}
	s.Passes = m.space.Catalogue.Nest(s.Passes)
	u = u.WithStage(stage, s)
	return u, ok && len(u.Passes()) <= maxPasses
}

// tidiers are passes that often turn another's work into a gain.
var tidiers = []string{"instcombine", "simplifycfg", "sroa", "early-cse", "gvn"}

func (m *moves) insert(u recipe.Unit, row recipe.PassRow, first bool) edit {
	passes := []recipe.Pass{m.newPass(row, first)}
	for !first && m.random.IntN(3) == 0 {
		tidier, _ := m.space.Row(choose(m.random, tidiers))
		passes = append(passes, m.newPass(tidier, false))
	}
	at := m.place(u, row.Name, first)
	return edit{grows: true, apply: func(u recipe.Unit) (recipe.Unit, bool) { return m.insertAt(u, at, passes...) }}
}

func (m *moves) newPass(row recipe.PassRow, plain bool) recipe.Pass {
	pass := recipe.NewPass(row.Name, m.newTag())
	for _, param := range row.Params {
		if !plain && m.random.IntN(3) == 0 {
			pass = pass.WithParam(param)
		}
	}
	return pass
}

// editable returns the passes that a search may change or take out.
func (m *moves) editable(u recipe.Unit) []recipe.Pass {
	if m.fast {
		u.Stages = slices.DeleteFunc(slices.Clone(u.Stages), func(s recipe.Stage) bool {
			return s.Tag != hotStage && (s.Tag != inlineStage || m.focused())
		})
	}
	return u.Passes()
}

// some draws one of the passes called name or, sometimes, all of them.
func (m *moves) some(u recipe.Unit, name string, all bool) []recipe.Pass {
	passes := slices.DeleteFunc(m.editable(u), func(p recipe.Pass) bool { return p.Name != name })
	if len(passes) < 2 || all || m.random.IntN(6) == 0 {
		return passes
	}
	return []recipe.Pass{choose(m.random, passes)}
}

// rewrite returns the edit that replaces each of passes by what f gives.
func rewrite(passes []recipe.Pass, f func(recipe.Pass) []recipe.Pass) edit {
	return edit{apply: func(u recipe.Unit) (recipe.Unit, bool) {
		changed := false
		for i, s := range u.Stages {
			s.Passes = s.Passes.Rewrite(func(p recipe.Pass) []recipe.Pass {
				if !slices.ContainsFunc(passes, func(q recipe.Pass) bool { return q.Tag == p.Tag }) {
					return []recipe.Pass{p}
				}
				changed = true
				return f(p)
			})
			u = u.WithStage(i, s)
		}
		return u, changed
	}}
}

func nothing(recipe.Pass) []recipe.Pass { return nil }

func (m *moves) remove(u recipe.Unit, name string, first bool) edit {
	return rewrite(m.some(u, name, first && name != "simplifycfg" && name != "instcombine" && name != "sroa"), nothing)
}

// setParam gives passes a parameter, or takes it from them if the first has it.
func (m *moves) setParam(u recipe.Unit, name, param string, first bool) edit {
	passes := m.some(u, name, first)
	had := len(passes) > 0 && slices.Contains(passes[0].Params, param)
	e := rewrite(passes, func(p recipe.Pass) []recipe.Pass {
		if slices.Contains(p.Params, param) == had {
			p = p.WithParam(param)
		}
		return []recipe.Pass{p}
	})
	e.grows = !had
	return e
}

// shift moves a pass to another place.
func (m *moves) shift(u recipe.Unit) edit {
	movable := slices.DeleteFunc(m.editable(u), func(p recipe.Pass) bool {
		row, _ := m.space.Row(p.Name)
		return row.Weights[m.space.Aim] == 0
	})
	if len(movable) == 0 {
		return edit{}
	}
	pass := choose(m.random, movable)
	to, take := m.place(u, pass.Name, false), rewrite([]recipe.Pass{pass}, nothing)
	return edit{apply: func(u recipe.Unit) (recipe.Unit, bool) {
		u, taken := take.apply(u)
		u, put := m.insertAt(u, to, pass)
		return u, taken && put
	}}
}

// repeat runs a stretch of the standard passes once more, at the end: the first
// time, all those up to the end of the inliner.
func (m *moves) repeat(u recipe.Unit, first bool) edit {
	source := u.Stages[max(0, slices.IndexFunc(u.Stages, func(s recipe.Stage) bool { return len(s.Passes) > 0 }))].Passes
	from, to := 0, len(source.Leaves())
	if !first && to > 0 {
		from = m.random.IntN(to)
		to = from + 3 + m.random.IntN(12)
	}
	i := -1
	stretch := source.Rewrite(func(p recipe.Pass) []recipe.Pass {
		row, _ := m.space.Row(p.Name)
		if i++; i < from || i >= to || row.Weights[m.space.Aim] == 0 {
			return nil
		}
		p.Tag = m.newTag()
		return []recipe.Pass{p}
	})
	return edit{grows: true, apply: func(u recipe.Unit) (recipe.Unit, bool) {
		return m.insertAt(u, place{stage: u.Stages[len(u.Stages)-1].Tag}, stretch...)
	}}
}
