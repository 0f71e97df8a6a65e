package features

import (
	"strings"

	"github.com/passtune/passtune/internal/ir"
)

const milepostRows = `
blocks basic blocks
one_successor blocks with one successor
two_successors blocks with two
more_successors blocks with more
one_predecessor blocks with one predecessor
two_predecessors blocks with two
more_predecessors blocks with more
one_in_one_out blocks with one predecessor and one successor
one_in_two_out blocks with one and two
two_in_one_out blocks with two and one
two_in_two_out blocks with two and two
more_in_more_out blocks with more than two of each
small_blocks blocks of under 15 instructions
medium_blocks blocks of 15 to 500
large_blocks blocks of more
edges edges between blocks
critical_edges edges from a block with several successors to one with several predecessors
abnormal_edges edges of exceptions, computed gotos and asm goto
direct_calls calls by name, without intrinsics
conditional_branches branches on a condition
assignments stores, and instructions with a result
integer_operations binary operations on integers
float_operations binary operations on floating point
instructions instructions, without lifetime markers, assumptions and debug records
mean_instructions instructions in a block, on average
mean_phis phis in a block, on average
mean_phi_operands operands of a phi, on average
no_phis blocks without a phi
few_phis blocks with one to three
many_phis blocks with more
many_phi_operands blocks whose phis have more than five operands in all
few_phi_operands blocks whose phis have one to five
switches switch instructions
unary_operations conversions and negations
pointer_arithmetic getelementptr instructions
indirect_references loads and stores whose address is not a variable's name
variable_addresses uses of a variable's address, other than to load or store it
function_addresses uses of a function, other than to call it
indirect_calls calls through a pointer
constant_assignments stores of an integer constant
constant_operations binary operations with an integer constant
pointer_argument_calls calls with a pointer among the arguments
long_calls calls with more than four arguments
pointer_calls calls that return a pointer
integer_calls calls that return an integer
zeros uses of the integer 0
constants_32 uses of constants of 32 bits
ones uses of the integer 1
constants_64 uses of constants of 64 bits
local_references uses of variables on the stack
global_references uses of global variables
locals variables on the stack
globals global variables that are used, counted in each function
local_pointers variables on the stack that are pointers
global_pointers global variables that are used and are pointers`

// In the order of the rows.
const (
	blocks = iota
	oneSuccessor
	_
	_
	onePredecessor
	_
	_
	oneInOneOut
	_
	_
	_
	moreInMoreOut
	smallBlocks
	mediumBlocks
	largeBlocks
	edges
	criticalEdges
	abnormalEdges
	directCalls
	conditionalBranches
	assignments
	integerOperations
	floatOperations
	instructions
	meanInstructions
	meanPhis
	meanPhiOperands
	noPhis
	fewPhis
	manyPhis
	manyPhiOperands
	fewPhiOperands
	switches
	unaryOperations
	pointerArithmetic
	indirectReferences
	variableAddresses
	functionAddresses
	indirectCalls
	constantAssignments
	constantOperations
	pointerArgumentCalls
	longCalls
	pointerCalls
	integerCalls
	zeros
	constants32
	ones
	constants64
	localReferences
	globalReferences
	locals
	globals
	localPointers
	globalPointers
	firstOpcode
)

func (w *walk) milepost() {
	for i, block := range w.Blocks {
		w.block(w.predecessors[i], block)
	}
	used := map[string]bool{}
	w.each(func(_ int, in *ir.Instruction) {
		w.operation(in)
		w.operands(in, used)
	})
	for name := range used {
		w.v[globals]++
		w.v.add(globalPointers, w.globals[name] == "ptr")
	}
}

func (w *walk) block(in int, block ir.Block) {
	v, out, length := w.v, len(block.Successors), len(block.Instructions)
	v[blocks]++
	v[edges] += float64(out)
	v[instructions] += float64(length)
	v.add(oneSuccessor+min(out, 3)-1, out > 0)
	v.add(onePredecessor+min(in, 3)-1, in > 0)
	v.add(oneInOneOut+2*(in-1)+out-1, in > 0 && in < 3 && out > 0 && out < 3)
	v.add(moreInMoreOut, in > 2 && out > 2)
	v.add(smallBlocks, length < 15)
	v.add(mediumBlocks, length >= 15 && length <= 500)
	v.add(largeBlocks, length > 500)
	for _, to := range block.Successors {
		v.add(criticalEdges, out > 1 && w.predecessors[to] > 1)
	}
	switch block.Instructions[length-1].Opcode {
	case "invoke":
		v[abnormalEdges]++
	case "indirectbr", "callbr":
		v[abnormalEdges] += float64(out)
	}
	phis, operands := 0, 0
	for ; block.Instructions[phis].Incoming != nil; phis++ {
		operands += len(block.Instructions[phis].Incoming)
	}
	v[meanPhis] += float64(phis)
	v[meanPhiOperands] += float64(operands)
	v.add(noPhis, phis == 0)
	v.add(fewPhis, phis > 0 && phis <= 3)
	v.add(manyPhis, phis > 3)
	v.add(manyPhiOperands, operands > 5)
	v.add(fewPhiOperands, operands > 0 && operands <= 5)
}

func (w *walk) operation(in *ir.Instruction) {
	v, kind := w.v, opcodes[in.Opcode].kind
	v.add(assignments, in.Result != "" || in.Opcode == "store")
	v.add(integerOperations, kind == integerBinary)
	v.add(floatOperations, kind == floatBinary)
	v.add(unaryOperations, kind == unary)
	switch in.Opcode {
	case "br":
		v.add(conditionalBranches, strings.HasPrefix(in.Text, "br i1 "))
	case "switch":
		v[switches]++
	case "getelementptr":
		v[pointerArithmetic]++
	case "alloca":
		v[locals]++
		v.add(localPointers, strings.HasPrefix(in.Text, "alloca ptr,"))
	}
	if isCall(in) && !isIntrinsic(in) {
		v.add(directCalls, in.Callee != "")
		v.add(indirectCalls, in.Callee == "" && !strings.Contains(in.Text, " asm "))
		v.add(pointerCalls, in.Type == "ptr")
		v.add(integerCalls, strings.HasPrefix(in.Type, "i"))
		v.add(longCalls, len(in.Operands) > 4)
		for _, o := range in.Operands {
			if o.Type == "ptr" {
				v[pointerArgumentCalls]++
				break
			}
		}
	}
}

func (w *walk) operands(in *ir.Instruction, used map[string]bool) {
	v, constant := w.v, false
	for i, o := range in.Operands {
		isAddress := i == in.AddressAt()
		_, global := w.globals[o.Value]
		local := w.values[o.Value] != nil && w.values[o.Value].in != nil && w.values[o.Value].in.Opcode == "alloca"
		if v.add(globalReferences, global); global {
			used[o.Value] = true
		}
		v.add(localReferences, local)
		v.add(indirectReferences, isAddress && !local && !global)
		v.add(variableAddresses, !isAddress && (local || global))
		v.add(functionAddresses, o.Value[0] == '@' && !global)
		if o.IsInteger() {
			constant = true
			v.add(zeros, o.Value == "0")
			v.add(ones, o.Value == "1")
			v.add(constants32, o.Type == "i32")
			v.add(constants64, o.Type == "i64")
		}
	}
	v.add(constantAssignments, constant && in.Opcode == "store")
	v.add(constantOperations, constant && opcodes[in.Opcode].kind == integerBinary)
}
