// Package features describes IR by numbers: the 55 of MILEPOST (Fursin et al. 2011), in LLVM's
// terms, and 123 in the four families of ROICF (Wu et al. 2020). It does no I/O.
package features

import (
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
)

// Feature is one of the numbers.
type Feature struct{ Name, Meaning string }

// All lists the features in the order of a Vector: MILEPOST's first.
var All = slices.Concat(table("milepost", milepostRows), opcodeFeatures(), table("count", countRows),
	table("data", dataRows), table("memory", memoryRows), table("alias", aliasRows))

func table(family, rows string) (all []Feature) {
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		name, meaning, _ := strings.Cut(strings.TrimSpace(row), " ")
		all = append(all, Feature{family + "." + name, meaning})
	}
	return all
}

// Names returns those of All.
func Names() []string {
	names := make([]string, len(All))
	for i, f := range All {
		names[i] = f.Name
	}
	return names
}

// Vector holds a value for each of All.
type Vector []float64

// Milepost is how many features that set has, and ROICF how many the other.
const (
	Milepost = firstOpcode
	ROICF    = noAlias + 1 - firstOpcode
)

// Milepost returns that set's part of v.
func (v Vector) Milepost() []float64 { return v[:firstOpcode] }

// ROICF returns the rest.
func (v Vector) ROICF() []float64 { return v[firstOpcode:] }

// Instructions returns how many v describes.
func (v Vector) Instructions() float64 { return v[instructions] }

func (v Vector) add(feature int, when bool) {
	if when {
		v[feature]++
	}
}

// averaged turns the three sums that stand for averages into those.
func (v Vector) averaged() Vector {
	v = slices.Clone(v)
	v[meanPhiOperands] /= max(1, v[meanPhis])
	v[meanPhis] /= max(1, v[blocks])
	v[meanInstructions] = v[instructions] / max(1, v[blocks])
	return v
}

// Function is a function's features.
type Function struct {
	Name  string
	Calls []string
	sums  Vector
}

// Vector returns them.
func (f Function) Vector() Vector { return f.sums.averaged() }

// Program is the functions that some modules define.
type Program []Function

// Vector returns the features of them all together.
func (p Program) Vector() Vector {
	sums := make(Vector, len(All))
	for _, f := range p {
		for i, value := range f.sums {
			sums[i] += value
		}
	}
	return sums.averaged()
}

// Named returns the functions with a name. Static ones of several modules may share it.
func (p Program) Named(name string) Program {
	return slices.DeleteFunc(slices.Clone(p), func(f Function) bool { return f.Name != name })
}

// Extractor reads printed modules of one program. It remembers functions, since a pass changes few.
type Extractor struct{ known *memo.Cache[Vector] }

// NewExtractor returns one that is safe for concurrent use.
func NewExtractor() *Extractor {
	return &Extractor{memo.New(8<<20, func(v Vector) int { return 8 * len(v) })}
}

// Read returns the features of the functions in modules.
func (x *Extractor) Read(modules ...[]byte) (p Program) {
	for _, text := range modules {
		code := ir.Outline(text)
		var globals map[string]string
		for _, b := range code.Bodies {
			if b.Borrowed {
				continue
			}
			key := memo.Sum([]byte(b.Text))
			sums, ok := x.known.Get(key)
			if !ok {
				if code.Fill(b); globals == nil {
					globals = code.Globals()
				}
				sums = extract(b, globals)
				x.known.Put(key, sums)
			}
			p = append(p, Function{b.Name, b.Calls(), sums})
		}
	}
	return p
}

// walk is what the families share about one function.
type walk struct {
	*ir.Body
	v            Vector
	globals      map[string]string // the types of the module's variables
	values       map[string]*value
	predecessors []int // how many each block has
	depth        []int // of each block, in loops
	back         map[[2]int]bool
}

// value is a parameter or a result.
type value struct {
	in           *ir.Instruction // nil for a parameter
	block, index int
	uses, chain  int
	crosses      bool // some other block uses it
	addressUses  int  // by loads and stores, as their address
}

func extract(b *ir.Body, globals map[string]string) Vector {
	w := &walk{Body: b, v: make(Vector, len(All)), globals: globals, values: make(map[string]*value, len(b.Text)/48), predecessors: make([]int, len(b.Blocks))}
	w.back, w.depth = b.LoopDepths()
	for _, name := range b.Params {
		w.values[name] = &value{block: -1}
	}
	for i, block := range b.Blocks {
		for _, to := range block.Successors {
			w.predecessors[to]++
		}
		for j := range block.Instructions {
			if in := &block.Instructions[j]; in.Result != "" {
				w.values[in.Result] = &value{in: in, block: i, index: j}
			}
		}
	}
	w.milepost()
	w.counts()
	w.data()
	w.memory()
	return w.v
}

// each calls f for every instruction.
func (w *walk) each(f func(block int, in *ir.Instruction)) {
	for i, block := range w.Blocks {
		for j := range block.Instructions {
			f(i, &block.Instructions[j])
		}
	}
}

func isCall(in *ir.Instruction) bool {
	return in.Opcode == "call" || in.Opcode == "invoke" || in.Opcode == "callbr"
}

func isIntrinsic(in *ir.Instruction) bool { return strings.HasPrefix(in.Callee, "llvm.") }
