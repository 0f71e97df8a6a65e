// Package fault injects faults into the results of IR instructions, as LLFI does, and
// counts the values that are exposed to them. It instruments printed IR and steers
// the runs of the linked program; it neither compiles nor links.
package fault

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/suggest"
)

// Effect is what a fault does to its bits.
type Effect string

// The effects.
const (
	Flip      Effect = "flip"
	StuckLow  Effect = "stuck-at-0"
	StuckHigh Effect = "stuck-at-1"
)

// Model says where faults strike and what they do.
type Model struct {
	Effect Effect   `json:"effect"`
	Bits   int      `json:"bits"`                     // distinct ones in one result, or all that it has
	Kinds  []string `json:"kinds,omitempty"`          // opcodes or groups of them; none: all
	Only   []string `json:"only_functions,omitempty"` // none: all
	Skip   []string `json:"skip_functions,omitempty"`
}

// vectorKind is any instruction whose result is a vector.
const vectorKind = "vector"

var groups = map[string][]string{
	"integer": strings.Fields("add sub mul udiv sdiv urem srem shl lshr ashr and or xor"),
	"float":   strings.Fields("fneg fadd fsub fmul fdiv frem"),
	"compare": strings.Fields("icmp fcmp"),
	"cast":    ir.Casts,
	"address": strings.Fields("alloca getelementptr"),
	"call":    strings.Fields("call invoke"),
}

var otherKinds = strings.Fields("load phi select freeze atomicrmw cmpxchg va_arg landingpad " +
	"extractelement insertelement shufflevector extractvalue insertvalue " + vectorKind)

// Validate finds what is wrong with the model on its face.
func (m Model) Validate() error {
	known := slices.Concat(slices.Collect(maps.Keys(groups)), otherKinds, slices.Concat(slices.Collect(maps.Values(groups))...))
	for _, kind := range m.Kinds {
		if !slices.Contains(known, kind) {
			return fmt.Errorf("--kind %s: use the name of an LLVM instruction that has a result, or one of %s, %s%s",
				kind, strings.Join(slices.Sorted(maps.Keys(groups)), ", "), vectorKind, suggest.Hint(kind, known))
		}
	}
	if !slices.Contains([]Effect{Flip, StuckLow, StuckHigh}, m.Effect) {
		return fmt.Errorf("--effect %s: use %s, %s or %s", m.Effect, Flip, StuckLow, StuckHigh)
	}
	if m.Bits < 1 || m.Bits > 8*maskBytes {
		return fmt.Errorf("--bits must be from 1 to %d", 8*maskBytes)
	}
	return nil
}

// selects goes by symbols in Only and Skip.
func (m Model) selects(in ir.Instruction, from ir.Origin) bool {
	opcode := in.Opcode
	if strings.HasPrefix(in.Callee, "llvm.fmuladd.") { // how clang writes a*b+c
		opcode = "fadd"
	}
	isKind := func(kind string) bool {
		return kind == opcode || slices.Contains(groups[kind], opcode) || kind == vectorKind && ir.IsVector(in.Type)
	}
	return (len(m.Kinds) == 0 || slices.ContainsFunc(m.Kinds, isKind)) &&
		(len(m.Only) == 0 || slices.Contains(m.Only, from.Function)) && !slices.Contains(m.Skip, from.Function)
}

// Site is an instruction that faults can strike.
type Site struct {
	ir.Origin
	Opcode string `json:"instruction"`
	Type   string `json:"type"`
	parts  []ir.Part
}

// maskBytes is the room for the mask of one result. Each part starts on a byte.
const maskBytes = 512

func bytesOf(parts ...ir.Part) (n int) {
	for _, p := range parts {
		n += (p.Bits + 7) / 8
	}
	return n
}

// strike draws count bits of the site's result, numbered through its parts from the
// lowest, and returns them with their mask.
func (s Site) strike(random *rand.Rand, count int) (bits []int, mask [maskBytes]byte) {
	var places []int
	for i, p := range s.parts {
		first := 8 * bytesOf(s.parts[:i]...)
		for bit := range p.Bits {
			places = append(places, first+bit)
		}
	}
	bits = slices.Sorted(slices.Values(random.Perm(len(places))[:min(count, len(places))]))
	for _, bit := range bits {
		mask[places[bit]/8] |= 1 << (places[bit] % 8)
	}
	return bits, mask
}
