package features

import (
	"strings"

	"github.com/passtune/passtune/internal/ir"
)

type kind int

const (
	otherKind kind = iota
	integerBinary
	floatBinary
	unary
	otherPure // it too depends on nothing but its operands
)

var opcodesByKind = [...]string{
	otherKind:     "ret br switch indirectbr invoke resume unreachable callbr alloca load store fence cmpxchg atomicrmw phi call va_arg landingpad",
	integerBinary: "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
	floatBinary:   "fadd fsub fmul fdiv frem",
	unary:         "fneg trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast",
	otherPure:     "getelementptr icmp fcmp select extractelement insertelement shufflevector extractvalue insertvalue freeze",
}

const opcodeCount = 59

type opcode struct {
	feature int // 0 if it has none of its own
	kind    kind
}

var opcodes = func() map[string]opcode {
	all := map[string]opcode{}
	for k, names := range opcodesByKind {
		for name := range strings.FieldsSeq(names) {
			all[name] = opcode{firstOpcode + len(all), kind(k)}
		}
	}
	return all
}()

func opcodeFeatures() []Feature {
	all := make([]Feature, opcodeCount)
	for name, o := range opcodes {
		all[o.feature-firstOpcode] = Feature{"count." + name, name + " instructions"}
	}
	return all
}

const countRows = `
other instructions with any other opcode
intrinsics calls of intrinsics
vectors instructions whose result is a vector
functions functions
back_edges edges that close a loop
in_loops instructions in a loop
in_nests instructions in two loops or more`

const (
	otherOpcodes = firstOpcode + opcodeCount + iota
	intrinsics
	vectors
	functions
	backEdges
	inLoops
	inNests
	firstData
)

func (w *walk) counts() {
	v := w.v
	v[functions], v[backEdges] = 1, float64(len(w.back))
	w.each(func(block int, in *ir.Instruction) {
		feature := opcodes[in.Opcode].feature
		v.add(feature, feature > 0)
		v.add(otherOpcodes, feature == 0)
		v.add(intrinsics, isIntrinsic(in))
		v.add(vectors, strings.HasPrefix(in.Type, "<") && !strings.HasPrefix(in.Type, "<{"))
		v.add(inLoops, w.depth[block] > 0)
		v.add(inNests, w.depth[block] > 1)
	})
}
