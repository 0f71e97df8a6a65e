package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/splice"
	"github.com/passtune/passtune/internal/target"
)

// Explorer takes a program from one IR state to the next by a few fixed moves. It is safe
// for concurrent use.
type Explorer struct {
	b     *Builder
	moves [][]unit
	dir   string
	Root  State
}

// State is the IR of each of a program's modules.
type State []state

// Key is equal for states on which every pass does the same.
func (s State) Key() (key memo.Key) {
	for _, module := range s {
		key = key.With(module.key.String())
	}
	return key
}

// Bytes returns the memory that s holds.
func (s State) Bytes() (n int) {
	for _, module := range s {
		n += len(module.data)
	}
	return n
}

// NewExplorer returns an explorer whose moves are the stages of recipes that differ in nothing else.
func (b *Builder) NewExplorer(ctx context.Context, moves []recipe.Recipe) (x *Explorer, err error) {
	x = &Explorer{b: b, moves: make([][]unit, len(moves))}
	for i := 0; i < len(moves) && err == nil; i++ {
		x.moves[i], err = b.lower(ctx, moves[i], Probes{})
	}
	for i := 0; err == nil && i < len(x.moves[0]); i++ {
		var front state
		front, err = b.front(ctx, x.moves[0][i].module)
		x.Root = append(x.Root, front)
	}
	if err == nil {
		x.dir, err = b.scratch.Sub("states")
	}
	return x, err
}

// Close removes the states that were kept.
func (x *Explorer) Close() { _ = os.RemoveAll(x.dir) }

// Key identifies the root, the moves and the code generator's settings.
func (x *Explorer) Key() memo.Key {
	key := x.Root.Key().With(x.b.tc.Version, fmt.Sprint(x.b.mode == stockOnly)).With(x.b.program.Flags...)
	for _, units := range x.moves {
		for _, u := range units {
			key = key.With(fmt.Sprint(u.level, u.stages))
		}
	}
	return key
}

// Step makes a move. If wanted says so, it also returns a hash of the new state's text, without
// the names of values.
func (x *Explorer) Step(ctx context.Context, from State, move int, wanted func(State) bool) (to State, ir memo.Key, err error) {
	w := <-x.b.workers
	defer func() { x.b.workers <- w }()
	w.held = memo.Key{} // reading resets the attributes of intrinsics, so every move starts with it
	if to, err = x.move(ctx, w, from, move, false); err != nil || !wanted(to) {
		return to, ir, err
	}
	w.held = memo.Key{}
	texts, err := x.print(ctx, w, to)
	return to, TextKey(texts), err
}

// TextKey returns a hash of printed modules, without the names of values.
func TextKey(texts [][]byte) (key memo.Key) {
	for _, text := range texts {
		key = key.With(splice.TextKey(text).String())
	}
	return key
}

// Advance makes a move as one run of opt would go on, which is quickest from the state that it last returned.
func (x *Explorer) Advance(ctx context.Context, from State, move int) (State, error) {
	w := <-x.b.workers
	defer func() { x.b.workers <- w }()
	return x.move(ctx, w, from, move, true)
}

// Text is Print, but may have the order of uses too. For the result of Advance it costs nothing.
func (x *Explorer) Text(ctx context.Context, s State) (texts [][]byte, err error) {
	for _, module := range s {
		if !isText(module.data) {
			return x.Print(ctx, s)
		}
		texts = append(texts, module.data)
	}
	return texts, nil
}

// Print returns the text of a state's modules.
func (x *Explorer) Print(ctx context.Context, s State) ([][]byte, error) {
	w := <-x.b.workers
	defer func() { x.b.workers <- w }()
	return x.print(ctx, w, s)
}

func (x *Explorer) move(ctx context.Context, w *worker, from State, move int, asText bool) (to State, err error) {
	for i, at := range from {
		for _, s := range x.moves[move][i].stages {
			s.asText = asText
			if at, err = w.executor(x.b.mode).optimise(ctx, at, s, x.b.limits(x.Root[i])); err != nil {
				return nil, err
			}
		}
		to = append(to, at)
	}
	return to, nil
}

func (x *Explorer) print(ctx context.Context, w *worker, s State) (texts [][]byte, err error) {
	texts = make([][]byte, len(s))
	for i := 0; i < len(s) && err == nil; i++ {
		texts[i], err = w.executor(x.b.mode).print(ctx, s[i], x.b.limits(x.Root[i]))
	}
	return texts, err
}

// Object generates a state's code.
func (x *Explorer) Object(ctx context.Context, s State) (_ target.Object, err error) {
	b := x.b
	w := <-b.workers
	defer func() { b.workers <- w }()
	objects := make([][]byte, len(s))
	for i, at := range s {
		if objects[i], err = b.generate(ctx, w.executor(b.mode), b.mode, at, x.moves[0][i], b.limits(x.Root[i])); err != nil {
			return target.Object{}, err
		}
	}
	return b.combined(ctx, objects)
}

func (x *Explorer) path(key string, module int) string {
	return filepath.Join(x.dir, fmt.Sprint(key, "-", module))
}

// Keep puts a state on disk, since a level of an enumeration can outgrow memory.
func (x *Explorer) Keep(s State) (err error) {
	for i := 0; i < len(s) && err == nil; i++ {
		err = os.WriteFile(x.path(s.Key().String(), i), s[i].data, 0o600)
	}
	return err
}

// Take returns the state that was kept under a key, if any, and removes it from disk.
func (x *Explorer) Take(key string) (s State) {
	for i := range x.Root {
		bitcode, err := os.ReadFile(x.path(key, i))
		if _ = os.Remove(x.path(key, i)); err != nil {
			return nil
		}
		s = append(s, newState(bitcode))
	}
	return s
}
