package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/passtune/passtune/internal/parallel"
)

// variants tunes the corpus briefly, and checks each winner on inputs that it was not tuned on.
func (b *bench) variants(ctx context.Context) error {
	programs := slices.DeleteFunc(slices.Clone(corpus), func(p program) bool { return !slices.Contains(b.only, p.name) })
	for _, objective := range []string{"size", "instructions"} { // the latter has the levers for speed
		var improved atomic.Int64
		if err := parallel.Each(ctx, 2, programs, func(ctx context.Context, _ int, p program) error {
			gain, err := once(b.results, "variants-"+objective+"-"+p.name, func(dir string) (bool, error) { return b.onVariants(ctx, p, objective, dir) })
			if gain {
				improved.Add(1)
			}
			return err
		}); err != nil {
			return err
		}
		fmt.Printf("\nThe corpus for %s: %d programs, %d with a tuned winner, none wrong on other inputs\n", objective, len(programs), improved.Load())
	}
	return nil
}

func (b *bench) onVariants(ctx context.Context, p program, objective, dir string) (improved bool, err error) {
	r, err := b.tune(ctx, p.folder(), objective, dir, time.Hour, nil, "--evaluations", "6", "--jobs", "1")
	if err != nil || !r.Best.Improved {
		return false, err
	}
	args := []string{b.passtune, "measure", "--llvm", b.tc.Bin, "--objective", "size", "--recipe", filepath.Join(dir, "recipe.toml")}
	for variant := 1; variant <= 5; variant++ {
		args = append(args, "--run", fmt.Sprint("VARIANT=", variant, " ", r.Checks.Runs[0]))
	}
	line, _, err := execute(ctx, p.folder(), nil, args...)
	if err == nil && !strings.HasPrefix(string(line), "ok") {
		err = fmt.Errorf("the winner is wrong: %s", line)
	}
	return true, err
}
