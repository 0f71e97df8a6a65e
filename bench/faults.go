package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/campaign"
)

// faultCosts are in seconds.
type faultCosts struct{ Native, Forked, Plain, TwoCores float64 }

// faults measures what one fault costs at -O2, in runs of the program without instrumentation.
func (b *bench) faults(ctx context.Context) error {
	fmt.Printf("\nCost of a fault on one core, in native runs, from %d faults\n\n", b.faultCount)
	fmt.Println("| program | native ms | forked | `--plain` | two cores, faster by |\n|---|--:|--:|--:|--:|")
	programs := slices.Concat(exposed, slices.DeleteFunc(slices.Concat(kernels, corpus), func(p program) bool { return !p.setAside }))
	var columns [3][]float64
	for i, p := range programs {
		if i%b.stride != 0 || !slices.Contains(b.only, p.name) {
			continue
		}
		if err := os.Setenv("ROUNDS", fmt.Sprint(p.rounds)); err != nil {
			return err
		}
		c, err := once(b.results, "faults-"+p.name, func(dir string) (faultCosts, error) { return b.faultCosts(ctx, p, dir) })
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.1f |", p.name, 1e3*c.Native)
		for i, ratio := range []float64{c.Forked / c.Native, c.Plain / c.Native, c.Forked / c.TwoCores} {
			columns[i] = append(columns[i], ratio)
			fmt.Printf(" %.2f |", ratio)
		}
		fmt.Println()
	}
	fmt.Printf("| geometric mean | | %.2f | %.2f | %.2f |\n", stat.GeometricMean(columns[0], nil), stat.GeometricMean(columns[1], nil), stat.GeometricMean(columns[2], nil))
	return os.Unsetenv("ROUNDS")
}

func (b *bench) faultCosts(ctx context.Context, p program, out string) (c faultCosts, err error) {
	for _, way := range []struct {
		cost   *float64
		cores  string
		faults int
		flags  []string
	}{
		{&c.TwoCores, "0,1", b.faultCount, nil},
		{&c.Plain, "0", b.faultCount / 10, []string{"--plain"}},
		{&c.Forked, "0", b.faultCount, nil},
	} {
		text, _, err := execute(ctx, p.folder(), nil, append([]string{"taskset", "-c", way.cores, b.passtune, "inject", "--pipeline", "O2", "--json",
			"--llvm", b.tc.Bin, "--seed", fmt.Sprint(b.seed), "--faults", fmt.Sprint(way.faults), "--out", out}, way.flags...)...)
		var r campaign.Result
		if err == nil {
			err = json.Unmarshal(text, &r)
		}
		if err != nil {
			return c, err
		}
		*way.cost, c.Native = r.Seconds/float64(r.Faults), r.Metrics["time"]
	}
	return c, nil
}
