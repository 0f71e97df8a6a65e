package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/study"
)

// placebo counts the gains that are claimed for a program whose tuned code takes no
// time, with the machine idle and with one core kept busy.
func (b *bench) placebo(ctx context.Context) error {
	budget := b.budget / 6
	fmt.Printf("\nFalse gains in studies of %s\n\n", budget)
	fmt.Println("| the other core | studies | distinct programs, mean | reached the final race | claimed a gain |\n|---|--:|--:|--:|--:|")
	for _, state := range []string{"idle", "busy"} {
		if err := b.placebos(ctx, state); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) placebos(ctx context.Context, state string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if state == "busy" {
		// It comes and goes, which is harder on a timer than a steady load.
		hog := exec.CommandContext(ctx, "sh", "-c", "while :; do head -c 200M /dev/zero | sha1sum; sleep 0.05; done")
		if err := hog.Start(); err != nil {
			return err
		}
		defer func() { stop(); _ = hog.Wait() }()
	}
	programs, raced, claimed := 0, 0, 0
	for range b.placeboStudies {
		b.seed++
		r, err := once(b.results, fmt.Sprint("placebo-", state, "-", b.seed), func(dir string) (study.Result, error) {
			return b.tune(ctx, filepath.Join("bench", "placebo"), "time", dir, b.budget/6, nil)
		})
		if err != nil {
			return err
		}
		if programs += r.Search.DistinctPrograms; r.Best.Improved {
			claimed++
		}
		if r.Best.Improved || slices.Contains(r.Notes, study.NotConfirmed) {
			raced++
		}
	}
	fmt.Printf("| %s | %d | %d | %d | %d |\n", state, b.placeboStudies, programs/b.placeboStudies, raced, claimed)
	return nil
}
