// Package parallel runs a loop's turns side by side.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// For calls f for 0 to n-1, in that order and up to jobs at once. The first error cancels the others, and is returned.
func For(ctx context.Context, jobs, n int, f func(ctx context.Context, i int) error) error {
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(jobs)
	for i := range n {
		g.Go(func() error { return f(ctx, i) })
	}
	return g.Wait()
}

// Each is For over a slice.
func Each[T any](ctx context.Context, jobs int, items []T, f func(ctx context.Context, i int, item T) error) error {
	return For(ctx, jobs, len(items), func(ctx context.Context, i int) error { return f(ctx, i, items[i]) })
}
