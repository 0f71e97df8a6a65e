package search

import "github.com/passtune/passtune/internal/recipe"

// planRandom draws uniform sequences. They follow the user's start, if there is one.
func planRandom(_ *Settings, _ Library, p *Plan) {
	p.New = Walking(func(w *Walk) error {
		return w.sample(w.forever(func() recipe.Sequence { return w.Editor.Extend(w.Own) }))
	})
}
