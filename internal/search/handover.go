package search

import (
	"slices"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/recipe"
)

// HandOver has auto go on once the walk has returned. Each of its recipes goes through over,
// and it gives the fixed functions and loops no treatment of their own.
func (w *Walk) HandOver(over func(recipe.Recipe) recipe.Recipe, functions []string, loops []recipe.LoopName) {
	setup := w.Setup
	setup.Seeds = nil
	fixed := func(name string) bool { return slices.Contains(functions, name) }
	setup.Fixed, setup.Space.Unchecked = functions, slices.Concat(setup.Space.Unchecked, functions)
	setup.Hot.Treated = slices.DeleteFunc(slices.Clone(setup.Hot.Treated), fixed)
	setup.Hot.Loops = slices.DeleteFunc(slices.Clone(setup.Hot.Loops), func(l hot.Loop) bool {
		return fixed(l.Name.Function) || slices.Contains(loops, l.Name)
	})
	w.successor, w.over = newAuto(setup), over
}

func (w *Walk) fromSuccessor(spent float64) (Request, bool) {
	request, ok := w.successor.Propose(spent)
	if ok {
		request.Recipe = w.over(request.Recipe)
	}
	return request, ok
}
