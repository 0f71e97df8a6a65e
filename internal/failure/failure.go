// Package failure names the ways in which a candidate can fail.
//
// A *Failure is a result: the study records it and goes on. Any other error
// means that passtune itself cannot continue.
package failure

import (
	"errors"
	"fmt"
)

// Class is a kind of failure, as it appears in JSON and in the record.
type Class string

// The classes, in the order in which a candidate can meet them.
const (
	Compile          Class = "compile-failure"
	OptimiserCrash   Class = "optimiser-crash"
	OptimiserTimeout Class = "optimiser-timeout"
	InvalidIR        Class = "invalid-ir"
	CodegenCrash     Class = "codegen-crash"
	CodegenTimeout   Class = "codegen-timeout"
	CompilerMemory   Class = "compiler-memory"
	Link             Class = "link-failure"
	Script           Class = "script-failure"
	RunCrash         Class = "run-crash"
	RunTimeout       Class = "run-timeout"
	RunLimit         Class = "run-limit"
	WrongOutput      Class = "wrong-output"
	WorkerLost       Class = "worker-lost"
	NotReproducible  Class = "not-reproducible"
)

// Failure is a classed failure of one candidate.
type Failure struct {
	Class  Class  `json:"class"`
	Detail string `json:"detail"`
}

// New returns a Failure with a formatted detail.
func New(class Class, format string, args ...any) *Failure {
	return &Failure{Class: class, Detail: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return string(f.Class) + ": " + f.Detail }

// Of returns the Failure in err's chain, or nil.
func Of(err error) *Failure {
	f, _ := errors.AsType[*Failure](err)
	return f
}
