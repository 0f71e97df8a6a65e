package llvm

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// expected has the layout of llvm::Expected<std::unique_ptr<T>>. C++ returns
// that through a hidden pointer, as C does a struct of more than 16 bytes.
type expected struct {
	Value uintptr
	Flags uintptr // bit 0: Value is an error
	_     uintptr
}

// stream is room for an llvm::raw_fd_ostream, which takes about 100 bytes.
type stream [64]uintptr

type api struct {
	createContext     func() uintptr
	disposeContext    func(context uintptr)
	discardValueNames func(context uintptr, discard int32)
	copyToBuffer      func(data *byte, size uintptr, name string) uintptr
	bufferStart       func(buffer uintptr) *byte
	bufferSize        func(buffer uintptr) uintptr
	disposeBuffer     func(buffer uintptr)
	parseBitcode      func(context, buffer uintptr, module *uintptr) int32
	parseText         func(context, buffer uintptr, module *uintptr, message **byte) int32
	disposeModule     func(module uintptr)
	triple            func(module uintptr) string
	verify            func(module uintptr, action int32, message **byte) int32
	disposeMessage    func(message *byte)
	parseOptions      func(argc int32, argv **byte, overview string)
	createPassOptions func() uintptr
	disposePassOpts   func(options uintptr)
	runPasses         func(module uintptr, passes string, machine, options uintptr) uintptr
	errorMessage      func(err uintptr) *byte
	disposeErrorText  func(message *byte)
	disposeMachine    func(machine uintptr)
	emit              func(machine, module uintptr, kind int32, message **byte, buffer *uintptr) int32

	setVerboseAssembly func(machine uintptr, verbose int32)
	createModule       func(name string, context uintptr) uintptr
	setTriple          func(module uintptr, triple string)
	dataLayout         func(module uintptr) string
	setDataLayout      func(module uintptr, layout string)
	setAssembly        func(module uintptr, text *byte, length uintptr)
	firstFunction      func(module uintptr) uintptr
	nextFunction       func(function uintptr) uintptr
	isDeclaration      func(function uintptr) int32
	appendBlock        func(context, function uintptr, name string) uintptr
	createBuilder      func(context uintptr) uintptr
	disposeBuilder     func(builder uintptr)
	positionAtEnd      func(builder, block uintptr)
	buildUnreachable   func(builder uintptr) uintptr

	namedFunction         func(module uintptr, name string) uintptr
	createStringAttribute func(context uintptr, key string, keyLength uint32, value string, valueLength uint32) uintptr
	valueName             func(value uintptr, length *uintptr) *byte
	attributeKind         func(name string, length uintptr) uint32
	createAttribute       func(context uintptr, kind uint32, value uint64) uintptr
	addAttribute          func(function uintptr, index uint32, attribute uintptr)
	removeAttribute       func(function uintptr, index, kind uint32)

	// The C API cannot reset options, keep use-list order before LLVM 22, empty a
	// function, or make a target machine that emits .init_array and honours
	// -function-sections. These exported C++ functions can.
	deleteBody           func(function uintptr, dropPrefix bool)
	printModule          func(module uintptr, to *stream, annotator uintptr, showUseListOrder, forDebugging bool)
	resetOptions         func()
	registerCodegenFlags func(this *[8]byte)
	createMachine        func(triple string, length uintptr, level int32) expected
	openStream           func(this *stream, fd int32, shouldClose, unbuffered bool, kind int32)
	closeStream          func(this *stream)
	writeBitcode         func(module uintptr, to *stream, keepUseListOrder bool, index uintptr, hash bool, hashOut uintptr)
}

// backEnds are initialised where the library has them.
var backEnds = []string{"X86", "AArch64", "ARM", "RISCV", "AVR", "Sparc", "PowerPC", "Mips", "MSP430", "SystemZ", "LoongArch", "NVPTX"}

func (a *api) bind(library uintptr) error {
	for name, function := range map[string]any{
		"LLVMContextCreate":                         &a.createContext,
		"LLVMContextDispose":                        &a.disposeContext,
		"LLVMContextSetDiscardValueNames":           &a.discardValueNames,
		"LLVMCreateMemoryBufferWithMemoryRangeCopy": &a.copyToBuffer,
		"LLVMGetBufferStart":                        &a.bufferStart,
		"LLVMGetBufferSize":                         &a.bufferSize,
		"LLVMDisposeMemoryBuffer":                   &a.disposeBuffer,
		"LLVMParseBitcodeInContext2":                &a.parseBitcode,
		"LLVMParseIRInContext":                      &a.parseText,
		"LLVMDisposeModule":                         &a.disposeModule,
		"LLVMGetTarget":                             &a.triple,
		"LLVMVerifyModule":                          &a.verify,
		"LLVMDisposeMessage":                        &a.disposeMessage,
		"LLVMParseCommandLineOptions":               &a.parseOptions,
		"LLVMCreatePassBuilderOptions":              &a.createPassOptions,
		"LLVMDisposePassBuilderOptions":             &a.disposePassOpts,
		"LLVMRunPasses":                             &a.runPasses,
		"LLVMGetErrorMessage":                       &a.errorMessage,
		"LLVMDisposeErrorMessage":                   &a.disposeErrorText,
		"LLVMDisposeTargetMachine":                  &a.disposeMachine,
		"LLVMTargetMachineEmitToMemoryBuffer":       &a.emit,
		"LLVMSetTargetMachineAsmVerbosity":          &a.setVerboseAssembly,
		"LLVMModuleCreateWithNameInContext":         &a.createModule,
		"LLVMSetTarget":                             &a.setTriple,
		"LLVMGetDataLayoutStr":                      &a.dataLayout,
		"LLVMSetDataLayout":                         &a.setDataLayout,
		"LLVMSetModuleInlineAsm2":                   &a.setAssembly,
		"LLVMGetFirstFunction":                      &a.firstFunction,
		"LLVMGetNextFunction":                       &a.nextFunction,
		"LLVMIsDeclaration":                         &a.isDeclaration,
		"LLVMAppendBasicBlockInContext":             &a.appendBlock,
		"LLVMCreateBuilderInContext":                &a.createBuilder,
		"LLVMDisposeBuilder":                        &a.disposeBuilder,
		"LLVMPositionBuilderAtEnd":                  &a.positionAtEnd,
		"LLVMBuildUnreachable":                      &a.buildUnreachable,
		"LLVMGetValueName2":                         &a.valueName,
		"LLVMGetNamedFunction":                      &a.namedFunction,
		"LLVMCreateStringAttribute":                 &a.createStringAttribute,
		"LLVMGetEnumAttributeKindForName":           &a.attributeKind,
		"LLVMCreateEnumAttribute":                   &a.createAttribute,
		"LLVMAddAttributeAtIndex":                   &a.addAttribute,
		"LLVMRemoveEnumAttributeAtIndex":            &a.removeAttribute,

		"_ZN4llvm8Function14deleteBodyImplEb":                                                                      &a.deleteBody,
		"_ZNK4llvm6Module5printERNS_11raw_ostreamEPNS_24AssemblyAnnotationWriterEbb":                               &a.printModule,
		"_ZN4llvm2cl25ResetAllOptionOccurrencesEv":                                                                 &a.resetOptions,
		"_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev":                                                               &a.registerCodegenFlags,
		"_ZN4llvm7codegen28createTargetMachineForTripleENS_9StringRefENS_15CodeGenOptLevelE":                       &a.createMachine,
		"_ZN4llvm14raw_fd_ostreamC1EibbNS_11raw_ostream11OStreamKindE":                                             &a.openStream,
		"_ZN4llvm14raw_fd_ostreamD1Ev":                                                                             &a.closeStream,
		"_ZN4llvm18WriteBitcodeToFileERKNS_6ModuleERNS_11raw_ostreamEbPKNS_18ModuleSummaryIndexEbPSt5arrayIjLm5EE": &a.writeBitcode,
	} {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return fmt.Errorf("libLLVM lacks %s", name)
		}
		purego.RegisterFunc(function, address)
	}
	for _, backEnd := range backEnds {
		for _, part := range []string{"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"} {
			if address, err := purego.Dlsym(library, "LLVMInitialize"+backEnd+part); err == nil {
				purego.SyscallN(address)
			}
		}
	}
	return nil
}
