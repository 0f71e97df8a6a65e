package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
)

func (m module) key() memo.Key {
	key := memo.Key{}.With(m.level, m.profile, m.toProfile).With(m.keep...)
	for _, s := range m.sources {
		key = key.With(s.Path, fmt.Sprint(s.Compile)).With(s.extra...).With(s.edits...)
	}
	return key
}

// plain returns m without its edits and its profile.
func (m module) plain() module {
	plain := module{level: m.level, keep: m.keep}
	for _, s := range m.sources {
		plain.sources = append(plain.sources, source{Source: s.Source})
	}
	return plain
}

// front returns a module as the front end leaves it.
func (b *Builder) front(ctx context.Context, m module) (state, error) {
	return b.fronts.Do(m.key(), func() (state, error) {
		bitcode, err := b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) {
			stem := filepath.Join(dir, "unit")
			return skipPrinting(b.frontCommands(m, stem, output))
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
		text, err := b.print(ctx, front)
		if err != nil {
			return ir.Module{}, fmt.Errorf("opt cannot read what clang made of %s: %w", m.sources[0].Path, err)
		}
		return ir.Parse(text), nil
	})
}

// print names no value, so that its text is the same either way.
func (b *Builder) print(ctx context.Context, front state) ([]byte, error) {
	if !b.printsInProcess {
		return proc.Tool{Args: []string{b.tc.Path("opt"), "-discard-value-names", "-S", "-"}, Stdin: front.data}.Run(ctx)
	}
	w := <-b.workers
	defer func() { b.workers <- w }()
	w.held = memo.Key{}
	return w.print(ctx, front, b.limits(front))
}

// IR returns a source as the front end leaves it at a level.
func (b *Builder) IR(ctx context.Context, s program.Source, level string) (ir.Module, error) {
	return b.text(ctx, module{sources: []source{{Source: s}}, level: level})
}

// Located is IR with line tables, and so with loops.
func (b *Builder) Located(ctx context.Context, s program.Source, level string) (ir.Module, error) {
	return b.printed(ctx, source{Source: s, extra: lineFlags}, level)
}

// printed returns the text that a source's edits are made on.
func (b *Builder) printed(ctx context.Context, s source, level string) (ir.Module, error) {
	return b.modules.Do(memo.Key{}.With("printed", s.Path, fmt.Sprint(s.Compile), level).With(s.extra...), func() (ir.Module, error) {
		text, err := b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) {
			return b.printCommands(s, level, filepath.Join(dir, "unit"), output), nil
		})
		return ir.Parse(text), err
	})
}

// skipPrinting writes the files that are known already, and returns the commands
// that are still needed.
func skipPrinting(commands []command) (needed []command, err error) {
	for _, c := range commands {
		if c.prints == nil || c.phase == guarding {
			needed = append(needed, c)
		} else if err := os.WriteFile(c.args[len(c.args)-1], c.prints, 0o600); err != nil {
			return nil, err
		}
	}
	return needed, nil
}
