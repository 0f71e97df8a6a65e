package ir

// Live returns, by block and instruction, how many values are live just after it:
// parameters and results that some path may still read. A phi reads its operand at
// the end of the block that it comes from.
func (b *Body) Live() [][]int {
	counts := make([][]int, len(b.Blocks))
	for i, live := range b.liveOut() {
		instructions := b.Blocks[i].Instructions
		counts[i] = make([]int, len(instructions))
		for j := len(instructions) - 1; j >= 0; j-- {
			counts[i][j] = len(live)
			delete(live, instructions[j].Result)
			for _, name := range instructions[j].Uses {
				live[name] = true
			}
		}
	}
	return counts
}

// liveOut follows each use back to its definition, which in SSA form dominates it.
func (b *Body) liveOut() []map[string]bool {
	defined := b.values()
	out, predecessors := make([]map[string]bool, len(b.Blocks)), make([][]int, len(b.Blocks))
	for i, block := range b.Blocks {
		out[i] = map[string]bool{}
		for _, to := range block.Successors {
			predecessors[to] = append(predecessors[to], i)
		}
	}
	var leaves func(name string, block int)
	enters := func(name string, block int) {
		if defined[name] != block {
			for _, from := range predecessors[block] {
				leaves(name, from)
			}
		}
	}
	leaves = func(name string, block int) {
		if _, value := defined[name]; value && !out[block][name] {
			out[block][name] = true
			enters(name, block)
		}
	}
	for i, block := range b.Blocks {
		for _, in := range block.Instructions {
			for _, name := range in.Uses {
				enters(name, i)
			}
			if in.Incoming != nil {
				for _, from := range predecessors[i] {
					leaves(in.Incoming[b.Blocks[from].Label], from)
				}
			}
		}
	}
	return out
}
