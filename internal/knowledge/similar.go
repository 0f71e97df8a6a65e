package knowledge

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/recipe"
)

// similarity is the cosine of two examples' features, and 0 if either has none.
func similarity(a, b []float64) float64 {
	if len(a) != len(b) || floats.Dot(a, b) == 0 {
		return 0
	}
	return floats.Dot(a, b) / math.Sqrt(floats.Dot(a, a)*floats.Dot(b, b))
}

// mostSimilar returns up to n examples, the most similar first, with that as their weight.
func mostSimilar(to []float64, examples []Example, n int) []weighted {
	all := make([]weighted, len(examples))
	for i, e := range examples {
		all[i] = weighted{e, similarity(to, e.Features)}
	}
	slices.SortStableFunc(all, func(a, b weighted) int { return cmp.Compare(b.weight, a.weight) })
	return all[:min(n, len(all))]
}

func (b *Base) wholes() []Example {
	all := make([]Example, len(b.Programs))
	for i, p := range b.Programs {
		all[i] = p.Example
	}
	return all
}

// Nearest returns the best recipe of each program, the most similar first.
func (b *Base) Nearest(p features.Program) (recipes []int) {
	for _, e := range mostSimilar(p.Vector().Milepost(), b.wholes(), len(b.Programs)) {
		if best, ok := e.best(); ok && !slices.Contains(recipes, best) {
			recipes = append(recipes, best)
		}
	}
	return recipes
}

// A program's largest functions each have a few known ones stand in for them.
const mostFunctions, standIns = 100, 5

// standInsFor returns examples whose weights add up to 1, or none if no function is known.
func (b *Base) standInsFor(p features.Program) (all []weighted) {
	var known []Example
	for _, program := range b.Programs {
		known = append(known, program.Functions...)
	}
	vectors, total := make([]features.Vector, len(p)), 0.0
	for i, f := range p {
		vectors[i] = f.Vector()
	}
	slices.SortStableFunc(vectors, func(a, b features.Vector) int { return cmp.Compare(b.Instructions(), a.Instructions()) })
	for _, v := range vectors[:min(len(vectors), mostFunctions)] {
		for _, e := range mostSimilar(v.Milepost(), known, standIns) {
			all, total = append(all, weighted{e.Example, v.Instructions()}), total+v.Instructions()
		}
	}
	for i := range all {
		all[i].weight /= total
	}
	return all
}

// NearestByFunction returns all recipes, first those that do best on the functions most like a program's.
func (b *Base) NearestByFunction(p features.Program) []int {
	examples := b.standInsFor(p)
	if len(examples) == 0 {
		return b.Nearest(p)
	}
	return b.ranked(examples)
}

func (b *Base) ranked(examples []weighted) []int {
	recipes, gains := make([]int, len(b.Recipes)), make([]float64, len(b.Recipes))
	for i := range recipes {
		recipes[i], gains[i] = i, meanGain(examples, i)
	}
	slices.SortStableFunc(recipes, func(a, b int) int { return cmp.Compare(gains[b], gains[a]) })
	return recipes
}

// similarPower turns cosines, which are all near 1, into weights for Advice.
const similarPower = 20

// Advice returns the recipes for auto to start from. Each adds most to what those before it gain
// on the known programs, the similar ones above all.
func (b *Base) Advice(p features.Program, k int) []int {
	examples := mostSimilar(p.Vector().Milepost(), b.wholes(), len(b.Programs))
	for i := range examples {
		examples[i].weight = 1 + 2*math.Pow(examples[i].weight, similarPower)
	}
	return cover(examples, nil, b.ranked(examples), k, func(a, b addition) int { return cmp.Compare(a.gain, b.gain) })
}

// Graph returns that of each program's best recipe, which counts as much as the program's similarity
// to p, raised to a power.
func (b *Base) Graph(p features.Program, power float64) *Graph {
	g, examples := NewGraph(), mostSimilar(p.Vector().Milepost(), b.wholes(), len(b.Programs))
	for _, e := range examples {
		weight := 1.0
		if examples[0].weight > 0 {
			weight = math.Pow(e.weight/examples[0].weight, power)
		}
		if best, ok := e.best(); ok && weight > 0 {
			g.AddWeighted(recipe.Pipeline(b.Recipes[best].Recipe.Units[0].Passes()).Searchable(), weight)
		}
	}
	return g
}
