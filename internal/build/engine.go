package build

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// state is a module between two steps.
type state struct {
	key  memo.Key
	data []byte // bitcode, or text after a stage that asks for it
}

func newState(data []byte) state { return state{key: memo.Sum(data), data: data} }

// isText tells printed IR from bitcode, plain or wrapped, as LLVM does.
func isText(module []byte) bool {
	return !bytes.HasPrefix(module, []byte("BC\xc0\xde")) && !bytes.HasPrefix(module, []byte("\xde\xc0\x17\x0b"))
}

// executor does the steps that the caches cannot answer.
type executor interface {
	optimise(ctx context.Context, in state, s stage, limits Limits) (state, error)
	generate(ctx context.Context, in state, u unit, limits Limits) ([]byte, error)
	print(ctx context.Context, in state, limits Limits) ([]byte, error)
}

// mode is how the engine works, from the fastest way to the surest.
type mode int

const (
	spliced   mode = iota // in libLLVM, reusing the code of functions
	whole                 // in libLLVM
	stockOnly             // with opt and clang
)

// Verdict returns what CheckEngine has found, for Adopt.
func (b *Builder) Verdict() int { return int(b.mode) }

// Adopt stands in for CheckEngine, where the same LLVM has had that on the same program.
func (b *Builder) Adopt(verdict int) { b.mode = mode(verdict) }

// Engine builds r, doing only the work that no earlier recipe has done. Its
// objects rank candidates; what is delivered comes from Stock. Every unit of r
// must have stages.
func (b *Builder) Engine(ctx context.Context, r recipe.Recipe, probes Probes) (target.Object, error) {
	if b.tc.ByFlags() {
		return b.Stock(ctx, r, nil, probes)
	}
	return b.engine(ctx, r, probes, b.mode)
}

func (b *Builder) engine(ctx context.Context, r recipe.Recipe, probes Probes, how mode) (target.Object, error) {
	units, err := b.lower(ctx, r, probes)
	if err != nil {
		return target.Object{}, err
	}
	w := <-b.workers
	defer func() { b.workers <- w }()
	x := w.executor(how)
	objects := make([][]byte, len(units))
	for i, u := range units {
		if objects[i], err = b.buildUnit(ctx, x, how, u); err != nil {
			return target.Object{}, err
		}
	}
	if t := r.Threading(); t != (recipe.Threading{}) {
		settings, err := b.threadObject(ctx, t)
		if objects = append(objects, settings); err != nil {
			return target.Object{}, err
		}
	}
	return b.combined(ctx, objects)
}

// CheckEngine builds r with stock tools and returns that object. From then on
// Engine works in the fastest way that gave the same; if that is with stock tools,
// slow says why. No other build may be under way.
func (b *Builder) CheckEngine(ctx context.Context, r recipe.Recipe) (stock target.Object, slow string, err error) {
	if b.program.UsesLTO() {
		stock, err = b.engine(ctx, r, Probes{}, stockOnly)
		return stock, "", err
	}
	var unusable error
	var both sync.WaitGroup
	both.Go(func() {
		w := <-b.workers
		unusable = w.load(ctx)
		if b.workers <- w; unusable == nil {
			_, _ = b.engine(ctx, r, Probes{}, spliced) // fills the caches meanwhile
		}
	})
	stock, err = b.engine(ctx, r, Probes{}, stockOnly)
	if both.Wait(); unusable != nil {
		b.mode = stockOnly
		return stock, unusable.Error(), err
	}
	for b.mode = spliced; b.mode < stockOnly; b.mode++ {
		fast, fastErr := b.engine(ctx, r, Probes{}, b.mode)
		switch {
		case fastErr != nil && (err == nil || failure.Of(fastErr) == nil):
			slow = fastErr.Error()
		case fastErr == nil && (err != nil || fast.Code() != stock.Code()):
			slow = "with these flags libLLVM's code differs from clang's"
		default:
			return stock, "", err
		}
	}
	return stock, slow, err
}

func (b *Builder) buildUnit(ctx context.Context, x executor, how mode, u unit) ([]byte, error) {
	at, limits, err := b.optimise(ctx, x, how, u)
	if err != nil {
		return nil, err
	}
	return b.generate(ctx, x, how, at, u, limits)
}

func (b *Builder) generate(ctx context.Context, x executor, how mode, at state, u unit, limits Limits) ([]byte, error) {
	return b.objects.Do(at.key.With(fmt.Sprint(how, u.sources[0].Compile), u.level).With(u.codegen...), func() ([]byte, error) {
		return x.generate(ctx, at, u, limits)
	})
}

// optimise takes a unit through its stages.
func (b *Builder) optimise(ctx context.Context, x executor, how mode, u unit) (at state, limits Limits, err error) {
	if at, err = b.front(ctx, u.module); err != nil {
		return at, limits, err
	}
	limits = b.limits(at)
	for _, s := range u.stages {
		stock := how == stockOnly || s.stock
		walk := walk{b, x, limits, s, memo.Key{}.With(fmt.Sprint(stock, s.nests)).With(s.options...).String()}
		if stock { // a process for each step would cost more than it saves
			walk.x, walk.stage.steps = stockTools{b}, []string{recipe.JoinSteps(s.steps)}
		}
		if at, err = walk.from(ctx, at); err != nil {
			break
		}
	}
	return at, limits, err
}

// combined makes one object of several.
func (b *Builder) combined(ctx context.Context, objects [][]byte) (target.Object, error) {
	if b.program.Plan != nil {
		return target.Join(objects), nil
	} else if len(objects) == 1 {
		return b.read(objects[0])
	}
	var key memo.Key
	for _, object := range objects {
		key = key.With(memo.Sum(object).String())
	}
	data, err := b.objects.Do(key, func() ([]byte, error) {
		return b.produce(ctx, Limits{}, func(dir, output string) ([]command, error) {
			paths := make([]string, len(objects))
			for i, object := range objects {
				paths[i] = filepath.Join(dir, fmt.Sprintf("unit-%d.o", i))
				if err := os.WriteFile(paths[i], object, 0o600); err != nil {
					return nil, err
				}
			}
			return []command{b.combineCommand(paths, output)}, nil
		})
	})
	if err != nil {
		return target.Object{}, err
	}
	return target.ReadObject(data)
}
