package study

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/passtune/passtune/internal/enumerate"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
)

// Shares of the search's time that an enumeration may take. For size it is most of the work,
// since it leaves the objects in the engine's cache.
const staticEnumeration, timedEnumeration = 0.85, 0.4

// enumerate finds the distinct programs, if the strategy asks for them, as far as the budget
// allows. A later command goes on from there, so the list only grows at its end.
func (s *study) enumerate(ctx context.Context) error {
	want := s.Strategy.Enumerate
	if want == nil {
		return nil
	}
	c := enumerate.Config{Groups: want.Groups, Length: min(want.Length, cmp.Or(want.Base, want.Length)), Jobs: s.Eval.Jobs, Folder: s.folder.Folder, From: want.From}
	var err error
	if c.Moves, err = s.moves(want.Groups); err != nil {
		return err
	}
	share, byIR, cut := timedEnumeration, s.goal.OfResilience(), 0
	if !s.goal.Noisy() {
		share = staticEnumeration
	}
	limited, cancel := context.WithTimeout(ctx, max(time.Second, time.Duration(share*float64(s.searchTimeLeft()))))
	defer cancel()
	c.Going = func(g *enumerate.Graph, length int) bool {
		if length != cut {
			s.phase(fmt.Sprint("enumerating length ", length))
		}
		cut = length
		listed := 0
		if s.Evaluations > 0 && len(g.States) > s.Evaluations {
			for range g.Distinct(c.Length, c.Length, byIR) {
				listed++
			}
		}
		return listed <= s.Evaluations
	}
	g, reused, err := enumerate.Run(limited, s.eval, c)
	length := want.Length
	if g == nil && limited.Err() != nil && ctx.Err() == nil {
		g = &enumerate.Graph{}
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		s.notes = append(s.notes, fmt.Sprintf("the budget ended the enumeration at length %d of %d; a larger one goes on from there", max(1, cut), c.Length))
		length, err = c.Length, nil
	}
	if err != nil {
		return err
	}
	if reused > 0 {
		s.notes = append(s.notes, fmt.Sprintf("an earlier enumeration gave %d of the %d states", reused, len(g.States)-1))
	} else if want.From != "" || s.folder.Has(enumerate.ResultFile) {
		s.notes = append(s.notes, fmt.Sprintf("no earlier enumeration was of this code with these groups at -%s, the objective's level", c.Moves[0].Units[0].Level))
	}
	s.search.Distinct = g.Distinct(c.Length, length, byIR)
	return nil
}

// moves returns the recipes that each run a group.
func (s *study) moves(groups []knowledge.Group) (moves []recipe.Recipe, err error) {
	frame := search.PlainFrame(s.search)
	for _, g := range groups {
		move, err := frame.Move(g.Passes)
		if err != nil {
			return nil, fmt.Errorf("the group %s: %w", g.Name, err)
		}
		moves = append(moves, move)
	}
	return moves, nil
}
