package knowledge

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/passtune/passtune/internal/recipe"
)

// mostClusters is as far as the elbow is looked for.
const mostClusters = 12

// Cluster groups the passes of a sequence by k-means on the rows of its weighted adjacency
// matrix. With k = 0 it takes the elbow. Groups and their passes are in the order in which
// they first occur. A pass has the parameters of its last use, which is its fullest.
func Cluster(s recipe.Sequence, k int) (groups []Group) {
	var names, all recipe.Sequence
	forms := map[string]string{}
	for _, item := range s {
		name := recipe.PassName(item)
		if all = append(all, name); !slices.Contains(names, name) {
			names = append(names, name)
		}
		forms[name] = item
	}
	g, rows := NewGraph(all), make([][]float64, len(names))
	for i, from := range names {
		for _, to := range names {
			rows[i] = append(rows[i], g.Weight(from, to))
		}
	}
	if k == 0 {
		k = elbow(rows)
	}
	labels, _ := kMeans(rows, k)
	var order []int
	for i, label := range labels {
		if !slices.Contains(order, label) {
			order, groups = append(order, label), append(groups, Group{Name: letter(len(groups))})
		}
		own := &groups[slices.Index(order, label)]
		own.Passes = append(own.Passes, forms[names[i]])
	}
	return groups
}

// elbow returns the k at which the curve of the squared distances lies furthest below its chord.
func elbow(rows [][]float64) int {
	curve := make([]float64, min(mostClusters, len(rows)))
	for i := range curve {
		_, curve[i] = kMeans(rows, i+1)
	}
	if len(curve) < 3 {
		return len(curve)
	}
	below := floats.Span(make([]float64, len(curve)), curve[0], curve[len(curve)-1])
	floats.Sub(below, curve)
	return 1 + floats.MaxIdx(below)
}

// kMeans returns the best of many runs of Lloyd's algorithm, from fixed seeds.
func kMeans(rows [][]float64, k int) (best []int, least float64) {
	const runs, rounds = 40, 100
	least = math.Inf(1)
	for run := range runs {
		centres := seedCentres(rows, k, rand.New(rand.NewPCG(uint64(run), 0)))
		var labels []int
		squares := 0.0
		for range rounds {
			before := labels
			labels, squares = make([]int, len(rows)), 0
			for i, row := range rows {
				label, square := nearest(centres, row)
				labels[i], squares = label, squares+square
			}
			if slices.Equal(before, labels) {
				break
			}
			recentre(centres, rows, labels)
		}
		if squares < least-1e-9 {
			best, least = labels, squares
		}
	}
	return best, least
}

// seedCentres draws up to k rows, each by its squared distance from those before (k-means++).
func seedCentres(rows [][]float64, k int, random *rand.Rand) [][]float64 {
	centres := [][]float64{rows[random.IntN(len(rows))]}
	for len(centres) < k {
		var picked []float64
		total := 0.0
		for _, row := range rows {
			_, square := nearest(centres, row)
			if total += square; random.Float64()*total < square {
				picked = row
			}
		}
		if picked == nil {
			break
		}
		centres = append(centres, picked)
	}
	return centres
}

func nearest(centres [][]float64, row []float64) (label int, least float64) {
	least = math.Inf(1)
	for i, centre := range centres {
		square := 0.0
		for j, x := range row {
			square += (x - centre[j]) * (x - centre[j])
		}
		if square < least {
			label, least = i, square
		}
	}
	return label, least
}

func recentre(centres, rows [][]float64, labels []int) {
	for c := range centres {
		sum, n := make([]float64, len(rows[0])), 0.0
		for i, row := range rows {
			if labels[i] == c {
				floats.Add(sum, row)
				n++
			}
		}
		if n > 0 {
			floats.Scale(1/n, sum)
			centres[c] = sum
		}
	}
}
