package proc

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// fixAddresses switches address randomisation off for what the calling thread starts,
// and reports whether it could.
func fixAddresses() bool {
	const noRandomisation = 0x0040000 // ADDR_NO_RANDOMIZE
	_, _, failed := unix.RawSyscall(unix.SYS_PERSONALITY, noRandomisation, 0, 0)
	return failed == 0
}

// FixesAddresses reports whether Command.FixedAddresses works here. Docker's default
// seccomp profile forbids it.
func FixesAddresses() bool {
	works := make(chan bool)
	go func() {
		runtime.LockOSThread() // never unlocked: the changed thread ends with the goroutine
		works <- fixAddresses()
	}()
	return <-works
}
