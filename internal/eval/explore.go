package eval

import (
	"context"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/recipe"
)

// Explorer returns one for some moves, once the engine is known to make them as stock
// tools do. The caller must Close it.
func (e *Evaluator) Explorer(ctx context.Context, moves []recipe.Recipe) (*build.Explorer, error) {
	if _, err := e.CheckEngine(ctx, moves[0]); err != nil && failure.Of(err) == nil {
		return nil, err
	}
	return e.builder.NewExplorer(ctx, moves)
}

// CodeOf returns a hash of the code of a standard build, as plain clang makes it.
func (e *Evaluator) CodeOf(ctx context.Context, level string) (string, error) {
	b := e.baselines[level]
	if b == nil {
		r, _ := recipe.Standard(level)
		object, err := e.builder.Stock(ctx, r, nil, build.Probes{})
		if err != nil {
			return "", err
		}
		b = &Build{Object: object}
	}
	return b.Object.Content().String(), nil
}
