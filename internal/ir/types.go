package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Casts are the opcodes that convert a value to another type.
var Casts = strings.Fields("trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast")

var floatBits = map[string]int{"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128, "ppc_fp128": 128}

func isType(word string) bool {
	switch word {
	case "ptr", "void", "token", "x86_amx", "x86_mmx":
		return true
	}
	switch word[0] {
	case '<', '{', '[', '%':
		return true
	case 'i':
		return len(word) > 1 && word[1] >= '0' && word[1] <= '9'
	}
	return floatBits[word] > 0 || strings.HasPrefix(word, "target(")
}

// firstType returns the first type among words. Flags and attributes come before it.
func firstType(words []string) string {
	for i, word := range words {
		if word == "ptr" && i+1 < len(words) && strings.HasPrefix(words[i+1], "addrspace(") {
			return word + " " + words[i+1]
		} else if isType(word) {
			return word
		}
	}
	return ""
}

// lanes splits a vector type into what comes before its element's type, such as
// "<4 x ", and that type. Any other type is its own element.
func lanes(t string) (head, element string) {
	if !strings.HasPrefix(t, "<") || strings.HasPrefix(t, "<{") {
		return "", t
	}
	at := strings.LastIndex(t, " x ") + len(" x ")
	return t[:at], t[at : len(t)-1]
}

// shaped returns element, or a vector of it that is as long as t.
func shaped(t, element string) string {
	if head, _ := lanes(t); head != "" {
		return head + element + ">"
	}
	return element
}

// types holds the body of each named type.
type types map[string]string

// members returns the types in a struct or an array.
func (ts types) members(t string) (members []string, aggregate bool) {
	if body, named := ts[t]; named {
		t = body
	}
	if strings.HasPrefix(t, "<{") {
		t = t[1 : len(t)-1]
	}
	switch {
	case strings.HasPrefix(t, "["):
		words := inside(t)[0]
		n, _ := strconv.Atoi(words[0])
		return slices.Repeat([]string{firstType(words)}, n), true
	case strings.HasPrefix(t, "{"):
		for _, words := range inside(t) {
			if len(words) > 0 {
				members = append(members, firstType(words))
			}
		}
		return members, true
	}
	return nil, false
}

// result returns the type of an instruction's result.
func (ts types) result(opcode string, operands [][]string) string {
	first := firstType(operands[0])
	switch opcode {
	case "icmp", "fcmp":
		return shaped(first, "i1")
	case "select", "atomicrmw", "va_arg":
		return firstType(operands[1])
	case "cmpxchg":
		return "{ " + firstType(operands[1]) + ", i1 }"
	case "alloca":
		return firstType(append([]string{"ptr"}, operands[len(operands)-1]...))
	case "extractelement", "shufflevector":
		_, element := lanes(first)
		if opcode == "shufflevector" {
			return shaped(firstType(operands[2]), element)
		}
		return element
	case "extractvalue":
		for _, index := range operands[1:] {
			i, _ := strconv.Atoi(index[0])
			members, _ := ts.members(first)
			first = members[i]
		}
	case "getelementptr":
		_, first = lanes(firstType(operands[1]))
		pointer := first
		for _, operand := range operands[1:] {
			if t := shaped(firstType(operand), pointer); t != pointer {
				first = t
			}
		}
	}
	if slices.Contains(Casts, opcode) {
		return firstType(operands[0][slices.Index(operands[0], "to"):])
	}
	return first
}

// Part is a scalar or a vector: a whole value, or one member of an aggregate.
type Part struct {
	Path    string // the indices that extractvalue needs, each after a comma
	Type    string
	Integer string // the type with the same lanes and widths, of integers
	Pointer bool
	Bits    int
}

// Parts returns the parts of a type. It has none if its bits cannot be reached or
// counted: it is empty or opaque, or a scalable vector.
func (c *Code) Parts(t string) []Part {
	if members, aggregate := c.types.members(t); aggregate {
		var parts []Part
		for i, member := range members {
			for _, p := range c.Parts(member) {
				p.Path = fmt.Sprint(", ", i) + p.Path
				parts = append(parts, p)
			}
		}
		return parts
	}
	head, element := lanes(t)
	count, bits, pointer := 1, floatBits[element], strings.HasPrefix(element, "ptr")
	if head != "" {
		count, _ = strconv.Atoi(head[1 : len(head)-len(" x ")])
	}
	if pointer {
		bits = 64
	} else if width, integer := strings.CutPrefix(element, "i"); integer {
		bits, _ = strconv.Atoi(width)
	}
	if count*bits == 0 {
		return nil
	}
	return []Part{{Type: t, Integer: shaped(t, fmt.Sprint("i", bits)), Pointer: pointer, Bits: count * bits}}
}

// IsVector reports whether a type is a vector.
func IsVector(t string) bool {
	head, _ := lanes(t)
	return head != ""
}
