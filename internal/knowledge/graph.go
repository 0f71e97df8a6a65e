// Package knowledge holds what is known before a search begins: recipes that did well on other programs,
// the graph of passes that follow each other, groups of passes, and policies. It does no I/O.
package knowledge

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/passtune/passtune/internal/recipe"
)

// Graph says how often each pass occurs in good sequences, and how often it follows each other.
type Graph struct {
	passes  []string // sorted
	counts  map[string]float64
	weights map[edge]float64
}

type edge struct{ from, to string }

// NewGraph returns the graph of some sequences.
func NewGraph(sequences ...recipe.Sequence) *Graph {
	g := &Graph{counts: map[string]float64{}, weights: map[edge]float64{}}
	for _, s := range sequences {
		g.Add(s)
	}
	return g
}

// Add counts a sequence.
func (g *Graph) Add(s recipe.Sequence) { g.AddWeighted(s, 1) }

// AddWeighted counts a sequence so many times.
func (g *Graph) AddWeighted(s recipe.Sequence, weight float64) {
	for i, pass := range s {
		if g.count(pass, weight); i > 0 {
			g.weights[edge{s[i-1], pass}] += weight
		}
	}
}

func (g *Graph) count(pass string, n float64) {
	if at, found := slices.BinarySearch(g.passes, pass); !found {
		g.passes = slices.Insert(g.passes, at, pass)
	}
	g.counts[pass] += n
}

// Merge adds another graph's counts and weights.
func (g *Graph) Merge(other *Graph) {
	for pass, n := range other.counts {
		g.count(pass, n)
	}
	for e, weight := range other.weights {
		g.weights[e] += weight
	}
}

// Passes returns the nodes, sorted.
func (g *Graph) Passes() []string { return g.passes }

// Edges returns how many there are.
func (g *Graph) Edges() int { return len(g.weights) }

// Has reports whether a pass is a node.
func (g *Graph) Has(pass string) bool {
	_, ok := g.counts[pass]
	return ok
}

// Weight returns that of an edge, or 0.
func (g *Graph) Weight(from, to string) float64 { return g.weights[edge{from, to}] }

// Among returns the graph of the passes that keep selects.
func (g *Graph) Among(keep func(pass string) bool) *Graph {
	part := &Graph{counts: map[string]float64{}, weights: maps.Clone(g.weights)}
	for _, pass := range g.passes {
		if keep(pass) {
			part.count(pass, g.counts[pass])
		}
	}
	maps.DeleteFunc(part.weights, func(e edge, _ float64) bool { return !part.Has(e.from) || !part.Has(e.to) })
	return part
}

func (g *Graph) degree(pass string) (edges int) {
	for e := range g.weights {
		if e.from == pass || e.to == pass {
			edges++
		}
	}
	return edges
}

// MostConnected returns the pass with the most edges. The graph must not be empty.
func (g *Graph) MostConnected() string {
	return slices.MaxFunc(g.passes, func(a, b string) int { return g.degree(a) - g.degree(b) })
}

// MostFrequent returns the pass with the highest count, and among those the most connected.
func (g *Graph) MostFrequent() string {
	return slices.MaxFunc(g.passes, func(a, b string) int {
		return cmp.Or(cmp.Compare(g.counts[a], g.counts[b]), g.degree(a)-g.degree(b))
	})
}

// Draw picks a pass with a chance in proportion to its weight, unless all have none.
func (g *Graph) Draw(random *rand.Rand, weight func(pass string) float64) (picked string, ok bool) {
	total := 0.0
	for _, pass := range g.passes {
		if w := weight(pass); w > 0 {
			if total += w; random.Float64()*total < w {
				picked = pass
			}
		}
	}
	return picked, total > 0
}
