package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
)

// Take returns a portable recipe as this search may try it, unless it has no start at that level.
func (s Setup) Take(learned recipe.Recipe) (recipe.Recipe, bool) {
	u := learned.Units[0]
	i := slices.IndexFunc(s.Starts, func(r recipe.Recipe) bool {
		return r.Units[0].Level == u.Level && (r.Profile == "") == (learned.Profile == "")
	})
	if i < 0 {
		return recipe.Recipe{}, false
	}
	r, start := s.Starts[i], s.Starts[i].Units[0]
	var nests []recipe.LoopName
	for _, l := range s.Hot.Nests() {
		nests = append(nests, l.Name)
	}
	u = s.Space.Bind(u, s.Hot.Treated, slices.SortedFunc(slices.Values(nests), recipe.LoopName.Compare))
	// The user's flags or the target may add passes, such as a sanitiser's, which must stay.
	if len(u.Stages) == 0 || recipe.Pipeline(start.Passes()).CheckAllowed() != nil {
		u.Stages = start.Stages
	} else if attributes := start.Stages[0].Attributes; len(attributes) > 0 {
		u.Stages = slices.Concat([]recipe.Stage{{Attributes: attributes}}, u.Stages)
	}
	u.Options = slices.DeleteFunc(u.Options, func(option string) bool { // the level's own, which the user's flags replace
		return !slices.Contains(u.Settings(), option) && !slices.Contains(start.Options, option)
	})
	r = r.WithUnit(0, u)
	return r, r.Safe()
}

// taken returns up to n of the knowledge's recipes, as far as this search may try them.
func (s Setup) taken(numbers []int, n int) (recipes []recipe.Recipe) {
	for i := 0; i < len(numbers) && len(recipes) < n; i++ {
		if r, ok := s.Take(s.Knowledge.Recipes[numbers[i]].Recipe); ok {
			recipes = append(recipes, r)
		}
	}
	return recipes
}

// Advice returns up to n recipes that auto should try before its own.
func (s Setup) Advice(n int) []recipe.Recipe {
	if s.Knowledge == nil {
		return nil
	}
	return s.taken(s.Knowledge.Advice(s.Features, 4*n), n)
}

// heed gives an option's row the weight and the first value that the knowledge speaks for.
func heed(row recipe.OptionRow, aim recipe.Aim, helps []knowledge.Help) recipe.OptionRow {
	settings := row.Settings()
	if i := slices.IndexFunc(helps, func(h knowledge.Help) bool { return slices.Contains(settings, h.Setting) }); i >= 0 {
		const always = 10 // the weight of an option that every program needs
		row.Forms = slices.Insert(slices.DeleteFunc(slices.Clone(settings), func(s string) bool { return s == helps[i].Setting }), 0, helps[i].Setting)
		row.Weights[aim] = max(row.Weights[aim], always*helps[i].Share)
	}
	return row
}

// onKnowledge returns the constructor of a strategy that tries up to k learned recipes in some order.
func onKnowledge(p *Plan, k int, order func(w *Walk) []int) {
	p.Learned = true
	p.New = Walking(func(w *Walk) error {
		switch {
		case len(w.Space.Pool)+len(w.Own)+len(w.Focus) > 0 || w.Space.NoPasses:
			return errors.New("learned recipes are whole ones for clang, so they do not go with --pool, a --start of passes, --function or --compiler")
		case w.Knowledge == nil:
			return errors.New("there is no knowledge from other programs; make some with passtune learn, and name it with --knowledge")
		}
		w.Try(w.taken(order(w), k), Request{})
		return nil
	})
}

// planKSet is Nobre's K sequences.
func planKSet(s *Settings, _ Library, p *Plan) {
	k, delta := s.count("k", knowledge.DefaultK, 1, 100_000), s.number("delta", knowledge.DefaultDelta, 0, 1)
	onKnowledge(p, k, func(w *Walk) []int { return w.Knowledge.KSet(len(w.Knowledge.Recipes), delta) })
}

// planNearest tries what was best for the most similar programs, or functions.
func planNearest(s *Settings, _ Library, p *Plan) {
	k, by := s.count("k", knowledge.DefaultK, 1, 100_000), s.choice("by", "program", "function")
	onKnowledge(p, k, func(w *Walk) []int {
		if by == "function" {
			return w.Knowledge.NearestByFunction(w.Features)
		}
		return w.Knowledge.Nearest(w.Features)
	})
}

// planPolicy tries a trained agent's rollouts: its likeliest actions first, and then drawn ones.
func planPolicy(s *Settings, library Library, p *Plan) {
	policy, content, err := library.Policy(s.Text("file"))
	s.check(err)
	p.Content, p.Policy, p.Rollouts = content, policy, s.count("rollouts", 20, 1, 100_000)
	p.New = Walking(func(w *Walk) error {
		w.Frame = PlainFrame(w.Setup)
		for sequence, err := range w.Rollouts {
			if err == nil {
				_, err = w.measure(batch{Sequences: []recipe.Sequence{sequence}})
			}
			if err != nil || !w.Going() {
				return err
			}
		}
		return nil
	})
}

// overGroups lets a strategy on sequences take groups of passes as its items, as an agent does.
func overGroups(fill func(*Settings, Library, *Plan)) func(*Settings, Library, *Plan) {
	return func(s *Settings, library Library, p *Plan) {
		fill(s, library, p)
		name := s.Text("groups")
		if name == "" {
			return
		}
		groups, err := library.Groups(name, 0)
		s.check(err)
		plain := p.New
		p.Content, p.New = fmt.Sprint(groups), func(setup Setup) Strategy {
			setup.Groups, setup.MaxLength = groups, cmp.Or(setup.MaxLength, knowledge.ROICFSteps)
			return plain(setup)
		}
	}
}
