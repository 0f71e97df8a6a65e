package proc

import (
	"encoding/binary"
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Event is something that the kernel counts for a process: see perf_event_open(2).
type Event struct {
	Type   uint32
	Config uint64
}

// HardwareEvents are the processor's own counters, by the names of their metrics.
var HardwareEvents = map[string]Event{
	"instructions": {unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_INSTRUCTIONS},
	"cycles":       {unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CPU_CYCLES},
}

// open returns a counter for the programs that the calling thread starts, and for theirs, outside the kernel.
func (e Event) open() (*os.File, error) {
	attributes := unix.PerfEventAttr{
		Type: e.Type, Config: e.Config, Read_format: unix.PERF_FORMAT_TOTAL_TIME_ENABLED | unix.PERF_FORMAT_TOTAL_TIME_RUNNING,
		Bits: unix.PerfBitDisabled | unix.PerfBitInherit | unix.PerfBitEnableOnExec | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}
	attributes.Size = uint32(unsafe.Sizeof(attributes))
	fd, err := unix.PerfEventOpen(&attributes, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("perf_event_open", err)
	}
	return os.NewFile(uintptr(fd), "counter"), nil
}

// Counts reports whether the kernel lets us count an event.
func (e Event) Counts() bool {
	counter, err := e.open()
	return err == nil && counter.Close() == nil
}

// counters are open ones, by name.
type counters map[string]*os.File

func (c counters) open(events map[string]Event) (err error) {
	for name, event := range events {
		if c[name], err = event.open(); err != nil {
			delete(c, name)
			break
		}
	}
	return err
}

// take closes the counters and returns their counts. One that was off for part of the time gives none.
func (c counters) take() (counts map[string]float64, err error) {
	counts = map[string]float64{}
	for name, counter := range c {
		var got struct{ Count, Enabled, Running uint64 }
		err = errors.Join(err, binary.Read(counter, binary.NativeEndian, &got), counter.Close())
		if counts[name] = float64(got.Count); got.Running < got.Enabled-got.Enabled/100 {
			err = errors.New("the hardware counters were off for part of a run: something else uses them, or the cores are of two kinds.\n" +
				"Keep passtune to one kind with taskset, or give --emulate")
		}
	}
	return counts, err
}
