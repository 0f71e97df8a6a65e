package study

import (
	"cmp"
	"context"
	"slices"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
)

// functions returns those that may get a treatment of their own. Static ones of one name count as one.
func (s *study) functions() (all []search.Function) {
	if s.Scope == Module || !recipe.Maskable(s.coverage.All) {
		return nil
	}
	seen, shares := map[string]bool{}, map[string]float64{}
	if s.setup.Hot != nil {
		for _, f := range s.setup.Hot.Functions {
			shares[f.Name] = f.Share
		}
	}
	for _, m := range s.coverage.Modules {
		for _, f := range m.Functions {
			if !f.Borrowed && !seen[f.Name] {
				seen[f.Name], all = true, append(all, search.Function{
					Name: f.Name, Size: f.Size, Share: shares[f.Name], Calls: f.Calls(), Static: f.Static || f.Has("inlinehint"),
					Decided: !f.Portable || f.Has(recipe.Inline) || f.Has(recipe.NoInline),
				})
			}
		}
	}
	return all
}

// loops returns all that may get a treatment of their own, if the strategy wants them.
func (s *study) loops(ctx context.Context, level string) (all []search.Loop, err error) {
	if !s.Strategy.WantsLoops || s.Scope != Loop {
		return nil, nil
	}
	modules, err := s.eval.Located(ctx, level)
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		first := len(all)
		for _, l := range m.Loops {
			own := search.Loop{Loop: l, Shape: m.ShapeOf(l), Name: recipe.LoopName{Function: l.Function, Line: l.Start.Line}}
			if slices.ContainsFunc(m.Loops, func(other ir.Loop) bool { return own.Name.Matches(other) && other.Start != l.Start }) {
				own.Name.Column = l.Start.Column
			}
			if known := s.setup.Hot; known != nil {
				if i := slices.IndexFunc(known.Loops, func(h hot.Loop) bool { return h.Name.Matches(l) }); i >= 0 {
					own.Share = known.Loops[i].Share
				}
			}
			all = append(all, own)
		}
		slices.SortStableFunc(all[first:], func(a, b search.Loop) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Start.Compare(b.Start)) })
	}
	return all, nil
}
