package fault

import (
	"context"
	_ "embed" // for the runtime
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/workload"
)

var (
	//go:embed runtime/contain.c
	containSource []byte
	//go:embed runtime/injector.c
	injectorSource []byte
)

// LinkFlags are what the linker needs beside the runtime.
var LinkFlags = []string{"--wrap=main", "-ldl"}

// Runtime returns the C source that an instrumented program is linked with, and the
// flags to compile it with. flags are the program's.
func Runtime(flags []string) (source []byte, defines []string) {
	defines = []string{
		"-fno-builtin", fmt.Sprint("-DMASK_BYTES=", maskBytes), fmt.Sprint("-DPIECE_SITES=", pieceSites),
		fmt.Sprint("-DSTREAMS=", maxStreams), fmt.Sprint("-DSITES=", censusSites), fmt.Sprintf("-DFOLDER_VARIABLE=%q", workload.ControlVariable),
	}
	if slices.ContainsFunc(flags, func(flag string) bool { return strings.TrimSuffix(strings.TrimLeft(flag, "-"), "-pie") == "static" }) {
		defines = append(defines, "-DSTATIC")
	}
	return slices.Concat(containSource, injectorSource), defines
}

// The modes of a run.
const (
	counting = iota
	plainly
	forking
)

// plan is what each process reads as it starts.
type plan struct {
	Mode      int64
	Key       uint64 // of the stream that has faults
	Mark      int64  // how many sites it executes before the first
	Limit     int64  // a stream that executes more has hung; in a counting run, where its census starts
	CPU, Wall time.Duration
	Alone     int64 // 1: the faulted process may signal only itself
}

// stream is one thread's count, as a counting run leaves it.
type stream struct {
	Left, Mark  int64
	Key         uint64
	PID, Status int64 // the status is -1 unless this thread called exit
	_           [3]int64
}

// The table that a counting run fills is a count, the streams, and the census. Sites
// beyond that share its entries, which only blurs a forecast.
const (
	maxStreams  = 1 << 16
	censusSites = 1 << 22
)

var censusOffset = int64(8 + maxStreams*binary.Size(stream{}))

func (s stream) sites() int64 { return s.Mark - s.Left }

type event struct{ Kind, Value int64 }

// The kinds of event.
const (
	reached    = iota // a site; the run waits for a mask
	ended             // a child's status; its parent waits for the next mark
	exited            // the status that a plain run's faulted process gave to exit
	hung              // by the count, or by CPU time
	unforkable        // an index of obstacles
	over              // from our side: the run has ended
)

var obstacles = []string{
	"it has threads", "it starts other processes", "it has a pipe or a socket open", "it has a nameless file open",
	"it has shared memory", "fork failed",
}

// converse runs a program under a plan, and gives answer each event. What that returns,
// unless nil, goes back to the program.
func converse(ctx context.Context, b *workload.Bench, r workload.Trial, p plan, answer func(event) (any, error)) (proc.Outcome, error) {
	control, err := b.Reset()
	if err != nil {
		return proc.Outcome{}, err
	}
	text, _ := binary.Append(nil, binary.NativeEndian, p) // it has a fixed size
	events, eventsErr := openFIFO(filepath.Join(control, "events"))
	orders, ordersErr := openFIFO(filepath.Join(control, "orders"))
	defer events.Close()
	defer orders.Close()
	err = errors.Join(eventsErr, ordersErr, os.WriteFile(filepath.Join(control, "plan"), text, 0o600))
	if table := filepath.Join(control, "streams"); err == nil && p.Mode == counting {
		err = errors.Join(os.WriteFile(table, nil, 0o600), os.Truncate(table, censusOffset+8*censusSites))
	}
	if err != nil {
		return proc.Outcome{}, err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	listened := make(chan error)
	go func() {
		err := listen(events, orders, answer)
		stop()
		listened <- err
	}()
	outcome, err := b.Run(running, r)
	_ = binary.Write(events, binary.NativeEndian, event{Kind: over}) // we hold both ends
	if own := <-listened; own != nil {
		return outcome, own
	}
	return outcome, err
}

func listen(events, orders *os.File, answer func(event) (any, error)) error {
	for {
		var e event
		if err := binary.Read(events, binary.NativeEndian, &e); err != nil || e.Kind == over {
			return err
		}
		reply, err := answer(e)
		if err == nil && reply != nil {
			err = binary.Write(orders, binary.NativeEndian, reply)
		}
		if err != nil {
			return err
		}
	}
}

func openFIFO(path string) (*os.File, error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, fmt.Errorf("mkfifo %s: %w", path, err)
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// readTable returns the streams, and fills census.
func readTable(control string, census []int64) ([]stream, error) {
	file, err := os.Open(filepath.Join(control, "streams"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var count int64
	if err := binary.Read(file, binary.NativeEndian, &count); err != nil {
		return nil, err
	} else if count > maxStreams {
		return nil, fmt.Errorf("a workload starts %d threads and processes; faults can be injected in up to %d", count, maxStreams)
	}
	streams := make([]stream, count)
	return streams, errors.Join(binary.Read(file, binary.NativeEndian, streams),
		binary.Read(io.NewSectionReader(file, censusOffset, 8*censusSites), binary.NativeEndian, census))
}
