package eval

import (
	"context"
	"iter"
	"slices"

	"github.com/passtune/passtune/internal/recipe"
)

// Expect names the recipes that are likely to be asked for next, in place of earlier guesses.
// Cores with no job build them, which fills the engine's caches and has no other effect.
func (q *Queue) Expect(recipes iter.Seq[recipe.Recipe]) {
	for _, guessed := q.guess(); guessed; {
		_, guessed = q.guess()
	}
	if recipes == nil || cap(q.guesses) < 2 {
		return
	}
	before := q.expected
	q.expected = nil
	for r := range recipes {
		identity := r.Identity()
		if _, begun := q.begun.Load(identity); !begun {
			q.guesses <- r
		}
		if q.expected = append(q.expected, identity); len(q.expected) == cap(q.guesses) {
			break
		}
	}
	for _, identity := range before {
		if !slices.Contains(q.expected, identity) {
			q.begun.Delete(identity)
		}
	}
}

func (q *Queue) guess() (recipe.Recipe, bool) {
	select {
	case r := <-q.guesses:
		return r, true
	default:
		return recipe.Recipe{}, false
	}
}

// takeGuesses returns up to so many for cores that will have no job.
func (q *Queue) takeGuesses(most int) (taken []recipe.Recipe) {
	for len(taken) < most {
		r, guessed := q.guess()
		if !guessed {
			break
		}
		q.begun.Store(r.Identity(), true)
		taken = append(taken, r)
	}
	return taken
}

// buildAhead leaves any failure to the job that asks for the recipe.
func (e *Evaluator) buildAhead(ctx context.Context, r recipe.Recipe) {
	_, _ = e.builder.Engine(ctx, r, e.probes())
}
