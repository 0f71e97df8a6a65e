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

// program is a folder of bench/corpus.
type program struct {
	name     string
	setAside bool // run only to report, never to choose defaults
}

var corpus = []program{
	{name: "jsmn"},
	{name: "stb_perlin"},
	{name: "xxhash"},
	{name: "stb_sprintf"},
	{name: "stb_image_write"},
	{name: "stb_truetype"},
	{name: "stb_image"},
	{name: "doctest"},
	{name: "enough", setAside: true},
	{name: "stb_ds", setAside: true},
	{name: "stb_image_resize", setAside: true},
	{name: "stb_vorbis", setAside: true},
}

// bench is one run of the benchmark.
type bench struct {
	passtune string
	tc       *toolchain.Toolchain
	results  *results
	only     []string
	seed     int
	// How much each suite does.
	budget, memoryBudget time.Duration
	stream               int
}

var suites = []struct {
	name string
	run  func(*bench, context.Context) error
}{
	{"size", (*bench).size},
	{"engine", (*bench).engine},
	{"memory", (*bench).memory},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	b := bench{budget: time.Minute, memoryBudget: 10 * time.Minute, stream: 200}
	passtune := flag.String("passtune", "bin/passtune", "the executable to measure")
	out := flag.String("out", "bench-out", "where results are kept; a run on the same executable resumes")
	llvm := flag.String("llvm", "", "the LLVM to use (default the newest)")
	only := flag.String("only", "", "the programs to run, with commas; dev for all that are not set aside")
	chosen := flag.String("suites", "size,engine,memory", "the suites to run")
	quick := flag.Bool("quick", false, "a quarter of the budget, shorter streams and a one-minute memory study")
	flag.IntVar(&b.seed, "seed", 1, "the seed of the studies and the streams")
	flag.Parse()
	if *quick {
		b.budget, b.memoryBudget, b.stream = 15*time.Second, time.Minute, 40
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
	for _, p := range corpus {
		if list == "" || list == "dev" && !p.setAside || slices.Contains(strings.Split(list, ","), p.name) {
			names = append(names, p.name)
		}
	}
	if list != "" && list != "dev" && len(names) != len(strings.Split(list, ",")) {
		return nil, fmt.Errorf("-only %s: bench/corpus has not all of these", list)
	}
	return names, nil
}

func folder(name string) string { return filepath.Join("bench", "corpus", name) }
