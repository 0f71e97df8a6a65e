// Package llvm binds the few functions of libLLVM that the engine needs. A crash
// in LLVM ends the process and its options are global, so only worker processes
// use this package, each from a single thread.
package llvm

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Library is a loaded libLLVM.
type Library struct {
	api
	options  []string           // those in force
	machines map[string]uintptr // by triple, level and options
	spool    *os.File           // where LLVM's writers write
}

// maxMachines bounds the cached target machines. Making one costs about as much
// as optimising a small function.
const maxMachines = 24

// Open loads the library at path, which may be a bare soname.
func Open(path string) (*Library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, err
	}
	l := &Library{machines: map[string]uintptr{}}
	if err := l.bind(handle); err != nil {
		return nil, err
	}
	l.registerCodegenFlags(new([8]byte))
	fd, err := unix.MemfdCreate("bitcode", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	l.spool = os.NewFile(uintptr(fd), "bitcode")
	return l, nil
}

// SetOptions puts exactly these options in force, and all others at their
// defaults.
func (l *Library) SetOptions(options []string) {
	if slices.Equal(options, l.options) {
		return
	}
	l.resetOptions()
	var pinned runtime.Pinner
	defer pinned.Unpin()
	argv := make([]*byte, 0, len(options)+1)
	for _, arg := range append([]string{"passtune"}, options...) {
		text := &append([]byte(arg), 0)[0]
		pinned.Pin(text)
		argv = append(argv, text)
	}
	l.parseOptions(int32(len(argv)), &argv[0], "")
	l.options = options
}

// machine returns a target machine for the options in force.
func (l *Library) machine(triple string, level int32) (uintptr, error) {
	key := fmt.Sprint(triple, level, strings.Join(l.options, "\x00"))
	if machine, ok := l.machines[key]; ok {
		return machine, nil
	}
	if len(l.machines) == maxMachines {
		for _, machine := range l.machines {
			l.disposeMachine(machine)
		}
		clear(l.machines)
	}
	made := l.createMachine(triple, uintptr(len(triple)), level)
	if made.Flags&1 != 0 {
		return 0, errors.New("libLLVM has no code generator for " + triple)
	}
	l.machines[key] = made.Value
	return made.Value, nil
}

// capture returns what write sends to an LLVM stream.
func (l *Library) capture(write func(*stream)) ([]byte, error) {
	if _, err := l.spool.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	out := new(stream)
	var pinned runtime.Pinner
	pinned.Pin(out)
	l.openStream(out, int32(l.spool.Fd()), false, false, 0)
	write(out)
	l.closeStream(out)
	pinned.Unpin()
	size, err := l.spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = l.spool.ReadAt(data, 0)
	return data, err
}

// takeError turns a message that LLVM allocated into an error, and frees it.
func takeError(message *byte, dispose func(*byte)) error {
	defer dispose(message)
	return errors.New(strings.TrimSpace(unix.BytePtrToString(message)))
}

func (l *Library) takeBuffer(buffer uintptr) []byte {
	defer l.disposeBuffer(buffer)
	return slices.Clone(unsafe.Slice(l.bufferStart(buffer), l.bufferSize(buffer)))
}
