package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/passtune/passtune/internal/store"
	"github.com/passtune/passtune/internal/study"
)

const largest = "duktape"

// large tunes the largest program for size, with the long budget.
func (b *bench) large(ctx context.Context) error {
	if !slices.Contains(b.only, largest) || b.stride > 1 {
		return nil
	}
	type sized struct {
		study.Result
		Peak int64
	}
	r, err := once(b.results, "size-"+largest, func(dir string) (r sized, err error) {
		var memory watcher
		r.Result, err = b.tune(ctx, folder(largest), "size", dir, b.memoryBudget, memory.start)
		r.Peak = slices.Max(append(memory.stop(), 0))
		return r, err
	})
	if err != nil {
		return err
	}
	base, tuned := r.Baselines[r.Baseline]["size"], r.Best.Metrics["size"]
	fmt.Printf("\nSize of %s after %s: %.0f bytes at -%s, %.0f tuned, %.1f%% smaller; %d candidates in %.0f s, peak %d MB\n",
		largest, b.memoryBudget, base, r.Baseline, tuned, 100*(1-tuned/base), r.Search.Evaluations, r.Search.Seconds, r.Peak/1e6)
	return nil
}

// scaling tunes one and ten renamed copies of a library in one module, until each is a tenth smaller.
func (b *bench) scaling(ctx context.Context) error {
	const name = "stb_image_write"
	if !slices.Contains(b.only, name) || b.stride > 1 {
		return nil
	}
	fmt.Printf("\nCopies of %s in one module, until 10%% smaller\n\n| copies | bytes | smaller by | candidates | seconds | peak MB |\n|--:|--:|--:|--:|--:|--:|\n", name)
	for _, copies := range []int{1, 10} {
		row, err := once(b.results, fmt.Sprint("scaling-", copies), func(dir string) (string, error) { return b.scale(ctx, name, copies, dir) })
		if err != nil {
			return err
		}
		fmt.Println(row)
	}
	return nil
}

var stbName = regexp.MustCompile(`(?i)\bstb[iw]`)

func (b *bench) scale(ctx context.Context, name string, copies int, dir string) (string, error) {
	header, err := os.ReadFile("/usr/include/stb/" + name + ".h")
	var source []byte
	for i := range copies {
		source = fmt.Appendf(source, "#define STB_IMAGE_WRITE_IMPLEMENTATION\n#undef INCLUDE_STB_IMAGE_WRITE_H\n%s\n", stbName.ReplaceAll(header, fmt.Appendf(nil, "c%d_$0", i)))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "copies.c"), source, 0o666)
	}
	if err != nil {
		return "", err
	}
	var memory watcher
	var r study.Result
	text, _, err := execute(ctx, dir, memory.start, b.passtune, "tune", "--no-run", "--until", "size<=0.9x", "--budget", (2 * b.budget).String(), "--llvm", b.tc.Bin, "--json", "copies.c")
	peak := slices.Max(append(memory.stop(), 0))
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return "", err
	}
	reached, err := timeToReach(filepath.Join(dir, "passtune-out"), r.Study)
	base := r.Baselines[r.Baseline]["size"]
	return fmt.Sprintf("| %d | %.0f | %.1f%% | %d | %.1f | %d |", copies, base, 100*(1-r.Best.Metrics["size"]/base), r.Search.Evaluations, reached, peak/1e6), err
}

// timeToReach returns the seconds from a study's start to its last candidate.
func timeToReach(out, key string) (float64, error) {
	record, err := store.Open(filepath.Join(out, study.RecordFile))
	if err != nil {
		return 0, err
	}
	defer record.Close()
	steps, err := record.History(key)
	if len(steps) == 0 {
		return 0, err
	}
	return steps[len(steps)-1].Seconds, err
}
