package search

import "github.com/passtune/passtune/internal/recipe"

// addThreadMoves adds the moves for an OpenMP program's thread count and schedule.
func (m *moves) addThreadMoves() {
	const weight = 13 // above any of a loop's
	change := func(set func(*recipe.Threading)) edit {
		return edit{apply: func(u recipe.Unit) (recipe.Unit, bool) {
			set(&u.Threading)
			return u, true
		}}
	}
	for i, n := range m.space.Threads {
		m.add(&move{prior: weight / (1 + float64(i)/2), draw: func(recipe.Unit, bool) edit { return change(func(t *recipe.Threading) { t.Threads = n }) }})
	}
	for i, schedule := range m.space.Schedules {
		m.add(&move{prior: weight / (1 + float64(i)/2), draw: func(recipe.Unit, bool) edit { return change(func(t *recipe.Threading) { t.Schedule = schedule }) }})
	}
}
