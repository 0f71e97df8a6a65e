package search

import (
	"slices"

	"github.com/passtune/passtune/internal/recipe"
)

// kind is a way to make up treatments, with what they have gained.
type kind struct {
	prior        float64
	make         func(first bool) recipe.Stage
	gains, tries float64
}

// note takes a trial's gain, as a share of the size. Old ones fade, since gains run out.
func (k *kind) note(gain float64) {
	if k != nil {
		k.gains, k.tries = 0.7*k.gains+1000*gain, 0.7*k.tries+1
	}
}

// draw returns a treatment of an untried kind, the most promising first, or else by their record.
func (t *treating) draw(kinds []*kind) *treatment {
	i := slices.IndexFunc(kinds, func(k *kind) bool { return k.tries == 0 && k.prior >= openingWeight })
	first := i >= 0
	if total := 0.0; !first {
		for j, k := range kinds {
			weight := (k.gains + 0.15*k.prior) / (k.tries + 1)
			if total += weight; t.random.Float64()*total < weight {
				i = j
			}
		}
	}
	kinds[i].tries += 1e-9
	return &treatment{kinds[i].make(first), kinds[i]}
}

// kinds returns those that the space allows, the most promising first.
func (m *moves) kinds() (all []*kind) {
	var rows []recipe.PassRow
	for _, row := range m.space.Passes {
		if row.Weights[recipe.Small] > 0 && m.space.Catalogue.Passes[row.Name][0] >= recipe.FunctionKind {
			rows = append(rows, row)
		}
	}
	for _, t := range m.space.FunctionTreatments() {
		all = append(all, &kind{prior: t.Weight, make: func(first bool) recipe.Stage { return m.vary(t.Stage, rows, first) }})
	}
	if len(rows) > 0 {
		all = append(all, &kind{prior: 2.9, make: func(bool) recipe.Stage { return m.vary(m.vary(recipe.Stage{}, rows, false), rows, false) }})
	}
	for _, row := range rows {
		all = append(all, &kind{prior: min(2.9, row.Weights[recipe.Small]) / 3, make: func(bool) recipe.Stage {
			return m.vary(recipe.Stage{Passes: m.space.Catalogue.Nest(recipe.Pipeline{m.newPass(row, false)})}, rows, m.random.IntN(2) == 0)
		}})
	}
	return all
}

// vary returns a treatment with a few random changes, or as it is the first time.
func (m *moves) vary(s recipe.Stage, rows []recipe.PassRow, first bool) recipe.Stage {
	passes := s.Passes.Leaves()
	for again := !first; again; again = m.random.IntN(2) == 0 {
		at := m.random.IntN(len(passes) + 1)
		switch row, _ := m.space.Row(choose(m.random, tidiers)); m.random.IntN(5) {
		case 0:
			passes = append(passes, m.newPass(row, false))
		case 1:
			passes = slices.Insert(passes, at, m.newPass(choose(m.random, rows), false))
		case 2:
			if len(passes) > 1 && at < len(passes) {
				passes = slices.Delete(passes, at, at+1)
			}
		case 3:
			if at < len(passes) {
				row, _ = m.space.Row(passes[at].Name)
				passes[at] = m.newPass(row, false)
			}
		case 4:
			if at < len(passes) {
				if options := m.space.OptionsFor(passes[at].Name); len(options) > 0 {
					s.Options = recipe.WithOption(s.Options, choose(m.random, choose(m.random, options).Settings()))
				}
			}
		}
	}
	passes = slices.DeleteFunc(passes, func(p recipe.Pass) bool { return !m.space.InPool(p.Name) })
	s.Passes = m.space.Catalogue.Nest(passes).Joined()
	return s
}
