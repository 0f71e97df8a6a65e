package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/study"
)

func (b *bench) kernels(ctx context.Context) error { return b.speed(ctx, "kernels", kernels) }
func (b *bench) time(ctx context.Context) error    { return b.speed(ctx, "real programs", corpus) }

// speed tunes programs for time. A program without a confirmed gain counts as 1.
func (b *bench) speed(ctx context.Context, title string, programs []program) error {
	fmt.Printf("\nSpeed of %s after %s, against the best standard build\n\n", title, b.budget)
	fmt.Println("| program | set aside | baseline | ms | tuned | faster by | 95% interval | over -O3 | pragmas alone | candidates | seconds |\n|---|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	var all, aside, overO3 []float64
	for i, p := range programs {
		if i%b.stride != 0 || !slices.Contains(b.only, p.name) {
			continue
		}
		if err := os.Setenv("ROUNDS", fmt.Sprint(p.rounds)); err != nil {
			return err
		}
		r, err := once(b.results, "time-"+p.name, func(dir string) (study.Result, error) {
			return b.tune(ctx, p.folder(), "time", dir, b.budget, nil)
		})
		if err != nil {
			return err
		}
		base, tuned := r.Baselines[r.Baseline]["time"], r.Best.Metrics["time"]
		all, overO3 = append(all, base/tuned), append(overO3, r.Baselines["O3"]["time"]/tuned)
		mark, interval, pragmas := "", "no gain", ""
		if p.setAside {
			mark, aside = "yes", append(aside, base/tuned)
		}
		if i := r.Best.Interval; i != nil {
			interval = fmt.Sprintf("%.2f–%.2f", 1/i[1], 1/i[0])
		}
		if r.Patch != nil {
			pragmas = fmt.Sprintf("%.2fx", base/r.Patch.Metrics["time"])
		}
		fmt.Printf("| %s | %s | -%s | %.1f | %.1f | %.2fx | %s | %.2fx | %s | %d | %.0f |\n",
			p.name, mark, r.Baseline, 1e3*base, 1e3*tuned, base/tuned, interval, overO3[len(all)-1], pragmas, r.Search.Evaluations, r.Search.Seconds)
	}
	fmt.Println()
	for i, of := range [][]float64{all, aside, overO3} {
		if len(of) > 0 {
			fmt.Printf("- %s: %.3fx (geometric mean of %d)\n", []string{"all", "set aside", "all, over -O3"}[i], stat.GeometricMean(of, nil), len(of))
		}
	}
	return os.Unsetenv("ROUNDS")
}
