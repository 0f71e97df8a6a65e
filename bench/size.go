package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/study"
)

// smallBytes divides the programs, by the size of their best standard build.
const smallBytes = 10_000

func (b *bench) tune(ctx context.Context, dir, objective, out string, budget time.Duration, started func(int), more ...string) (result study.Result, err error) {
	text, _, err := execute(ctx, dir, started, append([]string{b.passtune, "tune", "--objective", objective, "--json",
		"--llvm", b.tc.Bin, "--budget", budget.String(), "--seed", fmt.Sprint(b.seed), "--out", out}, more...)...)
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(text, &result)
	return result, err
}

// size tunes each program as a library, with its harness as the workload.
func (b *bench) size(ctx context.Context) error {
	fmt.Printf("\nSize after %s, against the best standard build\n\n", b.budget)
	fmt.Println("| program | set aside | baseline | bytes | tuned | smaller by | candidates | seconds |\n|---|---|---|--:|--:|--:|--:|--:|")
	ratios := map[string][]float64{}
	for _, p := range corpus {
		if !slices.Contains(b.only, p.name) {
			continue
		}
		r, err := once(b.results, "size-"+p.name, func(dir string) (study.Result, error) { return b.tune(ctx, p.folder(), "size", dir, b.budget, nil) })
		if err != nil {
			return err
		}
		base, tuned := r.Baselines[r.Baseline]["size"], r.Best.Metrics["size"]
		group, aside := "larger", ""
		if base < smallBytes {
			group = "under 10 kB"
		}
		ratios[group] = append(ratios[group], tuned/base)
		if p.setAside {
			aside, group = "yes", group+", set aside"
			ratios[group] = append(ratios[group], tuned/base)
		}
		fmt.Printf("| %s | %s | -%s | %.0f | %.0f | %.1f%% | %d | %.0f |\n",
			p.name, aside, r.Baseline, base, tuned, 100*(1-tuned/base), r.Search.Evaluations, r.Search.Seconds)
	}
	fmt.Println()
	for _, group := range []string{"under 10 kB", "under 10 kB, set aside", "larger", "larger, set aside"} {
		if of := ratios[group]; len(of) > 0 {
			fmt.Printf("- %s: %.1f%% smaller (geometric mean of %d)\n", group, 100*(1-stat.GeometricMean(of, nil)), len(of))
		}
	}
	return nil
}
