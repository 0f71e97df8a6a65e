package proc

import "golang.org/x/sys/unix"

// Core says where a command runs: the cores that we may use count from 1.
type Core int

// AnyCore leaves the choice to the kernel.
const AnyCore Core = 0

// pinThread keeps the calling thread, and the processes that it starts, on the
// core. Numbers beyond the last go round.
func (c Core) pinThread() {
	var allowed, one unix.CPUSet
	if c == AnyCore || unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	left := int(c-1) % allowed.Count()
	for cpu := 0; one.Count() == 0; cpu++ {
		if allowed.IsSet(cpu) {
			if left--; left < 0 {
				one.Set(cpu)
			}
		}
	}
	_ = unix.SchedSetaffinity(0, &one) // without it, timing is only noisier
}
