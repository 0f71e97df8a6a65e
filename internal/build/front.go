package build

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
)

func (m module) key() memo.Key {
	key := memo.Key{}.With(m.level).With(m.keep...)
	for _, s := range m.sources {
		key = key.With(s.Path)
	}
	return key
}

// front returns a module as the front end leaves it.
func (b *Builder) front(ctx context.Context, m module) (state, error) {
	return b.fronts.Do(m.key(), func() (state, error) {
		bitcode, err := b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) {
			return b.frontCommands(m, filepath.Join(dir, "unit"), output), nil
		})
		return newState(bitcode), err
	})
}

func (b *Builder) text(ctx context.Context, m module) (ir.Module, error) {
	return b.modules.Do(m.key(), func() (ir.Module, error) {
		front, err := b.front(ctx, m)
		if err != nil {
			return ir.Module{}, err
		}
		text, err := proc.Tool{Args: []string{b.tc.Path("opt"), "-S", "-"}, Stdin: front.bitcode}.Run(ctx)
		if err != nil {
			return ir.Module{}, fmt.Errorf("opt cannot read what clang made of %s: %w", m.sources[0].Path, err)
		}
		return ir.Parse(text), nil
	})
}

// IR returns a source as the front end leaves it at a level.
func (b *Builder) IR(ctx context.Context, s program.Source, level string) (ir.Module, error) {
	return b.text(ctx, module{sources: []program.Source{s}, level: level})
}
