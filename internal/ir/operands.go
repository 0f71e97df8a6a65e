package ir

import (
	"slices"
	"strings"
)

// Operand is a value that an instruction reads: a name, or a constant's text. Of a call, only the
// arguments are operands.
type Operand struct{ Type, Value string }

// IsInteger reports whether it is an integer constant.
func (o Operand) IsInteger() bool {
	return strings.HasPrefix(o.Type, "i") && (o.Value[0] == '-' || o.Value[0] >= '0' && o.Value[0] <= '9')
}

// AddressAt returns the place of the address among the operands of a load or a store, and else -1.
func (in *Instruction) AddressAt() int {
	switch in.Opcode {
	case "load":
		return 0
	case "store":
		return 1
	}
	return -1
}

// operandsOf takes an instruction's fields. A field without a type has that of the one before.
func operandsOf(opcode string, all [][]string) []Operand {
	switch opcode {
	case "alloca", "landingpad", "fence", "unreachable":
		return nil
	case "load", "getelementptr":
		all = all[1:]
	case "switch", "br", "indirectbr", "extractvalue", "va_arg":
		all = all[:1]
	case "insertvalue":
		all = all[:2]
	case "call", "invoke", "callbr":
		all = arguments(all)
	}
	operands, last := make([]Operand, 0, len(all)), ""
	for i, words := range all {
		if len(words) == 0 || words[0] == "align" {
			continue
		}
		if to := slices.Index(words, "to"); to >= 0 {
			words = words[:to]
		}
		for len(words) > 2 && isOrdering(words[len(words)-1]) {
			words = words[:len(words)-1]
		}
		value := words[len(words)-1]
		if own := firstType(words[:len(words)-1]); own != "" {
			last = own
		} else if i == 0 {
			continue
		}
		if opcode == "phi" {
			value = strings.Join(inside(value)[0], " ")
		}
		operands = append(operands, Operand{last, value})
	}
	return operands
}

// isOrdering reports whether a word is one that follows the last operand of an atomic instruction.
func isOrdering(word string) bool {
	return slices.Contains([]string{"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}, word) || strings.HasPrefix(word, "syncscope(")
}

// arguments finds those of a call: in brackets after a name, or after the constraints of inline assembly.
func arguments(all [][]string) [][]string {
	for _, word := range slices.Backward(slices.Concat(all...)) {
		if word[0] == '"' { // inline assembly's
			word = "@" + word
		}
		if _, brackets := called(word); brackets != "" && (word[0] == '@' || word[0] == '%') {
			return inside(brackets)
		}
	}
	return nil
}

// Restricts reports whether a parameter is noalias.
func (b *Body) Restricts(param string) bool { return slices.Contains(b.restricted, param) }

// Globals returns the type of each global variable, by its name with the @.
func (c *Code) Globals() map[string]string {
	globals := map[string]string{}
	if len(c.Bodies) > 0 {
		for line := range strings.Lines(c.Bodies[0].Before) {
			if name, rest, ok := strings.Cut(line, " = "); ok && line[0] == '@' {
				globals[name] = firstType(strings.Fields(strings.ReplaceAll(rest[:min(len(rest), 200)], ",", " ")))
			}
		}
	}
	return globals
}
