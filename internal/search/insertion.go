package search

import (
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// planInsertion is the sequential insertion of Huang et al. (2013), as Nobre gives it.
func planInsertion(s *Settings, _ Library, p *Plan) {
	rounds := s.count("rounds", 1000, 1, 1000)
	p.New = Walking(func(w *Walk) error {
		present := w.Own
		score, err := w.measureOne(present, metric.Worst, nil)
		for round, gained := 0, true; round < rounds && gained && err == nil; round++ {
			gained = false
			for i := 0; i < len(w.Editor.Pool) && len(present) < w.Editor.MaxLength && w.Going(); i++ {
				tries := insertions(present, w.Editor.Pool[i])
				scores, err := w.measure(batch{tries, new(score), func(yield func(recipe.Sequence) bool) {
					for _, forms := range w.Editor.Pool[i+1:] {
						if slices.ContainsFunc(insertions(present, forms), func(s recipe.Sequence) bool { return !yield(s) }) {
							return
						}
					}
				}})
				if err != nil {
					return err
				}
				if best := slices.MinFunc(scores, metric.Score.Compare); best.Better(score.Eased(-w.Noise)) {
					present, score, gained = tries[slices.Index(scores, best)], best, true
				}
			}
		}
		return err
	})
}

// insertions returns s with a pass at each position, or with each value of an option.
func insertions(s recipe.Sequence, forms []string) (all []recipe.Sequence) {
	if recipe.IsSetting(forms[0]) {
		for _, setting := range forms {
			all = append(all, splice(s, len(s), 0, setting))
		}
		return all
	}
	for at := range len(s) + 1 {
		all = append(all, splice(s, at, 0, forms[0]))
	}
	return all
}
