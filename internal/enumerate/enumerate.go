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

	"golang.org/x/sync/errgroup"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/output"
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
	w := walker{Config: c, x: x, g: g, index: map[string]int{}}
	for i, s := range g.States {
		w.index[s.Key] = i
		w.looks.Store(s.Key, s)
	}
	err = w.walk(ctx)
	return g, reused, cmp.Or(g.save(c.Folder), err)
}

type walker struct {
	Config
	x     *build.Explorer
	g     *Graph
	index map[string]int // of states, by key
	looks sync.Map       // key → State, stored by the first to reach it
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

// expand makes every move from some states on all cores, and then adds the results in order.
func (w *walker) expand(ctx context.Context, open []int) error {
	n := len(w.Moves)
	reached := make([]State, n*len(open))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(w.Jobs)
	for i, parent := range open {
		s := w.g.States[parent]
		from := sync.OnceValues(func() (build.State, error) { return w.restore(ctx, s) })
		for move := range n {
			g.Go(func() error {
				state, err := from()
				if err == nil {
					reached[i*n+move], err = w.step(ctx, state, move, len(s.Path)+1 < w.Length)
				}
				return err
			})
		}
	}
	if err := g.Wait(); err != nil {
		return err
	}
	for i, s := range reached {
		parent := open[i/n]
		at, seen := w.index[s.Key]
		if !seen || s.Key == "" {
			if look, ok := w.looks.Load(s.Key); ok && s.Key != "" {
				s = look.(State)
			}
			s.Path = append(slices.Clone(w.g.States[parent].Path), i%n)
			at, w.index[s.Key], w.g.States = len(w.g.States), len(w.g.States), append(w.g.States, s)
		}
		w.g.States[parent].Next = append(w.g.States[parent].Next, at)
	}
	return nil
}

func (w *walker) step(ctx context.Context, from build.State, move int, keep bool) (s State, err error) {
	first := false
	to, look, err := w.x.Step(ctx, from, move, !w.IROnly, func(to build.State) bool {
		s.Key = to.Key().String()
		_, seen := w.looks.LoadOrStore(s.Key, s)
		first = !seen
		return first
	})
	if f := failure.Of(err); f != nil {
		s.Failed, err = f.Class, nil
	}
	if err != nil || !first {
		return s, err
	}
	if s.IR = look.IR.String(); s.Failed == "" && !w.IROnly {
		s.Object, s.Size = look.Object.Content().String(), look.Object.Size()
	}
	if w.looks.Store(s.Key, s); keep {
		err = w.x.Keep(to)
	}
	return s, err
}

// restore returns a state's IR. One from an earlier enumeration is made again.
func (w *walker) restore(ctx context.Context, s State) (state build.State, err error) {
	if state = w.x.Take(s.Key); state != nil {
		return state, nil
	}
	state = w.x.Root
	for i := 0; i < len(s.Path) && err == nil; i++ {
		state, _, err = w.x.Step(ctx, state, s.Path[i], false, func(build.State) bool { return false })
	}
	return state, err
}
