package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/recipe"
)

// flatPasses is a list of the kind that people and the published strategies write.
const flatPasses = "inferattrs,simplifycfg,sroa,early-cse,ipsccp,globalopt,instcombine,simplifycfg,inline,function-attrs," +
	"sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,instcombine,reassociate,licm,loop-rotate," +
	"instcombine,indvars,loop-deletion,gvn,sccp,bdce,instcombine,jump-threading,adce,memcpyopt,dse,simplifycfg," +
	"instcombine,globaldce,constmerge"

// duel is the engine and the stock tools on one stream of pipelines.
type duel struct {
	Engine, Stock float64 // CPU seconds
	Equal         int     // sizes
}

// engine compares measure with one opt and one llc for each pipeline, on the same
// bitcode and on one core each. passtune's time includes its start and its checks.
func (b *bench) engine(ctx context.Context) error {
	catalogue, err := b.tc.Catalogue(ctx)
	if err != nil {
		return err
	}
	flat, err := recipe.ParsePipeline(flatPasses)
	if err == nil {
		flat, err = catalogue.Resolve(flat)
	}
	if err != nil {
		return err
	}
	nested, err := b.tc.Pipeline(ctx, "Oz", nil)
	if err != nil {
		return err
	}
	fmt.Printf("\nCandidates per CPU second, on %d neighbouring pipelines\n\n", b.stream)
	fmt.Println("| program | neighbours of | passtune | opt + llc | ratio | equal sizes |\n|---|---|--:|--:|--:|--:|")
	for _, name := range []string{"jsmn", "stb_perlin", "stb_sprintf", "stb_image"} {
		if !slices.Contains(b.only, name) {
			continue
		}
		for i, start := range []recipe.Pipeline{flat, nested} {
			label := []string{"a flat list", "-Oz"}[i]
			stream := neighbours(catalogue, start, flat.Leaves(), b.stream, b.seed)
			d, err := once(b.results, fmt.Sprint("engine-", name, "-", i), func(dir string) (duel, error) { return b.duel(ctx, name, dir, stream) })
			if err != nil {
				return err
			}
			n := float64(len(stream))
			fmt.Printf("| %s | %s | %.1f | %.1f | %.1fx | %d of %d |\n", name, label, n/d.Engine, n/d.Stock, d.Stock/d.Engine, d.Equal, len(stream))
		}
	}
	return nil
}

// neighbours returns n different pipelines as a hill climb would make them: each
// is one insertion, removal or replacement away from the climb's present
// pipeline, and takes its place one time in ten.
func neighbours(c recipe.Catalogue, present recipe.Pipeline, pool []recipe.Pass, n, seed int) []string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var stream []string
	for len(stream) < n {
		present = present.Tagged("")
		leaves := present.Leaves()
		target, other := leaves[random.IntN(len(leaves))], pool[random.IntN(len(pool))]
		if target.Name == "require" || target.Name == "invalidate" || target.Name == "recompute-globalsaa" {
			continue
		}
		edited, _ := present.Replace(target.Tag, func(p recipe.Pass) []recipe.Pass {
			return [][]recipe.Pass{{p, other}, {}, {other}}[random.IntN(3)]
		})
		if edited = c.Nest(edited); slices.Contains(stream, edited.String()) {
			continue
		}
		if stream = append(stream, edited.String()); random.IntN(10) == 0 {
			present = edited
		}
	}
	return stream
}

func (b *bench) duel(ctx context.Context, name, dir string, stream []string) (d duel, err error) {
	_, _, err = execute(ctx, folder(name), nil, b.tc.Path("clang"), "-Oz", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "lib.c", "-o", filepath.Join(dir, "lib.bc"))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "pipelines.txt"), []byte(strings.Join(stream, "\n")), 0o666)
	}
	if err != nil {
		return d, err
	}
	// The machine's speed drifts, so the two take turns: passtune does the whole
	// stream before each half of the stock tools' work.
	const turns = 2
	var measured []struct{ Metrics struct{ Size int } }
	for i, pipeline := range stream {
		if i%(len(stream)/turns+1) == 0 {
			lines, cpu, err := execute(ctx, dir, nil, b.passtune, "measure", "--llvm", b.tc.Bin, "--jobs", "1", "--no-run", "--json", "--pipelines", "pipelines.txt", "lib.bc")
			if err == nil {
				err = json.Unmarshal(fmt.Appendf(nil, "[%s]", bytes.ReplaceAll(bytes.TrimSpace(lines), []byte("\n"), []byte(","))), &measured)
			}
			if err != nil {
				return d, err
			}
			d.Engine += cpu.Seconds() / turns
		}
		size, seconds, err := b.stockSize(ctx, dir, pipeline)
		if err != nil {
			return d, err
		}
		if d.Stock += seconds; size == measured[i].Metrics.Size {
			d.Equal++
		}
	}
	return d, nil
}

// stockSize returns the size that opt and llc give, and their CPU seconds.
func (b *bench) stockSize(ctx context.Context, dir, pipeline string) (size int, seconds float64, err error) {
	for _, args := range [][]string{
		{b.tc.Path("opt"), "-relocation-model=pic", "-passes=" + pipeline, "lib.bc", "-o", "out.bc"},
		{b.tc.Path("llc"), "-relocation-model=pic", "-filetype=obj", "out.bc", "-o", "out.o"},
	} {
		_, cpu, err := execute(ctx, dir, nil, args...)
		if err != nil {
			return 0, 0, err
		}
		seconds += cpu.Seconds()
	}
	table, _, err := execute(ctx, dir, nil, b.tc.Path("llvm-size"), "out.o")
	if err != nil {
		return 0, 0, err
	}
	for _, textOrData := range strings.Fields(string(table))[6:8] {
		bytes, err := strconv.Atoi(textOrData)
		if err != nil {
			return 0, 0, err
		}
		size += bytes
	}
	return size, seconds, nil
}
