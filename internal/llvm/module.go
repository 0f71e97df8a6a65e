package llvm

import (
	"errors"
	"unsafe"
)

// Values of LLVMVerifierFailureAction and LLVMCodeGenFileType.
const (
	returnStatus = 2
	assemblyFile = 0
	objectFile   = 1
)

// functionIndex is the place of a function's own attributes.
const functionIndex = ^uint32(0)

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

// ParseText is Parse for printed IR.
func (l *Library) ParseText(text []byte) (*Module, error) {
	m := &Module{lib: l, context: l.createContext()}
	var message *byte
	if l.parseText(m.context, l.copyToBuffer(unsafe.SliceData(text), uintptr(len(text)), ""), &m.handle, &message) != 0 { // it frees the buffer
		l.disposeContext(m.context)
		return nil, takeError(message, l.disposeMessage)
	}
	l.discardValueNames(m.context, 1) // only now, or the parser refuses
	return m, nil
}

// Close frees the module.
func (m *Module) Close() {
	m.lib.disposeModule(m.handle)
	m.lib.disposeContext(m.context)
}

// RunOn runs a pipeline, given as opt takes it, on the named functions or on all except
// those. The others are optnone meanwhile.
func (m *Module) RunOn(passes string, names map[string]bool, except bool) error {
	const optnone = "optnone"
	if except && len(names) == 0 {
		return m.run(passes)
	}
	l := m.lib
	kind := l.attributeKind(optnone, uintptr(len(optnone)))
	mark := l.createAttribute(m.context, kind, 0)
	var length uintptr
	for function := l.firstFunction(m.handle); function != 0; function = l.nextFunction(function) {
		if name := l.valueName(function, &length); names[unsafe.String(name, length)] == except {
			l.addAttribute(function, functionIndex, mark)
			defer l.removeAttribute(function, functionIndex, kind)
		}
	}
	return m.run(passes)
}

// SetAttribute gives an attribute with a value to a function, if that has a body.
func (m *Module) SetAttribute(name, key, value string) {
	l := m.lib
	if function := l.namedFunction(m.handle, name); function != 0 && l.isDeclaration(function) == 0 {
		l.addAttribute(function, functionIndex, l.createStringAttribute(m.context, key, uint32(len(key)), value, uint32(len(value))))
	}
}

func (m *Module) run(passes string) error {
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
	return m.lib.capture(func(to *stream) { m.lib.writeBitcode(m.handle, to, true, 0, false, 0) })
}

// Text prints the module.
func (m *Module) Text(useListOrder bool) ([]byte, error) {
	return m.lib.capture(func(to *stream) { m.lib.printModule(m.handle, to, 0, useListOrder, false) })
}

// Hollow leaves next to nothing in the bodies of the functions that chosen
// selects, by their place among those that have one.
func (m *Module) Hollow(chosen func(i int) bool) {
	l := m.lib
	builder := l.createBuilder(m.context)
	defer l.disposeBuilder(builder)
	i := 0
	for function := l.firstFunction(m.handle); function != 0; function = l.nextFunction(function) {
		if l.isDeclaration(function) != 0 {
			continue
		}
		if chosen(i) {
			l.deleteBody(function, false)
			l.positionAtEnd(builder, l.appendBlock(m.context, function, ""))
			l.buildUnreachable(builder)
		}
		i++
	}
}

// Object generates code at a level from 0 to 3. It leaves the module unfit for
// more passes.
func (m *Module) Object(level int) ([]byte, error) { return m.emit(m.handle, level, objectFile) }

// Assembly is like Object, but gives assembly with LLVM's comments.
func (m *Module) Assembly(level int) ([]byte, error) { return m.emit(m.handle, level, assemblyFile) }

// Assemble makes an object of assembly for the module's target.
func (m *Module) Assemble(assembly []byte) ([]byte, error) {
	l := m.lib
	carrier := l.createModule("", m.context)
	defer l.disposeModule(carrier)
	l.setTriple(carrier, l.triple(m.handle))
	l.setDataLayout(carrier, l.dataLayout(m.handle))
	l.setAssembly(carrier, unsafe.SliceData(assembly), uintptr(len(assembly)))
	return m.emit(carrier, 0, objectFile)
}

func (m *Module) emit(module uintptr, level int, kind int32) ([]byte, error) {
	l := m.lib
	machine, err := l.machine(l.triple(module), int32(level))
	if err != nil {
		return nil, err
	}
	l.setVerboseAssembly(machine, 1)
	var message *byte
	var buffer uintptr
	if l.emit(machine, module, kind, &message, &buffer) != 0 {
		return nil, takeError(message, l.disposeMessage)
	}
	return l.takeBuffer(buffer), nil
}
