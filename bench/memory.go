package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/passtune/passtune/internal/proc"
)

// memory follows the resident memory of passtune and all its children through a
// long study.
func (b *bench) memory(ctx context.Context) error {
	const name, parts = "stb_image", 5
	if !slices.Contains(b.only, name) {
		return nil
	}
	samples, err := once(b.results, "memory-"+name, func(dir string) (samples []int64, err error) {
		watching, stop := context.WithCancel(ctx)
		var watcher sync.WaitGroup
		_, err = b.tune(ctx, folder(name), "size", dir, b.memoryBudget, func(pid int) {
			watcher.Go(func() {
				for tick := time.Tick(200 * time.Millisecond); watching.Err() == nil; <-tick {
					samples = append(samples, residentBytes(append(proc.Descendants(pid), pid)))
				}
			})
		})
		stop()
		watcher.Wait()
		return samples, err
	})
	if err != nil {
		return err
	}
	var peaks []string
	for part := range slices.Chunk(samples, len(samples)/parts+1) {
		peaks = append(peaks, fmt.Sprint(slices.Max(part)/1e6))
	}
	fmt.Printf("\nMemory of all processes, %s for %s: peak in each fifth %s MB\n", name, b.memoryBudget, strings.Join(peaks, ", "))
	return nil
}

// residentBytes counts shared libraries once for each process, and so errs high.
func residentBytes(pids []int) (total int64) {
	for _, pid := range pids {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		var size, pages int64
		_, _ = fmt.Sscan(string(text), &size, &pages)
		total += pages * int64(os.Getpagesize())
	}
	return total
}
