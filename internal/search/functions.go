package search

import (
	"math"
	"slices"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/recipe"
)

// Function is one of the tuned code's, as the front end leaves it.
type Function struct {
	Name    string
	Size    int      // in lines of IR
	Share   float64  // of the time, if that is known and it is hot
	Calls   []string // with a repeat for each call site
	Static  bool     // it goes once it is inlined everywhere
	Decided bool     // the source says whether to inline it, or it cannot be
}

// Loop is one of the tuned code's.
type Loop struct {
	ir.Loop
	ir.Shape
	Name  recipe.LoopName
	Share float64 // as in Function
}

// addFunctionMoves adds edits of single functions, for a metric that is known only for the
// whole program. They go by each function's share of the time.
func (m *moves) addFunctionMoves(setup Setup) {
	called, total := map[string]bool{}, 0.0
	for _, f := range setup.Functions {
		for _, callee := range f.Calls {
			called[callee] = true
		}
		total += f.Share
	}
	kinds := m.kinds()
	for _, f := range setup.Functions {
		if f.Share == 0 || slices.Contains(m.space.Unchecked, f.Name) || slices.Contains(setup.Fixed, f.Name) || m.fast && !slices.Contains(m.hot.Treated, f.Name) {
			continue
		}
		add := func(prior float64, draw func(u recipe.Unit, first bool) func(recipe.Unit) recipe.Unit) {
			m.add(&move{prior: prior * math.Pow(f.Share/total, 0.75), draw: func(u recipe.Unit, first bool) edit {
				change := draw(u, first)
				return edit{grows: true, apply: func(u recipe.Unit) (recipe.Unit, bool) { return change(u), true }}
			}})
		}
		if len(kinds) > 0 && len(setup.Functions) > 1 {
			add(2, func(recipe.Unit, bool) func(recipe.Unit) recipe.Unit {
				stage := kinds[m.random.IntN(1+m.random.IntN(len(kinds)))].make(m.random.IntN(2) == 0)
				stage.Functions, stage.Tag = []string{f.Name}, m.newTag()
				return func(u recipe.Unit) recipe.Unit { return u.WithLast(stage) }
			})
		}
		if m.space.OrderOnly {
			continue
		}
		if called[f.Name] && !f.Decided && len(setup.Focus) == 0 {
			add(4, func(_ recipe.Unit, first bool) func(recipe.Unit) recipe.Unit {
				attribute := firstOrAny(m.random, []string{recipe.Inline, recipe.NoInline}, first)
				return func(u recipe.Unit) recipe.Unit { return u.WithAttribute(attribute, f.Name) }
			})
		}
		prior := 1.5
		if setup.Tight {
			prior = 12
		}
		add(prior, func(recipe.Unit, bool) func(recipe.Unit) recipe.Unit {
			return func(u recipe.Unit) recipe.Unit { return u.WithOtherAim(f.Name) }
		})
	}
}

// coldSmall returns the edit that has all functions but the hot ones built for size.
func (m *moves) coldSmall(hot []string) edit {
	return edit{apply: func(u recipe.Unit) (recipe.Unit, bool) {
		cold := recipe.Stage{Except: hot, Attributes: recipe.SizeAttributes("Oz"), Tag: "cold"}
		u.Stages = slices.Concat([]recipe.Stage{cold}, u.Stages)
		return u, len(hot) > 0 && !m.space.OrderOnly && len(recipe.SizeAttributes(u.Level)) == 0
	}}
}

func hotNames(functions []Function, least float64) (names []string) {
	for _, f := range functions {
		if f.Share > least {
			names = append(names, f.Name)
		}
	}
	return names
}
