package build

import (
	"context"

	"github.com/passtune/passtune/internal/memo"
)

// walk takes a module through one stage, along the graph of known IR states.
//
// Saving a state costs about as much as a pass, so states are saved only where
// they are likely to be met again: while the pipeline begins as an earlier one
// did, and for a few steps after that, which shows whether an edit changed
// anything. The rest runs in one go.
type walk struct {
	b        *Builder
	x        executor
	limits   Limits
	stage    stage
	settings string // identifies the executor and the stage's options
}

// lookahead is how many steps after the first new one still have their state saved.
const lookahead = 2

func (w walk) from(ctx context.Context, at state) (state, error) {
	steps := w.stage.steps
	tails := make([]memo.Key, len(steps)+1)
	for i := len(steps) - 1; i >= 0; i-- {
		tails[i] = tails[i+1].With(steps[i])
	}
	familiar := w.noteBeginnings(at)

	var visited []memo.Key // edges that all lead to the stage's end
	for i, step := range steps {
		toEnd := at.key.With(w.settings, tails[i].String())
		if end, ok := w.known(toEnd); ok {
			at = end
			break
		}
		if f := w.b.edges.Failed(toEnd); f != nil {
			return state{}, f
		}
		visited = append(visited, toEnd)
		oneStep := at.key.With(w.settings, memo.Key{}.With(step).String())
		var err error
		if _, ok := w.known(oneStep); ok || familiar > 0 && i <= familiar+lookahead {
			if at, err = w.advance(ctx, at, oneStep, w.stage.cut(i, i+1)); err != nil {
				return state{}, err
			}
			continue
		}
		if at, err = w.advance(ctx, at, toEnd, w.stage.cut(i, len(steps))); err != nil {
			return state{}, err
		}
		break
	}
	for _, edge := range visited {
		w.b.edges.Put(edge, at.key)
	}
	return at, nil
}

// noteBeginnings returns how many leading steps some earlier pipeline had too.
func (w walk) noteBeginnings(start state) (familiar int) {
	prefix := start.key.With(w.settings)
	for i, step := range w.stage.steps {
		prefix = prefix.With(step)
		if _, ok := w.b.prefixes.Get(prefix); ok {
			familiar = i + 1
		} else {
			w.b.prefixes.Put(prefix, struct{}{})
		}
	}
	return familiar
}

func (w walk) known(edge memo.Key) (state, bool) {
	key, ok := w.b.edges.Get(edge)
	if !ok {
		return state{}, false
	}
	bitcode, ok := w.b.states.Get(key)
	return state{key: key, data: bitcode}, ok
}

// advance follows an edge, running its passes unless the outcome is known.
func (w walk) advance(ctx context.Context, at state, edge memo.Key, s stage) (state, error) {
	var next state
	run := func() (key memo.Key, err error) {
		if next, err = w.x.optimise(ctx, at, s, w.limits); err == nil {
			w.b.states.Put(next.key, next.data)
		}
		return next.key, err
	}
	if _, err := w.b.edges.Do(edge, run); err != nil || next.data != nil {
		return next, err
	}
	if cached, ok := w.known(edge); ok {
		return cached, nil
	}
	_, err := run() // the edge has outlived its state
	return next, err
}
