package build

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/recipe"
)

// threadCommands make the object that gives the program a recipe's OpenMP settings.
func (b *Builder) threadCommands(t recipe.Threading, dir, output string) []command {
	source := filepath.Join(dir, "threads.c")
	return []command{
		{phase: writing, stdout: source, prints: []byte(t.Constructor(102))},
		{phase: compiling, args: slices.Concat([]string{b.tc.Compiler()}, b.program.Flags, []string{"-w", "-Oz", "-g0", "-c", source, "-o", output})},
	}
}

func (b *Builder) threadObject(ctx context.Context, t recipe.Threading) ([]byte, error) {
	return b.objects.Do(memo.Key{}.With(t.String()), func() ([]byte, error) {
		return b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) { return b.threadCommands(t, dir, output), nil })
	})
}
