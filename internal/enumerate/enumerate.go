// Package enumerate finds the distinct programs among all sequences of some groups of
// passes. It walks the graph of IR states, so a state seen before is never gone on from.
// It runs no program.
package enumerate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/recipe"
)

const format = 1

// Graph is the states found so far, in the order of the shortest sequence that gives
// each: by length, and then by the order of the groups.
type Graph struct {
	Format int               `json:"format"`
	Key    string            `json:"key"` // of the program, the groups and LLVM
	Groups []knowledge.Group `json:"groups"`
	O3     string            `json:"o3"`     // its object
	States []State           `json:"states"` // the first is the front end's, which no sequence need give
}

// State is a node of the graph.
type State struct {
	Key    string        `json:"key,omitempty"`
	Path   []int         `json:"path"` // the groups of its shortest sequence
	IR     string        `json:"ir,omitempty"`
	Object string        `json:"object,omitempty"`
	Size   uint64        `json:"size,omitempty"`
	Failed failure.Class `json:"failed,omitempty"` // without a Key, in the optimiser
	Next   []int         `json:"next,omitempty"`   // by group, once it has been gone on from
}

// Config says what to enumerate.
type Config struct {
	Groups []knowledge.Group
	Moves  []recipe.Recipe // for each group, its passes alone
	Length int
	IROnly bool // generate no code
	Jobs   int
	Folder *output.Folder // keeps the graph, and may hold an earlier one
	From   string         // another that may
	// Going is told of the progress, and may end the walk.
	Going func(g *Graph, length int) bool
}

// CheckSize refuses more sequences than can be counted exactly.
func CheckSize(groups, length int) error {
	if math.Pow(float64(groups), float64(length)) > 1<<52 {
		return fmt.Errorf("%d groups have over 2^52 sequences of length %d; take fewer or shorter", groups, length)
	}
	return nil
}

// Run returns the graph up to the length, or as far as it got and why it stopped. reused is
// how many of its states an earlier enumeration had found.
func Run(ctx context.Context, e *eval.Evaluator, c Config) (g *Graph, reused int, err error) {
	x, err := e.Explorer(ctx, c.Moves)
	if err != nil {
		return nil, 0, err
	}
	defer x.Close()
	g = &Graph{Format: format, Key: x.Key().With(fmt.Sprint(c.IROnly)).String(), States: []State{{Key: "front end", Path: []int{}}}}
	for _, folder := range []string{c.Folder.Path, cmp.Or(c.From, c.Folder.Path)} {
		if earlier := load(folder, g.Key); earlier.Key == g.Key && earlier.Format == format && len(earlier.States) > len(g.States) {
			g, reused = &earlier, len(earlier.States)-1
		}
	}
	if g.Groups = c.Groups; g.O3 == "" && !c.IROnly {
		if g.O3, err = e.CodeOf(ctx, "O3"); err != nil {
			return nil, 0, err
		}
	}
	w := walker{Config: c, x: x, g: g, index: map[string]int{}, firstWith: map[string]int{}}
	for i, s := range g.States {
		w.index[s.Key], w.firstWith[s.IR] = i, cmp.Or(w.firstWith[s.IR], i)
		w.looks.Store(s.Key, s)
	}
	err = w.walk(ctx)
	return g, reused, cmp.Or(g.save(c.Folder), err)
}

type walker struct {
	Config
	x         *build.Explorer
	g         *Graph
	index     map[string]int // of states, by key
	firstWith map[string]int // likewise, by IR
	looks     sync.Map       // key → State, stored by the first to reach it
}

func (w *walker) walk(ctx context.Context) error {
	const saveInterval = 10 * time.Second // the most work that kill -9 can undo
	for from, saved := 0, time.Now(); ; {
		if time.Since(saved) > saveInterval {
			if err := w.g.save(w.Folder); err != nil {
				return err
			}
			saved = time.Now()
		}
		var open []int
		for ; from < len(w.g.States) && len(w.g.States[from].Path) < w.Length && len(open) < 8*w.Jobs; from++ {
			if s := w.g.States[from]; s.Next == nil && s.Key != "" {
				open = append(open, from)
			}
		}
		if len(open) == 0 || !w.Going(w.g, 1+len(w.g.States[open[0]].Path)) {
			return nil
		}
		if err := w.expand(ctx, open); err != nil {
			return errors.Join(err, ctx.Err())
		}
	}
}

// arrival is where a move has led.
type arrival struct {
	State
	modules build.State
}

// expand makes every move from some states on all cores, and then adds the results in order.
func (w *walker) expand(ctx context.Context, open []int) error {
	n := len(w.Moves)
	reached := make([]arrival, n*len(open))
	parents := make([]func() (build.State, error), len(open))
	for i, parent := range open {
		parents[i] = sync.OnceValues(func() (build.State, error) { return w.restore(ctx, w.g.States[parent]) })
	}
	err := parallel.For(ctx, w.Jobs, len(reached), func(ctx context.Context, i int) error {
		from, err := parents[i/n]()
		if err == nil {
			reached[i], err = w.step(ctx, from, i%n, len(w.g.States[open[i/n]].Path)+1 < w.Length)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, a := range reached {
		if look, ok := w.looks.Load(a.Key); ok && a.Key != "" {
			reached[i].State = look.(State)
		}
	}
	if err := w.generate(ctx, reached); err != nil {
		return err
	}
	for i, a := range reached {
		w.add(a.State, open[i/n], i%n)
	}
	return nil
}

func (w *walker) add(s State, parent, move int) {
	at, seen := w.index[s.Key]
	if !seen || s.Key == "" {
		at, s.Path = len(w.g.States), append(slices.Clone(w.g.States[parent].Path), move)
		if twin := w.firstWith[s.IR]; twin == 0 {
			w.firstWith[s.IR] = at
		} else if s.IR != "" {
			s.Failed = w.g.States[twin].Failed
		}
		w.index[s.Key], w.g.States = at, append(w.g.States, s)
	}
	w.g.States[parent].Next = append(w.g.States[parent].Next, at)
}

func (w *walker) step(ctx context.Context, from build.State, move int, keep bool) (a arrival, err error) {
	first := false
	to, ir, err := w.x.Step(ctx, from, move, func(to build.State) bool {
		a.Key = to.Key().String()
		_, seen := w.looks.LoadOrStore(a.Key, a.State)
		first = !seen
		return first
	})
	if a.modules, err = to, a.note(err); err != nil || !first {
		return a, err
	}
	a.IR = ir.String()
	if w.looks.Store(a.Key, a.State); keep {
		err = w.x.Keep(to)
	}
	return a, err
}

// note makes a failure the state's own, and returns any other error.
func (s *State) note(err error) error {
	if f := failure.Of(err); f != nil {
		s.Failed, err = f.Class, nil
	}
	return err
}

// generate gives an object to the first state with each new IR, which stands for them all.
func (w *walker) generate(ctx context.Context, reached []arrival) error {
	var fresh []*arrival
	begun := map[string]bool{}
	for i, a := range reached {
		if !w.IROnly && a.Failed == "" && !begun[a.IR] && w.firstWith[a.IR] == 0 {
			fresh, begun[a.IR] = append(fresh, &reached[i]), true
		}
	}
	return parallel.Each(ctx, w.Jobs, fresh, func(ctx context.Context, _ int, a *arrival) error {
		object, err := w.x.Object(ctx, a.modules)
		if err == nil {
			a.Object, a.Size = object.Content().String(), object.Size()
		}
		return a.note(err)
	})
}

// restore returns a state's IR. One from an earlier enumeration is made again.
func (w *walker) restore(ctx context.Context, s State) (state build.State, err error) {
	if state = w.x.Take(s.Key); state != nil {
		return state, nil
	}
	state = w.x.Root
	for i := 0; i < len(s.Path) && err == nil; i++ {
		state, _, err = w.x.Step(ctx, state, s.Path[i], func(build.State) bool { return false })
	}
	return state, err
}
