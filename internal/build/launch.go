package build

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

// Launch is one compile in the user's build.
type Launch struct {
	Output  string
	Depends []string // flags for the command that reads the source
	Reports []string // flags for the command that writes the object
	// Compile, if set, runs the first of these, whose diagnostics and status are the user's.
	Compile  func(args []string) error
	Warnings io.Writer // gets those of the second, if it ends well
}

// Launch builds the program's only source as r says, with the compiler at both ends and
// libLLVM between. changed is as from Aged. The Builder must be new.
func (b *Builder) Launch(ctx context.Context, r recipe.Recipe, l Launch) (changed []string, err error) {
	dir, err := b.scratch.Sub("launch")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	run := func(c command, more ...string) error {
		switch c.args = slices.Insert(c.args, 1, more...); {
		case l.Compile == nil:
			_, err := b.run(ctx, c, nil, Limits{})
			return err
		case c.phase == compiling:
			return l.Compile(c.args)
		}
		_, warnings, err := proc.Tool{Args: c.args}.Capture(ctx, 16<<20)
		_, _ = io.WriteString(l.Warnings, warnings)
		return classify(c.phase, err)
	}
	s, stem, bitcode := source{Source: b.program.Sources[0]}, filepath.Join(dir, "unit"), filepath.Join(dir, "unit.bc")
	if treatment, _ := treatmentOf(r, s); len(treatment.Stages)+len(treatment.Loops) > 0 {
		m := module{sources: []source{s}, level: treatment.Level}
		if err := b.readSource(ctx, m, bitcode, func() error { return run(b.frontCommands(m, stem, bitcode)[0], l.Depends...) }); err != nil {
			return nil, err
		}
		if r, changed, err = b.Aged(ctx, r); err != nil {
			return nil, err
		}
	}
	units, err := b.lower(ctx, r, Probes{})
	if err != nil {
		return nil, err
	}
	u := units[0]
	if len(u.stages)+len(u.sources[0].edits) == 0 {
		return changed, run(b.unitCommands(recipe.Separate, u, stem, l.Output)[0], slices.Concat(l.Depends, l.Reports)...)
	}
	if b.mode != stockOnly {
		u.stages = chained(u.stages)
	}
	w := <-b.workers
	optimised, _, err := b.optimise(ctx, w.executor(b.mode), b.mode, u)
	go func() { // while code is generated
		w.Close()
		b.workers <- w
	}()
	if err == nil {
		err = os.WriteFile(bitcode, optimised.data, 0o600)
	}
	if err != nil {
		return nil, err
	}
	return changed, run(b.codegenCommand(u, bitcode, l.Output), l.Reports...)
}

// readSource has the front end make a module's bitcode, while a worker loads libLLVM.
func (b *Builder) readSource(ctx context.Context, m module, bitcode string, compile func() error) error {
	var loading sync.WaitGroup
	loading.Go(func() {
		w := <-b.workers
		if b.printsInProcess = w.load(ctx) == nil; !b.printsInProcess {
			b.mode = stockOnly
		}
		b.workers <- w
	})
	err := compile()
	if loading.Wait(); err != nil {
		return err
	}
	data, err := os.ReadFile(bitcode)
	b.fronts.Put(m.key(), newState(data))
	return err
}
