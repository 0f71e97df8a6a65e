package knowledge

import (
	"cmp"
	"math"
	"slices"
)

// Nobre's defaults.
const (
	DefaultK     = 20
	DefaultDelta = 0.1
)

// weighted is an example that counts so much.
type weighted struct {
	Example
	weight float64
}

// examples returns them all. A program counts as much as its functions together.
func (b *Base) examples() (all []weighted) {
	for _, p := range b.Programs {
		all = append(all, weighted{p.Example, 1})
		for _, f := range p.Functions {
			all = append(all, weighted{f, 1 / float64(len(p.Functions))})
		}
	}
	return all
}

// gain returns the logarithm of a recipe's speed-up on an example, or its like for another metric.
func (e Example) gain(recipe int) float64 {
	return math.Log(Par / float64(cmp.Or(e.Ratios[recipe], Par)))
}

func meanGain(examples []weighted, recipe int) float64 {
	sum, total := 0.0, 0.0
	for _, e := range examples {
		sum, total = sum+e.weight*e.gain(recipe), total+e.weight
	}
	return sum / total
}

// KSet returns up to k recipes, as Nobre (2017, section 4.3) extracts them: each improves the most examples
// over those before it, with ties broken by the geometric mean of them all together. A recipe needs at least
// 1 - delta of the best geometric mean that any has alone.
func (b *Base) KSet(k int, delta float64) []int {
	examples, means := b.examples(), make([]float64, len(b.Recipes))
	for i := range means {
		means[i] = math.Exp(meanGain(examples, i))
	}
	var admitted []int
	for i, mean := range means {
		if mean >= (1-delta)*slices.Max(means) {
			admitted = append(admitted, i)
		}
	}
	return cover(examples, nil, admitted, k, func(a, b addition) int {
		const rounding = 1e-9
		if math.Abs(a.improved-b.improved) > rounding {
			return cmp.Compare(a.improved, b.improved)
		}
		return cmp.Compare(a.gain, b.gain)
	})
}

// addition is what a recipe adds to those that are chosen.
type addition struct {
	recipe         int
	improved, gain float64
}

// cover adds the greatest of the candidates to chosen, until there are k or none adds anything.
func cover(examples []weighted, chosen, candidates []int, k int, compare func(a, b addition) int) []int {
	best := make([]float64, len(examples))
	for taken := 0; len(chosen) < k && len(candidates) > 0; {
		for ; taken < len(chosen); taken++ {
			for i, e := range examples {
				best[i] = max(best[i], e.gain(chosen[taken]))
			}
		}
		additions := make([]addition, len(candidates))
		for j, recipe := range candidates {
			additions[j].recipe = recipe
			for i, e := range examples {
				if more := e.gain(recipe) - best[i]; more > 0 {
					additions[j].improved += e.weight
					additions[j].gain += e.weight * more
				}
			}
		}
		next := slices.MaxFunc(additions, compare)
		if next.improved == 0 {
			break
		}
		chosen = append(chosen, next.recipe)
	}
	return chosen
}
