// Bench measures passtune on the corpus, through its command line, and prints the
// ratios that docs/benchmark.md reports. Run it from the repository's root, on a
// machine that is doing nothing else.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/toolchain"
)

// program is a folder of bench/corpus or bench/kernels.
type program struct {
	name     string
	setAside bool // run only to report, never to choose defaults
	rounds   int  // of a library's harness, for a run of some 40 ms; 0 for a kernel
}

var corpus = []program{
	{name: "jsmn", rounds: 8},
	{name: "stb_perlin", rounds: 30},
	{name: "xxhash", rounds: 60},
	{name: "stb_sprintf", rounds: 30},
	{name: "stb_image_write", rounds: 8},
	{name: "stb_truetype", rounds: 8},
	{name: "stb_image", rounds: 10},
	{name: "doctest", rounds: 60},
	{name: "enough", rounds: 32, setAside: true},
	{name: "stb_ds", rounds: 10, setAside: true},
	{name: "stb_image_resize", rounds: 20, setAside: true},
	{name: "stb_vorbis", rounds: 16, setAside: true},
}

var kernels = []program{
	{name: "matmul"}, {name: "covariance"}, {name: "fir"}, {name: "convolve"}, {name: "heat"},
	{name: "floyd"}, {name: "binomial"}, {name: "checksums"}, {name: "csv"}, {name: "mergesort"},
	{name: "lu", setAside: true}, {name: "dct", setAside: true}, {name: "dijkstra", setAside: true},
	{name: "sensors", setAside: true}, {name: "kmeans", setAside: true},
}

// exposed are kernels of the kinds that Narayanamurthy (2015) injected faults into.
var exposed = []program{
	{name: "blackscholes"}, {name: "bfs"}, {name: "stencil"}, {name: "spmv"},
	{name: "histogram", setAside: true}, {name: "sad", setAside: true},
}

func (p program) folder() string {
	if p.rounds == 0 {
		return filepath.Join("bench", "kernels", p.name)
	}
	return folder(p.name)
}

// bench is one run of the benchmark.
type bench struct {
	passtune string
	tc       *toolchain.Toolchain
	results  *results
	only     []string
	stride   int // the suites for speed and faults take one program in so many
	seed     int
	// How much each suite does.
	budget, contestBudget, resilienceBudget, memoryBudget time.Duration
	stream, placeboStudies                                int
	faultCount, randomPrograms                            int
}

var suites = []struct {
	name string
	run  func(*bench, context.Context) error
}{
	{"size", (*bench).size},
	{"kernels", (*bench).kernels},
	{"time", (*bench).time},
	{"placebo", (*bench).placebo},
	{"faults", (*bench).faults},
	{"resilience", (*bench).resilience},
	{"engine", (*bench).engine},
	{"memory", (*bench).memory},
	{"enumerate", (*bench).enumerate},
	{"strategies", (*bench).strategies},
	{"large", (*bench).large},
	{"scaling", (*bench).scaling},
	{"project", (*bench).project},
	{"gcc", (*bench).gcc},
	{"firmware", (*bench).firmware},
	{"learned", (*bench).learned},
	{"policy", (*bench).policy},
	{"steps", (*bench).steps},
	{"report", (*bench).report},
	{"cluster", (*bench).cluster},
	{"growth", (*bench).growth},
	{"csmith", (*bench).csmith},
	{"variants", (*bench).variants},
	{"gpu", (*bench).gpu}, // only when asked for
}

func main() {
	if serveIdly() {
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	b := bench{budget: time.Minute, contestBudget: 20 * time.Second, resilienceBudget: 5 * time.Minute, memoryBudget: 10 * time.Minute, stream: 200, placeboStudies: 20, stride: 1, faultCount: 500, randomPrograms: 200}
	passtune := flag.String("passtune", "bin/passtune", "the executable to measure")
	out := flag.String("out", "bench-out", "where results are kept; a run on the same executable resumes")
	llvm := flag.String("llvm", "", "the LLVM to use (default the newest)")
	only := flag.String("only", "", "the programs to run, with commas; dev for all that are not set aside")
	chosen := flag.String("suites", "size,kernels,time,placebo,faults,resilience,engine,memory,enumerate,strategies,large,scaling,project,gcc,firmware,learned,policy,steps,report,cluster,growth,csmith,variants", "the suites to run")
	quick := flag.Bool("quick", false, "a quarter of the budget, fewer programs for speed, shorter streams and a one-minute memory study")
	flag.IntVar(&b.seed, "seed", 1, "the seed of the studies and the streams")
	flag.Parse()
	if *quick {
		b.budget, b.memoryBudget, b.stream, b.placeboStudies, b.faultCount = 15*time.Second, time.Minute, 40, 4, 100
		b.resilienceBudget, b.contestBudget, b.randomPrograms = 30*time.Second, 5*time.Second, 8
		if *only == "" {
			b.stride = 6
		}
	}
	if b.only, err = selectPrograms(*only); err != nil {
		return err
	}
	if b.passtune, err = filepath.Abs(*passtune); err != nil {
		return err
	}
	if b.tc, err = toolchain.Find(ctx, *llvm); err != nil {
		return err
	}
	if b.results, err = openResults(*out, b.passtune, fmt.Sprint(b.tc.Version, *quick, b.seed)); err != nil {
		return err
	}
	fmt.Printf("LLVM %s, seed %d\n", b.tc.Version, b.seed)
	for name := range strings.SplitSeq(*chosen, ",") {
		known := false
		for _, suite := range suites {
			if suite.name == name {
				known, err = true, suite.run(&b, ctx)
			}
		}
		if !known {
			err = fmt.Errorf("there is no suite %q", name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func selectPrograms(list string) ([]string, error) {
	var names []string
	for _, p := range slices.Concat(corpus, kernels, exposed, firmware, gpuKernels, []program{{name: largest, setAside: true}, {name: googletest}}) {
		if list == "" || list == "dev" && !p.setAside || slices.Contains(strings.Split(list, ","), p.name) {
			names = append(names, p.name)
		}
	}
	if list != "" && list != "dev" && len(names) != len(strings.Split(list, ",")) {
		return nil, fmt.Errorf("-only %s: the benchmark has not all of these", list)
	}
	return names, nil
}

func folder(name string) string { return filepath.Join("bench", "corpus", name) }
