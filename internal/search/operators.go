package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/recipe"
)

// defaultLength is the longest sequence in Nobre's experiments.
const defaultLength = 128

// Editor has the operators that all strategies on sequences share. None changes a
// sequence in place, or makes one longer than MaxLength.
type Editor struct {
	// Pool has a row for each pass or option: its forms, the plainest first.
	Pool      [][]string
	MaxLength int
	Random    *rand.Rand
	unrolls   []string // the settings that take an unroll factor
}

func newEditor(setup Setup) Editor {
	e := Editor{MaxLength: cmp.Or(setup.MaxLength, max(defaultLength, 2*len(setup.Own))), Random: setup.Random}
	space := setup.Space
	if len(setup.Groups) > 0 {
		for _, g := range setup.Groups {
			e.Pool = append(e.Pool, []string{groupMark + g.Name})
		}
		return e
	}
	if e.Pool = slices.Collect(slices.Chunk([]string(space.Pool), 1)); len(e.Pool) == 0 {
		for _, row := range space.Passes {
			forms := []string{row.Name}
			for _, param := range row.Params {
				forms = append(forms, row.Name+"<"+param+">")
			}
			e.Pool = append(e.Pool, forms)
		}
	}
	for _, row := range space.WholeFileOptions() {
		e.Pool = append(e.Pool, row.Settings())
	}
	for _, l := range setup.Hot.Loops {
		if l.Height == 0 {
			e.unrolls = append(e.unrolls, unrollSetting+l.Name.String())
		}
	}
	if len(e.unrolls) == 0 {
		e.unrolls = []string{"-unroll-count"}
	}
	return e
}

// at returns the editor for one step of a search. Its choices depend on nothing but
// the seed and the step, so a strategy can look ahead without changing its course.
func (e Editor) at(seed uint64, step int) Editor {
	e.Random = rand.New(rand.NewPCG(seed, rand.NewPCG(uint64(step), seed).Uint64()))
	return e
}

// Item draws from the pool. A pass with parameters comes plain half the time.
func (e Editor) Item() string {
	forms := choose(e.Random, e.Pool)
	return firstOrAny(e.Random, forms, !recipe.IsSetting(forms[0]) && e.Random.IntN(2) == 0)
}

// Draw returns a sequence of uniform length and uniform items.
func (e Editor) Draw() recipe.Sequence { return e.Extend(nil) }

// Extend returns s followed by a uniform number of uniform items.
func (e Editor) Extend(s recipe.Sequence) recipe.Sequence {
	s = slices.Clone(s)
	for range 1 + e.Random.IntN(max(1, e.MaxLength-len(s))) {
		s = append(s, e.Item())
	}
	return e.cut(s)
}

func (e Editor) cut(s recipe.Sequence) recipe.Sequence { return s[:min(len(s), e.MaxLength)] }

// splice returns s with items in place of n from i on.
func splice(s recipe.Sequence, i, n int, items ...string) recipe.Sequence {
	return slices.Concat(s[:i], items, s[i+n:])
}

// Insert adds an item anywhere or, at the maximum length, replaces one.
func (e Editor) Insert(s recipe.Sequence) recipe.Sequence { return e.put(s, e.Item()) }

func (e Editor) put(s recipe.Sequence, item string) recipe.Sequence {
	at, replaced := e.spot(s)
	return splice(s, at, replaced, item)
}

// spot draws the place of a new item, and says how many it replaces there.
func (e Editor) spot(s recipe.Sequence) (at, replaced int) {
	if len(s) >= e.MaxLength {
		return e.Random.IntN(len(s)), 1
	}
	return e.Random.IntN(len(s) + 1), 0
}

// Append adds an item at the end, if there is room.
func (e Editor) Append(s recipe.Sequence) recipe.Sequence {
	return e.Join(s, recipe.Sequence{e.Item()})
}

// Replace exchanges an item for one from the pool.
func (e Editor) Replace(s recipe.Sequence) recipe.Sequence {
	if len(s) == 0 {
		return e.Insert(s)
	}
	return splice(s, e.Random.IntN(len(s)), 1, e.Item())
}

// Delete takes out an item, unless it is the last.
func (e Editor) Delete(s recipe.Sequence) recipe.Sequence {
	if len(s) < 2 {
		return s
	}
	return splice(s, e.Random.IntN(len(s)), 1)
}

// Swap exchanges two items.
func (e Editor) Swap(s recipe.Sequence) recipe.Sequence {
	if s = slices.Clone(s); len(s) > 1 {
		i, j := e.two(len(s))
		s[i], s[j] = s[j], s[i]
	}
	return s
}

// two draws different numbers below n.
func (e Editor) two(n int) (i, j int) {
	i = e.Random.IntN(n)
	return i, (i + 1 + e.Random.IntN(n-1)) % n
}

// unrollSetting starts an item that gives one loop an unroll factor.
const unrollSetting = "-unroll@"

// Unroll changes the unroll factor of a hot loop or, where none is known, of all loops.
// Without the unroller that would mean nothing.
func (e Editor) Unroll(s recipe.Sequence) recipe.Sequence {
	if !strings.Contains(s.String(), "loop-unroll") {
		return s
	}
	name := choose(e.Random, e.unrolls)
	item := fmt.Sprint(name, "=", choose(e.Random, []int{1, 2, 4, 8}))
	if i := slices.IndexFunc(s, func(old string) bool { return strings.HasPrefix(old, name+"=") }); i >= 0 {
		return splice(s, i, 1, item)
	}
	return e.put(s, item)
}

// Join is the crossover that appends b to a.
func (e Editor) Join(a, b recipe.Sequence) recipe.Sequence { return e.cut(slices.Concat(a, b)) }

// Cross is the crossover that gives a the items that b has between two points.
func (e Editor) Cross(a, b recipe.Sequence) recipe.Sequence {
	n := min(len(a), len(b))
	if n == 0 {
		return a
	}
	i, j := e.two(n + 1)
	i, j = min(i, j), max(i, j)
	return splice(a, i, j-i, b[i:j]...)
}

// Move is an operator on one sequence.
type Move func(Editor, recipe.Sequence) recipe.Sequence

// Moves are those operators, by the names that settings and scripts use.
var Moves = map[string]Move{
	"insert": Editor.Insert, "append": Editor.Append, "replace": Editor.Replace, "delete": Editor.Delete,
	"swap": Editor.Swap, "unroll": Editor.Unroll,
}

// Crossover is an operator on two sequences.
type Crossover func(e Editor, a, b recipe.Sequence) recipe.Sequence

// Crossovers are those operators, by name.
var Crossovers = map[string]Crossover{"join": Editor.Join, "cross": Editor.Cross}
