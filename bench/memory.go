package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
		var memory watcher
		_, err = b.tune(ctx, folder(name), "size", dir, b.memoryBudget, memory.start)
		return memory.stop(), err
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

// watcher samples the resident bytes of a process and its children.
type watcher struct {
	samples []int64
	over    atomic.Bool
	running sync.WaitGroup
}

func (w *watcher) start(pid int) {
	w.running.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); !w.over.Load(); <-tick {
			w.samples = append(w.samples, residentBytes(append(proc.Descendants(pid), pid)))
		}
	})
}

func (w *watcher) stop() []int64 {
	w.over.Store(true)
	w.running.Wait()
	return w.samples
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
