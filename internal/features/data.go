package features

import "github.com/passtune/passtune/internal/ir"

const dataRows = `
results instructions with a result
parameters parameters
unused results and parameters that nothing uses
used_once those with one use
used_twice those with two
used_often those with more
crossing results that another block uses
uses uses of results and parameters
adjacent_uses uses of the result just before
near_uses uses of a result two to eight instructions before, in the same block
far_uses uses of an earlier one in the same block
outside_uses uses of another block's result
parameter_uses uses of a parameter
phi_uses uses by a phi
carried_uses uses by a phi of a value that comes round a loop
invariant_uses uses in a loop of a value from a block in fewer loops
load_uses uses of a loaded value
call_uses uses of a call's result
arithmetic_uses uses of a binary operation's result
address_uses uses as the address of a load or a store
invariant operations in a loop all of whose operands come from blocks in fewer loops
constant operations on constants alone
repeated operations that their block has done before
chains the longest chain of dependent instructions in each block, summed
phi_constants operands of phis that are constants`

const (
	results = firstData + iota
	parameters
	unused
	_
	_
	_
	crossing
	uses
	adjacentUses
	nearUses
	farUses
	outsideUses
	parameterUses
	phiUses
	carriedUses
	invariantUses
	loadUses
	callUses
	arithmeticUses
	addressUses
	invariantOperations
	foldableOperations
	repeatedOperations
	chains
	phiConstants
	firstMemory
)

func (w *walk) data() {
	v, seen := w.v, map[string]int{}
	for i, block := range w.Blocks {
		longest := 0
		for j := range block.Instructions {
			in := &block.Instructions[j]
			chain, inner := w.usesOf(in, i, j)
			if longest = max(longest, chain); in.Result != "" {
				w.values[in.Result].chain = chain
			}
			if opcodes[in.Opcode].kind != otherKind {
				v.add(invariantOperations, w.depth[i] > 0 && !inner)
				v.add(foldableOperations, len(in.Uses) == 0)
				v.add(repeatedOperations, seen[in.Text] == i+1)
				seen[in.Text] = i + 1
			}
		}
		v[chains] += float64(longest)
	}
	for _, value := range w.values {
		v.add(results, value.in != nil)
		v.add(parameters, value.in == nil)
		v.add(crossing, value.crosses)
		v[unused+min(value.uses, 3)]++
	}
	for edge := range w.back {
		for _, in := range w.Blocks[edge[1]].Instructions {
			v.add(carriedUses, in.Incoming != nil && w.values[in.Incoming[w.Blocks[edge[0]].Label]] != nil)
		}
	}
}

// usesOf counts an instruction's uses. It returns the length of the chain that ends in it, and
// whether some operand comes from as deep a loop.
func (w *walk) usesOf(in *ir.Instruction, block, index int) (chain int, inner bool) {
	v, phi := w.v, in.Incoming != nil
	for i, o := range in.Operands {
		from := w.values[o.Value]
		if v.add(phiConstants, phi && from == nil); from == nil {
			continue
		}
		from.uses++
		v[uses]++
		v.add(phiUses, phi)
		if i == in.AddressAt() {
			from.addressUses++
			v[addressUses]++
		}
		outer := from.in == nil || w.depth[from.block] < w.depth[block]
		v.add(invariantUses, outer && w.depth[block] > 0)
		if inner = inner || !outer; from.in == nil {
			v[parameterUses]++
			continue
		}
		v.add(loadUses, from.in.Opcode == "load")
		v.add(callUses, isCall(from.in))
		v.add(arithmeticUses, opcodes[from.in.Opcode].kind == integerBinary || opcodes[from.in.Opcode].kind == floatBinary)
		if distance := index - from.index; from.block != block {
			from.crosses = true
			v[outsideUses]++
		} else if !phi {
			chain = max(chain, from.chain)
			v.add(adjacentUses, distance == 1)
			v.add(nearUses, distance > 1 && distance <= 8)
			v.add(farUses, distance > 8)
		}
	}
	return chain + 1, inner
}
