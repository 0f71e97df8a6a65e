package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// Optimised returns r's modules as the code generator gets them, printed. They come
// from the engine unless stock is set; host is needed only for LTO.
func (b *Builder) Optimised(ctx context.Context, r recipe.Recipe, stock bool, host *target.Host, probes Probes) ([][]byte, error) {
	units, err := b.lower(ctx, r, probes)
	if err != nil {
		return nil, err
	}
	if r.Link == recipe.LTO {
		text, err := b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) {
			all := b.commands(r.Link, units, host, dir, filepath.Join(dir, "lto.o"))
			link := &all[len(all)-1]
			link.args = append(link.args, "-Wl,--save-temps")
			return append(all, b.printCommand(filepath.Join(dir, ltoProgram+".0.5.precodegen.bc"), output)), nil
		})
		return [][]byte{text}, err
	}
	texts := make([][]byte, len(units))
	for i := 0; i < len(units) && err == nil; i++ {
		if !stock {
			texts[i], err = b.printOptimised(ctx, units[i])
			continue
		}
		texts[i], err = b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) {
			all := b.unitCommands(r.Link, units[i], filepath.Join(dir, "unit"), output)
			last := &all[len(all)-1]
			last.args = append(last.args, "-S", "-emit-llvm")
			return all, nil
		})
	}
	return texts, err
}

func (b *Builder) printCommand(input, output string) command {
	return b.opt(optimising, []string{"-S"}, "no-op-module", input, output)
}

func (b *Builder) printOptimised(ctx context.Context, u unit) ([]byte, error) {
	w := <-b.workers
	defer func() { b.workers <- w }()
	x := w.executor(b.mode)
	at, limits, err := b.optimise(ctx, x, b.mode, u)
	if err != nil {
		return nil, err
	}
	w.held = memo.Key{} // reading it anew resets the attributes that passes give to intrinsics
	return x.print(ctx, at, limits)
}

// Instrumented compiles the printed IR of a source into the object at output. It puts the values that
// an instrumenter has left in memory into registers, and runs no other pass.
func (b *Builder) Instrumented(ctx context.Context, s program.Source, text []byte, output string) error {
	u := unit{sources: []source{{Source: s}}, level: "O2", stages: []stage{{}}}
	object, err := b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) {
		input, bitcode := filepath.Join(dir, "unit.ll"), filepath.Join(dir, "unit.bc")
		options := slices.Concat(s.Machine.Optimiser, []string{"-strip-debug"})
		return []command{b.opt(optimising, options, "mem2reg", input, bitcode), b.codegenCommand(u, bitcode, output)}, os.WriteFile(input, text, 0o600)
	})
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(output), 0o700), os.WriteFile(output, object, 0o600))
}
