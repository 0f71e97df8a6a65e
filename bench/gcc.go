package main

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/study"
)

// gcc tunes GCC's flags for the size of each library.
func (b *bench) gcc(ctx context.Context) error {
	fmt.Printf("\nSize with GCC after %s\n\n", b.budget)
	fmt.Println("| program | set aside | -Os | tuned | smaller by | than the best level | candidates |\n|---|---|--:|--:|--:|--:|--:|")
	var all, setAside, overBest []float64
	for i, p := range corpus {
		if !slices.Contains(b.only, p.name) || i%b.stride != 0 {
			continue
		}
		r, err := once(b.results, "gcc-"+p.name, func(dir string) (study.Result, error) {
			return b.tune(ctx, p.folder(), "size", dir, b.budget, nil, "--compiler", "gcc")
		})
		if err != nil {
			return err
		}
		base, best, tuned, aside := r.Baselines["Os"]["size"], r.Baselines[r.Baseline]["size"], r.Best.Metrics["size"], ""
		if all, overBest = append(all, tuned/base), append(overBest, tuned/best); p.setAside {
			aside, setAside = "yes", append(setAside, tuned/base)
		}
		fmt.Printf("| %s | %s | %.0f | %.0f | %.1f%% | %.1f%% | %d |\n", p.name, aside, base, tuned, 100*(1-tuned/base), 100*(1-tuned/best), r.Search.Evaluations)
	}
	gain := func(ratios []float64) float64 { return 100 * (1 - stat.GeometricMean(ratios, nil)) }
	fmt.Printf("\n- smaller than -Os by %.1f%%, and by %.1f%% on those set aside; than the best level by %.1f%%\n", gain(all), gain(setAside), gain(overBest))
	return nil
}
