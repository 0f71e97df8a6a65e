package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/parallel"
)

// trial is what came of tuning a program, and of running the winner on other inputs.
type trial struct {
	Tuned, Improved bool
	Inputs, Wrong   int
}

// scalar matches the definitions of Csmith's plain global variables.
var scalar = regexp.MustCompile(`(?m)^static (?:volatile )?u?int\d+_t (g_\d+) =`)

// withInput has a Csmith program take a number, which changes its variables' first values. Its arithmetic
// is defined for all of them.
func withInput(source []byte) []byte {
	stir := "unsigned long long seed = strtoull(argv[1], 0, 10);\n"
	for _, name := range scalar.FindAllSubmatch(source, -1) {
		stir += fmt.Sprintf("    seed *= 6364136223846793005ULL; %s ^= seed >> 20 >> (seed >> 59);\n", name[1])
	}
	return slices.Concat([]byte("#include <stdlib.h>\n"), bytes.Replace(source, []byte("platform_main_begin();"), []byte(stir), 1))
}

// csmith tunes random programs on one input, and checks each winner against -O0 on others.
func (b *bench) csmith(ctx context.Context) error {
	trials := make([]trial, b.randomPrograms)
	if err := parallel.For(ctx, 2, len(trials), func(ctx context.Context, i int) (err error) {
		// Csmith does not promise that its programs end.
		for seed := i + 1; err == nil && !trials[i].Tuned; seed += 1000 {
			trials[i], err = once(b.results, fmt.Sprint("csmith-", seed), func(dir string) (trial, error) { return b.random(ctx, seed, dir) })
		}
		return err
	}); err != nil {
		return err
	}
	var sum trial
	improved := 0
	for _, t := range trials {
		if sum.Inputs, sum.Wrong = sum.Inputs+t.Inputs, sum.Wrong+t.Wrong; t.Improved {
			improved++
		}
	}
	fmt.Printf("\nCsmith: %d programs, %d with a tuned winner, %d runs on other inputs, %d wrong\n", len(trials), improved, sum.Inputs, sum.Wrong)
	if sum.Wrong > 0 {
		return fmt.Errorf("a winner is wrong; see csmith-*.json in %s", b.results.dir)
	}
	return nil
}

func (b *bench) random(ctx context.Context, seed int, dir string) (t trial, err error) {
	source, _, err := execute(ctx, dir, nil, "csmith", "--seed", fmt.Sprint(seed), "--max-funcs", "4", "--max-block-depth", "3")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "random.c"), withInput(source), 0o666)
	}
	flags := []string{"-w", "-I/usr/include/csmith"}
	if err == nil {
		_, _, err = execute(ctx, dir, nil, append([]string{b.tc.Compiler(), "-O0", "random.c", "-o", "plain"}, flags...)...)
	}
	run := func(program string, input int, limit string) ([]byte, error) {
		out, _, err := execute(ctx, dir, nil, "timeout", limit, program, fmt.Sprint(input))
		return out, err
	}
	if _, slow := run("./plain", 0, "0.2"); err != nil || slow != nil {
		return t, err
	}
	objective := []string{"size", "size", "size", "instructions"}[seed%4] // the latter has the levers for speed
	r, err := b.tune(ctx, dir, objective, "out", time.Hour, nil, append([]string{"random.c", "--run", "{program} 0", "--evaluations", "16", "--jobs", "1", "--"}, flags...)...)
	if err != nil {
		return t, err
	}
	t.Tuned, t.Improved = true, r.Best.Improved
	for input := 2; input < 12; input++ {
		if want, slow := run("./plain", input, "0.2"); slow == nil {
			got, _ := run("out/program", input, "20")
			if t.Inputs++; !bytes.Equal(got, want) {
				t.Wrong++
			}
		}
	}
	return t, ctx.Err()
}
