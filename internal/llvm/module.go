package llvm

import (
	"errors"
	"io"
	"runtime"
	"unsafe"
)

// Values of LLVMVerifierFailureAction and LLVMCodeGenFileType.
const (
	returnStatus = 2
	objectFile   = 1
)

// Module is a module in a context of its own, so that nothing outlives it.
type Module struct {
	lib             *Library
	context, handle uintptr
}

// Parse reads bitcode. The caller must Close the module.
func (l *Library) Parse(bitcode []byte) (*Module, error) {
	m := &Module{lib: l, context: l.createContext()}
	l.discardValueNames(m.context, 1)
	buffer := l.copyToBuffer(unsafe.SliceData(bitcode), uintptr(len(bitcode)), "")
	defer l.disposeBuffer(buffer)
	if l.parseBitcode(m.context, buffer, &m.handle) != 0 {
		l.disposeContext(m.context)
		return nil, errors.New("libLLVM cannot read the bitcode")
	}
	return m, nil
}

// Close frees the module.
func (m *Module) Close() {
	m.lib.disposeModule(m.handle)
	m.lib.disposeContext(m.context)
}

// Run runs a pipeline, given as opt takes it.
func (m *Module) Run(passes string) error {
	l := m.lib
	machine, err := l.machine(l.triple(m.handle), 0) // opt's own level
	if err != nil {
		return err
	}
	options := l.createPassOptions()
	defer l.disposePassOpts(options)
	if failed := l.runPasses(m.handle, passes, machine, options); failed != 0 {
		return takeError(l.errorMessage(failed), l.disposeErrorText)
	}
	return nil
}

// Verify returns what is wrong with the IR, if anything.
func (m *Module) Verify() error {
	var message *byte
	broken := m.lib.verify(m.handle, returnStatus, &message) != 0
	if err := takeError(message, m.lib.disposeMessage); broken {
		return err
	}
	return nil
}

// Bitcode serialises the module with its use-list order, on which later passes
// depend.
func (m *Module) Bitcode() ([]byte, error) {
	l := m.lib
	if _, err := l.spool.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	out := new(stream)
	var pinned runtime.Pinner
	pinned.Pin(out)
	l.openStream(out, int32(l.spool.Fd()), false, false, 0)
	l.writeBitcode(m.handle, out, true, 0, false, 0)
	l.closeStream(out)
	pinned.Unpin()
	size, err := l.spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	bitcode := make([]byte, size)
	_, err = l.spool.ReadAt(bitcode, 0)
	return bitcode, err
}

// Object generates code at a level from 0 to 3. It leaves the module unfit for
// anything but Close.
func (m *Module) Object(level int) ([]byte, error) {
	l := m.lib
	machine, err := l.machine(l.triple(m.handle), int32(level))
	if err != nil {
		return nil, err
	}
	var message *byte
	var buffer uintptr
	if l.emit(machine, m.handle, objectFile, &message, &buffer) != 0 {
		return nil, takeError(message, l.disposeMessage)
	}
	return l.takeBuffer(buffer), nil
}
