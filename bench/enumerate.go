package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/enumerate"
	"github.com/passtune/passtune/internal/recipe"
)

// enumeration is one program under one set of groups.
type enumeration struct {
	enumerate.Report
	IROnly, Whole, Stock float64 // CPU seconds
	PeakMB               int64
}

// enumerate compares the command with one opt for each sequence, in CPU time. The checksums are counted as free.
func (b *bench) enumerate(ctx context.Context) error {
	fmt.Printf("\nCPU seconds for all sequences of up to six groups; opt's are from a sample of %d\n\n", b.stream)
	fmt.Println("| program | groups | sequences | distinct IR | objects | opt | `--ir-only` | ratio | with objects | ratio | peak MB |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, p := range slices.Concat(kernels, corpus) {
		if !slices.Contains([]string{"matmul", "dijkstra", "stb_sprintf"}, p.name) || !slices.Contains(b.only, p.name) || b.stride > 1 && p.rounds > 0 {
			continue
		}
		for _, groups := range []string{"reducer", "micomp"} {
			if groups == "micomp" && p.rounds > 0 { // it would double the suite's time
				continue
			}
			e, err := once(b.results, "enumerate-"+p.name+"-"+groups, func(dir string) (enumeration, error) { return b.enumerateOne(ctx, p, groups, dir) })
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %s | %d | %d | %d | %.0f | %.1f | %.0fx | %.1f | %.0fx | %d |\n",
				p.name, groups, e.Sequences, e.DistinctIR, e.DistinctObjects, e.Stock, e.IROnly, e.Stock/e.IROnly, e.Whole, e.Stock/e.Whole, e.PeakMB)
		}
	}
	return nil
}

func (b *bench) enumerateOne(ctx context.Context, p program, groups, dir string) (e enumeration, err error) {
	source := p.name + ".c"
	if p.rounds > 0 {
		source = "lib.c"
	}
	_, _, err = execute(ctx, p.folder(), nil, b.tc.Path("clang"), "-O3", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", source, "-o", filepath.Join(dir, "lib.bc"))
	if err != nil {
		return e, err
	}
	command := []string{b.passtune, "enumerate", "--llvm", b.tc.Bin, "--groups", groups, "--json", "lib.bc"}
	_, irOnly, err := execute(ctx, dir, nil, append(command, "--ir-only", "--out", "ir")...)
	if err != nil {
		return e, err
	}
	var memory watcher
	text, whole, err := execute(ctx, dir, memory.start, command...)
	if peaks := memory.stop(); len(peaks) > 0 {
		e.PeakMB = slices.Max(peaks) / 1e6
	}
	if err == nil {
		err = json.Unmarshal(text, &e.Report)
	}
	if e.IROnly, e.Whole = irOnly.Seconds(), whole.Seconds(); err == nil {
		e.Stock, err = b.oneByOne(ctx, dir, e.Report)
	}
	return e, err
}

// oneByOne returns the CPU seconds that opt would take, from a uniform sample of the sequences.
func (b *bench) oneByOne(ctx context.Context, dir string, r enumerate.Report) (seconds float64, err error) {
	catalogue, err := b.tc.Catalogue(ctx)
	random, n := rand.New(rand.NewPCG(uint64(b.seed), 0)), int64(len(r.Groups))
	for i := 0; i < b.stream && err == nil; i++ {
		var sequence recipe.Sequence
		for number := 1 + random.Int64N(r.Sequences); number > 0; number = (number - 1) / n {
			sequence = append(sequence, r.Groups[(number-1)%n].Passes...)
		}
		passes, _ := catalogue.Join(sequence) // enumerate has read them
		_, cpu, failed := execute(ctx, dir, nil, b.tc.Path("opt"), "-relocation-model=pic", "-passes="+passes.Joined().String(), "lib.bc", "-o", "out.bc")
		seconds, err = seconds+cpu.Seconds(), failed
	}
	return seconds * float64(r.Sequences) / float64(b.stream), err
}
