package features

import (
	"strings"

	"github.com/passtune/passtune/internal/ir"
)

const memoryRows = `
read_after_write loads whose block last stored to the same address
read_after_read loads whose block last loaded from it
write_after_write stores whose block last stored to it
write_after_read stores whose block last loaded from it
after_store other loads that an earlier store in their block may alias
after_call other loads after a call in their block
first_loads the remaining loads, which depend only on other blocks
first_stores stores that are their block's first access to the address
loop_loads loads in a loop
loop_stores stores in a loop
loop_calls calls in a loop
invariant_loads loads in a loop whose address comes from a block in fewer loops
invariant_stores stores of that kind
ordered volatile and atomic accesses
block_moves calls of memcpy, memmove and memset
writing_blocks blocks with a store or a call
read_only_loads loads from an object that the function never stores to`

const aliasRows = `
stack accesses to a variable on the stack
global accesses to a global variable
restrict accesses through a noalias parameter
parameter accesses through another parameter
loaded accesses through a loaded pointer
computed accesses through a phi, a select, a call's result or an integer
indexed accesses with an offset that is not constant
typed accesses with type-based alias data
private variables on the stack that are only loaded and stored
addressed other variables on the stack
objects different objects that are accessed
must pairs of a store and another access, with the same address
same_object other such pairs in the same object
may pairs in different objects, of which one is not identified and neither is private
no the remaining pairs, which cannot alias`

const (
	readAfterWrite = firstMemory + iota
	readAfterRead
	writeAfterWrite
	writeAfterRead
	afterStore
	afterCall
	firstLoads
	firstStores
	loopLoads
	loopStores
	loopCalls
	invariantLoads
	invariantStores
	orderedAccesses
	blockMoves
	writingBlocks
	readOnlyLoads

	// The first three are identified objects: no two of them overlap.
	onStack
	inGlobal
	throughRestrict
	throughParameter
	throughLoaded
	throughComputed
	indexedAccesses
	typedAccesses
	privateVariables
	addressedVariables
	objects
	mustAlias
	sameObject
	mayAlias
	noAlias
)

// accesses counts loads and stores, in an object or at an address.
type accesses struct{ all, stores float64 }

func (a accesses) plus(b accesses) accesses { return accesses{a.all + b.all, a.stores + b.stores} }

// pairs returns how many pairs of them hold a store.
func (a accesses) pairs() float64 { return a.stores*(a.all-a.stores) + a.stores*(a.stores-1)/2 }

type object struct {
	accesses
	kind    int // the feature that counts its accesses
	private bool
	stored  int // the last block that did, from 1
}

type address struct {
	accesses
	object  *object
	indexed bool
	block   int // of the last access, from 1
	written bool
}

// memory is the state of a pass over the accesses.
type memory struct {
	*walk
	objects   map[string]*object
	addresses map[string]*address
	// In the present block:
	called, storedShared, storedUnknown bool
}

func (w *walk) memory() {
	m := &memory{walk: w, objects: map[string]*object{}, addresses: map[string]*address{}}
	for i, block := range w.Blocks {
		m.called, m.storedShared, m.storedUnknown = false, false, false
		writes := false
		for j := range block.Instructions {
			in := &block.Instructions[j]
			switch {
			case in.Opcode == "load" || in.Opcode == "store":
				m.access(i, in)
			case in.Opcode == "alloca":
				w.v.add(privateVariables, w.values[in.Result].isPrivate())
				w.v.add(addressedVariables, !w.values[in.Result].isPrivate())
			case strings.HasPrefix(in.Callee, "llvm.mem"):
				w.v[blockMoves]++
				m.called = true
			case isCall(in) && !isIntrinsic(in):
				w.v.add(loopCalls, w.depth[i] > 0)
				m.called = true
			}
			w.v.add(orderedAccesses, in.Opcode == "cmpxchg" || in.Opcode == "atomicrmw")
			writes = writes || m.called || in.Opcode == "store"
		}
		w.v.add(writingBlocks, writes)
	}
	m.pairs()
}

func (v *value) isPrivate() bool { return v.uses == v.addressUses }

// addressOf follows a pointer back to its object.
func (m *memory) addressOf(name string) *address {
	if a := m.addresses[name]; a != nil {
		return a
	}
	a, from := &address{}, m.values[name]
	m.addresses[name] = a
	if from != nil && from.in != nil && from.in.Opcode == "getelementptr" {
		a.object = &object{kind: throughComputed} // in unreachable code it may be its own base
		base := m.addressOf(from.in.Operands[0].Value)
		a.object, a.indexed = base.object, base.indexed
		for _, o := range from.in.Operands[1:] {
			a.indexed = a.indexed || !o.IsInteger()
		}
		return a
	}
	o := object{kind: throughComputed}
	switch {
	case from == nil && strings.Contains(name, "@"):
		_, global, _ := strings.Cut(name, "@")
		o.kind, name = inGlobal, strings.TrimRight(strings.Fields("@" + global)[0], ",)")
	case from == nil:
	case from.in == nil && m.Restricts(name):
		o.kind = throughRestrict
	case from.in == nil:
		o.kind = throughParameter
	case from.in.Opcode == "alloca":
		o.kind, o.private = onStack, from.isPrivate()
	case from.in.Opcode == "load":
		o.kind = throughLoaded
	}
	if m.objects[name] == nil {
		m.objects[name] = &o
	}
	a.object = m.objects[name]
	return a
}

func (o *object) identified() bool { return o.kind <= throughRestrict }

func (m *memory) access(block int, in *ir.Instruction) {
	name := in.Operands[in.AddressAt()].Value
	v, a, from := m.v, m.addressOf(name), m.values[name]
	o, again, own := a.object, a.block == block+1, accesses{all: 1}
	v[o.kind]++
	v.add(indexedAccesses, a.indexed)
	v.add(typedAccesses, in.Typed)
	v.add(orderedAccesses, strings.HasPrefix(in.Text[len(in.Opcode):], " volatile ") || strings.HasPrefix(in.Text[len(in.Opcode):], " atomic "))
	inLoop := m.depth[block] > 0
	invariant := inLoop && (from == nil || from.in == nil || m.depth[from.block] < m.depth[block])
	if in.Opcode == "store" {
		v.add(writeAfterWrite, again && a.written)
		v.add(writeAfterRead, again && !a.written)
		v.add(firstStores, !again)
		v.add(loopStores, inLoop)
		v.add(invariantStores, invariant)
		own.stores, o.stored = 1, block+1
		m.storedShared, m.storedUnknown = m.storedShared || !o.private, m.storedUnknown || !o.identified()
	} else {
		v[m.dependence(a, block)]++
		v.add(loopLoads, inLoop)
		v.add(invariantLoads, invariant)
	}
	a.accesses, o.accesses = a.plus(own), o.plus(own)
	a.block, a.written = block+1, own.stores > 0
}

// dependence returns the feature that counts a load.
func (m *memory) dependence(a *address, block int) int {
	switch o := a.object; {
	case a.block == block+1 && a.written:
		return readAfterWrite
	case a.block == block+1:
		return readAfterRead
	case o.stored == block+1 || !o.private && (m.storedUnknown || m.storedShared && !o.identified()):
		return afterStore
	case m.called && !o.private:
		return afterCall
	}
	return firstLoads
}

// pairs counts them by sums, since their number is quadratic.
func (m *memory) pairs() {
	v := m.v
	for _, a := range m.addresses {
		v[mustAlias] += a.pairs()
	}
	var all, shared, identified accesses
	within, withinUnknown := 0.0, 0.0
	for _, o := range m.objects {
		all, within = all.plus(o.accesses), within+o.pairs()
		if v[objects]++; o.stores == 0 {
			v[readOnlyLoads] += o.all
		}
		switch {
		case o.private:
		case o.identified():
			shared, identified = shared.plus(o.accesses), identified.plus(o.accesses)
		default:
			shared, withinUnknown = shared.plus(o.accesses), withinUnknown+o.pairs()
		}
	}
	v[sameObject] = max(0, within-v[mustAlias])
	v[mayAlias] = shared.pairs() - identified.pairs() - withinUnknown
	v[noAlias] = all.pairs() - within - v[mayAlias]
}
